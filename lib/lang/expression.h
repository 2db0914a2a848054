/* From the syntax of a formula to its value. */
#pragma once
#include "lang/model.h"

struct mcv_value mcv_evaluate(struct mcv_model *model, const struct mcv_syntax *syntax);
/* A value that must be numbers, with none missing. */
struct mcv_node *mcv_evaluate_numbers(struct mcv_model *model, const struct mcv_syntax *syntax);
/* The call right of a ~. */
struct mcv_law mcv_evaluate_law(struct mcv_model *model, const struct mcv_syntax *call);

/* Works out a definition or an unknown, unless that has been done. So statements may come in any order. */
struct mcv_value mcv_bind(struct mcv_model *model, struct mcv_binding *binding);
