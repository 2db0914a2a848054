#include "vision/census.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

struct survey {
    struct mcv_job *job;
    const struct mcv_pairs *pairs;
    struct mcv_census *whole, *parts; /* a part for each worker */
};

bool mcv_truth_keys(const struct mcv_image *truth, size_t pixel, struct mcv_tally *keys)
{
    unsigned samples[3], colour = 0;
    for (int c = 0; c < 3; c++) {
        samples[c] = mcv_image_sample(truth, truth->channels == 1 ? pixel : 3 * pixel + c);
        colour = colour << 8 | samples[c] >> (truth->depth - 8);
    }
    keys->value = samples[0] == samples[1] && samples[1] == samples[2] ? (int32_t)samples[0] : MCV_NO_KEY;
    if (truth->palette) {
        colour = truth->palette->colours[samples[0]];
    } else if (truth->bilevel && samples[0]) {
        keys->value = MCV_WHITE_BIT;
        colour = 0xffffff;
    }
    keys->colour = MCV_COLOUR_KEY + (int32_t)colour;
    return !truth->opacity || truth->opacity[pixel] >= 128;
}

size_t mcv_run_end(const struct mcv_image *image, size_t pixel)
{
    enum { STRIDE = 8 };
    size_t size = image->channels * image->depth / 8, bytes = mcv_image_pixels(image) * size, at = (pixel + 1) * size;
    if (image->opacity)
        return pixel + 1;
    while (at + STRIDE <= bytes && memcmp(image->bytes + at, image->bytes + at - size, STRIDE) == 0)
        at += STRIDE;
    while (at < bytes && image->bytes[at] == image->bytes[at - size])
        at++;
    return at / size;
}

static int add(struct mcv_census *census, const struct mcv_tally *tally, struct mcv_error *err)
{
    for (struct mcv_tally *known = census->tallies; known < census->tallies + census->count; known++)
        if (known->value == tally->value && known->indexed == tally->indexed && known->rgb == tally->rgb &&
            (known->colour == tally->colour || (!tally->indexed && !tally->rgb))) {
            known->pixels += tally->pixels;
            known->solid |= tally->solid;
            return 0;
        }
    if (census->count == MCV_MAX_KEYS)
        return mcv_fail(err, MCV_BAD_INPUT,
                        "%s: the truth has over %d values or colours, so it was smoothed or saved as JPEG, or is no "
                        "truth at all: each class needs one exact value",
                        tally->file, MCV_MAX_KEYS);
    census->tallies[census->count++] = *tally;
    return 0;
}

static bool is_solid(const struct mcv_image *truth, size_t start, size_t length)
{
    enum { THICK = 3 };
    size_t size = truth->channels * truth->depth / 8, row = mcv_image_row_bytes(truth),
           at = (start + length / 2) * size;
    bool solid = at >= (THICK - 1) * (row + size);
    for (size_t i = 1; i < (size_t)THICK * THICK && solid; i++)
        solid = memcmp(truth->bytes + at, truth->bytes + at - i / THICK * row - i % THICK * size, size) == 0;
    return solid;
}

static int count_file(struct mcv_census *census, const struct mcv_image *truth, const char *path, struct mcv_error *err)
{
    struct mcv_tally tally = {.indexed = truth->palette, .rgb = truth->channels == 3, .file = path};
    if (truth->palette && truth->palette->names[0][0] && !census->named.count)
        census->named = *truth->palette;
    for (size_t pixel = 0; pixel < mcv_image_pixels(truth); pixel += tally.pixels) {
        tally.pixels = mcv_run_end(truth, pixel) - pixel;
        tally.solid = tally.rgb && is_solid(truth, pixel, tally.pixels);
        if (mcv_truth_keys(truth, pixel, &tally) && add(census, &tally, err))
            return -1;
    }
    return 0;
}

static int count_pair(void *context, size_t block, int worker, struct mcv_error *err)
{
    const struct survey *survey = context;
    const struct mcv_pair *pair = &survey->pairs->items[block];
    struct mcv_census *part = &survey->parts[worker];
    part->count = part->named.count = 0;
    int result = 0;
    for (size_t i = 0; i < pair->truth_count && !result; i++) {
        struct mcv_image *truth = mcv_truth_read(survey->job, pair, i, NULL, err);
        result = truth ? count_file(part, truth, pair->truths[i], err) : -1;
        mcv_image_free(truth);
    }
    return result;
}

static int merge(void *context, size_t block, int worker, struct mcv_error *err)
{
    const struct survey *survey = context;
    const struct mcv_census *part = &survey->parts[worker];
    if (!survey->whole->named.count && part->named.count)
        survey->whole->named = part->named;
    for (int i = 0; i < part->count; i++)
        if (add(survey->whole, &part->tallies[i], err))
            return -1;
    mcv_progress(survey->job, "files of truth", (double)block + 1, (double)survey->pairs->count);
    return 0;
}

int mcv_census_take(struct mcv_census *census, struct mcv_job *job, const struct mcv_pairs *pairs,
                    struct mcv_error *err)
{
    static const struct mcv_pipeline stages = {NULL, count_pair, merge};
    struct survey survey = {job, pairs, census, mcv_alloc(job->threads, sizeof *census, err)};
    int result = survey.parts ? mcv_parallel_ordered(job->threads, pairs->count, &stages, &survey, err) : -1;
    free(survey.parts);
    return result;
}
