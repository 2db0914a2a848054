#include "vision/net_optimiser.h"

#include <math.h>
#include <string.h>

#include "vision/net_matrix.h"

enum { SAMPLES = 16 /* of each layer's inputs, from each crop */, WHITEN_EVERY = 16 };
static const float MUON_MEMORY = 0.95F, ADAM_MEMORY = 0.9F, ENERGY_MEMORY = 0.99F, INPUT_MEMORY = 0.97F;
static const float ADAM_RATE = 0.6F; /* beside that of Muon */
static const float DAMPING = 0.1F;   /* limits how far weak inputs are amplified */

static int input_size(const struct mcv_layer *layer)
{
    return layer->kind == MCV_LAYER_STEM ? MCV_NET_STEM * MCV_NET_STEM * layer->inputs
                                         : (layer->weight_count ? layer->inputs : 0);
}

int mcv_net_optimiser_init(struct mcv_net_optimiser *optimiser, struct mcv_net *net, int batch, struct mcv_pool *pool,
                           struct mcv_error *err)
{
    size_t count = 2 * net->parameter_count, channels = 0;
    for (int i = 0; i < net->layer_count; i++) {
        size_t size = input_size(&net->layers[i]);
        count += size + 2 * size * size;
        channels += size;
    }
    float *state = mcv_pool_alloc(pool, count + channels * batch * SAMPLES, sizeof *state, err);
    if (!state)
        return -1;
    *optimiser = (struct mcv_net_optimiser){net, batch, state, count, state, state + net->parameter_count};
    float *next = state + 2 * net->parameter_count, *samples = state + count;
    for (int i = 0; i < net->layer_count; i++) {
        int size = input_size(&net->layers[i]);
        optimiser->inputs[i] =
            (struct mcv_net_layer_inputs){size, next, next + size, next + size + size * size, samples};
        next += size + 2 * size * size;
        samples += size * batch * SAMPLES;
    }
    return 0;
}

void mcv_net_observe(const struct mcv_net_optimiser *optimiser, const struct mcv_net_pass *pass, int crop,
                     struct mcv_rng *rng)
{
    for (int i = 0; i < optimiser->net->layer_count; i++) {
        const struct mcv_net_layer_inputs *inputs = &optimiser->inputs[i];
        const struct mcv_tensor *source = i ? &pass->values[i - 1] : &pass->input;
        const int side = i ? 1 : MCV_NET_STEM, run = inputs->size / side;
        float *sample = inputs->samples + crop * SAMPLES * inputs->size;
        for (int s = 0; s < SAMPLES; s++) {
            int x = (int)mcv_rng_below(rng, source->width - side + 1);
            int y = (int)mcv_rng_below(rng, source->height - side + 1);
            for (int row = 0; row < side; row++, sample += run)
                memcpy(sample, mcv_tensor_at(source, x, y + row), run * sizeof *sample);
        }
    }
}

size_t mcv_net_update_scratch(const struct mcv_net_optimiser *optimiser)
{
    size_t most = 0;
    for (int i = 0; i < optimiser->net->layer_count; i++) {
        const struct mcv_layer *layer = &optimiser->net->layers[i];
        size_t side = MCV_MAX(layer->outputs, optimiser->inputs[i].size);
        most = MCV_MAX(most, layer->weight_count + MCV_MATRIX_SCRATCH * side * side);
    }
    return most;
}

static void digest_samples(const struct mcv_net_layer_inputs *inputs, int count, uint32_t step, float *scratch)
{
    const int size = inputs->size;
    const float share = fmaxf(1 - INPUT_MEMORY, 1 / (float)step);
    for (int c = 0; c < size; c++) {
        float sum = 0;
        for (int s = 0; s < count; s++)
            sum += inputs->samples[s * size + c];
        inputs->mean[c] += share * (sum / (float)count - inputs->mean[c]);
        for (int s = 0; s < count; s++)
            inputs->samples[s * size + c] -= inputs->mean[c];
    }
#pragma omp simd
    for (int i = 0; i < size * size; i++)
        inputs->covariance[i] *= INPUT_MEMORY;
    mcv_matrix_add_gram(inputs->samples, count, size, inputs->covariance);
    if (step % WHITEN_EVERY == 1)
        mcv_matrix_inverse_root(inputs->covariance, size, DAMPING, inputs->whitener, scratch);
}

