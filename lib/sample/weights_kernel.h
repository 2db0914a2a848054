/* The inner loops of weights.c, resample.c and filter.c. */
#pragma once
#include "base/isa.h"
#include "sample/weights.h"

/* A block's part of the list of parents. */
struct mcv_copies {
    uint32_t *to, count;
    uint32_t first; /* the number of the block's first particle */
};

struct mcv_weights_kernels {
    /* These set the weights to exp(logs), or multiply them by that, over a common factor: the result's scale. */
    struct mcv_weight_block (*weigh)(const double *logs, size_t count, double *weights);
    struct mcv_weight_block (*reweigh)(const double *logs, size_t count, double *weights);
    struct mcv_weighted_moments (*moments)(const double *weights, double sum, const double *values, size_t count);
    /* Particle i has the copies up to start + scale * (weights[0] + ... + weights[i]), and the last one all the rest.
     * `start` is below 1. */
    void (*copy_evenly)(const double *weights, size_t count, double start, double scale, struct mcv_copies copies);
    /* The same, where particle i has the next counts[i]. */
    void (*copy_counted)(const uint64_t *counts, size_t count, struct mcv_copies copies);
    void (*gather)(const double *from, const uint32_t *places, size_t count, double *to);
};

MCV_KERNELS_DECLARE(struct mcv_weights_kernels, mcv_weights_kernels);
