/* Bounds on what a machine computes when its operands lie in intervals.
 *
 * Rounding is monotonic, so arithmetic on the ends bounds the rounded results as it stands. Library functions and sums
 * are widened by more than their error. A NaN from overflow lies outside any interval and is not tracked. */
#pragma once
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

struct mcv_interval {
    double low, high;
    bool invalid; /* it may also be missing, or the result of a domain error */
};

#define MCV_SPAN(low, high) ((struct mcv_interval){low, high, false})
#define MCV_ANYTHING MCV_SPAN(-INFINITY, INFINITY)
#define MCV_NOT_NEGATIVE MCV_SPAN(0, INFINITY)
#define MCV_UNIT MCV_SPAN(0, 1)

static inline bool mcv_interval_holds(struct mcv_interval a, double x)
{
    return a.low <= x && x <= a.high;
}

static inline bool mcv_interval_is(struct mcv_interval a, double x)
{
    return a.low == x && a.high == x && !a.invalid;
}

struct mcv_interval mcv_interval_of(const double *values, size_t count);
struct mcv_interval mcv_interval_hull(struct mcv_interval a, struct mcv_interval b);
/* Moves each end out by this fraction of itself. */
struct mcv_interval mcv_interval_widen(struct mcv_interval a, double fraction);

/* Each of these is invalid only by its own doing: the caller adds what the operands bring. */
struct mcv_interval mcv_interval_add(struct mcv_interval a, struct mcv_interval b);
struct mcv_interval mcv_interval_negate(struct mcv_interval a);
struct mcv_interval mcv_interval_multiply(struct mcv_interval a, struct mcv_interval b);
struct mcv_interval mcv_interval_divide(struct mcv_interval a, struct mcv_interval b);
struct mcv_interval mcv_interval_modulo(struct mcv_interval a, struct mcv_interval b);
struct mcv_interval mcv_interval_power(struct mcv_interval a, struct mcv_interval b);
struct mcv_interval mcv_interval_abs(struct mcv_interval a);
struct mcv_interval mcv_interval_truth(bool always, bool never);
/* Of `a != 0`. */
struct mcv_interval mcv_interval_nonzero(struct mcv_interval a);
struct mcv_interval mcv_interval_equal(struct mcv_interval a, struct mcv_interval b);
/* Of a function that only rises or only falls on `domain`, and never leaves `range`. */
struct mcv_interval mcv_interval_monotonic(double (*function)(double), struct mcv_interval a,
                                           struct mcv_interval domain, struct mcv_interval range);
struct mcv_interval mcv_interval_exp(struct mcv_interval a);
/* Of sin or cos, which is 1 at `crest`. */
struct mcv_interval mcv_interval_wave(double (*function)(double), double crest, struct mcv_interval a);
struct mcv_interval mcv_interval_tan(struct mcv_interval a);
struct mcv_interval mcv_interval_atan2(struct mcv_interval y, struct mcv_interval x);
struct mcv_interval mcv_interval_logsumexp(struct mcv_interval a, struct mcv_interval b);
struct mcv_interval mcv_interval_lgamma(struct mcv_interval a);
struct mcv_interval mcv_interval_digamma(struct mcv_interval a);
/* Of a probability whose least and greatest values were computed as these. */
struct mcv_interval mcv_interval_probability(double least, double greatest, bool invalid);
