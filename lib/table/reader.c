#include "table/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "table/cells.h"
#include "table/layout.h"
#include "table/names.h"

struct mcv_reader {
    struct mcv_job *job;
    struct mcv_table_format format;
    struct mcv_pool pool;
    const char **paths;
    size_t path_count, next_path;
    struct mcv_names names;
    size_t *positions; /* of each column in the current file */

    struct mcv_lines lines;
    struct mcv_layout layout;
    struct mcv_text header; /* the current file's names as they are spelled, each followed by a NUL */
    struct mcv_cells cells;
    uint64_t line;
    bool at_start, restarted;
    char comment[64];
};

int mcv_option_set_separator(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    if (strcmp(value, "\\t") == 0 || strcmp(value, "tab") == 0)
        value = "\t";
    if (strlen(value) != 1 || strchr("\"\n\r", *value))
        return mcv_fail(err, MCV_BAD_USAGE, "give one character other than a quote, or the word tab");
    *(char *)option->target = *value;
    return 0;
}

/* Where the indices of a name such as z.1 or z.1.2 start, or NULL. */
static const char *find_indices(const char *name)
{
    const char *start = NULL;
    for (const char *c = name + strlen(name); c > name; start = c) {
        const char *end = c;
        while (c > name && isdigit((unsigned char)c[-1]))
            c--;
        if (c == end || *c == '0' || c - name < 2 || *--c != '.')
            break;
    }
    return isalpha((unsigned char)*name) || *name == '_' ? start : NULL;
}

/* Spells z.1 as z[1], but leaves a name like PM2.5 that does not continue a vector. */
static void spell_name(struct mcv_text *name, const char *given, size_t position, const char *previous)
{
    const char *indices = find_indices(given);
    size_t stem = indices ? (size_t)(indices - given) : 0;
    mcv_text_clear(name);
    if (!*given) {
        mcv_text_printf(name, "$%zu", position + 1);
    } else if (!indices || (isdigit((unsigned char)indices[-1]) && strncmp(indices, ".1", 2) != 0 &&
                            strncmp(given, previous, stem + 1) != 0)) {
        mcv_text_string(name, given);
    } else {
        mcv_text_append(name, given, stem);
        for (const char *c = indices; *c; c++)
            mcv_text_char(name, c == indices ? '[' : *c == '.' ? ',' : *c);
        mcv_text_char(name, ']');
    }
}

/* The first file names the columns; later ones may have them in any order. */
static int place_column(struct mcv_reader *reader, const char *name, size_t position, struct mcv_error *err)
{
    ssize_t column = reader->next_path == 1 ? mcv_names_add(&reader->names, name, &reader->pool, err)
                                            : mcv_names_find(&reader->names, name);
    if (column < 0 && reader->next_path > 1)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: has the column '%s', which %s lacks", reader->lines.name, name,
                        mcv_input_name(reader->paths[0]));
    if (column < 0)
        return -1;
    if (reader->positions[column] != SIZE_MAX)
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: two columns are named '%s'", reader->lines.name,
                        (unsigned long long)reader->lines.count, name);
    reader->positions[column] = position;
    return 0;
}

static int read_header(struct mcv_reader *reader, struct mcv_error *err)
{
    const struct mcv_layout *layout = &reader->layout;
    struct mcv_line line;
    if (layout->has_header && (mcv_lines_next(&reader->lines, &line, err) <= 0 ||
                               mcv_cells_split(&reader->cells, line.begin, line.end, layout->separator, err)))
        return -1;
    struct mcv_text name = {0};
    const char *previous = "";
    int result = 0;
    mcv_text_clear(&reader->header);
    for (size_t i = 0; i < layout->width && !result; i++) {
        const char *given =
            layout->has_header && i < reader->cells.count ? mcv_cell_string(&reader->cells.items[i]) : "";
        mcv_text_append(&reader->header, given, strlen(given) + 1);
        spell_name(&name, given, i, previous);
        previous = given;
        result = name.failed || reader->header.failed ? mcv_fail_memory(err) : place_column(reader, name.data, i, err);
    }
    free(name.data);
    return result;
}

