/* Images in memory. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "image/classes.h"

/* Larger images are refused before any memory is taken for them. */
enum { MCV_MAX_SIDE = 1000000, MCV_MAX_PIXELS = 1 << 30 };

struct mcv_image {
    int width, height;
    int channels; /* 1, grey or indices; or 3, red, green and blue */
    int depth;    /* 8 or 16 */
    union {       /* rows from the top, without gaps; a pixel's channels lie together */
        uint8_t *bytes;
        uint16_t *words;
    };
    struct mcv_classes *palette; /* NULL unless the samples are indices; it has names only in a label map of ours */
    uint8_t *opacity;            /* a byte per pixel, under MCV_READ_VALUES and if the file has any; else NULL */
    bool bilevel;                /* the file had one bit of grey a pixel */
    int orientation;             /* the EXIF tag, 2 to 8, if the image was turned upright by it; else 0 */
};

/* The samples are not set. */
struct mcv_image *mcv_image_new(int width, int height, int channels, int depth, struct mcv_error *err) MCV_MUST_USE;
struct mcv_image *mcv_label_map_new(int width, int height, const struct mcv_classes *classes,
                                    struct mcv_error *err) MCV_MUST_USE;
void mcv_image_free(struct mcv_image *image);

static inline size_t mcv_image_pixels(const struct mcv_image *image)
{
    return (size_t)image->width * image->height;
}

static inline size_t mcv_image_row_bytes(const struct mcv_image *image)
{
    return (size_t)image->width * image->channels * (image->depth / 8);
}

static inline unsigned mcv_image_white(const struct mcv_image *image)
{
    return (1U << image->depth) - 1;
}

/* Sample number `i`, as stored. */
static inline unsigned mcv_image_sample(const struct mcv_image *image, size_t i)
{
    return image->depth == 8 ? image->bytes[i] : image->words[i];
}

/* ITU-R BT.601 */
static inline int mcv_luma_thousandths(int red, int green, int blue)
{
    return 299 * red + 587 * green + 114 * blue;
}

/* The 8-bit sample nearest to a 16-bit one. It works on vectors too. */
#define MCV_NARROWED(sample) ((255 * (sample) + 32895) >> 16)

/* Channel 0, 1 or 2 of pixel number y * width + x, from 0 to 1; or its index. A grey image has three equal channels. */
double mcv_image_channel(const struct mcv_image *image, size_t pixel, int channel);
/* Luma from 0 to 1, or the index. */
double mcv_image_grey(const struct mcv_image *image, size_t pixel);

/* Whether it has 16 bits, but holds only what 8 would. */
bool mcv_image_is_widened(const struct mcv_image *image);
/* Rounds 16-bit samples to 8 bits, in place. */
void mcv_image_narrow(struct mcv_image *image);
/* Makes the image 8-bit RGB, in place. It must have no palette. */
int mcv_image_make_rgb8(struct mcv_image *image, struct mcv_error *err) MCV_MUST_USE;
/* Undoes an EXIF or TIFF orientation, in place. Any tag but 2 to 8 changes nothing. */
int mcv_image_turn_upright(struct mcv_image *image, int orientation, struct mcv_error *err) MCV_MUST_USE;
