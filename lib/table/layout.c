#include "table/layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool is_empty(const struct mcv_line *line)
{
    const char *c = line->begin;
    while (c < line->end && strchr(" \t,;\"", *c))
        c++;
    return c == line->end;
}

/* Excel's first line "sep=;". */
static bool names_separator(const struct mcv_line *line)
{
    return line->end - line->begin == 5 && !memcmp(line->begin, "sep=", 4) && line->begin[4] != '"';
}

/* Whether some separator finds a number or a missing value in the last line. Returns 1, 0 or -1. */
static int could_be_row(struct mcv_survey *survey, struct mcv_error *err)
{
    char given = survey->lines->separator;
    const char *separators = given ? (char[]){given, 0} : "\t;,| ";
    for (const char *separator = separators; *separator; separator++) {
        if (mcv_survey_split(survey, survey->count - 1, *separator, err))
            return -1;
        for (size_t i = 0; i < survey->cells.used; i++)
            if (mcv_survey_cell(survey, i, &(double){0}) != MCV_VALUE_TEXT)
                return 1;
    }
    return 0;
}

static int gather(struct mcv_survey *survey, struct mcv_error *err)
{
    struct mcv_lines *lines = survey->lines;
    struct mcv_line line;
    bool gap = false;
    while (survey->count < MCV_SURVEY_LINES) {
        if (survey->count) {
            const struct mcv_survey_line *last = &survey->items[survey->count - 1];
            if (lines->next > MCV_LOOKAHEAD_BYTES &&
                (survey->count > 1 || lines->next - last->end > MCV_LOOKAHEAD_BYTES))
                break;
            int row = mcv_lines_ready(lines, 0) ? 0 : could_be_row(survey, err);
            if (row < 0)
                return -1;
            if (row && !mcv_lines_ready(lines, MCV_PATIENCE_MS))
                break;
        }
        int got = mcv_lines_next(lines, &line, err);
        if (got <= 0)
            return got;
        if (is_empty(&line)) {
            gap = true;
        } else if (!survey->count && names_separator(&line)) {
            lines->separator = lines->separator ? lines->separator : line.begin[4];
        } else if (!mcv_line_is_comment(line.begin, line.end)) {
            survey->items[survey->count++] =
                (struct mcv_survey_line){line.begin - lines->buffer, line.end - lines->buffer, line.number, gap};
            lines->looking_ahead = true;
            gap = false;
        }
    }
    return 0;
}

/* Without a header, "1,05" is more likely one number than two. */
static const struct mcv_survey_line *find_split_number(const struct mcv_survey *survey,
                                                       const struct mcv_reading *reading)
{
    const struct mcv_survey_line *found = NULL;
    if (survey->lines->separator || reading->separator != ',' || reading->width != 2 || reading->header.present)
        return NULL;
    for (const struct mcv_survey_line *line = survey->items + survey->count; line-- > survey->items;) {
        const char *text = survey->lines->buffer + line->begin, *zero = memmem(text, line->end - line->begin, ",0", 2);
        if (strspn(text, "-0123456789,") < line->end - line->begin)
            return NULL;
        found = zero && isdigit((unsigned char)zero[2]) ? line : found;
    }
    return found;
}

