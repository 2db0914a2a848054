#include "vision/picture_kernel.h"

#include "base/memory.h"
#include "base/simd.h"

/* A pixel's channels, and whatever follows them. */
typedef float pixel_vector __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t level_vector __attribute__((vector_size(16)));

static void widen(uint16_t *restrict rgb, const struct mcv_image *image, size_t first, size_t count)
{
    const uint8_t *restrict bytes = image->bytes + first * image->channels * (image->depth / 8);
    if (image->channels == 1)
        for (size_t i = 0; i < count; i++)
            rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = image->depth == 8 ? 257 * bytes[i] : image->words[first + i];
    else if (image->depth == 8)
        for (size_t i = 0; i < 3 * count; i++)
            rgb[i] = 257 * bytes[i];
    else
        memcpy(rgb, bytes, 3 * count * sizeof *rgb);
}

/* In whole vectors, so that a sample gets the same bits wherever a tile starts. */
MCV_INLINE void sum_rows(float *sums, const struct mcv_image *image, size_t first, size_t count, const float *weights,
                         int rows, bool narrow)
{
    const size_t pitch = (size_t)image->width * image->channels;
    for (size_t i = 0; i < count; i += MCV_FLOATS) {
        mcv_vf sum = {0};
        for (size_t k = 0, at = first + i; k < (size_t)rows; k++, at += pitch) {
            mcv_vf_mask samples = {0};
            for (int lane = 0; lane < MCV_FLOATS; lane++)
                samples[lane] = narrow ? image->bytes[at + lane] : image->words[at + lane];
            sum += weights[k] * __builtin_convertvector(narrow ? samples | samples << 8 : samples, mcv_vf);
        }
        mcv_vf_store(sums + i, sum);
    }
}

/* `sums` starts at the first column that is read. */
MCV_INLINE void sum_columns(uint16_t *rgb, const float *sums, const struct mcv_resampling *across, int width,
                            int channels)
{
    const int length = across->length, *first = across->first;
    const float *weights = across->weights;
    for (int x = 0; x < width; x++, weights += length, rgb += 3) {
        const float *from = sums + (size_t)(first[x] - first[0]) * channels;
        pixel_vector pixel = {0.5F, 0.5F, 0.5F, 0.5F};
        for (int k = 0; k < length; k++)
            pixel += weights[k] * *(const pixel_vector *)(from + k * channels);
        level_vector levels = __builtin_convertvector(pixel, level_vector);
        levels |= levels > UINT16_MAX;
        for (int c = 0; c < 3; c++)
            rgb[c] = levels[c % channels];
    }
}

static void resample(uint16_t *rgb, const struct mcv_image *image, const struct mcv_resampling *across, int width,
                     const struct mcv_resampling *down, int y, float *sums)
{
    size_t count = (size_t)(across->first[width - 1] + across->length - across->first[0]) * image->channels;
    size_t first = ((size_t)down->first[y] * image->width + across->first[0]) * image->channels;
    const float *weights = down->weights + (size_t)y * down->length;
    if (image->depth == 8)
        sum_rows(sums, image, first, count, weights, down->length, true);
    else
        sum_rows(sums, image, first, count, weights, down->length, false);
    if (image->channels == 3)
        sum_columns(rgb, sums, across, width, 3);
    else
        sum_columns(rgb, sums, across, width, 1);
}

static void stretch(uint16_t *samples, size_t count, float black, float white)
{
    float gain = UINT16_MAX / (white - black);
    for (size_t i = 0; i < count; i++) {
        float value = ((float)samples[i] - black) * gain + 0.5F;
        samples[i] = (uint16_t)MCV_MIN(MCV_MAX(value, 0), UINT16_MAX);
    }
}

static void drop_colour(uint16_t *rgb, size_t pixels)
{
    for (size_t i = 0; i < pixels; i++, rgb += 3)
        rgb[0] = rgb[1] = rgb[2] = (mcv_luma_thousandths(rgb[0], rgb[1], rgb[2]) + 500) / 1000;
}

const struct mcv_picture_kernels MCV_KERNELS_NAME(mcv_picture_kernels) = {widen, resample, stretch, drop_colour};
