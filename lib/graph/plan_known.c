/* The tables that our own tools write, known by their headers. */
#include <math.h>
#include <string.h>

#include "graph/groups.h"
#include "graph/plan.h"
#include "table/samples.h"

static size_t position_of(const struct mcv_sheet *sheet, const char *name)
{
    size_t position = 0;
    while (sheet->fields[position] != mcv_sheet_find(sheet, name))
        position++;
    return position;
}

static struct mcv_field *first_column(const struct mcv_sheet *sheet)
{
    return sheet->fields[sheet->fields[0]->derived];
}

/* Makes variables of the columns from this position on. */
static void take_from(struct mcv_plan *plan, const struct mcv_sheet *sheet, size_t position, bool bookkeeping)
{
    for (; position < sheet->field_count; position++) {
        struct mcv_field *field = sheet->fields[position];
        if (!field->derived && field != plan->x && (bookkeeping || !mcv_samples_is_bookkeeping(field->name)))
            plan->ys[plan->y_count++] = field;
    }
}

/* The column before `end` with the most values, if it has more than one, other than those that have a part. */
static struct mcv_field *most_varied(const struct mcv_plan *plan, const struct mcv_sheet *sheet, size_t end)
{
    struct mcv_field *best = NULL;
    for (size_t i = 0; i < end; i++) {
        struct mcv_field *field = sheet->fields[i];
        if (!field->derived && field != plan->x && field != plan->colour &&
            mcv_field_variety(sheet, field) > (best ? mcv_field_variety(sheet, best) : 1))
            best = field;
    }
    return best;
}

/* Of the constants that --each copied, the most varied runs along the axis, and others tell apart the rows that share
 * a place on it. */
static void plan_integrals(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    struct mcv_field *name = mcv_sheet_find(sheet, "name");
    size_t end = position_of(sheet, "name");
    plan->panel = name;
    plan->own_scales = true;
    if (!plan->x)
        plan->x = most_varied(plan, sheet, end);
    struct mcv_field *evals = mcv_sheet_find(sheet, "evals");
    if (!plan->x) /* several runs show the estimate converging */
        plan->x = sheet->row_count > name->levels.count && mcv_field_variety(sheet, evals) > 1 ? evals : name;
    if (plan->x == name)
        return;
    plan->kind = plan->x->type == MCV_FIELD_TEXT ? MCV_CHART_INTERVAL : MCV_CHART_LINE;
    plan->label = name->levels.count == 1 ? name->levels.items[0] : NULL;
    struct mcv_field *other = most_varied(plan, sheet, end);
    size_t places = mcv_field_variety(sheet, plan->x) * name->levels.count;
    if (!other || places >= sheet->row_count || mcv_field_variety(sheet, other) > MCV_FEW_VALUES)
        return;
    plan->colour = other;
    if (name->levels.count == 1 && places * mcv_field_variety(sheet, other) < sheet->row_count)
        plan->panel = most_varied(plan, sheet, end);
}

/* Variables of very different sizes get an axis each. */
static void plan_summaries(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    const double *means = plan->ys[0]->values, *sds = mcv_sheet_find(sheet, "sd")->values;
    double low = INFINITY, high = -INFINITY, narrowest = INFINITY;
    for (size_t row = 0; row < sheet->row_count; row++) {
        low = fmin(low, means[row] - sds[row]), high = fmax(high, means[row] + sds[row]);
        narrowest = sds[row] > 0 ? fmin(narrowest, sds[row]) : narrowest;
    }
    plan->colour = mcv_sheet_find(sheet, ".file");
    plan->own_scales = sheet->row_count <= 12 && narrowest < (high - low) / 150;
    plan->panel = plan->own_scales ? plan->x : NULL;
}

static void plan_filtered(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    plan->apart = true;
    if (!mcv_field_companion(sheet, first_column(sheet), "_sd"))
        plan->x = first_column(sheet);
    for (size_t i = 0; i + 1 < sheet->field_count; i++) {
        struct mcv_field *field = sheet->fields[i];
        size_t length = strlen(field->name);
        bool smoothed = length > 7 && !strcmp(field->name + length - 7, "_smooth");
        if (!smoothed && !strncmp(sheet->fields[i + 1]->name, field->name, length) &&
            !strcmp(sheet->fields[i + 1]->name + length, "_sd"))
            plan->ys[plan->y_count++] = field;
    }
}

/* The first column is the time if it is the same throughout each step, and changes between them. */
static void plan_particles(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    const double *steps = plan->x->values, *times = first_column(sheet)->values;
    bool timed = position_of(sheet, ".step") > 1 && times[0] < times[sheet->row_count - 1];
    for (size_t row = 1; timed && row < sheet->row_count; row++)
        timed = steps[row] == steps[row - 1] ? times[row] == times[row - 1] : times[row] >= times[row - 1];
    if (timed)
        plan->x = first_column(sheet);
    take_from(plan, sheet, 0, false);
}

static void plan_pixels(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    plan->pixels = true;
    plan->stipple = plan->kind == MCV_CHART_SCATTER;
    if (plan->kind == MCV_CHART_MATRIX) {
        plan->colour = sheet->fields[MCV_MIN(position_of(sheet, "y") + 1, sheet->field_count - 1)];
        plan->panel = mcv_sheet_find(sheet, "file");
    }
}

