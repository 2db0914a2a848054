/* What a model says of an image: scores, labels or probabilities. */
#pragma once
#include "vision/model.h"

/* As mcv_predict_tiles, at as many scales as the model has. */
int mcv_predict(const struct mcv_model *model, const struct mcv_image *image, struct mcv_workspace *workspace,
                mcv_score_sink *sink, void *context, struct mcv_error *err) MCV_MUST_USE;

/* The most probable class of each pixel, as a label map. The caller frees the images that these return. */
struct mcv_image *mcv_predict_labels(const struct mcv_model *model, const struct mcv_image *image,
                                     struct mcv_workspace *workspace, struct mcv_error *err) MCV_MUST_USE;
/* The probability of a class, or for an edge model of an edge, as grey of 8 or 16 bits. */
struct mcv_image *mcv_predict_probability(const struct mcv_model *model, int class, int depth,
                                          const struct mcv_image *image, struct mcv_workspace *workspace,
                                          struct mcv_error *err) MCV_MUST_USE;
