/* Whole tables in memory, by column. */
#pragma once
#include "table/reader.h"

struct mcv_column {
    const char *name;
    size_t length;
    double *values; /* NaN where missing; in a text column, the number of the cell's level, from 1 */

    /* Where numbers would not give their cells back, as dates, 007 and 5% would not: each as written, or NULL. */
    const char **spellings;

    /* A text column is one with a cell that is not a number. Others have no levels. */
    const char **levels; /* the distinct cells, in order of first appearance */
    size_t level_count;
    size_t first_text;     /* the row of the first cell that is not a number */
    const char *objection; /* why it is not: words to follow that cell in a message, such as "is not a number" */
};

struct mcv_table {
    struct mcv_column *columns;
    size_t column_count;
};

/* Files with the same columns are stacked. Files with no column in common add theirs, and may differ in length.
 * No file, or "-", is standard input. */
struct mcv_table *mcv_table_read(struct mcv_job *job, const char *const *paths, size_t count,
                                 const struct mcv_table_format *format, struct mcv_error *err) MCV_MUST_USE;
void mcv_table_free(struct mcv_table *table);

/* The column with exactly this name, or -1. */
ssize_t mcv_table_find(const struct mcv_table *table, const char *name);
/* Where a cell was read. Rows count from 0. */
struct mcv_place mcv_table_place(const struct mcv_table *table, size_t column, size_t row);
