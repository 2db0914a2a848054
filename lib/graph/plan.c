#include "graph/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "graph/colour.h"
#include "graph/groups.h"
#include "graph/margin.h"
#include "graph/spread.h"
#include "table/samples.h"

struct planning {
    struct mcv_plan *plan;
    struct mcv_sheet *sheet;
    const struct mcv_chart_request *request;
    struct mcv_job *job;
    struct mcv_error *err;
    bool chosen_ys; /* by the user */
};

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

/* The exact match, else the only one that differs in case alone. */
static struct mcv_field *match(const struct mcv_sheet *sheet, const char *name)
{
    struct mcv_field *found = mcv_sheet_find(sheet, name), *alike = NULL;
    size_t count = 0;
    for (size_t i = 0; !found && i < sheet->field_count; i++)
        if (!sheet->fields[i]->derived && !strcasecmp(sheet->fields[i]->name, name))
            alike = sheet->fields[i], count++;
    return found ? found : count == 1 ? alike : NULL;
}

/* Leaves the field alone if there is no name. */
static int look_up(const struct planning *p, const char *name, struct mcv_field **field)
{
    if (!name || (*field = match(p->sheet, name)))
        return 0;
    if (!strcmp(name, ".row"))
        return (*field = mcv_sheet_row_numbers(p->sheet, p->err)) ? 0 : -1;
    struct mcv_suggestion suggestion = {name};
    for (size_t i = 0; i < p->sheet->field_count; i++)
        if (!p->sheet->fields[i]->derived)
            mcv_suggest(&suggestion, p->sheet->fields[i]->name);
    if (suggestion.best)
        return mcv_fail(p->err, MCV_BAD_USAGE, "%s: has no column '%s'; did you mean '%s'?", p->sheet->source, name,
                        suggestion.best);
    return mcv_fail(p->err, MCV_BAD_USAGE, "%s: has no column '%s'", p->sheet->source, name);
}

static bool is_variable(const struct mcv_plan *plan, const struct mcv_field *field)
{
    for (size_t i = 0; i < plan->y_count; i++)
        if (plan->ys[i] == field)
            return true;
    return false;
}

static void add_variable(struct mcv_plan *plan, struct mcv_field *field)
{
    if (!field->named)
        plan->ys[plan->y_count++] = field;
    field->named = true;
}

/* Adds the column of this name, or the elements of the vector. */
static int add_named(const struct planning *p, const char *name)
{
    size_t length = strlen(name), elements = 0;
    struct mcv_field *field = match(p->sheet, name);
    for (size_t i = 0; !field && i < p->sheet->field_count; i++)
        if (!strncmp(p->sheet->fields[i]->name, name, length) && p->sheet->fields[i]->name[length] == '[')
            add_variable(p->plan, p->sheet->fields[i]), elements++;
    if (!elements && look_up(p, name, &field))
        return -1;
    if (field)
        add_variable(p->plan, field);
    return 0;
}

/* Cuts the list at its first comma outside brackets, and returns the rest or NULL. A column's whole name is no list. */
static char *cut_list(const struct mcv_sheet *sheet, char *list)
{
    if (match(sheet, list))
        return NULL;
    for (int depth = 0; *list; list++) {
        depth += !!strchr("[(", *list) - !!strchr("])", *list);
        if (*list == ',' && depth <= 0) {
            *list = '\0';
            return list + 1;
        }
    }
    return NULL;
}

static char *copy_of(const struct planning *p, const char *text)
{
    return mcv_pool_adopt(&p->sheet->pool, mcv_strdup(text, p->err), p->err);
}

static int add_listed(const struct planning *p, const char *list)
{
    char *name = copy_of(p, list);
    if (!name)
        return -1;
    for (char *rest; name; name = rest) {
        rest = cut_list(p->sheet, name);
        if (add_named(p, name))
            return -1;
    }
    return 0;
}

static int look_up_band(const struct planning *p)
{
    if (!p->request->band)
        return 0;
    char *low = copy_of(p, p->request->band), *high = low ? cut_list(p->sheet, low) : NULL;
    if (low && !high)
        return mcv_fail(p->err, MCV_BAD_USAGE, "--band takes two columns, as LOW,HIGH");
    return !low || look_up(p, low, &p->plan->low) || look_up(p, high, &p->plan->high) ? -1 : 0;
}

