/* What an unfamiliar table is best drawn as. */
#include <math.h>
#include <string.h>

#include "graph/colour.h"
#include "graph/margin.h"
#include "graph/planning.h"
#include "table/samples.h"

enum { LEAST_DRAWS = 100 };

bool mcv_plan_has_variable(const struct mcv_plan *plan, const struct mcv_field *field)
{
    for (size_t i = 0; i < plan->y_count; i++)
        if (plan->ys[i] == field)
            return true;
    return false;
}

static bool is_names(const struct mcv_field *field)
{
    return field->type == MCV_FIELD_TEXT && !field->objection;
}

static bool has_part(const struct mcv_plan *plan, const struct mcv_field *field)
{
    return field == plan->x || field == plan->colour || field == plan->size || field == plan->panel ||
           field == plan->frames || field == plan->error || field == plan->low || field == plan->high ||
           field == plan->unwanted;
}

/* Whether the values rise, or else fall, from row to row among those of each colour, panel and frame. */
static int is_ordered(const struct mcv_planning *p, const struct mcv_field *field)
{
    struct mcv_field *parts[] = {p->plan->colour, p->plan->panel, p->plan->frames};
    enum { SLOTS = 1024 };
    double last[SLOTS];
    size_t rises = 0, falls = 0;
    for (size_t slot = 0; slot < SLOTS; slot++)
        last[slot] = NAN;
    for (size_t i = 0; i < MCV_COUNT(parts); i++)
        if (parts[i] && i == 0 && mcv_field_variety(p->sheet, parts[i]) > MCV_FEW_VALUES)
            parts[i] = NULL;
        else if (parts[i] && !mcv_groups_of(p->sheet, parts[i], p->err))
            return -1;
    for (size_t row = 0; row < p->sheet->row_count; row++) {
        size_t slot = 0;
        for (size_t i = 0; i < MCV_COUNT(parts); i++)
            slot = parts[i] ? slot * parts[i]->groups->count + parts[i]->groups->codes[row] : slot;
        double value = field->values[row];
        if (slot >= SLOTS || isnan(value))
            continue;
        rises += value > last[slot], falls += value < last[slot];
        if (value == last[slot] || (rises && falls))
            return 0;
        last[slot] = value;
    }
    return rises + falls > 0;
}

/* R and pandas write the rows' numbers in a first column that has no name. */
static bool is_row_index(const struct mcv_sheet *sheet, size_t position)
{
    const double *values = sheet->fields[0]->values;
    bool index = position == 0 && sheet->field_count > 1 && !strcmp(sheet->fields[0]->name, "$1") &&
                 *sheet->fields[1]->name != '$' && sheet->fields[0]->type == MCV_FIELD_NUMBERS;
    for (size_t row = 1; index && row < sheet->row_count; row++)
        index = values[row] == values[0] + (double)row;
    return index;
}

static bool is_free(const struct mcv_planning *p, size_t position)
{
    const struct mcv_field *field = p->sheet->fields[position];
    return !field->derived && !mcv_samples_is_bookkeeping(field->name) && !has_part(p->plan, field) &&
           field->missing < p->sheet->row_count && !is_row_index(p->sheet, position);
}

/* The first column of names that has no part yet, and no more than `most` of them; or NULL. */
static struct mcv_field *spare_names(const struct mcv_planning *p, size_t most)
{
    for (size_t i = 0; i < p->sheet->field_count; i++) {
        struct mcv_field *field = p->sheet->fields[i];
        if (is_names(field) && field->levels.count <= most && is_free(p, i) && !mcv_plan_has_variable(p->plan, field))
            return field;
    }
    return NULL;
}

static void gather_variables(const struct mcv_planning *p, bool margins)
{
    struct mcv_plan *plan = p->plan;
    for (size_t i = 0; i < p->sheet->field_count; i++) {
        struct mcv_field *field = p->sheet->fields[i];
        bool margin = margins && plan->y_count && mcv_is_margin_of(plan->ys[plan->y_count - 1], field);
        if (is_free(p, i) && !is_names(field) && !margin)
            plan->ys[plan->y_count++] = field;
    }
    if (!plan->y_count && (plan->ys[0] = spare_names(p, SIZE_MAX)))
        plan->y_count = 1;
}

struct mcv_field *mcv_plan_take_variable(struct mcv_plan *plan, size_t position)
{
    struct mcv_field *field = plan->ys[position];
    memmove(plan->ys + position, plan->ys + position + 1, (--plan->y_count - position) * sizeof *plan->ys);
    return field;
}

/* Colours by a column that sorts the rows into a few groups. */
static void guess_colour(const struct mcv_planning *p)
{
    struct mcv_plan *plan = p->plan;
    if (plan->colour || plan->kind == MCV_CHART_MATRIX)
        return;
    plan->colour = mcv_sheet_find(p->sheet, ".accepted");
    struct mcv_field *names = spare_names(p, MCV_MIN(p->sheet->row_count / 2, (size_t)MCV_GROUP_COLOURS));
    if (!plan->colour && names && names->levels.count > 1)
        plan->colour = names;
}

bool mcv_plan_has_margin(const struct mcv_planning *p)
{
    struct mcv_margin margins[MCV_MAX_MARGINS];
    return p->plan->y_count && mcv_margins_of(p->sheet, p->plan, p->plan->ys[0], margins);
}

bool mcv_plan_has_shares(const struct mcv_planning *p)
{
    for (size_t row = 0; row < p->sheet->row_count; row++) {
        double sum = 0;
        for (size_t i = 0; i < p->plan->y_count; i++)
            sum += p->plan->ys[i]->values[row] >= 0 ? p->plan->ys[i]->values[row] : NAN;
        if (!(fabs(sum - 1) < 0.03))
            return false;
    }
    return p->plan->y_count > 1;
}

