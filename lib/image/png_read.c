#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "image/formats.h"

enum { MOST_TEXTS = 32 }; /* each may inflate to 8 MB */

struct decoder {
    const char *next;
    size_t left;
    struct mcv_image *image;
    struct mcv_error *err;
};

int mcv_png_cut(struct mcv_feed *feed, struct mcv_text *bytes, struct mcv_error *err)
{
    enum { SIGNATURE = 8, LENGTH_AND_TYPE = 8, CHECKSUM = 4 };
    bool more = mcv_feed_append(feed, bytes, SIGNATURE);
    if (more && png_sig_cmp((png_const_bytep)bytes->data, 0, SIGNATURE))
        return mcv_fail(err, MCV_BAD_INPUT, "damaged PNG: bad signature");
    while (more && mcv_feed_append(feed, bytes, LENGTH_AND_TYPE)) {
        png_const_bytep head = (png_const_bytep)bytes->data + bytes->length - LENGTH_AND_TYPE;
        bool last = memcmp(head + 4, "IEND", 4) == 0;
        more = mcv_feed_append(feed, bytes, (size_t)png_get_uint_32(head) + CHECKSUM);
        if (more && last)
            return 0;
    }
    return bytes->failed ? mcv_fail_memory(err) : mcv_fail(err, MCV_BAD_INPUT, "truncated PNG");
}

static void on_error(png_structp png, png_const_charp message)
{
    const struct decoder *decoder = png_get_error_ptr(png);
    if (errno == ENOMEM)
        mcv_fail_memory(decoder->err);
    else
        mcv_fail(decoder->err, MCV_BAD_INPUT, "damaged PNG: %s", message);
    png_longjmp(png, 1);
}

/* Warnings are about chunks that hold no pixels, but one that was dropped for want of memory may hold names. */
static void on_warning(png_structp png, png_const_charp message)
{
    if (errno == ENOMEM)
        on_error(png, message);
}

static void give_bytes(png_structp png, png_bytep to, size_t count)
{
    struct decoder *decoder = png_get_io_ptr(png);
    if (count > decoder->left)
        png_error(png, "it ends early");
    memcpy(to, decoder->next, count);
    decoder->next += count;
    decoder->left -= count;
}

static void read_names(const char *lines, struct mcv_classes *palette)
{
    int k = 0;
    for (; *lines && k < MCV_MAX_CLASSES; k++) {
        int length = (int)strcspn(lines, "\n");
        snprintf(palette->names[k], MCV_CLASS_NAME_SIZE, "%.*s", length, lines);
        lines += length + (lines[length] != '\0');
    }
    palette->count = k;
}

/* Puts each index's alpha beside it. */
static int add_alpha(struct mcv_image *image, const png_byte *alphas, int count, struct mcv_error *err)
{
    uint8_t *pairs = mcv_alloc_raw(mcv_image_pixels(image), 2, err);
    if (!pairs)
        return -1;
    for (size_t i = 0; i < mcv_image_pixels(image); i++) {
        pairs[2 * i] = image->bytes[i];
        pairs[2 * i + 1] = image->bytes[i] < count ? alphas[image->bytes[i]] : UINT8_MAX;
    }
    free(image->bytes);
    image->bytes = pairs;
    image->channels = 2;
    return 0;
}

/* Last of all, since names may follow the pixels. */
static int read_palette(png_structp png, png_infop info, struct decoder *decoder, enum mcv_read_mode mode)
{
    png_colorp colours;
    png_textp texts;
    png_bytep alphas;
    int alpha_count;
    png_read_end(png, info);
    struct mcv_classes *palette = decoder->image->palette = mcv_alloc(1, sizeof *palette, decoder->err);
    if (!palette)
        return -1;
    png_get_PLTE(png, info, &colours, &palette->count);
    for (int k = 0; k < palette->count; k++)
        palette->colours[k] = colours[k].red << 16 | colours[k].green << 8 | colours[k].blue;
    for (int i = png_get_text(png, info, &texts, NULL) - 1; i >= 0; i--)
        if (strcmp(texts[i].key, MCV_PNG_CLASSES_KEY) == 0)
            read_names(texts[i].text, palette);
    if (mcv_keeps_indices(palette, mode) || !png_get_tRNS(png, info, &alphas, &alpha_count, NULL))
        return 0;
    return add_alpha(decoder->image, alphas, alpha_count, decoder->err);
}

static void read_header(png_structp png, png_infop info, struct decoder *decoder)
{
    static const png_byte texts[] = "iTXt\0tEXt\0zTXt";
    png_set_read_fn(png, decoder, give_bytes);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);         /* ours have a clearer message */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* skips all that the pixels do not need */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, texts, sizeof texts / sizeof "iTXt");
    png_set_chunk_cache_max(png, MOST_TEXTS);
    png_read_info(png, info);
}

static int read_pixels(png_structp png, png_infop info, struct decoder *decoder, enum mcv_read_mode mode)
{
    read_header(png, info, decoder);
    bool indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    if (indexed || mode == MCV_READ_VALUES)
        png_set_packing(png);
    else
        png_set_expand(png);
    bool bilevel = !indexed && png_get_bit_depth(png, info) == 1;
    png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    int width = (int)png_get_image_width(png, info), height = (int)png_get_image_height(png, info);
    if (width <= MCV_MAX_SIDE) /* it allocates rows */
        png_read_update_info(png, info);
    struct mcv_image *image = decoder->image =
        mcv_image_new(width, height, png_get_channels(png, info), png_get_bit_depth(png, info), decoder->err);
    if (!image)
        return -1;
    image->bilevel = bilevel;
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < height; y++)
            png_read_row(png, image->bytes + y * mcv_image_row_bytes(image), NULL);
    return indexed ? read_palette(png, info, decoder, mode) : 0;
}

static int read_guarded(png_structp png, png_infop info, struct decoder *decoder, enum mcv_read_mode mode)
{
    if (setjmp(png_jmpbuf(png)))
        return -1;
    return read_pixels(png, info, decoder, mode);
}

struct mcv_image *mcv_png_decode(const struct mcv_text *bytes, enum mcv_read_mode mode, struct mcv_error *err)
{
    struct decoder decoder = {bytes->data, bytes->length, .err = err};
    errno = 0;
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &decoder, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (info ? read_guarded(png, info, &decoder, mode) : mcv_fail_memory(err)) {
        mcv_image_free(decoder.image);
        decoder.image = NULL;
    }
    png_destroy_read_struct(&png, &info, NULL);
    return decoder.image;
}
