#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "support.h"
#include "vision/net.h"
#include "vision/net_crop.h"
#include "vision/net_file.h"
#include "vision/net_regions.h"
#include "vision/train.h"

enum { SIDE = 32, PIXELS = SIDE * SIDE, LIGHT = 45000, DARK = 20000 };

/* Gives a pixel's class, and sets its brightness. */
typedef int painter(int x, int y, int variant, double *level);

static int paint_disc(int x, int y, int variant, double *level)
{
    int inside = hypot(x - 12 - 3 * variant, y - 17 + 2 * variant) < 9;
    *level = inside ? LIGHT : DARK;
    return inside;
}

/* Nine pixels in 1024. */
static int paint_speck(int x, int y, int variant, double *level)
{
    int inside = abs(x - 7 - 5 * variant) < 2 && abs(y - 20 + 3 * variant) < 2;
    *level = inside ? LIGHT : DARK;
    return inside;
}

/* The classes differ only in which way their stripes run. */
static int paint_stripes(int x, int y, int variant, double *level)
{
    int upright = (variant % 2 ? x : y) < 11 + 3 * variant;
    *level = ((upright ? x : y) + variant) % 6 < 3 ? LIGHT : DARK;
    return upright;
}

static int paint_seam(int x, int y, int variant, double *level)
{
    int inside = abs(y - 12 - variant - x / 8) < 2;
    *level = inside ? LIGHT : DARK;
    return inside;
}

static int paint_one_class(int x, int y, int variant, double *level)
{
    (void)x, (void)y, (void)variant;
    *level = LIGHT;
    return 1;
}

/* Each class is the other's mirror image. */
static int paint_ramps(int x, int y, int variant, double *level)
{
    int rising = (y + 5 * variant) % 24 < 12;
    *level = DARK + (LIGHT - DARK) * (rising ? x : SIDE - 1 - x) / (double)SIDE;
    return rising;
}

static uint16_t samples[4][3 * PIXELS];
static uint8_t truths[4][PIXELS];
static struct mcv_example examples[4];
static struct mcv_dataset data;

/* The last example is held out. */
static void paint(painter *painter_of_pixel)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    data = (struct mcv_dataset){
        MCV_LABELS, MCV_PLAIN_VIEW, {2, .names = {"ground", "thing"}}, .examples = examples, .count = 3};
    data.view.grey = true;
    for (int e = 0; e < 4; e++) {
        examples[e] = (struct mcv_example){.picture = {SIDE, SIDE, samples[e], 0, SIDE}, .truth = truths[e]};
        for (int i = 0; i < PIXELS; i++) {
            double level = 0;
            truths[e][i] = painter_of_pixel(i % SIDE, i / SIDE, e, &level);
            data.class_pixels[truths[e][i]]++;
            samples[e][3 * i] = samples[e][3 * i + 1] = samples[e][3 * i + 2] = level + 2000 * mcv_rng_normal(&rng);
        }
    }
}

static struct mcv_model *train(struct mcv_training settings)
{
    struct mcv_model *model = mcv_train(job, &mcv_net_learner, &data, &settings, &err);
    assert_made(model);
    return model;
}

/* The intersection over union of class 1, in the held-out example. Frees the model. */
static double overlap(struct mcv_model *model)
{
    static float scores[2][PIXELS];
    void *scratch = mcv_alloc_raw(mcv_net_learner.scratch_size(model->predictor, SIDE, SIDE, 1), 1, &err);
    mcv_net_learner.predict(model->predictor, &examples[3].picture, scores[0], scratch, 1);
    double both = 0, either = 0;
    for (int i = 0; i < PIXELS; i++) {
        both += scores[1][i] > scores[0][i] && truths[3][i];
        either += scores[1][i] > scores[0][i] || truths[3][i];
    }
    free(scratch);
    mcv_model_free(model);
    return both / either;
}

START_TEST(it_learns_from_scribbles)
{
    paint(paint_disc);
    for (int i = 0; i < 3 * PIXELS; i++)
        if (i % 13)
            truths[i / PIXELS][i % PIXELS] = MCV_UNLABELLED;
    ck_assert_double_gt(overlap(train((struct mcv_training){.net = {40}})), 0.8);
}
END_TEST

