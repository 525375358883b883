/* C twin of mandelbrot.mini. */
#include <stdio.h>

static long escape_time(double cx, double cy) {
    double x = 0, y = 0;
    long count = 0;
    for (; count < 500 && !(4 < x * x + y * y); count++) {
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return count;
}

int main(void) {
    long total = 0;
    for (long row = 0; row < 700; row++) {
        for (long column = 0; column < 900; column++) {
            total += escape_time((double)column / 300 - 2, (double)row / 300 - 1.2);
        }
    }
    printf("%ld\n", total);
    return 0;
}
