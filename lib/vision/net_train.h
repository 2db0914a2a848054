/* Trains a net. The result depends on the data, the settings and the seed, and not on the number of threads. */
#pragma once
#include "vision/learner.h"

int mcv_net_train(struct mcv_job *job, const struct mcv_model *model, const struct mcv_dataset *data,
                  const struct mcv_training *settings, struct mcv_text *weights, struct mcv_error *err) MCV_MUST_USE;
