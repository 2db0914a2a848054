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
/* Adds cells up to a count of `most`, for which there is room. Returns where the rest start, or NULL. */
char *mcv_cells_split_some(struct mcv_cells *cells, char *begin, char *end, char separator, size_t most);
/* Makes the cell a string, in place. */
const char *mcv_cell_string(struct mcv_cell *cell);
/* The same for a name, which has no blanks at its ends even inside quotes. */
const char *mcv_cell_name(struct mcv_cell *cell);
bool mcv_cell_is_name(const struct mcv_cell *cell, const char *name);

/* As mcv_number_read, but a file that quotes its cells has no hidden separators. The second reads dates too. */
enum mcv_value_kind mcv_cell_number_value(const struct mcv_cell *cell, struct mcv_habits *habits, double *value);
enum mcv_value_kind mcv_cell_value(const struct mcv_cell *cell, struct mcv_habits *habits, double *value);

/* Spreadsheets pad lines with empty cells, so those beyond the width do not count. */
static inline bool mcv_cells_fit(size_t used, size_t count, size_t width)
{
    return used <= width && width <= count;
}
