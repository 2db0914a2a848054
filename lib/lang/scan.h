/* scan(FIRST, FORMULA). */
#pragma once
#include "lang/graph.h"

/* `body` is the formula, in which `prev` is a placeholder with MCV_USES_PREV. A body that is linear in prev becomes one
 * recurrence; any other is written out once for each element. */
struct mcv_node *mcv_scan(struct mcv_graph *g, struct mcv_node *first, struct mcv_node *body);
