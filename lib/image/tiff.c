/* TIFF. libtiff brings a dozen other libraries, which would double every tool's start-up, so it is loaded on first use.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>
#include <unistd.h>

#include "image/formats.h"

#define LIBRARY_NAME (TIFFLIB_VERSION >= 20221213 ? "libtiff.so.6" : "libtiff.so.5")
// clang-format off
#define EACH_FUNCTION(X) \
    X(FdOpen) X(Close) X(GetField) X(GetFieldDefaulted) X(LastDirectory) X(ReadDirectory) X(IsTiled) X(ComputeTile) \
    X(ComputeStrip) X(ReadEncodedTile) X(ReadEncodedStrip) X(ReadRGBAImageOriented) X(SetErrorHandler) \
    X(SetWarningHandler)
// clang-format on
#define DECLARE(name) __typeof__(TIFF##name) *name; // NOLINT(bugprone-macro-parentheses)
#define FIND(name) found = found && (libtiff.name = dlsym(library, "TIFF" #name));

static struct {
    EACH_FUNCTION(DECLARE)
    bool loaded;
} libtiff;

static _Thread_local char complaint[256];

struct mcv_tiff {
    TIFF *file;
};

struct page {
    TIFF *file;
    uint32_t width, height;
    uint32_t block_width, block_height; /* of a tile or strip */
    uint16_t bits, samples, format, photometric, planar, orientation;
    uint16_t alpha; /* the kind of the first extra sample */
    double unit;    /* what a floating-point 1 becomes */
};

MCV_PRINTF(2, 0) static void on_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    vsnprintf(complaint, sizeof complaint, format, arguments);
}

static int fail_as_told(struct mcv_error *err)
{
    return mcv_fail(err, MCV_BAD_INPUT, "truncated, damaged or unsupported TIFF: %s", complaint);
}

static void load_library(void)
{
    void *library = dlopen(LIBRARY_NAME, RTLD_NOW);
    bool found = library;
    EACH_FUNCTION(FIND)
    if ((libtiff.loaded = found)) {
        libtiff.SetErrorHandler(on_error);
        libtiff.SetWarningHandler(NULL);
    }
}

struct mcv_tiff *mcv_tiff_open(int fd, struct mcv_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    if (!libtiff.loaded) {
        mcv_fail(err, MCV_BAD_INPUT, "reading TIFF needs %s, which could not be loaded", LIBRARY_NAME);
        return NULL;
    }
    struct mcv_tiff *tiff = mcv_alloc(1, sizeof *tiff, err);
    int copy = tiff && lseek(fd, 0, SEEK_SET) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : -1;
    if (copy < 0) {
        mcv_fail_errno(err, "TIFF");
    } else if ((tiff->file = libtiff.FdOpen(copy, "file", "rm"))) {
        return tiff;
    } else {
        fail_as_told(err);
        close(copy);
    }
    free(tiff);
    return NULL;
}

void mcv_tiff_close(struct mcv_tiff *tiff)
{
    if (tiff)
        libtiff.Close(tiff->file);
    free(tiff);
}

