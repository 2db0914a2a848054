/* One column in memory, and how it grows: as numbers until a cell is text, and from then on as levels. */
#pragma once
#include "base/text.h"
#include "table/names.h"
#include "table/reader.h"

struct mcv_column {
    const char *name;
    size_t length;
    double *values;    /* NaN where missing; in a column with levels, the number of the cell's level, from 1 */
    bool dated, timed; /* its first number is a date, or a time of day */

    /* Where numbers would not give their cells back, as dates, 007 and 5% would not: each as written. Or NULL. */
    const char **spellings;

    /* A text column is one with a cell that is not a number. */
    const char **levels; /* its distinct cells, in order of first appearance; NULL for other columns */
    size_t level_count;
    size_t first_text;     /* the row of the first cell that is not a number */
    const char *objection; /* a message that names that cell, its file and line; NULL for other columns */
    bool mostly_text;      /* it holds names, and not numbers with a fault */
};

/* What a column needs while it is read. Starts zeroed but for the first two. */
struct mcv_column_store {
    size_t spelled_rows; /* how many rows are enough to show that it holds quantities and not labels */
    bool for_labels;     /* any cell may be wanted as a label; if not, a fault after those rows gives no levels */

    size_t capacity, numbers, texts;
    struct mcv_names levels;
    struct mcv_text spellings; /* the first numbers as written, each followed by a NUL */
    bool like_labels, doubtful;
    bool settled; /* a plain number need only be stored */
};

/* Adds the cell at `position` of the reader's row. Strings go in the pool. */
int mcv_column_add_cell(struct mcv_column *column, struct mcv_column_store *store, struct mcv_reader *reader,
                        size_t position, struct mcv_pool *pool, struct mcv_error *err) MCV_MUST_USE;

static inline MCV_MUST_USE int mcv_column_append(struct mcv_column *column, struct mcv_column_store *store,
                                                 double value, struct mcv_error *error)
{
    if (column->length == store->capacity && MCV_RESERVE(column->values, store->capacity, column->length + 1, error))
        return -1;
    column->values[column->length++] = value;
    return 0;
}

/* Takes back the rows from `length` on. */
void mcv_column_truncate(struct mcv_column *column, struct mcv_column_store *store, size_t length);
/* Drops what only reading needed, and leaves a spare vector after the values, as mcv_alloc does. */
int mcv_column_finish(struct mcv_column *column, struct mcv_column_store *store, struct mcv_pool *pool,
                      struct mcv_error *err) MCV_MUST_USE;
void mcv_column_release(struct mcv_column *column, struct mcv_column_store *store);
