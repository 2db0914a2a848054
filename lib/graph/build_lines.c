/* Lines with their bands, traces and paths. */
#include <math.h>

#include "graph/build.h"
#include "graph/margin.h"

enum { MOST_DOTTED = 40, MOST_IN_A_PATH = 20000 };

static int add_bands(struct mcv_build *b, struct mcv_panel *panel, const struct mcv_field *field, struct mcv_rows rows,
                     const struct mcv_layer *line)
{
    struct mcv_margin margins[MCV_MAX_MARGINS];
    size_t count = mcv_margins_of(b->sheet, &b->plan, field, margins);
    for (size_t i = 0; i < count; i++) {
        struct mcv_layer band = {rows.count > 1 ? MCV_MARK_BAND : MCV_MARK_INTERVALS, NULL, rows.count, line->x,
                                 .colour = line->colour};
        if (!(band.name = mcv_build_text(b, "%s", margins[i].name)) ||
            mcv_margin_ends(&margins[i], rows, line->y, &band.low, &band.high, &b->chart->pool, b->err) ||
            mcv_chart_add_layer(b->chart, panel, &band, b->err))
            return -1;
        /* In the legend it is as dark as where it lies on the wider ones. */
        band.opacity = 1 - pow(0.8, (double)i + 1);
        band.colour = b->plan.colour || line->name ? MCV_GREY : band.colour;
        if (mcv_chart_add_key(b->chart, &band, b->err))
            return -1;
    }
    return 0;
}

static int add_line(struct mcv_build *b, struct mcv_panel *panel, const struct mcv_field *field,
                    struct mcv_series series, bool crowded)
{
    struct mcv_rows rows = series.rows;
    if (mcv_rows_sort(&rows, b->plan.x->values, &b->chart->pool, b->err))
        return -1;
    struct mcv_layer line = {MCV_MARK_LINE,
                             series.name,
                             rows.count,
                             mcv_build_values(b, b->plan.x, rows),
                             mcv_build_values(b, field, rows),
                             .colour = series.colour,
                             .size = rows.count > 1000 || crowded ? 0.7 : 0,
                             .beside = rows.count <= MOST_DOTTED && !crowded};
    return !line.x || !line.y || mcv_chart_add_key(b->chart, &line, b->err) ||
                   add_bands(b, panel, field, rows, &line) || mcv_build_add(b, panel, &line)
               ? -1
               : 0;
}

static int add_variable(struct mcv_build *b, struct mcv_panel *panel, struct mcv_rows rows, size_t variable)
{
    const struct mcv_field *field = b->plan.ys[variable];
    const struct mcv_field *smoothed = mcv_field_companion(b->sheet, field, "_smooth");
    size_t count;
    struct mcv_series *series = mcv_build_series(b, rows, variable, &count);
    if (!series)
        return -1;
    bool both = smoothed && count == 1 && !series->name && mcv_sheet_find(b->sheet, ".ess");
    if (both)
        series->name = "filtered";
    /* The groups that share a grey go first, so as to lie underneath. */
    for (int grey = 1; grey >= 0; grey--)
        for (size_t i = 0; i < count; i++)
            if (series[i].rows.count && (series[i].colour == MCV_GREY) == grey &&
                add_line(b, panel, field, series[i], grey && count > MCV_GROUP_COLOURS))
                return -1;
    return both ? add_line(b, panel, smoothed,
                           (struct mcv_series){rows, "smoothed", mcv_group_colour(5, b->chart->dark)}, false)
                : 0;
}

int mcv_build_line(struct mcv_build *b, struct mcv_rows rows)
{
    const struct mcv_plan *plan = &b->plan;
    bool overlaid = plan->y_count > 1 && !plan->apart;
    struct mcv_panel *panel = NULL;
    mcv_build_stack(b, overlaid ? 1 : plan->y_count);
    for (size_t i = 0; i < plan->y_count; i++) {
        if ((!panel || !overlaid) && !(panel = mcv_build_panel(b, plan->x, plan->ys[i])))
            return -1;
        if (overlaid || (plan->label && !b->request->ys.count))
            panel->y.label = plan->label, panel->y.whole = false;
        if (add_variable(b, panel, rows, i) ||
            ((!overlaid || i + 1 == plan->y_count) && mcv_add_curves(b, panel, plan->x->name, NULL)))
            return -1;
    }
    return 0;
}

