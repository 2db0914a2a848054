#include "vision/net_batch.h"

#include <math.h>

#include "base/parallel.h"
#include "vision/net_layer_kernel.h"

/* Of a layer that rectifies, by channel. */
struct mcv_net_norm {
    float mean[MCV_NET_MAX_WIDTH], variance[MCV_NET_MAX_WIDTH]; /* of the raw values in this batch */
    float scale[MCV_NET_MAX_WIDTH], shift[MCV_NET_MAX_WIDTH];   /* from a raw value to what is rectified */
    float slope[MCV_NET_MAX_WIDTH], offset[MCV_NET_MAX_WIDTH];  /* a raw value's gradient through mean and variance */
    float usual_mean[MCV_NET_MAX_WIDTH], usual_variance[MCV_NET_MAX_WIDTH]; /* over many batches */
};

static float spread(float variance)
{
    return sqrtf(variance + 1e-5F);
}

int mcv_net_batch_init(struct mcv_net_batch *batch, int width, int height, struct mcv_pool *pool, struct mcv_error *err)
{
    const struct mcv_net *net = batch->net;
    for (struct mcv_net_member *member = batch->members; member < batch->members + MCV_NET_BATCH; member++) {
        float *memory = mcv_pool_alloc(pool, mcv_net_pass_size(net, width, height, 1), sizeof(float), err);
        if (!memory)
            return -1;
        mcv_net_pass_init(&member->pass, net, width, height, 1, memory);
        member->targets = mcv_pool_alloc(pool, mcv_net_target_count(&member->pass), sizeof(float), err);
        member->gradient = mcv_pool_alloc(pool, net->parameter_count + net->gain_count, sizeof(float), err);
        if (!member->targets || !member->gradient)
            return -1;
    }
    batch->norms = mcv_pool_alloc(pool, net->layer_count, sizeof *batch->norms, err);
    return batch->norms ? 0 : -1;
}

/* All that one member can do between two sums over the batch. */
static int go_forward(void *context, size_t number, int worker, struct mcv_error *err)
{
    const struct mcv_layer_kernels *kernels = MCV_KERNELS(mcv_layer_kernels);
    struct mcv_net_batch *batch = context;
    struct mcv_net_member *member = &batch->members[number];
    struct mcv_net_pass *pass = &member->pass;
    const struct mcv_layer *layers = batch->net->layers;
    const int index = batch->layer, source = layers[index].source;
    (void)worker, (void)err;
    if (source != MCV_NO_LAYER && layers[source].rectify)
        kernels->normalise(pass->raw[source].data, batch->norms[source].scale, batch->norms[source].shift,
                           mcv_net_addend(pass->values, &layers[source]), &pass->values[source]);
    mcv_net_forward_layer(pass, index);
    if (layers[index].rectify)
        kernels->moments(&pass->raw[index], pass->raw[index].data, member->sums);
    return 0;
}

static double pixels_in(const struct mcv_net_batch *batch, int index)
{
    const struct mcv_tensor *raw = &batch->members->pass.raw[index];
    return (double)MCV_NET_BATCH * raw->width * raw->height;
}

static void settle_values(struct mcv_net_batch *batch, int index)
{
    const struct mcv_layer *layer = &batch->net->layers[index];
    const float *gains = batch->net->parameters + layer->gains_at;
    const float *biases = batch->net->parameters + layer->at + layer->weight_count;
    struct mcv_net_norm *norm = &batch->norms[index];
    for (int o = 0; o < layer->outputs; o++) {
        double mean = 0, square = 0;
        for (const struct mcv_net_member *member = batch->members; member < batch->members + MCV_NET_BATCH; member++) {
            mean += member->sums[o] / pixels_in(batch, index);
            square += member->sums[layer->outputs + o] / pixels_in(batch, index);
        }
        norm->mean[o] = (float)mean;
        norm->variance[o] = (float)fmax(square - mean * mean, 0);
        norm->scale[o] = batch->folded ? 1 : gains[o] / spread(norm->variance[o]);
        norm->shift[o] = batch->folded ? biases[o] : biases[o] - norm->scale[o] * norm->mean[o];
    }
}

int mcv_net_batch_forward(struct mcv_net_batch *batch, struct mcv_error *err)
{
    for (batch->layer = 0; batch->layer < batch->net->layer_count; batch->layer++) {
        if (mcv_parallel_for(batch->threads, MCV_NET_BATCH, go_forward, batch, err))
            return -1;
        if (batch->net->layers[batch->layer].rectify)
            settle_values(batch, batch->layer);
    }
    return 0;
}

static int go_backward(void *context, size_t number, int worker, struct mcv_error *err)
{
    const struct mcv_layer_kernels *kernels = MCV_KERNELS(mcv_layer_kernels);
    struct mcv_net_batch *batch = context;
    struct mcv_net_member *member = &batch->members[number];
    struct mcv_net_pass *pass = &member->pass;
    const struct mcv_layer *layers = batch->net->layers;
    const int index = batch->layer, source = layers[index].source;
    const struct mcv_net_norm *norm = &batch->norms[index];
    (void)worker, (void)err;
    if (index == batch->net->layer_count - 1)
        member->loss = mcv_net_score_gradient(pass, member->targets);
    if (layers[index].rectify)
        kernels->normalise_gradient(&pass->gradients[index], pass->raw[index].data, norm->scale, norm->slope,
                                    norm->offset);
    mcv_net_backward_layer(pass, index, member->gradient);
    if (source != MCV_NO_LAYER && layers[source].rectify) {
        const struct mcv_tensor *gradient = &pass->gradients[source];
        kernels->rectify_gradient(gradient, pass->values[source].data,
                                  mcv_net_addend(pass->gradients, &layers[source]));
        kernels->moments(gradient, pass->raw[source].data, member->sums);
    }
    return 0;
}

