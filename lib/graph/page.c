#include "graph/page.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>

#include "graph/canvas.h"
#include "image/png_write.h"

enum { USUAL_SCALE = 2 };

struct mcv_book {
    struct mcv_page page;
    struct mcv_output *output;
    struct mcv_text bytes;
    cairo_surface_t *surface;
    struct mcv_canvas canvas;
    size_t pages;
};

struct mcv_book *mcv_book_open(const struct mcv_page *page, struct mcv_output *output, struct mcv_error *err)
{
    struct mcv_book *book =
        page->format != MCV_PAGE_TSV && mcv_fonts_load(err) ? NULL : mcv_alloc(1, sizeof *book, err);
    if (book)
        *book = (struct mcv_book){*page, output};
    return book;
}

void mcv_book_free(struct mcv_book *book)
{
    if (!book)
        return;
    mcv_canvas_release(&book->canvas);
    cairo_surface_destroy(book->surface);
    free(book->bytes.data);
    free(book);
}

static cairo_status_t take_bytes(void *text, const unsigned char *bytes, unsigned count)
{
    mcv_text_append(text, bytes, count);
    return ((struct mcv_text *)text)->failed ? CAIRO_STATUS_NO_MEMORY : CAIRO_STATUS_SUCCESS;
}

/* Sides are even, as video needs. */
static int side_of(double pixels)
{
    return (int)fmin(fmax(2 * round(pixels / 2), MCV_LEAST_PAGE_SIDE), MCV_MOST_PAGE_SIDE);
}

/* A given side scales the chart, until its text would be too small to read. */
static void settle_size(struct mcv_page *page, const struct mcv_chart *chart)
{
    double width, height;
    mcv_chart_natural_size(chart, &width, &height);
    double fit = fmin(page->width ? page->width / width : INFINITY, page->height ? page->height / height : INFINITY);
    if (page->scale == 0)
        page->scale = isinf(fit) ? fmin(USUAL_SCALE, MCV_MOST_PAGE_SIDE / fmax(width, height)) : fmax(fit, 1);
    fit = isinf(fit) ? page->scale : fit;
    page->width = page->width ? page->width : side_of(width * fit);
    page->height = page->height ? page->height : side_of(height * fit);
}

static int start_surface(struct mcv_book *book, const struct mcv_chart *chart, struct mcv_error *err)
{
    struct mcv_page *page = &book->page;
    settle_size(page, chart);
    double width = page->width / page->scale, height = page->height / page->scale;
    if (page->format == MCV_PAGE_SVG) {
        book->surface = cairo_svg_surface_create_for_stream(take_bytes, &book->bytes, width, height);
        cairo_svg_surface_set_document_unit(book->surface, CAIRO_SVG_UNIT_PT);
    } else if (page->format == MCV_PAGE_PDF) {
        book->surface = cairo_pdf_surface_create_for_stream(take_bytes, &book->bytes, width, height);
        /* Left to itself cairo writes the time, and no two runs would give the same bytes. */
        cairo_pdf_surface_set_metadata(book->surface, CAIRO_PDF_METADATA_CREATE_DATE, "1970-01-01T00:00:00Z");
    } else {
        book->surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, page->width, page->height);
    }
    return mcv_canvas_start(&book->canvas, book->surface, page, err);
}

static int encode_png(struct mcv_book *book, struct mcv_error *err)
{
    struct mcv_image *image = mcv_image_new(book->page.width, book->page.height, 3, 8, err);
    if (!image)
        return -1;
    cairo_surface_flush(book->surface);
    const unsigned char *data = cairo_image_surface_get_data(book->surface);
    size_t stride = cairo_image_surface_get_stride(book->surface);
    uint8_t *to = image->bytes;
    for (int y = 0; y < image->height; y++) {
        const uint32_t *row = (const uint32_t *)(data + y * stride);
        for (int x = 0; x < image->width; x++, to += 3)
            to[0] = row[x] >> 16, to[1] = row[x] >> 8, to[2] = row[x];
    }
    int result = mcv_png_encode(image, &book->bytes, err);
    mcv_image_free(image);
    return result;
}

int mcv_book_add(struct mcv_book *book, const struct mcv_chart *chart, struct mcv_error *err)
{
    if (book->page.format == MCV_PAGE_TSV) {
        mcv_chart_tabulate(chart, !book->pages++, &book->bytes);
        return mcv_output_drain(book->output, &book->bytes, err);
    }
    if ((!book->pages++ && start_surface(book, chart, err)) || mcv_chart_paint(chart, &book->canvas, err))
        return -1;
    if (book->canvas.vector)
        cairo_show_page(book->canvas.cairo);
    if (mcv_cairo_check(cairo_status(book->canvas.cairo), err) || (!book->canvas.vector && encode_png(book, err)))
        return -1;
    return mcv_output_drain(book->output, &book->bytes, err);
}

int mcv_book_finish(struct mcv_book *book, struct mcv_error *err)
{
    if (!book->canvas.vector)
        return 0;
    cairo_surface_finish(book->surface);
    return mcv_cairo_check(cairo_surface_status(book->surface), err)
               ? -1
               : mcv_output_drain(book->output, &book->bytes, err);
}
