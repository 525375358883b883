/* C twin of nbody.mini. Link with -lm; do not let the compiler fuse multiply and add. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void advance(double *x, double *y, double *vx, double *vy, long n) {
    for (long i = 0; i < n; i++) {
        for (long j = i + 1; j < n; j++) {
            double dx = x[i] - x[j], dy = y[i] - y[j];
            double square = dx * dx + dy * dy + 0.05;
            double force = 0.0001 / (square * sqrt(square));
            vx[i] -= dx * force;
            vy[i] -= dy * force;
            vx[j] += dx * force;
            vy[j] += dy * force;
        }
    }
    for (long i = 0; i < n; i++) {
        x[i] += vx[i] * 0.001;
        y[i] += vy[i] * 0.001;
    }
}

static volatile long body_count = 24;

int main(void) {
    long n = body_count;
    double *x = calloc(n, 8), *y = calloc(n, 8), *vx = calloc(n, 8), *vy = calloc(n, 8);
    for (long i = 0; i < n; i++) {
        x[i] = (double)(i % 5);
        y[i] = (double)(i * i % 7);
    }
    for (long step = 0; step < 200000; step++) advance(x, y, vx, vy, n);
    printf("%.9f\n", x[0]);
    return 0;
}
