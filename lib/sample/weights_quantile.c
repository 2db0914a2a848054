/* A histogram finds the bin of each quantile, and selection among that bin's particles finds the value. Weights are
 * made integers, whose sums do not depend on the order in which threads add them. */
#include "sample/weights_quantile.h"

#include <assert.h>
#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/parallel.h"

enum { BINS = 512, SDS_COVERED = 8 };

struct item {
    double value;
    int64_t weight;
};

struct bin {
    int64_t weight;
    size_t count;
};

struct search {
    const struct mcv_weights *weights;
    const double *values;
    double low, bins_per_unit;
    struct bin (*histograms)[BINS]; /* one for each worker, then all added to the first */
    bool wanted[BINS];
    atomic_size_t filled[BINS]; /* where the next item of a wanted bin goes */
    struct item *items;
};

static void find_bins(const struct search *search, size_t block, size_t size, int *bins)
{
    const double *values = search->values + block * MCV_WEIGHTS_BLOCK;
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
        double place = (values[i] - search->low) * search->bins_per_unit;
        place = place > 0 ? place : 0;
        bins[i] = (int)(place < BINS - 1 ? place : BINS - 1);
    }
}

static int64_t whole_weight(const struct search *search, size_t particle)
{
    return (int64_t)(mcv_weights_share(search->weights, particle) * 0x1p62);
}

static int count_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)err;
    struct search *search = context;
    size_t size = mcv_block_size(search->weights->count, block);
    int bins[MCV_WEIGHTS_BLOCK];
    find_bins(search, block, size, bins);
    for (size_t i = 0; i < size; i++) {
        struct bin *bin = &search->histograms[worker][bins[i]];
        bin->weight += whole_weight(search, block * MCV_WEIGHTS_BLOCK + i);
        bin->count++;
    }
    return 0;
}

static int collect_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker, (void)err;
    struct search *search = context;
    size_t first = block * MCV_WEIGHTS_BLOCK, size = mcv_block_size(search->weights->count, block);
    int bins[MCV_WEIGHTS_BLOCK];
    find_bins(search, block, size, bins);
    for (size_t i = 0; i < size; i++)
        if (search->wanted[bins[i]])
            search->items[search->filled[bins[i]]++] =
                (struct item){search->values[first + i], whole_weight(search, first + i)};
    return 0;
}

static void swap(struct item *a, struct item *b)
{
    struct item kept = *a;
    *a = *b;
    *b = kept;
}

/* The least value with at least `target` of weight at or below it. */
static double select_item(struct item *items, size_t count, int64_t target)
{
    for (uint64_t scatter = 1;;) {
        assert(count > 0);
        scatter *= UINT64_C(0x9e3779b97f4a7c15);
        double pivot = items[(scatter >> 32) % count].value;
        size_t below = 0, above = count;
        int64_t weight_below = 0, weight_equal = 0;
        for (size_t i = 0; i < above;) {
            if (items[i].value < pivot) {
                weight_below += items[i].weight;
                swap(&items[i++], &items[below++]);
            } else if (items[i].value > pivot) {
                swap(&items[i], &items[--above]);
            } else {
                weight_equal += items[i++].weight;
            }
        }
        if (target <= weight_below) {
            count = below;
        } else if (target <= weight_below + weight_equal) {
            return pivot;
        } else {
            target -= weight_below + weight_equal;
            items += above;
            count -= above;
        }
    }
}

/* The bin that holds the quantile, and how much of its weight lies at or below the quantile. */
static int locate(const struct bin *histogram, double level, int64_t *target)
{
    int64_t total = 0;
    for (int b = 0; b < BINS; b++)
        total += histogram[b].weight;
    *target = (int64_t)(level * (double)total);
    *target = MCV_MAX(MCV_MIN(*target, total), 1);
    int bin = 0;
    while (*target > histogram[bin].weight)
        *target -= histogram[bin++].weight;
    return bin;
}

int mcv_weights_quantiles(const struct mcv_weights *weights, const double *values, struct mcv_weighted_moments moments,
                          const double *levels, size_t level_count, int threads, double *quantiles,
                          struct mcv_error *err)
{
    double span = SDS_COVERED * sqrt(moments.variance);
    struct search search = {weights, values, moments.mean - span / 2, span > 0 ? BINS / span : 0};
    int result = -1;
    search.histograms = mcv_alloc(threads, sizeof *search.histograms, err);
    if (!search.histograms || mcv_parallel_for(threads, weights->block_count, count_block, &search, err))
        goto done;
    struct bin *histogram = search.histograms[0];
    for (int worker = 1; worker < threads; worker++) {
        for (int b = 0; b < BINS; b++) {
            histogram[b].weight += search.histograms[worker][b].weight;
            histogram[b].count += search.histograms[worker][b].count;
        }
    }
    size_t item_count = 0;
    int64_t target;
    for (size_t k = 0; k < level_count; k++) {
        int bin = locate(histogram, levels[k], &target);
        if (search.wanted[bin])
            continue;
        search.wanted[bin] = true;
        atomic_init(&search.filled[bin], item_count);
        item_count += histogram[bin].count;
    }
    search.items = mcv_alloc_raw(item_count, sizeof *search.items, err);
    if (!search.items || mcv_parallel_for(threads, weights->block_count, collect_block, &search, err))
        goto done;
    for (size_t k = 0; k < level_count; k++) {
        int bin = locate(histogram, levels[k], &target);
        size_t count = histogram[bin].count;
        quantiles[k] = select_item(search.items + search.filled[bin] - count, count, target);
    }
    result = 0;
done:
    free(search.histograms);
    free(search.items);
    return result;
}
