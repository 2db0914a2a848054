#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "support.h"
#include "vision/bank.h"
#include "vision/builtin.h"
#include "vision/crests.h"
#include "vision/predict.h"

enum { SIDE = 81, CENTRE = SIDE / 2 };

static double ramp(double x, double y)
{
    return 0.5 + 0.003 * x + 0.004 * y;
}

/* Its Hessian has the eigenvalues 3e-4 and -1e-4. */
static double saddle(double x, double y)
{
    return 0.3 + 0.5e-4 * (x * x + y * y) + 2e-4 * x * y;
}

static double step(double x, double y)
{
    (void)y;
    return x < 0 ? 0.2 : x > 0 ? 0.7 : 0.45;
}

static double wave(double x, double y)
{
    return 0.5 + 0.2 * sin((x + y) / sqrt(2) * 2 * M_PI / 12 + 1);
}

static const struct {
    const char *filter;
    double (*image)(double x, double y);
    double expected, tolerance;
} closed_forms[] = {
    {"smooth:3", ramp, 0.5, 1e-4},
    {"smooth:3:red", ramp, 0, 0},
    {"derivative:2", ramp, 0.003, 1e-5},
    {"derivative:2:90", ramp, 0.004, 1e-5},
    {"gradient:2", ramp, 0.005, 1e-5},
    {"texture:2", ramp, 0.0707, 1e-3},
    {"deviation:4", ramp, 0.02, 4e-4},
    {"salience:2", ramp, 0.005 / 0.006, 3e-3},
    {"tensor-max:4", ramp, 0.005, 1e-5},
    {"tensor-min:4", ramp, 0, 2e-5},
    {"coherence:4", ramp, 25.0 / 29, 2e-3},
    {"laplacian:2", saddle, 2e-4, 3e-6},
    {"hessian-max:2", saddle, 3e-4, 3e-6},
    {"hessian-min:2", saddle, -1e-4, 3e-6},
    {"crest:4", step, 0.5 * 0.3989 / 64, 2e-4},
    {"gabor:3:45", wave, 0.092, 9e-3},
    {"gabor:3:135", wave, 0, 0.015},
    {"halfdisc:12", step, 0.5, 0.03},
    {"halfdisc:12:0", step, 0.5, 0.03},
    {"halfdisc:12:90", step, 0, 0.03},
    {"separation:12", step, 0.5 / 0.26, 0.1},
    {"histogram:7", step, 1, 0.12},
    {"row", ramp, 0.5, 1e-6},
};

static void keep_centre(void *context, size_t filter, int first, const float *plane, struct mcv_grid grid)
{
    (void)filter;
    *(double *)context = plane[(CENTRE - first) * grid.pitch + CENTRE];
}

START_TEST(filters_match_closed_forms)
{
    static uint16_t rgb[3 * SIDE * SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int i = 0; i < 3 * SIDE; i++) {
            int x = i / 3;
            rgb[3 * SIDE * y + i] = lround(65535 * closed_forms[_i].image(x - CENTRE, y - CENTRE));
        }
    struct mcv_filters filters = {0};
    double response = NAN;
    assert_ok(mcv_filters_add(&filters, closed_forms[_i].filter, &err));
    assert_ok(mcv_bank_sweep(&filters, &(struct mcv_picture){SIDE, SIDE, rgb, 0, SIDE}, keep_centre, &response, &err));
    ck_assert_msg(fabs(response - closed_forms[_i].expected) <= closed_forms[_i].tolerance, "%s is %g",
                  closed_forms[_i].filter, response);
    free(filters.items);
}
END_TEST

START_TEST(lists_expand)
{
    struct mcv_filters filters = {0};
    assert_ok(mcv_filters_add(&filters, "gabor:1/2:0/90,row", &err));
    ck_assert_uint_eq(filters.count, 5);
    ck_assert_str_eq(filters.items[2].name, "gabor:2:0");
    ck_assert_int_lt(mcv_filters_add(&filters, "gradeint:2", &err), 0);
    assert_error(MCV_BAD_USAGE, "did you mean 'gradient'");
    ck_assert_int_lt(mcv_filters_add(&filters, "laplacian:2:colour", &err), 0);
    assert_error(MCV_BAD_USAGE, "one channel");
    free(filters.items);
}
END_TEST