/* What the user named replaces what was recognised. */
static int apply_request(struct planning *p)
{
    const struct mcv_chart_request *request = p->request;
    struct mcv_plan *plan = p->plan;
    if (request->ys.count)
        plan->y_count = 0, plan->apart = false, p->chosen_ys = true;
    for (size_t i = 0; i < request->ys.count; i++)
        if (add_listed(p, request->ys.items[i].value))
            return -1;
    if (request->panel)
        plan->own_scales = false;
    plan->log_axes |= request->log_axes;
    plan->pixels |= request->over != NULL;
    plan->certain = request->error && !strcmp(request->error, "none") && !match(p->sheet, "none");
    if (look_up(p, request->x, &plan->x) || look_up(p, request->colour, &plan->colour) ||
        look_up(p, request->size, &plan->size) || look_up(p, request->panel, &plan->panel) ||
        look_up(p, request->frames, &plan->frames) || (!plan->certain && look_up(p, request->error, &plan->error)))
        return -1;
    return look_up_band(p);
}

static bool names_other(const struct mcv_sheet *sheet, const char *name, const struct mcv_field *field)
{
    return name && match(sheet, name) != field;
}

/* Whether a recognised plan can take the options, or they ask for another chart altogether. */
static bool suits_request(const struct planning *p)
{
    const struct mcv_chart_request *request = p->request;
    const struct mcv_plan *plan = p->plan;
    enum mcv_chart_kind kind = request->kind;
    bool particles = plan->kind == MCV_CHART_PARTICLES;
    bool fixed = (plan->kind > MCV_CHART_CURVE && !particles) || plan->pixels || plan->kind == MCV_CHART_MATRIX;
    if (names_other(p->sheet, request->x, plan->x) || (fixed && request->ys.count) ||
        (request->over && !plan->pixels) || (particles && (request->frames || request->panel)))
        return false;
    return !kind || kind == plan->kind ||
           !(fixed || particles || kind == MCV_CHART_HIST || kind == MCV_CHART_PAIRS || kind == MCV_CHART_MATRIX);
}

