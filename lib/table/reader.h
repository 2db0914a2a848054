/* Reading tables a row at a time, in constant memory, and on the job's threads where the rows are plain numbers.
 * mcvision-tables(5) says which forms are read. */
#pragma once
#include <sys/types.h>

#include "base/job.h"
#include "base/option.h"
#include "table/column_name.h"
#include "table/value.h"

/* What the user says outright about the files. Zeroed, everything is worked out. */
struct mcv_table_format {
    char separator;
    int skip;       /* lines to pass over at the top of each file */
    bool series;    /* each row is a step, so an empty row inside a table of one column is refused: it could be a gap */
    bool fractions; /* 1/3 is a number */
};

int mcv_option_set_separator(const struct mcv_option *option, const char *value, struct mcv_error *err);

// clang-format off
#define MCV_TABLE_OPTIONS(format) \
    {"sep", 0, mcv_option_set_separator, &(format)->separator, "C", "cells are separated by C"}, \
    MCV_OPT_INT("skip", 0, &(format)->skip, 0, 1e9, "N", "pass over the first N lines of each table")
// clang-format on

struct mcv_reader;

/* The files, which must have the same columns, are read as one table. No file, or "-", is standard input.
 * Reads as far as the header; on a live pipe it waits for no more lines than it needs. */
struct mcv_reader *mcv_reader_open(struct mcv_job *job, const char *const *paths, size_t count,
                                   const struct mcv_table_format *format, struct mcv_error *err) MCV_MUST_USE;
void mcv_reader_free(struct mcv_reader *reader);

/* "z.1" is given as "z[1]"; without a header the names are "$1", "$2". They last as long as the reader. */
const char *const *mcv_reader_names(const struct mcv_reader *reader, size_t *count);

/* The column with exactly this name, or -1. */
ssize_t mcv_reader_find(const struct mcv_reader *reader, const char *name);

/* Moves to the next row. Returns 1, 0 at the end, or -1. */
int mcv_reader_next(struct mcv_reader *reader, struct mcv_error *err) MCV_MUST_USE;
/* Whether mcv_reader_next might have to wait for input: the moment for a filter to flush. */
bool mcv_reader_may_wait(struct mcv_reader *reader);

/* A cell of the current row as a number: NaN if missing, seconds if a date. Text fails, naming the cell. */
int mcv_reader_number(struct mcv_reader *reader, size_t column, double *value, struct mcv_error *err) MCV_MUST_USE;
/* The same without failing: the value is NaN unless the cell is a number. */
enum mcv_value_kind mcv_reader_value(struct mcv_reader *reader, size_t column, double *value);
/* The quick way: the whole current row, by column, if it is only plain numbers and missing cells (NaN). Else NULL, and
 * the functions above tell what each cell is. Valid until the next row. */
const double *mcv_reader_numbers(const struct mcv_reader *reader);
/* A cell without its quotes, valid until the next row; NULL if missing. */
const char *mcv_reader_text(struct mcv_reader *reader, size_t column);

/* Whether the current row is the first of its file, or follows a repeated header. */
bool mcv_reader_restarted(const struct mcv_reader *reader);
/* The start of the first comment line between the previous row and this one, or "". */
const char *mcv_reader_comment(const struct mcv_reader *reader);

struct mcv_place {
    const char *file; /* lasts as long as the reader or table that gave it */
    uint64_t line;
};

/* Where the current row is. */
struct mcv_place mcv_reader_place(const struct mcv_reader *reader);
