/* The matcher and the Potts model against exhaustive enumeration, thinning against its rule, and calibration against a
 * known law. */
#include <math.h>
#include <stdlib.h>

#include "base/random.h"
#include "support.h"
#include "vision/lookup.h"
#include "vision/matching.h"
#include "vision/potts.h"
#include "vision/skeleton.h"
#include "vision/train.h"

enum { DETECTIONS = 7, DRAWN = 5, PAIR_WORTH = 1000 };

/* The worth of the best pairing of drawn pixels from `drawn` on with the detections in `available`. */
static int best_worth(int distances[DRAWN][DETECTIONS], int drawn, unsigned available)
{
    if (drawn == DRAWN)
        return 0;
    int best = best_worth(distances, drawn + 1, available);
    for (int i = 0; i < DETECTIONS; i++)
        if (available >> i & 1 && distances[drawn][i] >= 0) {
            int worth = PAIR_WORTH - distances[drawn][i] + best_worth(distances, drawn + 1, available ^ 1U << i);
            best = MCV_MAX(best, worth);
        }
    return best;
}

START_TEST(matching_stays_best_as_detections_come_and_go)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (int trial = 0; trial < 60; trial++) {
        int distances[DRAWN][DETECTIONS];
        struct mcv_link links[DRAWN * DETECTIONS];
        size_t count = 0;
        for (int drawn = 0; drawn < DRAWN; drawn++)
            for (int i = 0; i < DETECTIONS; i++)
                if ((distances[drawn][i] = (int)mcv_rng_below(&rng, 24) - 12) >= 0)
                    links[count++] = (struct mcv_link){i, drawn, distances[drawn][i]};
        struct mcv_matching *matching = mcv_matching_new(DETECTIONS, DRAWN, links, count, &err);
        unsigned present = 0;
        for (int change = 0; change < 30; change++) {
            int32_t changes[DETECTIONS];
            int changed = 0, worth = 0;
            unsigned changing = mcv_rng_below(&rng, 1 << DETECTIONS), going = changing & present;
            for (int i = 0; i < 2 * DETECTIONS; i++)
                if ((going | (changing ^ going) << DETECTIONS) >> i & 1)
                    changes[changed++] = i % DETECTIONS;
            mcv_matching_change(matching, changes, __builtin_popcount(going), __builtin_popcount(changing ^ going));
            present ^= changing;
            unsigned unused = present;
            for (int drawn = 0; drawn < DRAWN; drawn++) {
                int partner = mcv_matching_partner(matching, drawn);
                if (partner >= 0 && unused >> partner & 1) {
                    worth += PAIR_WORTH - distances[drawn][partner];
                    unused ^= 1U << partner;
                }
            }
            ck_assert_int_eq(worth, best_worth(distances, 0, present));
        }
        mcv_matching_free(matching);
    }
}
END_TEST

enum { SHEET_WIDTH = 130, SHEET_HEIGHT = 24 };

/* Guo and Hall's conditions, on the neighbours anticlockwise from the east, or in the second pass from the west. */
static bool is_removable(bool sheet[][SHEET_WIDTH + 2], int x, int y, int pass)
{
    static const int across[] = {1, 1, 0, -1, -1, -1, 0, 1};
    int p[9], pieces = 0, arms[2] = {0};
    for (int i = 0; i < 9; i++)
        p[i] = sheet[y + across[(i + 4 * pass + 2) % 8]][x + across[(i + 4 * pass) % 8]];
    for (int i = 0; i < 8; i++) {
        pieces += i % 2 == 0 && !p[i] && (p[i + 1] || p[i + 2]);
        arms[i % 2] += p[i] || p[i + 1];
    }
    int fewest = MCV_MIN(arms[0], arms[1]);
    return pieces == 1 && fewest >= 2 && fewest <= 3 && !(p[0] && (p[1] || p[2] || !p[7]));
}

