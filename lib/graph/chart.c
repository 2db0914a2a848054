#include "graph/chart.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/colour.h"
#include "table/writer.h"

void mcv_chart_release(struct mcv_chart *chart)
{
    free(chart->remark.data);
    mcv_pool_release(&chart->pool);
    *chart = (struct mcv_chart){0};
}

struct mcv_panel *mcv_chart_add_panel(struct mcv_chart *chart, struct mcv_error *err)
{
    struct mcv_panel *panel = mcv_pool_alloc(&chart->pool, 1, sizeof *panel, err);
    if (!panel)
        return NULL;
    panel->x = panel->y = (struct mcv_axis){.low = INFINITY, .high = -INFINITY};
    *(chart->last ? &chart->last->next : &chart->first) = panel;
    chart->panel_count++;
    return chart->last = panel;
}

void mcv_axis_include(struct mcv_axis *axis, const double *values, size_t count)
{
    if (!values || axis->settled)
        return;
    double floor = axis->scale == MCV_SCALE_LOG ? DBL_MIN : -DBL_MAX, low = axis->low, high = axis->high;
    for (size_t i = 0; i < count; i++)
        if (values[i] >= floor && values[i] <= DBL_MAX) {
            low = MCV_MIN(low, values[i]);
            high = MCV_MAX(high, values[i]);
        }
    axis->low = low, axis->high = high;
}

void mcv_panel_widen(struct mcv_panel *panel, const struct mcv_panel *other)
{
    panel->x.low = fmin(panel->x.low, other->x.low), panel->x.high = fmax(panel->x.high, other->x.high);
    panel->y.low = fmin(panel->y.low, other->y.low), panel->y.high = fmax(panel->y.high, other->y.high);
}

int mcv_chart_add_layer(struct mcv_chart *chart, struct mcv_panel *panel, const struct mcv_layer *layer,
                        struct mcv_error *err)
{
    struct mcv_layer *copy = mcv_pool_alloc(&chart->pool, 1, sizeof *copy, err);
    if (!copy)
        return -1;
    *copy = *layer;
    copy->next = NULL;
    *(panel->last ? &panel->last->next : &panel->first) = copy;
    panel->last = copy;
    if (layer->mark == MCV_MARK_CELLS || layer->mark == MCV_MARK_IMAGE)
        return 0;
    struct mcv_axis *along = layer->across ? &panel->y : &panel->x, *up = layer->across ? &panel->x : &panel->y;
    mcv_axis_include(along, layer->x, layer->count + (layer->mark == MCV_MARK_BINS));
    mcv_axis_include(up, layer->y, layer->count);
    mcv_axis_include(up, layer->low, layer->count);
    mcv_axis_include(up, layer->high, layer->count);
    return 0;
}

int mcv_chart_add_key(struct mcv_chart *chart, const struct mcv_layer *layer, struct mcv_error *err)
{
    struct mcv_key **end = &chart->keys;
    if (!layer->name)
        return 0;
    for (const struct mcv_key *key = chart->keys; key; key = key->next)
        if (!strcmp(key->look.name, layer->name))
            return 0;
    /* Grey entries explain the marks of every group, so they follow the groups. */
    while (*end && ((*end)->look.colour != MCV_GREY || layer->colour == MCV_GREY))
        end = &(*end)->next;
    struct mcv_key *key = mcv_pool_alloc(&chart->pool, 1, sizeof *key, err);
    if (!key)
        return -1;
    *key = (struct mcv_key){*layer, *end};
    *end = key;
    return 0;
}

