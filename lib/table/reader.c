#include "table/reader.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "table/row.h"

int mcv_option_set_separator(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    if (strcmp(value, "\\t") == 0 || strcmp(value, "tab") == 0)
        value = "\t";
    bool gaps = strcmp(value, "  ") == 0;
    if (!gaps && (strlen(value) != 1 || strchr("\"\n\r", *value)))
        return mcv_fail(err, MCV_BAD_USAGE, "give one character other than a quote, two blanks, or the word tab");
    *(char *)option->target = gaps ? (char)MCV_SEPARATOR_GAPS : *value;
    return 0;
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
        return mcv_lines_fail(&reader->lines, reader->lines.count, err, "two columns are named '%s'", name);
    reader->in_order &= (size_t)column == position;
    reader->positions[column] = position;
    return 0;
}

static int read_header(struct mcv_reader *reader, struct mcv_error *err)
{
    const struct mcv_layout *layout = &reader->layout;
    struct mcv_line line;
    if (layout->header.present && (mcv_lines_next(&reader->lines, &line, err) <= 0 ||
                                   mcv_cells_split(&reader->cells, line.begin, line.end, layout->separator, err)))
        return -1;
    struct mcv_text name = {0};
    const char *previous = "";
    int result = 0;
    mcv_text_clear(&reader->header);
    reader->in_order = true;
    for (size_t i = 0; i < layout->width && !result; i++) {
        size_t at = i - layout->header.lacks_first;
        const char *given =
            layout->header.present && at < reader->cells.count ? mcv_cell_name(&reader->cells.items[at]) : "";
        mcv_text_append(&reader->header, given, strlen(given) + 1);
        mcv_spell_column(&name, given, i, previous);
        previous = given;
        result = name.failed || reader->header.failed ? mcv_fail_memory(err) : place_column(reader, name.data, i, err);
    }
    free(name.data);
    return result;
}

/* Where some columns hold text, only a number can show that a line is no repeat of the header, and a title may have
 * one. */
static void allow_plain_rows(struct mcv_reader *reader)
{
    const struct mcv_layout *layout = &reader->layout;
    size_t texts = 0, numbers = 0;
    for (size_t i = 0; i < layout->width; i++)
        texts += layout->votes[i]<0, numbers += layout->votes[i]> 0;
    reader->has_text = texts;
    bool mistakable = !numbers || layout->titles.length || layout->header.numbered || layout->separator == '|';
    reader->may_be_plain = strchr("\t;,| \n", layout->separator) && !(texts && mistakable);
}

