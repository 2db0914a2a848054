#include "image/image.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct mcv_image *mcv_image_new(int width, int height, int channels, int depth, struct mcv_error *err)
{
    if (width < 1 || height < 1 || MCV_MAX(width, height) > MCV_MAX_SIDE || (int64_t)width * height > MCV_MAX_PIXELS) {
        mcv_fail(err, MCV_BAD_INPUT, "%ux%u is outside the limits of 1 to %d pixels a side and %d in all",
                 (unsigned)width, (unsigned)height, MCV_MAX_SIDE, MCV_MAX_PIXELS);
        return NULL;
    }
    struct mcv_image *image = mcv_alloc(1, sizeof *image, err);
    if (!image)
        return NULL;
    *image = (struct mcv_image){.width = width, .height = height, .channels = channels, .depth = depth};
    image->bytes = mcv_alloc_raw(height, mcv_image_row_bytes(image), err);
    if (image->bytes)
        return image;
    free(image);
    return NULL;
}

struct mcv_image *mcv_label_map_new(int width, int height, const struct mcv_classes *classes, struct mcv_error *err)
{
    struct mcv_image *map = mcv_image_new(width, height, 1, 8, err);
    if (map && (map->palette = mcv_alloc_raw(1, sizeof *classes, err))) {
        *map->palette = *classes;
        return map;
    }
    mcv_image_free(map);
    return NULL;
}

void mcv_image_free(struct mcv_image *image)
{
    if (!image)
        return;
    free(image->bytes);
    free(image->palette);
    free(image->opacity);
    free(image);
}

double mcv_image_channel(const struct mcv_image *image, size_t pixel, int channel)
{
    double sample = mcv_image_sample(image, image->channels == 1 ? pixel : 3 * pixel + channel);
    return image->palette ? sample : sample / mcv_image_white(image);
}

double mcv_image_grey(const struct mcv_image *image, size_t pixel)
{
    if (image->channels == 1)
        return mcv_image_channel(image, pixel, 0);
    int luma =
        mcv_luma_thousandths((int)mcv_image_sample(image, 3 * pixel), (int)mcv_image_sample(image, 3 * pixel + 1),
                             (int)mcv_image_sample(image, 3 * pixel + 2));
    return luma / (1e3 * mcv_image_white(image));
}

bool mcv_image_is_widened(const struct mcv_image *image)
{
    size_t i = 0, count = mcv_image_pixels(image) * image->channels;
    while (image->depth == 16 && i < count && image->words[i] % 257 == 0)
        i++;
    return i == count;
}

void mcv_image_narrow(struct mcv_image *image)
{
    enum { RUN = 32 }; /* a fixed run through a buffer becomes vector code; images have a spare vector at their end */
    uint8_t *bytes = image->bytes, run[RUN];
    const uint16_t *words = image->words;
    size_t count = image->depth == 16 ? mcv_image_pixels(image) * image->channels : 0;
    for (size_t at = 0; at < count; at += RUN) {
        for (int i = 0; i < RUN; i++)
            run[i] = MCV_NARROWED(words[at + i]);
        memcpy(bytes + at, run, RUN);
    }
    image->depth = 8;
}

int mcv_image_make_rgb8(struct mcv_image *image, struct mcv_error *err)
{
    mcv_image_narrow(image);
    if (image->channels == 3)
        return 0;
    size_t pixels = mcv_image_pixels(image);
    uint8_t *rgb = mcv_alloc_raw(pixels, 3, err);
    if (!rgb)
        return -1;
    for (size_t i = 0; i < pixels; i++)
        memset(rgb + 3 * i, image->bytes[i], 3);
    free(image->bytes);
    image->bytes = rgb;
    image->channels = 3;
    return 0;
}

/* Fills an upright `width` x `height` image. Stored rows become columns under tags 5 to 8. */
static inline void copy_upright(uint8_t *to, const uint8_t *from, int width, int height, int tag, size_t pixel_size)
{
    enum { BAND = 32 }; /* columns copied together, so that a quarter turn stays in the cache */
    ptrdiff_t across = tag < 5 ? 1 : height, down = tag < 5 ? width : 1, start = 0;
    if (tag == 2 || tag == 3 || tag == 6 || tag == 7) {
        start += (width - 1) * across;
        across = -across;
    }
    if (tag == 3 || tag == 4 || tag == 7 || tag == 8) {
        start += (height - 1) * down;
        down = -down;
    }
    for (int left = 0; left < width; left += BAND)
        for (int y = 0; y < height; y++)
            for (int x = left; x < MCV_MIN(left + BAND, width); x++)
                memcpy(to + ((size_t)y * width + x) * pixel_size, from + (start + y * down + x * across) * pixel_size,
                       pixel_size);
}

int mcv_image_turn_upright(struct mcv_image *image, int orientation, struct mcv_error *err)
{
    if (orientation < 2 || orientation > 8)
        return 0;
    size_t pixel_size = image->channels * image->depth / 8;
    uint8_t *turned = mcv_alloc_raw(mcv_image_pixels(image), pixel_size, err);
    if (!turned)
        return -1;
    if (orientation >= 5) {
        int width = image->width;
        image->width = image->height;
        image->height = width;
    }
    if (pixel_size == 3) /* photographs get a copy of constant size */
        copy_upright(turned, image->bytes, image->width, image->height, orientation, 3);
    else
        copy_upright(turned, image->bytes, image->width, image->height, orientation, pixel_size);
    free(image->bytes);
    image->bytes = turned;
    image->orientation = orientation;
    return 0;
}
