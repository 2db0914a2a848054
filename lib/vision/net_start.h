/* The net that training starts from. */
#pragma once
#include "vision/model.h"
#include "vision/net_graph.h"
#include "vision/net_survey.h"

/* Random weights, for inputs that are standardised as the survey found them. */
void mcv_net_start_afresh(struct mcv_net *net, const struct mcv_survey *survey, struct mcv_rng *rng);
/* Then takes over the layers that it shares with `parent`, the net of `from`, and the scores of classes of one name. */
void mcv_net_inherit(struct mcv_net *net, const struct mcv_model *model, const struct mcv_net *parent,
                     const struct mcv_model *from);
