/* Reverse-mode differentiation, which extends the graph: a gradient is then run like any other formula. */
#pragma once
#include "lang/graph.h"

/* Of a scalar, by the `length` elements of the machine's point. */
struct mcv_node *mcv_gradient(struct mcv_graph *g, struct mcv_node *scalar, size_t length);