static void plan_likelihoods(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    plan->colour = mcv_sheet_find(sheet, "class");
    plan->panel = mcv_sheet_find(sheet, "filter");
    plan->own_scales = true;
    plan->log_axes = mcv_sheet_find(sheet, "likelihood_ratio") ? MCV_LOG_Y : 0;
}

static void plan_folds(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    plan->ys[plan->y_count++] = mcv_sheet_find(sheet, "held_out");
    plan->panel = mcv_sheet_find(sheet, "measure");
    plan->label = "score";
}

static void plan_layers(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    plan->colour = mcv_sheet_find(sheet, "kind");
    plan->stacked = true;
}

static void plan_confusion(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    take_from(plan, sheet, 0, true);
    plan->row_shares = true;
    plan->across_label = "result";
}

static void plan_listing(struct mcv_plan *plan, const struct mcv_sheet *sheet)
{
    take_from(plan, sheet, 0, false);
}

static const struct known_table {
    const char *header; /* columns that it has */
    enum mcv_chart_kind kind;
    const char *x, *y;
    void (*refine)(struct mcv_plan *plan, const struct mcv_sheet *sheet);
} known_tables[] = {
    {"x y .pixel", MCV_CHART_SCATTER, "x", "y", plan_pixels},
    {"name estimate stderr evals", MCV_CHART_INTERVAL, NULL, "estimate", plan_integrals},
    {".step .ess .loglik", MCV_CHART_LINE, ".step", NULL, plan_filtered},
    {".step .log_weight", MCV_CHART_PARTICLES, ".step", NULL, plan_particles},
    {"frame id x y w h confidence", MCV_CHART_TRACKS, "x", "y", plan_pixels},
    {"variable mean sd mcse", MCV_CHART_INTERVAL, "variable", "mean", plan_summaries},
    {"state probability", MCV_CHART_BAR, "state", "probability"},
    {"property value", MCV_CHART_MATRIX, "property", NULL, plan_listing},
    {"index name colour", MCV_CHART_MATRIX, "index", NULL, plan_listing},
    {"threshold recall precision f", MCV_CHART_RECALL, "recall", "precision"},
    {"truth .other", MCV_CHART_MATRIX, "truth", NULL, plan_confusion},
    {"fold measure training held_out", MCV_CHART_INTERVAL, "fold", "training", plan_folds},
    {"filter tests importance", MCV_CHART_BAR, "filter", "importance"},
    {"filter class response likelihood", MCV_CHART_LINE, "response", "likelihood", plan_likelihoods},
    {"filter class response likelihood_ratio", MCV_CHART_LINE, "response", "likelihood_ratio", plan_likelihoods},
    {"layer kind stride weights", MCV_CHART_BAR, "layer", "weights", plan_layers},
};

static bool has_header(const struct mcv_sheet *sheet, const char *header)
{
    while (*header) {
        char name[32] = "";
        size_t length = strcspn(header, " ");
        if (!mcv_sheet_find(sheet, memcpy(name, header, length)))
            return false;
        header += length + (header[length] == ' ');
    }
    return true;
}

/* The first column names the rows as the header names the other columns. */
static int is_square(struct mcv_sheet *sheet, struct mcv_error *err)
{
    if (sheet->row_count + 1 != sheet->field_count || sheet->row_count < 2)
        return 0;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *name = mcv_field_spell(sheet->fields[0], sheet->fields[0]->values[row], 0, &sheet->pool, err);
        if (!name)
            return -1;
        if (strcmp(name, sheet->fields[row + 1]->name) != 0)
            return 0;
    }
    return 1;
}

/* A row for each pixel, as from pixfeat --table. */
static bool is_raster(const struct mcv_sheet *sheet)
{
    if (!has_header(sheet, "file x y") || sheet->field_count < 4 || sheet->row_count < 2)
        return false;
    const double *x = mcv_sheet_find(sheet, "x")->values, *y = mcv_sheet_find(sheet, "y")->values;
    return x[0] == 0 && y[0] == 0 && x[1] == 1 && y[1] == 0;
}

static void adopt(struct mcv_plan *plan, const struct mcv_sheet *sheet, const struct known_table *known)
{
    plan->kind = known->kind;
    if (known->x)
        plan->x = mcv_sheet_find(sheet, known->x);
    if (known->y)
        plan->ys[plan->y_count++] = mcv_sheet_find(sheet, known->y);
    if (known->refine)
        known->refine(plan, sheet);
}

int mcv_plan_recognise(struct mcv_plan *plan, struct mcv_sheet *sheet, struct mcv_error *err)
{
    for (size_t i = 0; i < MCV_COUNT(known_tables); i++)
        if (has_header(sheet, known_tables[i].header)) {
            adopt(plan, sheet, &known_tables[i]);
            return 0;
        }
    int square = is_square(sheet, err);
    if (square > 0) {
        plan->kind = MCV_CHART_MATRIX;
        plan->x = sheet->fields[0];
        plan->across_label = strcmp(plan->x->name, "state") != 0 ? NULL : "next state";
        take_from(plan, sheet, 1, true);
    } else if (is_raster(sheet)) {
        adopt(plan, sheet, &(struct known_table){NULL, MCV_CHART_MATRIX, "x", "y", plan_pixels});
    }
    return square < 0 ? -1 : 0;
}
