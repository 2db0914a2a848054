/* Algebra on nodes as they are made. No rule hides a domain error, and only those for powers, exp, log and
 * division by a constant change how a result is rounded. */
#pragma once
#include "lang/graph.h"

/* A simpler node equal to the one described, which may be a scalar in place of a vector; or NULL. */
struct mcv_node *mcv_simplify(struct mcv_graph *g, const struct mcv_node *wanted);
