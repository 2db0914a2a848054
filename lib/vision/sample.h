/* A random sample of a training set's pixels, with the level of each filter there. */
#pragma once
#include "vision/lookup.h"

struct mcv_sample {
    size_t count;    /* a multiple of MCV_BLOCK, in random order; a few are padding, of no weight */
    int classes;     /* for edges 2, of which the second is an edge */
    uint8_t *truth;  /* MCV_UNLABELLED in padding */
    uint8_t *levels; /* a plane of `count` for each filter */
    /* Rare classes are drawn more often. For each class, its share of all pixels and of the sample. */
    double prior[MCV_MAX_CLASSES], share[MCV_MAX_CLASSES];
    struct mcv_pool pool;
};

/* Adds filters to the lookup: `list` if that is not NULL, else those of `defaults` that the model's view can use. */
int mcv_choose_filters(struct mcv_lookup *lookup, const struct mcv_view *view, const char *list, const char *defaults,
                       struct mcv_error *err) MCV_MUST_USE;

/* Draws about `wanted` pixels, and sets the levels of the filters that have none yet. `sample` starts zeroed; release
 * its pool. */
int mcv_sample_draw(struct mcv_sample *sample, struct mcv_job *job, const struct mcv_dataset *data,
                    struct mcv_lookup *lookup, size_t wanted, struct mcv_error *err) MCV_MUST_USE;