static struct mcv_image *patchwork(int width, int height)
{
    struct mcv_image *image = mcv_image_new(width, height, 3, 8, &err);
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (int i = 0; i < 3 * width * height; i++)
        image->bytes[i] = (i / 3 % width / 23 * 5 + i / 3 / width / 17 * 3 + i % 3) % 7 * 30 + mcv_rng_below(&rng, 40);
    return image;
}

/* Every built-in model, with the picture as large as the image, smaller and larger; cut across and cut down. */
START_TEST(tiles_give_the_bits_of_the_whole)
{
    const struct mcv_builtin *builtins = _i / 2 ? mcv_label_models : mcv_edge_models;
    struct mcv_workspace *workspace = mcv_workspaces_new(2, &err);
    for (const struct mcv_builtin *builtin = builtins; builtin->name; builtin++) {
        struct mcv_model *model = mcv_model_open(job, builtins, builtin->name, _i / 2 ? MCV_LABELS : MCV_EDGES, &err);
        assert_made(model);
        int length = 3 * (model->reach.margin + 2 * model->reach.alignment) + 50;
        struct mcv_image *image = _i % 2 ? patchwork(length, 21) : patchwork(21, length), *maps[2];
        if (model->view.size)
            model->view.size = (int)(sqrt(21.0 * length) * (_i % 2 ? 0.85 : 1.3));
        for (int i = 0; i < 2; i++) {
            workspace->tile = i ? length / 6 : 2 * length;
            assert_made(maps[i] = mcv_predict_probability(model, 1, 16, image, workspace, &err));
        }
        ck_assert_msg(memcmp(maps[0]->words, maps[1]->words, 2 * mcv_image_pixels(image)) == 0, "%s", builtin->name);
        mcv_image_free(maps[0]);
        mcv_image_free(maps[1]);
        mcv_image_free(image);
        mcv_model_free(model);
    }
    mcv_workspaces_free(workspace);
}
END_TEST

/* A tent keeps a ramp, and pixel centres keep their places. */
START_TEST(resampling_does_not_shift)
{
    struct mcv_image *image = mcv_image_new(60, 60, 1, 16, &err);
    for (int i = 0; i < 60 * 60; i++)
        image->words[i] = 100 * (i % 60) + 1000 * (i / 60);
    struct mcv_view view = MCV_PLAIN_VIEW;
    view.size = _i ? 120 : 20;
    uint16_t rgb[3];
    assert_ok(
        mcv_picture_take(&(struct mcv_picture){.rgb = rgb}, &view, image, (struct mcv_rectangle){7, 11, 1, 1}, &err));
    double step_size = 60.0 / view.size;
    ck_assert_double_eq_tol(rgb[2], 100 * (7.5 * step_size - 0.5) + 1000 * (11.5 * step_size - 0.5), 1);
    mcv_image_free(image);
}
END_TEST

/* The ring crosses the seam between two bands of rows. */
START_TEST(a_ring_thins_to_its_crest)
{
    struct mcv_image *map = mcv_image_new(100, 300, 1, 16, &err);
    for (int y = 0; y < 300; y++)
        for (int x = 0; x < 100; x++)
            map->words[100 * y + x] = (uint16_t)(6e4 * exp(-pow(hypot(x - 50, y - 250) - 30, 2) / 8));
    assert_ok(mcv_keep_crests(map, false, &err));
    int on = 0, off = 0;
    for (int y = 0; y < 300; y++)
        for (int x = 0; x < 100; x++)
            *(fabs(hypot(x - 50, y - 250) - 30) < 0.75 ? &on : &off) += map->words[100 * y + x] > 100;
    ck_assert_int_eq(off, 0);
    ck_assert_double_eq_tol(on, 2 * M_PI * 30, 40);
    mcv_image_free(map);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, filters_match_closed_forms, 0, MCV_COUNT(closed_forms));
    tcase_add_test(tests, lists_expand);
    tcase_add_loop_test(tests, tiles_give_the_bits_of_the_whole, 0, 4);
    tcase_add_loop_test(tests, resampling_does_not_shift, 0, 2);
    tcase_add_test(tests, a_ring_thins_to_its_crest);
}
