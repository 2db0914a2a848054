#include "vision/net_layer_kernel.h"

#include "base/memory.h"
#include "base/simd.h"

/* Where the pixels of two columns and two rows start. */
struct corners {
    size_t at[4];
};

MCV_INLINE struct corners corners_of(const struct mcv_tensor *tensor, size_t x0, size_t x1, size_t y0, size_t y1)
{
    size_t width = tensor->width, channels = tensor->channels;
    return (struct corners){{(y0 * width + x0) * channels, (y0 * width + x1) * channels, (y1 * width + x0) * channels,
                             (y1 * width + x1) * channels}};
}

MCV_INLINE struct corners pooled_corners(const struct mcv_tensor *fine, int x, int y)
{
    return corners_of(fine, 2 * x, 2 * x + 1, 2 * y, 2 * y + 1);
}

MCV_INLINE int second_nearest(int fine, int coarse_size)
{
    return fine % 2 ? MCV_MIN(fine / 2 + 1, coarse_size - 1) : MCV_MAX(fine / 2 - 1, 0);
}

/* The coarse pixels round a fine one, in the order of `bilinear`. */
MCV_INLINE struct corners nearest_corners(const struct mcv_tensor *coarse, int x, int y)
{
    return corners_of(coarse, x / 2, second_nearest(x, coarse->width), y / 2, second_nearest(y, coarse->height));
}

static const float bilinear[4] = {9.0F / 16, 3.0F / 16, 3.0F / 16, 1.0F / 16};

MCV_INLINE void add_to(float *sum, mcv_vf term)
{
    mcv_vf_store(sum, mcv_vf_load(sum) + term);
}

static void pool(const struct mcv_tensor *fine, const struct mcv_tensor *coarse)
{
    const struct mcv_tensor from = *fine, to = *coarse;
    float *out = to.data;
    for (int y = to.top; y < to.height; y++)
        for (int x = 0; x < to.width; x++) {
            struct corners corners = pooled_corners(&from, x, y);
            for (int c = 0; c < to.channels; c += MCV_FLOATS, out += MCV_FLOATS) {
                mcv_vf most = mcv_vf_load(from.data + corners.at[0] + c);
                for (int i = 1; i < 4; i++)
                    most = mcv_vf_max(most, mcv_vf_load(from.data + corners.at[i] + c));
                mcv_vf_store(out, most);
            }
        }
}

static void pool_gradient(const struct mcv_tensor *fine, const struct mcv_tensor *coarse, const float *coarse_gradient,
                          float *fine_gradient)
{
    const struct mcv_tensor from = *fine, to = *coarse;
    size_t at = 0;
    for (int y = 0; y < to.height; y++)
        for (int x = 0; x < to.width; x++) {
            struct corners corners = pooled_corners(&from, x, y);
            for (int c = 0; c < to.channels; c += MCV_FLOATS, at += MCV_FLOATS) {
                mcv_vf most = mcv_vf_load(to.data + at), left = mcv_vf_load(coarse_gradient + at);
                for (int i = 0; i < 4; i++) {
                    mcv_vf_mask won = mcv_vf_load(from.data + corners.at[i] + c) == most;
                    add_to(fine_gradient + corners.at[i] + c, mcv_vf_select(won, left, (mcv_vf){0}));
                    left = mcv_vf_select(won, (mcv_vf){0}, left);
                }
            }
        }
}

static void enlarge(const struct mcv_tensor *coarse, const float *addend, const struct mcv_tensor *fine)
{
    const struct mcv_tensor from = *coarse, to = *fine;
    size_t at = 0;
    for (int y = to.top; y < to.height; y++)
        for (int x = 0; x < to.width; x++) {
            struct corners corners = nearest_corners(&from, x, y);
            for (int c = 0; c < to.channels; c += MCV_FLOATS, at += MCV_FLOATS) {
                mcv_vf sum = mcv_vf_load(addend + at);
                for (int i = 0; i < 4; i++)
                    sum += bilinear[i] * mcv_vf_load(from.data + corners.at[i] + c);
                mcv_vf_store(to.data + at, sum);
            }
        }
}

static void enlarge_gradient(const struct mcv_tensor *fine_gradient, const struct mcv_tensor *coarse_gradient)
{
    const struct mcv_tensor from = *fine_gradient, to = *coarse_gradient;
    const float *in = from.data;
    for (int y = 0; y < from.height; y++)
        for (int x = 0; x < from.width; x++) {
            struct corners corners = nearest_corners(&to, x, y);
            for (int c = 0; c < to.channels; c += MCV_FLOATS, in += MCV_FLOATS) {
                mcv_vf gradient = mcv_vf_load(in);
                for (int i = 0; i < 4; i++)
                    add_to(to.data + corners.at[i] + c, bilinear[i] * gradient);
            }
        }
}

