#include "vision/net_pass.h"

#include <string.h>

#include "base/memory.h"
#include "vision/net_layer_kernel.h"
#include "vision/net_product_kernel.h"
#include "vision/net_winograd_kernel.h"

static bool is_read_after(const struct mcv_net *net, int layer, int moment)
{
    for (int i = moment + 1; i < net->layer_count; i++)
        if (net->layers[i].source == layer || net->layers[i].addend == layer)
            return true;
    return false;
}

/* A layer whose memory this one can take over, since its result has the same size and is needed no more. */
static int spent_layer(const struct mcv_net *net, int index, const bool *taken)
{
    const struct mcv_layer *layer = &net->layers[index];
    for (int i = 0; i < index; i++)
        if (!taken[i] && i != layer->source && net->layers[i].level == layer->level &&
            net->layers[i].outputs == layer->outputs && !is_read_after(net, i, index))
            return i;
    return MCV_NO_LAYER;
}

/* Hands out parts of a block, or only adds up their sizes if there is none yet. */
struct arena {
    float *memory;
    size_t used;
};

static float *claim(struct arena *arena, size_t count)
{
    float *part = arena->memory ? arena->memory + arena->used : NULL;
    arena->used += mcv_round_up(count, MCV_NET_LANES);
    return part;
}

/* Returns the floats that the pass needs. */
static size_t place_tensors(struct mcv_net_pass *pass, int width, int height, float *memory)
{
    const struct mcv_net *net = pass->net;
    struct arena arena = {memory, 0};
    bool taken[MCV_NET_MAX_LAYERS] = {0};
    int widest = 0;
    width = mcv_net_fit(&net->shape, width);
    height = mcv_net_fit(&net->shape, height);
    pass->input = (struct mcv_tensor){NULL, width + 2, height + 2, net->layers[0].inputs};
    pass->input.data = claim(&arena, mcv_tensor_size(&pass->input));
    for (int i = 0; i < net->layer_count; i++) {
        const struct mcv_layer *layer = &net->layers[i];
        struct mcv_tensor tensor = {NULL, width >> (layer->level + 1), height >> (layer->level + 1), layer->outputs};
        pass->values[i] = pass->raw[i] = pass->gradients[i] = tensor;
        int spent = net->reversed ? MCV_NO_LAYER : spent_layer(net, i, taken);
        if (spent != MCV_NO_LAYER)
            taken[spent] = true;
        pass->values[i].data =
            spent != MCV_NO_LAYER ? pass->values[spent].data : claim(&arena, mcv_tensor_size(&tensor));
        if (net->reversed)
            pass->gradients[i].data = claim(&arena, mcv_tensor_size(&tensor));
        if (net->reversed && layer->rectify)
            pass->raw[i].data = claim(&arena, mcv_tensor_size(&tensor));
        widest = MCV_MAX(widest, layer->inputs);
    }
    int cells = pass->values[net->layer_count - 1].width * mcv_net_cells_per_pixel(&net->shape);
    pass->row_stride = mcv_round_up(cells, MCV_NET_LANES);
    pass->rows = claim(&arena, pass->row_stride * net->shape.classes);
    pass->scratch = claim(&arena, mcv_winograd_scratch(widest));
    return arena.used;
}

size_t mcv_net_pass_size(const struct mcv_net *net, int width, int height)
{
    struct mcv_net_pass pass = {net};
    return place_tensors(&pass, width, height, NULL);
}

void mcv_net_pass_init(struct mcv_net_pass *pass, const struct mcv_net *net, int width, int height, float *memory)
{
    pass->net = net;
    place_tensors(pass, width, height, memory);
    memset(pass->rows, 0, pass->row_stride * net->shape.classes * sizeof(float));
}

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
    for (int y = 0; y < output->height; y++)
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

void mcv_net_forward_layer(struct mcv_net_pass *pass, int index)
{
    const struct mcv_net *net = pass->net;
    const struct mcv_layer *layer = &net->layers[index];
    const struct mcv_tensor *input = source_of(pass, layer), *output = &pass->values[index];
    const float *weights = net->parameters + layer->at;
    const float *filters = layer->kind == MCV_LAYER_SPATIAL ? net->filters + layer->filters_at : weights;
    const float *addend = mcv_net_addend(pass->values, layer);
    struct mcv_convolution convolution = {input,  output,        filters, weights + layer->weight_count,
                                          addend, layer->rectify};
    if (pass->raw[index].data)
        convolution = (struct mcv_convolution){input, &pass->raw[index], filters};
    if (layer->kind == MCV_LAYER_SPATIAL)
        MCV_KERNELS(mcv_winograd_kernels)->convolve(&convolution, pass->scratch);
    else if (layer->kind == MCV_LAYER_POOL)
        MCV_KERNELS(mcv_layer_kernels)->pool(input, output);
    else if (layer->kind == MCV_LAYER_ENLARGE)
        MCV_KERNELS(mcv_layer_kernels)->enlarge(input, addend, output);
    else
        convolve_directly(layer, &convolution);
}

void mcv_net_forward(struct mcv_net_pass *pass)
{
    for (int i = 0; i < pass->net->layer_count; i++)
        mcv_net_forward_layer(pass, i);
}

/* Copies row `y` of the cells from a tensor like the last layer's to the pass's rows, or back. */
static inline void exchange_row(struct mcv_net_pass *pass, const struct mcv_tensor *scores, int y, bool back)
{
    const size_t side = mcv_net_cells_per_pixel(&pass->net->shape), channels = scores->channels, width = scores->width;
    for (int k = 0; k < pass->net->shape.classes; k++)
        for (size_t column = 0; column < side; column++) {
            float *packed = mcv_tensor_at(scores, 0, y / side) + (k * side + y % side) * side + column;
            float *row = pass->rows + k * pass->row_stride + column;
            for (size_t x = 0; x < width; x++)
                if (back)
                    packed[x * channels] = row[x * side];
                else
                    row[x * side] = packed[x * channels];
        }
}

void mcv_net_score_row(struct mcv_net_pass *pass, int y)
{
    exchange_row(pass, &pass->values[pass->net->layer_count - 1], y, false);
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
        mcv_net_score_row(pass, y);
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
