/* C twin of sieve.mini. */
#include <stdio.h>
#include <stdlib.h>

static long count_primes(long *flags, long limit) {
    for (long i = 0; i < limit; i++) flags[i] = 1;
    long count = 0;
    for (long i = 2; i < limit; i++) {
        if (!flags[i]) continue;
        count++;
        for (long multiple = i + i; multiple < limit; multiple += i) flags[multiple] = 0;
    }
    return count;
}

int main(void) {
    long *flags = calloc(50000, sizeof *flags), total = 0;
    for (long run = 0; run < 1500; run++) total += count_primes(flags, 50000 - run);
    printf("%ld\n", total);
    return 0;
}