START_TEST(thinning_follows_the_rule_pixel_by_pixel)
{
    struct mcv_rng rng;
    struct mcv_skeleton skeleton;
    bool sheet[SHEET_HEIGHT + 2][SHEET_WIDTH + 2] = {0}, before[SHEET_HEIGHT + 2][SHEET_WIDTH + 2];
    mcv_rng_init(&rng, 1, 0, _i, 0);
    assert_ok(mcv_skeleton_start(&skeleton, SHEET_WIDTH, SHEET_HEIGHT, &err));
    for (int y = 0; y < SHEET_HEIGHT; y++)
        for (int x = 0; x < SHEET_WIDTH; x++)
            if ((sheet[y + 1][x + 1] = mcv_rng_uniform(&rng) > pow(0.2, _i) / 2))
                mcv_set_bit(skeleton.words, mcv_skeleton_place(&skeleton, x, y));
    mcv_skeleton_pare(&skeleton);
    for (int pass = 0; pass < 2 * SHEET_HEIGHT; pass++) {
        memcpy(before, sheet, sizeof sheet);
        for (int y = 1; y <= SHEET_HEIGHT; y++)
            for (int x = 1; x <= SHEET_WIDTH; x++)
                sheet[y][x] = sheet[y][x] && !is_removable(before, x, y, pass % 2);
    }
    int wrong = 0;
    for (int y = 0; y < SHEET_HEIGHT; y++)
        for (int x = 0; x < SHEET_WIDTH; x++)
            wrong += (skeleton.words[y * skeleton.pitch + x / 64] >> x % 64 & 1) != sheet[y + 1][x + 1];
    ck_assert_int_eq(wrong, 0);
    mcv_skeleton_release(&skeleton);
}
END_TEST

enum { WIDTH = 3, HEIGHT = 2, PIXELS = WIDTH * HEIGHT, CLASSES = 3, MAPS = 729, PITCH = 16 };

struct tiny {
    float scores[HEIGHT][CLASSES][PITCH];
    uint16_t costs[PIXELS * CLASSES + PITCH];
    uint8_t labels[PIXELS];
    struct mcv_potts potts;
};

static void make_tiny(struct tiny *tiny, int seed, double strength)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, seed, 0, 0, 0);
    *tiny = (struct tiny){.potts = {WIDTH, HEIGHT, CLASSES, strength, tiny->costs, tiny->labels}};
    for (int y = 0; y < HEIGHT; y++) {
        for (int i = 0; i < CLASSES * WIDTH; i++)
            tiny->scores[y][i / WIDTH][i % WIDTH] = y == 1 && i == 0 ? MCV_IMPOSSIBLE : (float)mcv_rng_normal(&rng);
        mcv_potts_take_row(&tiny->potts, &(struct mcv_score_row){0, y, WIDTH, CLASSES, tiny->scores[y][0], PITCH});
    }
}

static int map_number(const uint8_t *labels)
{
    int number = 0;
    for (int i = PIXELS - 1; i >= 0; i--)
        number = number * CLASSES + labels[i];
    return number;
}

static double log_weight(const struct tiny *tiny, int map, int labels[PIXELS])
{
    double sum = 0;
    for (int i = 0; i < PIXELS; i++, map /= CLASSES) {
        labels[i] = map % CLASSES;
        int agreements = (i % WIDTH && labels[i] == labels[i - 1]) + (i >= WIDTH && labels[i] == labels[i - WIDTH]);
        sum += tiny->scores[i / WIDTH][labels[i]][i % WIDTH] + tiny->potts.strength * agreements;
    }
    return sum;
}

START_TEST(gibbs_draws_follow_the_posterior)
{
    enum { DRAWS = 10000, SWEEPS = 6 };
    struct tiny tiny;
    make_tiny(&tiny, 3, 0.8);
    double counts[MAPS] = {0}, expected[MAPS], total = 0, chi_squared = 0, cells = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        if (mcv_potts_sweep(&tiny.potts, 1, 1, 2, (uint64_t)draw * SWEEPS, SWEEPS, &err))
            ck_abort();
        counts[map_number(tiny.labels)]++;
    }
    for (int map = 0; map < MAPS; map++)
        total += expected[map] = exp(log_weight(&tiny, map, (int[PIXELS]){0}));
    for (int map = 0; map < MAPS; map++) {
        double mean = DRAWS * expected[map] / total;
        ck_assert(mean > 0 || counts[map] == 0);
        chi_squared += mean > 5 ? pow(counts[map] - mean, 2) / mean : 0;
        cells += mean > 5;
    }
    ck_assert_double_gt(cells, 50);
    ck_assert_double_lt(chi_squared, cells + 4 * sqrt(2 * cells));
}
END_TEST

