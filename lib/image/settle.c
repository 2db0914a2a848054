/* Removing inks, palettes and alpha channels. */
#include <stdlib.h>

#include "image/formats.h"

void mcv_image_mix_inks(struct mcv_image *image)
{
    size_t from = image->channels, to = --image->channels;
    uint32_t white = mcv_image_white(image);
    for (size_t i = 0; i < mcv_image_pixels(image); i++) {
        uint32_t key = mcv_image_sample(image, from * i + 3);
        for (size_t c = 0; c < 3; c++)
            mcv_image_set_sample(image, to * i + c, (mcv_image_sample(image, from * i + c) * key + white / 2) / white);
        if (to == 4)
            mcv_image_set_sample(image, to * i + 3, mcv_image_sample(image, from * i + 4));
    }
}

/* An alpha channel stays. */
static int paint_palette(struct mcv_image *image, struct mcv_error *err)
{
    size_t pixels = mcv_image_pixels(image), from = image->channels, to = from + 2;
    uint8_t *painted = mcv_alloc_raw(pixels, to, err);
    if (!painted)
        return -1;
    for (size_t i = 0; i < pixels; i++) {
        painted[to * i + to - 1] = image->bytes[from * i + from - 1];
        for (int c = 0; c < 3; c++)
            painted[to * i + c] = image->palette->colours[image->bytes[from * i]] >> (16 - 8 * c);
    }
    free(image->bytes);
    free(image->palette);
    image->bytes = painted;
    image->palette = NULL;
    image->channels = (int)to;
    return 0;
}

static int remove_alpha(struct mcv_image *image, enum mcv_read_mode mode, struct mcv_error *err)
{
    size_t pixels = mcv_image_pixels(image);
    if (mode == MCV_READ_VALUES && !(image->opacity = mcv_alloc_raw(pixels, 1, err)))
        return -1;
    if (mode != MCV_READ_VALUES && mcv_image_is_widened(image)) /* so that it is rounded as it would be with 8 bits */
        mcv_image_narrow(image);
    int colours = --image->channels;
    uint32_t opaque = mcv_image_white(image), behind = mode == MCV_READ_MAP ? 0 : opaque / 255 * 128;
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
    if (image->palette && !mcv_keeps_indices(image->palette, mode) && paint_palette(image, err))
        return -1;
    return image->channels % 2 ? 0 : remove_alpha(image, mode, err);
}
