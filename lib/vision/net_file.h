/* A net as the weights of a model file, which mcvision-models(5) describes. */
#pragma once
#include "vision/model.h"
#include "vision/net_graph.h"

/* The classes that a net for this model tells apart. For edges they are: no edge, and edge. */
static inline int mcv_net_classes(const struct mcv_model *model)
{
    return model->task == MCV_EDGES ? 2 : model->classes.count;
}

/* Parameters are rounded to 16-bit floats. */
void mcv_net_encode(const struct mcv_net *net, struct mcv_text *bytes);
/* Checks the model's weights and returns a net that is ready to predict. */
struct mcv_net *mcv_net_decode(const struct mcv_model *model, struct mcv_error *err) MCV_MUST_USE;
