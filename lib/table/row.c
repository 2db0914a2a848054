#include "table/row.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

int mcv_row_restart(struct mcv_reader *reader, struct mcv_error *err)
{
    reader->at_start = true;
    return mcv_totals_start(&reader->totals, reader->layout.width, err);
}

static bool repeats_header(const struct mcv_reader *reader)
{
    const char *name = reader->header.data;
    for (size_t i = 0; i < reader->layout.width; i++, name += strlen(name) + 1) {
        const struct mcv_cell *cell = &reader->cells.items[i];
        if (!mcv_cell_is_name(cell, name))
            return false;
    }
    return true;
}

static bool repeats_title(const struct mcv_layout *layout, const struct mcv_line *line)
{
    size_t length = line->end - line->begin;
    for (size_t at = 0; at < layout->titles.length; at += strlen(layout->titles.data + at) + 1)
        if (!strncmp(layout->titles.data + at, line->begin, length) && !layout->titles.data[at + length])
            return true;
    return false;
}

/* Where the first column holds text, "#7,1.5" is a row and "# a, b" is not. */
static bool is_comment(const struct mcv_reader *reader, const struct mcv_line *line, bool fits)
{
    const struct mcv_cell *first = reader->cells.items;
    if ((unsigned char)((*first->begin | 0x20) - 'a') < 26 || !mcv_line_is_comment(line->begin, line->end))
        return false;
    return !(fits && reader->layout.width > 1 && *reader->layout.votes < 0 && first->end - first->begin > 1 &&
             first->begin[1] != ' ' && *first->begin == '#');
}

/* Words in the first cell alone, set off from the table by an empty row: "Source: ...". */
static bool is_note(const struct mcv_reader *reader)
{
    const struct mcv_cell *first = reader->cells.items;
    struct mcv_habits habits = reader->layout.habits;
    return reader->in_notes && reader->cells.used == 1 && reader->layout.width > 1 &&
           memchr(first->begin, ' ', first->end - first->begin) &&
           mcv_cell_value(first, &habits, &(double){0}) == MCV_VALUE_TEXT;
}

/* A file may have many such rows, so only its first is a warning. */
static void remark(struct mcv_reader *reader, const struct mcv_cell *label, const char *what)
{
    mcv_lines_note(&reader->lines, reader->line.number, reader->warned ? MCV_NOTE_DETAIL : MCV_NOTE_WARNING,
                   "the row '%.*s' %s", (int)MCV_MIN(label->end - label->begin, 40), label->begin, what);
    reader->warned = true;
}

/* Dates are left until they are wanted. */
static void read_numbers(struct mcv_reader *reader)
{
    for (size_t i = 0; i < reader->layout.width; i++) {
        reader->numbers[i] = NAN;
        reader->layout.habits.among_numbers = reader->layout.votes[i] > 0;
        if (reader->layout.votes[i] >= 0)
            mcv_cell_number_value(&reader->cells.items[i], &reader->layout.habits, &reader->numbers[i]);
    }
    reader->layout.habits.among_numbers = false;
    reader->values = reader->numbers;
}

/* Whether, of the input at hand, the next line could be data. */
static bool data_follow(const struct mcv_reader *reader)
{
    const char *next = reader->lines.buffer + reader->lines.next;
    next += strspn(next, "\t;,| \"");
    const char *end = next + strcspn(next, (char[]){reader->layout.separator, '"', '\n', '\0'});
    return end > next && !mcv_total_word(next, end);
}

/* A label in small letters is as likely to name a variable, and Average may be a grade, so those need more proof. */
static bool is_total(struct mcv_reader *reader)
{
    const struct mcv_cell *label = reader->cells.items;
    while (label->begin == label->end)
        label++;
    enum mcv_total_word word = mcv_total_word(label->begin, label->end);
    bool heading = !islower((unsigned char)*label->begin), footer = reader->totals.in_footer;
    if (!word || reader->layout.width == 1 || reader->at_start || (word != MCV_WORD_SUM && !heading))
        return false;
    bool out_of_place = heading && label == reader->cells.items && *reader->layout.votes > 0;
    bool judged = word == MCV_WORD_SUM || (word == MCV_WORD_MEAN && !data_follow(reader));
    if (out_of_place || (footer && word != MCV_WORD_SUM && !data_follow(reader)) ||
        (judged && mcv_totals_agree(&reader->totals, word, reader->numbers, !heading))) {
        remark(reader, label, "sums up those above, so it is left out");
        mcv_totals_close(&reader->totals);
        return true;
    }
    if (heading && word == MCV_WORD_SUM)
        remark(reader, label, "does not sum up those above, so it is read as data");
    return false;
}

enum mcv_line_kind mcv_row_judge(struct mcv_reader *reader, struct mcv_error *err)
{
    const struct mcv_layout *layout = &reader->layout;
    const struct mcv_cells *cells = &reader->cells;
    const struct mcv_line *line = &reader->line;
    if (mcv_cells_split(&reader->cells, line->begin, line->end, layout->separator, err))
        return MCV_LINE_FAILED;
    if (!cells->used)
        return MCV_LINE_EMPTY;
    bool fits = mcv_cells_fit(cells->used, cells->count, layout->width);
    if (is_comment(reader, line, fits)) {
        if (!*reader->comment)
            snprintf(reader->comment, sizeof reader->comment, "%.*s", (int)(line->end - line->begin), line->begin);
        return MCV_LINE_OTHER;
    }
    if (repeats_title(layout, line) || (fits && repeats_header(reader)))
        return mcv_row_restart(reader, err) ? MCV_LINE_FAILED : MCV_LINE_OTHER;
    if (is_note(reader)) {
        remark(reader, cells->items, "is taken for a note, and left out");
        return MCV_LINE_OTHER;
    }
    if (!fits)
        return mcv_lines_fail(&reader->lines, line->number, err, "ragged row: %zu cell%s, but the table has %zu",
                              cells->count, cells->count == 1 ? "" : "s", layout->width);
    read_numbers(reader);
    return is_total(reader) ? MCV_LINE_OTHER : MCV_LINE_ROW;
}
