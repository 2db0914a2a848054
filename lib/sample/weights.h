/* The weights of a set of particles, and weighted summaries. Particles are handled in blocks, each with a scale of its
 * own, so that one thread can finish a block while it is in the cache. Sums run in block order, whatever the threads.
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

enum { MCV_WEIGHTS_BLOCK = 1024 };

struct mcv_weight_block {
    double log_scale;    /* from relative weights to the weights themselves */
    double sum, squares; /* of the relative weights */
    double scale;        /* from relative weights to shares of the whole */
    bool has_zero;
};

struct mcv_weights {
    size_t count, block_count;
    double *relative; /* a block's largest is about 1, and those below 1e-144 are 0 */
    struct mcv_weight_block *blocks;
    double log_sum, effective_count;
};

int mcv_weights_init(struct mcv_weights *weights, size_t count, struct mcv_error *err) MCV_MUST_USE;
void mcv_weights_release(struct mcv_weights *weights);
/* Between sets of one size. */
void mcv_weights_copy(struct mcv_weights *to, const struct mcv_weights *from);

static inline size_t mcv_block_count(size_t count)
{
    return (count + MCV_WEIGHTS_BLOCK - 1) / MCV_WEIGHTS_BLOCK;
}

static inline size_t mcv_block_size(size_t count, size_t block)
{
    return MCV_MIN(count - block * MCV_WEIGHTS_BLOCK, MCV_WEIGHTS_BLOCK);
}

/* Sets one block from its log weights, which are finite or -inf. `logs` is padded as by mcv_alloc. */
void mcv_weights_set_block(struct mcv_weights *weights, size_t block, const double *logs);
/* The same, but each weight is its share at the last total times exp(logs). */
void mcv_weights_update_block(struct mcv_weights *weights, size_t block, const double *logs);
/* Once every block is set. If all weights are zero, log_sum is -inf and nothing below may be called. */
void mcv_weights_total(struct mcv_weights *weights);
/* Both steps, on the calling thread. */
void mcv_weights_set(struct mcv_weights *weights, const double *logs);

static inline double mcv_weights_share(const struct mcv_weights *weights, size_t particle)
{
    return weights->relative[particle] * weights->blocks[particle / MCV_WEIGHTS_BLOCK].scale;
}

struct mcv_weighted_moments {
    double mean, variance;
};

/* Of the block's own values. Particles without weight are left out, even if they are not finite. */
struct mcv_weighted_moments mcv_weights_block_moments(const struct mcv_weights *weights, size_t block,
                                                      const double *values);
/* Pools one result for each block. */
struct mcv_weighted_moments mcv_weights_pool_moments(const struct mcv_weights *weights,
                                                     const struct mcv_weighted_moments *parts);
/* The Monte Carlo variance of the pooled mean, from the means of up to ten stretches of blocks. Resampling keeps
 * relatives side by side, so this sees what they share, which the effective count does not. */
double mcv_weights_mean_variance(const struct mcv_weights *weights, const struct mcv_weighted_moments *parts,
                                 double mean);
/* The moments of a whole array, whose shares sum to 1. */
struct mcv_weighted_moments mcv_weighted_moments(const double *shares, const double *values, size_t count);
