/* Columns, cells, levels and images, as values of a program. */
#pragma once
#include "lang/model.h"

/* The column of this name, or the columns NAME[1], NAME[2]... together. False if there is none. */
bool mcv_data_find(struct mcv_model *model, const char *name, struct mcv_value *value);

/* The value as numbers. Text, strings and matrices fail, and so do missing cells unless allowed. */
struct mcv_node *mcv_data_numbers(struct mcv_model *model, struct mcv_value value, bool allow_missing);
/* Fails about element i of a value that is data, naming its file and line. */
struct mcv_node *mcv_data_fail(struct mcv_model *model, struct mcv_value value, size_t i, const char *problem);

bool mcv_data_is_text(const struct mcv_model *model, struct mcv_value value);
/* a == b, where one is text. */
struct mcv_node *mcv_data_equal(struct mcv_model *model, struct mcv_value a, struct mcv_value b);
/* levels(COLUMN...): how many distinct cells they have, with those as its labels. */
struct mcv_value mcv_data_levels(struct mcv_model *model, const struct mcv_value *columns, size_t count);
/* vector[index], where the index may be text. */
struct mcv_value mcv_data_index(struct mcv_model *model, struct mcv_value vector, struct mcv_value index);
/* matrix @ vector */
struct mcv_node *mcv_data_multiply(struct mcv_model *model, struct mcv_value matrix, struct mcv_node *vector);

/* NULL if there is no such image. */
struct mcv_named_image *mcv_data_image(const struct mcv_model *model, const char *name);
/* NAME(x, y) or NAME(x, y, c) */
struct mcv_node *mcv_data_pixel(struct mcv_model *model, struct mcv_named_image *image, struct mcv_node **arguments,
                                size_t count);
