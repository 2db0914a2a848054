/* The states at every step of a filter, given all the rows. */
#pragma once
#include "sample/filter.h"

struct mcv_smoother;

/* The filter must have taken no step yet. */
struct mcv_smoother *mcv_smoother_new(struct mcv_filter *filter, struct mcv_error *err) MCV_MUST_USE;
void mcv_smoother_free(struct mcv_smoother *smoother);

/* Call after each step of the filter, with that step's row. */
int mcv_smoother_note(struct mcv_smoother *smoother, const double *row, struct mcv_error *err) MCV_MUST_USE;

struct mcv_smoothed {
    struct mcv_weighted_moments *moments; /* [step][column]; release with free() */
    double least_effective_count;
    size_t weakest_step; /* from 0: where that was */
};

/* Runs the filter again, piece by piece, and leaves it at an early step. */
int mcv_smoother_finish(struct mcv_smoother *smoother, struct mcv_job *job, struct mcv_smoothed *smoothed,
                        struct mcv_error *err) MCV_MUST_USE;
