/* The public face of a model: where each element lies, its name and its bounds. */
#pragma once
#include "lang/model.h"

/* Fills in model->program, once every statement has been read. */
void mcv_model_lay_out(struct mcv_model *model);
