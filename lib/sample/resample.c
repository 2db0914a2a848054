/* The weights lie end to end on a line, and each particle gets a copy for every point that falls on it. The schemes
 * differ in the points. Each block of particles finds its own share of the points, and writes its own copies. */
#include "sample/resample.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "sample/weights_kernel.h"

/* Where a block begins. */
struct boundary {
    double position;  /* on the line, where the mean weight is 1 */
    int32_t whole;    /* the copies before it that the residual scheme gives outright */
    int32_t points;   /* the points before it */
    double point_sum; /* of the gaps before this block of multinomial points */
};

struct mcv_resampler {
    enum mcv_resampling scheme;
    size_t count;
    uint32_t *parents;
    double *points; /* rising; the systematic ones are not stored */
    struct boundary *boundaries;

    /* For the current call. */
    const struct mcv_weights *weights;
    uint64_t key;
    int threads;
    size_t point_count;
    double offset, point_scale;
};

struct mcv_resampler *mcv_resampler_new(size_t count, enum mcv_resampling scheme, struct mcv_error *err)
{
    struct mcv_resampler *r = mcv_alloc(1, sizeof *r, err);
    if (!r)
        return NULL;
    *r = (struct mcv_resampler){scheme, count};
    r->parents = mcv_alloc_raw(count, sizeof *r->parents, err);
    r->points = mcv_alloc_raw(scheme == MCV_SYSTEMATIC ? 0 : count, sizeof *r->points, err);
    r->boundaries = mcv_alloc(mcv_block_count(count) + 1, sizeof *r->boundaries, err);
    if (r->parents && r->points && r->boundaries)
        return r;
    mcv_resampler_free(r);
    return NULL;
}

void mcv_resampler_free(struct mcv_resampler *resampler)
{
    if (!resampler)
        return;
    free(resampler->parents);
    free(resampler->points);
    free(resampler->boundaries);
    free(resampler);
}

static void for_blocks(struct mcv_resampler *r, size_t count, mcv_task *task)
{
    struct mcv_error never;
    if (mcv_parallel_for(r->threads, mcv_block_count(count), task, r, &never))
        abort();
}

/* A particle's expected copies: those given outright, and the length left for points to fall on. */
static double length_of(const struct mcv_resampler *r, size_t particle, int32_t *whole)
{
    double copies = mcv_weights_share(r->weights, particle) * (double)r->count;
    /* Equal weights must give one copy each, though their shares are rounded. */
    *whole = r->scheme == MCV_RESIDUAL ? (int32_t)(copies * (1 + 1e-13)) : 0;
    return MCV_MAX(copies - *whole, 0);
}

static int measure_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker, (void)err;
    struct mcv_resampler *r = context;
    struct boundary size = {0};
    for (size_t i = 0; i < mcv_block_size(r->count, block); i++) {
        int32_t whole;
        size.position += length_of(r, block * MCV_WEIGHTS_BLOCK + i, &whole);
        size.whole += whole;
    }
    r->boundaries[block + 1] = size;
    return 0;
}

static void lay_out_blocks(struct mcv_resampler *r)
{
    struct boundary *at = r->boundaries;
    size_t blocks = r->weights->block_count;
    if (r->scheme == MCV_RESIDUAL)
        for_blocks(r, r->count, measure_block);
    for (size_t b = 0; b < blocks; b++) {
        if (r->scheme != MCV_RESIDUAL)
            at[b + 1].position = r->weights->blocks[b].scale * r->weights->blocks[b].sum * (double)r->count;
        at[b + 1].position += at[b].position;
        at[b + 1].whole += at[b].whole;
    }
    r->point_count = r->count - (size_t)at[blocks].whole;
}