START_TEST(it_finds_a_rare_class)
{
    paint(paint_speck);
    ck_assert_double_gt(overlap(train((struct mcv_training){.net = {60}})), 0.5);
}
END_TEST

START_TEST(classes_with_a_grain_are_not_turned)
{
    paint(paint_stripes);
    ck_assert_double_gt(overlap(train((struct mcv_training){.net = {70}})), 0.8);
}
END_TEST

START_TEST(classes_that_a_mirror_swaps_are_learned)
{
    paint(paint_ramps);
    ck_assert_double_gt(overlap(train((struct mcv_training){.net = {100}})), 0.85);
}
END_TEST

/* The side of a new net's cells, where the row is used. */
static int planned_cell(painter *painter_of_pixel)
{
    static struct mcv_survey survey;
    struct mcv_net_plan plan;
    paint(painter_of_pixel);
    data.view.row = true;
    assert_ok(mcv_survey_take(&survey, &data, &err));
    mcv_net_plan(&plan, &data, &survey, &(struct mcv_net_settings){0}, NULL);
    mcv_survey_release(&survey);
    return plan.shape.cell;
}

START_TEST(thin_layers_get_a_finer_net_than_scenes)
{
    ck_assert_int_eq(planned_cell(paint_seam), 1);
    ck_assert_int_eq(planned_cell(paint_disc), 4);    /* broad */
    ck_assert_int_eq(planned_cell(paint_stripes), 4); /* not told by brightness */
}
END_TEST

START_TEST(a_parent_hands_on_its_classes_by_name)
{
    paint(paint_disc);
    struct mcv_model *parent = train((struct mcv_training){.net = {30}});
    data.classes = (struct mcv_classes){2, .names = {"thing", "ground"}};
    for (int i = 0; i < 4 * PIXELS; i++)
        truths[i / PIXELS][i % PIXELS] ^= 1;
    ck_assert_double_gt(overlap(train((struct mcv_training){parent, .net = {1}})), 0.9);
    mcv_model_free(parent);
}
END_TEST

START_TEST(a_net_that_mirrors_treats_left_and_right_alike)
{
    static float scores[2][2 * PIXELS];
    paint(paint_disc);
    struct mcv_model *model = train((struct mcv_training){.net = {3, .mirror = true}});
    void *scratch = mcv_alloc_raw(mcv_net_learner.scratch_size(model->predictor, SIDE, SIDE, 1), 1, &err);
    for (int i = 0; i < 3 * PIXELS; i++)
        samples[1][i] = samples[0][3 * (i / 3 ^ (SIDE - 1))];
    for (int e = 0; e < 2; e++)
        mcv_net_learner.predict(model->predictor, &examples[e].picture, scores[e], scratch, 1);
    ck_assert(scores[0][0] != scores[0][SIDE / 2]);
    for (int i = 0; i < 2 * PIXELS; i++)
        ck_assert(scores[0][i] == scores[1][i ^ (SIDE - 1)]);
    free(scratch);
    mcv_model_free(model);
}
END_TEST

static void assert_same_and_free(const struct mcv_model *expected, struct mcv_model *model)
{
    ck_assert_uint_eq(model->weights_size, expected->weights_size);
    ck_assert(memcmp(model->weights, expected->weights, model->weights_size) == 0);
    mcv_model_free(model);
}

static int steps_seen;

static void keep_checkpoint(struct mcv_job *unused, const char *what, double done, double total)
{
    (void)unused, (void)what, (void)total;
    steps_seen++;
    if (done == 2)
        ck_assert_int_eq(link("state", "kept"), 0);
}

START_TEST(neither_threads_nor_an_interruption_change_a_byte)
{
    paint(paint_disc);
    job->progress = keep_checkpoint;
    struct mcv_model *whole = train((struct mcv_training){.net = {5, .checkpoint = "state", .checkpoint_every = 2}});
    ck_assert_int_ne(access("state", F_OK), 0);

    struct mcv_training resumed = {.net = {6, .checkpoint = "kept", .any_seed = true}};
    ck_assert_ptr_null(mcv_train(job, &mcv_net_learner, &data, &resumed, &err));
    assert_error(MCV_BAD_INPUT, "from other data, options or seed");
    resumed.net.steps = 5;
    steps_seen = 0;
    job->seed++;
    job->threads = 3;
    assert_same_and_free(whole, train(resumed));
    ck_assert_int_eq(steps_seen, 3);
    mcv_model_free(whole);
}
END_TEST

