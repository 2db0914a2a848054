#include "graph/canvas.h"

#include <math.h>

int mcv_cairo_check(cairo_status_t status, struct mcv_error *err)
{
    if (status == CAIRO_STATUS_SUCCESS)
        return 0;
    return status == CAIRO_STATUS_NO_MEMORY
               ? mcv_fail_memory(err)
               : mcv_fail(err, MCV_BAD_INPUT, "cannot draw: %s", cairo_status_to_string(status));
}

int mcv_canvas_start(struct mcv_canvas *canvas, cairo_surface_t *surface, const struct mcv_page *page,
                     struct mcv_error *err)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if ((intptr_t)decoder == -1)
        return mcv_fail_errno(err, "cannot read UTF-8");
    *canvas = (struct mcv_canvas){cairo_create(surface),
                                  page->width / page->scale,
                                  page->height / page->scale,
                                  page->scale,
                                  page->format == MCV_PAGE_SVG || page->format == MCV_PAGE_PDF,
                                  page->font ? page->font : "DejaVu Sans",
                                  decoder};
    if (!canvas->vector)
        cairo_scale(canvas->cairo, page->scale, page->scale);
    /* Without hinting, text has the same size in every format. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(canvas->cairo, options);
    cairo_font_options_destroy(options);
    return mcv_cairo_check(cairo_status(canvas->cairo), err);
}

void mcv_canvas_release(struct mcv_canvas *canvas)
{
    if (!canvas->cairo)
        return;
    cairo_destroy(canvas->cairo);
    iconv_close(canvas->decoder);
}

void mcv_canvas_colour(const struct mcv_canvas *canvas, uint32_t colour, double opacity)
{
    cairo_set_source_rgba(canvas->cairo, (colour >> 16 & 255) / 255.0, (colour >> 8 & 255) / 255.0,
                          (colour & 255) / 255.0, opacity);
}

double mcv_canvas_snap(const struct mcv_canvas *canvas, double position)
{
    return round(position * canvas->scale) / canvas->scale;
}

struct mcv_pixels mcv_pixels_new(cairo_format_t format, int width, int height)
{
    cairo_surface_t *surface = cairo_image_surface_create(format, width, height);
    cairo_surface_flush(surface);
    return (struct mcv_pixels){surface, (uint32_t *)cairo_image_surface_get_data(surface),
                               cairo_image_surface_get_stride(surface) / sizeof(uint32_t)};
}

int mcv_canvas_stretch(const struct mcv_canvas *canvas, cairo_surface_t *image, struct mcv_box box,
                       cairo_filter_t filter, struct mcv_error *err)
{
    cairo_t *cairo = canvas->cairo;
    int width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
    int result = mcv_cairo_check(cairo_surface_status(image), err);
    /* A scale of zero would put cairo in an error state. */
    if (!result && fabs(box.width) > 1e-3 && fabs(box.height) > 1e-3) {
        cairo_surface_mark_dirty(image);
        cairo_save(cairo);
        cairo_translate(cairo, box.left, box.top);
        cairo_scale(cairo, box.width / width, box.height / height);
        cairo_set_source_surface(cairo, image, 0, 0);
        cairo_pattern_set_filter(cairo_get_source(cairo), filter);
        cairo_pattern_set_extend(cairo_get_source(cairo), CAIRO_EXTEND_PAD);
        cairo_rectangle(cairo, 0, 0, width, height);
        cairo_fill(cairo);
        cairo_restore(cairo);
    }
    cairo_surface_destroy(image);
    return result;
}

double mcv_view_x(const struct mcv_view *view, double x)
{
    double share = mcv_axis_share(&view->x, x);
    return view->box.left + view->box.width * (view->x.reversed ? 1 - share : share);
}

double mcv_view_y(const struct mcv_view *view, double y)
{
    double share = mcv_axis_share(&view->y, y);
    return view->box.top + view->box.height * (view->y.reversed ? share : 1 - share);
}
