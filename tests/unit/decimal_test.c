#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/charconv.h"
#include "base/random.h"
#include "support.h"
#include "table/decimal.h"

enum { TRIALS = 100000 };

/* Of every size near the quick range; short decimals, which make ties; and powers of two and ten, with neighbours. */
static double awkward_number(struct mcv_rng *rng)
{
    double sign = mcv_rng_below(rng, 2) ? 1 : -1, power = (double)mcv_rng_below(rng, 24) - 6;
    switch (mcv_rng_below(rng, 5)) {
    case 0:
        return sign * (double)mcv_rng_below(rng, 100000) / pow(10, (double)mcv_rng_below(rng, 9));
    case 1:
        return sign * ldexp((double)mcv_rng_below(rng, 1000), -(int)mcv_rng_below(rng, 14));
    case 2:
        return nextafter(pow(10, power), sign * INFINITY);
    case 3:
        return nextafter(exp2(3 * power), sign * INFINITY);
    default:
        return sign * pow(10, power + mcv_rng_uniform(rng));
    }
}

START_TEST(prints_as_the_library_does)
{
    struct mcv_rng rng;
    size_t printed = 0;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t i = 0; i < TRIALS; i++) {
        char quick[MCV_DECIMAL_ROOM], slow[MCV_NUMBER_SIZE + 1];
        double value = awkward_number(&rng);
        int digits = i % 2 ? 0 : 1 + (int)mcv_rng_below(&rng, 17);
        char *end = mcv_decimal_print(quick, value, digits);
        if (!end)
            continue;
        *end = *mcv_print_double(slow, value, digits) = '\0';
        if (strcmp(quick, slow) != 0)
            ck_abort_msg("%a to %d digits is %s, not %s", value, digits, slow, quick);
        printed++;
    }
    ck_assert_uint_gt(printed, TRIALS / 2);
}
END_TEST

/* Returns whether the quick scan took the text. */
static bool check_scan(const char text[2 * MCV_DECIMAL_ROOM])
{
    char *expected_end;
    double value, expected = strtod(text, &expected_end);
    const char *end = mcv_decimal_scan(text, '.', &value);
    if (end && (end != expected_end || value != expected || signbit(value) != signbit(expected)))
        ck_abort_msg("%s was read as %.17g", text, value);
    return end;
}

START_TEST(scans_as_the_library_does)
{
    struct mcv_rng rng;
    size_t taken = 0;
    mcv_rng_init(&rng, 2, 0, 0, 0);
    for (size_t i = 0; i < TRIALS; i++) {
        char text[2 * MCV_DECIMAL_ROOM] = "";
        double value = awkward_number(&rng);
        long double tie = ((long double)value + nextafter(value, INFINITY)) / 2;
        int digits = (int)mcv_rng_below(&rng, 21);
        snprintf(text, sizeof text, i % 3 == 0 ? "%.*Lf" : i % 3 == 1 ? "%.*Le" : "%.*Lg", digits, i % 2 ? tie : value);
        taken += check_scan(text);
        for (size_t k = 0, length = mcv_rng_below(&rng, 40); k <= length; k++)
            text[k] = k == length ? '\0' : "00001234567899.-e+/:\xb5"[mcv_rng_below(&rng, i % 2 ? 15 : 21)];
        check_scan(text);
    }
    ck_assert_uint_gt(taken, TRIALS / 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, prints_as_the_library_does);
    tcase_add_test(tests, scans_as_the_library_does);
}
