/* The values that pass between a net's layers. */
#pragma once
#include <stddef.h>

/* Counts of channels are multiples of this, the floats in the widest vector. Only a net's input is exempt. */
enum { MCV_NET_LANES = 16 };

/* Dense, with the channels of one pixel side by side. */
struct mcv_tensor {
    float *data;
    int width, height, channels;
    int top; /* the row at `data`, which is 0 but in a band that a layer is to fill */
};

static inline float *mcv_tensor_at(const struct mcv_tensor *tensor, int x, int y)
{
    return tensor->data + ((size_t)(y - tensor->top) * tensor->width + x) * tensor->channels;
}

static inline size_t mcv_tensor_size(const struct mcv_tensor *tensor)
{
    return (size_t)tensor->width * tensor->height * tensor->channels;
}

static inline struct mcv_tensor mcv_tensor_rows(const struct mcv_tensor *tensor, int top, int bottom)
{
    return (struct mcv_tensor){mcv_tensor_at(tensor, 0, top), tensor->width, bottom, tensor->channels, top};
}
