/* Bars and intervals: a value for each of some names. */
#include <math.h>
#include <string.h>

#include "graph/build.h"
#include "graph/margin.h"

enum { MOST_LABELLED = 40 };

struct bars {
    struct mcv_panel *panel;
    const struct mcv_groups *groups;
    uint32_t *places; /* of each group on the axis */
    size_t count;     /* of places */
    bool across;      /* names read best beside horizontal bars */
    size_t slot, slots;
    double *tops[2]; /* of the stacks above and below zero */
    bool labelled;
};

/* Lists the names. A panel of its own lists only those that it has. */
static int start_bars(struct mcv_build *b, struct bars *bars, struct mcv_rows rows, struct mcv_field *field)
{
    struct mcv_field *x = b->plan.x;
    const struct mcv_groups *groups = bars->groups = mcv_groups_of(b->sheet, x, b->err);
    const char **names = groups ? mcv_build_alloc(b, groups->count, sizeof *names) : NULL;
    bars->across = x->type == MCV_FIELD_TEXT;
    if (!names || !(bars->places = mcv_build_alloc(b, groups->count, sizeof *bars->places)) ||
        !(bars->tops[0] = mcv_build_alloc(b, 2 * groups->count, sizeof(double))) ||
        !(bars->panel = mcv_build_panel(b, bars->across ? field : NULL, bars->across ? NULL : field)))
        return -1;
    bars->tops[1] = bars->tops[0] + groups->count;
    for (size_t i = 0; i < rows.count; i++)
        bars->places[groups->codes[mcv_row_at(rows, i)]] = 1;
    for (size_t group = 0; group < groups->count; group++)
        if (bars->places[group] || !b->plan.own_scales)
            bars->places[group] = bars->count, names[bars->count++] = groups->names[group];
    struct mcv_axis *along = bars->across ? &bars->panel->y : &bars->panel->x;
    *along = (struct mcv_axis){b->plan.panel == x ? NULL : mcv_field_label(x), MCV_SCALE_CATEGORIES,
                               .categories = names, .category_count = bars->count, .reversed = bars->across};
    bars->panel->equal = false;
    return 0;
}

static double *place_rows(struct mcv_build *b, const struct bars *bars, struct mcv_rows rows, double breadth)
{
    double *x = mcv_build_alloc(b, rows.count, sizeof *x);
    double shift = breadth * (((double)bars->slot + 0.5) / (double)bars->slots - 0.5);
    for (size_t i = 0; x && i < rows.count; i++)
        x[i] = bars->places[bars->groups->codes[mcv_row_at(rows, i)]] + shift;
    return x;
}

/* With an error, to the digit that it leaves in doubt. */
static const char *spell_value(struct mcv_build *b, double value, double error)
{
    if (isnan(value))
        return "";
    if (!(error > 0 && isfinite(error) && isfinite(value)))
        return mcv_build_text(b, (value == rint(value) || fabs(value) >= 100) && fabs(value) < 1e9 ? "%.0f" : "%.3g",
                              value);
    int digits = (int)fmin(fmax(floor(log10(fabs(value))) - floor(log10(error)) + 2, 1), 17);
    return mcv_build_text(b, "%.*g (standard error %.2g)", digits, value, error);
}

static int add_labels(struct mcv_build *b, const struct bars *bars, const struct mcv_layer *marks, const double *errors)
{
    const char **texts = mcv_build_alloc(b, marks->count, sizeof *texts);
    for (size_t i = 0; texts && i < marks->count; i++)
        if (!(texts[i] = spell_value(b, marks->y[i] - (marks->low ? marks->low[i] : 0), errors ? errors[i] : NAN)))
            return -1;
    if (texts && errors)
        bars->panel->title = marks->count ? texts[0] : NULL;
    struct mcv_layer labels = {MCV_MARK_LABELS,        NULL,           marks->count,  marks->x, marks->y,
                               .across = bars->across, .beside = true, .texts = texts};
    return !texts ? -1 : errors ? 0 : mcv_build_add(b, bars->panel, &labels);
}

