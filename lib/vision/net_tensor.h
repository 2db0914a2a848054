/* The values that pass between a net's layers. */
#pragma once
#include <stddef.h>

/* Counts of channels are multiples of this, the floats in the widest vector. Only a net's input is exempt. */
enum { MCV_NET_LANES = 16 };

/* Dense, with the channels of one pixel side by side. */
struct mcv_tensor {
    float *data;
    int width, height, channels;
};

static inline float *mcv_tensor_at(const struct mcv_tensor *tensor, int x, int y)
{
    return tensor->data + ((size_t)y * tensor->width + x) * tensor->channels;
}

static inline size_t mcv_tensor_size(const struct mcv_tensor *tensor)
{
    return (size_t)tensor->width * tensor->height * tensor->channels;
}
