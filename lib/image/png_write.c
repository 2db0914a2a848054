#include "image/png_write.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

#include "image/formats.h"

static void on_error(png_structp png, png_const_charp message)
{
    mcv_fail(png_get_error_ptr(png), MCV_BAD_INPUT, "cannot make a PNG: %s", message);
    png_longjmp(png, 1);
}

static void take_bytes(png_structp png, png_bytep bytes, size_t count)
{
    mcv_text_append(png_get_io_ptr(png), bytes, count);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static void set_classes(png_structp png, png_infop info, const struct mcv_classes *classes)
{
    png_color colours[MCV_COUNT(classes->colours)];
    char lines[sizeof classes->names + 1] = "", *end = lines;
    for (int k = 0; k < classes->count; k++) {
        colours[k] = (png_color){classes->colours[k] >> 16, classes->colours[k] >> 8, classes->colours[k]};
        end = stpcpy(stpcpy(end, classes->names[k]), "\n");
    }
    png_set_PLTE(png, info, colours, classes->count);
    png_text chunk = {PNG_ITXT_COMPRESSION_NONE, MCV_PNG_CLASSES_KEY, lines};
    if (classes->names[0][0])
        png_set_text(png, info, &chunk, 1);
}

static void write_pixels(png_structp png, png_infop info, const struct mcv_image *image)
{
    int type = image->channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY;
    png_set_IHDR(png, info, image->width, image->height, image->depth, image->palette ? PNG_COLOR_TYPE_PALETTE : type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (image->palette)
        set_classes(png, info, image->palette);
    /* On maps, one fixed filter and run lengths are as small as the defaults, in a third of the time. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_set_check_for_invalid_index(png, 0);
    png_write_info(png, info);
    png_set_swap(png);
    for (int y = 0; y < image->height; y++)
        png_write_row(png, image->bytes + y * mcv_image_row_bytes(image));
    png_write_end(png, NULL);
}

static int write_guarded(png_structp png, png_infop info, const struct mcv_image *image, struct mcv_text *bytes)
{
    if (setjmp(png_jmpbuf(png)))
        return -1;
    png_set_write_fn(png, bytes, take_bytes, flush_nothing);
    write_pixels(png, info, image);
    return 0;
}

int mcv_png_encode(const struct mcv_image *image, struct mcv_text *bytes, struct mcv_error *err)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, on_error, NULL);
    png_infop info = png_create_info_struct(png);
    int result = info ? write_guarded(png, info, image, bytes) : mcv_fail_memory(err);
    png_destroy_write_struct(&png, &info);
    return !result && bytes->failed ? mcv_fail_memory(err) : result;
}

int mcv_png_check_output(const struct mcv_output *output, struct mcv_error *err)
{
    if (mcv_output_is_terminal(output))
        return mcv_fail(err, MCV_BAD_USAGE, "PNG is not written to a terminal: send it to a file or a pipe");
    return 0;
}
