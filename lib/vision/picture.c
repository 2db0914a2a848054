#include "vision/picture.h"

#include <math.h>

#include "base/memory.h"
#include "vision/picture_kernel.h"

enum { MOST_ENLARGEMENT = 4 };

struct mcv_rectangle mcv_view_frame(const struct mcv_view *view, int width, int height)
{
    double scale = view->size ? fmin(view->size / sqrt((double)width * height), MOST_ENLARGEMENT) : 1.0 / view->shrink;
    if (fabs(log(scale)) < 0.1) /* too little to be worth the blur */
        scale = 1;
    return (struct mcv_rectangle){0, 0, (int)MCV_MAX(lround(width * scale), 1),
                                  (int)MCV_MAX(lround(height * scale), 1)};
}

/* A tent as wide as the coarser grid's pixels, so that shrinking does not alias. */
static int make_taps(struct mcv_resampling *taps, int from, int to, int start, int count, struct mcv_pool *pool,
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

static int resample(struct mcv_picture *picture, const struct mcv_image *image, struct mcv_rectangle frame,
                    struct mcv_rectangle part, struct mcv_error *err)
{
    struct mcv_pool pool = {0};
    struct mcv_resampling across, down;
    float *sums = NULL;
    if (!make_taps(&across, image->width, frame.width, part.left, part.width, &pool, err) &&
        !make_taps(&down, image->height, frame.height, part.top, part.height, &pool, err))
        sums = mcv_pool_alloc(&pool, image->width, image->channels * sizeof *sums, err);
    for (int y = 0; sums && y < part.height; y++)
        MCV_KERNELS(mcv_picture_kernels)
            ->resample(picture->rgb + (size_t)3 * y * part.width, image, &across, part.width, &down, y, sums);
    mcv_pool_release(&pool);
    return sums ? 0 : -1;
}

int mcv_picture_take(struct mcv_picture *picture, const struct mcv_view *view, const struct mcv_image *image,
                     struct mcv_rectangle part, struct mcv_error *err)
{
    struct mcv_rectangle frame = mcv_view_frame(view, image->width, image->height);
    *picture = (struct mcv_picture){part.width, part.height, picture->rgb, part.top, frame.height};
    const struct mcv_picture_kernels *kernels = MCV_KERNELS(mcv_picture_kernels);
    if (frame.width == image->width && frame.height == image->height)
        for (size_t y = 0; y < (size_t)part.height; y++)
            kernels->widen(picture->rgb + 3 * y * part.width, image, (part.top + y) * image->width + part.left,
                           part.width);
    else if (resample(picture, image, frame, part, err))
        return -1;
    size_t pixels = (size_t)part.width * part.height;
    if (image->depth == 16 && (view->black > 0 || view->white < 65535))
        kernels->stretch(picture->rgb, 3 * pixels, view->black, view->white);
    if (view->grey && image->channels == 3)
        kernels->drop_colour(picture->rgb, pixels);
    return 0;
}
