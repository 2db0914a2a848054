#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/formats.h"
#include "image/tiff_library.h"

struct mcv_tiff {
    const struct mcv_libtiff *lib;
    TIFF *file;
    struct mcv_tiff_view view;
};

struct page {
    const struct mcv_libtiff *lib;
    TIFF *file;
    uint32_t width, height;
    uint32_t block_width, block_height; /* of a tile or strip */
    uint16_t bits, samples, format, photometric, planar, orientation, inks;
    uint16_t alpha; /* the kind of the first extra sample */
    double unit;    /* what a floating-point 1 becomes */
};

struct mcv_tiff *mcv_tiff_open(int fd, uint64_t start, struct mcv_error *err)
{
    const struct mcv_libtiff *lib = mcv_libtiff_load(err);
    struct mcv_tiff *tiff = lib ? mcv_alloc(1, sizeof *tiff, err) : NULL;
    if (!tiff)
        return NULL;
    tiff->lib = lib;
    mcv_libtiff_reset();
    tiff->view = (struct mcv_tiff_view){fd, start};
    if ((tiff->file = mcv_libtiff_open(lib, &tiff->view)) && !mcv_libtiff_lost_data())
        return tiff;
    mcv_libtiff_fail(err);
    mcv_tiff_close(tiff);
    return NULL;
}

uint64_t mcv_tiff_page_start(const struct mcv_tiff *tiff)
{
    return tiff->lib->CurrentDirOffset(tiff->file);
}

void mcv_tiff_close(struct mcv_tiff *tiff)
{
    if (tiff && tiff->file)
        tiff->lib->Close(tiff->file);
    free(tiff);
}

int mcv_tiff_turn_page(struct mcv_tiff *tiff, struct mcv_error *err)
{
    mcv_libtiff_reset();
    while (!tiff->lib->LastDirectory(tiff->file)) {
        uint32_t type = 0;
        if (!tiff->lib->ReadDirectory(tiff->file) || mcv_libtiff_lost_data())
            return mcv_libtiff_fail(err);
        tiff->lib->GetField(tiff->file, TIFFTAG_SUBFILETYPE, &type);
        if (!(type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)))
            return 1;
    }
    return 0;
}

