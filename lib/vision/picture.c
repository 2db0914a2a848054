#include "vision/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/rows_kernel.h"

enum { MOST_ENLARGEMENT = 4 };

/* For each pixel along one side of the picture, the run of image pixels that it averages. */
struct taps {
    int length;
    int *first;
    float *weights;
};

struct mcv_rectangle mcv_view_frame(const struct mcv_view *view, int width, int height)
{
    double scale = view->size ? fmin(view->size / sqrt((double)width * height), MOST_ENLARGEMENT) : 1.0 / view->shrink;
    if (fabs(log(scale)) < 0.1) /* too little to be worth the blur */
        scale = 1;
    return (struct mcv_rectangle){0, 0, (int)MCV_MAX(lround(width * scale), 1),
                                  (int)MCV_MAX(lround(height * scale), 1)};
}

/* A tent as wide as the coarser grid's pixels, so that shrinking does not alias. */
static int make_taps(struct taps *taps, int from, int to, int start, int count, struct mcv_pool *pool,
                     struct mcv_error *err)
{
    double step = (double)from / to, radius = fmax(step, 1);
    taps->length = MCV_MIN((int)ceil(2 * radius), from);
    taps->first = mcv_pool_alloc(pool, count, sizeof *taps->first, err);
    taps->weights = mcv_pool_alloc(pool, (size_t)count * taps->length, sizeof *taps->weights, err);
    if (!taps->first || !taps->weights)
        return -1;
    for (int i = 0; i < count; i++) {
        double centre = (start + i + 0.5) * step - 0.5, sum = 0;
        int first = taps->first[i] = MCV_MIN(MCV_MAX((int)floor(centre - radius) + 1, 0), from - taps->length);
        float *weights = taps->weights + (size_t)i * taps->length;
        for (int k = 0; k < taps->length; k++)
            sum += weights[k] = (float)fmax(radius - fabs(first + k - centre), 0);
        for (int k = 0; k < taps->length; k++)
            weights[k] /= (float)sum;
    }
    return 0;
}

/* `sums` starts at the first column that the taps read. */
static inline void resample_row(uint16_t *to, const float *sums, const struct taps *across, int width, int channels)
{
    for (int x = 0; x < width; x++) {
        const float *from = sums + (size_t)(across->first[x] - across->first[0]) * channels;
        const float *weights = across->weights + (size_t)x * across->length;
        float pixel[3] = {0.5F, 0.5F, 0.5F};
        for (int k = 0; k < across->length; k++)
            for (int c = 0; c < channels; c++)
                pixel[c] += weights[k] * from[k * channels + c];
        for (int c = 0; c < 3; c++)
            to[3 * x + c] = (uint16_t)MCV_MIN(pixel[c % channels], 65535);
    }
}

static int resample(struct mcv_picture *picture, const struct mcv_image *image, struct mcv_rectangle frame,
                    struct mcv_rectangle part, struct mcv_error *err)
{
    struct mcv_pool pool = {0};
    struct taps across, down;
    float *sums = NULL;
    if (!make_taps(&across, image->width, frame.width, part.left, part.width, &pool, err) &&
        !make_taps(&down, image->height, frame.height, part.top, part.height, &pool, err))
        sums = mcv_pool_alloc(&pool, image->width, image->channels * sizeof *sums, err);
    for (int y = 0; sums && y < part.height; y++) {
        size_t count = (size_t)(across.first[part.width - 1] + across.length - across.first[0]) * image->channels;
        memset(sums, 0, count * sizeof *sums);
        for (int k = 0; k < down.length; k++) {
            size_t at = ((size_t)(down.first[y] + k) * image->width + across.first[0]) * image->channels;
            MCV_KERNELS(mcv_rows_kernels)->add_samples(sums, image, at, count, down.weights[y * down.length + k]);
        }
        uint16_t *row = picture->rgb + (size_t)3 * y * part.width;
        if (image->channels == 3)
            resample_row(row, sums, &across, part.width, 3);
        else
            resample_row(row, sums, &across, part.width, 1);
    }
    mcv_pool_release(&pool);
    return sums ? 0 : -1;
}

static void stretch(uint16_t *samples, size_t count, const struct mcv_view *view)
{
    float gain = 65535 / (view->white - view->black);
    for (size_t i = 0; i < count; i++) {
        float value = (samples[i] - view->black) * gain + 0.5F;
        samples[i] = (uint16_t)MCV_MIN(MCV_MAX(value, 0), 65535);
    }
}

static void drop_colour(uint16_t *rgb, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, rgb += 3)
        rgb[0] = rgb[1] = rgb[2] = (299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) / 1000;
}

int mcv_picture_take(struct mcv_picture *picture, const struct mcv_view *view, const struct mcv_image *image,
                     struct mcv_rectangle part, struct mcv_error *err)
{
    struct mcv_rectangle frame = mcv_view_frame(view, image->width, image->height);
    *picture = (struct mcv_picture){part.width, part.height, picture->rgb, part.top, frame.height};
    const struct mcv_rows_kernels *kernels = MCV_KERNELS(mcv_rows_kernels);
    if (frame.width == image->width && frame.height == image->height)
        for (size_t y = 0; y < (size_t)part.height; y++)
            kernels->widen(picture->rgb + 3 * y * part.width, image, (part.top + y) * image->width + part.left,
                           part.width);
    else if (resample(picture, image, frame, part, err))
        return -1;
    size_t pixels = (size_t)part.width * part.height;
    if (image->depth == 16 && (view->black > 0 || view->white < 65535))
        stretch(picture->rgb, 3 * pixels, view);
    if (view->grey && image->channels == 3)
        drop_colour(picture->rgb, pixels);
    return 0;
}