static int open_next_file(struct mcv_reader *reader, struct mcv_error *err)
{
    mcv_lines_close(&reader->lines);
    if (mcv_lines_open(&reader->lines, reader->job, reader->paths[reader->next_path++], err) ||
        mcv_layout_find(&reader->layout, &reader->lines, &reader->format, err))
        return -1;
    size_t width = reader->positions ? reader->names.count : reader->layout.width;
    if (!reader->positions && !(reader->positions = mcv_pool_alloc(&reader->pool, width, sizeof(size_t), err)))
        return -1;
    memset(reader->positions, 0xff, width * sizeof(size_t));
    if (read_header(reader, err))
        return -1;
    for (size_t column = 0; column < width; column++)
        if (reader->positions[column] == SIZE_MAX)
            return mcv_fail(err, MCV_BAD_INPUT, "%s: lacks the column '%s' of %s", reader->lines.name,
                            reader->names.items[column], mcv_input_name(reader->paths[0]));
    reader->at_start = true;
    return 0;
}

static int remember_paths(struct mcv_reader *reader, const char *const *paths, size_t count, struct mcv_error *err)
{
    reader->path_count = MCV_MAX(count, 1);
    if (!(reader->paths = mcv_pool_alloc(&reader->pool, reader->path_count, sizeof *reader->paths, err)))
        return -1;
    for (size_t i = 0; i < count; i++)
        if (!(reader->paths[i] = mcv_pool_adopt(&reader->pool, mcv_strdup(paths[i] ? paths[i] : "-", err), err)) ||
            mcv_input_protect(reader->job, paths[i], err))
            return -1;
    return 0;
}

struct mcv_reader *mcv_reader_open(struct mcv_job *job, const char *const *paths, size_t count,
                                   const struct mcv_table_format *format, struct mcv_error *err)
{
    struct mcv_reader *reader = mcv_alloc(1, sizeof *reader, err);
    if (!reader)
        return NULL;
    reader->job = job;
    reader->format = *format;
    if (remember_paths(reader, paths, count, err) || open_next_file(reader, err)) {
        mcv_reader_free(reader);
        return NULL;
    }
    return reader;
}

void mcv_reader_free(struct mcv_reader *reader)
{
    if (!reader)
        return;
    mcv_lines_close(&reader->lines);
    mcv_names_release(&reader->names);
    mcv_pool_release(&reader->pool);
    free(reader->layout.titles.data);
    free(reader->header.data);
    free(reader->cells.items);
    free(reader);
}

const char *const *mcv_reader_names(const struct mcv_reader *reader, size_t *count)
{
    *count = reader->names.count;
    return reader->names.items;
}

ssize_t mcv_reader_find(const struct mcv_reader *reader, const char *name)
{
    return mcv_names_find(&reader->names, name);
}

static bool repeats_header(struct mcv_reader *reader)
{
    const char *name = reader->header.data;
    for (size_t i = 0; i < reader->layout.width; i++, name += strlen(name) + 1) {
        struct mcv_cell *cell = &reader->cells.items[i];
        if ((*name && *cell->begin != *name) || strcmp(mcv_cell_string(cell), name) != 0)
            return false;
    }
    return true;
}

static bool repeats_title(const struct mcv_layout *layout, const struct mcv_line *line)
{
    size_t length = line->end - line->begin;
    for (const char *title = layout->titles.data + 1; *title; title = strchr(title, '\n') + 1)
        if (strcspn(title, "\n") == length && !memcmp(title, line->begin, length))
            return true;
    return false;
}

/* Where the first column holds text, "#7,1.5" is a row and "# a, b" is not. */
static bool is_comment(const struct mcv_reader *reader, const struct mcv_line *line, bool fits)
{
    const struct mcv_cell *first = reader->cells.items;
    if (*first->begin != '#' || !mcv_line_is_comment(line->begin, line->end))
        return false;
    return !(fits && reader->layout.width > 1 && reader->layout.starts_with_text && first->end - first->begin > 1 &&
             first->begin[1] != ' ');
}

enum line_kind { LINE_FAILED = -1, LINE_ROW, LINE_EMPTY, LINE_OTHER };

