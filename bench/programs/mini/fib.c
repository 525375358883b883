/* C twin of fib.mini. */
#include <stdio.h>

static long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static long tak(long x, long y, long z) {
    return y < x ? tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y)) : z;
}

static volatile long fib_argument = 38, tak_argument = 32;

int main(void) {
    printf("%ld\n", fib(fib_argument));
    printf("%ld\n", tak(tak_argument, 22, 12));
    return 0;
}
