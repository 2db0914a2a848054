/* The inner loops of hist and boost. Pixels, or samples of them, lie in planes: one for each filter or output. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

/* Planes of levels are read in blocks, up to the end of the last. */
enum { MCV_LEVELS = 64, MCV_MAX_DEPTH = 8, MCV_BLOCK = 128, MCV_LANE_GROUP = 8 };

/* A response r has level floor((sign(r) sqrt|r| - low) gain), within bounds: the root spreads out small responses. */
struct mcv_levels {
    float low, gain;
};

struct mcv_term {
    int depth; /* the number of tests; 0 for a table by the level of filters[0] */
    uint16_t filters[MCV_MAX_DEPTH];
    uint8_t thresholds[MCV_MAX_DEPTH]; /* bit i of the row's number says whether that level is above this */
    float *table;                      /* rows of mcv_lanes(outputs) */
};

static inline size_t mcv_term_rows(const struct mcv_term *term)
{
    return term->depth ? (size_t)1 << term->depth : MCV_LEVELS;
}

static inline int mcv_lanes(int outputs)
{
    return outputs == 1 ? 1 : (outputs + MCV_LANE_GROUP - 1) / MCV_LANE_GROUP * MCV_LANE_GROUP;
}

struct mcv_lookup_kernels {
    /* In whole vectors, past `count`. */
    void (*quantise)(uint8_t *to, const float *responses, size_t count, struct mcv_levels levels);
    /* Adds to `outputs` planes of `count` scores. */
    void (*add_terms)(float *scores, int outputs, size_t count, const uint8_t *levels, size_t pitch,
                      const struct mcv_term *terms, size_t term_count);
    /* The softmax across planes; for one output, the logistic function. */
    void (*probabilities)(float *to, const float *scores, int outputs, size_t count);
    /* Adds each sample's `width` weights, which is 2 or a multiple of MCV_LANE_GROUP, to the histogram's cell for its
     * leaf and level. */
    void (*tally)(float *histogram, const uint8_t *leaves, const uint8_t *levels, const float *weights, int width,
                  size_t count);
    /* Adds, for each threshold, the sum over both sides and all outputs of (sqrt W+ - sqrt W-)^2 in one leaf's
     * histogram, whose cells hold all W+ and then all W-. Both get `smoothing`. */
    void (*add_gains)(float gains[MCV_LEVELS], const float *histogram, int width, float smoothing);
};

MCV_KERNELS_DECLARE(struct mcv_lookup_kernels, mcv_lookup_kernels);
