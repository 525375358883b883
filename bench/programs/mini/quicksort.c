/* C twin of quicksort.mini. */
#include <stdio.h>
#include <stdlib.h>

static void sort(long *items, long low, long high) {
    if (low >= high) return;
    long pivot = items[(low + high) / 2], i = low, j = high;
    while (i <= j) {
        while (items[i] < pivot) i++;
        while (pivot < items[j]) j--;
        if (i <= j) {
            long item = items[i];
            items[i++] = items[j];
            items[j--] = item;
        }
    }
    sort(items, low, j);
    sort(items, i, high);
}

int main(void) {
    long n = 3000000, seed = 1, *items = calloc(n, sizeof *items);
    for (long i = 0; i < n; i++) items[i] = seed = seed * 48271 % 2147483647;
    sort(items, 0, n - 1);
    printf("%ld\n", items[n / 3]);
    return 0;
}
