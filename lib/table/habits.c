/* What a table's first rows show of its decimal mark and its order of day and month. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "table/survey.h"

/* Of one column. */
struct sizes {
    size_t hundreds; /* cells such as 963 */
    size_t marked;   /* cells such as 1,120 and 1.120 */
    char mark;
};

struct learning {
    struct mcv_habits *habits;
    struct sizes *columns;
    bool mark_doubt, date_doubt;
};

static bool knows_mark(const struct mcv_habits *habits)
{
    return habits->decimal_point || habits->decimal_comma;
}

static void learn_cell(struct learning *learning, const struct mcv_cell *cell, struct sizes *sizes)
{
    double value;
    enum mcv_value_kind kind = mcv_cell_value(cell, learning->habits, &value);
    learning->mark_doubt |= kind == MCV_VALUE_DOUBTFUL_MARK;
    learning->date_doubt |= kind == MCV_VALUE_DOUBTFUL_DATE;
    size_t length = cell->end - cell->begin - (*cell->begin == '-');
    sizes->hundreds += length == 3 && fabs(value) >= 100;
    if (length >= 5 && length <= 7 && strchr(".,", cell->end[-4]) &&
        (kind == MCV_VALUE_NUMBER || kind == MCV_VALUE_DOUBTFUL_MARK))
        sizes->marked += length < 7, sizes->mark = cell->end[-4];
}

/* With no other clue, a column that runs 1.120, 963, 1.210, 1.160 is in the thousands. Where commas or blanks separate,
 * a point never groups. */
static void judge_by_size(const struct mcv_survey *survey, const struct mcv_reading *reading, struct learning *learning)
{
    for (size_t i = 0; i < reading->width && !knows_mark(learning->habits); i++) {
        const struct sizes *sizes = &learning->columns[i];
        if (sizes->marked < 3 || !sizes->hundreds || (sizes->mark == '.' && !strchr(";\t", reading->separator)))
            continue;
        *(sizes->mark == '.' ? &learning->habits->decimal_comma : &learning->habits->decimal_point) = true;
        mcv_note(survey->lines->job, MCV_NOTE_WARNING, "%s: by the sizes in column %zu, 1%c234 is taken for 1234",
                 survey->lines->name, i + 1, sizes->mark);
    }
}

static int learn_rows(struct mcv_survey *survey, const struct mcv_reading *reading, struct learning *learning,
                      struct mcv_error *err)
{
    struct mcv_lines *lines = survey->lines;
    const struct mcv_habits *habits = learning->habits;
    struct mcv_line line;
    for (bool in_header = reading->header.present;; in_header = false) {
        bool open = (learning->mark_doubt && !knows_mark(habits)) ||
                    (learning->date_doubt && !habits->day_first && !habits->month_first);
        if (lines->next >= survey->items[survey->count - 1].end &&
            (!open || lines->next > MCV_LOOKAHEAD_BYTES || !mcv_lines_ready(lines, MCV_PATIENCE_MS)))
            return 0;
        int got = mcv_lines_next(lines, &line, err);
        if (got <= 0)
            return got;
        if (in_header || mcv_line_is_comment(line.begin, line.end))
            continue;
        if (mcv_cells_split(&survey->cells, line.begin, line.end, reading->separator, err))
            return -1;
        for (size_t i = 0; i < MCV_MIN(survey->cells.used, reading->width); i++)
            learn_cell(learning, &survey->cells.items[i], &learning->columns[i]);
    }
}

int mcv_survey_habits(struct mcv_survey *survey, const struct mcv_reading *reading, struct mcv_habits *habits,
                      struct mcv_error *err)
{
    struct learning learning = {habits, mcv_alloc(reading->width, sizeof *learning.columns, err)};
    int result = learning.columns ? learn_rows(survey, reading, &learning, err) : -1;
    if (!result && !survey->separator_given)
        judge_by_size(survey, reading, &learning);
    /* Points that were read as decimal marks, with nothing against it, settle the matter. */
    for (size_t i = 0; !result && i < reading->width && !knows_mark(habits) && !learning.mark_doubt; i++)
        habits->decimal_point = !habits->comma_expected && learning.columns[i].mark == '.';
    free(learning.columns);
    return result;
}
