/* From a bounder's result to bounds on the logarithm of the integrand's size. */
#pragma once
#include <float.h>

#include "lang/bounder.h"

/* As sinh(x) does in sinh(x) * exp(-x^2). That is no pole. */
static inline bool mcv_overflows_in_tail(struct mcv_bounds bounds)
{
    return mcv_interval_abs(bounds.factor).low > 1e300 && bounds.log_density.high < -750;
}

/* Neither end is NaN. */
static inline struct mcv_interval mcv_log_size_bounds(struct mcv_bounds bounds)
{
    struct mcv_interval size = mcv_interval_abs(bounds.factor);
    double lower = bounds.log_density.low, upper = bounds.log_density.high;
    if (mcv_overflows_in_tail(bounds))
        size = MCV_SPAN(fmin(size.low, DBL_MAX), DBL_MAX);
    if (size.low != 1 || size.high != 1) {
        lower += log(size.low);
        upper = size.high == 0 || upper == -INFINITY ? -INFINITY : upper + log(size.high);
    }
    return (struct mcv_interval){isnan(lower) ? -INFINITY : lower, isnan(upper) ? INFINITY : upper,
                                 bounds.log_density.invalid || bounds.factor.invalid};
}