static void settle_gradients(struct mcv_net_batch *batch, int index)
{
    const struct mcv_layer *layer = &batch->net->layers[index];
    struct mcv_net_norm *norm = &batch->norms[index];
    for (int o = 0; o < layer->outputs; o++) {
        const float sd = spread(norm->variance[o]), share = (float)(norm->scale[o] / pixels_in(batch, index));
        float of_bias = 0, of_gain = 0;
        for (struct mcv_net_member *member = batch->members; member < batch->members + MCV_NET_BATCH; member++) {
            float plain = member->sums[o], product = member->sums[layer->outputs + o];
            of_bias += member->gradient[layer->at + layer->weight_count + o] = plain;
            of_gain += member->gradient[layer->gains_at + o] = (product - norm->mean[o] * plain) / sd;
        }
        norm->slope[o] = -share * of_gain / sd;
        norm->offset[o] = -share * of_bias - norm->slope[o] * norm->mean[o];
    }
}

int mcv_net_batch_backward(struct mcv_net_batch *batch, double *loss, struct mcv_error *err)
{
    for (batch->layer = batch->net->layer_count - 1; batch->layer >= 0; batch->layer--) {
        if (batch->net->layers[batch->layer].rectify)
            settle_gradients(batch, batch->layer);
        if (mcv_parallel_for(batch->threads, MCV_NET_BATCH, go_backward, batch, err))
            return -1;
    }
    *loss = 0;
    for (int i = 0; i < MCV_NET_BATCH; i++)
        *loss += batch->members[i].loss;
    return 0;
}

static void add_up(struct mcv_net_batch *batch, size_t first, size_t count, float scale)
{
    float *sum = batch->members->gradient + first;
    for (int m = 1; m < MCV_NET_BATCH; m++) {
        const float *term = batch->members[m].gradient + first, factor = m == MCV_NET_BATCH - 1 ? scale : 1;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            sum[i] = (sum[i] + term[i]) * factor;
    }
}

float *mcv_net_batch_gradient(struct mcv_net_batch *batch, int index, float scale)
{
    const struct mcv_layer *layer = &batch->net->layers[index];
    if (layer->weight_count)
        add_up(batch, layer->at, layer->weight_count + layer->outputs, scale);
    if (layer->rectify)
        add_up(batch, layer->gains_at, layer->outputs, scale);
    return batch->members->gradient;
}

int mcv_net_batch_measure(struct mcv_net_batch *batch, int earlier, struct mcv_error *err)
{
    if (mcv_net_batch_forward(batch, err))
        return -1;
    const float share = 1 / (float)(earlier + 1);
    for (int i = 0; i < batch->net->layer_count; i++) {
        struct mcv_net_norm *norm = &batch->norms[i];
        for (int o = 0; o < batch->net->layers[i].outputs; o++) {
            norm->usual_mean[o] = (1 - share) * norm->usual_mean[o] + share * norm->mean[o];
            norm->usual_variance[o] = (1 - share) * norm->usual_variance[o] + share * norm->variance[o];
        }
    }
    return 0;
}

static void scale_output(struct mcv_net *net, const struct mcv_layer *layer, int output, float factor)
{
    for (size_t i = output; i < layer->weight_count; i += layer->outputs)
        net->parameters[layer->at + i] *= factor;
}

void mcv_net_batch_fold(struct mcv_net_batch *batch)
{
    struct mcv_net *net = batch->net;
    for (const struct mcv_layer *layer = net->layers; layer < net->layers + net->layer_count; layer++)
        for (int o = 0; layer->rectify && o < layer->outputs; o++) {
            const struct mcv_net_norm *norm = &batch->norms[layer - net->layers];
            const float scale = net->parameters[layer->gains_at + o] / spread(norm->usual_variance[o]);
            scale_output(net, layer, o, scale);
            net->parameters[layer->at + layer->weight_count + o] -= scale * norm->usual_mean[o];
        }
    batch->folded = true;
}

/* An output's weights get length 1, as in a new net, so that a learning rate means the same. */
void mcv_net_batch_unfold(struct mcv_net_batch *batch)
{
    struct mcv_net *net = batch->net;
    for (const struct mcv_layer *layer = net->layers; layer < net->layers + net->layer_count; layer++)
        for (int o = 0; layer->rectify && o < layer->outputs; o++) {
            const struct mcv_net_norm *norm = &batch->norms[layer - net->layers];
            float squares = 1e-12F;
            for (size_t i = o; i < layer->weight_count; i += layer->outputs)
                squares += net->parameters[layer->at + i] * net->parameters[layer->at + i];
            scale_output(net, layer, o, 1 / sqrtf(squares));
            net->parameters[layer->gains_at + o] = sqrtf(squares) * spread(norm->usual_variance[o] / squares);
            net->parameters[layer->at + layer->weight_count + o] += norm->usual_mean[o];
        }
    batch->folded = false;
}
