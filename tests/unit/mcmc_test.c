#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "sample/ascent.h"
#include "sample/metric.h"
#include "support.h"

/* A normal target with the covariance D (I + (STRETCH^2 - 1) u u') D, where u is along the diagonal. */
#define STRETCH 50.0

static double scale_of(size_t i)
{
    return pow(10, (double)(i % 7) - 3);
}

/* Fills a draw and its gradient. The draw is `breadth` times as far out as it should be. */
static void draw_normal(struct mcv_rng *rng, size_t size, double breadth, double *x, double *gradient)
{
    double mean = 0;
    for (size_t i = 0; i < size; i++)
        mean += (x[i] = breadth * mcv_rng_normal(rng)) / size;
    for (size_t i = 0; i < size; i++) {
        gradient[i] = -(x[i] + (1 / STRETCH - 1) * mean) / scale_of(i);
        x[i] = 7 + (x[i] + (STRETCH - 1) * mean) * scale_of(i);
    }
}

/* After a fit, gives the variances of the target in standard coordinates: the mean one, and the one along u. */
static void fit_and_measure(size_t size, size_t count, double breadth, double *typical, double *along)
{
    enum { CHECKS = 2000 };
    size_t stride = mcv_round_up(size, 8);
    double *rows = mcv_alloc(2 * count, stride * sizeof *rows, &err);
    bool *joint = mcv_alloc(size, sizeof *joint, &err);
    struct mcv_rng rng;
    struct mcv_metric metric;
    mcv_rng_init(&rng, 1, size, 0, 0);
    for (size_t i = 0; i < size; i++)
        joint[i] = true;
    for (size_t k = 0; k < count; k++)
        draw_normal(&rng, size, breadth, rows + k * stride, rows + (count + k) * stride);
    assert_ok(mcv_metric_init(&metric, size, stride, &err));
    assert_ok(
        mcv_metric_fit(&metric, &(struct mcv_metric_evidence){rows, rows + count * stride, count, joint, 1e6}, &err));
    *typical = *along = 0;
    for (int k = 0; k < CHECKS; k++) {
        double sum = 0;
        draw_normal(&rng, size, 1, rows, rows + stride);
        mcv_metric_standardise(&metric, rows, rows);
        for (size_t i = 0; i < size; i++) {
            sum += rows[i];
            *typical += rows[i] * rows[i] / (size * CHECKS);
        }
        *along += sum * sum / (size * CHECKS);
    }
    mcv_metric_release(&metric);
    free(rows);
    free(joint);
}

START_TEST(fits_a_normal_that_was_barely_explored)
{
    double typical, along;
    fit_and_measure(10, 24, 1e-3, &typical, &along);
    ck_assert_double_eq_tol(typical, 1, 0.1);
    ck_assert_double_eq_tol(along, 1, 0.1);
}
END_TEST

START_TEST(finds_one_long_direction_among_many)
{
    double typical, along;
    fit_and_measure(300, 150, 1, &typical, &along);
    ck_assert_double_lt(along / typical, 20); /* with scales alone it would be in the hundreds */
}
END_TEST

static double banana(void *context, const double *x, double *gradient)
{
    ++*(int *)context;
    double bend = x[1] - x[0] * x[0];
    gradient[0] = 400 * bend * x[0] + 2 * (1 - x[0]);
    gradient[1] = -200 * bend;
    return x[1] < -0.5 ? -INFINITY : -100 * bend * bend - (1 - x[0]) * (1 - x[0]);
}

START_TEST(ascends_a_curved_ridge)
{
    static double scratch[8 * MCV_ASCENT_VECTORS];
    double x[] = {-1.2, 1}, gradient[2];
    int calls = 0;
    double height = mcv_ascend(&(struct mcv_ascent){2, banana, NULL, &calls, scratch}, x, gradient, 1e-14, 1000);
    ck_assert_double_eq_tol(height, 0, 1e-12);
    ck_assert_double_eq_tol(x[1], 1, 1e-5);
    ck_assert_int_lt(calls, 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fits_a_normal_that_was_barely_explored);
    tcase_add_test(tests, finds_one_long_direction_among_many);
    tcase_add_test(tests, ascends_a_curved_ridge);
}
