/* Samples in memory, by variable. */
#pragma once
#include "base/memory.h"
#include "sample/autocov.h"
#include "table/reader.h"

/* Starts zeroed. */
struct mcv_draws {
    const char *const *names;
    double **variables; /* `count` draws each; NaN where missing */
    size_t variable_count, count;
    double *log_weights; /* or NULL */
    struct mcv_span *chains;
    size_t chain_count;
    struct mcv_pool pool; /* holds the names and the list of variables */
};

/* Leaves out columns of text and, unless `all` is set, a sampler's own. Release the draws even after a failure. */
int mcv_draws_read(struct mcv_draws *draws, struct mcv_job *job, const char *const *paths, size_t path_count,
                   const struct mcv_table_format *format, bool all, struct mcv_error *err) MCV_MUST_USE;
void mcv_draws_release(struct mcv_draws *draws);
