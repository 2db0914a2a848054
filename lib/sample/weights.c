#include "sample/weights.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/weights_kernel.h"

int mcv_weights_init(struct mcv_weights *weights, size_t count, struct mcv_error *err)
{
    *weights = (struct mcv_weights){.count = count, .block_count = mcv_block_count(count)};
    weights->relative = mcv_alloc_raw(count, sizeof *weights->relative, err);
    weights->blocks = mcv_alloc(weights->block_count, sizeof *weights->blocks, err);
    return weights->relative && weights->blocks ? 0 : -1;
}

void mcv_weights_release(struct mcv_weights *weights)
{
    free(weights->relative);
    free(weights->blocks);
    *weights = (struct mcv_weights){0};
}

void mcv_weights_copy(struct mcv_weights *to, const struct mcv_weights *from)
{
    memcpy(to->relative, from->relative, from->count * sizeof *to->relative);
    memcpy(to->blocks, from->blocks, from->block_count * sizeof *to->blocks);
    to->log_sum = from->log_sum;
    to->effective_count = from->effective_count;
}

void mcv_weights_set_block(struct mcv_weights *weights, size_t block, const double *logs)
{
    const struct mcv_weights_kernels *kernels = MCV_KERNELS(mcv_weights_kernels);
    weights->blocks[block] =
        kernels->weigh(logs, mcv_block_size(weights->count, block), weights->relative + block * MCV_WEIGHTS_BLOCK);
}

void mcv_weights_update_block(struct mcv_weights *weights, size_t block, const double *logs)
{
    const struct mcv_weights_kernels *kernels = MCV_KERNELS(mcv_weights_kernels);
    double carried = weights->blocks[block].log_scale - weights->log_sum;
    weights->blocks[block] =
        kernels->reweigh(logs, mcv_block_size(weights->count, block), weights->relative + block * MCV_WEIGHTS_BLOCK);
    weights->blocks[block].log_scale += carried;
}

void mcv_weights_total(struct mcv_weights *weights)
{
    struct mcv_weight_block *blocks = weights->blocks;
    double top = -INFINITY, sum = 0, squares = 0;
    for (size_t b = 0; b < weights->block_count; b++)
        top = MCV_MAX(top, blocks[b].log_scale);
    weights->log_sum = -INFINITY;
    weights->effective_count = 0;
    if (top == -INFINITY)
        return;
    for (size_t b = 0; b < weights->block_count; b++) {
        double scale = blocks[b].scale = exp(blocks[b].log_scale - top);
        sum += scale * blocks[b].sum;
        squares += scale * scale * blocks[b].squares;
    }
    for (size_t b = 0; b < weights->block_count; b++)
        blocks[b].scale /= sum;
    weights->log_sum = top + log(sum);
    weights->effective_count = sum * sum / squares;
}

void mcv_weights_set(struct mcv_weights *weights, const double *logs)
{
    for (size_t b = 0; b < weights->block_count; b++)
        mcv_weights_set_block(weights, b, logs + b * MCV_WEIGHTS_BLOCK);
    mcv_weights_total(weights);
}

struct mcv_weighted_moments mcv_weights_block_moments(const struct mcv_weights *weights, size_t block,
                                                      const double *values)
{
    if (weights->blocks[block].sum == 0)
        return (struct mcv_weighted_moments){0};
    const struct mcv_weights_kernels *kernels = MCV_KERNELS(mcv_weights_kernels);
    return kernels->moments(weights->relative + block * MCV_WEIGHTS_BLOCK, weights->blocks[block].sum, values,
                            mcv_block_size(weights->count, block));
}

struct mcv_weighted_moments mcv_weights_pool_moments(const struct mcv_weights *weights,
                                                     const struct mcv_weighted_moments *parts)
{
    struct mcv_weighted_moments whole = {0};
    double so_far = 0;
    for (size_t b = 0; b < weights->block_count; b++) {
        double share = weights->blocks[b].scale * weights->blocks[b].sum, gap = parts[b].mean - whole.mean;
        if (share == 0)
            continue;
        so_far += share;
        double part = share / so_far;
        whole.mean += part * gap;
        whole.variance += part * (parts[b].variance - whole.variance + (1 - part) * gap * gap);
    }
    return whole;
}

double mcv_weights_mean_variance(const struct mcv_weights *weights, const struct mcv_weighted_moments *parts,
                                 double mean)
{
    enum { STRETCHES = 10 };
    double variance = 0;
    for (size_t stretch = 1, b = 0; stretch <= STRETCHES; stretch++) {
        double pull = 0;
        for (; b < weights->block_count * stretch / STRETCHES; b++)
            pull += weights->blocks[b].scale * weights->blocks[b].sum * (parts[b].mean - mean);
        variance += pull * pull;
    }
    return variance;
}

struct mcv_weighted_moments mcv_weighted_moments(const double *shares, const double *values, size_t count)
{
    return MCV_KERNELS(mcv_weights_kernels)->moments(shares, 1, values, count);
}
