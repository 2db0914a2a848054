/* The `var` statement: an unknown's size, range and prior. */
#pragma once
#include "lang/model.h"

enum { MCV_MAX_UNKNOWNS = 10000000 };

/* Fills in the variable from its statement, and returns it as a value. */
struct mcv_value mcv_variable_declare(struct mcv_model *model, struct mcv_variable *variable);

/* Fails unless `length` is 1 or that of the variable. */
void mcv_variable_check_length(struct mcv_graph *g, const struct mcv_variable *v, size_t length);

/* Whether this end of a range is infinite. */
static inline bool mcv_is_open_end(const struct mcv_node *end)
{
    return end->values && isinf(*end->values);
}

/* Fails if the node holds an _rng, which only `out` and `next` may read. */
struct mcv_node *mcv_refuse_noise(struct mcv_graph *g, struct mcv_node *node);
