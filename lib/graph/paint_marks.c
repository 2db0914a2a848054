/* Painting bars, bins, intervals, labels and rasters. */
#include <math.h>

#include "graph/canvas.h"
#include "graph/colour.h"

enum { MOST_RASTER_SIDE = 4096, MOST_VECTOR_CELLS = 2500 };

/* The position, moved if need be to just outside the panel: cairo's coordinates have a small range. */
static void place_near(const struct mcv_view *view, const struct mcv_layer *layer, double x, double y, double place[2])
{
    struct mcv_box box = view->box;
    mcv_view_place(view, layer, x, y, place);
    /* What is not above zero lies below any logarithmic axis. */
    place[0] = fmin(fmax(place[0], box.left - 5), box.left + box.width + 5);
    place[1] = fmax(fmin(place[1], box.top + box.height + 5), box.top - 5);
}

static void line_near(const struct mcv_canvas *canvas, const struct mcv_view *view, const struct mcv_layer *layer,
                      double x, double y)
{
    double place[2];
    place_near(view, layer, x, y, place);
    cairo_line_to(canvas->cairo, place[0], place[1]);
}

static void add_rectangle(const struct mcv_canvas *canvas, const struct mcv_view *view, const struct mcv_layer *layer,
                          double from, double to, double low, double high)
{
    double a[2], b[2];
    place_near(view, layer, from, low, a);
    place_near(view, layer, to, high, b);
    cairo_rectangle(canvas->cairo, fmin(a[0], b[0]), fmin(a[1], b[1]), fabs(b[0] - a[0]), fabs(b[1] - a[1]));
}

static void paint_bars(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    mcv_canvas_colour(canvas, layer->colour, 1);
    for (size_t i = 0; i < layer->count; i++) {
        double half = layer->count > 150 ? layer->size / 1.6 : layer->size / 2; /* gaps would only flicker */
        if (!isnan(layer->y[i]))
            add_rectangle(canvas, view, layer, layer->x[i] - half, layer->x[i] + half, layer->low[i], layer->y[i]);
    }
    cairo_fill(canvas->cairo);
}

static void trace_tops(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    line_near(canvas, view, layer, layer->x[0], layer->low[0]);
    for (size_t i = 0; i < layer->count; i++) {
        line_near(canvas, view, layer, layer->x[i], layer->y[i]);
        line_near(canvas, view, layer, layer->x[i + 1], layer->y[i]);
    }
    line_near(canvas, view, layer, layer->x[layer->count], layer->low[layer->count - 1]);
}

static void paint_bins(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    mcv_canvas_colour(canvas, layer->colour, layer->opacity > 0 ? layer->opacity : layer->beside ? 0.7 : 0.45);
    for (size_t i = 0; i < layer->count; i++) {
        double gap = layer->beside ? 0.1 * (layer->x[i + 1] - layer->x[i]) : 0;
        add_rectangle(canvas, view, layer, layer->x[i] + gap, layer->x[i + 1] - gap, layer->low[i], layer->y[i]);
    }
    cairo_fill(canvas->cairo);
    if (layer->beside)
        return;
    mcv_canvas_colour(canvas, layer->colour, 1);
    cairo_set_line_width(canvas->cairo, 1);
    trace_tops(layer, view, canvas);
    cairo_stroke(canvas->cairo);
}

static void paint_intervals(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    mcv_canvas_colour(canvas, layer->colour, 1);
    cairo_set_line_width(canvas->cairo, layer->size > 0 ? layer->size : 1.2);
    for (size_t i = 0; i < layer->count; i++)
        if (!isnan(layer->x[i]) && !isnan(layer->low[i]) && !isnan(layer->high[i])) {
            line_near(canvas, view, layer, layer->x[i], layer->low[i]);
            line_near(canvas, view, layer, layer->x[i], layer->high[i]);
            cairo_stroke(canvas->cairo);
        }
}

static void paint_labels(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    for (size_t i = 0; i < layer->count; i++) {
        struct mcv_writing writing = {MCV_TICK_TEXT, 0.5, 0.5};
        double place[2], outward = layer->y[i] < 0 ? -1 : 1;
        place_near(view, layer, layer->x[i], layer->y[i], place);
        if (layer->beside && layer->across)
            writing.along = outward < 0, place[0] += 4 * outward;
        else if (layer->beside)
            writing.down = outward > 0, place[1] -= 4 * outward;
        if (layer->columns) { /* a number that is cut short misleads, so first it shrinks */
            writing.room = view->box.width / (double)layer->columns - 3;
            double width = mcv_canvas_measure(canvas, layer->texts[i], (struct mcv_writing){writing.size});
            writing.size *= fmax(fmin(0.99 * writing.room / width, 1), 0.5);
        }
        bool dark = layer->tones ? mcv_colour_is_dark(view->chart->palette[layer->tones[i]]) : view->chart->dark;
        mcv_canvas_colour(canvas, mcv_ink_colour(dark), 1);
        mcv_canvas_write(canvas, layer->texts[i], place[0], place[1], writing);
    }
}

static uint32_t raster_colour(const struct mcv_layer *layer, const struct mcv_chart *chart, size_t pixel)
{
    if (!layer->image)
        return chart->palette[layer->tones[pixel]];
    const uint8_t *rgb = layer->image->bytes + 3 * pixel;
    return (uint32_t)rgb[0] << 16 | rgb[1] << 8 | rgb[2];
}

