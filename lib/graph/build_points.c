/* Scatters, pairs and clouds of particles. */
#include <math.h>
#include <string.h>

#include "graph/build.h"

enum { MOST_SIZED = 50000 };
static const double LARGEST_RADIUS = 9;

/* From -1/2 to 1/2, evenly spread however many are taken. */
static double jitter(size_t i, double step)
{
    double turn = (double)i * step;
    return turn - floor(turn + 0.5);
}

/* The values, shaken apart if they are names. */
static const double *positions(struct mcv_build *b, const struct mcv_field *field, struct mcv_rows rows, double step)
{
    if (field->type != MCV_FIELD_TEXT || field->levels.count == b->sheet->row_count)
        return mcv_build_values(b, field, rows);
    double *shaken = mcv_build_alloc(b, rows.count, sizeof *shaken);
    for (size_t i = 0; shaken && i < rows.count; i++)
        shaken[i] = field->values[mcv_row_at(rows, i)] + 0.4 * jitter(i, step);
    return shaken;
}

static int add_size_keys(struct mcv_build *b, double largest)
{
    double unit = pow(10, floor(log10(largest))), top = floor(largest / unit) * unit;
    for (int i = 0; i < 3; i++) {
        double value = top * (double[]){0.1, 0.5, 1}[i];
        struct mcv_layer key = {MCV_MARK_POINTS, mcv_build_text(b, "%s = %g", mcv_field_label(b->plan.size), value),
                                .colour = MCV_GREY, .size = LARGEST_RADIUS * sqrt(value / largest)};
        if (!key.name || mcv_chart_add_key(b->chart, &key, b->err))
            return -1;
    }
    return 0;
}

/* A point's area is in proportion to its value, or for .log_weight to its weight. */
static int add_radii(struct mcv_build *b, struct mcv_rows rows, struct mcv_layer *points)
{
    struct mcv_field *field = b->plan.size;
    bool weights = field == mcv_sheet_find(b->sheet, ".log_weight");
    const struct mcv_spread *spread = mcv_spread_of(b->sheet, field, false, b->err);
    double *radii = spread ? mcv_build_alloc(b, rows.count, sizeof *radii) : NULL, largest = 0;
    if (!(points->radii = radii))
        return -1;
    if (!weights && (spread->least < 0 || spread->most <= 0))
        return mcv_fail(b->err, MCV_BAD_INPUT, "%s: column %s cannot give sizes, as it has %s", b->sheet->source,
                        field->name, spread->least < 0 ? "negative values" : "none above 0");
    for (size_t i = 0; i < rows.count; i++)
        largest = fmax(largest, radii[i] = (weights ? b->sheet->weights : field->values)[mcv_row_at(rows, i)]);
    double most = weights ? fmin(LARGEST_RADIUS, fmax(150 / sqrt((double)rows.count + 1), 3)) : LARGEST_RADIUS;
    for (size_t i = 0; i < rows.count; i++)
        radii[i] = most * sqrt(radii[i] / (weights ? largest : spread->most));
    if (weights)
        points->weights = NULL;
    return weights ? 0 : add_size_keys(b, spread->most);
}

/* Points of different sizes are drawn one by one, and more than a few would only cover each other. */
static int thin_out(struct mcv_build *b, struct mcv_rows *rows)
{
    if (!b->plan.size || rows->count <= MOST_SIZED)
        return 0;
    uint32_t *index = mcv_build_alloc(b, MOST_SIZED, sizeof *index);
    if (!index)
        return -1;
    for (size_t i = 0; i < MOST_SIZED; i++)
        index[i] = mcv_row_at(*rows, i * rows->count / MOST_SIZED);
    mcv_chart_remark(b->chart, "%d of %zu rows are drawn.", MOST_SIZED, rows->count);
    *rows = (struct mcv_rows){index, 0, MOST_SIZED};
    return 0;
}

