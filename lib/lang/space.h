/* The three kinds of coordinates of an unknown: its values; box coordinates, each of which has a constant range; and
 * free coordinates, each of which ranges over the whole line. */
#pragma once
#include "lang/model.h"

/* Of element i. */
struct mcv_interval mcv_value_range(const struct mcv_variable *v, size_t i);
struct mcv_interval mcv_box_range(const struct mcv_variable *v, size_t i);

/* A change of coordinates. Those below read the unknowns that v's range depends on through their replacements. */
struct mcv_mapped {
    struct mcv_node *value;
    struct mcv_node *log_jacobian; /* a scalar */
};

struct mcv_mapped mcv_free_to_value(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *free);
struct mcv_mapped mcv_box_to_value(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *box);
struct mcv_node *mcv_value_to_free(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *value);

/* Whether all of `value` is in v's range: a scalar. */
struct mcv_node *mcv_value_in_range(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *value);