static enum line_kind take_line(struct mcv_reader *reader, const struct mcv_line *line, struct mcv_error *err)
{
    const struct mcv_layout *layout = &reader->layout;
    const struct mcv_cells *cells = &reader->cells;
    if (mcv_cells_split(&reader->cells, line->begin, line->end, layout->separator, err))
        return LINE_FAILED;
    if (!cells->used)
        return LINE_EMPTY;
    bool fits = mcv_cells_fit(cells->used, cells->count, layout->width);
    if (is_comment(reader, line, fits)) {
        if (!*reader->comment)
            snprintf(reader->comment, sizeof reader->comment, "%.*s", (int)(line->end - line->begin), line->begin);
        return LINE_OTHER;
    }
    if (repeats_title(layout, line))
        return LINE_OTHER;
    if (!fits)
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: ragged row: %zu cell%s, but the table has %zu",
                        reader->lines.name, (unsigned long long)line->number, cells->count,
                        cells->count == 1 ? "" : "s", layout->width);
    if (!repeats_header(reader))
        return LINE_ROW;
    reader->at_start = true;
    return LINE_OTHER;
}

int mcv_reader_next(struct mcv_reader *reader, struct mcv_error *err)
{
    unsigned long long empty_line = 0;
    *reader->comment = '\0';
    for (struct mcv_line line;;) {
        int got = mcv_lines_next(&reader->lines, &line, err);
        if (got < 0 || (!got && reader->next_path == reader->path_count))
            return got;
        enum line_kind kind = got                           ? take_line(reader, &line, err)
                              : open_next_file(reader, err) ? LINE_FAILED
                                                            : LINE_OTHER;
        if (kind == LINE_FAILED)
            return -1;
        if (kind == LINE_EMPTY && !empty_line)
            empty_line = line.number;
        if (kind != LINE_ROW)
            continue;
        if (empty_line && reader->format.series && reader->layout.width == 1 && !reader->at_start)
            return mcv_fail(err, MCV_BAD_INPUT,
                            "%s:%llu: an empty row inside a series could be a gap: write NA if a value is missing "
                            "there, or remove the row",
                            reader->lines.name, empty_line);
        reader->line = line.number;
        reader->restarted = reader->at_start;
        reader->at_start = false;
        return 1;
    }
}

bool mcv_reader_may_wait(struct mcv_reader *reader)
{
    const struct mcv_lines *lines = &reader->lines;
    if (lines->regular && reader->next_path == reader->path_count)
        return false;
    /* Only a whole line that starts as a number does is sure to be a row. */
    const char *next = lines->buffer + lines->next, *end = memchr(next, '\n', lines->filled - lines->next);
    return !end || !(isdigit((unsigned char)*next) || *next == '-') || memchr(next, '"', end - next);
}

enum mcv_value_kind mcv_reader_value(struct mcv_reader *reader, size_t column, double *value)
{
    const struct mcv_cell *cell = &reader->cells.items[reader->positions[column]];
    return mcv_cell_value(cell, &reader->layout.habits, value);
}

int mcv_reader_number(struct mcv_reader *reader, size_t column, double *value, struct mcv_error *err)
{
    enum mcv_value_kind kind = mcv_reader_value(reader, column, value);
    if (kind < MCV_VALUE_TEXT)
        return 0;
    return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: '%.80s' in column %s %s", reader->lines.name,
                    (unsigned long long)reader->line, mcv_reader_text(reader, column), reader->names.items[column],
                    mcv_value_objection(kind));
}

const char *mcv_reader_text(struct mcv_reader *reader, size_t column)
{
    struct mcv_cell *cell = &reader->cells.items[reader->positions[column]];
    return mcv_value_is_missing(cell->begin, cell->end) ? NULL : mcv_cell_string(cell);
}

bool mcv_reader_restarted(const struct mcv_reader *reader)
{
    return reader->restarted;
}

const char *mcv_reader_comment(const struct mcv_reader *reader)
{
    return reader->comment;
}

struct mcv_place mcv_reader_place(const struct mcv_reader *reader)
{
    return (struct mcv_place){reader->lines.name, reader->line};
}
