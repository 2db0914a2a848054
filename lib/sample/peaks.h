/* The search for mass that samples miss: interval bounds say where it could be, and the gradient leads to it. */
#pragma once
#include "sample/adapt.h"

/* Gives `found`, which is empty, a patch for each peak, and `round` a round one for each that is a bell. It starts from
 * the points of the adapter's last trial. `log_size` is what that made of the integral of |f|. It spends about `budget`
 * evaluations at most. Returns 0, 1 if there are more peaks than a cover can hold, or -1. */
int mcv_peaks_find(struct mcv_adapter *adapter, double log_size, uint64_t budget, struct mcv_cover *found,
                   struct mcv_cover *round, struct mcv_error *err) MCV_MUST_USE;

/* Gives the logarithm of the greatest weight that a point from `cover` would have on one of the peaks. */
int mcv_peaks_heaviest(const struct mcv_cover *found, const struct mcv_cover *cover, double *log_weight,
                       struct mcv_error *err) MCV_MUST_USE;
