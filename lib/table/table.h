/* Whole tables in memory, by column. */
#pragma once
#include "table/column.h"

#define MCV_MAX_SAMPLE_ROWS 4e9

struct mcv_table {
    struct mcv_column *columns; /* a caller may take over a column's values, leaving NULL */
    size_t column_count;
    size_t row_count; /* of the longest */

    /* Of samples. */
    struct mcv_column *log_weights; /* or NULL */
    size_t *chain_starts;           /* the first row of each */
    size_t chain_count;
    bool chained; /* the rows are known to come from Markov chains */
};

/* Files with the same columns are stacked. Files with no column in common add theirs, and may differ in length.
 * No file, or "-", is standard input. */
struct mcv_table *mcv_table_read(struct mcv_job *job, const char *const *paths, size_t count,
                                 const struct mcv_table_format *format, struct mcv_error *err) MCV_MUST_USE;
/* The same for draws, of which there must be some. Warm-up is dropped, short columns are filled up with missing cells,
 * and no spellings are kept. Unless `all` is set, a sampler's own columns other than the weights are left empty. */
struct mcv_table *mcv_table_read_samples(struct mcv_job *job, const char *const *paths, size_t count,
                                         const struct mcv_table_format *format, bool all,
                                         struct mcv_error *err) MCV_MUST_USE;
void mcv_table_free(struct mcv_table *table);

/* The column with exactly this name, or -1. */
ssize_t mcv_table_find(const struct mcv_table *table, const char *name);
/* Where a cell was read. Rows count from 0. The rows of one file share the pointer to its name. */
struct mcv_place mcv_table_place(const struct mcv_table *table, size_t column, size_t row);
