#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "support.h"
#include "vision/two_scales.h"

enum { MOST_PIXELS = 300 * 9 };

struct plane {
    int width, height;
    float values[MOST_PIXELS];
};

static size_t three_rows(const void *unused, int width, int height, int threads)
{
    (void)unused, (void)height, (void)threads;
    return 3 * sizeof(float) * width;
}

static void score_by_brightness(const void *unused, const struct mcv_picture *picture, float *scores, void *scratch,
                                int threads)
{
    (void)unused, (void)scratch, (void)threads;
    for (int i = 0; i < picture->width * picture->height; i++)
        scores[i] = (float)picture->rgb[3 * i] / 4096 - 8;
}

static void keep(void *context, const struct mcv_score_row *row)
{
    struct plane *plane = context;
    memcpy(plane->values + row->y * plane->width + row->x, row->values, row->count * sizeof(float));
}

static float crest(const struct plane *plane, int pixel, int radius)
{
    float highest = -INFINITY;
    for (int i = 0; i < plane->width * plane->height; i++)
        if (abs(i % plane->width - pixel % plane->width) <= radius &&
            abs(i / plane->width - pixel / plane->width) <= radius)
            highest = fmaxf(highest, plane->values[i]);
    return highest;
}

START_TEST(a_score_moves_by_a_share_of_the_gap_between_crests)
{
    static const int cases[][4] = {{300, 9, 1, 0}, {21, 23, 1, 4}, {21, 23, 0, 4}, {1, 5, 1, 0}, {2, 1, 1, 0}};
    static struct plane fine, coarse, blend;
    const int width = cases[_i][0], height = cases[_i][1], radius = cases[_i][2];
    struct mcv_image *image = mcv_image_new(width, height, 1, 8, &err);
    struct mcv_workspace *workspace = mcv_workspaces_new(1, &err);
    struct mcv_scorer scorer = {
        MCV_PLAIN_VIEW, {0, 1, 1, true, radius}, 1, .scratch_size = three_rows, .predict = score_by_brightness};
    for (int i = 0; i < width * height; i++)
        image->bytes[i] = i * i * 37 % 251;
    fine = coarse = blend = (struct plane){width, height};
    workspace->tile = cases[_i][3];
    assert_ok(mcv_predict_two_scales(&scorer, image, workspace, keep, &blend, &err));
    assert_ok(mcv_predict_tiles(&scorer, image, workspace, keep, &fine, &err));
    scorer.view.shrink = 2;
    assert_ok(mcv_predict_tiles(&scorer, image, workspace, keep, &coarse, &err));
    for (int i = 0; i < width * height; i++)
        ck_assert_float_eq_tol(blend.values[i],
                               fine.values[i] + 0.4F * (crest(&coarse, i, radius) - crest(&fine, i, radius)), 0.02F);
    mcv_workspaces_free(workspace);
    mcv_image_free(image);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_score_moves_by_a_share_of_the_gap_between_crests, 0, 5);
}
