#include "graph/plan.h"

#include <math.h>
#include <string.h>

#include "graph/colour.h"
#include "graph/planning.h"
#include "graph/spread.h"

struct mcv_field *mcv_field_companion(const struct mcv_sheet *sheet, const struct mcv_field *field, const char *suffix)
{
    size_t length = strlen(field->name);
    for (size_t i = 0; i < sheet->field_count; i++) {
        const char *name = sheet->fields[i]->name;
        if (!strncmp(name, field->name, length) && !strcmp(name + length, suffix))
            return sheet->fields[i];
    }
    return NULL;
}

/* Whether one axis would show each variable at no less than a quarter of its own. */
static int are_comparable(const struct mcv_planning *p)
{
    const struct mcv_plan *plan = p->plan;
    double least = INFINITY, most = -INFINITY, narrowest = INFINITY;
    for (size_t i = 0; i < plan->y_count; i++) {
        const struct mcv_spread *spread = mcv_spread_of(p->sheet, plan->ys[i], false, p->err);
        if (!spread)
            return -1;
        double low = plan->kind == MCV_CHART_BAR ? fmin(spread->least, 0) : spread->least;
        least = fmin(least, low), most = fmax(most, spread->most), narrowest = fmin(narrowest, spread->most - low);
    }
    return narrowest >= (most - least) / 4;
}

static int arrange_variables(const struct mcv_planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool overlaid = plan->kind == MCV_CHART_LINE || plan->kind == MCV_CHART_BAR || plan->kind == MCV_CHART_SCATTER;
    plan->stacked |= plan->kind == MCV_CHART_BAR && mcv_plan_has_shares(p);
    if (plan->kind == MCV_CHART_HIST && plan->colour && plan->colour == mcv_sheet_find(p->sheet, ".accepted"))
        plan->stacked = true;
    if (plan->y_count < 2 || plan->apart || (plan->stacked && plan->kind == MCV_CHART_BAR))
        return 0;
    int together = !plan->colour && !p->request->counts;
    for (size_t i = 0; i < plan->y_count; i++)
        together &= plan->ys[i]->type == plan->ys[0]->type && plan->ys[i]->type != MCV_FIELD_TEXT;
    if (together && !p->chosen_ys && plan->kind != MCV_CHART_INTERVAL)
        together = overlaid && !mcv_plan_has_margin(p) ? are_comparable(p) : 0;
    plan->apart = !together || plan->y_count > MCV_GROUP_COLOURS;
    return together < 0 ? -1 : 0;
}

/* A picture has room for only so many panels. */
static void limit_variables(const struct mcv_planning *p)
{
    struct mcv_plan *plan = p->plan;
    size_t most = plan->kind == MCV_CHART_PAIRS ? 8 : plan->kind == MCV_CHART_HIST ? 16 : 8;
    if (p->chosen_ys)
        most = plan->kind == MCV_CHART_PAIRS ? 16 : 64;
    if (plan->kind == MCV_CHART_MATRIX || (plan->stacked && plan->kind == MCV_CHART_BAR) || plan->y_count <= most)
        return;
    mcv_note(p->job, MCV_NOTE_WARNING, "only the first %zu of %zu variables are drawn; name others with -y", most,
             plan->y_count);
    plan->y_count = most;
}

static int complete(const struct mcv_planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool positions = plan->kind == MCV_CHART_SCATTER || (plan->kind == MCV_CHART_TRACE && plan->pixels);
    if (plan->x && (plan->kind == MCV_CHART_HIST || plan->kind == MCV_CHART_PAIRS) &&
        !mcv_plan_has_variable(plan, plan->x)) {
        memmove(plan->ys + 1, plan->ys, plan->y_count++ * sizeof *plan->ys);
        plan->ys[0] = plan->x;
    }
    if (plan->kind == MCV_CHART_HIST || plan->kind == MCV_CHART_PAIRS)
        plan->x = NULL, plan->pixels = false;
    if (!plan->y_count)
        return mcv_fail(p->err, MCV_BAD_INPUT, "%s: has no column to draw", p->sheet->source);
    if (positions && !plan->x && plan->y_count > 1)
        plan->x = mcv_plan_take_variable(plan, 0);
    if (positions && plan->pixels)
        plan->y_count = 1;
    if (plan->kind == MCV_CHART_TRACE && !plan->colour)
        plan->colour = p->sheet->chains;
    if (plan->kind == MCV_CHART_TRACE && !plan->x && p->sheet->chains)
        plan->x = mcv_sheet_find(p->sheet, ".iteration");
    bool needs_x = plan->kind != MCV_CHART_HIST && plan->kind != MCV_CHART_PAIRS && plan->kind != MCV_CHART_TRACE;
    if (!plan->x && needs_x && !(plan->x = mcv_sheet_row_numbers(p->sheet, p->err)))
        return -1;
    limit_variables(p);
    return arrange_variables(p);
}

