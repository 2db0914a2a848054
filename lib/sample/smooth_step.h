/* One step of the smoother's backward pass. */
#pragma once
#include "sample/filter.h"

/* What is kept of a step of the filter. */
struct mcv_smooth_step {
    size_t count, states, columns;
    double *values; /* [column][particle]; finite copies stand in for particles without weight */
    double *shares; /* given the rows so far */
    bool resampled;
    uint32_t *parents;
    uint32_t *cells; /* neighbours share one */
    struct mcv_pool pool;
};

struct mcv_smooth_space {
    double *points, *sums[3];
    uint32_t *members;
    struct mcv_pool pool;
};

/* These start zeroed. Release their pools, also after a failure. */
int mcv_smooth_step_init(struct mcv_smooth_step *step, const struct mcv_filter *filter,
                         struct mcv_error *err) MCV_MUST_USE;
int mcv_smooth_space_init(struct mcv_smooth_space *space, const struct mcv_filter *filter,
                          struct mcv_error *err) MCV_MUST_USE;

void mcv_smooth_step_record(struct mcv_smooth_step *step, const struct mcv_filter *filter);
/* Needed if the step after it resampled. */
void mcv_smooth_find_neighbours(struct mcv_smooth_step *step, struct mcv_smooth_space *space);
/* Turns the particles' shares given all rows, at `later`, into those at the step before it. */
void mcv_smooth_pass_back(const struct mcv_smooth_step *later, const struct mcv_smooth_step *step, double *shares,
                          struct mcv_smooth_space *space);
/* Sets the moments of each column under these shares, and returns their effective size. */
double mcv_smooth_summarise(const struct mcv_smooth_step *step, const double *shares,
                            struct mcv_weighted_moments *moments);
