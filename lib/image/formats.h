/* The decoders behind source.h. On failure they write only the cause. What they return may still have an alpha channel
 * last (so 2 or 4 channels) or a palette, which mcv_image_settle deals with. */
#pragma once
#include "image/feed.h"
#include "image/source.h"

/* The text chunk that makes a palette PNG a label map: the name of each class, on a line of its own. */
#define MCV_PNG_CLASSES_KEY "mcvision classes"

/* A `cut` moves one image's bytes from the feed, so that another thread can decode them. */
int mcv_png_cut(struct mcv_feed *feed, struct mcv_text *bytes, struct mcv_error *err) MCV_MUST_USE;
struct mcv_image *mcv_png_decode(const struct mcv_text *bytes, enum mcv_read_mode mode, struct mcv_error *err);

/* Returns how many images the JPEG says that it is stored with (previews, depth and gain maps), itself included; 0 if
 * it does not say; or -1. */
int mcv_jpeg_cut(struct mcv_feed *feed, struct mcv_text *bytes, struct mcv_error *err) MCV_MUST_USE;
struct mcv_image *mcv_jpeg_decode(const struct mcv_text *bytes, struct mcv_error *err);

struct mcv_image *mcv_pnm_read(struct mcv_feed *feed, enum mcv_read_mode mode, struct mcv_error *err);

struct mcv_tiff;

/* Reads a regular file that stays open, from the page at `start`, or if that is 0 the first. */
struct mcv_tiff *mcv_tiff_open(int fd, uint64_t start, struct mcv_error *err);
uint64_t mcv_tiff_page_start(const struct mcv_tiff *tiff);
void mcv_tiff_close(struct mcv_tiff *tiff);
struct mcv_image *mcv_tiff_read_page(struct mcv_tiff *tiff, enum mcv_read_mode mode, struct mcv_error *err);
/* Passes over thumbnails. Returns 1, 0 at the end, or -1. */
int mcv_tiff_turn_page(struct mcv_tiff *tiff, struct mcv_error *err) MCV_MUST_USE;

/* Makes RGB of four channels, and perhaps alpha, that hold the light which each ink of CMYK lets through. */
void mcv_image_mix_inks(struct mcv_image *image);
/* Gives a decoded image the form that `mode` asks for. */
int mcv_image_settle(struct mcv_image *image, enum mcv_read_mode mode, struct mcv_error *err) MCV_MUST_USE;

static inline void mcv_image_set_sample(struct mcv_image *image, size_t i, unsigned value)
{
    if (image->depth == 8)
        image->bytes[i] = value;
    else
        image->words[i] = value;
}

/* Between the machine's order and that of PNG and PNM. */
static inline void mcv_swap_bytes(uint8_t *pairs, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        uint8_t first = pairs[2 * i];
        pairs[2 * i] = pairs[2 * i + 1];
        pairs[2 * i + 1] = first;
    }
}

static inline bool mcv_keeps_indices(const struct mcv_classes *palette, enum mcv_read_mode mode)
{
    return mode == MCV_READ_VALUES || (mode != MCV_READ_PICTURE && palette->names[0][0]);
}
