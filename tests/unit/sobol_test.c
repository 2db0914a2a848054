#include "sample/sobol.h"
#include "support.h"

enum { BITS = 10, POINTS = 1 << BITS };

static void scrambled(size_t dimension, struct mcv_rng *rng, uint64_t *points)
{
    struct mcv_sobol_axis axis;
    mcv_sobol_scramble(&axis, dimension, POINTS, rng);
    mcv_sobol_first(&axis, points, POINTS);
    ck_assert_uint_eq(points[777], mcv_sobol_digits(&axis, 777));
    for (size_t i = 0; i < POINTS; i++)
        points[i] ^= axis.shift;
}

/* The first five coordinates are a (3, 5)-sequence: every dyadic rectangle of 8 points' area holds just 8. */
START_TEST(pairs_of_coordinates_are_nets)
{
    enum { DIMENSIONS = 5, QUALITY = 3, CELL_BITS = BITS - QUALITY };
    static uint64_t points[DIMENSIONS][POINTS];
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t a = 0; a < DIMENSIONS; a++) {
        scrambled(a, &rng, points[a]);
        for (size_t b = 0; b < a; b++) {
            for (int across = 1; across < CELL_BITS; across++) {
                int counts[1 << CELL_BITS] = {0}, down = CELL_BITS - across;
                for (size_t i = 0; i < POINTS; i++)
                    counts[points[a][i] >> (64 - across) << down | points[b][i] >> (64 - down)]++;
                for (size_t cell = 0; cell < 1 << CELL_BITS; cell++)
                    ck_assert_int_eq(counts[cell], 1 << QUALITY);
            }
        }
    }
}
END_TEST

START_TEST(every_coordinate_is_stratified)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 2, 0, 0, 0);
    for (size_t dimension = 0; dimension < MCV_SOBOL_DIMENSIONS; dimension++) {
        uint64_t points[POINTS];
        int counts[POINTS] = {0}, filled = 0;
        scrambled(dimension, &rng, points);
        for (size_t i = 0; i < POINTS; i++)
            filled += !counts[points[i] >> (64 - BITS)]++;
        ck_assert_int_eq(filled, POINTS);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, pairs_of_coordinates_are_nets);
    tcase_add_test(tests, every_coordinate_is_stratified);
}