static const double *count_rows(struct mcv_build *b, size_t count)
{
    double *numbers = mcv_build_alloc(b, count, sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = (double)i + 1;
    return numbers;
}

/* A line that turns back on itself cannot be simplified, and a long one is a blot: its start shows as much. */
static void shorten_path(struct mcv_build *b, struct mcv_layer *line, size_t paths)
{
    size_t most = MCV_MAX(MOST_IN_A_PATH / paths, 2), turns = 0;
    for (size_t i = 2; i < line->count; i++)
        if ((line->x[i] - line->x[i - 1]) * (line->x[i - 1] - line->x[i - 2]) < 0 && ++turns == most) {
            mcv_chart_remark(b->chart, "Only the start of %s is drawn.", paths > 1 ? "each path" : "the path");
            line->count = i;
        }
}

/* Joins the rows in their order. Without x, it is their number in the series. */
static int add_paths(struct mcv_build *b, struct mcv_panel *panel, const struct mcv_field *x, const struct mcv_field *y,
                     struct mcv_rows rows, double width)
{
    size_t count;
    const struct mcv_series *series = mcv_build_series(b, rows, 0, &count);
    for (size_t i = 0; series && i < count; i++) {
        rows = series[i].rows;
        struct mcv_layer line = {MCV_MARK_LINE,
                                 series[i].name,
                                 rows.count,
                                 x ? mcv_build_values(b, x, rows) : count_rows(b, rows.count),
                                 mcv_build_values(b, y, rows),
                                 .colour = b->backdrop && count == 1 ? mcv_group_colour(1, false) : series[i].colour,
                                 .opacity = count > 1 && rows.count > 200 && width == 0 ? 0.8 : 0,
                                 .size = width == 0 && rows.count > 200 ? 0.5 : width,
                                 .beside = rows.count <= MOST_DOTTED && width == 0};
        if (!line.x || !line.y)
            return -1;
        shorten_path(b, &line, count);
        if (rows.count && mcv_build_add(b, panel, &line))
            return -1;
    }
    return series ? 0 : -1;
}

static int add_trace(struct mcv_build *b, struct mcv_field *field, struct mcv_rows rows, bool in_time)
{
    struct mcv_panel *panel = mcv_build_panel(b, b->plan.x, field);
    if (!panel || add_paths(b, panel, b->plan.x, field, rows, 0))
        return -1;
    if (!in_time)
        return mcv_add_curves(b, panel, b->plan.x->name, NULL);
    panel->x.label = b->sheet->chains ? "iteration" : "row";
    panel->x.whole = panel->x.tight_low = panel->x.tight_high = true;
    if (mcv_add_histogram(b, field, rows, MCV_BINS_BESIDE))
        return -1;
    panel->y.low = panel->next->y.low, panel->y.high = panel->next->y.high;
    return 0;
}

int mcv_build_trace(struct mcv_build *b, struct mcv_rows rows)
{
    struct mcv_plan *plan = &b->plan;
    bool in_time = !plan->x || plan->x == mcv_sheet_find(b->sheet, ".iteration");
    plan->apart = true;
    if (in_time) {
        mcv_build_stack(b, plan->y_count);
        b->chart->columns = 2;
        b->chart->shared_y = true;
        b->chart->panel_width = 540;
        b->chart->last_column = 0.22;
    } else {
        mcv_build_tile(b, plan->y_count);
    }
    for (size_t i = 0; i < plan->y_count; i++)
        if (add_trace(b, plan->ys[i], rows, in_time))
            return -1;
    return 0;
}

static struct mcv_field *find_centres(struct mcv_build *b, const char *name, const char *corner, const char *size)
{
    const struct mcv_field *corners = mcv_sheet_find(b->sheet, corner), *sizes = mcv_sheet_find(b->sheet, size);
    struct mcv_field *centres = mcv_sheet_find(b->sheet, name);
    if (!centres && (centres = mcv_sheet_derive(b->sheet, name, b->err)))
        for (size_t row = 0; row < b->sheet->row_count; row++)
            centres->values[row] = corners->values[row] + sizes->values[row] / 2;
    return centres;
}

/* Each object's first box, and dashed its last. */
static int add_boxes(struct mcv_build *b, struct mcv_panel *panel, struct mcv_rows rows)
{
    enum { CORNERS = 5 };
    size_t count;
    const struct mcv_series *series = mcv_build_series(b, rows, 0, &count);
    for (size_t i = 0; series && i < 2 * count; i++) {
        rows = series[i / 2].rows;
        if (!rows.count)
            continue;
        size_t row = mcv_row_at(rows, i % 2 ? rows.count - 1 : 0);
        double *x = mcv_build_alloc(b, 2 * (size_t)CORNERS, sizeof *x);
        if (!x)
            return -1;
        for (int k = 0; k < CORNERS; k++) {
            x[k] = b->plan.x->values[row] + (k == 1 || k == 2) * mcv_sheet_find(b->sheet, "w")->values[row];
            x[CORNERS + k] =
                b->plan.ys[0]->values[row] + (k == 2 || k == 3) * mcv_sheet_find(b->sheet, "h")->values[row];
        }
        struct mcv_layer box = {MCV_MARK_LINE, i % 2 ? "last box" : "first box", CORNERS,     x,
                                x + CORNERS,   .colour = series[i / 2].colour,   .size = 0.8, .dashed = i % 2};
        if (mcv_chart_add_layer(b->chart, panel, &box, b->err))
            return -1;
        box.colour = MCV_GREY;
        if (mcv_chart_add_key(b->chart, &box, b->err))
            return -1;
    }
    return series ? 0 : -1;
}

int mcv_build_tracks(struct mcv_build *b, struct mcv_rows rows)
{
    struct mcv_field *x = find_centres(b, ".x of the centre", "x", "w");
    struct mcv_field *y = x ? find_centres(b, ".y of the centre", "y", "h") : NULL;
    struct mcv_field *frame = mcv_sheet_find(b->sheet, "frame"), *confidence = mcv_sheet_find(b->sheet, "confidence");
    b->plan.colour = b->plan.colour ? b->plan.colour : mcv_sheet_find(b->sheet, "id");
    struct mcv_panel *panel = y ? mcv_build_panel(b, x, y) : NULL;
    if (!panel || add_paths(b, panel, x, y, rows, 1.5) || add_boxes(b, panel, rows))
        return -1;
    mcv_build_tile(b, 1);
    b->chart->last_row = 0.3;
    b->plan.pixels = false;
    panel = mcv_build_panel(b, frame, confidence);
    b->plan.pixels = true;
    if (!panel)
        return -1;
    panel->equal = panel->y.whole = false;
    mcv_axis_include(&panel->y, (double[]){0, 1}, 2);
    return add_paths(b, panel, frame, confidence, rows, 1);
}

int mcv_build_recall(struct mcv_build *b, struct mcv_rows rows)
{
    struct mcv_field *recall = b->plan.x, *precision = b->plan.ys[0];
    const double *f = mcv_sheet_find(b->sheet, "f")->values;
    b->plan.colour = b->plan.colour ? b->plan.colour : mcv_sheet_find(b->sheet, ".file");
    struct mcv_panel *panel = mcv_build_panel(b, recall, precision);
    uint32_t *index = panel ? mcv_build_alloc(b, rows.count, sizeof *index) : NULL;
    if (!index)
        return -1;
    mcv_build_tile(b, 1);
    panel->equal = true;
    panel->x = (struct mcv_axis){panel->x.label, .high = 1, .settled = true, .tight_low = true, .tight_high = true};
    panel->y = panel->x;
    panel->y.label = precision->name;
    /* Above the largest value of the maps nothing is found, and precision has no meaning. */
    size_t count = 0, best = rows.count ? mcv_row_at(rows, 0) : 0;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = mcv_row_at(rows, i);
        best = f[row] > f[best] ? row : best;
        if (recall->values[row] > 0)
            index[count++] = row;
    }
    struct mcv_layer point = {
        MCV_MARK_POINTS,
        mcv_build_text(b, "best F, %.3f at threshold %g", f[best], mcv_sheet_find(b->sheet, "threshold")->values[best]),
        1,
        &recall->values[best],
        &precision->values[best],
        .colour = mcv_group_colour(5, b->chart->dark),
        .size = 3.5,
        .solid = true};
    return !point.name || add_paths(b, panel, recall, precision, (struct mcv_rows){index, 0, count}, 1.5) ||
                   mcv_build_add(b, panel, &point)
               ? -1
               : 0;
}