static int add_intervals(struct mcv_build *b, const struct bars *bars, const struct mcv_field *field,
                         struct mcv_rows rows, const struct mcv_layer *centres)
{
    struct mcv_margin margins[MCV_MAX_MARGINS];
    size_t count = mcv_margins_of(b->sheet, &b->plan, field, margins);
    for (size_t i = 0; i < count; i++) {
        struct mcv_layer line = {MCV_MARK_INTERVALS,
                                 mcv_build_text(b, "%s", margins[i].name),
                                 rows.count,
                                 centres->x,
                                 .colour =
                                     centres->mark == MCV_MARK_BARS ? mcv_ink_colour(b->chart->dark) : centres->colour,
                                 .size = 1.2 + 1.4 * (double)i,
                                 .across = bars->across};
        if (centres->mark == MCV_MARK_POINTS && bars->count > 60) /* the points must show against them */
            line.colour = mcv_colour_mix(line.colour, mcv_paper_colour(b->chart->dark), 0.6);
        if (!line.name ||
            mcv_margin_ends(&margins[i], rows, centres->y, &line.low, &line.high, &b->chart->pool, b->err) ||
            mcv_build_add(b, bars->panel, &line))
            return -1;
    }
    return (int)count;
}

/* Marks the variables of a summary whose chains disagree. */
static int add_warnings(struct mcv_build *b, const struct bars *bars, struct mcv_rows rows, struct mcv_layer points)
{
    const struct mcv_field *rhat = mcv_sheet_find(b->sheet, "rhat");
    double *y = rhat ? mcv_build_alloc(b, rows.count, sizeof *y) : NULL;
    bool any = false;
    for (size_t i = 0; y && i < rows.count; i++) {
        bool doubtful = rhat->values[mcv_row_at(rows, i)] > 1.01;
        y[i] = doubtful ? points.y[i] : NAN;
        any |= doubtful;
    }
    points.name = "rhat above 1.01", points.y = y, points.colour = mcv_group_colour(5, b->chart->dark);
    points.shape = 1, points.size = 4;
    return rhat && !y ? -1 : any ? mcv_build_add(b, bars->panel, &points) : 0;
}

static int add_dots(struct mcv_build *b, const struct bars *bars, const struct mcv_field *field,
                    const struct mcv_series *series)
{
    struct mcv_rows rows = series->rows;
    const struct mcv_field *error = mcv_sheet_find(b->sheet, "stderr");
    struct mcv_layer points = {MCV_MARK_POINTS,
                               series->name,
                               rows.count,
                               place_rows(b, bars, rows, 0.5),
                               mcv_build_values(b, field, rows),
                               .colour = series->colour,
                               .size = bars->count > 60 ? 1.5 : 3.2,
                               .across = bars->across,
                               .solid = true,
                               .shape = (int)bars->slot};
    if (!points.x || !points.y || add_intervals(b, bars, field, rows, &points) < 0 ||
        mcv_build_add(b, bars->panel, &points) || add_warnings(b, bars, rows, points))
        return -1;
    bool single = error && rows.count == 1 && b->plan.panel == b->plan.x;
    return single ? add_labels(b, bars, &points, &error->values[mcv_row_at(rows, 0)]) : 0;
}

