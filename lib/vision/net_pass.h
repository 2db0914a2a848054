/* Runs a net over one picture, forwards and backwards. */
#pragma once
#include "vision/net_graph.h"

struct mcv_net_pass {
    const struct mcv_net *net;
    struct mcv_tensor input; /* the picture, extended to fit the net, with one more pixel on every side */
    struct mcv_tensor values[MCV_NET_MAX_LAYERS], gradients[MCV_NET_MAX_LAYERS];
    float *rows; /* one row of cells for each class */
    size_t row_stride;
    float *scratch;
};

/* The floats of memory that a picture of this size needs, with gradients if the net is trainable. */
size_t mcv_net_pass_size(const struct mcv_net *net, int width, int height);
/* The caller owns the memory, and goes on to fill the input. */
void mcv_net_pass_init(struct mcv_net_pass *pass, const struct mcv_net *net, int width, int height, float *memory);

void mcv_net_forward(struct mcv_net_pass *pass);
/* Leaves the scores of row `y` of the cells in the pass's `rows`: log probabilities, but for a constant per cell. */
void mcv_net_score_row(struct mcv_net_pass *pass, int y);

/* Returns the cross-entropy of the last forward pass, and sets `gradient` to its gradient in the net's parameters.
 * `targets` is [row of cells][class][row_stride]: how much each class counts in each cell. */
double mcv_net_backward(struct mcv_net_pass *pass, const float *targets, float *gradient);
