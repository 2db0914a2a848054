#include "table/layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "table/cells.h"

enum {
    SAMPLE_LINES = 64,
    LOOKAHEAD_BYTES = 8 << 20,
    PATIENCE_MS = 20, /* on a pipe that has given a row, how long to wait for the next before settling */
};

struct sample_line {
    size_t begin, end; /* in the buffer of lines */
    uint64_t number;
    bool after_gap;

    /* Under the separator being tried. */
    size_t used, count, numbers, texts;
    size_t misplaced; /* text in columns of numbers */
};

struct sample {
    struct mcv_lines *lines;
    struct sample_line items[SAMPLE_LINES];
    size_t count;
    struct mcv_cells cells;
    int *votes; /* for each column: its numbers less its texts */
    size_t vote_capacity;
};

/* One way to read the sample. */
struct reading {
    char separator;
    size_t width, fitting, start_width;
    size_t start, body; /* the header or first row, and the first line that is plainly a row */
    bool has_header, has_numbers, starts_with_text, sound;
    bool splits; /* if only by ending each line */
    bool two_headers;
};

static int split(struct sample *sample, const struct sample_line *line, char separator, struct mcv_error *err)
{
    char *buffer = sample->lines->buffer;
    return mcv_cells_split(&sample->cells, buffer + line->begin, buffer + line->end, separator, err);
}

/* Doubtful cells count as numbers here. */
static enum mcv_value_kind kind_of(const struct mcv_cell *cell)
{
    double value;
    enum mcv_value_kind kind = mcv_value_read(cell->begin, cell->end, &(struct mcv_habits){0}, &value);
    return kind > MCV_VALUE_TEXT ? MCV_VALUE_NUMBER : kind;
}

static bool is_empty(const struct mcv_line *line)
{
    const char *c = line->begin;
    while (c < line->end && strchr(" \t,;\"", *c))
        c++;
    return c == line->end;
}

/* Whether some separator finds a number or a missing value in the line. Returns 1, 0 or -1. */
static int could_be_row(struct sample *sample, const struct sample_line *line, char given, struct mcv_error *err)
{
    const char *separators = given ? (char[]){given, 0} : "\t;, ";
    for (const char *separator = separators; *separator; separator++) {
        if (split(sample, line, *separator, err))
            return -1;
        for (size_t i = 0; i < sample->cells.used; i++)
            if (kind_of(&sample->cells.items[i]) != MCV_VALUE_TEXT)
                return 1;
    }
    return 0;
}

static int gather(struct sample *sample, char separator, struct mcv_error *err)
{
    struct mcv_lines *lines = sample->lines;
    struct mcv_line line;
    bool gap = false;
    while (sample->count < SAMPLE_LINES) {
        if (sample->count) {
            const struct sample_line *last = &sample->items[sample->count - 1];
            if (lines->next > LOOKAHEAD_BYTES && (sample->count > 1 || lines->next - last->end > LOOKAHEAD_BYTES))
                break;
            int row = mcv_lines_ready(lines, 0) ? 0 : could_be_row(sample, last, separator, err);
            if (row < 0)
                return -1;
            if (row && !mcv_lines_ready(lines, PATIENCE_MS))
                break;
        }
        int got = mcv_lines_next(lines, &line, err);
        if (got <= 0)
            return got;
        if (is_empty(&line)) {
            gap = true;
        } else if (!mcv_line_is_comment(line.begin, line.end)) {
            sample->items[sample->count++] =
                (struct sample_line){line.begin - lines->buffer, line.end - lines->buffer, line.number, gap};
            lines->looking_ahead = true;
            gap = false;
        }
    }
    return 0;
}

static bool fits(const struct sample_line *line, size_t width)
{
    return mcv_cells_fit(line->used, line->count, width);
}

