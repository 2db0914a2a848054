/* The legend, and the bar that explains a ramp of colours. */
#include <math.h>

#include "graph/canvas.h"
#include "graph/colour.h"
#include "graph/ticks.h"

static const double SAMPLE = 18, SPACE = 14, PITCH = 15, EDGE = 10, LEGEND_TEXT = 10;

static void paint_sample(const struct mcv_layer *look, const struct mcv_canvas *canvas, double left, double y)
{
    cairo_t *cairo = canvas->cairo;
    bool line = look->mark == MCV_MARK_LINE || look->mark == MCV_MARK_INTERVALS;
    mcv_canvas_colour(canvas, look->colour,
                      look->mark == MCV_MARK_BAND   ? look->opacity
                      : look->mark == MCV_MARK_BINS ? 0.6
                                                    : 1);
    if (line) {
        cairo_set_line_width(cairo, fmax(look->size, 1.5));
        cairo_set_dash(cairo, (double[]){5, 2}, look->dashed ? 2 : 0, 0);
        cairo_move_to(cairo, left, y);
        cairo_line_to(cairo, left + SAMPLE, y);
        cairo_stroke(cairo);
        cairo_set_dash(cairo, NULL, 0, 0);
    } else if (look->mark == MCV_MARK_POINTS) {
        mcv_marker_path(canvas, look->shape, left + SAMPLE / 2, y, look->size > 0 ? look->size : 3.2);
    } else {
        cairo_rectangle(cairo, left + 3, y - 4.5, SAMPLE - 4, 9);
    }
    cairo_fill(cairo);
}

static double key_width(const struct mcv_key *key, const struct mcv_canvas *canvas, struct mcv_writing writing)
{
    return SAMPLE + 5 + mcv_canvas_measure(canvas, key->look.name, writing);
}

double mcv_legend_paint(const struct mcv_chart *chart, const struct mcv_canvas *canvas, double top)
{
    double room = canvas->width - 2 * EDGE, height = 0;
    struct mcv_writing writing = {LEGEND_TEXT, 0, 0.5, fmax(room - SAMPLE - 5, 1)};
    for (const struct mcv_key *key = chart->keys, *end; key && height < canvas->height / 3; height += PITCH) {
        double width = key_width(key, canvas, writing), y = top + height + LEGEND_TEXT / 2;
        for (end = key->next; end && width + SPACE + key_width(end, canvas, writing) <= room; end = end->next)
            width += SPACE + key_width(end, canvas, writing);
        for (double left = (canvas->width - width) / 2; key != end; key = key->next) {
            paint_sample(&key->look, canvas, left, y);
            mcv_canvas_colour(canvas, mcv_ink_colour(chart->dark), 1);
            mcv_canvas_write(canvas, key->look.name, left + SAMPLE + 5, y, writing);
            left += key_width(key, canvas, writing) + SPACE;
        }
    }
    return height > 0 ? height + 4 : 0;
}

static double widest_tick(const struct mcv_chart *chart, const struct mcv_canvas *canvas, double height,
                          struct mcv_ticks *ticks)
{
    double widest = 0;
    mcv_ticks_make(ticks, &chart->ramp, height / MCV_TICK_TEXT, false);
    for (size_t i = 0; i < ticks->count; i++)
        widest = fmax(widest, mcv_canvas_measure(canvas, ticks->items[i].text, (struct mcv_writing){MCV_TICK_TEXT}));
    return widest;
}

double mcv_ramp_width(const struct mcv_chart *chart, const struct mcv_canvas *canvas, double height)
{
    struct mcv_ticks ticks;
    return !chart->ramp.label ? 0 : 25 + widest_tick(chart, canvas, height, &ticks) + (*chart->ramp.label ? 16 : 0);
}

void mcv_ramp_paint(const struct mcv_chart *chart, const struct mcv_canvas *canvas, struct mcv_box box)
{
    enum { STOPS = 16 };
    cairo_t *cairo = canvas->cairo;
    if (!chart->ramp.label)
        return;
    cairo_pattern_t *ramp = cairo_pattern_create_linear(0, box.top + box.height, 0, box.top);
    for (int stop = 0; stop <= STOPS; stop++) {
        uint32_t colour = chart->palette[mcv_ramp_tone((double)stop / STOPS)];
        cairo_pattern_add_color_stop_rgb(ramp, (double)stop / STOPS, (colour >> 16) / 255.0,
                                         (colour >> 8 & 255) / 255.0, (colour & 255) / 255.0);
    }
    cairo_set_source(cairo, ramp);
    cairo_pattern_destroy(ramp);
    cairo_rectangle(cairo, box.left, box.top, box.width, box.height);
    cairo_fill_preserve(cairo);
    mcv_canvas_colour(canvas, mcv_ink_colour(chart->dark), 1);
    cairo_set_line_width(cairo, 0.5);
    cairo_stroke(cairo);
    struct mcv_ticks ticks;
    struct mcv_view view = {chart, box, .y = chart->ramp};
    double right = box.left + box.width, widest = widest_tick(chart, canvas, box.height, &ticks);
    for (size_t i = 0; i < ticks.count; i++) {
        double y = mcv_view_y(&view, ticks.items[i].value);
        cairo_move_to(cairo, right, y);
        cairo_line_to(cairo, right + 3, y);
        cairo_stroke(cairo);
        mcv_canvas_write(canvas, ticks.items[i].text, right + 6, y, (struct mcv_writing){MCV_TICK_TEXT, 0, 0.5});
    }
    mcv_canvas_write(canvas, chart->ramp.label, right + widest + 12, box.top + box.height / 2,
                     (struct mcv_writing){MCV_LABEL_TEXT, 0.5, 0, box.height + 20, -M_PI_2});
}
