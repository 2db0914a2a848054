#include "vision/net_pass.h"

#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "vision/net_layer_kernel.h"
#include "vision/net_product_kernel.h"
#include "vision/net_winograd_kernel.h"

static const struct mcv_tensor *source_of(const struct mcv_net_pass *pass, const struct mcv_layer *layer)
{
    return layer->source == MCV_NO_LAYER ? &pass->input : &pass->values[layer->source];
}

/* A stem or a 1x1 convolution. Each row of its window is a run of memory, and so one factor of a matrix product. */
struct window {
    int side, stride, run;
};

static struct window window_of(const struct mcv_layer *layer)
{
    bool stem = layer->kind == MCV_LAYER_STEM;
    int side = stem ? MCV_NET_STEM : 1;
    return (struct window){side, stem ? 2 : 1, side * layer->inputs};
}

static void convolve_directly(const struct mcv_layer *layer, const struct mcv_convolution *convolution)
{
    const struct mcv_tensor *input = convolution->input, *output = convolution->output;
    const struct window window = window_of(layer);
    struct mcv_product product = {output->width, window.run, layer->outputs, .a_row = window.stride * layer->inputs,
                                  .a_step = 1};
    for (int y = output->top; y < output->height; y++)
        for (int row = 0; row < window.side; row++) {
            product.a = mcv_tensor_at(input, 0, y * window.stride + row);
            product.b = convolution->filters + row * window.run * layer->outputs;
            product.c = mcv_tensor_at(output, 0, y);
            product.start = row ? product.c : convolution->bias;
            product.start_row = row ? layer->outputs : 0;
            product.rectify = convolution->rectify && row == window.side - 1;
            MCV_KERNELS(mcv_product_kernels)->multiply(&product);
        }
}

static void direct_weight_gradient(const struct mcv_layer *layer, const struct mcv_tensor *input,
                                   const struct mcv_tensor *output_gradient, float *gradient)
{
    const struct window window = window_of(layer);
    struct mcv_product product = {window.run,
                                  output_gradient->width,
                                  layer->outputs,
                                  .a_row = 1,
                                  .a_step = window.stride * layer->inputs,
                                  .start_row = layer->outputs};
    for (int y = 0; y < output_gradient->height; y++)
        for (int row = 0; row < window.side; row++) {
            product.a = mcv_tensor_at(input, 0, y * window.stride + row);
            product.b = mcv_tensor_at(output_gradient, 0, y);
            product.c = gradient + row * window.run * layer->outputs;
            product.start = y ? product.c : NULL;
            MCV_KERNELS(mcv_product_kernels)->multiply(&product);
        }
}

static void forward_rows(const struct mcv_net_pass *pass, int index, int top, int bottom, float *scratch)
{
    const struct mcv_net *net = pass->net;
    const struct mcv_layer *layer = &net->layers[index];
    const bool raw = pass->raw[index].data;
    const struct mcv_tensor *input = source_of(pass, layer),
                            output = mcv_tensor_rows(raw ? &pass->raw[index] : &pass->values[index], top, bottom);
    const float *weights = net->parameters + layer->at;
    const float *filters = layer->kind == MCV_LAYER_SPATIAL ? net->filters + layer->filters_at : weights;
    const float *addend = layer->addend == MCV_NO_LAYER ? NULL : mcv_tensor_at(&pass->values[layer->addend], 0, top);
    struct mcv_convolution convolution = {input,  &output,       filters, weights + layer->weight_count,
                                          addend, layer->rectify};
    if (raw)
        convolution = (struct mcv_convolution){input, &output, filters};
    if (layer->kind == MCV_LAYER_SPATIAL)
        MCV_KERNELS(mcv_winograd_kernels)->convolve(&convolution, scratch);
    else if (layer->kind == MCV_LAYER_POOL)
        MCV_KERNELS(mcv_layer_kernels)->pool(input, &output);
    else if (layer->kind == MCV_LAYER_ENLARGE)
        MCV_KERNELS(mcv_layer_kernels)->enlarge(input, addend, &output);
    else
        convolve_directly(layer, &convolution);
}

void mcv_net_forward_layer(struct mcv_net_pass *pass, int index)
{
    forward_rows(pass, index, 0, pass->values[index].height, pass->scratch);
}

struct bands {
    mcv_net_band_task *task;
    void *context;
    int height, rows;
};

static int run_band(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)err;
    const struct bands *bands = context;
    int top = (int)block * bands->rows;
    bands->task(bands->context, top, MCV_MIN(top + bands->rows, bands->height), worker);
    return 0;
}

void mcv_net_in_bands(const struct mcv_net_pass *pass, int width, int height, mcv_net_band_task *task, void *context)
{
    enum { BANDS_EACH = 4, LEAST_PIXELS = 2048 };
    int rows = pass->threads == 1 ? height : MCV_MAX(height / (BANDS_EACH * pass->threads), LEAST_PIXELS / width + 1);
    struct bands bands = {task, context, height, (int)mcv_round_up(rows, MCV_WINOGRAD_TILE)};
    int failed =
        mcv_parallel_for(pass->threads, (height - 1) / bands.rows + 1, run_band, &bands, &(struct mcv_error){0});
    (void)failed; /* no band does */
}