/* A column with a stray word among its numbers may label things, but is no measurement. */
static int check_field(const struct mcv_planning *p, const struct mcv_field *field, bool labels, bool numbers)
{
    if (!field)
        return 0;
    if (field->objection && !(labels && field->type == MCV_FIELD_TEXT))
        return mcv_fail(p->err, MCV_BAD_INPUT, "%s", field->objection);
    if (numbers && field->type == MCV_FIELD_TEXT)
        return mcv_fail(p->err, MCV_BAD_INPUT, "%s: column %s holds text, where numbers are needed", p->sheet->source,
                        field->name);
    if (!labels && field->missing == p->sheet->row_count)
        return mcv_fail(p->err, MCV_BAD_INPUT, "%s: column %s has no values", p->sheet->source, field->name);
    if (!labels && field->missing && p->plan->kind != MCV_CHART_RECALL)
        mcv_note(p->job, MCV_NOTE_WARNING, "%s is missing in %zu of %zu rows", field->name, field->missing,
                 p->sheet->row_count);
    return 0;
}

static int check(const struct mcv_planning *p)
{
    const struct mcv_plan *plan = p->plan;
    bool lengths = plan->kind == MCV_CHART_BAR || plan->kind == MCV_CHART_INTERVAL;
    bool listing = plan->kind == MCV_CHART_MATRIX && !strcmp(plan->x->name, "property");
    for (size_t i = 0; i < plan->y_count; i++)
        if (check_field(p, plan->ys[i], listing, lengths || plan->kind > MCV_CHART_CURVE))
            return -1;
    if (p->request->over && plan->kind != MCV_CHART_SCATTER && plan->kind != MCV_CHART_TRACE &&
        plan->kind != MCV_CHART_LINE && plan->kind != MCV_CHART_TRACKS)
        return mcv_fail(p->err, MCV_BAD_USAGE, "--over is for points and lines, whose x and y are pixels");
    if (p->request->curves.count && (lengths || plan->kind == MCV_CHART_MATRIX || plan->kind == MCV_CHART_PAIRS))
        return mcv_fail(p->err, MCV_BAD_USAGE, "--curve is for histograms, points and lines: name a column with -x");
    if (plan->size && plan->kind != MCV_CHART_SCATTER && plan->kind != MCV_CHART_PAIRS)
        return mcv_fail(p->err, MCV_BAD_USAGE, "--size is for points: name their columns with -x and -y");
    return check_field(p, plan->x, lengths || plan->kind == MCV_CHART_MATRIX, plan->kind > MCV_CHART_CURVE) ||
                   check_field(p, plan->colour, true, false) || check_field(p, plan->panel, true, false) ||
                   check_field(p, plan->frames, true, false) || check_field(p, plan->size, false, true) ||
                   check_field(p, plan->error, false, true) || check_field(p, plan->low, false, true) ||
                   check_field(p, plan->high, false, true)
               ? -1
               : 0;
}

int mcv_plan_make(struct mcv_plan *plan, struct mcv_sheet *sheet, const struct mcv_chart_request *request,
                  struct mcv_job *job, struct mcv_error *err)
{
    struct mcv_planning p = {plan, sheet, request, job, err};
    if (!(plan->ys = mcv_pool_alloc(&sheet->pool, sheet->field_count + 2, sizeof *plan->ys, err)) || mcv_plan_start(&p))
        return -1;
    bool recognised = plan->y_count;
    return mcv_plan_apply_request(&p) || (!recognised && mcv_plan_guess(&p)) || complete(&p) || check(&p) ? -1 : 0;
}
