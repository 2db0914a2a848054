/* Which separator makes the best table of the first lines. */
#include "base/memory.h"
#include "table/survey.h"

/* The width that fits most lines; of equals, that of the later line. */
static int choose_width(struct mcv_survey *survey, struct mcv_reading *reading, struct mcv_error *err)
{
    for (size_t i = 0; i < survey->count; i++) {
        struct mcv_survey_line *line = &survey->items[i];
        if (mcv_survey_split(survey, i, reading->separator, err))
            return -1;
        line->used = MCV_MAX(survey->cells.used, 1);
        line->count = survey->cells.count;
    }
    for (size_t i = 0; i < survey->count; i++) {
        size_t width = survey->items[i].used, fitting = 0;
        for (size_t k = 0; k < survey->count && width != reading->width; k++)
            fitting += mcv_survey_fits(&survey->items[k], width);
        if (fitting && fitting >= reading->fitting)
            reading->width = width, reading->fitting = fitting;
    }
    return 0;
}

/* Whether the line may start the table, and alone has this sign: then 5%, 95% and $1 are names. */
static bool alone_has(const struct mcv_survey *survey, const struct mcv_reading *reading, size_t index, char sign)
{
    const struct mcv_survey_line *items = survey->items;
    if (index + 1 == survey->count ||
        (index && !items[index].after_gap && mcv_survey_fits(&items[index - 1], reading->width)))
        return false;
    for (size_t i = index; i < survey->count; i++)
        if (!memchr(survey->lines->buffer + items[i].begin, sign, items[i].end - items[i].begin) ==
            mcv_survey_same(survey, i, index))
            return false;
    return true;
}

/* Counts the kinds of cell in a line. If it `votes`, they count for their columns too. */
static int count_kinds(struct mcv_survey *survey, const struct mcv_reading *reading, size_t index, bool votes,
                       struct mcv_error *err)
{
    struct mcv_survey_line *line = &survey->items[index];
    line->numbers = line->texts = line->misplaced = 0;
    if (mcv_survey_split(survey, index, reading->separator, err))
        return -1;
    bool names = alone_has(survey, reading, index, '%') || alone_has(survey, reading, index, '$');
    for (size_t k = 0; k < reading->width && mcv_survey_fits(line, reading->width); k++) {
        const struct mcv_cell *cell = &survey->cells.items[k];
        bool name = names && cell->begin < cell->end && (*cell->begin == '$' || cell->end[-1] == '%');
        enum mcv_value_kind kind = name ? MCV_VALUE_TEXT : mcv_survey_cell(survey, k, &(double){0});
        line->numbers += kind == MCV_VALUE_NUMBER;
        line->texts += kind == MCV_VALUE_TEXT;
        line->misplaced += kind == MCV_VALUE_TEXT && survey->votes[k] > 0;
        if (votes) /* a number outweighs a text, which may be a header or a bad cell */
            survey->votes[k] += 2 * (kind == MCV_VALUE_NUMBER) - (kind == MCV_VALUE_TEXT);
    }
    return 0;
}

/* Whether the line is a later file's copy of the lines of names at the top. */
static bool repeats_top(const struct mcv_survey *survey, size_t index)
{
    for (size_t i = 0; i < index && !survey->items[i].numbers; i++)
        if (mcv_survey_same(survey, i, index))
            return true;
    return false;
}

/* The later half of the survey says which columns hold numbers; then each line is held against that. */
static int classify(struct mcv_survey *survey, struct mcv_reading *reading, struct mcv_error *err)
{
    if (MCV_RESERVE(survey->votes, survey->vote_capacity, reading->width, err))
        return -1;
    memset(survey->votes, 0, reading->width * sizeof *survey->votes);
    for (size_t i = 0; i < survey->count; i++) {
        bool votes = i >= survey->count / 2 && (reading->width == 1 || !repeats_top(survey, i));
        if (count_kinds(survey, reading, i, votes, err))
            return -1;
    }
    for (size_t i = 0; i < survey->count; i++) {
        if (survey->items[i].texts && count_kinds(survey, reading, i, false, err))
            return -1;
        reading->has_numbers |= survey->items[i].numbers && !survey->items[i].misplaced;
    }
    return 0;
}

static int try_separator(struct mcv_survey *survey, struct mcv_reading *reading, bool titles, struct mcv_error *err)
{
    if (choose_width(survey, reading, err))
        return -1;
    reading->splits = reading->width > 1 || (survey->items[survey->count - 1].count > 1 &&
                                             mcv_survey_fits(&survey->items[survey->count - 1], 1));
    if (!reading->splits && !survey->lines->separator && reading->separator != MCV_SEPARATOR_NONE)
        return 0;
    return classify(survey, reading, err) ? -1 : mcv_survey_find_header(survey, reading, titles, err);
}

/* As in R's "[,1] [,2]", and in "1,5 2,5". */
static bool commas_are_inside_cells(const struct mcv_survey *survey)
{
    const char *c = survey->lines->buffer + survey->items->begin;
    c += strspn(c, " ");
    size_t first = strspn(c, "-0123456789,"), length = strspn(c, "-0123456789, ");
    return !strncmp(c, "[,1]", 4) ||
           (c[length] == '\n' && memchr(c, ',', first) && c[first] == ' ' && !memmem(c, length, ", ", 2) &&
            !memmem(c, length, " ,", 2) && c[length - 1] != ' ');
}

int mcv_survey_choose(struct mcv_survey *survey, bool titles, struct mcv_reading *best, struct mcv_error *err)
{
    char given = survey->lines->separator;
    const char *separators = given ? (char[]){given, 0} : commas_are_inside_cells(survey) ? "\t; \r\n" : "\t;,| \r\n";
    for (const char *separator = separators; *separator && !best->sound; separator++) {
        struct mcv_reading reading = {.separator = *separator};
        if (try_separator(survey, &reading, titles, err))
            return -1;
        bool plausible = reading.splits;
        if (strchr(" \r|", *separator) && !reading.has_numbers) /* or is it one column of phrases? */
            plausible = plausible && reading.fitting == survey->count;
        if ((plausible && reading.sound) || (!best->separator && (plausible || !separator[1])))
            *best = reading;
    }
    return 0;
}
