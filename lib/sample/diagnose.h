/* Summaries of samples, and whether to trust them: rank-normalised split R-hat, bulk and tail effective sizes, and the
 * Monte Carlo error, as defined by Vehtari, Gelman, Simpson, Carpenter and Buerkner (2021). */
#pragma once
#include "sample/draws.h"

enum { MCV_MAX_QUANTILES = 32 };

/* What cannot be worked out is NaN. */
struct mcv_summary {
    double mean, sd, mcse, quantiles[MCV_MAX_QUANTILES];
    double bulk_size, tail_size, rhat;
    size_t missing;
    size_t stuck_chain; /* from 1: one that keeps a value which the others often leave; 0 if none does */
};

/* A summary for each variable, for the caller to free. `levels` are from 0 to 1. */
struct mcv_summary *mcv_summarise(const struct mcv_draws *draws, const double *levels, size_t level_count, int threads,
                                  struct mcv_error *err) MCV_MUST_USE;

/* Fails with MCV_UNTRUSTED, naming the worst variable, if the draws are not to be trusted. Warns of lesser faults. */
int mcv_summaries_check(const struct mcv_draws *draws, const struct mcv_summary *summaries, struct mcv_job *job,
                        struct mcv_error *err) MCV_MUST_USE;
