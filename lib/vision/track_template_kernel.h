/* The inner loops of track_template.c. */
#pragma once
#include "base/isa.h"
#include "vision/track_patch.h"

/* A spectrum has, for each pair of frequencies, the sums against cosine and sine down times cosine and sine across:
 * [frequency down][cosine, sine][frequency across][cosine, sine][channel]. */
struct mcv_template_kernels {
    /* to[i] = the sum over k of matrix[i][k] * from[k], where each to[i] and from[k] is `length` floats, whole cells.
     * The matrix has spare rows up to a multiple of four. */
    void (*multiply)(const float *matrix, int rows, int columns, const float *from, size_t length, float *to);
    /* Replaces the template's spectrum by the change that takes its answer on the sample towards `wanted`. */
    void (*correct)(float *spectrum, const float *sample, const float *wanted, struct mcv_grid frequencies,
                    float damping);
    void (*correlate)(const float *weights, struct mcv_grid grid, const struct mcv_patch *patch, float *scores);
};

MCV_KERNELS_DECLARE(struct mcv_template_kernels, mcv_template_kernels);
