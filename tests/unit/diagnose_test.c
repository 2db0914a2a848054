#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "sample/autocov.h"
#include "sample/sort.h"
#include "support.h"

START_TEST(sorts_values_of_any_spread)
{
    enum { COUNT = 20000, KINDS = 8 };
    static double values[COUNT], sorted[2][COUNT];
    static uint32_t origins[2][COUNT];
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t i = 0; i < COUNT; i++) {
        double z = mcv_rng_normal(&rng);
        double kinds[KINDS] = {z,     1 + 1e-14 * z, floor(z), z * exp(200 * z), z * INFINITY,
                               z * 0, z * 1e-322,    z * 4e307};
        values[i] = kinds[_i < KINDS ? (size_t)_i : i % KINDS];
    }
    mcv_sort(values, COUNT, (struct mcv_ranked){sorted[0], origins[0]}, (struct mcv_ranked){sorted[1], origins[1]});
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT; i++) {
        wrong += (i && sorted[0][i - 1] > sorted[0][i]) || sorted[0][i] != values[origins[0][i]];
        values[origins[0][i]] = NAN; /* so that it cannot serve twice */
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

/* A wave of period p has the autocorrelation cos(2 pi lag / p), whose positive stretch sums to p / pi both ways. */
START_TEST(sums_short_and_long_autocorrelations)
{
    enum { COUNT = 120000 };
    static double draws[COUNT];
    const struct mcv_span spans[] = {{0, 72000}, {72000, 48000}};
    for (int period = 600; period <= 6000; period *= 10) {
        for (size_t i = 0; i < COUNT; i++)
            draws[i] = 1e6 + sin(2 * M_PI * i / period);
        struct mcv_mixing mixing;
        assert_ok(mcv_chains_mixing(draws, spans, 2, &mixing, &err));
        ck_assert_double_eq_tol(COUNT / mixing.effective_size / (period / M_PI), 1, 0.03);
        ck_assert_double_eq_tol(mixing.rhat, 1, 1e-4);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sorts_values_of_any_spread, 0, 9);
    tcase_add_test(tests, sums_short_and_long_autocorrelations);
}
