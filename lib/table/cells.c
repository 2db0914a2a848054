#include "table/cells.h"

#include <string.h>

#include "base/memory.h"
#include "table/lines.h"

static bool is_padding(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static char *find_separator(char *from, char *end, char separator)
{
    if (separator == MCV_SEPARATOR_BLANKS) {
        while (from < end && !is_padding(*from, separator))
            from++;
        return from;
    }
    char *found = separator == MCV_SEPARATOR_NONE ? NULL : memchr(from, separator, end - from);
    return found ? found : end;
}

static char *find_closing_quote(char *from, char *end, bool *doubled)
{
    for (char *quote; (quote = memchr(from, '"', end - from)); from = quote + 2) {
        if (quote + 1 == end || quote[1] != '"')
            return quote;
        *doubled = true;
    }
    return NULL;
}

/* Returns where the cell's separator is, or `end`. */
static char *take_cell(struct mcv_cell *cell, char *begin, char *end, char separator)
{
    bool doubled = false;
    char *quote = begin < end && *begin == '"' ? find_closing_quote(begin + 1, end, &doubled) : NULL;
    char *stop = find_separator(quote ? quote : begin, end, separator), *last = stop;
    while (last > begin && is_padding(last[-1], separator))
        last--;
    bool quoted = quote && quote + 1 == last;
    *cell = (struct mcv_cell){begin + quoted, last - quoted, quoted, quoted && doubled};
    return stop;
}

int mcv_cells_split(struct mcv_cells *cells, char *begin, char *end, char separator, struct mcv_error *err)
{
    cells->count = cells->used = 0;
    do {
        while (begin < end && is_padding(*begin, separator))
            begin++;
        if (cells->count == cells->capacity && MCV_RESERVE(cells->items, cells->capacity, cells->count + 1, err))
            return -1;
        if (begin == end && cells->count && separator == MCV_SEPARATOR_BLANKS)
            break;
        struct mcv_cell *cell = &cells->items[cells->count++];
        begin = take_cell(cell, begin, end, separator);
        if (cell->begin < cell->end)
            cells->used = cells->count;
    } while (begin++ < end && cells->count <= MCV_MAX_COLUMNS);
    return 0;
}

enum mcv_value_kind mcv_cell_value(const struct mcv_cell *cell, struct mcv_habits *habits, double *value)
{
    habits->unseparated &= !cell->quoted;
    return mcv_value_read(cell->begin, cell->end, habits, value);
}

const char *mcv_cell_string(struct mcv_cell *cell)
{
    if (cell->doubled_quotes) {
        char *to = cell->begin;
        for (const char *from = cell->begin; from < cell->end; from += 1 + (*from == '"'))
            *to++ = *from;
        cell->end = to;
        cell->doubled_quotes = false;
    }
    *cell->end = '\0';
    return cell->begin;
}