static int open_next_file(struct mcv_reader *reader, struct mcv_error *err)
{
    mcv_lines_close(&reader->lines);
    if (mcv_lines_open(&reader->lines, reader->job, reader->paths[reader->next_path++], err) ||
        mcv_layout_find(&reader->layout, &reader->lines, &reader->format, err))
        return -1;
    size_t width = reader->positions ? reader->names.count : reader->layout.width;
    if (!reader->positions && (!(reader->positions = mcv_pool_alloc(&reader->pool, width, sizeof(size_t), err)) ||
                               !(reader->numbers = mcv_pool_alloc(&reader->pool, width, sizeof(double), err))))
        return -1;
    memset(reader->positions, 0xff, width * sizeof(size_t));
    if (read_header(reader, err))
        return -1;
    for (size_t column = 0; column < width; column++)
        if (reader->positions[column] == SIZE_MAX)
            return mcv_fail(err, MCV_BAD_INPUT, "%s: lacks the column '%s' of %s", reader->lines.name,
                            reader->names.items[column], mcv_input_name(reader->paths[0]));
    allow_plain_rows(reader);
    reader->plain.end = reader->plain.part_count = 0;
    reader->warned = false;
    /* Room for the cells of a plain row, which are split where failure cannot be reported. */
    return MCV_RESERVE(reader->cells.items, reader->cells.capacity, width, err) ? -1 : mcv_row_restart(reader, err);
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
    mcv_layout_release(&reader->layout);
    mcv_plain_rows_release(&reader->plain);
    free(reader->totals.tallies);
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

/* The mark under which a plain cell means what the full rules would make of it. Without one only integers are plain. */
static char plain_mark(const struct mcv_layout *layout)
{
    enum { NO_MARK = '\r' };
    const struct mcv_habits *habits = &layout->habits;
    if (habits->decimal_comma)
        return habits->decimal_point || layout->separator == ',' ? NO_MARK : ',';
    return habits->decimal_point ? '.' : NO_MARK;
}

static enum mcv_line_kind take_line(struct mcv_reader *reader, struct mcv_error *err)
{
    const struct mcv_layout *layout = &reader->layout;
    struct mcv_plain_rows *plain = &reader->plain;
    struct mcv_plain_form form = {layout->width, layout->separator, plain_mark(layout),
                                  reader->has_text ? layout->votes : NULL};
    if (reader->may_be_plain &&
        (mcv_lines_place(&reader->lines) >= plain->end || form.decimal_mark != plain->form.decimal_mark) &&
        mcv_plain_rows_read(plain, &reader->lines, form, err))
        return MCV_LINE_FAILED;
    reader->values = mcv_plain_rows_take(plain, &reader->lines, &reader->line);
    reader->cells.count = 0;
    /* Under a header of numbers, a row that starts with 0 could be a repeat of it. */
    if ((reader->is_plain =
             reader->values && !reader->totals.in_footer && !(layout->header.numbered && *reader->values == 0)))
        return MCV_LINE_ROW;
    int got = reader->values ? 1 : mcv_lines_next(&reader->lines, &reader->line, err);
    if (got)
        return got < 0 ? MCV_LINE_FAILED : mcv_row_judge(reader, err);
    return reader->next_path == reader->path_count ? MCV_LINE_END
           : open_next_file(reader, err)           ? MCV_LINE_FAILED
                                                   : MCV_LINE_OTHER;
}

int mcv_reader_next(struct mcv_reader *reader, struct mcv_error *err)
{
    uint64_t empty_line = 0;
    *reader->comment = '\0';
    reader->in_notes = false;
    for (enum mcv_line_kind kind; (kind = take_line(reader, err)) != MCV_LINE_ROW;) {
        if (kind <= MCV_LINE_END)
            return kind;
        if (kind == MCV_LINE_EMPTY && !empty_line)
            empty_line = reader->line.number;
        reader->in_notes |= kind == MCV_LINE_EMPTY;
    }
    if (empty_line && reader->format.series && reader->layout.width == 1 && !reader->at_start)
        return mcv_lines_fail(&reader->lines, empty_line, err,
                              "an empty row inside a series could be a gap: write NA if a value is missing "
                              "there, or remove the row");
    mcv_totals_add(&reader->totals, reader->values);
    reader->restarted = reader->at_start;
    reader->at_start = false;
    return 1;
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

static struct mcv_cell *cell_at(struct mcv_reader *reader, size_t position)
{
    if (reader->cells.count <= position)
        reader->line.begin = mcv_cells_split_some(&reader->cells, reader->line.begin, reader->line.end,
                                                  reader->layout.separator, position + 1);
    return &reader->cells.items[position];
}

enum mcv_value_kind mcv_reader_value(struct mcv_reader *reader, size_t column, double *value)
{
    size_t position = reader->positions[column];
    if (!isnan(*value = reader->values[position]))
        return MCV_VALUE_NUMBER;
    return mcv_cell_value(cell_at(reader, position), &reader->layout.habits, value);
}

const double *mcv_reader_numbers(const struct mcv_reader *reader)
{
    return reader->is_plain && reader->in_order && !reader->has_text ? reader->values : NULL;
}

int mcv_reader_number(struct mcv_reader *reader, size_t column, double *value, struct mcv_error *err)
{
    enum mcv_value_kind kind = mcv_reader_value(reader, column, value);
    if (kind < MCV_VALUE_TEXT)
        return 0;
    return mcv_lines_fail(&reader->lines, reader->line.number, err, "'%.80s' in column %s %s",
                          mcv_reader_text(reader, column), reader->names.items[column], mcv_value_objection(kind));
}

const char *mcv_reader_text(struct mcv_reader *reader, size_t column)
{
    struct mcv_cell *cell = cell_at(reader, reader->positions[column]);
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
    return (struct mcv_place){reader->lines.name, reader->line.number};
}
