/* The loops that turn rows of an image into rows of a picture. */
#pragma once
#include "base/isa.h"
#include "image/image.h"

/* For each pixel along one side of the picture, the run of image pixels that it averages. */
struct mcv_resampling {
    int length;
    int *first;
    float *weights;
};

struct mcv_picture_kernels {
    /* `count` pixels from number `first`, as 16-bit RGB. */
    void (*widen)(uint16_t *rgb, const struct mcv_image *image, size_t first, size_t count);
    /* Row `y` of those that `down` describes. `sums` has room for a row of the image. */
    void (*resample)(uint16_t *rgb, const struct mcv_image *image, const struct mcv_resampling *across, int width,
                     const struct mcv_resampling *down, int y, float *sums);
    /* Makes `black` 0 and `white` 65535. */
    void (*stretch)(uint16_t *samples, size_t count, float black, float white);
    void (*drop_colour)(uint16_t *rgb, size_t pixels);
};

MCV_KERNELS_DECLARE(struct mcv_picture_kernels, mcv_picture_kernels);
