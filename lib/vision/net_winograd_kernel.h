/* 3x3 convolutions with zeros beyond the border, by Winograd's F(4x4, 3x3), which needs a quarter of the
 * multiplications (Lavin and Gray 2016). Weights are laid out [y][x][input][output]. */
#pragma once
#include <stdbool.h>

#include "base/isa.h"
#include "vision/net_tensor.h"

enum {
    MCV_WINOGRAD_TILE = 4,    /* outputs are made in squares of this side, counted from the top left */
    MCV_WINOGRAD_POINTS = 36, /* a transformed tile or filter */
    MCV_WINOGRAD_BATCH = 24,  /* tiles that are multiplied together */
};

/* output = bias + addend + filters * input. The output may be a band that starts at a whole tile. */
struct mcv_convolution {
    const struct mcv_tensor *input, *output;
    const float *filters; /* transformed */
    const float *bias;    /* or NULL */
    const float *addend;  /* shaped like the output, which it may be; or NULL */
    bool rectify;
};

struct mcv_winograd_kernels {
    /* From 9 planes of `pairs` weights to MCV_WINOGRAD_POINTS planes. */
    void (*transform_filters)(const float *weights, size_t pairs, float *filters);
    void (*convolve)(const struct mcv_convolution *convolution, float *scratch);
    /* Sets the gradient of the weights, given that of the output. */
    void (*weight_gradient)(const struct mcv_tensor *input, const struct mcv_tensor *output_gradient, float *gradient,
                            float *scratch);
};

MCV_KERNELS_DECLARE(struct mcv_winograd_kernels, mcv_winograd_kernels);

/* The distance between the planes of a batch. The extra vector keeps them out of each other's cache sets. */
static inline size_t mcv_winograd_plane(size_t channels)
{
    return MCV_WINOGRAD_BATCH * channels + MCV_NET_LANES;
}

/* The same, for the planes of transformed filters. */
static inline size_t mcv_winograd_filter_plane(size_t pairs)
{
    return pairs + MCV_NET_LANES;
}

/* The floats of scratch space that serve up to so many channels in and out. */
static inline size_t mcv_winograd_scratch(size_t channels)
{
    return MCV_WINOGRAD_POINTS *
           (channels + 2 * mcv_winograd_plane(channels) + mcv_winograd_filter_plane(channels * channels));
}
