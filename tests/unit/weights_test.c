#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "sample/resample.h"
#include "sample/weights_quantile.h"
#include "support.h"

enum { COUNT = 3 * MCV_WEIGHTS_BLOCK + 77, SCHEMES = MCV_MULTINOMIAL + 1 };

static double logs[COUNT + MCV_ALIGNMENT], shares[COUNT], values[COUNT];
static struct mcv_weights weights;

/* Uneven weights far below the range of exp, with zeros at both ends and in one whole block. */
static void make_particles(void)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    double sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        bool zero = i < 3 || i > COUNT - 4 || i / MCV_WEIGHTS_BLOCK == 1;
        double x = mcv_rng_normal(&rng);
        values[i] = 1e6 + x + mcv_rng_normal(&rng);
        logs[i] = zero ? -INFINITY : 1.5 * x - 5000;
        sum += shares[i] = exp(logs[i] + 5000);
    }
    for (size_t i = 0; i < COUNT; i++)
        shares[i] /= sum;
    assert_ok(mcv_weights_init(&weights, COUNT, &err));
    mcv_weights_set(&weights, logs);
    ck_assert_double_eq_tol(weights.log_sum, log(sum) - 5000, 1e-8);
}

static struct mcv_weighted_moments moments_of_values(void)
{
    struct mcv_weighted_moments parts[4];
    for (size_t b = 0; b < weights.block_count; b++)
        parts[b] = mcv_weights_block_moments(&weights, b, values + b * MCV_WEIGHTS_BLOCK);
    return mcv_weights_pool_moments(&weights, parts);
}

START_TEST(moments_match_gsl)
{
    make_particles();
    double mean = gsl_stats_wmean(shares, 1, values, 1, COUNT), squares = 0;
    double variance = gsl_stats_wvariance_with_fixed_mean(shares, 1, values, 1, COUNT, mean);
    for (size_t i = 0; i < COUNT; i++)
        squares += shares[i] * shares[i];
    values[0] = values[COUNT - 1] = INFINITY; /* these have no weight */
    ck_assert_double_eq_tol(weights.effective_count, 1 / squares, 1e-5);
    ck_assert_double_eq_tol(moments_of_values().mean, mean, 1e-7);
    ck_assert_double_eq_tol(moments_of_values().variance, variance, 1e-7);
    mcv_weights_release(&weights);
}
END_TEST

static void update(void)
{
    for (size_t b = 0; b < weights.block_count; b++)
        mcv_weights_update_block(&weights, b, logs + b * MCV_WEIGHTS_BLOCK);
    mcv_weights_total(&weights);
}

START_TEST(tiny_weights_come_back_and_zeros_do_not)
{
    make_particles();
    for (size_t i = 0; i < COUNT; i++)
        logs[i] = -50.0 * (double)(i % 6);
    update();
    double lost = weights.log_sum;
    for (size_t i = 0; i < COUNT; i++)
        logs[i] = shares[i] > 0 ? -logs[i] : 1e4;
    update();
    ck_assert_double_eq_tol(weights.log_sum + lost, 0, 1e-7);
    for (size_t i = 0; i < COUNT; i++)
        ck_assert(fabs(mcv_weights_share(&weights, i) - shares[i]) <= 1e-7 * shares[i]);
    mcv_weights_release(&weights);
}
END_TEST

START_TEST(quantiles_split_the_weight)
{
    const double levels[] = {0, 0.05, 0.0501, 0.5, 0.999, 1};
    double found[MCV_COUNT(levels)];
    make_particles();
    for (size_t i = 0; i < COUNT; i++) /* continuous, tied, then constant */
        values[i] = _i == 0 ? values[i] : _i == 1 ? round(values[i]) : 7;
    assert_ok(mcv_weights_quantiles(&weights, values, moments_of_values(), levels, MCV_COUNT(levels), 2, found, &err));
    for (size_t k = 0; k < MCV_COUNT(levels); k++) {
        double below = 0, at = 0;
        for (size_t i = 0; i < COUNT; i++) {
            below += values[i] < found[k] ? shares[i] : 0;
            at += values[i] == found[k] ? shares[i] : 0;
        }
        ck_assert(at > 0 && below < levels[k] + 1e-12 && below + at > levels[k] - 1e-12);
    }
    mcv_weights_release(&weights);
}
END_TEST

/* Returns the variance of the counts over that of independent draws, and fails if their means are off. */
static double check_counts(enum mcv_resampling scheme, const double *expected, int runs)
{
    static double totals[COUNT], copies[COUNT];
    size_t count = weights.count, strays = 0;
    double scatter = 0;
    struct mcv_resampler *resampler = mcv_resampler_new(count, scheme, &err);
    assert_made(resampler);
    memset(totals, 0, sizeof totals);
    for (int run = 0; run < runs; run++) {
        const uint32_t *parents = mcv_resample(resampler, &weights, run, 1);
        memset(copies, 0, count * sizeof *copies);
        for (size_t i = 0; i < count; i++) {
            if (parents[i] < count && expected[parents[i]] > 0)
                copies[parents[i]]++;
            else
                strays++;
        }
        for (size_t i = 0; i < count; i++) {
            totals[i] += copies[i];
            scatter += pow(copies[i] - expected[i] * count, 2);
        }
    }
    ck_assert_uint_eq(strays, 0);
    for (size_t i = 0; i < count; i++) {
        double mean = expected[i] * count * runs;
        strays += fabs(totals[i] - mean) > 4.5 * sqrt(mean) + 3;
    }
    ck_assert_uint_eq(strays, 0);
    mcv_resampler_free(resampler);
    mcv_weights_release(&weights);
    return scatter / runs / (double)(count - 1);
}

START_TEST(ten_equal_weights_are_resampled_fairly)
{
    for (int i = 0; i < 10; i++)
        logs[i] = log(shares[i] = 0.1);
    assert_ok(mcv_weights_init(&weights, 10, &err));
    mcv_weights_set(&weights, logs);
    ck_assert_double_eq_tol(check_counts(_i, shares, 4000), _i == MCV_MULTINOMIAL, 0.05);
}
END_TEST

START_TEST(uneven_weights_are_resampled_fairly)
{
    make_particles();
    double systematic = 0, residual = 0;
    for (size_t i = 0; i < COUNT; i++) {
        double fraction = fmod(shares[i] * COUNT, 1);
        systematic += fraction * (1 - fraction) / COUNT;
        residual += fraction / COUNT;
    }
    double variance = check_counts(_i, shares, 300);
    if (_i == MCV_STRATIFIED)
        ck_assert(variance > 1.1 * systematic && variance < residual);
    else
        ck_assert_double_eq_tol(variance / (_i == MCV_SYSTEMATIC ? systematic
                                            : _i == MCV_RESIDUAL ? residual
                                                                 : 1),
                                1, 0.04);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, moments_match_gsl);
    tcase_add_test(tests, tiny_weights_come_back_and_zeros_do_not);
    tcase_add_loop_test(tests, quantiles_split_the_weight, 0, 3);
    tcase_add_loop_test(tests, ten_equal_weights_are_resampled_fairly, 0, SCHEMES);
    tcase_add_loop_test(tests, uneven_weights_are_resampled_fairly, 0, SCHEMES);
}
