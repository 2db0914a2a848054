/* Moves a net's parameters down a gradient.
 *
 * Hidden weights follow Muon (Jordan et al. 2024), which gives all singular values of a step about the same size.
 * Gains, biases and the last layer follow Adam (Kingma and Ba 2015). */
#pragma once
#include "base/memory.h"
#include "vision/net_graph.h"

struct mcv_net_optimiser {
    struct mcv_net *net;
    float *momentum, *energy; /* one array: running means of each parameter's gradient and, for Adam, of its square */
};

struct mcv_net_step {
    uint32_t number; /* from 1 */
    float rate;
    float decay; /* weights shrink by this share of the rate */
};

/* The pool owns the memory. */
int mcv_net_optimiser_init(struct mcv_net_optimiser *optimiser, struct mcv_net *net, struct mcv_pool *pool,
                           struct mcv_error *err) MCV_MUST_USE;

/* The floats of scratch space that mcv_net_update_layer needs. */
size_t mcv_net_update_scratch(const struct mcv_net *net);
/* Updates and refreshes one layer, and spoils its part of the gradient. Layers may be updated at the same time. */
void mcv_net_update_layer(const struct mcv_net_optimiser *optimiser, int index, const struct mcv_net_step *step,
                          float *gradient, float *scratch);