/* Stratified points are one to each unit. Multinomial ones start as running sums of exponential gaps. */
static int draw_points(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker, (void)err;
    struct mcv_resampler *r = context;
    size_t first = block * MCV_WEIGHTS_BLOCK, size = mcv_block_size(r->point_count, block);
    double *points = r->points + first, sum = 0;
    struct mcv_rng rng;
    mcv_rng_init(&rng, r->key, 0, 1, block);
    mcv_rng_fill_uniform(&rng, points, size);
    for (size_t i = 0; i < size; i++)
        points[i] = r->scheme == MCV_STRATIFIED ? (double)(first + i) + points[i] : (sum -= log(points[i]));
    r->boundaries[block + 1].point_sum = sum;
    return 0;
}

static int stretch_points(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker, (void)err;
    struct mcv_resampler *r = context;
    double *points = r->points + block * MCV_WEIGHTS_BLOCK;
    for (size_t i = 0; i < mcv_block_size(r->point_count, block); i++)
        points[i] = (r->boundaries[block].point_sum + points[i]) * r->point_scale;
    return 0;
}

static void place_points(struct mcv_resampler *r)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, r->key, 0, 0, 0);
    r->offset = mcv_rng_uniform(&rng);
    if (r->scheme == MCV_SYSTEMATIC)
        return;
    for_blocks(r, r->point_count, draw_points);
    if (r->scheme == MCV_STRATIFIED)
        return;
    size_t blocks = mcv_block_count(r->point_count);
    for (size_t b = 0; b < blocks; b++)
        r->boundaries[b + 1].point_sum += r->boundaries[b].point_sum;
    r->point_scale = (double)r->point_count / (r->boundaries[blocks].point_sum - log(r->offset));
    for_blocks(r, r->point_count, stretch_points);
}

static int32_t points_before(const struct mcv_resampler *r, double position)
{
    /* Whatever the rounding, the points end with the last particle that has weight. */
    if (position == r->boundaries[r->weights->block_count].position)
        return (int32_t)r->point_count;
    if (r->scheme == MCV_SYSTEMATIC)
        return (int32_t)MCV_MIN(position + r->offset, (double)r->point_count);
    size_t low = 0, high = r->point_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (r->points[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return (int32_t)low;
}

static void count_copies(const struct mcv_resampler *r, size_t block, size_t size, uint64_t *counts)
{
    struct boundary at = r->boundaries[block];
    int32_t limit = r->boundaries[block + 1].points;
    for (size_t i = 0; i < size; i++) {
        int32_t whole, before = at.points;
        at.position += length_of(r, block * MCV_WEIGHTS_BLOCK + i, &whole);
        while (at.points < limit && r->points[at.points] < at.position)
            at.points++;
        counts[i] = whole + at.points - before;
    }
}

static int copy_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker, (void)err;
    const struct mcv_weights_kernels *kernels = MCV_KERNELS(mcv_weights_kernels);
    struct mcv_resampler *r = context;
    const struct boundary *at = &r->boundaries[block];
    int32_t begin = at[0].whole + at[0].points, end = at[1].whole + at[1].points;
    if (begin == end)
        return 0;
    size_t first = block * MCV_WEIGHTS_BLOCK, size = mcv_block_size(r->count, block);
    struct mcv_copies copies = {r->parents + begin, end - begin, (uint32_t)first};
    const double *relative = r->weights->relative + first;
    while (size > 1 && relative[size - 1] == 0)
        size--;
    if (r->scheme == MCV_SYSTEMATIC) {
        kernels->copy_evenly(relative, size, at->position + r->offset - begin,
                             r->weights->blocks[block].scale * (double)r->count, copies);
    } else {
        uint64_t counts[MCV_WEIGHTS_BLOCK];
        count_copies(r, block, size, counts);
        kernels->copy_counted(counts, size, copies);
    }
    return 0;
}

const uint32_t *mcv_resample(struct mcv_resampler *resampler, const struct mcv_weights *weights, uint64_t key,
                             int threads)
{
    resampler->weights = weights;
    resampler->key = key;
    resampler->threads = threads;
    lay_out_blocks(resampler);
    place_points(resampler);
    for (size_t b = 1; b <= weights->block_count; b++)
        resampler->boundaries[b].points = points_before(resampler, resampler->boundaries[b].position);
    for_blocks(resampler, resampler->count, copy_block);
    return resampler->parents;
}
