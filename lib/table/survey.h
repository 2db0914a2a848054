/* The first lines of a table, and ways to read them: what the files behind layout.h share. */
#pragma once
#include <string.h>

#include "table/cells.h"
#include "table/lines.h"

enum {
    MCV_SURVEY_LINES = 64,
    MCV_LOOKAHEAD_BYTES = 8 << 20,
    MCV_PATIENCE_MS = 20, /* on a pipe that has given a row, how long to wait for the next before settling */
};

struct mcv_survey_line {
    size_t begin, end; /* in the buffer of lines */
    uint64_t number;
    bool after_gap;

    /* Under the separator being tried. */
    size_t used, count, numbers, texts;
    size_t misplaced; /* text in columns of numbers */
};

struct mcv_survey {
    struct mcv_lines *lines;
    bool fractions, separator_given;
    struct mcv_survey_line items[MCV_SURVEY_LINES];
    size_t count;
    struct mcv_cells cells;
    int *votes; /* for each column: its numbers less its texts */
    size_t vote_capacity;
};

/* One way to read the survey. */
struct mcv_reading {
    char separator;
    size_t width, fitting, start_width;
    size_t start, body; /* the header or first row, and the first line that is plainly a row */
    bool has_numbers, sound;
    bool splits; /* if only by ending each line */
    struct mcv_header_form {
        bool present;
        bool numbered;    /* its names count upward, as 0, 1, 2 or years do */
        bool lacks_first; /* it has no cell above the names of the rows */
        bool has_units;   /* in the line below it */
    } header;
    bool two_headers, odd_header;
};

static inline int mcv_survey_split(struct mcv_survey *survey, size_t line, char separator, struct mcv_error *err)
{
    char *buffer = survey->lines->buffer;
    return mcv_cells_split(&survey->cells, buffer + survey->items[line].begin, buffer + survey->items[line].end,
                           separator, err);
}

/* Of the line that was split last. Doubtful cells count as numbers here, but their value is NaN. */
static inline enum mcv_value_kind mcv_survey_cell(const struct mcv_survey *survey, size_t column, double *value)
{
    struct mcv_habits habits = {.decimal_point = true, .fractions = survey->fractions};
    enum mcv_value_kind kind = mcv_cell_value(&survey->cells.items[column], &habits, value);
    return kind > MCV_VALUE_TEXT ? MCV_VALUE_NUMBER : kind;
}

static inline bool mcv_survey_fits(const struct mcv_survey_line *line, size_t width)
{
    return mcv_cells_fit(line->used, line->count, width);
}

static inline bool mcv_survey_same(const struct mcv_survey *survey, size_t first, size_t second)
{
    const struct mcv_survey_line *a = &survey->items[first], *b = &survey->items[second];
    const char *buffer = survey->lines->buffer;
    return a->end - a->begin == b->end - b->begin && !memcmp(buffer + a->begin, buffer + b->begin, a->end - a->begin);
}

/* separator.c: the first reading that gives a sound table, whose votes are left in the survey; failing that the first
 * that splits the rows, for the message. `best` starts zeroed. */
int mcv_survey_choose(struct mcv_survey *survey, bool titles, struct mcv_reading *best,
                      struct mcv_error *err) MCV_MUST_USE;

/* header.c: fills in the reading from `start` on, once its lines have been held against its columns. Unless `titles`
 * is set, the first line is the header or a row. */
int mcv_survey_find_header(struct mcv_survey *survey, struct mcv_reading *reading, bool titles,
                           struct mcv_error *err) MCV_MUST_USE;

/* habits.c: reads from the header on through the survey, and further while a doubt is open that a later cell might
 * settle. */
int mcv_survey_habits(struct mcv_survey *survey, const struct mcv_reading *reading, struct mcv_habits *habits,
                      struct mcv_error *err) MCV_MUST_USE;
