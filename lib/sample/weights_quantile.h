/* Exact weighted quantiles, in time proportional to the number of particles. */
#pragma once
#include "sample/weights.h"

/* For each level from 0 to 1, the least value with at least that share of the weight at or below it. `moments` are
 * those of the values, and only guide the search. */
int mcv_weights_quantiles(const struct mcv_weights *weights, const double *values, struct mcv_weighted_moments moments,
                          const double *levels, size_t level_count, int threads, double *quantiles,
                          struct mcv_error *err) MCV_MUST_USE;
