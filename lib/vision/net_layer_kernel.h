/* The layers of a net that are not convolutions. A coarse tensor has half the size of a fine one. */
#pragma once
#include "base/isa.h"
#include "vision/net_tensor.h"

struct mcv_layer_kernels {
    /* The largest of each 2x2 square. */
    void (*pool)(const struct mcv_tensor *fine, const struct mcv_tensor *coarse);
    /* Adds each coarse gradient to that of the fine value that won. */
    void (*pool_gradient)(const struct mcv_tensor *fine, const struct mcv_tensor *coarse, const float *coarse_gradient,
                          float *fine_gradient);
    /* fine = addend + the coarse tensor, interpolated bilinearly. The addend may be the fine tensor's own data. */
    void (*enlarge)(const struct mcv_tensor *coarse, const float *addend, const struct mcv_tensor *fine);
    /* Adds to the coarse gradient. */
    void (*enlarge_gradient)(const struct mcv_tensor *fine_gradient, const struct mcv_tensor *coarse_gradient);
    /* Sets each channel's sum of a and, after all those, its sum of a b. */
    void (*moments)(const struct mcv_tensor *a, const float *b, float *sums);
    /* output = max(0, scale raw + shift + addend), with a scale and a shift for each channel. The addend may be NULL.
     */
    void (*normalise)(const float *raw, const float *scale, const float *shift, const float *addend,
                      const struct mcv_tensor *output);
    /* Clears the gradient where `rectified` is 0, and copies it to `addend_gradient` unless that is NULL. */
    void (*rectify_gradient)(const struct mcv_tensor *gradient, const float *rectified, float *addend_gradient);
    /* gradient = scale gradient + slope raw + shift, by channel. */
    void (*normalise_gradient)(const struct mcv_tensor *gradient, const float *raw, const float *scale,
                               const float *slope, const float *shift);
    /* Turns scores[class * stride + i] into probabilities, for i below `stride`, a multiple of MCV_NET_LANES. */
    void (*softmax)(float *scores, int classes, size_t stride);
    /* Returns the sum of -target log(probability), and replaces the probabilities by its gradient in the scores. */
    float (*cross_entropy)(float *probabilities, const float *targets, int classes, size_t stride);
};

MCV_KERNELS_DECLARE(struct mcv_layer_kernels, mcv_layer_kernels);