int mcv_tiff_turn_page(struct mcv_tiff *tiff, struct mcv_error *err)
{
    while (!libtiff.LastDirectory(tiff->file)) {
        uint32_t type = 0;
        if (!libtiff.ReadDirectory(tiff->file))
            return fail_as_told(err);
        libtiff.GetField(tiff->file, TIFFTAG_SUBFILETYPE, &type);
        if (!(type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
            return 1;
    }
    return 0;
}

static struct page describe(TIFF *file)
{
    struct page page = {file, .photometric = PHOTOMETRIC_MINISBLACK};
    uint16_t extra_count = 0, *extras = NULL;
    libtiff.GetField(file, TIFFTAG_IMAGEWIDTH, &page.width);
    libtiff.GetField(file, TIFFTAG_IMAGELENGTH, &page.height);
    libtiff.GetField(file, TIFFTAG_PHOTOMETRIC, &page.photometric);
    libtiff.GetFieldDefaulted(file, TIFFTAG_BITSPERSAMPLE, &page.bits);
    libtiff.GetFieldDefaulted(file, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
    libtiff.GetFieldDefaulted(file, TIFFTAG_SAMPLEFORMAT, &page.format);
    libtiff.GetFieldDefaulted(file, TIFFTAG_PLANARCONFIG, &page.planar);
    libtiff.GetFieldDefaulted(file, TIFFTAG_ORIENTATION, &page.orientation);
    if (libtiff.GetField(file, TIFFTAG_EXTRASAMPLES, &extra_count, &extras) && extra_count)
        page.alpha = extras[0];
    if (libtiff.IsTiled(file)) {
        libtiff.GetField(file, TIFFTAG_TILEWIDTH, &page.block_width);
        libtiff.GetField(file, TIFFTAG_TILELENGTH, &page.block_height);
    } else {
        libtiff.GetFieldDefaulted(file, TIFFTAG_ROWSPERSTRIP, &page.block_height);
        page.block_width = page.width;
        page.block_height = MCV_MIN(page.block_height, page.height);
    }
    return page;
}

/* Samples of other widths than 16 bits are packed from the high end of each byte. */
static unsigned unpack(const uint8_t *row, size_t i, int bits)
{
    if (bits == 8 || bits == 16)
        return bits == 8 ? row[i] : row[2 * i] | row[2 * i + 1] << 8;
    const uint8_t *at = row + i * bits / 8;
    return (at[0] << 16 | at[1] << 8 | at[2]) >> (24 - bits - i * bits % 8) & ((1U << bits) - 1);
}

/* Signed, floating-point and wide samples are read if they fit 16 unsigned bits. */
static bool is_wide(const struct page *page)
{
    return page->bits > 16 || page->format == SAMPLEFORMAT_INT;
}

/* Returns -1 for a sample that does not fit. */
static int32_t unpack_wide(const struct page *page, const uint8_t *row, size_t i)
{
    union {
        uint64_t whole;
        float single;
        double real;
    } sample = {0};
    memcpy(&sample, row + i * page->bits / 8, page->bits / 8);
    if (page->format != SAMPLEFORMAT_IEEEFP) {
        bool negative = page->format == SAMPLEFORMAT_INT && sample.whole >> (page->bits - 1);
        return negative || sample.whole > UINT16_MAX ? -1 : (int32_t)sample.whole;
    }
    double value = page->unit * (page->bits == 32 ? sample.single : sample.real), rounded = round(value);
    return rounded >= 0 && rounded <= UINT16_MAX && (page->unit > 1 || rounded == value) ? (int32_t)rounded : -1;
}

static int fail_as_unbounded(struct mcv_error *err)
{
    return mcv_fail(err, MCV_BAD_INPUT,
                    "the TIFF's samples are neither integers from 0 to 65535 nor floats from 0 to 1, so its black "
                    "and white are not known: save it with 8 or 16 unsigned bits");
}

/* Reads the block at (left, top) of one plane, whose samples are channels `plane` to `plane` + `across` - 1. */
static int read_block(const struct page *page, uint32_t left, uint32_t top, int plane, int across, uint8_t *block,
                      struct mcv_image *image, struct mcv_error *err)
{
    TIFF *file = page->file;
    size_t row_size = ((size_t)page->block_width * across * page->bits + 7) / 8;
    tmsize_t size = (tmsize_t)(row_size * page->block_height);
    tmsize_t got = libtiff.IsTiled(file)
                       ? libtiff.ReadEncodedTile(file, libtiff.ComputeTile(file, left, top, 0, plane), block, size)
                       : libtiff.ReadEncodedStrip(file, libtiff.ComputeStrip(file, top, plane), block, size);
    size_t rows = MCV_MIN(page->block_height, page->height - top);
    size_t columns = MCV_MIN(page->block_width, page->width - left);
    if (got < (tmsize_t)(rows * row_size))
        return fail_as_told(err);
    for (size_t y = 0; y < rows; y++)
        for (size_t x = 0; x < columns; x++)
            for (int c = 0; c < across && plane + c < image->channels; c++) {
                const uint8_t *row = block + y * row_size;
                size_t i = x * across + c;
                int32_t sample = is_wide(page) ? unpack_wide(page, row, i) : (int32_t)unpack(row, i, page->bits);
                if (sample < 0)
                    return fail_as_unbounded(err);
                mcv_image_set_sample(image, ((top + y) * page->width + left + x) * image->channels + plane + c, sample);
            }
    return 0;
}

static int read_blocks(const struct page *page, struct mcv_image *image, struct mcv_error *err)
{
    if (!page->block_width || !page->block_height || (uint64_t)page->block_width * page->block_height > MCV_MAX_PIXELS)
        return mcv_fail(err, MCV_BAD_INPUT, "damaged TIFF: tiles of %ux%u", page->block_width, page->block_height);
    int across = page->planar == PLANARCONFIG_SEPARATE ? 1 : page->samples, result = 0;
    uint8_t *block = mcv_alloc_raw((size_t)page->block_width * page->block_height, (across * page->bits + 7) / 8, err);
    if (!block)
        return -1;
    for (int plane = 0; plane < image->channels; plane += across)
        for (uint32_t top = 0; top < page->height; top += page->block_height)
            for (uint32_t left = 0; left < page->width && !result; left += page->block_width)
                result = read_block(page, left, top, plane, across, block, image, err);
    free(block);
    return result;
}

static int read_palette(const struct page *page, struct mcv_image *image, struct mcv_error *err)
{
    uint16_t *red, *green, *blue;
    if (page->bits > 8 || image->channels > 1 || !libtiff.GetField(page->file, TIFFTAG_COLORMAP, &red, &green, &blue))
        return mcv_fail(err, MCV_BAD_INPUT, "a TIFF with this kind of palette is not read");
    if (!(image->palette = mcv_alloc(1, sizeof *image->palette, err)))
        return -1;
    image->palette->count = 1 << page->bits;
    for (int k = 0; k < image->palette->count; k++)
        image->palette->colours[k] = (red[k] >> 8) << 16 | (green[k] >> 8) << 8 | blue[k] >> 8;
    return 0;
}

/* Makes 0 black, fills the range, and takes alpha back out of colours that were multiplied by it. */
static void normalise(const struct page *page, struct mcv_image *image, enum mcv_read_mode mode)
{
    uint32_t most = (1U << MCV_MIN(page->bits, 16)) - 1,
             white = mode == MCV_READ_VALUES ? most : (1U << image->depth) - 1;
    bool inverted = page->photometric == PHOTOMETRIC_MINISWHITE && (mode != MCV_READ_VALUES || page->bits == 1);
    bool multiplied = page->alpha == EXTRASAMPLE_ASSOCALPHA;
    if (white == most && !inverted && !multiplied)
        return;
    for (size_t i = 0; i < mcv_image_pixels(image) * image->channels; i++) {
        size_t alpha_at = i | (image->channels - 1);
        bool colour = image->channels % 2 || i != alpha_at;
        uint32_t value = mcv_image_sample(image, i);
        uint32_t full = colour && multiplied ? MCV_MAX(mcv_image_sample(image, alpha_at), 1) : most;
        value = (MCV_MIN(value, full) * white + full / 2) / full;
        mcv_image_set_sample(image, i, colour && inverted ? white - value : value);
    }
}

/* Grey, palette and RGB pages are read here, since libtiff's own conversion keeps only 8 bits. */
static bool is_plain(const struct page *page)
{
    return page->photometric <= PHOTOMETRIC_PALETTE;
}

static int read_pixels(const struct page *page, struct mcv_image *image, enum mcv_read_mode mode, struct mcv_error *err)
{
    if (!is_plain(page)) {
        if (!libtiff.ReadRGBAImageOriented(page->file, page->width, page->height, (void *)image->bytes,
                                           page->orientation, 1))
            return fail_as_told(err);
        return 0;
    }
    if (read_blocks(page, image, err))
        return -1;
    if (page->photometric == PHOTOMETRIC_PALETTE)
        return read_palette(page, image, err);
    image->bilevel = page->bits == 1;
    normalise(page, image, mode);
    return 0;
}

static int count_channels(const struct page *page, struct mcv_error *err)
{
    bool known = is_wide(page) ? page->bits % 8 == 0 && page->bits <= 64 : page->format != SAMPLEFORMAT_IEEEFP;
    if (!page->bits || !known || page->format > SAMPLEFORMAT_VOID ||
        (page->format == SAMPLEFORMAT_IEEEFP && page->bits % 32))
        return mcv_fail(err, MCV_BAD_INPUT,
                        "TIFF samples of this kind are not read: save it with 8 or 16 unsigned bits");
    if (!is_plain(page))
        return 4;
    int colours = page->samples - (page->alpha != EXTRASAMPLE_UNSPECIFIED);
    if (page->photometric == PHOTOMETRIC_RGB && colours > 3)
        colours = 3;
    if (colours != 1 && colours != 3)
        return mcv_fail(err, MCV_BAD_INPUT, "the TIFF has %d channels: save one as grey, or three as RGB", colours);
    return colours + (page->alpha != EXTRASAMPLE_UNSPECIFIED);
}

struct mcv_image *mcv_tiff_read_page(struct mcv_tiff *tiff, enum mcv_read_mode mode, struct mcv_error *err)
{
    struct page page = describe(tiff->file);
    page.unit = mode == MCV_READ_VALUES ? 1 : UINT16_MAX;
    int channels = count_channels(&page, err), depth = is_plain(&page) && page.bits > 8 ? 16 : 8;
    struct mcv_image *image =
        channels < 0 ? NULL : mcv_image_new((int)page.width, (int)page.height, channels, depth, err);
    if (image && !read_pixels(&page, image, mode, err) && !mcv_image_turn_upright(image, page.orientation, err))
        return image;
    mcv_image_free(image);
    return NULL;
}
