#include "vision/two_scales.h"

#include <stdlib.h>

#include "base/memory.h"

static const float SHARE = 0.4F;
enum { STEPS_PER_UNIT = 12, RUN = 256 };

/* The scores at half size, a byte for each pixel of the image, and where their blend with the others goes. */
struct coarse {
    uint8_t *scores;
    int width, height, radius;
    mcv_score_sink *sink;
    void *context;
};

static void keep_coarse(void *context, const struct mcv_score_row *row)
{
    const struct coarse *coarse = context;
    uint8_t *kept = coarse->scores + (size_t)row->y * coarse->width + row->x;
    const float *values = row->values;
    const int count = row->count;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float steps = values[i] * STEPS_PER_UNIT + 128.5F;
        steps = steps > 0 ? steps : 0;
        kept[i] = (uint8_t)(int)(steps < 255 ? steps : 255);
    }
}

/* Sets count + 2 values, for the columns from x - 1 on: the highest within the radius above and below row y. */
static void coarse_columns(const struct coarse *coarse, int x, int y, int count, uint8_t *highest)
{
    const size_t width = coarse->width;
    const uint8_t *above = coarse->scores + MCV_MAX(y - coarse->radius, 0) * width, *own = coarse->scores + y * width;
    const uint8_t *below = coarse->scores + MCV_MIN(y + coarse->radius, coarse->height - 1) * width;
    const int first = MCV_MAX(x - 1, 0), end = MCV_MIN(x + count + 1, coarse->width);
    highest[0] = highest[count + 1] = 0;
#pragma omp simd
    for (int i = first; i < end; i++) {
        uint8_t outer = MCV_MAX(above[i], below[i]);
        highest[i - x + 1] = MCV_MAX(outer, own[i]);
    }
}

static void add_coarse(void *context, const struct mcv_score_row *row)
{
    const struct coarse *coarse = context;
    const int radius = coarse->radius;
    float blend[RUN] = {0};
    uint8_t columns[RUN + 2];
    struct mcv_score_row part = *row;
    part.values = blend;
    for (int done = 0; done < row->count; done += part.count) {
        part.x = row->x + done;
        part.count = MCV_MIN(row->count - done, RUN);
        coarse_columns(coarse, part.x, part.y, part.count, columns);
#pragma omp simd
        for (int i = 0; i < part.count; i++) {
            uint8_t outer = MCV_MAX(columns[i + 1 - radius], columns[i + 1 + radius]);
            uint8_t crest = MCV_MAX(outer, columns[i + 1]);
            blend[i] = row->values[done + i] + SHARE / STEPS_PER_UNIT * (float)(crest - 128);
        }
        coarse->sink(coarse->context, &part);
    }
}

static inline float highest_of(float a, float b, float c)
{
    float outer = MCV_MAX(a, c);
    return MCV_MAX(outer, b);
}

static void crests_along(const float *row, int width, int radius, float *crests)
{
    const int last = width - 1, step = MCV_MIN(radius, last);
#pragma omp simd
    for (int x = 1; x < last; x++)
        crests[x] = highest_of(row[x - radius], row[x], row[x + radius]);
    crests[0] = MCV_MAX(row[0], row[step]);
    crests[last] = MCV_MAX(row[last], row[last - step]);
}

/* The scores at full size, less the share that those at half size will make up. */
static void predict_fine(const void *context, const struct mcv_picture *picture, float *scores, void *scratch,
                         int threads)
{
    const struct mcv_scorer *scorer = context;
    const int width = picture->width, radius = scorer->reach.by_crests;
    float *crests = scratch;
    scorer->predict(scorer->predictor, picture, scores, scratch, threads);
    crests_along(scores, width, radius, crests);
    for (int y = 0; y < picture->height; y++, scores += width) {
        if (y + 1 < picture->height)
            crests_along(scores + width, width, radius, crests + (y + 1) % 3 * width);
        const float *above = crests + MCV_MAX(y - radius, 0) % 3 * width, *own = crests + y % 3 * width;
        const float *below = crests + MCV_MIN(y + radius, picture->height - 1) % 3 * width;
#pragma omp simd
        for (int x = 0; x < width; x++)
            scores[x] -= SHARE * highest_of(above[x], own[x], below[x]);
    }
}

static size_t fine_scratch_size(const void *context, int width, int height, int threads)
{
    const struct mcv_scorer *scorer = context;
    return scorer->scratch_size(scorer->predictor, width, height, threads);
}

int mcv_predict_two_scales(const struct mcv_scorer *scorer, const struct mcv_image *image,
                           struct mcv_workspace *workspace, mcv_score_sink *sink, void *context, struct mcv_error *err)
{
    struct mcv_scorer halved = *scorer, fine = *scorer;
    halved.view.size = (scorer->view.size + 1) / 2;
    halved.view.shrink *= 2;
    fine.reach.margin += scorer->reach.by_crests;
    fine.predictor = scorer;
    fine.scratch_size = fine_scratch_size;
    fine.predict = predict_fine;
    struct coarse coarse = {mcv_alloc_raw(mcv_image_pixels(image), 1, err),
                            image->width,
                            image->height,
                            scorer->reach.by_crests,
                            sink,
                            context};
    bool failed = !coarse.scores || mcv_predict_tiles(&halved, image, workspace, keep_coarse, &coarse, err) ||
                  mcv_predict_tiles(&fine, image, workspace, add_coarse, &coarse, err);
    free(coarse.scores);
    return failed ? -1 : 0;
}
