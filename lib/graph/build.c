#include "graph/build.h"

#include <math.h>
#include <string.h>

enum { MOST_PANELS = 256 };

void *mcv_build_alloc(struct mcv_build *b, size_t count, size_t size)
{
    return mcv_pool_alloc(&b->chart->pool, count, size, b->err);
}

const double *mcv_build_values(struct mcv_build *b, const struct mcv_field *field, struct mcv_rows rows)
{
    return mcv_rows_gather(rows, field->values, &b->chart->pool, b->err);
}

int mcv_build_add(struct mcv_build *b, struct mcv_panel *panel, const struct mcv_layer *layer)
{
    return mcv_chart_add_layer(b->chart, panel, layer, b->err) || mcv_chart_add_key(b->chart, layer, b->err) ? -1 : 0;
}

const char *mcv_field_label(const struct mcv_field *field)
{
    return field->name + (field->name[0] == '.' && field->name[1]);
}

static int describe_axis(struct mcv_build *b, struct mcv_axis *axis, struct mcv_field *field, bool logarithmic,
                         const struct mcv_axis_request *request)
{
    static const enum mcv_scale scales[] = {[MCV_FIELD_NUMBERS] = MCV_SCALE_LINEAR,
                                            [MCV_FIELD_DATES] = MCV_SCALE_DATES,
                                            [MCV_FIELD_TIMES] = MCV_SCALE_TIMES,
                                            [MCV_FIELD_TEXT] = MCV_SCALE_CATEGORIES};
    axis->scale = field ? scales[field->type] : MCV_SCALE_LINEAR;
    if (logarithmic && axis->scale == MCV_SCALE_LINEAR)
        axis->scale = MCV_SCALE_LOG;
    if (axis->scale == MCV_SCALE_LOG &&
        ((request->has_low && request->low <= 0) || (request->has_high && request->high <= 0)))
        return mcv_fail(b->err, MCV_BAD_USAGE, "the range of a logarithmic axis must be above 0");
    if (!field)
        return 0;
    axis->label = mcv_field_label(field);
    axis->categories = field->levels.items;
    axis->category_count = field->levels.count;
    const struct mcv_spread *spread = mcv_spread_of(b->sheet, field, axis->scale == MCV_SCALE_LOG, b->err);
    if (!spread)
        return -1;
    if (!spread->count)
        return mcv_fail(b->err, MCV_BAD_INPUT, "%s: column %s has no %s value", b->sheet->source, field->name,
                        axis->scale == MCV_SCALE_LOG ? "positive" : "finite");
    if (spread->unfit)
        mcv_chart_remark(b->chart, "%zu value%s of %.60s %s %s.", spread->unfit, spread->unfit > 1 ? "s" : "",
                         axis->label, spread->unfit > 1 ? "are" : "is",
                         axis->scale == MCV_SCALE_LOG ? "off the logarithmic axis" : "infinite");
    axis->whole = spread->whole && axis->scale == MCV_SCALE_LINEAR;
    return 0;
}

static int place_in_image(struct mcv_build *b, struct mcv_panel *panel)
{
    panel->equal = panel->y.reversed = true;
    panel->plain = b->plan.stipple || b->backdrop;
    if (!b->backdrop)
        return 0;
    struct mcv_axis edges = {.settled = true, .tight_low = true, .tight_high = true, .whole = true};
    edges.label = panel->x.label, edges.high = b->backdrop->width;
    panel->x = edges;
    edges.label = panel->y.label, edges.high = b->backdrop->height, edges.reversed = true;
    panel->y = edges;
    return mcv_build_add(b, panel, &(struct mcv_layer){MCV_MARK_IMAGE, .image = b->backdrop});
}

struct mcv_panel *mcv_build_panel(struct mcv_build *b, struct mcv_field *x, struct mcv_field *y)
{
    struct mcv_panel *panel = mcv_chart_add_panel(b->chart, b->err);
    if (!panel || describe_axis(b, &panel->x, x, b->plan.log_axes & MCV_LOG_X, &b->request->x_axis) ||
        describe_axis(b, &panel->y, y, b->plan.log_axes & MCV_LOG_Y, &b->request->y_axis))
        return NULL;
    panel->y.reversed = panel->y.scale == MCV_SCALE_CATEGORIES;
    panel->equal = b->request->equal;
    return b->plan.pixels && place_in_image(b, panel) ? NULL : panel;
}

int mcv_build_focus(struct mcv_build *b, struct mcv_axis *axis, struct mcv_field *field)
{
    if (axis->settled || axis->scale == MCV_SCALE_CATEGORIES)
        return 0;
    const struct mcv_spread *spread = mcv_spread_of(b->sheet, field, axis->scale == MCV_SCALE_LOG, b->err);
    if (!spread)
        return -1;
    const struct mcv_axis_request *asked = axis == &b->chart->last->x ? &b->request->x_axis : &b->request->y_axis;
    bool all = b->plan.pixels || asked->has_low || asked->has_high;
    axis->low = fmin(axis->low, all ? spread->least : spread->low);
    axis->high = fmax(axis->high, all ? spread->most : spread->high);
    axis->settled = true;
    if (!all && spread->outside > (b->sheet->weights ? 1e-3 : 0))
        mcv_chart_remark(b->chart, "%.2g%% of %.60s is off the axis: it runs from %.4g to %.4g.", 100 * spread->outside,
                         mcv_field_label(field), spread->least, spread->most);
    return 0;
}

