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
    if (mcv_separator_is_blank(separator)) {
        while (from < end && *from != '\t' && (*from != ' ' || (separator == MCV_SEPARATOR_GAPS && from[1] != ' ')))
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

/* Drops no-break spaces too, which come with cells copied from web pages. */
static void trim(struct mcv_cell *cell, char separator)
{
    for (size_t length = 1; length; cell->end -= length) {
        size_t left = cell->end - cell->begin;
        length = left && is_padding(cell->end[-1], separator)      ? 1
                 : left > 1 && !memcmp(cell->end - 2, "\u00a0", 2) ? 2
                                                                   : 0;
    }
    while (cell->end - cell->begin > 1 && !memcmp(cell->begin, "\u00a0", 2))
        cell->begin += 2;
}

/* Returns where the cell's separator is, or `end`. */
static char *take_cell(struct mcv_cell *cell, char *begin, char *end, char separator)
{
    bool doubled = false;
    char *quote = begin < end && *begin == '"' ? find_closing_quote(begin + 1, end, &doubled) : NULL;
    char *stop = find_separator(quote ? quote : begin, end, separator);
    *cell = (struct mcv_cell){begin, stop};
    trim(cell, separator);
    if (quote && quote + 1 == cell->end)
        *cell = (struct mcv_cell){begin + 1, quote, true, doubled};
    return stop;
}

char *mcv_cells_split_some(struct mcv_cells *cells, char *begin, char *end, char separator, size_t most)
{
    while (cells->count < most) {
        while (begin < end && is_padding(*begin, separator))
            begin++;
        if (begin == end && cells->count && mcv_separator_is_blank(separator))
            return NULL;
        struct mcv_cell *cell = &cells->items[cells->count++];
        begin = take_cell(cell, begin, end, separator);
        if (cell->begin < cell->end)
            cells->used = cells->count;
        if (begin++ == end)
            return NULL;
    }
    return begin;
}

int mcv_cells_split(struct mcv_cells *cells, char *begin, char *end, char separator, struct mcv_error *err)
{
    cells->count = cells->used = 0;
    if (separator == '|' && end - begin > 1 && *begin == '|' && end[-1] == '|') /* the frame of a Markdown table */
        begin++, end--;
    while (begin && cells->count <= MCV_MAX_COLUMNS) {
        if (cells->count == cells->capacity && MCV_RESERVE(cells->items, cells->capacity, cells->count + 1, err))
            return -1;
        begin = mcv_cells_split_some(cells, begin, end, separator, MCV_MIN(cells->capacity, MCV_MAX_COLUMNS + 1));
    }
    return 0;
}

enum mcv_value_kind mcv_cell_number_value(const struct mcv_cell *cell, struct mcv_habits *habits, double *value)
{
    habits->unseparated &= !cell->quoted;
    return mcv_number_read(cell->begin, cell->end, habits, value);
}

enum mcv_value_kind mcv_cell_value(const struct mcv_cell *cell, struct mcv_habits *habits, double *value)
{
    enum mcv_value_kind kind = mcv_cell_number_value(cell, habits, value);
    return kind == MCV_VALUE_TEXT ? mcv_date_read(cell->begin, cell->end, habits, value) : kind;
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

static void trim_name(struct mcv_cell *cell)
{
    while (cell->begin < cell->end && *cell->begin == ' ')
        cell->begin++;
    trim(cell, '\t');
}

const char *mcv_cell_name(struct mcv_cell *cell)
{
    trim_name(cell);
    return mcv_cell_string(cell);
}

bool mcv_cell_is_name(const struct mcv_cell *cell, const char *name)
{
    struct mcv_cell bare = *cell;
    if (bare.quoted)
        trim_name(&bare);
    for (; bare.begin < bare.end && *bare.begin == *name; name++)
        bare.begin += 1 + (bare.doubled_quotes && *name == '"');
    return bare.begin == bare.end && !*name;
}
