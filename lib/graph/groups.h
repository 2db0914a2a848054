/* Choosing rows: the groups that a column's distinct values make, and the cells of some rows. */
#pragma once
#include "graph/sheet.h"

enum { MCV_MAX_GROUPS = 100000, MCV_FEW_VALUES = 64 };

struct mcv_groups {
    size_t count;
    const char **names; /* text in order of first appearance, numbers ascending, and last NA if any are missing */
    double *values;     /* the number that each stands for, or its level */
    uint32_t *codes;    /* each row's group */
};

/* Rows of a sheet: those that `index` lists, or without it `count` from `first` on. */
struct mcv_rows {
    const uint32_t *index;
    size_t first, count;
};

static inline size_t mcv_row_at(struct mcv_rows rows, size_t i)
{
    return rows.index ? rows.index[i] : rows.first + i;
}

/* The number of distinct values, or MCV_FEW_VALUES + 1 if there are more. */
size_t mcv_field_variety(const struct mcv_sheet *sheet, struct mcv_field *field);
/* The sheet owns the result. */
const struct mcv_groups *mcv_groups_of(struct mcv_sheet *sheet, struct mcv_field *field,
                                       struct mcv_error *err) MCV_MUST_USE;
/* A cell as text, in the pool or the sheet. */
const char *mcv_field_spell(const struct mcv_field *field, double value, int digits, struct mcv_pool *pool,
                            struct mcv_error *err) MCV_MUST_USE;

/* The results of these are in the pool, or are part of what they were given. */
struct mcv_rows *mcv_rows_split(struct mcv_rows rows, const struct mcv_groups *groups, struct mcv_pool *pool,
                                struct mcv_error *err) MCV_MUST_USE;
const double *mcv_rows_gather(struct mcv_rows rows, const double *values, struct mcv_pool *pool,
                              struct mcv_error *err) MCV_MUST_USE;
/* Orders the rows by their keys, and leaves out those whose key is missing. Ties keep their order. */
int mcv_rows_sort(struct mcv_rows *rows, const double *keys, struct mcv_pool *pool, struct mcv_error *err) MCV_MUST_USE;