void mcv_build_tile(struct mcv_build *b, size_t panels)
{
    struct mcv_chart *chart = b->chart;
    chart->columns = panels == 3 ? 3 : (size_t)ceil(sqrt((double)panels));
    chart->panel_width = panels == 1 ? 560 : chart->columns == 2 ? 320 : 250;
    chart->panel_height = panels == 1 ? 370 : panels <= 3 ? 260 : chart->columns == 2 ? 230 : 185;
}

void mcv_build_stack(struct mcv_build *b, size_t panels)
{
    struct mcv_chart *chart = b->chart;
    chart->columns = 1;
    chart->shared_x = true;
    chart->panel_width = 600;
    chart->panel_height = panels == 1 ? 360 : panels == 2 ? 210 : panels <= 4 ? 150 : 105;
}

static int build_kind(struct mcv_build *b, struct mcv_rows rows)
{
    static int (*const builders[])(struct mcv_build *, struct mcv_rows) = {
        [MCV_CHART_HIST] = mcv_build_hist,     [MCV_CHART_SCATTER] = mcv_build_scatter,
        [MCV_CHART_TRACE] = mcv_build_trace,   [MCV_CHART_LINE] = mcv_build_line,
        [MCV_CHART_PAIRS] = mcv_build_pairs,   [MCV_CHART_BAR] = mcv_build_bars,
        [MCV_CHART_INTERVAL] = mcv_build_bars, [MCV_CHART_MATRIX] = mcv_build_matrix,
        [MCV_CHART_CURVE] = mcv_build_curve,   [MCV_CHART_PARTICLES] = mcv_build_particles,
        [MCV_CHART_TRACKS] = mcv_build_tracks, [MCV_CHART_RECALL] = mcv_build_recall};
    return builders[b->plan.kind](b, rows);
}

/* Gives each panel the axes of its fellows in the other parts, each of which has `period` panels. */
static void share_axes(struct mcv_chart *chart, size_t period)
{
    struct mcv_panel *panels[MOST_PANELS];
    size_t count = 0;
    for (struct mcv_panel *panel = chart->first; panel; panel = panel->next)
        panels[count++] = panel;
    /* Forwards to the last part, and back. */
    for (size_t i = period; i < count; i++)
        mcv_panel_widen(panels[i], panels[i - period]);
    for (size_t i = count; i-- > period;)
        mcv_panel_widen(panels[i - period], panels[i]);
}

static void arrange_parts(struct mcv_build *b, size_t parts, size_t period)
{
    struct mcv_chart *chart = b->chart;
    bool listed = b->plan.panel == b->plan.x;
    if (!b->plan.own_scales)
        share_axes(chart, period);
    if (parts == 1 || listed)
        return;
    chart->shared_x = chart->shared_y = false;
    chart->last_row = 0;
    if (period == 1) {
        double height = chart->panel_height;
        mcv_build_tile(b, parts);
        chart->panel_height = fmin(chart->panel_height, height);
    } else if (chart->columns == 1 || chart->columns >= period) {
        chart->columns = period;
        chart->panel_width = fmin(chart->panel_width, 300);
        chart->panel_height = fmin(chart->panel_height, 200);
    }
}

static int build_parts(struct mcv_build *b, struct mcv_rows rows)
{
    struct mcv_chart *chart = b->chart;
    struct mcv_field *field = b->plan.panel;
    const struct mcv_groups *groups = mcv_groups_of(b->sheet, field, b->err);
    const struct mcv_rows *parts = groups ? mcv_rows_split(rows, groups, &chart->pool, b->err) : NULL;
    if (!parts)
        return -1;
    size_t drawn = 0, period = 0, most = b->request->panel ? MOST_PANELS : 16;
    for (; drawn < groups->count && (!drawn || (drawn + 1) * period <= most); drawn++) {
        struct mcv_panel *before = chart->last;
        if (build_kind(b, parts[drawn]))
            return -1;
        period = drawn ? period : chart->panel_count;
        if (field != b->plan.x && (groups->count > 1 || b->request->panel) &&
            !((before ? before->next : chart->first)->title = mcv_build_group_name(b, field, drawn)))
            return -1;
    }
    if (drawn < groups->count)
        mcv_chart_remark(chart, "Only the first %zu of %zu values of %.60s are drawn.", drawn, groups->count,
                         mcv_field_label(field));
    arrange_parts(b, drawn, period);
    return 0;
}

static void obey(struct mcv_axis *axis, const struct mcv_axis_request *request)
{
    if (axis->hidden)
        return;
    if (request->label)
        axis->label = *request->label ? request->label : NULL;
    if (request->has_low)
        axis->low = request->low, axis->high = fmax(axis->high, axis->low), axis->tight_low = true;
    if (request->has_high)
        axis->high = request->high, axis->low = fmin(axis->low, axis->high), axis->tight_high = true;
}

int mcv_build_chart(struct mcv_build *b, struct mcv_rows rows)
{
    b->chart->dark = b->request->dark;
    b->chart->title = b->request->title;
    if (b->plan.panel ? build_parts(b, rows) : build_kind(b, rows))
        return -1;
    for (struct mcv_panel *panel = b->chart->first; panel; panel = panel->next) {
        obey(&panel->x, &b->request->x_axis);
        obey(&panel->y, &b->request->y_axis);
    }
    return b->chart->remark.failed ? mcv_fail_memory(b->err) : 0;
}
