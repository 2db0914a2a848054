/* Takes several crops through a trainable net together, forwards and backwards.
 *
 * In a layer that rectifies, each channel of the convolution is brought to mean 0 and variance 1 over the batch, and
 * then takes its gain and its bias (Ioffe and Szegedy 2015). Without that, values grow from layer to layer and channels
 * die. Sums over the crops are taken in order, so the bits do not depend on the threads. */
#pragma once
#include "base/memory.h"
#include "vision/net_pass.h"

enum { MCV_NET_BATCH = 4 /* crops */ };

struct mcv_net_member {
    struct mcv_net_pass pass;
    float *targets;
    float *gradient;
    float sums[2 * MCV_NET_MAX_WIDTH];
    double loss;
};

struct mcv_net_batch {
    struct mcv_net *net;
    int threads;
    bool folded; /* the parameters are those of a finished net, which normalises nothing */
    struct mcv_net_member members[MCV_NET_BATCH];
    struct mcv_net_norm *norms; /* one for each layer */
    int layer;                  /* the one at work */
};

/* The caller has set the first two fields, and goes on to fill the members. The pool owns the memory. */
int mcv_net_batch_init(struct mcv_net_batch *batch, int width, int height, struct mcv_pool *pool,
                       struct mcv_error *err) MCV_MUST_USE;

int mcv_net_batch_forward(struct mcv_net_batch *batch, struct mcv_error *err) MCV_MUST_USE;
/* Finds the cross-entropy of the last forward pass, and each member's gradient. */
int mcv_net_batch_backward(struct mcv_net_batch *batch, double *loss, struct mcv_error *err) MCV_MUST_USE;
/* Adds up one layer's part of the gradients, times `scale`, in the array that it returns. */
float *mcv_net_batch_gradient(struct mcv_net_batch *batch, int index, float scale);

/* A forward pass that averages each channel's mean and variance with those of the `earlier` ones. */
int mcv_net_batch_measure(struct mcv_net_batch *batch, int earlier, struct mcv_error *err) MCV_MUST_USE;
/* By those averages, moves the gains and the normalising into the weights and biases, or takes them out again. */
void mcv_net_batch_fold(struct mcv_net_batch *batch);
void mcv_net_batch_unfold(struct mcv_net_batch *batch);
