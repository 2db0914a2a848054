/* Painting lines and bands, at a cost that the size of the picture bounds. */
#include <math.h>

#include "graph/canvas.h"

/* Cairo's time grows faster than the length of a path that crosses itself. */
enum { SEGMENTS_IN_A_STROKE = 128 };

struct pen {
    const struct mcv_canvas *canvas;
    struct mcv_box box;
    double last[2];
    bool down, joined; /* there is a last point; the path ends at it */
    size_t segments, limit;
};

/* Liang and Barsky's clipping: narrows the shares of the segment to those within `low` and `high`. */
static void clip_shares(double start, double change, double low, double high, double shares[2])
{
    double enter = (low - start) / change, leave = (high - start) / change;
    if (change == 0) {
        shares[1] = start < low || start > high ? -1 : shares[1];
        return;
    }
    shares[0] = fmax(shares[0], fmin(enter, leave));
    shares[1] = fmin(shares[1], fmax(enter, leave));
}

static void pen_to(struct pen *pen, double x, double y)
{
    cairo_t *cairo = pen->canvas->cairo;
    double from_x = pen->last[0], from_y = pen->last[1], shares[2] = {0, pen->down ? 1 : -1};
    clip_shares(from_x, x - from_x, pen->box.left - 5, pen->box.left + pen->box.width + 5, shares);
    clip_shares(from_y, y - from_y, pen->box.top - 5, pen->box.top + pen->box.height + 5, shares);
    if (shares[0] <= shares[1]) {
        if (!pen->joined)
            cairo_move_to(cairo, from_x + shares[0] * (x - from_x), from_y + shares[0] * (y - from_y));
        cairo_line_to(cairo, from_x + shares[1] * (x - from_x), from_y + shares[1] * (y - from_y));
    }
    pen->joined = shares[0] <= shares[1] && shares[1] == 1;
    pen->last[0] = x, pen->last[1] = y, pen->down = true;
    if (++pen->segments % pen->limit == 0) {
        cairo_stroke(cairo);
        pen->joined = false;
    }
}

/* Consecutive points in one column of pixels. Their first, least, greatest and last draw the same line as all. */
struct run {
    size_t count;
    double column, first[2], least[2], most[2], last[2];
    bool least_first;
};

static void extend_run(struct run *run, const double place[2])
{
    if (!run->count++)
        run->first[0] = place[0], run->first[1] = place[1];
    if (run->count == 1 || place[1] < run->least[1])
        run->least[0] = place[0], run->least[1] = place[1], run->least_first = false;
    if (run->count == 1 || place[1] > run->most[1])
        run->most[0] = place[0], run->most[1] = place[1], run->least_first = true;
    run->last[0] = place[0], run->last[1] = place[1];
}

static void draw_run(struct pen *pen, struct run *run)
{
    const double *points[] = {run->first, run->least_first ? run->least : run->most,
                              run->least_first ? run->most : run->least, run->last};
    for (size_t i = 0; run->count && i < MCV_COUNT(points); i++)
        if (!i || points[i][0] != points[i - 1][0] || points[i][1] != points[i - 1][1])
            pen_to(pen, points[i][0], points[i][1]);
    run->count = 0;
}

static bool place_of(const struct mcv_layer *layer, const struct mcv_view *view, size_t i, double place[2])
{
    if (i >= layer->count)
        return false;
    mcv_view_place(view, layer, layer->x[i], layer->y[i], place);
    bool finite = isfinite(place[0]) && isfinite(place[1]);
    for (int k = 0; k < 2; k++)
        place[k] = place[k] > 1e12 ? 1e12 : place[k] < -1e12 ? -1e12 : place[k];
    return finite;
}

