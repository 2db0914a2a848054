/* Columns and cells, as values of a program. */
#pragma once
#include "lang/model.h"

/* The column of this name, or the columns NAME[1], NAME[2]... together. False if there is none. */
bool mcv_data_find(struct mcv_model *model, const char *name, struct mcv_value *value);

/* The table's column that the value is still part of, or NULL. */
static inline const struct mcv_column *mcv_data_column(const struct mcv_model *model, struct mcv_value value)
{
    return value.is_data && model->table ? &model->table->columns[value.column] : NULL;
}

/* The row of the table for element i of a value that is data. */
static inline size_t mcv_data_row(struct mcv_value value, size_t i)
{
    return value.rows && value.rows->values ? (size_t)mcv_node_value(value.rows, i) - 1 : i;
}

/* A cell of the current row as a number or, unless `equals` is NULL, whether it is that text. */
struct mcv_node *mcv_data_cell(struct mcv_model *model, size_t column, const char *equals);

void mcv_data_refuse_missing(struct mcv_model *model, struct mcv_value value);
/* The value as numbers. Text, strings and matrices fail, and so do missing cells unless allowed. */
struct mcv_node *mcv_data_numbers(struct mcv_model *model, struct mcv_value value, bool allow_missing);
/* Fails about element i of a value that is data, naming its file and line. */
struct mcv_node *mcv_data_fail(struct mcv_model *model, struct mcv_value value, size_t i, const char *problem);

bool mcv_data_is_text(const struct mcv_model *model, struct mcv_value value);
/* vector[index], where the index may be text. */
struct mcv_value mcv_data_index(struct mcv_model *model, struct mcv_value vector, struct mcv_value index);
/* matrix @ vector */
struct mcv_node *mcv_data_multiply(struct mcv_model *model, struct mcv_value matrix, struct mcv_node *vector);