static void moments(const struct mcv_tensor *a, const float *b, float *sums)
{
    const size_t channels = a->channels, row = a->width * channels, size = mcv_tensor_size(a);
    const float *values = a->data;
    memset(sums, 0, 2 * channels * sizeof *sums);
    for (size_t start = 0; start < size; start += row)
        for (size_t c = 0; c < channels; c += MCV_FLOATS) {
            mcv_vf plain = {0}, product = {0};
            for (size_t at = start + c; at < start + row; at += channels) {
                plain += mcv_vf_load(values + at);
                product += mcv_vf_load(values + at) * mcv_vf_load(b + at);
            }
            add_to(sums + c, plain);
            add_to(sums + channels + c, product);
        }
}

static void normalise(const float *raw, const float *scale, const float *shift, const float *addend,
                      const struct mcv_tensor *output)
{
    const struct mcv_tensor to = *output;
    for (size_t at = 0, size = mcv_tensor_size(&to); at < size;)
        for (int c = 0; c < to.channels; c += MCV_FLOATS, at += MCV_FLOATS) {
            mcv_vf sum = mcv_vf_load(scale + c) * mcv_vf_load(raw + at) + mcv_vf_load(shift + c);
            if (addend)
                sum += mcv_vf_load(addend + at);
            mcv_vf_store(to.data + at, mcv_vf_max(sum, (mcv_vf){0}));
        }
}

static void rectify_gradient(const struct mcv_tensor *gradient, const float *rectified, float *addend_gradient)
{
    float *values = gradient->data;
    for (size_t at = 0, size = mcv_tensor_size(gradient); at < size; at += MCV_FLOATS) {
        mcv_vf value = mcv_vf_select(mcv_vf_load(rectified + at) > 0, mcv_vf_load(values + at), (mcv_vf){0});
        mcv_vf_store(values + at, value);
        if (addend_gradient)
            mcv_vf_store(addend_gradient + at, value);
    }
}

static void normalise_gradient(const struct mcv_tensor *gradient, const float *raw, const float *scale,
                               const float *slope, const float *shift)
{
    const struct mcv_tensor g = *gradient;
    for (size_t at = 0, size = mcv_tensor_size(&g); at < size;)
        for (int c = 0; c < g.channels; c += MCV_FLOATS, at += MCV_FLOATS)
            mcv_vf_store(g.data + at, mcv_vf_load(scale + c) * mcv_vf_load(g.data + at) +
                                          mcv_vf_load(slope + c) * mcv_vf_load(raw + at) + mcv_vf_load(shift + c));
}

static void softmax(float *scores, int classes, size_t stride)
{
    /* Smaller probabilities would fill the gradients with subnormal numbers, which are slow. */
    const mcv_vf least = mcv_vf_all(-25);
    const size_t end = classes * stride;
    for (size_t i = 0; i < stride; i += MCV_FLOATS) {
        mcv_vf most = mcv_vf_load(scores + i), sum = {0};
        for (size_t at = i + stride; at < end; at += stride)
            most = mcv_vf_max(most, mcv_vf_load(scores + at));
        for (size_t at = i; at < end; at += stride) {
            mcv_vf odds = mcv_vf_libm_expf(mcv_vf_max(mcv_vf_load(scores + at) - most, least));
            mcv_vf_store(scores + at, odds);
            sum += odds;
        }
        mcv_vf scale = 1 / sum;
        for (size_t at = i; at < end; at += stride)
            mcv_vf_store(scores + at, mcv_vf_load(scores + at) * scale);
    }
}

static float cross_entropy(float *probabilities, const float *targets, int classes, size_t stride)
{
    const size_t end = classes * stride;
    mcv_vf loss = {0};
    for (size_t i = 0; i < stride; i += MCV_FLOATS) {
        mcv_vf weight = {0};
        for (size_t at = i; at < end; at += stride)
            weight += mcv_vf_load(targets + at);
        for (size_t at = i; at < end; at += stride) {
            mcv_vf p = mcv_vf_load(probabilities + at), target = mcv_vf_load(targets + at);
            if (mcv_vf_any(target > 0))
                loss -= target * mcv_vf_libm_logf(p);
            mcv_vf_store(probabilities + at, weight * p - target);
        }
    }
    return mcv_vf_sum(loss);
}

const struct mcv_layer_kernels MCV_KERNELS_NAME(mcv_layer_kernels) = {
    pool,    pool_gradient, enlarge, enlarge_gradient, moments, normalise, rectify_gradient, normalise_gradient,
    softmax, cross_entropy};
