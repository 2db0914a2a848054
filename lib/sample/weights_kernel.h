/* The inner loops of weights.c and resample.c. Each handles one block. */
#pragma once
#include "base/isa.h"
#include "sample/weights.h"

struct mcv_weights_kernels {
    struct mcv_weight_block (*weigh)(const double *logs, size_t count, double *relative);
    struct mcv_weighted_moments (*moments)(const double *weights, double sum, const double *values, size_t count);
    /* ends[i] is start + scale * (weights[0] + ... + weights[i]), rounded down, and at most `limit`. */
    void (*running_floor)(const double *weights, size_t count, double start, double scale, int32_t limit,
                          int32_t *ends);
    /* Writes first + i to the places from ends[i - 1] (or `begin`) up to ends[i]. */
    void (*repeat)(const int32_t *ends, size_t count, int32_t begin, uint32_t first, uint32_t *to);
};

MCV_KERNELS_DECLARE(struct mcv_weights_kernels, mcv_weights_kernels);