static int check_reading(const struct mcv_survey *survey, const struct mcv_reading *reading, struct mcv_error *err)
{
    const struct mcv_lines *lines = survey->lines;
    const struct mcv_survey_line *start = &survey->items[reading->start], *row = &survey->items[reading->body];
    unsigned long long number = start->number;
    if (reading->width > MCV_MAX_COLUMNS)
        return mcv_lines_fail(lines, number, err, "more than the limit of %d columns", MCV_MAX_COLUMNS);
    if (reading->two_headers)
        return mcv_lines_fail(lines, number, err,
                              "this line and the one above could each be the header: remove one, or give "
                              "--skip %llu to use this one",
                              number - 1);
    const struct mcv_survey_line *split = find_split_number(survey, reading);
    if (split)
        return mcv_lines_fail(lines, split->number, err,
                              "this could be one number or two: give --sep ';' for one "
                              "column with decimal commas, or --sep , for two columns");
    if (reading->header.has_units)
        mcv_lines_note(lines, start[1].number, MCV_NOTE_WARNING, "this line is taken for units, and left out");
    if (reading->header.numbered || reading->odd_header)
        mcv_lines_note(lines, number, MCV_NOTE_WARNING,
                       "the numbers here are taken for names of columns; if they are data, put a header above them");
    if (reading->sound)
        return 0;
    if (reading->start_width == 1 && reading->width == 2 && reading->separator == ',')
        return mcv_lines_fail(lines, row->number, err,
                              "2 cells, but line %llu has 1: give --sep ';' if this is one column with decimal "
                              "commas, or --skip %llu if that line is a title",
                              number, number);
    return mcv_lines_fail(lines, row->number, err,
                          "ragged row: %zu cells, but line %llu has %zu (--skip N passes over a title, and --sep C "
                          "names the separator)",
                          reading->width, number, reading->start_width);
}

static void go_back(struct mcv_lines *lines, const struct mcv_survey_line *line)
{
    lines->next = line->begin;
    lines->count = line->number - 1;
}

static void keep_titles(struct mcv_text *titles, const struct mcv_survey *survey, const struct mcv_reading *reading)
{
    const struct mcv_header_form *header = &reading->header;
    mcv_text_clear(titles);
    for (size_t i = 0; i <= reading->start + header->has_units; i++) {
        /* Further down, a title such as NA would be data. */
        bool like_a_row = !survey->items[i].texts && mcv_survey_fits(&survey->items[i], reading->width);
        if (like_a_row || (i == reading->start && !header->lacks_first))
            continue;
        mcv_text_append(titles, survey->lines->buffer + survey->items[i].begin,
                        survey->items[i].end - survey->items[i].begin);
        mcv_text_char(titles, '\0');
    }
}

static int adopt(struct mcv_layout *layout, struct mcv_survey *survey, const struct mcv_reading *reading,
                 struct mcv_error *err)
{
    struct mcv_lines *lines = survey->lines;
    layout->habits = (struct mcv_habits){
        .comma_expected = reading->separator == ';' || lines->separator == '\t',
        .point_doubted = reading->separator == ';' && !survey->separator_given,
        .unseparated = reading->separator == MCV_SEPARATOR_NONE,
        .fractions = survey->fractions,
    };
    lines->separator = layout->separator = reading->separator;
    layout->width = reading->width;
    layout->header = reading->header;
    free(layout->votes);
    layout->votes = survey->votes;
    survey->votes = NULL;
    keep_titles(&layout->titles, survey, reading);
    go_back(lines, &survey->items[reading->start]);
    if (mcv_survey_habits(survey, reading, &layout->habits, err))
        return -1;
    go_back(lines, &survey->items[reading->start]);
    lines->looking_ahead = false;
    return layout->titles.failed ? mcv_fail_memory(err) : 0;
}

int mcv_layout_find(struct mcv_layout *layout, struct mcv_lines *lines, const struct mcv_table_format *format,
                    struct mcv_error *err)
{
    struct mcv_survey survey = {lines, format->fractions, format->separator};
    struct mcv_reading reading = {0};
    struct mcv_line line;
    int result = 1;
    lines->separator = format->separator;
    while (lines->count < (uint64_t)format->skip && result > 0)
        result = mcv_lines_next(lines, &line, err);
    if (result < 0 || gather(&survey, err))
        result = -1;
    else if (!survey.count)
        result = mcv_fail(err, MCV_BAD_INPUT, "%s: the table is empty", lines->name);
    else
        result = mcv_survey_choose(&survey, !format->skip, &reading, err) || check_reading(&survey, &reading, err) ||
                 adopt(layout, &survey, &reading, err);
    free(survey.cells.items);
    free(survey.votes);
    return result ? -1 : 0;
}

void mcv_layout_release(struct mcv_layout *layout)
{
    free(layout->votes);
    free(layout->titles.data);
}
