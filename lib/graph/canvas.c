#include "graph/canvas.h"

#include <math.h>
#include <string.h>
#include <wchar.h>

enum { LONGEST_TEXT = 1024 };
#define ELLIPSIS "\u2026"
#define REPLACEMENT "\ufffd"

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

/* Cairo stops for good at anything but valid UTF-8, and counts Unicode's noncharacters as invalid. */
static bool is_printable(wchar_t c)
{
    return c >= ' ' && (c < 0x7f || c >= 0xa0) && c <= 0x10ffff && (c < 0xfdd0 || c > 0xfdef) && (c & 0xfffe) != 0xfffe;
}

static void copy_printable(const struct mcv_canvas *canvas, const char *text, char to[LONGEST_TEXT])
{
    const char *end = to + LONGEST_TEXT - 12;
    for (size_t left = strnlen(text, 2 * (size_t)LONGEST_TEXT); left && to < end;) {
        wchar_t c = 0;
        char *from = (char *)text, *decoded = (char *)&c;
        size_t rest = left, room = sizeof c;
        iconv(canvas->decoder, &from, &rest, &decoded, &room);
        size_t length = room ? 1 : left - rest;
        to = is_printable(c) ? mempcpy(to, text, length)
                             : stpcpy(to, c && c < 128 && strchr("\t\n\r", c) ? " " : REPLACEMENT);
        text += length, left -= length;
    }
    *to = '\0';
}

static double advance_of(cairo_t *cairo, const char *text)
{
    cairo_text_extents_t extents;
    cairo_text_extents(cairo, text, &extents);
    return extents.x_advance;
}

/* Sets the font, leaves in `shown` what fits of the text, and returns its width. */
static double prepare(const struct mcv_canvas *canvas, const char *text, struct mcv_writing writing,
                      char shown[LONGEST_TEXT])
{
    copy_printable(canvas, canvas->font, shown);
    cairo_select_font_face(canvas->cairo, shown, CAIRO_FONT_SLANT_NORMAL,
                           writing.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(canvas->cairo, writing.size);
    copy_printable(canvas, text, shown);
    double width = advance_of(canvas->cairo, shown);
    /* The middle gives way, since names often differ only at their ends. */
    char whole[LONGEST_TEXT];
    size_t length = strlen(shown);
    memcpy(whole, shown, length + 1);
    for (size_t kept = length; writing.room != 0 && width > writing.room + 1e-6 && kept;) {
        kept = (size_t)fmax(fmin((double)kept * writing.room / width, (double)kept - 1), 0);
        size_t head = (kept + 1) / 2, tail = length - kept / 2;
        while (head && (whole[head] & 0xc0) == 0x80)
            head--;
        while ((whole[tail] & 0xc0) == 0x80)
            tail++;
        memcpy(stpcpy(shown + head, ELLIPSIS), whole + tail, length - tail + 1);
        width = advance_of(canvas->cairo, shown);
    }
    return width;
}

double mcv_canvas_measure(const struct mcv_canvas *canvas, const char *text, struct mcv_writing writing)
{
    char shown[LONGEST_TEXT];
    return prepare(canvas, text, writing, shown);
}

void mcv_canvas_write(const struct mcv_canvas *canvas, const char *text, double x, double y, struct mcv_writing writing)
{
    const double capital_height = 0.73;
    char shown[LONGEST_TEXT];
    double width = prepare(canvas, text, writing, shown);
    cairo_save(canvas->cairo);
    cairo_translate(canvas->cairo, x, y);
    cairo_rotate(canvas->cairo, writing.angle);
    cairo_move_to(canvas->cairo, -writing.along * width, (1 - writing.down) * capital_height * writing.size);
    cairo_show_text(canvas->cairo, shown);
    cairo_restore(canvas->cairo);
    cairo_new_path(canvas->cairo);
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
