/* Painting with cairo, in points from the top left corner. */
#pragma once
#include <cairo.h>
#include <iconv.h>

#include "graph/chart.h"
#include "graph/graph.h"

struct mcv_canvas {
    cairo_t *cairo;
    double width, height;
    double scale; /* pixels to a point, also in what is rasterised for SVG and PDF */
    bool vector;
    const char *font;
    iconv_t decoder;
};

struct mcv_box {
    double left, top, width, height;
};

/* A panel's place on the canvas, with its framed axes. */
struct mcv_view {
    const struct mcv_chart *chart;
    struct mcv_box box;
    struct mcv_axis x, y;
};

/* Starts zeroed. Release it even after a failure. */
int mcv_canvas_start(struct mcv_canvas *canvas, cairo_surface_t *surface, const struct mcv_page *page,
                     struct mcv_error *err) MCV_MUST_USE;
void mcv_canvas_release(struct mcv_canvas *canvas);
int mcv_cairo_check(cairo_status_t status, struct mcv_error *err) MCV_MUST_USE;
void mcv_canvas_colour(const struct mcv_canvas *canvas, uint32_t colour, double opacity);
/* The nearest edge between pixels, where a line of one point is sharp. */
double mcv_canvas_snap(const struct mcv_canvas *canvas, double position);
/* An image surface for the caller to fill: `data` is NULL if there was no memory, which stretching it reports. */
struct mcv_pixels {
    cairo_surface_t *surface;
    uint32_t *data;
    size_t stride; /* in pixels */
};

struct mcv_pixels mcv_pixels_new(cairo_format_t format, int width, int height);
/* Stretches an image surface over the box, whose sides may be negative, and destroys it. */
int mcv_canvas_stretch(const struct mcv_canvas *canvas, cairo_surface_t *image, struct mcv_box box,
                       cairo_filter_t filter, struct mcv_error *err) MCV_MUST_USE;

struct mcv_writing {
    double size;
    double along, down; /* the part of the text that is at the place: 0 its start or top, 1 its end or foot */
    double room;        /* longer text is cut short; 0 for no limit */
    double angle;
};

int mcv_fonts_load(struct mcv_error *err) MCV_MUST_USE;
/* Text is UTF-8. Bytes that are not, and control characters, show as a replacement mark. */
double mcv_canvas_measure(const struct mcv_canvas *canvas, const char *text, struct mcv_writing writing);
void mcv_canvas_write(const struct mcv_canvas *canvas, const char *text, double x, double y,
                      struct mcv_writing writing);

double mcv_view_x(const struct mcv_view *view, double x);
double mcv_view_y(const struct mcv_view *view, double y);

void mcv_chart_natural_size(const struct mcv_chart *chart, double *width, double *height);
int mcv_chart_paint(const struct mcv_chart *chart, const struct mcv_canvas *canvas, struct mcv_error *err) MCV_MUST_USE;
/* Writes the legend across the page from `top`, and returns its height. */
double mcv_legend_paint(const struct mcv_chart *chart, const struct mcv_canvas *canvas, double top);
void mcv_ramp_paint(const struct mcv_chart *chart, const struct mcv_canvas *canvas, struct mcv_box box);
double mcv_ramp_width(const struct mcv_chart *chart, const struct mcv_canvas *canvas, double height);

int mcv_layer_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas,
                    struct mcv_error *err) MCV_MUST_USE;
void mcv_line_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas);
void mcv_band_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas);
int mcv_points_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas,
                     struct mcv_error *err) MCV_MUST_USE;
/* Adds a marker of this shape to the path. */
void mcv_marker_path(const struct mcv_canvas *canvas, int shape, double x, double y, double radius);

/* The canvas position of the layer's x and y, whichever way it lies. */
static inline void mcv_view_place(const struct mcv_view *view, const struct mcv_layer *layer, double x, double y,
                                  double place[2])
{
    place[0] = mcv_view_x(view, layer->across ? y : x);
    place[1] = mcv_view_y(view, layer->across ? x : y);
}

/* Sizes of text. */
#define MCV_TITLE_TEXT 13.0
#define MCV_LABEL_TEXT 11.0
#define MCV_TICK_TEXT 9.5
#define MCV_REMARK_TEXT 8.5
