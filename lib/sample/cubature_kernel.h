/* The inner loops of integration. Counts are multiples of 8. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

/* One coordinate of a map from the unit cube: u goes piecewise linearly through the knots to t, and t to
 * centre + scale * t, or if `tailed` to centre + scale * t / (1 - t^2), whose density falls as a Cauchy's does. */
struct mcv_axis {
    double centre, scale;
    bool tailed;
    size_t bins;   /* a power of two */
    double *knots; /* the last is there twice, for a u that rounds up to 1 */
};

/* Over the points whose weight w is not 0, and their values v. */
struct mcv_weighted_sums {
    double sum, size, squares; /* of w * v, |w * v| and |w| * v^2 */
    double least, most;        /* of v */
    double heaviest;           /* the greatest |w * v| */
};

struct mcv_cubature_kernels {
    /* Fractions of 2^64, each first changed by exclusive or with `mask`, as numbers strictly between 0 and 1. */
    void (*unit)(const uint64_t *digits, uint64_t mask, double *u, size_t count);
    /* The same from `low` up to but not including `high`. Any count, but it reads and writes whole vectors. */
    void (*spread)(const uint64_t *digits, uint64_t mask, double low, double high, double *x, size_t count);
    /* Leaves the share pieces^power of each stick, and puts the rest of it in `pieces`. */
    void (*break_off)(double *pieces, double *sticks, double power, size_t count);
    /* An x that is not between the ends becomes `inside`, and its log -inf. */
    void (*confine)(double *x, double low, double high, double inside, double *logs, size_t count);
    /* These multiply `jacobian` by the map's slope, without its scale. */
    void (*map)(const struct mcv_axis *axis, const double *u, double *x, double *jacobian, size_t count);
    void (*slope_at)(const struct mcv_axis *axis, const double *x, double *jacobian, size_t count);
    /* Adds power * log(jacobian) to `logs`, and sets it to 1. */
    void (*fold)(double *jacobian, double power, double *logs, size_t count);
    /* a = -log(exp(-2 a) + exp(-2 b)) / 2 */
    void (*combine)(double *a, const double *b, size_t count);
    /* Adds the integrand's logs to `logs`. Returns at how many points it is infinite; a factor that overflows where the
     * rest is vanishingly small does not count. */
    size_t (*add_logs)(double *logs, const double *log_densities, const double *factors, size_t count);
    /* Turns `weights` into weights * factors * exp(logs) / 2^result, of which the largest is near 1. The result is -inf
     * if all are 0. Changes `logs`. */
    double (*weigh)(double *weights, const double *factors, double *logs, size_t count);
    /* With no values, v is 1 but `squares` is the sum of w^2. */
    struct mcv_weighted_sums (*sums)(const double *weights, const double *values, size_t count);
};

MCV_KERNELS_DECLARE(struct mcv_cubature_kernels, mcv_cubature_kernels);
