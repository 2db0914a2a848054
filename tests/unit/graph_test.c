/* Axes and their ticks. Whole charts are tested through the tool. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/ticks.h"
#include "support.h"

static void assert_labels(struct mcv_axis axis, double length, const char *expected)
{
    struct mcv_ticks ticks;
    struct mcv_text labels = {0};
    mcv_ticks_make(&ticks, &axis, length, true);
    for (size_t i = 0; i < ticks.count; i++)
        if (*mcv_tick_label(&ticks.items[i]))
            mcv_text_printf(&labels, "%s|", mcv_tick_label(&ticks.items[i]));
    ck_assert_pstr_eq(labels.data, expected);
    free(labels.data);
}

START_TEST(numbers_are_round_and_exact)
{
    assert_labels((struct mcv_axis){.low = -0.21, .high = 0.35}, 30, "−0.2|−0.1|0.0|0.1|0.2|0.3|");
    assert_labels((struct mcv_axis){.low = 0.9, .high = 3.1, .whole = true}, 50, "1|2|3|");
    assert_labels((struct mcv_axis){.low = 0, .high = 3.1e-7}, 20, "0|10⁻⁷|2×10⁻⁷|3×10⁻⁷|");
    assert_labels((struct mcv_axis){.low = 1000.0009, .high = 1000.0031}, 20, "1000.001|1000.002|1000.003|");
    assert_labels((struct mcv_axis){NULL, MCV_SCALE_LOG, 0.4, 30}, 50, "0.5|1|2|5|10|20|");
    assert_labels((struct mcv_axis){NULL, MCV_SCALE_LOG, 5e-6, 0.2}, 50, "10⁻⁵|10⁻⁴|10⁻³|10⁻²|10⁻¹|");
}
END_TEST

START_TEST(dates_follow_the_calendar)
{
    const double new_year = 1704067200, day = 86400; /* of 2024 */
    assert_labels((struct mcv_axis){NULL, MCV_SCALE_DATES, new_year - 70 * day, new_year + 61 * day}, 40,
                  "Nov 2023|Dec|Jan 2024|Feb|Mar|");
    assert_labels((struct mcv_axis){NULL, MCV_SCALE_DATES, new_year - 400 * day, new_year + 800 * day}, 20,
                  "2023|2024|2025|2026|");
    assert_labels((struct mcv_axis){NULL, MCV_SCALE_DATES, new_year - day / 2, new_year + day / 4}, 40,
                  "2023-12-31 12:00|18:00|2024-01-01 00:00|06:00|");
    assert_labels((struct mcv_axis){NULL, MCV_SCALE_TIMES, 3500, 3 * 3600}, 18, "01:00|02:00|03:00|");
}
END_TEST

START_TEST(any_range_gets_an_axis_that_holds_it)
{
    static const double sizes[] = {0, DBL_TRUE_MIN, 1e-300, 1e-9, 1, 1 + DBL_EPSILON, 3, 1e15, 1e300, DBL_MAX};
    enum { COUNT = MCV_COUNT(sizes) };
    for (int i = -COUNT + 1; i < COUNT; i++)
        for (int k = i; k < COUNT; k++)
            for (enum mcv_scale scale = MCV_SCALE_LINEAR; scale <= MCV_SCALE_TIMES; scale++) {
                struct mcv_axis axis = {NULL, scale, copysign(sizes[abs(i)], i), copysign(sizes[abs(k)], k)};
                if (scale == MCV_SCALE_LOG && axis.low < DBL_MIN)
                    continue;
                struct mcv_axis framed = mcv_axis_framed(&axis);
                struct mcv_ticks ticks;
                mcv_ticks_make(&ticks, &framed, 50, false);
                double low = mcv_axis_share(&framed, axis.low), high = mcv_axis_share(&framed, axis.high);
                ck_assert_msg(low >= 0 && high <= 1 && ticks.count >= 1, "%g to %g on scale %d: %g, %g, %zu ticks",
                              axis.low, axis.high, scale, low, high, ticks.count);
            }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, numbers_are_round_and_exact);
    tcase_add_test(tests, dates_follow_the_calendar);
    tcase_add_test(tests, any_range_gets_an_axis_that_holds_it);
}
