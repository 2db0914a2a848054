#include "vision/predict.h"

#include <stdlib.h>

#include "base/memory.h"
#include "vision/learner.h"
#include "vision/two_scales.h"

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
    return (model->reach.two_scales ? mcv_predict_two_scales : mcv_predict_tiles)(&whole, image, workspace, sink,
                                                                                  context, err);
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
