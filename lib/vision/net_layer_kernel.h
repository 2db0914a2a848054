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
    /* Clears the gradient where `rectified` is 0, then copies it to `addend_gradient`, and adds its sum over the pixels
     * to `bias_gradient`. Any of the three may be NULL. */
    void (*output_gradient)(const struct mcv_tensor *gradient, const float *rectified, float *addend_gradient,
                            float *bias_gradient);
    /* Turns scores[class * stride + i] into probabilities, for i below `stride`, a multiple of MCV_NET_LANES. */
    void (*softmax)(float *scores, int classes, size_t stride);
    /* Returns the sum of -target log(probability), and replaces the probabilities by its gradient in the scores. */
    float (*cross_entropy)(float *probabilities, const float *targets, int classes, size_t stride);
};

MCV_KERNELS_DECLARE(struct mcv_layer_kernels, mcv_layer_kernels);