/* Takes a gradient to the whitened inputs, or a step back from them: the map is symmetric. */
static void whiten(const struct mcv_layer *layer, const struct mcv_net_layer_inputs *inputs, const float *from,
                   float *to)
{
    const size_t tap = (size_t)inputs->size * layer->outputs;
    for (size_t at = 0; at < layer->weight_count; at += tap)
        mcv_matrix_multiply(inputs->whitener, from + at, inputs->size, inputs->size, layer->outputs, to + at);
}

/* The gradient of the weights, had the inputs been centred. The biases' gradient follows it. */
static void centre_gradient(const struct mcv_layer *layer, const struct mcv_net_layer_inputs *inputs, float *gradient)
{
    const float *biases = gradient + layer->weight_count;
    for (int row = 0; gradient < biases; row++, gradient += layer->outputs) {
        const float mean = inputs->mean[row % inputs->size];
#pragma omp simd
        for (int o = 0; o < layer->outputs; o++)
            gradient[o] -= mean * biases[o];
    }
}

/* Moves the weights, and the biases after them so that the response to the mean input stays as it was. */
static void move_weights(const struct mcv_layer *layer, const struct mcv_net_layer_inputs *inputs,
                         const float *direction, float rate, float decay, float *weights)
{
    float *biases = weights + layer->weight_count;
    for (int row = 0; weights < biases; row++, weights += layer->outputs, direction += layer->outputs) {
        const float mean = inputs->mean[row % inputs->size];
#pragma omp simd
        for (int o = 0; o < layer->outputs; o++) {
            float fall = rate * (direction[o] + decay * weights[o]);
            weights[o] -= fall;
            biases[o] += mean * fall;
        }
    }
}

/* These two replace a gradient by the direction of the step. */
static void muon(const struct mcv_layer *layer, const struct mcv_net_layer_inputs *inputs, float *momentum,
                 float *gradient, float *scratch)
{
    const size_t count = layer->weight_count;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        momentum[i] = MUON_MEMORY * momentum[i] + gradient[i];
        scratch[i] = gradient[i] + MUON_MEMORY * momentum[i];
    }
    whiten(layer, inputs, scratch, gradient);
    mcv_matrix_orthogonalise(gradient, (int)(count / layer->outputs), layer->outputs, scratch, scratch + count);
    whiten(layer, inputs, scratch, gradient);
}

static void adam(const struct mcv_net_optimiser *optimiser, uint32_t step, float *gradient, size_t first, size_t end)
{
    float *momentum = optimiser->momentum, *energy = optimiser->energy;
    const float scale = ADAM_RATE * sqrtf(1 - powf(ENERGY_MEMORY, (float)step)) / (1 - powf(ADAM_MEMORY, (float)step));
    for (size_t i = first; i < end; i++) {
        momentum[i] += (1 - ADAM_MEMORY) * (gradient[i] - momentum[i]);
        energy[i] += (1 - ENERGY_MEMORY) * (gradient[i] * gradient[i] - energy[i]);
        gradient[i] = scale * momentum[i] / (sqrtf(energy[i]) + 1e-9F);
    }
}

void mcv_net_update_layer(const struct mcv_net_optimiser *optimiser, int index, const struct mcv_net_step *step,
                          float *gradient, float *scratch)
{
    struct mcv_net *net = optimiser->net;
    const struct mcv_layer *layer = &net->layers[index];
    const struct mcv_net_layer_inputs *inputs = &optimiser->inputs[index];
    const size_t at = layer->at, biases = at + layer->weight_count, end = biases + layer->outputs;
    const bool hidden = index < net->layer_count - 1;
    if (!layer->weight_count)
        return;
    digest_samples(inputs, optimiser->batch * SAMPLES, step->number, scratch);
    if (layer->kind == MCV_LAYER_STEM && step->fresh && step->number == 1) {
        /* Random filters would see little but the mean brightness. */
        whiten(layer, inputs, net->parameters + at, scratch);
        memcpy(net->parameters + at, scratch, layer->weight_count * sizeof *scratch);
    }
    centre_gradient(layer, inputs, gradient + at);
    if (hidden)
        muon(layer, inputs, optimiser->momentum + at, gradient + at, scratch);
    adam(optimiser, step->number, gradient, hidden ? biases : at, end);
    move_weights(layer, inputs, gradient + at, step->rate, step->decay, net->parameters + at);
    for (size_t i = biases; i < end; i++)
        net->parameters[i] -= step->rate * gradient[i];
    mcv_net_refresh_layer(net, layer, scratch);
}
