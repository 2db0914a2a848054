/* The table to be drawn, in memory by column, with its weights and chains. */
#pragma once
#include "table/table.h"

enum mcv_field_type { MCV_FIELD_NUMBERS, MCV_FIELD_DATES, MCV_FIELD_TIMES, MCV_FIELD_TEXT };

struct mcv_field {
    const char *name;
    enum mcv_field_type type;
    double *values; /* NaN where missing; for text, the number of the cell's level, from 0 */
    struct {
        const char **items;
        size_t count;
    } levels; /* of text */
    size_t missing;
    /* Set if the cells are mostly numbers, or could be read in two ways: a message naming the first that is none. */
    const char *objection;
    bool derived; /* not a column of the files */
    bool named;   /* by the user, as a variable */

    /* Worked out on first use. */
    struct mcv_spread *spreads[2]; /* on a linear and on a logarithmic axis */
    struct mcv_groups *groups;
    size_t variety;
};

/* Starts zeroed. */
struct mcv_sheet {
    const char *source; /* the first file's name, for messages */
    struct mcv_field **fields;
    size_t field_count, field_capacity, row_count;
    double *weights;          /* from .log_weight, the largest being 1; or NULL */
    struct mcv_field *chains; /* numbers the Markov chains from 1; or NULL */
    struct mcv_table *table;
    struct mcv_pool pool;
};

/* Files with the same columns are stacked, and the derived column .file tells them apart. Files with no column in
 * common lie side by side. Release the sheet even after a failure. */
int mcv_sheet_read(struct mcv_sheet *sheet, struct mcv_job *job, const char *const *paths, size_t count,
                   const struct mcv_table_format *format, struct mcv_error *err) MCV_MUST_USE;
void mcv_sheet_release(struct mcv_sheet *sheet);

/* The field of exactly this name, or NULL. */
struct mcv_field *mcv_sheet_find(const struct mcv_sheet *sheet, const char *name);
/* Adds a derived field of numbers, which the caller sets. `name` must outlast the sheet. */
struct mcv_field *mcv_sheet_derive(struct mcv_sheet *sheet, const char *name, struct mcv_error *err) MCV_MUST_USE;
/* The derived field .row, which counts from 1. */
struct mcv_field *mcv_sheet_row_numbers(struct mcv_sheet *sheet, struct mcv_error *err) MCV_MUST_USE;
