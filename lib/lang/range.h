/* Bounds on nodes, from bounds on their operands. */
#pragma once
#include "lang/graph.h"

/* One interval for all its elements, from the operands' `range`. */
struct mcv_interval mcv_node_range(const struct mcv_node *node);

/* An interval for each element, from one for each element of each operand. */
void mcv_node_bounds(const struct mcv_node *node, const struct mcv_interval *const *in, struct mcv_interval *out);
