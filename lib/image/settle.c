/* Removing palettes and alpha channels. */
#include <stdlib.h>

#include "image/formats.h"

static int paint_palette(struct mcv_image *image, struct mcv_error *err)
{
    size_t pixels = mcv_image_pixels(image);
    uint8_t *rgb = mcv_alloc_raw(pixels, 3, err);
    if (!rgb)
        return -1;
    for (size_t i = 0; i < 3 * pixels; i++)
        rgb[i] = image->palette->colours[image->bytes[i / 3]] >> (16 - 8 * (i % 3));
    free(image->bytes);
    free(image->palette);
    image->bytes = rgb;
    image->palette = NULL;
    image->channels = 3;
    return 0;
}

static int remove_alpha(struct mcv_image *image, enum mcv_read_mode mode, struct mcv_error *err)
{
    size_t pixels = mcv_image_pixels(image);
    if (mode == MCV_READ_VALUES && !(image->opacity = mcv_alloc_raw(pixels, 1, err)))
        return -1;
    int colours = --image->channels;
    uint32_t opaque = image->depth == 8 ? 255 : 65535, behind = mode == MCV_READ_MAP ? 0 : opaque / 255 * 128;
    for (size_t i = 0; i < pixels; i++) {
        size_t at = i * (colours + 1);
        uint32_t alpha = mcv_image_sample(image, at + colours);
        if (image->opacity) {
            image->opacity[i] = alpha >> (image->depth - 8);
            alpha = opaque;
        }
        for (int c = 0; c < colours; c++) {
            uint32_t value = mcv_image_sample(image, at + c);
            if (alpha != opaque)
                value = (value * alpha + behind * (opaque - alpha) + opaque / 2) / opaque;
            mcv_image_set_sample(image, i * colours + c, value);
        }
    }
    return 0;
}

int mcv_image_settle(struct mcv_image *image, enum mcv_read_mode mode, struct mcv_error *err)
{
    if (image->palette)
        return mcv_keeps_indices(image->palette, mode) ? 0 : paint_palette(image, err);
    return image->channels % 2 ? 0 : remove_alpha(image, mode, err);
}
