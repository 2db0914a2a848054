/* libpng writes the chunks. The rows are deflated by ISA-L, which on maps matches zlib's size in a fifth of the time.
 */
#include "image/png_write.h"

#include <errno.h>
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "image/formats.h"

enum { BAND_BYTES = 1 << 18, CHUNK_BYTES = 1 << 16, OPENING_BYTES = 8 };

struct deflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_MEDIUM], chunk[CHUNK_BYTES];
    uint8_t band[];
};

static void on_error(png_structp png, png_const_charp message)
{
    mcv_fail(png_get_error_ptr(png), MCV_BAD_INPUT, "cannot make a PNG: %s",
             errno == ENOMEM ? "out of memory" : message);
    png_longjmp(png, 1);
}

/* An error follows any that matters. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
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

/* Each byte less the one above it, which on maps is as good as choosing a filter for each row. */
static void filter_row(uint8_t *to, const struct mcv_image *image, int y)
{
    const size_t size = mcv_image_row_bytes(image);
    const uint8_t *row = image->bytes + y * size, *above = y ? row - size : row, mask = y ? 0xff : 0;
    *to++ = PNG_FILTER_VALUE_UP;
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        to[i] = row[i] - (above[i] & mask);
    if (image->depth == 16)
        mcv_swap_bytes(to, size / 2);
}

/* Ends the stream if `last`. A chunk is written whenever one is full. */
static void deflate_bytes(png_structp png, struct deflater *deflater, size_t from, size_t to, bool last)
{
    struct isal_zstream *stream = &deflater->stream;
    stream->next_in = deflater->band + from;
    stream->avail_in = to - from;
    stream->end_of_stream = last;
    for (bool ended = false; stream->avail_in || (last && !ended);) {
        if (isal_deflate(stream) != COMP_OK)
            png_error(png, "deflating failed");
        ended = stream->internal_state.state == ZSTATE_END;
        if (ended || !stream->avail_out) {
            png_write_chunk(png, (png_const_bytep) "IDAT", deflater->chunk, CHUNK_BYTES - stream->avail_out);
            stream->next_out = deflater->chunk;
            stream->avail_out = CHUNK_BYTES;
        }
    }
}

static void write_rows(png_structp png, const struct mcv_image *image, struct deflater *deflater)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->tables;
    stream->level_buf_size = sizeof deflater->tables;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->next_out = deflater->chunk;
    stream->avail_out = CHUNK_BYTES;
    for (int y = 0; y < image->height;) {
        size_t size = 0, opening = 0;
        for (; y < image->height && size < BAND_BYTES; y++, size += mcv_image_row_bytes(image) + 1)
            filter_row(deflater->band + size, image, y);
        /* If ISA-L 2.30's main loop opens a stream, it hashes the stream's address, and the bytes vary between runs.
         * That loop leaves a few flushed bytes to another. */
        if (!stream->total_in && size > OPENING_BYTES) {
            stream->flush = SYNC_FLUSH;
            deflate_bytes(png, deflater, 0, opening = OPENING_BYTES, false);
            stream->flush = NO_FLUSH;
        }
        deflate_bytes(png, deflater, opening, size, y == image->height);
    }
}

static int write_guarded(png_structp png, png_infop info, const struct mcv_image *image, struct deflater *deflater)
{
    if (setjmp(png_jmpbuf(png)))
        return -1;
    int type = image->channels == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY;
    png_set_IHDR(png, info, image->width, image->height, image->depth, image->palette ? PNG_COLOR_TYPE_PALETTE : type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (image->palette)
        set_classes(png, info, image->palette);
    png_write_info(png, info);
    write_rows(png, image, deflater);
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return 0;
}

int mcv_png_encode(const struct mcv_image *image, struct mcv_text *bytes, struct mcv_error *err)
{
    struct deflater *deflater = mcv_alloc_raw(1, sizeof *deflater + BAND_BYTES + mcv_image_row_bytes(image), err);
    if (!deflater)
        return -1;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, bytes, take_bytes, flush_nothing);
    int result = info ? write_guarded(png, info, image, deflater) : mcv_fail_memory(err);
    png_destroy_write_struct(&png, &info);
    free(deflater);
    return !result && bytes->failed ? mcv_fail_memory(err) : result;
}

int mcv_png_check_output(const struct mcv_output *output, struct mcv_error *err)
{
    if (mcv_output_is_terminal(output))
        return mcv_fail(err, MCV_BAD_USAGE, "PNG is not written to a terminal: send it to a file or a pipe");
    return 0;
}