static bool is_sampled(const struct mcv_sheet *sheet)
{
    return sheet->weights || sheet->chains || mcv_sheet_find(sheet, ".accepted");
}

/* Makes x of a column that labels the rows, or that counts or dates them. */
static int guess_x(const struct mcv_planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool labelled = plan->kind == MCV_CHART_BAR || plan->kind == MCV_CHART_INTERVAL || plan->kind == MCV_CHART_MATRIX;
    bool sampled = is_sampled(p->sheet);
    struct mcv_field *names = spare_names(p, SIZE_MAX);
    bool unique = names && names->levels.count == p->sheet->row_count;
    if (names && (labelled || (!plan->kind && unique &&
                               (p->sheet->row_count <= 60 || plan->y_count == 1 || mcv_plan_has_shares(p))))) {
        plan->x = names;
        return 0;
    }
    guess_colour(p);
    for (size_t i = 0; i < p->sheet->field_count && !sampled && plan->kind != MCV_CHART_MATRIX; i++) {
        struct mcv_field *field = p->sheet->fields[i];
        if (!is_free(p, i) || is_names(field))
            continue;
        bool taken = mcv_plan_has_variable(plan, field), first = taken && field == plan->ys[0];
        if (taken && (p->chosen_ys || plan->y_count < 2))
            return 0;
        int ordered = field->type == MCV_FIELD_DATES || (labelled && first) ? 1 : is_ordered(p, field);
        if (ordered > 0)
            plan->x = first ? mcv_plan_take_variable(plan, 0) : field;
        return ordered < 0 ? -1 : 0;
    }
    return 0;
}

static int guess_kind(const struct mcv_planning *p)
{
    const struct mcv_plan *plan = p->plan;
    bool curves = p->request->curves.count;
    bool filtered = mcv_sheet_find(p->sheet, ".ess"); /* one state against another is a path */
    if (plan->pixels && plan->y_count + !!plan->x > 1)
        return filtered ? MCV_CHART_TRACE : MCV_CHART_SCATTER;
    if (!plan->x) {
        if (p->sheet->row_count == 1 && plan->y_count > 1)
            return MCV_CHART_MATRIX;
        if (p->sheet->chains && !curves && !p->sheet->weights)
            return MCV_CHART_TRACE;
        if (mcv_plan_has_margin(p))
            return MCV_CHART_LINE;
        if (curves && (p->sheet->chains || plan->y_count > 2))
            return MCV_CHART_HIST;
        return plan->y_count == 1 ? MCV_CHART_HIST : plan->y_count == 2 ? MCV_CHART_SCATTER : MCV_CHART_PAIRS;
    }
    if (!plan->y_count)
        return MCV_CHART_HIST;
    if (is_names(plan->x)) {
        size_t colours = plan->colour && is_names(plan->colour) ? plan->colour->levels.count : 1;
        bool repeated = !plan->panel && !plan->frames && plan->x->levels.count * colours < p->sheet->row_count;
        return mcv_plan_has_margin(p) ? MCV_CHART_INTERVAL : repeated ? MCV_CHART_SCATTER : MCV_CHART_BAR;
    }
    if (p->sheet->chains && plan->x == mcv_sheet_find(p->sheet, ".iteration"))
        return MCV_CHART_TRACE;
    int ordered = is_ordered(p, plan->x);
    if (ordered < 0)
        return -1;
    if (!ordered && filtered)
        return MCV_CHART_TRACE;
    bool shaded = plan->colour && !is_names(plan->colour) && mcv_field_variety(p->sheet, plan->colour) > MCV_FEW_VALUES;
    bool joined = mcv_plan_has_margin(p) || (ordered && !curves && !p->sheet->weights);
    return joined && !shaded && !plan->size ? MCV_CHART_LINE : MCV_CHART_SCATTER;
}

int mcv_plan_guess(const struct mcv_planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool alone = plan->x && (!plan->kind || plan->kind == MCV_CHART_HIST) && !plan->pixels; /* -x by itself */
    bool along = !plan->kind || plan->kind == MCV_CHART_LINE || plan->kind >= MCV_CHART_BAR;
    bool gathered = !plan->y_count && !alone;
    if (gathered)
        gather_variables(p, !is_sampled(p->sheet));
    struct mcv_field *x = mcv_sheet_find(p->sheet, "x"), *y = mcv_sheet_find(p->sheet, "y");
    if (plan->pixels && !p->chosen_ys && !plan->x && x && y && plan->kind != MCV_CHART_HIST)
        plan->x = x, plan->ys[0] = y, plan->y_count = 1;
    if (!plan->x && along && !plan->pixels && guess_x(p))
        return -1;
    /* Many rows in no order are draws, in which sd or upper is a variable like any other. */
    bool drawn = !along || (!plan->kind && p->sheet->row_count >= LEAST_DRAWS);
    if (gathered && drawn && !plan->x && !plan->error && !plan->low) {
        plan->y_count = 0;
        plan->certain = true;
        gather_variables(p, false);
    }
    guess_colour(p);
    /* Groups of a single variable are compared along an axis. */
    if (!plan->kind && !plan->x && plan->y_count == 1 && !p->request->colour && !p->request->curves.count &&
        plan->colour && is_names(plan->colour) && !is_names(plan->ys[0]) && !p->sheet->chains)
        plan->x = plan->colour, plan->colour = NULL;
    int kind = plan->kind ? (int)plan->kind : guess_kind(p);
    plan->kind = kind < 0 ? MCV_CHART_AUTO : kind;
    return kind < 0 ? -1 : 0;
}
