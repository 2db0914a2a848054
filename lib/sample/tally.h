/* Weighted sums of any magnitude, and the estimates that independent tallies give. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "sample/cubature_kernel.h"

/* Sums are in units of 2^exponent. */
struct mcv_tally {
    double exponent;
    double count, sum, size, squares; /* of 1, w, |w| and w^2 */
    double most;                      /* of |w| */
    size_t out_count;
    struct mcv_weighted_sums *outs;
};

/* One block, to be released with free(). */
struct mcv_tally *mcv_tallies_new(size_t count, size_t out_count, struct mcv_error *err) MCV_MUST_USE;
void mcv_tally_clear(struct mcv_tally *tally);
void mcv_tally_merge(struct mcv_tally *into, const struct mcv_tally *from);
/* Adds a block of `count` points. `weights`, in units of 2^exponent, are 0 from there to `lanes`. */
void mcv_tally_add(struct mcv_tally *tally, const double *weights, double exponent, const double *outs, size_t count,
                   size_t lanes);

struct mcv_estimate {
    double value, error;
    double size; /* what the error is judged against if the value is near 0: for an out, its root mean square */
    double step; /* the most that one point moves an out */
    bool ragged; /* an out's mean lies in a rare event, a long tail or a pole */
};

/* The integral is in units of 2^exponent. */
struct mcv_integral {
    double exponent;
    struct mcv_estimate integral;
    struct mcv_estimate *outs; /* the caller's, with room for each */
    double effective_points, points;
    double heaviest; /* the greatest weight */
    uint64_t evaluations;
};

/* The integral in plain units, and its logarithm. */
struct mcv_estimate mcv_integral_plain(const struct mcv_integral *result);
struct mcv_estimate mcv_integral_log(const struct mcv_integral *result);

/* Each tally's mean estimates the integral, and the errors come from their spread. */
void mcv_tallies_estimate(const struct mcv_tally *tallies, size_t count, struct mcv_integral *result);

/* value * 2^exponent, for any exponent. */
double mcv_scaled(double value, double exponent);