/* The part of a raster's side that is in view, as blocks of `step` pixels that are each averaged to one. */
struct stretch {
    size_t first, end, step, count;
    double from, to; /* on the canvas */
};

static struct stretch visible_part(double from, double to, size_t pixels, double start, double length, double scale)
{
    double per_pixel = (to - from) / (double)pixels;
    double a = (start - from) / per_pixel, b = (start + length - from) / per_pixel;
    struct stretch part = {(size_t)fmin(fmax(floor(fmin(a, b)), 0), (double)pixels),
                           (size_t)fmin(fmax(ceil(fmax(a, b)), 0), (double)pixels)};
    part.step = (size_t)fmax(floor((double)(part.end - part.first) / fmin(length * scale, MOST_RASTER_SIDE)), 1);
    part.count = (part.end - part.first + part.step - 1) / part.step;
    part.from = fmin(fmax(from + per_pixel * (double)part.first, -1e4), 1e4);
    part.to = fmin(fmax(from + per_pixel * (double)(part.first + part.count * part.step), -1e4), 1e4);
    return part;
}

static uint32_t block_colour(const struct mcv_layer *layer, const struct mcv_chart *chart, size_t width,
                             const struct stretch *across, const struct stretch *down, size_t x, size_t y)
{
    size_t sums[3] = {0}, count = 0, left = across->first + x * across->step, top = down->first + y * down->step;
    for (y = top; y < MCV_MIN(top + down->step, down->end); y++)
        for (x = left; x < MCV_MIN(left + across->step, across->end); x++, count++) {
            uint32_t colour = raster_colour(layer, chart, y * width + x);
            sums[0] += colour >> 16, sums[1] += colour >> 8 & 255, sums[2] += colour & 255;
        }
    count = MCV_MAX(count, 1);
    return sums[0] / count << 16 | sums[1] / count << 8 | sums[2] / count;
}

static int paint_raster(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas,
                        struct mcv_error *err)
{
    size_t width = layer->image ? (size_t)layer->image->width : layer->columns;
    size_t height = layer->image ? (size_t)layer->image->height : layer->count / layer->columns;
    const double *corners = layer->image ? (double[]){0, 0, (double)width, (double)height} : layer->x;
    struct stretch across = visible_part(mcv_view_x(view, corners[0]), mcv_view_x(view, corners[2]), width,
                                         view->box.left, view->box.width, canvas->scale);
    struct stretch down = visible_part(mcv_view_y(view, corners[1]), mcv_view_y(view, corners[3]), height,
                                       view->box.top, view->box.height, canvas->scale);
    if (!across.count || !down.count)
        return 0;
    struct mcv_pixels image = mcv_pixels_new(CAIRO_FORMAT_RGB24, (int)across.count, (int)down.count);
    for (size_t y = 0; image.data && y < down.count; y++)
        for (size_t x = 0; x < across.count; x++)
            image.data[y * image.stride + x] = block_colour(layer, view->chart, width, &across, &down, x, y);
    struct mcv_box box = {across.from, down.from, across.to - across.from, down.to - down.from};
    bool coarse = fabs(box.width) * canvas->scale > (layer->image ? 6 : 1.5) * (double)across.count ||
                  (!layer->image && fabs(box.height) * canvas->scale > 1.5 * (double)down.count);
    return mcv_canvas_stretch(canvas, image.surface, box, coarse ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_BILINEAR, err);
}

/* Viewers blur a small raster, so a small matrix is made of rectangles. */
static void paint_cells(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    size_t rows = layer->count / layer->columns;
    double width = (layer->x[2] - layer->x[0]) / (double)layer->columns,
           height = (layer->x[3] - layer->x[1]) / (double)rows;
    cairo_set_antialias(canvas->cairo, CAIRO_ANTIALIAS_NONE);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < layer->columns; column++) {
            double x = layer->x[0] + width * (double)column, y = layer->x[1] + height * (double)row;
            mcv_canvas_colour(canvas, view->chart->palette[layer->tones[row * layer->columns + column]], 1);
            add_rectangle(canvas, view, layer, x, x + width, y, y + height);
            cairo_fill(canvas->cairo);
        }
    cairo_set_antialias(canvas->cairo, CAIRO_ANTIALIAS_DEFAULT);
}

int mcv_layer_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas,
                    struct mcv_error *err)
{
    static void (*const painters[])(const struct mcv_layer *, const struct mcv_view *, const struct mcv_canvas *) = {
        [MCV_MARK_LINE] = mcv_line_paint, [MCV_MARK_BAND] = mcv_band_paint, [MCV_MARK_INTERVALS] = paint_intervals,
        [MCV_MARK_BARS] = paint_bars,     [MCV_MARK_BINS] = paint_bins,     [MCV_MARK_LABELS] = paint_labels,
        [MCV_MARK_CELLS] = paint_cells};
    if (layer->mark == MCV_MARK_POINTS)
        return mcv_points_paint(layer, view, canvas, err);
    if (layer->mark == MCV_MARK_IMAGE || (layer->mark == MCV_MARK_CELLS && layer->count > MOST_VECTOR_CELLS))
        return paint_raster(layer, view, canvas, err);
    painters[layer->mark](layer, view, canvas);
    return 0;
}
