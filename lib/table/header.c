/* Which of a table's first lines is its header. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "table/survey.h"

static bool is_header(const struct mcv_survey_line *line)
{
    return line->misplaced && line->texts > line->numbers;
}

/* In one column, two lines of text are a title and a header, or else a header and a bad cell. */
static bool reads_as_title_and_name(const struct mcv_survey *survey, const struct mcv_survey_line *a,
                                    const struct mcv_survey_line *b)
{
    const char *title = survey->lines->buffer + a->begin, *name = survey->lines->buffer + b->begin;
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

static bool supersedes(const struct mcv_survey *survey, const struct mcv_survey_line *header,
                       const struct mcv_survey_line *later, size_t width)
{
    return later->after_gap ||
           (width > 1 ? later->texts >= header->texts : reads_as_title_and_name(survey, header, later));
}

/* The header is the last line of names above the first plain row. Lines above it are titles. */
static void find_above_numbers(const struct mcv_survey *survey, struct mcv_reading *reading)
{
    const struct mcv_survey_line *items = survey->items;
    size_t header = survey->count;
    while (!items[reading->body].numbers || items[reading->body].misplaced)
        reading->body++;
    for (size_t i = 0; i < reading->body; i++)
        if (is_header(&items[i]) &&
            (header == survey->count || supersedes(survey, &items[header], &items[i], reading->width)))
            header = i;
    for (size_t i = 0; i < reading->body && header == survey->count; i++) {
        const char *text = survey->lines->buffer + items[i].begin;
        if (items[i].misplaced && !memchr(text, '#', items[i].end - items[i].begin)) { /* most names are numbers */
            header = i;
            reading->odd_header = !isalpha((unsigned char)text[*text == '"']);
        }
    }
    reading->header.present = header < survey->count;
    reading->start = reading->header.present ? header : 0;
    if (reading->header.present && header && reading->width > 1 && !items[header].after_gap)
        reading->two_headers = is_header(&items[header - 1]) && items[header - 1].texts == reading->width &&
                               !mcv_survey_same(survey, header - 1, header);
}

/* With no numbers to go by, it is the first line that is mostly filled. */
static void find_above_text(const struct mcv_survey *survey, struct mcv_reading *reading)
{
    for (size_t i = survey->count; i-- > 0;) {
        if (mcv_survey_fits(&survey->items[i], reading->width))
            reading->body = i;
        if (2 * survey->items[i].texts > reading->width)
            reading->start = i, reading->header.present = true;
    }
}

/* A word such as m could as well be a name, or a bad cell, so it counts only beside others. */
static bool is_unit(const struct mcv_cell *cell, bool alone)
{
    static const char *const signs[] = {"$", "%", "€", "£", "¥", "°", "°C", "°F"};
    static const char *const words[] = {"m",   "cm",  "mm",   "km",    "g",     "kg",   "mg", "s",   "ms",
                                        "sec", "min", "h",    "l",     "ml",    "K",    "Pa", "kPa", "hPa",
                                        "V",   "mV",  "W",    "kW",    "kWh",   "Hz",   "m2", "m3",  "USD",
                                        "EUR", "GBP", "days", "years", "count", "units"};
    size_t length = cell->end - cell->begin;
    if (length > 2 && ((*cell->begin == '[' && cell->end[-1] == ']') || (*cell->begin == '(' && cell->end[-1] == ')')))
        return true;
    for (size_t i = 0; i < MCV_COUNT(signs) + (alone ? 0 : MCV_COUNT(words)); i++) {
        const char *unit = i < MCV_COUNT(signs) ? signs[i] : words[i - MCV_COUNT(signs)];
        if (strlen(unit) == length && !memcmp(unit, cell->begin, length))
            return true;
    }
    return !alone && length <= 8 && *cell->begin != '#' && memchr(cell->begin, '/', length);
}

/* Whether the line holds units and dashes, and nothing else. Returns 1, 0 or -1. */
static int holds_units(struct mcv_survey *survey, const struct mcv_reading *reading, size_t index,
                       struct mcv_error *err)
{
    const struct mcv_survey_line *line = &survey->items[index];
    if (index >= reading->body || line->numbers || !line->misplaced)
        return 0;
    if (mcv_survey_split(survey, index, reading->separator, err))
        return -1;
    size_t units = 0, dashes = 0;
    for (const struct mcv_cell *cell = survey->cells.items; cell < survey->cells.items + survey->cells.used; cell++) {
        units += !mcv_value_is_missing(cell->begin, cell->end) && is_unit(cell, reading->width == 1);
        dashes += cell->end - cell->begin == 1 && *cell->begin == '-';
    }
    return (units || reading->width > 1) && units + dashes == line->texts;
}

static int find_units(struct mcv_survey *survey, struct mcv_reading *reading, struct mcv_error *err)
{
    size_t start = reading->start - (reading->two_headers || (reading->start && reading->width == 1));
    int found = holds_units(survey, reading, start + 1, err);
    if (found > 0) {
        reading->start = start;
        reading->header.has_units = true;
        reading->two_headers = false;
    }
    return found < 0 ? -1 : 0;
}

/* R leaves out the cell above its row names, which are quoted or count the rows. So do R and pandas on the screen,
 * where that place is blank. Returns 1, 0 or -1. */
static int lacks_first_cell(struct mcv_survey *survey, const struct mcv_reading *reading, struct mcv_error *err)
{
    size_t header = reading->body - 1, quoted = 0, counting = 0, indented = 0, rows = 0;
    const char *buffer = survey->lines->buffer;
    if (!reading->body || survey->items[header].used + 1 != reading->width)
        return 0;
    if (mcv_survey_split(survey, header, reading->separator, err))
        return -1;
    size_t indent = strspn(buffer + survey->items[header].begin, " ");
    double value;
    for (size_t k = 0; k < survey->cells.used && !indent; k++)
        if (!survey->cells.items[k].quoted && mcv_survey_cell(survey, k, &value) != MCV_VALUE_TEXT)
            return 0;
    for (size_t i = reading->body; i < survey->count && mcv_survey_fits(&survey->items[i], reading->width); i++) {
        if (mcv_survey_split(survey, i, reading->separator, err))
            return -1;
        mcv_survey_cell(survey, 0, &value);
        counting += value == ++rows;
        quoted += survey->cells.items->quoted;
        indented += (size_t)(survey->cells.items->end - buffer) - survey->items[i].begin < indent;
    }
    return quoted == rows || (reading->separator == MCV_SEPARATOR_BLANKS && indented == rows) ||
           (reading->separator == '\t' && counting == rows && rows > 2);
}

/* Whether the cells from `first` on are whole numbers that rise in equal steps. */
static bool counts_up(const struct mcv_survey *survey, size_t first, size_t width, double *from, double *step)
{
    double value;
    mcv_survey_cell(survey, first, from);
    mcv_survey_cell(survey, first + 1, &value);
    *step = value - *from;
    for (size_t k = first; k < width; k++)
        if (mcv_survey_cell(survey, k, &value) != MCV_VALUE_NUMBER || value != floor(value) ||
            value != *from + *step * (double)(k - first))
            return false;
    return *step >= 1;
}

/* pandas numbers the columns of an array, and a wide table has one for each year. Such a line is a header if the rows
 * below are quite unlike it. Returns 1, 0 or -1. */
static int is_numbered(struct mcv_survey *survey, const struct mcv_reading *reading, struct mcv_error *err)
{
    double from, step, value;
    if (mcv_survey_split(survey, reading->body, reading->separator, err))
        return -1;
    /* The second is the table of areas of classes that have only numbers. */
    bool corner = mcv_cell_is_name(survey->cells.items, "") || mcv_cell_is_name(survey->cells.items, "file");
    size_t first = mcv_survey_cell(survey, 0, &value) != MCV_VALUE_NUMBER, names = reading->width - first;
    if (names < 2 || !counts_up(survey, first, reading->width, &from, &step))
        return 0;
    bool years = first && from >= 1800 && from <= 2100 && step <= 10;
    bool indices = step == 1 && (from == 0 || from == (double)first) &&
                   (corner || (names > 2 && (first || reading->separator != MCV_SEPARATOR_BLANKS)));
    if (!years && !indices)
        return 0;
    size_t alike = 0, cells = 0;
    for (size_t i = reading->body + 1; i < survey->count; i++) {
        if (mcv_survey_same(survey, i, reading->body))
            continue;
        if (mcv_survey_split(survey, i, reading->separator, err))
            return -1;
        corner &= survey->cells.items->begin < survey->cells.items->end;
        for (size_t k = first; k < MCV_MIN(reading->width, survey->cells.used); k++, cells++) {
            mcv_survey_cell(survey, k, &value);
            alike += value == floor(value) && (!years || fabs(value - from) < 300);
        }
    }
    return corner ? cells > 0 : cells >= 2 * names && (years ? 2 : 10) * alike < cells;
}

/* Where no line above the rows has names in columns of numbers. */
static int find_unusual(struct mcv_survey *survey, struct mcv_reading *reading, struct mcv_error *err)
{
    int lacking = lacks_first_cell(survey, reading, err);
    int numbered = lacking ? 0 : is_numbered(survey, reading, err);
    if (lacking < 0 || numbered < 0)
        return -1;
    if (lacking || numbered) {
        reading->header = (struct mcv_header_form){true, numbered, lacking};
        reading->start = reading->body - lacking;
    }
    return 0;
}

int mcv_survey_find_header(struct mcv_survey *survey, struct mcv_reading *reading, bool titles, struct mcv_error *err)
{
    (reading->has_numbers ? find_above_numbers : find_above_text)(survey, reading);
    if (!titles && reading->start) {
        reading->header.present = survey->items[0].texts;
        reading->start = 0;
        reading->two_headers = false;
    }
    if (reading->has_numbers && (reading->header.present ? find_units : find_unusual)(survey, reading, err))
        return -1;
    reading->start_width = survey->items[reading->start].used;
    reading->sound = reading->header.lacks_first || mcv_survey_fits(&survey->items[reading->start], reading->width);
    return 0;
}