struct step {
    const struct mcv_net_pass *pass;
    int index;
};

static void forward_band(void *context, int top, int bottom, int worker)
{
    const struct step *step = context;
    forward_rows(step->pass, step->index, top, bottom, step->pass->scratch + worker * step->pass->scratch_each);
}

void mcv_net_forward(struct mcv_net_pass *pass)
{
    for (int i = 0; i < pass->net->layer_count; i++)
        mcv_net_in_bands(pass, pass->values[i].width, pass->values[i].height, forward_band, &(struct step){pass, i});
}

/* Copies row `y` of the cells from a tensor like the last layer's to the pass's rows, or back. */
static inline void exchange_row(struct mcv_net_pass *pass, const struct mcv_tensor *scores, int y, bool back)
{
    const size_t side = mcv_net_cells_per_pixel(&pass->net->shape), channels = scores->channels, width = scores->width;
    for (int k = 0; k < pass->net->shape.classes; k++)
        for (size_t column = 0; column < side; column++) {
            float *packed = mcv_net_cells_at(scores, (int)side, k, y) + column;
            float *row = pass->rows + k * pass->row_stride + column;
            for (size_t x = 0; x < width; x++)
                if (back)
                    packed[x * channels] = row[x * side];
                else
                    row[x * side] = packed[x * channels];
        }
}

size_t mcv_net_target_count(const struct mcv_net_pass *pass)
{
    const struct mcv_net_shape *shape = &pass->net->shape;
    return pass->row_stride * shape->classes * ((pass->input.height - 2) / shape->cell);
}

double mcv_net_score_gradient(struct mcv_net_pass *pass, const float *targets)
{
    const struct mcv_layer_kernels *kernels = MCV_KERNELS(mcv_layer_kernels);
    const struct mcv_net_shape *shape = &pass->net->shape;
    const struct mcv_tensor *gradient = &pass->gradients[pass->net->layer_count - 1];
    double loss = 0;
    memset(gradient->data, 0, mcv_tensor_size(gradient) * sizeof(float));
    for (int y = 0; y < gradient->height * mcv_net_cells_per_pixel(shape); y++) {
        exchange_row(pass, &pass->values[pass->net->layer_count - 1], y, false);
        kernels->softmax(pass->rows, shape->classes, pass->row_stride);
        loss += kernels->cross_entropy(pass->rows, targets + pass->row_stride * shape->classes * y, shape->classes,
                                       pass->row_stride);
        exchange_row(pass, gradient, y, true);
    }
    return loss;
}

/* Adds a layer's share to the gradient of its source. That holds nothing yet, unless the source is also an addend. */
static void pass_back(struct mcv_net_pass *pass, int index)
{
    bool begun = false;
    for (int i = index; i < pass->net->layer_count; i++)
        begun |= pass->net->layers[i].addend == index - 1;
    const struct mcv_layer *layer = &pass->net->layers[index];
    const struct mcv_tensor *from = &pass->gradients[index], *to = &pass->gradients[layer->source];
    const float *reversed = pass->net->reversed + layer->filters_at, *start = begun ? to->data : NULL;
    if (layer->kind == MCV_LAYER_SPATIAL) {
        struct mcv_convolution convolution = {from, to, reversed, .addend = start};
        MCV_KERNELS(mcv_winograd_kernels)->convolve(&convolution, pass->scratch);
    } else if (layer->kind == MCV_LAYER_POINT) {
        struct mcv_product product = {to->width * to->height,     layer->outputs, layer->inputs, from->data,
                                      .a_row = layer->outputs,    .a_step = 1,    .b = reversed, .start = start,
                                      .start_row = layer->inputs, .c = to->data};
        MCV_KERNELS(mcv_product_kernels)->multiply(&product);
    } else {
        if (!begun)
            memset(to->data, 0, mcv_tensor_size(to) * sizeof(float));
        if (layer->kind == MCV_LAYER_POOL)
            MCV_KERNELS(mcv_layer_kernels)
                ->pool_gradient(&pass->values[layer->source], &pass->values[index], from->data, to->data);
        else
            MCV_KERNELS(mcv_layer_kernels)->enlarge_gradient(from, to);
    }
}

void mcv_net_backward_layer(struct mcv_net_pass *pass, int index, float *gradient)
{
    const struct mcv_layer *layer = &pass->net->layers[index];
    const struct mcv_tensor *own = &pass->gradients[index];
    if (layer->kind == MCV_LAYER_SPATIAL)
        MCV_KERNELS(mcv_winograd_kernels)
            ->weight_gradient(source_of(pass, layer), own, gradient + layer->at, pass->scratch);
    else if (layer->weight_count)
        direct_weight_gradient(layer, source_of(pass, layer), own, gradient + layer->at);
    if (layer->kind == MCV_LAYER_POINT) {
        MCV_KERNELS(mcv_layer_kernels)->moments(own, own->data, pass->scratch);
        memcpy(gradient + layer->at + layer->weight_count, pass->scratch, layer->outputs * sizeof *gradient);
    }
    if (layer->kind == MCV_LAYER_ENLARGE)
        memcpy(pass->gradients[layer->addend].data, own->data, mcv_tensor_size(own) * sizeof(float));
    if (index > 0)
        pass_back(pass, index);
}
