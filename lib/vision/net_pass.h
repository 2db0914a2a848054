/* Runs a net over one picture, forwards and backwards. */
#pragma once
#include "vision/net_graph.h"

struct mcv_net_pass {
    const struct mcv_net *net;
    int threads;
    struct mcv_tensor input; /* the picture, extended to fit the net, with one more pixel on every side */
    struct mcv_tensor values[MCV_NET_MAX_LAYERS];
    /* These are for a trainable net. A layer that rectifies has raw values: its convolution, without the bias. */
    struct mcv_tensor raw[MCV_NET_MAX_LAYERS], gradients[MCV_NET_MAX_LAYERS];
    float *rows; /* one row of cells for each class */
    size_t row_stride;
    float *scratch; /* for each thread */
    size_t scratch_each;
};

/* Among a pass's values or gradients, those of the layer that this one adds; or NULL. */
static inline float *mcv_net_addend(const struct mcv_tensor *tensors, const struct mcv_layer *layer)
{
    return layer->addend == MCV_NO_LAYER ? NULL : tensors[layer->addend].data;
}

/* The floats of memory that a picture of this size needs, with gradients if the net is trainable. */
size_t mcv_net_pass_size(const struct mcv_net *net, int width, int height, int threads);
/* The caller owns the memory, and goes on to fill the input. */
void mcv_net_pass_init(struct mcv_net_pass *pass, const struct mcv_net *net, int width, int height, int threads,
                       float *memory);

/* Shares the rows of something of this size among the pass's threads, in bands that start at whole Winograd tiles. */
typedef void mcv_net_band_task(void *context, int top, int bottom, int worker);
void mcv_net_in_bands(const struct mcv_net_pass *pass, int width, int height, mcv_net_band_task *task, void *context);

/* For a net that is not trainable. Only the last layer's values outlast it, and the input does not. */
void mcv_net_forward(struct mcv_net_pass *pass);
/* Sets a layer's raw values if it has any, and else its values. */
void mcv_net_forward_layer(struct mcv_net_pass *pass, int index);

/* In a tensor like the last layer's, whose pixels hold `side` x `side` cells: the first pixel's scores of a class in
 * row `y` of the cells. They are log probabilities, but for a constant per cell. */
static inline float *mcv_net_cells_at(const struct mcv_tensor *scores, int side, int class, int y)
{
    return mcv_tensor_at(scores, 0, y / side) + (class * side + y % side) * side;
}

size_t mcv_net_target_count(const struct mcv_net_pass *pass);
/* Returns the cross-entropy of the scores, and sets their gradient. `targets` is [row of cells][class][row_stride]: how
 * much each class counts in each cell. */
double mcv_net_score_gradient(struct mcv_net_pass *pass, const float *targets);
/* Takes the gradient of what mcv_net_forward_layer set back to the layer's source, and to its part of `gradient`, which
 * is laid out as the parameters are. Layers go from last to first. */
void mcv_net_backward_layer(struct mcv_net_pass *pass, int index, float *gradient);
