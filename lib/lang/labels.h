/* Cells as labels: comparing them, counting their levels, and indexing by them. */
#pragma once
#include "lang/model.h"

/* Whether the value is a string, or cells of a whole table. Missing cells are a failure. */
bool mcv_has_labels(struct mcv_model *model, struct mcv_value value);
/* a == b, where one is text. */
struct mcv_node *mcv_labels_equal(struct mcv_model *model, struct mcv_value a, struct mcv_value b);
/* levels(COLUMN...): how many distinct cells they have, with those as its labels. */
struct mcv_value mcv_labels_levels(struct mcv_model *model, const struct mcv_value *columns, size_t count);
/* The place of each cell of `index` among the labels. By name, so that two columns may index one vector whatever the
 * order of their cells. */
struct mcv_node *mcv_labels_look_up(struct mcv_model *model, const struct mcv_names *labels, struct mcv_value index);