/* Every point if `beside`, and otherwise those that have no neighbour to be joined to. */
static void paint_dots(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas,
                       double radius)
{
    struct mcv_box box = view->box;
    double place[2], last[2] = {NAN, NAN};
    for (size_t i = 0; i < layer->count; i++) {
        bool lone = (!i || !isfinite(layer->y[i - 1])) && (i + 1 == layer->count || !isfinite(layer->y[i + 1]));
        if (!(lone || layer->beside) || !place_of(layer, view, i, place) || place[0] < box.left - 5 ||
            place[0] > box.left + box.width + 5 || place[1] < box.top - 5 || place[1] > box.top + box.height + 5 ||
            hypot(place[0] - last[0], place[1] - last[1]) < radius / 2)
            continue;
        mcv_marker_path(canvas, 0, last[0] = place[0], last[1] = place[1], radius);
        cairo_fill(canvas->cairo);
    }
}

void mcv_line_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    cairo_t *cairo = canvas->cairo;
    double width = layer->size > 0 ? layer->size : 1.5, place[2];
    struct pen pen = {canvas, view->box, .limit = layer->dashed || canvas->vector ? 4096 : SEGMENTS_IN_A_STROKE};
    struct run run = {0};
    cairo_save(cairo);
    mcv_canvas_colour(canvas, layer->colour, layer->opacity > 0 ? layer->opacity : 1);
    cairo_set_line_width(cairo, width);
    cairo_set_line_join(cairo, width > 1 ? CAIRO_LINE_JOIN_ROUND : CAIRO_LINE_JOIN_BEVEL);
    if (width < 1 && !canvas->vector)
        cairo_set_antialias(cairo, CAIRO_ANTIALIAS_FAST);
    cairo_set_dash(cairo, (double[]){5, 3}, layer->dashed ? 2 : 0, 0);
    for (size_t i = 0; i <= layer->count; i++) {
        bool present = place_of(layer, view, i, place);
        double column = present ? floor(place[0] * canvas->scale) : NAN;
        if (column != run.column)
            draw_run(&pen, &run);
        if (present)
            extend_run(&run, place);
        else
            pen.down = pen.joined = false;
        run.column = column;
    }
    cairo_stroke(cairo);
    paint_dots(layer, view, canvas, layer->beside ? 2.2 : width);
    cairo_restore(cairo);
}

/* The band's next upright edge from *i on, with those in the same column of pixels merged into it.
 * Returns false at a gap, or at the end. */
static bool next_edge(const struct mcv_layer *layer, const struct mcv_view *view, double scale, size_t *i,
                      double edge[3])
{
    size_t first = *i;
    for (; *i < layer->count; ++*i) {
        double x = mcv_view_x(view, layer->x[*i]);
        if (!isfinite(x) || isnan(layer->low[*i]) || isnan(layer->high[*i]) ||
            (*i > first && floor(x * scale) != floor(edge[0] * scale)))
            break;
        edge[0] = x;
        edge[1] = *i > first ? MCV_MIN(edge[1], layer->low[*i]) : layer->low[*i];
        edge[2] = *i > first ? MCV_MAX(edge[2], layer->high[*i]) : layer->high[*i];
    }
    edge[0] = fmin(fmax(edge[0], -1e4), 1e4);
    for (int k = 1; k < 3; k++) /* what is not above zero lies below any logarithmic axis */
        edge[k] = fmax(fmin(mcv_view_y(view, edge[k]), 1e4), -1e4);
    return *i > first;
}

void mcv_band_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    enum { MOST_EDGES = 2048 };
    double edges[MOST_EDGES][3] = {0};
    mcv_canvas_colour(canvas, layer->colour, 0.2);
    for (size_t i = 0, count = 0; i < layer->count;) {
        while (count < MOST_EDGES && next_edge(layer, view, canvas->scale, &i, edges[count]))
            count++;
        cairo_new_sub_path(canvas->cairo);
        for (size_t k = 0; k < 2 * count; k++) {
            const double *edge = edges[k < count ? k : 2 * count - 1 - k];
            cairo_line_to(canvas->cairo, edge[0], edge[k < count ? 1 : 2]);
        }
        bool continues = count == MOST_EDGES;
        for (int k = 0; continues && k < 3; k++)
            edges[0][k] = edges[MOST_EDGES - 1][k];
        count = continues;
        i += !continues;
    }
    cairo_fill(canvas->cairo);
}