START_TEST(a_checkpoint_replaces_no_other_file)
{
    paint(paint_disc);
    struct mcv_training settings = {.net = {2, .checkpoint = write_file("notes", "mine"), .checkpoint_every = 1}};
    ck_assert_ptr_null(mcv_train(job, &mcv_net_learner, &data, &settings, &err));
    assert_error(MCV_BAD_INPUT, "notes: not a checkpoint");
    ck_assert_int_eq(access("notes", F_OK), 0);
}
END_TEST

/* Over 50 crops, the mean number of pixels that are light in the input but not class 1 in the targets, or the reverse;
 * and the most pixels of class 1 in any crop. */
static double cut_crops(float pasted, bool mirrored, int *most)
{
    static struct mcv_survey survey;
    struct mcv_net_plan plan;
    struct mcv_net_pass pass;
    struct mcv_pool pool = {0};
    struct mcv_net_cropper cropper = {&data, &survey, &plan};
    assert_ok(mcv_survey_take(&survey, &data, &err));
    mcv_net_plan(&plan, &data, &survey, &(struct mcv_net_settings){0}, NULL);
    plan.variation.pasted = pasted;
    plan.variation.mirrored = mirrored;
    assert_ok(mcv_net_cropper_prepare(&cropper, &pool, &err));
    struct mcv_net *net = mcv_net_new(&plan.shape, false, &err);
    net->mean[0] = 0.5F;
    net->gain[0] = 1;
    mcv_net_pass_init(&pass, net, SIDE, SIDE, 1, mcv_pool_alloc(&pool, mcv_net_pass_size(net, SIDE, SIDE, 1), 4, &err));
    float *targets = mcv_pool_alloc(&pool, mcv_net_target_count(&pass), sizeof *targets, &err);
    float *scratch = mcv_pool_alloc(&pool, mcv_net_crop_scratch(&plan), sizeof *scratch, &err);
    int wrong = 0, crops = 50;
    for (int crop = *most = 0; crop < crops; crop++) {
        struct mcv_rng rng;
        int inside = 0;
        mcv_rng_init(&rng, 1, 0, crop, 0);
        mcv_net_crop(&cropper, &rng, &pass, targets, scratch);
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                inside += targets[(2 * y + 1) * SIDE + x] > 0;
                wrong += (*mcv_tensor_at(&pass.input, x + 1, y + 1) > 0) != (targets[(2 * y + 1) * SIDE + x] > 0);
            }
        *most = MCV_MAX(*most, inside);
    }
    mcv_pool_release(&pool);
    mcv_survey_release(&survey);
    mcv_net_free(net);
    return (double)wrong / crops;
}

START_TEST(a_crop_and_its_targets_move_together)
{
    int most_alone, most_pasted;
    paint(paint_disc);
    ck_assert_double_lt(cut_crops(0, true, &most_alone), 12); /* a slip of one pixel would make it 36 */
    ck_assert_double_lt(cut_crops(1, true, &most_pasted), 12);
    ck_assert_int_gt(most_pasted, most_alone);
}
END_TEST

START_TEST(a_reflected_border_is_labelled_only_if_mirrors_keep_classes)
{
    int most;
    paint(paint_one_class);
    ck_assert_double_lt(cut_crops(0, true, &most), 1);
    ck_assert_double_gt(cut_crops(0, false, &most), 30);
}
END_TEST

/* A wall that all drew, three pixels thick; a line that few drew; and a speck of room inside the wall. */
START_TEST(regions_meet_along_the_lines_that_many_drew)
{
    struct mcv_pool pool = {0};
    for (int i = 0; i < PIXELS; i++)
        truths[0][i] = abs(i % SIDE - 20) < 2 ? 255 : i / SIDE == 9 ? 50 : 0;
    truths[0][15 * SIDE + 20] = 0;
    const uint8_t *regions =
        mcv_net_regions(&(struct mcv_example){.picture = {SIDE, SIDE}, .nearby = truths[0]}, &pool, &err);
    assert_made(regions);
    for (int i = 0; i < PIXELS; i++)
        ck_assert(i % SIDE == 20 ? regions[i] <= 1 : regions[i] == (i % SIDE > 20));
    mcv_pool_release(&pool);
}
END_TEST