/* The width that fits most lines; of equals, that of the later line. */
static int choose_width(struct sample *sample, struct reading *reading, struct mcv_error *err)
{
    for (size_t i = 0; i < sample->count; i++) {
        struct sample_line *line = &sample->items[i];
        if (split(sample, line, reading->separator, err))
            return -1;
        line->used = MCV_MAX(sample->cells.used, 1);
        line->count = sample->cells.count;
    }
    for (size_t i = 0; i < sample->count; i++) {
        size_t width = sample->items[i].used, fitting = 0;
        for (size_t k = 0; k < sample->count && width != reading->width; k++)
            fitting += fits(&sample->items[k], width);
        if (fitting && fitting >= reading->fitting)
            reading->width = width, reading->fitting = fitting;
    }
    return 0;
}

/* The later half of the sample says which columns hold numbers; then each line is held against that. */
static int classify(struct sample *sample, struct reading *reading, struct mcv_error *err)
{
    if (MCV_RESERVE(sample->votes, sample->vote_capacity, reading->width, err))
        return -1;
    memset(sample->votes, 0, reading->width * sizeof *sample->votes);
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = pass ? 0 : sample->count / 2; i < sample->count; i++) {
            struct sample_line *line = &sample->items[i];
            line->numbers = line->texts = line->misplaced = 0;
            if (split(sample, line, reading->separator, err))
                return -1;
            for (size_t k = 0; k < reading->width && fits(line, reading->width); k++) {
                enum mcv_value_kind kind = kind_of(&sample->cells.items[k]);
                line->numbers += kind == MCV_VALUE_NUMBER;
                line->texts += kind == MCV_VALUE_TEXT;
                line->misplaced += kind == MCV_VALUE_TEXT && sample->votes[k] > 0;
                if (!pass) /* a number outweighs a text, which may be a repeated header */
                    sample->votes[k] += 2 * (kind == MCV_VALUE_NUMBER) - (kind == MCV_VALUE_TEXT);
            }
            reading->has_numbers |= line->numbers && !line->misplaced && pass;
        }
    }
    reading->starts_with_text = sample->votes[0] < 0;
    return 0;
}

static bool is_header(const struct sample_line *line)
{
    return line->misplaced && line->texts > line->numbers;
}

static bool same_text(const struct sample *sample, const struct sample_line *a, const struct sample_line *b)
{
    const char *buffer = sample->lines->buffer;
    return a->end - a->begin == b->end - b->begin && !memcmp(buffer + a->begin, buffer + b->begin, a->end - a->begin);
}

/* In one column, two lines of text are a title and a header, or else a header and a bad cell. */
static bool reads_as_title_and_name(const struct sample *sample, const struct sample_line *a,
                                    const struct sample_line *b)
{
    const char *title = sample->lines->buffer + a->begin, *name = sample->lines->buffer + b->begin;
    title += *title == '"';
    name += *name == '"';
    size_t length = strcspn(name, "\n");
    bool has_decimal = false;
    for (size_t i = 1; i + 1 < length; i++)
        has_decimal |=
            name[i - 1] == ' ' && isdigit((unsigned char)name[i]) && name[i + strspn(name + i, "0123456789")] == '.';
    return (!islower((unsigned char)*title) || title[strcspn(title, " =\n")] != '\n') &&
           (isalpha((unsigned char)*name) || *name & 0x80 || strchr("._", *name)) && !has_decimal;
}

static bool supersedes(const struct sample *sample, const struct sample_line *header, const struct sample_line *later,
                       size_t width)
{
    return later->after_gap ||
           (width > 1 ? later->texts >= header->texts : reads_as_title_and_name(sample, header, later));
}

