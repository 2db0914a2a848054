/* Random variates that need a loop. Each gives NaN for parameters that are not finite or out of range. */
#pragma once
#include "base/random.h"

/* With rate 1. */
double mcv_draw_gamma(struct mcv_rng *rng, double shape);
double mcv_draw_poisson(struct mcv_rng *rng, double mean);
double mcv_draw_binomial(struct mcv_rng *rng, double trials, double chance);
/* Centred on 0, between -pi and pi. */
double mcv_draw_von_mises(struct mcv_rng *rng, double concentration);
