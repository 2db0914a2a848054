#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

#include "base/random_kernel.h"
#include "support.h"

enum { DRAWS = 2000003, BINS = 200 };

/* Pearson's test that the values are uniform between 0 and 1. */
static void assert_uniform(const double *values, size_t count)
{
    double seen[BINS] = {0}, expected = (double)count / BINS, statistic = 0;
    for (size_t i = 0; i < count; i++)
        seen[(int)(values[i] * BINS)]++;
    for (int k = 0; k < BINS; k++)
        statistic += pow(seen[k] - expected, 2) / expected;
    ck_assert_double_gt(gsl_cdf_chisq_Q(statistic, BINS - 1), 1e-3);
}

static double draws[DRAWS];

START_TEST(uniforms_are_uniform)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    mcv_rng_fill_uniform(&rng, draws, DRAWS);
    assert_uniform(draws, DRAWS);
}
END_TEST

START_TEST(normals_are_normal_out_to_the_tails)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 2, 0, 0, 0);
    if (_i)
        mcv_rng_fill_normal(&rng, draws, DRAWS);
    double far = 0, expected_far = 2 * gsl_cdf_ugaussian_Q(3.9) * DRAWS;
    for (size_t i = 0; i < DRAWS; i++) {
        double x = _i ? draws[i] : mcv_rng_normal(&rng);
        far += fabs(x) > 3.9;
        draws[i] = gsl_cdf_ugaussian_P(x);
    }
    assert_uniform(draws, DRAWS);
    ck_assert_double_eq_tol(far, expected_far, 4 * sqrt(expected_far));
}
END_TEST

START_TEST(neighbouring_streams_are_unrelated)
{
    enum { STREAMS = 40000 };
    for (uint64_t k = 0; k < STREAMS; k++) {
        uint64_t name[4] = {0};
        struct mcv_rng rng;
        name[_i] = k;
        mcv_rng_init(&rng, name[0], name[1], name[2], name[3]);
        draws[k] = mcv_rng_uniform(&rng);
    }
    assert_uniform(draws, STREAMS);
}
END_TEST

START_TEST(every_instruction_set_gives_the_published_sequence)
{
    /* The first outputs of xoshiro256++ from the state 1, 2, 3, 4. */
    static const uint64_t expected[] = {41943041, 58720359, 3588806011781223};
    for (int isa = 0; isa <= (int)mcv_isa(); isa++) {
        struct mcv_rng rng = {.state = {{1}, {2}, {3}, {4}}};
        uint64_t bits[3 * MCV_RNG_LANES];
        MCV_KERNELS_FOR(mcv_random_kernels, isa)->bits(&rng, bits, 3 * MCV_RNG_LANES);
        for (int k = 0; k < 3; k++)
            ck_assert_uint_eq(bits[k * MCV_RNG_LANES], expected[k]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, uniforms_are_uniform);
    tcase_add_loop_test(tests, normals_are_normal_out_to_the_tails, 0, 2);
    tcase_add_loop_test(tests, neighbouring_streams_are_unrelated, 0, 4);
    tcase_add_test(tests, every_instruction_set_gives_the_published_sequence);
}
