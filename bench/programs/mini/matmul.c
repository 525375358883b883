/* C twin of matmul.mini. */
#include <stdio.h>
#include <stdlib.h>

static void multiply(const double *a, const double *b, double *c, long n) {
    for (long i = 0; i < n; i++) {
        for (long j = 0; j < n; j++) {
            double sum = 0;
            for (long k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
    }
}

static volatile long size = 150;

int main(void) {
    long n = size;
    double *a = calloc(n * n, 8), *b = calloc(n * n, 8), *c = calloc(n * n, 8);
    for (long i = 0; i < n * n; i++) {
        a[i] = (double)(i % 7) / 450;
        b[i] = (double)(i % 13) / 900;
    }
    for (long run = 0; run < 50; run++) {
        multiply(a, b, c, n);
        multiply(c, b, a, n);
    }
    printf("%.9f\n", a[4000]);
    return 0;
}