/* All but their places. */
static int style_points(struct mcv_build *b, struct mcv_rows rows, struct mcv_layer *points)
{
    *points = (struct mcv_layer){MCV_MARK_POINTS, .count = rows.count, .colour = mcv_group_colour(0, b->chart->dark)};
    if (b->backdrop)
        points->colour = mcv_group_colour(1, false), points->solid = true;
    else if (b->plan.stipple)
        points->colour = mcv_ink_colour(b->chart->dark), points->solid = true;
    if (b->sheet->weights && !(points->weights = mcv_rows_gather(rows, b->sheet->weights, &b->chart->pool, b->err)))
        return -1;
    return (b->plan.colour && mcv_build_tones(b, rows, points)) || (b->plan.size && add_radii(b, rows, points)) ? -1
                                                                                                                : 0;
}

static int add_points(struct mcv_build *b, struct mcv_panel *panel, struct mcv_field *x, struct mcv_field *y,
                      struct mcv_rows rows, struct mcv_layer points)
{
    panel->y.settled = b->backdrop != NULL;
    if (mcv_build_focus(b, &panel->x, x) || mcv_build_focus(b, &panel->y, y) ||
        !(points.x = positions(b, x, rows, 0.7548776662)) || !(points.y = positions(b, y, rows, 0.5698402910)))
        return -1;
    return mcv_build_add(b, panel, &points);
}

/* Columns x and y of like extent are taken for a plane, where a circle should look round. */
static bool is_plane(const struct mcv_build *b, const struct mcv_panel *panel)
{
    const struct mcv_chart_request *request = b->request;
    double ratio = (panel->y.high - panel->y.low) / (panel->x.high - panel->x.low);
    return !strcmp(b->plan.x->name, "x") && !strcmp(b->plan.ys[0]->name, "y") && b->plan.y_count == 1 &&
           panel->x.scale == MCV_SCALE_LINEAR && panel->y.scale == MCV_SCALE_LINEAR && ratio > 0.7 && ratio < 1.25 &&
           !request->x_axis.has_low && !request->x_axis.has_high && !request->y_axis.has_low &&
           !request->y_axis.has_high && !request->curves.count;
}

int mcv_build_scatter(struct mcv_build *b, struct mcv_rows rows)
{
    const struct mcv_plan *plan = &b->plan;
    bool overlaid = plan->y_count > 1 && !plan->apart;
    struct mcv_layer points;
    struct mcv_panel *panel = NULL;
    if (thin_out(b, &rows) || style_points(b, rows, &points))
        return -1;
    mcv_build_tile(b, overlaid ? 1 : plan->y_count);
    for (size_t i = 0; i < plan->y_count; i++) {
        if ((!panel || !overlaid) && !(panel = mcv_build_panel(b, plan->x, plan->ys[i])))
            return -1;
        if (overlaid) {
            points.name = mcv_field_label(plan->ys[i]);
            points.colour = mcv_group_colour(i, b->chart->dark), points.shape = (int)i;
            panel->y.label = NULL, panel->y.whole = false;
        }
        if (add_points(b, panel, plan->x, plan->ys[i], rows, points) ||
            ((!overlaid || i + 1 == plan->y_count) && mcv_add_curves(b, panel, plan->x->name, NULL)))
            return -1;
        panel->equal |= is_plane(b, panel);
    }
    return 0;
}

static int add_pair(struct mcv_build *b, struct mcv_rows rows, size_t row, size_t column,
                    const struct mcv_layer *points)
{
    struct mcv_field *x = b->plan.ys[column], *y = b->plan.ys[row];
    if (row == column) {
        if (mcv_add_histogram(b, x, rows, MCV_BINS_DIAGONAL))
            return -1;
        b->chart->last->y.label = mcv_field_label(y);
        b->chart->last->x.low = INFINITY, b->chart->last->x.high = -INFINITY;
        return mcv_build_focus(b, &b->chart->last->x, x);
    }
    struct mcv_panel *panel = column < row ? mcv_build_panel(b, x, y) : mcv_chart_add_panel(b->chart, b->err);
    if (!panel)
        return -1;
    panel->absent = column > row;
    return panel->absent ? 0 : add_points(b, panel, x, y, rows, *points);
}