START_TEST(no_row_or_column_improves_the_smoothed_map)
{
    for (int seed = 0; seed < 40; seed++) {
        struct tiny tiny;
        make_tiny(&tiny, seed, 0.7);
        assert_ok(mcv_potts_smooth(&tiny.potts, 1, &err));
        int labels[PIXELS], better = 0;
        double found = log_weight(&tiny, map_number(tiny.labels), labels);
        for (int map = 0; map < MAPS; map++) {
            bool heavier = log_weight(&tiny, map, labels) > found + 0.02;
            unsigned rows = 0, columns = 0;
            for (int i = 0; i < PIXELS; i++) {
                rows |= (labels[i] != tiny.labels[i]) << i / WIDTH;
                columns |= (labels[i] != tiny.labels[i]) << i % WIDTH;
            }
            better += heavier && (__builtin_popcount(rows) == 1 || __builtin_popcount(columns) == 1);
        }
        ck_assert_int_eq(better, 0);
    }
}
END_TEST

/* Twenty classes take several vectors. One pixel prefers class 3 a little, and all the others class 17. */
START_TEST(many_classes_are_smoothed_and_drawn)
{
    enum { MANY = 20, SIDE = 5 };
    uint16_t costs[SIDE * SIDE * MANY + PITCH];
    uint8_t labels[SIDE * SIDE];
    struct mcv_potts potts = {SIDE, SIDE, MANY, 0.5, costs, labels};
    for (int y = 0; y < SIDE; y++) {
        float scores[MANY][PITCH] = {[17] = {20, 20, 20, 20, 20}};
        scores[3][2] = y == 2 ? 21 : 0;
        mcv_potts_take_row(&potts, &(struct mcv_score_row){0, y, SIDE, MANY, scores[0], PITCH});
    }
    ck_assert_int_eq(labels[12], 3);
    assert_ok(mcv_potts_smooth(&potts, 1, &err));
    ck_assert_int_eq(labels[12], 17);
    int threes = 0;
    for (int sweep = 0; sweep < 4000 && !mcv_potts_sweep(&potts, 1, 1, 2, sweep, 1, &err); sweep++)
        threes += labels[12] == 3;
    ck_assert_double_eq_tol(threes / 4000.0, 1 / (1 + exp(4 * 0.5 - 1)), 0.025);
}
END_TEST

/* A pixel of grey g is an edge with probability g^2. Boosting, with its class weights, starts far from that. */
START_TEST(edge_models_are_calibrated)
{
    enum { SIDE = 200 };
    static uint16_t rgb[3 * SIDE * SIDE];
    static uint8_t truth[SIDE * SIDE];
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, 0, 0);
    for (size_t i = 0; i < MCV_COUNT(truth); i++) {
        double grey = (double)(i % SIDE) / SIDE;
        rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = (uint16_t)(65535 * grey);
        truth[i] = mcv_rng_uniform(&rng) < grey * grey ? 255 : 0;
    }
    struct mcv_example example = {.picture = {SIDE, SIDE, rgb, 0, SIDE}, truth, truth};
    struct mcv_dataset data = {MCV_EDGES, MCV_PLAIN_VIEW, .examples = &example, 1, 1};
    const struct mcv_training settings = {.filters = "smooth:1", .rounds = 3};
    struct mcv_model *model = mcv_train(job, _i ? &mcv_boost_learner : &mcv_hist_learner, &data, &settings, &err);
    assert_made(model);
    struct mcv_workspace *workspace = mcv_workspaces_new(1, &err);
    struct mcv_image *map =
        mcv_predict_probability(model, 0, 16, &(struct mcv_image){SIDE, SIDE, 3, 16, .words = rgb}, workspace, &err);
    for (int band = 0; band < SIDE; band += 40) {
        double error = 0;
        for (int x = band; x < band + 40; x++)
            error += (map->words[x] / 65535.0 - pow((double)x / SIDE, 2)) / 40;
        ck_assert_double_eq_tol(error, 0, 0.03);
    }
    mcv_image_free(map);
    mcv_workspaces_free(workspace);
    mcv_model_free(model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, matching_stays_best_as_detections_come_and_go);
    tcase_add_loop_test(tests, thinning_follows_the_rule_pixel_by_pixel, 0, 5);
    tcase_add_test(tests, many_classes_are_smoothed_and_drawn);
    tcase_add_test(tests, gibbs_draws_follow_the_posterior);
    tcase_add_test(tests, no_row_or_column_improves_the_smoothed_map);
    tcase_add_loop_test(tests, edge_models_are_calibrated, 0, 2);
}
