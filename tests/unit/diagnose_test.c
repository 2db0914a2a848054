#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "sample/autocov.h"
#include "sample/sort.h"
#include "support.h"

START_TEST(sorts_values_of_any_spread)
{
    enum { COUNT = 5000 };
    static double values[COUNT];
    static uint32_t order[COUNT];
    static uint64_t scratch[2 * COUNT];
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t i = 0; i < COUNT; i++) {
        double z = mcv_rng_normal(&rng), kinds[] = {z, 1 + 1e-14 * z, floor(z), z * exp(200 * z), z * INFINITY};
        values[i] = kinds[i % 5];
    }
    mcv_sort_order(values, COUNT, order, scratch);
    size_t disorder = 0, positions = order[0];
    for (size_t i = 1; i < COUNT; i++) {
        disorder += values[order[i - 1]] > values[order[i]];
        positions += order[i];
    }
    ck_assert_uint_eq(disorder, 0);
    ck_assert_uint_eq(positions, COUNT * (COUNT - 1) / 2);
}
END_TEST

/* A wave of period p has the autocorrelation cos(2 pi lag / p), whose positive stretch sums to p / pi both ways. */
START_TEST(sums_short_and_long_autocorrelations)
{
    enum { COUNT = 120000 };
    static double draws[COUNT];
    const struct mcv_span spans[] = {{0, 72000}, {72000, 48000}};
    for (int period = 400; period <= 4000; period *= 10) {
        for (size_t i = 0; i < COUNT; i++)
            draws[i] = 1e6 + sin(2 * M_PI * i / period);
        struct mcv_mixing mixing;
        assert_ok(mcv_chains_mixing(draws, spans, 2, &mixing, &err));
        ck_assert_double_eq_tol(COUNT / mixing.effective_size / (period / M_PI), 1, 0.02);
        ck_assert_double_eq_tol(mixing.rhat, 1, 1e-4);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sorts_values_of_any_spread);
    tcase_add_test(tests, sums_short_and_long_autocorrelations);
}