/* The header is the last line of names above the first plain row. Lines above it are titles. */
static void find_header(const struct sample *sample, struct reading *reading)
{
    const struct sample_line *items = sample->items;
    size_t header = sample->count;
    while (!items[reading->body].numbers || items[reading->body].misplaced)
        reading->body++;
    for (size_t i = 0; i < reading->body; i++)
        if (is_header(&items[i]) &&
            (header == sample->count || supersedes(sample, &items[header], &items[i], reading->width)))
            header = i;
    for (size_t i = 0; i < reading->body && header == sample->count; i++)
        if (items[i].misplaced) /* most of the names are numbers */
            header = i;
    reading->has_header = header < sample->count;
    reading->start = reading->has_header ? header : 0;
    if (reading->has_header && header && reading->width > 1 && !items[header].after_gap)
        reading->two_headers = is_header(&items[header - 1]) && items[header - 1].texts == reading->width &&
                               !same_text(sample, &items[header - 1], &items[header]);
}

/* With no numbers to go by, it is the first line that is mostly filled. */
static void find_header_of_text(const struct sample *sample, struct reading *reading)
{
    for (size_t i = sample->count; i-- > 0;) {
        if (fits(&sample->items[i], reading->width))
            reading->body = i;
        if (2 * sample->items[i].texts > reading->width)
            reading->start = i, reading->has_header = true;
    }
}

static int try_separator(struct sample *sample, struct reading *reading, bool titles, struct mcv_error *err)
{
    if (choose_width(sample, reading, err))
        return -1;
    reading->splits = reading->width > 1 ||
                      (sample->items[sample->count - 1].count > 1 && fits(&sample->items[sample->count - 1], 1));
    if (!reading->splits && !sample->lines->separator && reading->separator != MCV_SEPARATOR_NONE)
        return 0;
    if (classify(sample, reading, err))
        return -1;
    (reading->has_numbers ? find_header : find_header_of_text)(sample, reading);
    if (!titles && reading->start) {
        reading->has_header = sample->items[0].texts;
        reading->start = 0;
        reading->two_headers = false;
    }
    reading->start_width = sample->items[reading->start].used;
    reading->sound = fits(&sample->items[reading->start], reading->width);
    return 0;
}

/* The first separator that gives a sound table; failing that the first that splits the rows, for the message. */
static int choose_reading(struct sample *sample, const struct mcv_table_format *format, struct reading *best,
                          struct mcv_error *err)
{
    const char *separators = format->separator ? (char[]){format->separator, 0} : "\t;, \n";
    for (const char *separator = separators; *separator && !best->sound; separator++) {
        struct reading reading = {.separator = *separator};
        if (try_separator(sample, &reading, !format->skip, err))
            return -1;
        bool plausible = reading.splits;
        if (*separator == MCV_SEPARATOR_BLANKS && !reading.has_numbers) /* or is it one column of phrases? */
            plausible = plausible && reading.fitting == sample->count;
        if ((plausible && reading.sound) || (!best->separator && (plausible || !separator[1])))
            *best = reading;
    }
    return 0;
}

static int check_reading(const struct sample *sample, const struct reading *reading, struct mcv_error *err)
{
    const char *name = sample->lines->name;
    unsigned long long number = sample->items[reading->start].number;
    if (reading->width > MCV_MAX_COLUMNS)
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: more than the limit of %d columns", name, number,
                        MCV_MAX_COLUMNS);
    if (reading->two_headers)
        return mcv_fail(err, MCV_BAD_INPUT,
                        "%s:%llu: this line and the one above could each be the header: remove one, or give "
                        "--skip %llu to use this one",
                        name, number, number - 1);
    if (reading->sound)
        return 0;
    const struct sample_line *row = &sample->items[reading->body];
    if (reading->start_width == 1 && reading->width == 2 && reading->separator == ',')
        return mcv_fail(err, MCV_BAD_INPUT,
                        "%s:%llu: 2 cells, but line %llu has 1: give --sep ';' if this is one column with decimal "
                        "commas, or --skip %llu if that line is a title",
                        name, (unsigned long long)row->number, number, number);
    return mcv_fail(err, MCV_BAD_INPUT,
                    "%s:%llu: ragged row: %zu cells, but line %llu has %zu (--skip N passes over a title, and --sep C "
                    "names the separator)",
                    name, (unsigned long long)row->number, reading->width, number, reading->start_width);
}

