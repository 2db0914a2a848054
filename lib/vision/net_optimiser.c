#include "vision/net_optimiser.h"

#include <math.h>

#include "vision/net_matrix.h"

static const float MUON_MEMORY = 0.95F, ADAM_MEMORY = 0.9F, ENERGY_MEMORY = 0.99F;
static const float ADAM_RATE = 0.6F; /* beside that of Muon */

int mcv_net_optimiser_init(struct mcv_net_optimiser *optimiser, struct mcv_net *net, struct mcv_pool *pool,
                           struct mcv_error *err)
{
    const size_t count = net->parameter_count + net->gain_count;
    float *state = mcv_pool_alloc(pool, 2 * count, sizeof *state, err);
    if (!state)
        return -1;
    *optimiser = (struct mcv_net_optimiser){net, state, state + count};
    return 0;
}

size_t mcv_net_update_scratch(const struct mcv_net *net)
{
    size_t most = 0;
    for (const struct mcv_layer *layer = net->layers; layer < net->layers + net->layer_count; layer++)
        most = MCV_MAX(most, layer->weight_count + (size_t)MCV_MATRIX_SCRATCH * layer->outputs * layer->outputs);
    return most;
}

static void muon(const struct mcv_net_optimiser *optimiser, const struct mcv_layer *layer,
                 const struct mcv_net_step *step, float *gradient, float *scratch)
{
    const size_t count = layer->weight_count;
    const float rate = step->rate, decay = step->decay;
    float *momentum = optimiser->momentum + layer->at, *weights = optimiser->net->parameters + layer->at;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        momentum[i] = MUON_MEMORY * momentum[i] + gradient[i];
        scratch[i] = gradient[i] + MUON_MEMORY * momentum[i];
    }
    mcv_matrix_orthogonalise(scratch, (int)(count / layer->outputs), layer->outputs, gradient, scratch + count);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        weights[i] -= rate * (gradient[i] + decay * weights[i]);
}

static void adam(const struct mcv_net_optimiser *optimiser, const struct mcv_net_step *step, const float *gradient,
                 size_t first, size_t count)
{
    float *momentum = optimiser->momentum, *energy = optimiser->energy;
    const float number = (float)step->number;
    const float rate =
        step->rate * ADAM_RATE * sqrtf(1 - powf(ENERGY_MEMORY, number)) / (1 - powf(ADAM_MEMORY, number));
    for (size_t i = first; i < first + count; i++) {
        momentum[i] += (1 - ADAM_MEMORY) * (gradient[i] - momentum[i]);
        energy[i] += (1 - ENERGY_MEMORY) * (gradient[i] * gradient[i] - energy[i]);
        optimiser->net->parameters[i] -= rate * momentum[i] / (sqrtf(energy[i]) + 1e-9F);
    }
}

void mcv_net_update_layer(const struct mcv_net_optimiser *optimiser, int index, const struct mcv_net_step *step,
                          float *gradient, float *scratch)
{
    struct mcv_net *net = optimiser->net;
    const struct mcv_layer *layer = &net->layers[index];
    if (!layer->weight_count)
        return;
    if (index < net->layer_count - 1)
        muon(optimiser, layer, step, gradient + layer->at, scratch);
    else
        adam(optimiser, step, gradient, layer->at, layer->weight_count);
    adam(optimiser, step, gradient, layer->at + layer->weight_count, layer->outputs);
    if (layer->rectify)
        adam(optimiser, step, gradient, layer->gains_at, layer->outputs);
    mcv_net_refresh_layer(net, layer, scratch);
}
