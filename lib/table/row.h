/* A reader from the inside, and what it makes of a line that is not plain. */
#pragma once
#include "table/layout.h"
#include "table/names.h"
#include "table/plain.h"
#include "table/totals.h"

struct mcv_reader {
    struct mcv_plain_rows plain;
    struct mcv_job *job;
    struct mcv_table_format format;
    struct mcv_pool pool;
    const char **paths;
    size_t path_count, next_path;
    struct mcv_names names;
    size_t *positions; /* of each column in the current file */
    double *numbers;   /* room for a row */

    struct mcv_lines lines;
    struct mcv_layout layout;
    struct mcv_text header;  /* the current file's names as they are spelled, each followed by a NUL */
    bool in_order, has_text; /* of the current file's columns */
    bool may_be_plain;
    struct mcv_totals totals;
    bool at_start, in_notes, warned;

    /* The current row. */
    struct mcv_line line;
    const double *values;   /* by position; NaN is for the cell to settle */
    struct mcv_cells cells; /* of a plain row, only those whose text has been wanted; the line starts after them */
    bool is_plain, restarted;
    char comment[64];
};

enum mcv_line_kind { MCV_LINE_FAILED = -1, MCV_LINE_END, MCV_LINE_ROW, MCV_LINE_EMPTY, MCV_LINE_OTHER };

/* Splits the reader's current line. If it is a row, its values are set. */
enum mcv_line_kind mcv_row_judge(struct mcv_reader *reader, struct mcv_error *err) MCV_MUST_USE;
/* The next row is the first of a file. */
int mcv_row_restart(struct mcv_reader *reader, struct mcv_error *err) MCV_MUST_USE;