static int recognise(const struct planning *p)
{
    const struct mcv_chart_request *request = p->request;
    struct mcv_plan *plan = p->plan;
    if (look_up(p, request->x, &plan->x) || mcv_plan_recognise(plan, p->sheet, p->err))
        return -1;
    if (!suits_request(p)) {
        bool placed = plan->pixels && !names_other(p->sheet, request->x, plan->x) &&
                      !(request->ys.count && names_other(p->sheet, request->ys.items[0].value, plan->ys[0]));
        struct mcv_field *ids = plan->kind == MCV_CHART_TRACKS ? mcv_sheet_find(p->sheet, "id") : NULL;
        struct mcv_field *time = plan->kind == MCV_CHART_PARTICLES ? plan->x : NULL;
        *plan = (struct mcv_plan){
            .colour = ids, .unwanted = time, .ys = plan->ys, .pixels = placed, .stipple = placed && plan->stipple};
    }
    if (request->kind)
        plan->kind = request->kind;
    return 0;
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
static int is_ordered(const struct planning *p, const struct mcv_field *field)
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

static bool is_free(const struct planning *p, size_t position)
{
    const struct mcv_field *field = p->sheet->fields[position];
    return !field->derived && !mcv_samples_is_bookkeeping(field->name) && !has_part(p->plan, field) &&
           field->missing < p->sheet->row_count && !is_row_index(p->sheet, position);
}

/* The first column of names that has no part yet, and no more than `most` of them; or NULL. */
static struct mcv_field *spare_names(const struct planning *p, size_t most)
{
    for (size_t i = 0; i < p->sheet->field_count; i++) {
        struct mcv_field *field = p->sheet->fields[i];
        if (is_names(field) && field->levels.count <= most && is_free(p, i) && !is_variable(p->plan, field))
            return field;
    }
    return NULL;
}

static void gather_variables(const struct planning *p)
{
    struct mcv_plan *plan = p->plan;
    for (size_t i = 0; i < p->sheet->field_count; i++) {
        struct mcv_field *field = p->sheet->fields[i];
        bool margin = plan->y_count && mcv_is_margin_of(plan->ys[plan->y_count - 1], field);
        if (is_free(p, i) && !is_names(field) && !margin)
            plan->ys[plan->y_count++] = field;
    }
    if (!plan->y_count && (plan->ys[0] = spare_names(p, SIZE_MAX)))
        plan->y_count = 1;
}

static struct mcv_field *take_variable(struct mcv_plan *plan, size_t position)
{
    struct mcv_field *field = plan->ys[position];
    memmove(plan->ys + position, plan->ys + position + 1, (--plan->y_count - position) * sizeof *plan->ys);
    return field;
}

/* Colours by a column that sorts the rows into a few groups. */
static void guess_colour(const struct planning *p)
{
    struct mcv_plan *plan = p->plan;
    if (plan->colour || plan->kind == MCV_CHART_MATRIX)
        return;
    plan->colour = mcv_sheet_find(p->sheet, ".accepted");
    struct mcv_field *names = spare_names(p, MCV_MIN(p->sheet->row_count / 2, (size_t)MCV_GROUP_COLOURS));
    if (!plan->colour && names && names->levels.count > 1)
        plan->colour = names;
}

static bool has_margin(const struct planning *p)
{
    struct mcv_margin margins[MCV_MAX_MARGINS];
    return p->plan->y_count && mcv_margins_of(p->sheet, p->plan, p->plan->ys[0], margins);
}

static bool rows_sum_to_one(const struct planning *p)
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

/* Makes x of a column that labels the rows, or that counts or dates them. */
static int guess_x(const struct planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool labelled = plan->kind == MCV_CHART_BAR || plan->kind == MCV_CHART_INTERVAL || plan->kind == MCV_CHART_MATRIX;
    bool sampled = p->sheet->weights || p->sheet->chains || mcv_sheet_find(p->sheet, ".accepted");
    struct mcv_field *names = spare_names(p, SIZE_MAX);
    bool unique = names && names->levels.count == p->sheet->row_count;
    if (names && (labelled ||
                  (!plan->kind && unique && (p->sheet->row_count <= 60 || plan->y_count == 1 || rows_sum_to_one(p))))) {
        plan->x = names;
        return 0;
    }
    guess_colour(p);
    for (size_t i = 0; i < p->sheet->field_count && !sampled && plan->kind != MCV_CHART_MATRIX; i++) {
        struct mcv_field *field = p->sheet->fields[i];
        if (!is_free(p, i) || is_names(field))
            continue;
        bool taken = is_variable(plan, field), first = taken && field == plan->ys[0];
        if (taken && (p->chosen_ys || plan->y_count < 2))
            return 0;
        int ordered = field->type == MCV_FIELD_DATES || (labelled && first) ? 1 : is_ordered(p, field);
        if (ordered > 0)
            plan->x = first ? take_variable(plan, 0) : field;
        return ordered < 0 ? -1 : 0;
    }
    return 0;
}

static int guess_kind(const struct planning *p)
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
        if (has_margin(p))
            return MCV_CHART_LINE;
        return plan->y_count == 1 ? MCV_CHART_HIST : plan->y_count == 2 ? MCV_CHART_SCATTER : MCV_CHART_PAIRS;
    }
    if (!plan->y_count)
        return MCV_CHART_HIST;
    if (is_names(plan->x)) {
        size_t colours = plan->colour && is_names(plan->colour) ? plan->colour->levels.count : 1;
        bool repeated = !plan->panel && !plan->frames && plan->x->levels.count * colours < p->sheet->row_count;
        return has_margin(p) ? MCV_CHART_INTERVAL : repeated ? MCV_CHART_SCATTER : MCV_CHART_BAR;
    }
    if (p->sheet->chains && plan->x == mcv_sheet_find(p->sheet, ".iteration"))
        return MCV_CHART_TRACE;
    int ordered = is_ordered(p, plan->x);
    if (ordered < 0)
        return -1;
    if (!ordered && filtered)
        return MCV_CHART_TRACE;
    bool shaded = plan->colour && !is_names(plan->colour) && mcv_field_variety(p->sheet, plan->colour) > MCV_FEW_VALUES;
    bool joined = has_margin(p) || (ordered && !curves && !p->sheet->weights);
    return joined && !shaded && !plan->size ? MCV_CHART_LINE : MCV_CHART_SCATTER;
}

