/* From a training set to a model that is ready to use. */
#pragma once
#include "vision/learner.h"

struct mcv_model *mcv_train(struct mcv_job *job, const struct mcv_learner *learner, const struct mcv_dataset *data,
                            const struct mcv_training *settings, struct mcv_error *err) MCV_MUST_USE;

/* Truth that only numbers its classes takes the names of the model to be adapted, if it has as many. Warns if the two
 * then share none. */
void mcv_inherit_names(struct mcv_job *job, struct mcv_dataset *data, const struct mcv_model *parent);

/* Fits an edge model's calibration to how often the drawings pass within a pixel, at each score. */
int mcv_calibrate(struct mcv_job *job, struct mcv_model *model, const struct mcv_dataset *data,
                  struct mcv_error *err) MCV_MUST_USE;
