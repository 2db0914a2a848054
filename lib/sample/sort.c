/* Values are dealt into buckets that divide their range evenly, and crowded buckets are dealt again. Every other time
 * the range is that of their bits, which bounds the depth whatever the values. */
#include "sample/sort.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/memory.h"

/* While values fit in cache they get about a bucket each; more get fewer, so that the ends of the buckets do. */
enum { FEW = 16, IN_CACHE = 8192, FAR_BUCKETS = 1024 };

struct ruler {
    double least, scale; /* the scale is 0 where bits are measured */
    uint64_t least_bits;
    int shift;
};

/* An integer that orders as the number does. */
static uint64_t ordinal(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ (-(bits >> 63) | 1ULL << 63);
}

static size_t bucket_of(const struct ruler *ruler, double value)
{
    return ruler->scale > 0 ? (size_t)(int64_t)((value - ruler->least) * ruler->scale)
                            : (ordinal(value + 0.0) - ruler->least_bits) >> ruler->shift;
}

/* False if the values are all equal. */
static bool measure(struct ruler *ruler, const double *values, size_t count, size_t buckets, bool by_bits)
{
    double least = *values, most = *values;
    int64_t varied = 0; /* OpenMP may start its extremes finite, so that infinities seem to have a range */
#pragma omp simd reduction(min : least) reduction(max : most) reduction(| : varied)
    for (size_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
        varied |= values[i] != *values;
    }
    double scale = least < most ? ((double)buckets - 0.5) / (most - least) : 0;
    *ruler = (struct ruler){least, by_bits || !isnormal(scale) ? 0 : scale, ordinal(least + 0.0)};
    uint64_t span = ordinal(most + 0.0) - ruler->least_bits;
    while (ruler->scale == 0 && span >> ruler->shift >= buckets)
        ruler->shift++;
    return varied;
}

static struct mcv_ranked from_element(struct mcv_ranked items, size_t first)
{
    return (struct mcv_ranked){items.values + first, items.origins + first};
}

/* `to` may be `from`. */
static void insertion_sort(struct mcv_ranked from, struct mcv_ranked to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double value = from.values[i];
        uint32_t origin = from.origins[i];
        size_t k = i;
        for (; k && to.values[k - 1] > value; k--) {
            to.values[k] = to.values[k - 1];
            to.origins[k] = to.origins[k - 1];
        }
        to.values[k] = value;
        to.origins[k] = origin;
    }
}

/* Returns the size of the fullest bucket. Its counters are kept off the stack of the recursion. */
static __attribute__((noinline)) size_t deal(struct mcv_ranked from, struct mcv_ranked to, size_t count,
                                             struct ruler ruler, size_t buckets)
{
    uint32_t starts[2 * IN_CACHE], fullest = 0;
    memset(starts, 0, buckets * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[bucket_of(&ruler, from.values[i])]++;
    for (uint32_t bucket = 0, total = 0; bucket < buckets; bucket++) {
        uint32_t size = starts[bucket];
        fullest = MCV_MAX(fullest, size);
        starts[bucket] = total;
        total += size;
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = starts[bucket_of(&ruler, from.values[i])]++;
        to.values[at] = from.values[i];
        to.origins[at] = from.origins[i];
    }
    return fullest;
}

/* The end of the bucket that starts at `first`. */
static size_t bucket_end(const struct ruler *ruler, const double *values, size_t first, size_t count)
{
    size_t bucket = bucket_of(ruler, values[first]), step = 1;
    for (; first + step < count && bucket_of(ruler, values[first + step]) == bucket; step *= 2)
        first += step;
    while (step /= 2)
        first += first + step < count && bucket_of(ruler, values[first + step]) == bucket ? step : 0;
    return first + 1;
}

/* Sorts `from` into `home`, which is either it or `other`. */
static void sort(struct mcv_ranked from, struct mcv_ranked other, struct mcv_ranked home, size_t count, bool by_bits)
{
    struct ruler ruler;
    size_t buckets = count <= IN_CACHE ? 2 * count : FAR_BUCKETS;
    if (count <= FEW || !measure(&ruler, from.values, count, buckets, by_bits)) {
        insertion_sort(from, home, count);
    } else if (deal(from, other, count, ruler, buckets) <= FEW) {
        insertion_sort(other, home, count);
    } else {
        for (size_t first = 0, end; first < count; first = end) {
            end = bucket_end(&ruler, other.values, first, count);
            sort(from_element(other, first), from_element(from, first), from_element(home, first), end - first,
                 !by_bits);
        }
    }
}

void mcv_sort(const double *values, size_t count, struct mcv_ranked sorted, struct mcv_ranked scratch)
{
    for (size_t i = 0; i < count; i++) {
        sorted.values[i] = values[i];
        sorted.origins[i] = i;
    }
    sort(sorted, scratch, sorted, count, false);
}
