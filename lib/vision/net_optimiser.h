/* Moves a net's parameters down a gradient.
 *
 * Hidden weights follow Muon (Jordan et al. 2024), which gives all singular values of a step about the same size.
 * Biases and the last layer follow Adam (Kingma and Ba 2015). Steps are taken as if each layer's inputs were centred
 * and whitened (as in Desjardins et al. 2015), and are folded into the weights at once. That does the work of batch
 * normalisation, yet crops stay independent of each other and prediction has nothing to undo. */
#pragma once
#include "base/memory.h"
#include "vision/net_pass.h"

struct mcv_net_optimiser {
    struct mcv_net *net;
    int batch;
    float *state; /* all that lasts from step to step: the arrays below, but for the samples */
    size_t state_count;
    float *momentum, *energy; /* running means of each parameter's gradient and, for Adam, of its square */
    struct mcv_net_layer_inputs {
        int size; /* the channels; for the stem, its whole window */
        float *mean, *covariance, *whitener;
        float *samples;
    } inputs[MCV_NET_MAX_LAYERS];
};

struct mcv_net_step {
    uint32_t number; /* from 1 */
    float rate;
    float decay; /* weights shrink by this share of the rate */
    bool fresh;  /* the net began at random */
};

/* The pool owns the memory. */
int mcv_net_optimiser_init(struct mcv_net_optimiser *optimiser, struct mcv_net *net, int batch, struct mcv_pool *pool,
                           struct mcv_error *err) MCV_MUST_USE;
/* Takes samples of what the layers were given in a forward pass. Each crop of the batch must do so before a step. */
void mcv_net_observe(const struct mcv_net_optimiser *optimiser, const struct mcv_net_pass *pass, int crop,
                     struct mcv_rng *rng);

/* The floats of scratch space that mcv_net_update_layer needs. */
size_t mcv_net_update_scratch(const struct mcv_net_optimiser *optimiser);
/* Updates and refreshes one layer, and spoils its part of the gradient. Layers may be updated at the same time. */
void mcv_net_update_layer(const struct mcv_net_optimiser *optimiser, int index, const struct mcv_net_step *step,
                          float *gradient, float *scratch);
