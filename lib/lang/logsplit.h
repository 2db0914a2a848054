/* Taking the logarithm of a product symbolically, so that its tails do not underflow. */
#pragma once
#include "lang/graph.h"

/* A value as factor * exp(log). */
struct mcv_split {
    struct mcv_node *factor, *log;
};

struct mcv_split mcv_split(struct mcv_graph *g, struct mcv_node *node);
/* log(node), in a form that does not underflow if it is a sum of densities. */
struct mcv_node *mcv_split_log(struct mcv_graph *g, struct mcv_node *node);
