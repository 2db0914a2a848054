/* Cross-validation by image. */
#pragma once
#include "vision/learner.h"

/* Appends a table of each fold's scores, and their means, on training images and on those held out. */
int mcv_cross_validate(struct mcv_job *job, const struct mcv_learner *learner, const struct mcv_dataset *data,
                       const struct mcv_training *settings, int folds, struct mcv_text *rows,
                       struct mcv_error *err) MCV_MUST_USE;
