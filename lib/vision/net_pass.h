/* Runs a net over one picture, forwards and backwards. */
#pragma once
#include "vision/net_graph.h"

struct mcv_net_pass {
    const struct mcv_net *net;
    struct mcv_tensor input; /* the picture, extended to fit the net, with one more pixel on every side */
    struct mcv_tensor values[MCV_NET_MAX_LAYERS];
    /* These are for a trainable net. A layer that rectifies has raw values: its convolution, without the bias. */
    struct mcv_tensor raw[MCV_NET_MAX_LAYERS], gradients[MCV_NET_MAX_LAYERS];
    float *rows; /* one row of cells for each class */
    size_t row_stride;
    float *scratch;
};

/* Among a pass's values or gradients, those of the layer that this one adds; or NULL. */
static inline float *mcv_net_addend(const struct mcv_tensor *tensors, const struct mcv_layer *layer)
{
    return layer->addend == MCV_NO_LAYER ? NULL : tensors[layer->addend].data;
}

/* The floats of memory that a picture of this size needs, with gradients if the net is trainable. */
size_t mcv_net_pass_size(const struct mcv_net *net, int width, int height);
/* The caller owns the memory, and goes on to fill the input. */
void mcv_net_pass_init(struct mcv_net_pass *pass, const struct mcv_net *net, int width, int height, float *memory);

/* For a net that is not trainable. */
void mcv_net_forward(struct mcv_net_pass *pass);
/* Sets a layer's raw values if it has any, and else its values. */
void mcv_net_forward_layer(struct mcv_net_pass *pass, int index);
/* Leaves the scores of row `y` of the cells in the pass's `rows`: log probabilities, but for a constant per cell. */
void mcv_net_score_row(struct mcv_net_pass *pass, int y);

size_t mcv_net_target_count(const struct mcv_net_pass *pass);
/* Returns the cross-entropy of the scores, and sets their gradient. `targets` is [row of cells][class][row_stride]: how
 * much each class counts in each cell. */
double mcv_net_score_gradient(struct mcv_net_pass *pass, const float *targets);
/* Takes the gradient of what mcv_net_forward_layer set back to the layer's source, and to its part of `gradient`, which
 * is laid out as the parameters are. Layers go from last to first. */
void mcv_net_backward_layer(struct mcv_net_pass *pass, int index, float *gradient);