static struct page describe(const struct mcv_libtiff *lib, TIFF *file)
{
    struct page page = {lib, file, .photometric = PHOTOMETRIC_MINISBLACK};
    uint16_t extra_count = 0, *extras = NULL;
    lib->GetField(file, TIFFTAG_IMAGEWIDTH, &page.width);
    lib->GetField(file, TIFFTAG_IMAGELENGTH, &page.height);
    lib->GetField(file, TIFFTAG_PHOTOMETRIC, &page.photometric);
    lib->GetFieldDefaulted(file, TIFFTAG_BITSPERSAMPLE, &page.bits);
    lib->GetFieldDefaulted(file, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
    lib->GetFieldDefaulted(file, TIFFTAG_SAMPLEFORMAT, &page.format);
    lib->GetFieldDefaulted(file, TIFFTAG_PLANARCONFIG, &page.planar);
    lib->GetFieldDefaulted(file, TIFFTAG_ORIENTATION, &page.orientation);
    lib->GetFieldDefaulted(file, TIFFTAG_INKSET, &page.inks);
    if (lib->GetField(file, TIFFTAG_EXTRASAMPLES, &extra_count, &extras) && extra_count)
        page.alpha = extras[0];
    if (lib->IsTiled(file)) {
        lib->GetField(file, TIFFTAG_TILEWIDTH, &page.block_width);
        lib->GetField(file, TIFFTAG_TILELENGTH, &page.block_height);
    } else {
        lib->GetFieldDefaulted(file, TIFFTAG_ROWSPERSTRIP, &page.block_height);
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

/* Copies `count` pixels of `across` samples to the image, from its sample number `at`, which is in channel `plane`. */
static int copy_row(const struct page *page, const uint8_t *row, size_t count, int plane, int across,
                    struct mcv_image *image, size_t at, struct mcv_error *err)
{
    if (across == image->channels && page->bits == image->depth && !is_wide(page)) {
        memcpy(image->bytes + at * image->depth / 8, row, count * across * image->depth / 8);
        return 0;
    }
    for (size_t x = 0; x < count; x++)
        for (int c = 0; c < across && plane + c < image->channels; c++) {
            size_t i = x * across + c;
            int32_t sample = is_wide(page) ? unpack_wide(page, row, i) : (int32_t)unpack(row, i, page->bits);
            if (sample < 0)
                return fail_as_unbounded(err);
            mcv_image_set_sample(image, at + x * image->channels + c, sample);
        }
    return 0;
}

/* Reads the block at (left, top) of one plane, whose samples are channels `plane` to `plane` + `across` - 1. */
static int read_block(const struct page *page, uint32_t left, uint32_t top, int plane, int across, uint8_t *block,
                      struct mcv_image *image, struct mcv_error *err)
{
    TIFF *file = page->file;
    size_t row_size = ((size_t)page->block_width * across * page->bits + 7) / 8;
    tmsize_t size = (tmsize_t)(row_size * page->block_height);
    tmsize_t got =
        page->lib->IsTiled(file)
            ? page->lib->ReadEncodedTile(file, page->lib->ComputeTile(file, left, top, 0, plane), block, size)
            : page->lib->ReadEncodedStrip(file, page->lib->ComputeStrip(file, top, plane), block, size);
    size_t rows = MCV_MIN(page->block_height, page->height - top);
    size_t columns = MCV_MIN(page->block_width, page->width - left);
    if (got < (tmsize_t)(rows * row_size) || mcv_libtiff_lost_data())
        return mcv_libtiff_fail(err);
    for (size_t y = 0; y < rows; y++)
        if (copy_row(page, block + y * row_size, columns, plane, across, image,
                     ((top + y) * page->width + left) * image->channels + plane, err))
            return -1;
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
        for (uint32_t top = 0; top < page->height && !result; top += page->block_height)
            for (uint32_t left = 0; left < page->width && !result; left += page->block_width)
                result = read_block(page, left, top, plane, across, block, image, err);
    free(block);
    return result;
}

/* Some writers put 8-bit values in the map. */
static int read_palette(const struct page *page, struct mcv_image *image, struct mcv_error *err)
{
    uint16_t *map[3], highest = 0;
    if (page->bits > 8 || image->channels > 2 ||
        !page->lib->GetField(page->file, TIFFTAG_COLORMAP, map, map + 1, map + 2))
        return mcv_fail(err, MCV_BAD_INPUT, "a TIFF with this kind of palette is not read");
    struct mcv_classes *palette = image->palette = mcv_alloc(1, sizeof *palette, err);
    if (!palette)
        return -1;
    palette->count = 1 << page->bits;
    for (size_t i = 0; image->channels == 2 && i < mcv_image_pixels(image); i++)
        image->bytes[2 * i + 1] = image->bytes[2 * i + 1] * UINT8_MAX / (palette->count - 1);
    for (int k = 0; k < palette->count; k++)
        highest |= map[0][k] | map[1][k] | map[2][k];
    for (int k = 0; k < palette->count; k++)
        for (int c = 0; c < 3; c++)
            palette->colours[k] = palette->colours[k] << 8 | map[c][k] >> (highest > UINT8_MAX ? 8 : 0);
    return 0;
}

/* Makes 0 black, fills the range, and takes alpha back out of colours that were multiplied by it. */
static void normalise(const struct page *page, struct mcv_image *image, enum mcv_read_mode mode)
{
    bool inks = page->photometric == PHOTOMETRIC_SEPARATED, values = mode == MCV_READ_VALUES && !inks;
    uint32_t most = (1U << MCV_MIN(page->bits, 16)) - 1, white = values ? most : mcv_image_white(image);
    bool inverted = inks || (page->photometric == PHOTOMETRIC_MINISWHITE && (!values || page->bits == 1));
    bool multiplied = page->alpha == EXTRASAMPLE_ASSOCALPHA;
    if (white == most && !inverted && !multiplied)
        return;
    const size_t channels = image->channels, colours = channels - (page->alpha != EXTRASAMPLE_UNSPECIFIED);
    for (size_t at = 0; at < mcv_image_pixels(image) * channels; at += channels)
        for (size_t c = 0; c < channels; c++) {
            uint32_t full = c < colours && multiplied ? MCV_MAX(mcv_image_sample(image, at + colours), 1) : most;
            uint32_t value = (MCV_MIN(mcv_image_sample(image, at + c), full) * white + full / 2) / full;
            mcv_image_set_sample(image, at + c, c < colours && inverted ? white - value : value);
        }
}

/* Grey, palette, RGB and CMYK pages are read here, since libtiff's own conversion keeps only 8 bits. */
static bool is_plain(const struct page *page)
{
    return page->photometric <= PHOTOMETRIC_PALETTE ||
           (page->photometric == PHOTOMETRIC_SEPARATED && page->inks == INKSET_CMYK);
}

static int read_pixels(const struct page *page, struct mcv_image *image, enum mcv_read_mode mode, struct mcv_error *err)
{
    if (!is_plain(page)) { /* asking for the page's own orientation leaves the turning to us */
        bool read = page->lib->ReadRGBAImageOriented(page->file, page->width, page->height, (void *)image->bytes,
                                                     page->orientation, 1);
        return read && !mcv_libtiff_lost_data() ? 0 : mcv_libtiff_fail(err);
    }
    if (read_blocks(page, image, err))
        return -1;
    if (page->photometric == PHOTOMETRIC_PALETTE)
        return read_palette(page, image, err);
    image->bilevel = page->bits == 1 && image->channels < 3;
    normalise(page, image, mode);
    if (page->photometric == PHOTOMETRIC_SEPARATED)
        mcv_image_mix_inks(image);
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
    bool inks = page->photometric == PHOTOMETRIC_SEPARATED;
    if (inks || page->photometric == PHOTOMETRIC_RGB)
        colours = MCV_MIN(colours, 3 + inks);
    if (inks ? colours != 4 : colours != 1 && colours != 3)
        return mcv_fail(err, MCV_BAD_INPUT, "the TIFF has %d channels: save one as grey, or three as RGB", colours);
    return colours + (page->alpha != EXTRASAMPLE_UNSPECIFIED);
}

struct mcv_image *mcv_tiff_read_page(struct mcv_tiff *tiff, enum mcv_read_mode mode, struct mcv_error *err)
{
    struct page page = describe(tiff->lib, tiff->file);
    mcv_libtiff_reset();
    page.unit = mode == MCV_READ_VALUES ? 1 : UINT16_MAX;
    int channels = count_channels(&page, err), depth = is_plain(&page) && page.bits > 8 ? 16 : 8;
    struct mcv_image *image =
        channels < 0 ? NULL : mcv_image_new((int)page.width, (int)page.height, channels, depth, err);
    if (image && !read_pixels(&page, image, mode, err) && !mcv_image_turn_upright(image, page.orientation, err))
        return image;
    mcv_image_free(image);
    return NULL;
}
