/* Model files that are sealed well but hold nonsense. */
#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "support.h"
#include "vision/builtin.h"
#include "vision/predict.h"

enum { SEAL_AT = 12, HEAD_SIZE = 20, EARLY_BYTES = 700 };

static struct mcv_text copy_of_hist(bool edges)
{
    const struct mcv_builtin *builtin = mcv_builtin_find(edges ? mcv_edge_models : mcv_label_models, "hist");
    struct mcv_text bytes = {0};
    mcv_text_append(&bytes, builtin->bytes, builtin->end - builtin->bytes);
    return bytes;
}

static struct mcv_model *seal_and_decode(char *bytes, size_t size)
{
    const uint32_t seal[] = {size - HEAD_SIZE, crc32_z(0, (Bytef *)bytes + HEAD_SIZE, size - HEAD_SIZE)};
    memcpy(bytes + SEAL_AT, seal, sizeof seal);
    return mcv_model_decode(bytes, size, "m", &err);
}

START_TEST(a_model_cut_anywhere_is_refused)
{
    struct mcv_text bytes = copy_of_hist(_i);
    for (size_t size = 1; size < bytes.length; size += 1 + size / 16) {
        ck_assert(!mcv_model_read(job, write_bytes("m", bytes.data, size), &err));
        assert_error(MCV_BAD_INPUT, "m: the model is truncated");
    }
    ck_assert(!mcv_model_read(job, write_bytes("m", bytes.data, bytes.length + 1), &err));
    for (size_t size = HEAD_SIZE; size < bytes.length; size += 1 + size / 16) {
        ck_assert(!seal_and_decode(bytes.data, size));
        assert_error(MCV_BAD_INPUT, "m: the model is damaged");
    }
    free(bytes.data);
}
END_TEST

START_TEST(unknown_methods_and_filters_are_newer)
{
    struct mcv_text bytes = copy_of_hist(true);
    *(char *)memmem(bytes.data, bytes.length, _i ? "hist" : "grad", 4) = 'm';
    ck_assert(!seal_and_decode(bytes.data, bytes.length));
    assert_error(MCV_BAD_INPUT, "is newer than this release");
    free(bytes.data);
}
END_TEST

START_TEST(a_damaged_model_is_refused_or_runs)
{
    struct mcv_rng rng;
    mcv_rng_init(&rng, 1, 0, _i, 0);
    struct mcv_text bytes = copy_of_hist(_i);
    struct mcv_workspace *workspace = mcv_workspaces_new(1, &err);
    const struct mcv_image image = {2, 1, 1, 8, .bytes = (uint8_t[2 + MCV_ALIGNMENT]){9, 200}};
    int refused = 0, trials = 300;
    for (int trial = 0; trial < trials; trial++) {
        char *byte = bytes.data + HEAD_SIZE + mcv_rng_below(&rng, EARLY_BYTES), was = *byte;
        *byte = (char)(trial % 3 ? mcv_rng_bits(&rng) : 0);
        struct mcv_model *model = seal_and_decode(bytes.data, bytes.length);
        struct mcv_image *map = model ? mcv_predict_probability(model, 0, 8, &image, workspace, &err) : NULL;
        ck_assert(model ? map != NULL : err.status == MCV_BAD_INPUT);
        refused += !model;
        mcv_image_free(map);
        mcv_model_free(model);
        *byte = was;
    }
    ck_assert(refused > 0 && refused < trials);
    mcv_workspaces_free(workspace);
    free(bytes.data);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_model_cut_anywhere_is_refused, 0, 2);
    tcase_add_loop_test(tests, unknown_methods_and_filters_are_newer, 0, 2);
    tcase_add_loop_test(tests, a_damaged_model_is_refused_or_runs, 0, 2);
}
