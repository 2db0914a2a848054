/* From statements to a model. */
#pragma once
#include "lang/model.h"

/* Needs the model's statements, data and images. A failure is left in its graph. */
void mcv_model_build(struct mcv_model *model);