int mcv_build_pairs(struct mcv_build *b, struct mcv_rows rows)
{
    struct mcv_chart *chart = b->chart;
    size_t side = b->plan.y_count;
    struct mcv_layer points;
    struct mcv_rows drawn = rows;
    b->plan.apart = true;
    b->plan.log_axes = b->plan.log_axes ? MCV_LOG_X | MCV_LOG_Y : 0;
    if (thin_out(b, &drawn) || style_points(b, drawn, &points))
        return -1;
    chart->columns = side;
    chart->shared_x = chart->shared_y = true;
    chart->panel_width = fmax(580.0 / (double)side, 115);
    chart->panel_height = 0.95 * chart->panel_width;
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++) {
            struct mcv_field *colour = b->plan.colour;
            if (row == column && chart->ramp.label)
                b->plan.colour = NULL;
            int result = add_pair(b, row == column ? rows : drawn, row, column, &points);
            b->plan.colour = colour;
            if (result)
                return -1;
        }
    return 0;
}

/* Spreads each step's particles across a strip. */
static const double *spread_steps(struct mcv_build *b, const struct mcv_groups *steps, struct mcv_rows rows)
{
    double *x = mcv_build_alloc(b, rows.count, sizeof *x), breadth = steps->count > 1 ? INFINITY : 1;
    for (size_t step = 1; step < steps->count; step++)
        breadth = fmin(breadth, steps->values[step] - steps->values[step - 1]);
    breadth *= steps->count > 60 ? 1 : 0.6;
    for (size_t i = 0; x && i < rows.count; i++)
        x[i] = b->plan.x->values[mcv_row_at(rows, i)] + breadth * jitter(i, 0.6180339887498949);
    return x;
}

static int add_means(struct mcv_build *b, struct mcv_panel *panel, const struct mcv_groups *steps,
                     const struct mcv_field *field, struct mcv_rows rows)
{
    double *means = mcv_build_alloc(b, 2 * steps->count, sizeof *means);
    if (!means)
        return -1;
    double *totals = means + steps->count;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = mcv_row_at(rows, i);
        if (isfinite(field->values[row])) {
            means[steps->codes[row]] += b->sheet->weights[row] * field->values[row];
            totals[steps->codes[row]] += b->sheet->weights[row];
        }
    }
    for (size_t step = 0; step < steps->count; step++)
        means[step] /= totals[step];
    struct mcv_layer line = {MCV_MARK_LINE, "mean", steps->count,
                             steps->values, means,  .colour = mcv_group_colour(5, b->chart->dark)};
    return mcv_build_add(b, panel, &line);
}

int mcv_build_particles(struct mcv_build *b, struct mcv_rows rows)
{
    const struct mcv_plan *plan = &b->plan;
    const struct mcv_groups *steps = mcv_groups_of(b->sheet, plan->x, b->err);
    struct mcv_layer points;
    if (!steps || style_points(b, rows, &points) || !(points.x = spread_steps(b, steps, rows)))
        return -1;
    mcv_build_stack(b, plan->y_count);
    points.name = plan->colour ? NULL : "particles";
    for (size_t i = 0; i < plan->y_count; i++) {
        struct mcv_panel *panel = mcv_build_panel(b, plan->x, plan->ys[i]);
        if (!panel || mcv_build_focus(b, &panel->y, plan->ys[i]) ||
            !(points.y = mcv_build_values(b, plan->ys[i], rows)) || mcv_build_add(b, panel, &points) ||
            add_means(b, panel, steps, plan->ys[i], rows) || mcv_add_curves(b, panel, plan->x->name, NULL))
            return -1;
    }
    return 0;
}
