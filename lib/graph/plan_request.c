/* The columns that the options name. */
#include <string.h>
#include <strings.h>

#include "base/suggest.h"
#include "graph/planning.h"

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
static int look_up(const struct mcv_planning *p, const char *name, struct mcv_field **field)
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

static void add_variable(struct mcv_plan *plan, struct mcv_field *field)
{
    if (!field->named)
        plan->ys[plan->y_count++] = field;
    field->named = true;
}

/* Adds the column of this name, or the elements of the vector. */
static int add_named(const struct mcv_planning *p, const char *name)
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

static char *copy_of(const struct mcv_planning *p, const char *text)
{
    return mcv_pool_adopt(&p->sheet->pool, mcv_strdup(text, p->err), p->err);
}

static int add_listed(const struct mcv_planning *p, const char *list)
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

static int look_up_band(const struct mcv_planning *p)
{
    if (!p->request->band)
        return 0;
    char *low = copy_of(p, p->request->band), *high = low ? cut_list(p->sheet, low) : NULL;
    if (low && !high)
        return mcv_fail(p->err, MCV_BAD_USAGE, "--band takes two columns, as LOW,HIGH");
    return !low || look_up(p, low, &p->plan->low) || look_up(p, high, &p->plan->high) ? -1 : 0;
}

/* What the user named replaces what was recognised. */
int mcv_plan_apply_request(struct mcv_planning *p)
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
static bool suits_request(const struct mcv_planning *p)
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

int mcv_plan_start(const struct mcv_planning *p)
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
