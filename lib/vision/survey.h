/* Choosing how a model will see images, from a sample of its training set. */
#pragma once
#include "vision/dataset.h"

/* Sets data->view. The examples have their files but no pictures yet. Returns the mean pixels in a picture, or -1. */
double mcv_survey(struct mcv_job *job, struct mcv_dataset *data, const struct mcv_dataset_options *options,
                  struct mcv_error *err);
