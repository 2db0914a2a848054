#include <math.h>
#include <stdlib.h>

#include "support.h"
#include "vision/track.h"

enum { WIDTH = 160, HEIGHT = 120, SIDE = 20 };

static struct mcv_image *frame, *pages[3]; /* the current one is no track's witness */
static struct mcv_track tracks[2];

static struct mcv_box square(double x, double y)
{
    return (struct mcv_box){x, y, SIDE, SIDE};
}

static void paint_background(void)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    uint8_t tiles[HEIGHT / 8][WIDTH / 8][3];
    for (size_t i = 0; i < sizeof tiles; i++)
        ((uint8_t *)tiles)[i] = (uint8_t)(50 + mcv_rng_below(&rng, 60));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            memcpy(frame->bytes + (y * WIDTH + x) * 3, tiles[y / 8][x / 8], 3);
}

/* Pixels on the border get their share of the colour. */
static void paint(struct mcv_box box, uint32_t colour)
{
    for (int y = 0; y < HEIGHT; y++) {
        double down = fmin(1, box.height / 2 + 0.5 - fabs(y + 0.5 - box.y));
        for (int x = 0; down > 0 && x < WIDTH; x++) {
            double across = fmin(1, box.width / 2 + 0.5 - fabs(x + 0.5 - box.x));
            uint8_t *pixel = frame->bytes + (y * WIDTH + x) * 3;
            for (int c = 0; across > 0 && c < 3; c++)
                pixel[c] = (uint8_t)(pixel[c] + across * down * ((int)(colour >> (16 - 8 * c) & 255) - pixel[c]));
        }
    }
}

static void show(const struct mcv_box *objects, int count)
{
    paint_background();
    for (int i = 0; i < count; i++)
        paint(objects[i], 0xe6c828);
}

static void turn_page(void)
{
    for (int i = 0; i < 3; i++)
        if (pages[i] != tracks[0].witness && pages[i] != tracks[1].witness)
            frame = pages[i];
}

static void start(const struct mcv_box *objects, int count)
{
    for (int i = 0; i < 3; i++)
        assert_made(frame = pages[i] = mcv_image_new(WIDTH, HEIGHT, 3, 8, &err));
    show(objects, count);
    for (int i = 0; i < count; i++)
        assert_ok(mcv_track_start(&tracks[i], frame, objects[i], 300, 1, i, &err));
    turn_page();
}

static void follow(int count)
{
    struct mcv_box expected[2];
    for (int i = 0; i < count; i++)
        expected[i] = mcv_track_expect(&tracks[i]);
    for (int i = 0; i < count; i++)
        assert_ok(mcv_track_follow(&tracks[i], frame, (struct mcv_rivals){expected, count, &expected[i]}, &err));
    turn_page();
}

static void see(struct mcv_box object)
{
    show(&object, 1);
    follow(1);
}

static void finish(void)
{
    for (int i = 0; i < 2; i++)
        mcv_track_release(&tracks[i]);
    for (int i = 0; i < 3; i++)
        mcv_image_free(pages[i]);
}

static void assert_on(int track, struct mcv_box object, double tolerance)
{
    struct mcv_box box = tracks[track].box;
    ck_assert_double_le(hypot(box.x - object.x, box.y - object.y), tolerance);
    ck_assert_double_eq_tol(box.width / object.width, 1, 0.1);
    ck_assert_double_eq_tol(box.height / object.height, 1, 0.1);
    ck_assert_double_gt(tracks[track].confidence, 0.6);
}

START_TEST(a_fast_object_is_placed_within_a_fraction_of_a_pixel)
{
    struct mcv_box object = square(30.3, 40.6);
    start(&object, 1);
    for (int f = 1; f < 14; f++) { /* nearly its own width a frame, with a bounce */
        object = square(130.3 - fabs(100 - 17.3 * f + (f > 11) * 30), 40.6 + 2.7 * f);
        see(object);
        assert_on(0, object, 0.6);
    }
    finish();
}
END_TEST

START_TEST(the_box_follows_size_and_shape)
{
    struct mcv_box object = square(80, 60);
    start(&object, 1);
    for (int f = 1; f < 36; f++) {
        object.width *= f < 30 ? 1.018 : 1;
        object.height *= f < 30 ? 1.008 : 1;
        see(object);
    }
    assert_on(0, object, 1.5);
    finish();
}
END_TEST

START_TEST(an_object_that_leaves_has_low_confidence_until_it_returns)
{
    struct mcv_box object = square(130, 80);
    start(&object, 1);
    for (int f = 1; f < 14; f++) {
        see(square(130 + 6 * f, 80));
        if (f > 7)
            ck_assert_double_lt(tracks[0].confidence, 0.2);
    }
    for (int f = 0; f < 9; f++)
        see(object = square(5 * f, 30));
    assert_on(0, object, 1);
    finish();
}
END_TEST