/* Rows with one name stand on each other. */
static int add_bars(struct mcv_build *b, struct bars *bars, const struct mcv_field *field,
                    const struct mcv_series *series)
{
    struct mcv_rows rows = series->rows;
    double *low = mcv_build_alloc(b, 2 * rows.count, sizeof *low), *x = low ? place_rows(b, bars, rows, 0.8) : NULL;
    if (!x)
        return -1;
    double *y = low + rows.count;
    bool piled = false;
    if (!b->plan.stacked)
        memset(bars->tops[0], 0, 2 * bars->groups->count * sizeof(double));
    for (size_t i = 0; i < rows.count; i++) {
        double value = field->values[mcv_row_at(rows, i)];
        double *top = &bars->tops[value < 0][bars->groups->codes[mcv_row_at(rows, i)]];
        piled |= *top != 0;
        low[i] = *top;
        y[i] = isfinite(value) ? *top += value : NAN;
    }
    struct mcv_layer layer = {MCV_MARK_BARS,
                              series->name,
                              rows.count,
                              x,
                              y,
                              low,
                              .colour = series->colour,
                              .size = 0.8 / (double)bars->slots,
                              .across = bars->across};
    int margins = mcv_build_add(b, bars->panel, &layer) ? -1 : piled ? 0 : add_intervals(b, bars, field, rows, &layer);
    bars->labelled = bars->count * bars->slots <= (bars->across ? MOST_LABELLED : MOST_LABELLED / 3) && !piled &&
                     !b->plan.stacked && !margins;
    return margins < 0 ? -1 : bars->labelled ? add_labels(b, bars, &layer, NULL) : 0;
}

/* Bars start at the edge, and leave room for their labels. */
static void finish_bars(const struct mcv_build *b, const struct bars *bars)
{
    struct mcv_axis *values = bars->across ? &bars->panel->x : &bars->panel->y;
    double room = bars->labelled ? (values->high / 2 - values->low / 2) * (bars->across ? 0.2 : 0.08) : 0;
    if (b->plan.kind != MCV_CHART_BAR || values->scale == MCV_SCALE_LOG)
        return;
    values->tight_low = values->low == 0;
    values->tight_high = b->plan.stacked && fabs(values->high - 1) < 0.03;
    values->low -= values->low < 0 ? room : 0;
    values->high += values->high > 0 ? room : 0;
}

static int add_panel(struct mcv_build *b, struct mcv_rows rows, size_t first, size_t variables, struct bars *bars)
{
    const struct mcv_plan *plan = &b->plan;
    if (start_bars(b, bars, rows, plan->ys[first]))
        return -1;
    struct mcv_axis *values = bars->across ? &bars->panel->x : &bars->panel->y;
    if (variables > 1 || plan->panel == plan->x)
        values->label = plan->stacked ? "share" : plan->label, values->whole = false;
    for (size_t variable = first; variable < first + variables; variable++) {
        size_t count;
        const struct mcv_series *series = mcv_build_series(b, rows, variable, &count);
        if (!series)
            return -1;
        bool side_by_side = !plan->stacked && !(count > 1 && bars->groups->count == b->sheet->row_count);
        bars->slots = side_by_side ? variables * count : 1;
        for (size_t i = 0; i < count; i++) {
            bars->slot = side_by_side ? (variable - first) * count + i : 0;
            if (series[i].rows.count &&
                (plan->kind == MCV_CHART_BAR ? add_bars(b, bars, plan->ys[variable], &series[i])
                                             : add_dots(b, bars, plan->ys[variable], &series[i])))
                return -1;
        }
    }
    finish_bars(b, bars);
    return 0;
}

int mcv_build_bars(struct mcv_build *b, struct mcv_rows rows)
{
    struct mcv_chart *chart = b->chart;
    size_t panels = b->plan.apart ? b->plan.y_count : 1;
    struct bars bars = {0};
    for (size_t i = 0; i < panels; i++) {
        bars = (struct bars){0};
        if (add_panel(b, rows, i, b->plan.y_count / panels, &bars))
            return -1;
    }
    mcv_build_tile(b, panels);
    double pitch = bars.slots > 1 ? 8 + 9 * (double)bars.slots : bars.count > 12 ? 15 : 26;
    if (bars.across)
        chart->panel_height = fmin((b->plan.panel == b->plan.x && !mcv_sheet_find(b->sheet, "stderr") ? 40 : 70) +
                                       pitch * (double)bars.count,
                                   900);
    chart->shared_y = bars.across && panels > 1;
    return 0;
}