static int guess(const struct planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool alone = plan->x && (!plan->kind || plan->kind == MCV_CHART_HIST) && !plan->pixels; /* -x by itself */
    bool along = !plan->kind || plan->kind == MCV_CHART_LINE || plan->kind >= MCV_CHART_BAR;
    if (!plan->y_count && !alone)
        gather_variables(p);
    struct mcv_field *x = mcv_sheet_find(p->sheet, "x"), *y = mcv_sheet_find(p->sheet, "y");
    if (plan->pixels && !p->chosen_ys && !plan->x && x && y && plan->kind != MCV_CHART_HIST)
        plan->x = x, plan->ys[0] = y, plan->y_count = 1;
    if (!plan->x && along && !plan->pixels && guess_x(p))
        return -1;
    guess_colour(p);
    /* Groups of a single variable are compared along an axis. */
    if (!plan->kind && !plan->x && plan->y_count == 1 && !p->request->colour && !p->request->curves.count &&
        plan->colour && is_names(plan->colour) && !is_names(plan->ys[0]) && !p->sheet->chains)
        plan->x = plan->colour, plan->colour = NULL;
    int kind = plan->kind ? (int)plan->kind : guess_kind(p);
    plan->kind = kind < 0 ? MCV_CHART_AUTO : kind;
    return kind < 0 ? -1 : 0;
}

/* Whether one axis would show each variable at no less than a quarter of its own. */
static int are_comparable(const struct planning *p)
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

static int arrange_variables(const struct planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool overlaid = plan->kind == MCV_CHART_LINE || plan->kind == MCV_CHART_BAR || plan->kind == MCV_CHART_SCATTER;
    plan->stacked |= plan->kind == MCV_CHART_BAR && rows_sum_to_one(p);
    if (plan->kind == MCV_CHART_HIST && plan->colour && plan->colour == mcv_sheet_find(p->sheet, ".accepted"))
        plan->stacked = true;
    if (plan->y_count < 2 || plan->apart || (plan->stacked && plan->kind == MCV_CHART_BAR))
        return 0;
    int together = !plan->colour && !p->request->counts;
    for (size_t i = 0; i < plan->y_count; i++)
        together &= plan->ys[i]->type == plan->ys[0]->type && plan->ys[i]->type != MCV_FIELD_TEXT;
    if (together && !p->chosen_ys && plan->kind != MCV_CHART_INTERVAL)
        together = overlaid && !has_margin(p) ? are_comparable(p) : 0;
    plan->apart = !together || plan->y_count > MCV_GROUP_COLOURS;
    return together < 0 ? -1 : 0;
}

/* A picture has room for only so many panels. */
static void limit_variables(const struct planning *p)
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

static int complete(const struct planning *p)
{
    struct mcv_plan *plan = p->plan;
    bool positions = plan->kind == MCV_CHART_SCATTER || (plan->kind == MCV_CHART_TRACE && plan->pixels);
    if (plan->x && (plan->kind == MCV_CHART_HIST || plan->kind == MCV_CHART_PAIRS) && !is_variable(plan, plan->x)) {
        memmove(plan->ys + 1, plan->ys, plan->y_count++ * sizeof *plan->ys);
        plan->ys[0] = plan->x;
    }
    if (plan->kind == MCV_CHART_HIST || plan->kind == MCV_CHART_PAIRS)
        plan->x = NULL, plan->pixels = false;
    if (!plan->y_count)
        return mcv_fail(p->err, MCV_BAD_INPUT, "%s: has no column to draw", p->sheet->source);
    if (positions && !plan->x && plan->y_count > 1)
        plan->x = take_variable(plan, 0);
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
static int check_field(const struct planning *p, const struct mcv_field *field, bool labels, bool numbers)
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

static int check(const struct planning *p)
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
    struct planning p = {plan, sheet, request, job, err};
    if (!(plan->ys = mcv_pool_alloc(&sheet->pool, sheet->field_count + 2, sizeof *plan->ys, err)) || recognise(&p))
        return -1;
    bool recognised = plan->y_count;
    return apply_request(&p) || (!recognised && guess(&p)) || complete(&p) || check(&p) ? -1 : 0;
}
