/* Splitting a line into cells. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "table/value.h"

enum { MCV_MAX_COLUMNS = 1 << 20 };

/* Without its quotes and the blanks around it. */
struct mcv_cell {
    char *begin, *end;
    bool quoted, doubled_quotes;
};

/* Starts zeroed. Release `items` with free(). */
struct mcv_cells {
    struct mcv_cell *items;
    size_t count, capacity;
    size_t used; /* the count without the empty cells at the end */
};

/* Leaves the line as it is. Stops after MCV_MAX_COLUMNS + 1 cells. */
int mcv_cells_split(struct mcv_cells *cells, char *begin, char *end, char separator,
                    struct mcv_error *err) MCV_MUST_USE;
/* Makes the cell a string, in place. */
const char *mcv_cell_string(struct mcv_cell *cell);

/* As mcv_value_read, but a file that quotes its cells has no hidden separators. */
enum mcv_value_kind mcv_cell_value(const struct mcv_cell *cell, struct mcv_habits *habits, double *value);

/* Spreadsheets pad lines with empty cells, so those beyond the width do not count. */
static inline bool mcv_cells_fit(size_t used, size_t count, size_t width)
{
    return used <= width && width <= count;
}
