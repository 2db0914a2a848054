#include "vision/predict.h"

#include <stdlib.h>

#include "base/memory.h"
#include "vision/learner.h"

/* The scores at half size, a byte for each pixel of the image, and where their blend with the others goes. */
struct coarse {
    int8_t *scores;
    size_t width;
    mcv_score_sink *sink;
    void *context;
};

enum { COARSE_STEPS_PER_UNIT = 12 };

static void keep_coarse(void *context, const struct mcv_score_row *row)
{
    const struct coarse *coarse = context;
    int8_t *kept = coarse->scores + row->y * coarse->width + row->x;
    const float *values = row->values;
    const int count = row->count;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float steps = values[i] * COARSE_STEPS_PER_UNIT + 128.5F;
        steps = steps > 0 ? steps : 0;
        kept[i] = (int8_t)((int)(steps < 255 ? steps : 255) - 128);
    }
}

static void blend_with_coarse(void *context, const struct mcv_score_row *row)
{
    static const float share = 0.4F;
    const struct coarse *coarse = context;
    const int8_t *kept = coarse->scores + row->y * coarse->width + row->x;
    float blend[256] = {0};
    struct mcv_score_row part = *row;
    part.values = blend;
    for (int done = 0; done < row->count; done += part.count) {
        part.x = row->x + done;
        part.count = MCV_MIN(row->count - done, (int)MCV_COUNT(blend));
#pragma omp simd
        for (int i = 0; i < part.count; i++)
            blend[i] = (1 - share) * row->values[done + i] + share / COARSE_STEPS_PER_UNIT * (float)kept[done + i];
        coarse->sink(coarse->context, &part);
    }
}

int mcv_predict(const struct mcv_model *model, const struct mcv_image *image, struct mcv_workspace *workspace,
                mcv_score_sink *sink, void *context, struct mcv_error *err)
{
    const struct mcv_scorer whole = {model->view,
                                     model->reach,
                                     mcv_model_outputs(model),
                                     model->absent,
                                     model->predictor,
                                     model->learner->scratch_size,
                                     model->learner->predict};
    if (!model->reach.two_scales)
        return mcv_predict_tiles(&whole, image, workspace, sink, context, err);
    struct mcv_scorer halved = whole;
    halved.view.size = (model->view.size + 1) / 2;
    halved.view.shrink *= 2;
    struct coarse coarse = {mcv_alloc_raw(mcv_image_pixels(image), 1, err), image->width, sink, context};
    bool failed = !coarse.scores || mcv_predict_tiles(&halved, image, workspace, keep_coarse, &coarse, err) ||
                  mcv_predict_tiles(&whole, image, workspace, blend_with_coarse, &coarse, err);
    free(coarse.scores);
    return failed ? -1 : 0;
}

struct painter {
    const struct mcv_model *model;
    int class;
    struct mcv_image *map;
};

static void paint(void *context, const struct mcv_score_row *row)
{
    const struct painter *painter = context;
    const struct mcv_rows_kernels *kernels = MCV_KERNELS(mcv_rows_kernels);
    struct mcv_image *map = painter->map;
    if (map->palette)
        kernels->best_class(row, map->bytes + (size_t)row->y * map->width + row->x);
    else if (painter->model->task == MCV_EDGES)
        kernels->edge_probability(row, painter->model->calibration, map);
    else
        kernels->class_probability(row, painter->class, map);
}

static struct mcv_image *paint_map(struct painter painter, const struct mcv_image *image,
                                   struct mcv_workspace *workspace, struct mcv_error *err)
{
    if (painter.map && !mcv_predict(painter.model, image, workspace, paint, &painter, err))
        return painter.map;
    mcv_image_free(painter.map);
    return NULL;
}

struct mcv_image *mcv_predict_labels(const struct mcv_model *model, const struct mcv_image *image,
                                     struct mcv_workspace *workspace, struct mcv_error *err)
{
    struct mcv_image *map = mcv_label_map_new(image->width, image->height, &model->classes, err);
    return paint_map((struct painter){model, 0, map}, image, workspace, err);
}

struct mcv_image *mcv_predict_probability(const struct mcv_model *model, int class, int depth,
                                          const struct mcv_image *image, struct mcv_workspace *workspace,
                                          struct mcv_error *err)
{
    struct mcv_image *map = mcv_image_new(image->width, image->height, 1, depth, err);
    return paint_map((struct painter){model, class, map}, image, workspace, err);
}