static struct mcv_model two_classes = {MCV_LABELS, .classes = {2}};

static struct mcv_text encode_small_net(const float *parameters, size_t count)
{
    struct mcv_net *net = mcv_net_new(&(struct mcv_net_shape){1, false, 2, 2, 1, {{16}}}, false, &err);
    struct mcv_text bytes = {0};
    memcpy(net->parameters, parameters, count * sizeof *parameters);
    mcv_net_encode(net, &bytes);
    mcv_net_free(net);
    two_classes.weights = (const uint8_t *)bytes.data;
    two_classes.weights_size = bytes.length;
    return bytes;
}

enum { SMALL_HEADER = 44 };

START_TEST(weights_are_stored_as_half_floats)
{
    static const float values[] = {1, -2, 1.0F / 3, 65504, 1e9F, 0x1p-24F, 0x1p-14F, 1e-9F};
    static const uint16_t halves[] = {0x3c00, 0xc000, 0x3555, 0x7bff, 0x7bff, 0x0001, 0x0400, 0};
    static const float read[] = {1, -2, 0.333251953125F, 65504, 65504, 0x1p-24F, 0x1p-14F, 0};
    struct mcv_text bytes = encode_small_net(values, MCV_COUNT(values));
    ck_assert_mem_eq(bytes.data + SMALL_HEADER, halves, sizeof halves);
    struct mcv_net *net = mcv_net_decode(&two_classes, &err);
    assert_made(net);
    ck_assert_mem_eq(net->parameters, read, sizeof read);
    mcv_net_free(net);
    free(bytes.data);
}
END_TEST

START_TEST(damaged_weights_are_refused)
{
    static const struct {
        size_t at;
        uint32_t word;
        const char *cause;
    } faults[] = {{0, 3, "newer format"},       {0, 0, "shape is damaged"},
                  {4, 2, "shape is damaged"},   {12, 3, "outputs"},
                  {16, 4, "shape is damaged"},  {20, 7, "shape is damaged"},
                  {24, 17, "shape is damaged"}, {24, 256, "truncated"},
                  {36, 0x7fc00000, "finite"},   {SMALL_HEADER, 0x7c00, "finite"}};
    struct mcv_text bytes = encode_small_net(&(float){0}, 1);
    for (two_classes.weights_size = 0; two_classes.weights_size < bytes.length; two_classes.weights_size++)
        ck_assert_ptr_null(mcv_net_decode(&two_classes, &err));
    free(bytes.data);
    for (size_t i = 0; i < MCV_COUNT(faults); i++) {
        bytes = encode_small_net(&(float){0}, 1);
        memcpy(bytes.data + faults[i].at, &faults[i].word, sizeof faults[i].word);
        ck_assert_ptr_null(mcv_net_decode(&two_classes, &err));
        assert_error(MCV_BAD_INPUT, faults[i].cause);
        free(bytes.data);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, it_learns_from_scribbles);
    tcase_add_test(tests, it_finds_a_rare_class);
    tcase_add_test(tests, classes_with_a_grain_are_not_turned);
    tcase_add_test(tests, classes_that_a_mirror_swaps_are_learned);
    tcase_add_test(tests, thin_layers_get_a_finer_net_than_scenes);
    tcase_add_test(tests, a_parent_hands_on_its_classes_by_name);
    tcase_add_test(tests, a_net_that_mirrors_treats_left_and_right_alike);
    tcase_add_test(tests, neither_threads_nor_an_interruption_change_a_byte);
    tcase_add_test(tests, a_checkpoint_replaces_no_other_file);
    tcase_add_test(tests, a_crop_and_its_targets_move_together);
    tcase_add_test(tests, a_reflected_border_is_labelled_only_if_mirrors_keep_classes);
    tcase_add_test(tests, regions_meet_along_the_lines_that_many_drew);
    tcase_add_test(tests, weights_are_stored_as_half_floats);
    tcase_add_test(tests, damaged_weights_are_refused);
}