START_TEST(through_black_frames_the_size_holds)
{
    struct mcv_box object = square(30, 90);
    start(&object, 1);
    for (int f = 1; f < 5; f++)
        see(square(30 + f, 90));
    struct mcv_box before = tracks[0].box;
    for (int f = 0; f < 8; f++) {
        memset(frame->bytes, 0, (size_t)WIDTH * HEIGHT * 3);
        follow(1);
        ck_assert_double_eq(tracks[0].confidence, 0);
        ck_assert(tracks[0].box.width == before.width && tracks[0].box.height == before.height);
    }
    for (int f = 0; f < (_i ? 5 : 1); f++) /* where it should be, then far away */
        see(object = _i ? square(135, 20) : square(43, 90));
    assert_on(0, object, 1);
    finish();
}
END_TEST

START_TEST(an_object_is_picked_up_behind_a_pillar)
{
    struct mcv_box object = square(25, 60);
    start(&object, 1);
    for (int f = 1; f < 26; f++) {
        object.x += 4;
        show(&object, 1);
        paint((struct mcv_box){80, 60, 40, HEIGHT}, 0x3050a0);
        follow(1);
        if (fabs(object.x - 80) < 8)
            ck_assert_double_lt(tracks[0].confidence, 0.3);
    }
    assert_on(0, object, 1);
    finish();
}
END_TEST

START_TEST(like_squares_that_cross_keep_their_ids)
{
    double speed = _i ? 0.6 : 4;
    int frames = _i ? 76 : 20;
    struct mcv_box objects[] = {square(_i ? 54 : 40, 60), square(_i ? 106 : 120, 60)};
    start(objects, 2);
    for (int f = 0; f < frames; f++) {
        objects[0].x += speed;
        objects[1].x -= speed;
        show(objects, 2);
        follow(2);
    }
    assert_on(0, objects[0], 1);
    assert_on(1, objects[1], 1);
    finish();
}
END_TEST

START_TEST(a_lost_object_does_not_take_over_its_twin)
{
    struct mcv_box objects[] = {square(60, 60), square(95, 60)};
    start(objects, 2);
    for (int f = 0; f < 10; f++) {
        show(objects, f < 3 ? 2 : 1);
        follow(2);
    }
    assert_on(0, objects[0], 1);
    ck_assert_double_lt(tracks[1].confidence, 0.2);
    finish();
}
END_TEST

START_TEST(a_hidden_object_is_not_given_up_for_an_untracked_twin)
{
    /* The twin is near or far, and still or moving. */
    struct mcv_box objects[] = {square(_i & 1 ? 135 : 65, _i & 1 ? 20 : 62), square(30, 90)};
    start(&objects[1], 1);
    for (int f = 0; f < 30; f++) {
        bool hidden = f >= 4 && f < 27;
        objects[0].y += _i & 2 ? (_i & 1 ? 3 : -2) : 0;
        show(objects, hidden ? 1 : 2);
        follow(1);
        if (hidden)
            ck_assert_double_lt(tracks[0].confidence, 0.2);
    }
    assert_on(0, objects[1], 1);
    finish();
}
END_TEST

START_TEST(odd_boxes_stay_finite)
{
    const struct mcv_box boxes[] = {{0.5, 0.5, 1, 1}, {80, 60, 600, 450}, {80, 60, 160, 1}, {160, 120, 3, 100}};
    start(&boxes[_i], 1);
    for (int f = 0; f < 3; f++)
        see(square(80, 60));
    struct mcv_box box = tracks[0].box;
    ck_assert(isfinite(box.x + box.y) && isnormal(box.width * box.height));
    ck_assert(tracks[0].confidence >= 0 && tracks[0].confidence <= 1);
    finish();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_fast_object_is_placed_within_a_fraction_of_a_pixel);
    tcase_add_test(tests, the_box_follows_size_and_shape);
    tcase_add_test(tests, an_object_that_leaves_has_low_confidence_until_it_returns);
    tcase_add_loop_test(tests, through_black_frames_the_size_holds, 0, 2);
    tcase_add_test(tests, an_object_is_picked_up_behind_a_pillar);
    tcase_add_loop_test(tests, like_squares_that_cross_keep_their_ids, 0, 2);
    tcase_add_test(tests, a_lost_object_does_not_take_over_its_twin);
    tcase_add_loop_test(tests, a_hidden_object_is_not_given_up_for_an_untracked_twin, 0, 4);
    tcase_add_loop_test(tests, odd_boxes_stay_finite, 0, 4);
}
