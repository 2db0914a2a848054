#include "sample/sort.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 3, BUCKETS = 1 << DIGIT_BITS, KEY_BITS = DIGITS * DIGIT_BITS, FEW = 24 };

/* An integer that orders as the number does. */
static uint64_t ordinal(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 63) | 1ULL << 63);
}

static void insertion_sort(const double *values, uint32_t *order, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t held = order[i];
        size_t k = i;
        for (; k && values[order[k - 1]] > values[held]; k--)
            order[k] = order[k - 1];
        order[k] = held;
    }
}

/* A radix sort on the leading bits in which the values differ. Runs that tie on those are sorted in the same way,
 * which can nest only three deep. */
static void sort(const double *values, uint32_t *order, size_t count, uint64_t *from, uint64_t *to)
{
    if (count <= FEW) {
        insertion_sort(values, order, count);
        return;
    }
    uint64_t first = ordinal(values[*order]), differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= (from[i] = ordinal(values[order[i]])) ^ first;
    if (!differing)
        return;
    uint32_t starts[DIGITS][BUCKETS] = {0};
    for (size_t i = 0, shift = __builtin_clzll(differing); i < count; i++) {
        uint64_t key = from[i] << shift >> (64 - KEY_BITS);
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit][key >> digit * DIGIT_BITS & (BUCKETS - 1)]++;
        from[i] = key << 32 | order[i];
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        for (uint32_t bucket = 0, total = 0; bucket < BUCKETS; bucket++) {
            uint32_t size = starts[digit][bucket];
            starts[digit][bucket] = total;
            total += size;
        }
        for (size_t i = 0; i < count; i++)
            to[starts[digit][from[i] >> (32 + digit * DIGIT_BITS) & (BUCKETS - 1)]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (; end < count && from[end] >> 32 == from[start] >> 32; end++)
            order[end] = (uint32_t)from[end];
        if (end - start > 1)
            sort(values, order + start, end - start, from + start, to + start);
    }
}

void mcv_sort_order(const double *values, size_t count, uint32_t *order, uint64_t *scratch)
{
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    sort(values, order, count, scratch, scratch + count);
}