void mcv_chart_remark(struct mcv_chart *chart, const char *format, ...)
{
    char sentence[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    if (!chart->remark.data || !strstr(chart->remark.data, sentence))
        mcv_text_printf(&chart->remark, "%s%s", chart->remark.length ? " " : "", sentence);
}

struct mcv_axis mcv_axis_framed(const struct mcv_axis *axis)
{
    struct mcv_axis framed = *axis;
    bool logarithmic = axis->scale == MCV_SCALE_LOG;
    if (axis->scale == MCV_SCALE_CATEGORIES) {
        framed.low = -0.5, framed.high = fmax((double)axis->category_count, 1) - 0.5;
        return framed;
    }
    double low = logarithmic ? log10(axis->low) : axis->low, high = logarithmic ? log10(axis->high) : axis->high;
    if (!(low <= high))
        low = 0, high = 1;
    double half = high / 2 - low / 2, least_half = fmax(2 * DBL_EPSILON * fabs(low), 1e-305), margin = 0.08 * half;
    if (half > least_half) {
        low -= axis->tight_low ? 0 : margin;
        high += axis->tight_high ? 0 : margin;
    } else {
        margin = logarithmic || low == 0 ? 1 : axis->scale != MCV_SCALE_LINEAR ? 3600 : fabs(low) / 10;
        margin = half > 0 ? 2 * least_half : fmax(margin, axis->whole ? 1 : least_half);
        low -= axis->tight_low && low == 0 ? 0 : margin;
        high += margin;
    }
    framed.low = logarithmic ? fmax(pow(10, low), DBL_TRUE_MIN) : fmax(low, -DBL_MAX);
    framed.high = fmin(logarithmic ? pow(10, high) : high, DBL_MAX);
    return framed;
}

double mcv_axis_share(const struct mcv_axis *axis, double value)
{
    if (axis->scale == MCV_SCALE_LOG)
        return (log(value) - log(axis->low)) / (log(axis->high) - log(axis->low));
    return (value / 2 - axis->low / 2) / (axis->high / 2 - axis->low / 2); /* halves cannot overflow */
}

static void add_place(struct mcv_text *rows, const struct mcv_axis *axis, double value)
{
    double place = rint(value);
    if (axis->scale == MCV_SCALE_CATEGORIES && place >= 0 && place < (double)axis->category_count)
        mcv_cell_text(rows, axis->categories[(size_t)place]);
    else
        mcv_cell_number(rows, value, 0);
}

static double item(const double *values, size_t i)
{
    return values ? values[i] : NAN;
}

/* The middle of cell i, along a side from `from` to `to` that has `count` of them. */
static double cell_middle(double from, double to, size_t i, size_t count)
{
    return from + (to - from) * ((double)i + 0.5) / (double)count;
}

static void tabulate_mark(const struct mcv_panel *panel, const struct mcv_layer *layer, size_t i, struct mcv_text *rows)
{
    double x, y = item(layer->y, i), low = item(layer->low, i), high = item(layer->high, i);
    double value = item(layer->weights, i);
    if (layer->mark == MCV_MARK_CELLS) {
        value = y;
        x = cell_middle(layer->x[0], layer->x[2], i % layer->columns, layer->columns);
        y = cell_middle(layer->x[1], layer->x[3], i / layer->columns, layer->count / layer->columns);
    } else if (layer->mark == MCV_MARK_BINS) {
        y -= low;
        low = layer->x[i], high = layer->x[i + 1];
        x = low / 2 + high / 2;
    } else {
        x = layer->x[i];
        if (layer->mark == MCV_MARK_BARS)
            high = y, y -= low;
    }
    add_place(rows, layer->across ? &panel->y : &panel->x, x);
    add_place(rows, layer->across ? &panel->x : &panel->y, y);
    mcv_cell_number(rows, low, 0);
    mcv_cell_number(rows, high, 0);
    mcv_cell_number(rows, value, 0);
}

void mcv_chart_tabulate(const struct mcv_chart *chart, bool header, struct mcv_text *rows)
{
    static const char *const marks[] = {
        [MCV_MARK_POINTS] = "point",       [MCV_MARK_LINE] = "line", [MCV_MARK_BAND] = "band",
        [MCV_MARK_INTERVALS] = "interval", [MCV_MARK_BARS] = "bar",  [MCV_MARK_BINS] = "bin",
        [MCV_MARK_CELLS] = "cell",         [MCV_MARK_IMAGE] = NULL};
    if (header)
        mcv_text_string(rows, "panel\tmark\tname\tx\ty\tlow\thigh\tvalue\n");
    size_t number = 0;
    for (const struct mcv_panel *panel = chart->first; panel; panel = panel->next) {
        number += !panel->absent;
        for (const struct mcv_layer *layer = panel->first; layer; layer = layer->next)
            for (size_t i = 0; marks[layer->mark] && i < layer->count; i++) {
                mcv_cell_number(rows, (double)number, 0);
                mcv_cell_text(rows, marks[layer->mark]);
                mcv_cell_text(rows, layer->name);
                tabulate_mark(panel, layer, i, rows);
                mcv_row_end(rows);
            }
    }
}