static void go_back(struct mcv_lines *lines, const struct sample_line *line)
{
    lines->next = line->begin;
    lines->count = line->number - 1;
}

/* Reads through the sample, and further while a doubt is open that a later cell might settle. */
static int learn_habits(struct sample *sample, struct mcv_layout *layout, struct mcv_error *err)
{
    struct mcv_lines *lines = sample->lines;
    struct mcv_habits *habits = &layout->habits;
    bool mark_doubt = false, date_doubt = false, in_header = layout->has_header;
    for (struct mcv_line line;; in_header = false) {
        bool open = (mark_doubt && !habits->decimal_point && !habits->decimal_comma) ||
                    (date_doubt && !habits->day_first && !habits->month_first);
        if (lines->next >= sample->items[sample->count - 1].end &&
            (!open || lines->next > LOOKAHEAD_BYTES || !mcv_lines_ready(lines, PATIENCE_MS)))
            return 0;
        int got = mcv_lines_next(lines, &line, err);
        if (got <= 0)
            return got;
        if (in_header || mcv_line_is_comment(line.begin, line.end))
            continue;
        if (mcv_cells_split(&sample->cells, line.begin, line.end, layout->separator, err))
            return -1;
        for (size_t i = 0; i < sample->cells.used; i++) {
            double value;
            const struct mcv_cell *cell = &sample->cells.items[i];
            enum mcv_value_kind kind = mcv_cell_value(cell, habits, &value);
            mark_doubt |= kind == MCV_VALUE_DOUBTFUL_MARK;
            date_doubt |= kind == MCV_VALUE_DOUBTFUL_DATE;
        }
    }
}

static int adopt(struct mcv_layout *layout, struct sample *sample, const struct reading *reading, bool given,
                 struct mcv_error *err)
{
    struct mcv_lines *lines = sample->lines;
    lines->separator = layout->separator = reading->separator;
    layout->width = reading->width;
    layout->has_header = reading->has_header;
    layout->starts_with_text = reading->starts_with_text;
    layout->habits = (struct mcv_habits){
        .comma_expected = reading->separator == ';' || (given && reading->separator == '\t'),
        .unseparated = reading->separator == MCV_SEPARATOR_NONE,
    };
    mcv_text_clear(&layout->titles);
    mcv_text_char(&layout->titles, '\n');
    for (const struct sample_line *line = sample->items; line < sample->items + reading->start; line++) {
        mcv_text_append(&layout->titles, lines->buffer + line->begin, line->end - line->begin);
        mcv_text_char(&layout->titles, '\n');
    }
    go_back(lines, &sample->items[reading->start]);
    if (learn_habits(sample, layout, err))
        return -1;
    go_back(lines, &sample->items[reading->start]);
    lines->looking_ahead = false;
    return layout->titles.failed ? mcv_fail_memory(err) : 0;
}

int mcv_layout_find(struct mcv_layout *layout, struct mcv_lines *lines, const struct mcv_table_format *format,
                    struct mcv_error *err)
{
    struct sample sample = {lines};
    struct reading reading = {0};
    struct mcv_line line;
    int result = 1;
    lines->separator = format->separator;
    while (lines->count < (uint64_t)format->skip && result > 0)
        result = mcv_lines_next(lines, &line, err);
    if (result < 0 || gather(&sample, format->separator, err))
        result = -1;
    else if (!sample.count)
        result = mcv_fail(err, MCV_BAD_INPUT, "%s: the table is empty", lines->name);
    else
        result = choose_reading(&sample, format, &reading, err) || check_reading(&sample, &reading, err) ||
                 adopt(layout, &sample, &reading, format->separator, err);
    free(sample.cells.items);
    free(sample.votes);
    return result ? -1 : 0;
}
