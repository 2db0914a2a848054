#include "vision/net_graph.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "vision/net_winograd_kernel.h"

static bool within(int value, int least, int most)
{
    return value >= least && value <= most;
}

/* The level at which the scores are made. */
static int top_level(const struct mcv_net_shape *shape)
{
    return shape->cell / 4;
}

bool mcv_net_shape_is_valid(const struct mcv_net_shape *shape)
{
    if ((shape->colours != 1 && shape->colours != 3) || !within(shape->classes, 1, MCV_NET_MAX_CLASSES) ||
        (shape->cell != 1 && shape->cell != 2 && shape->cell != 4) ||
        !within(shape->levels, top_level(shape) + 1, MCV_NET_MAX_LEVELS))
        return false;
    for (const struct mcv_net_level *level = shape->level; level < shape->level + shape->levels; level++)
        if (!within(level->width, 1, MCV_NET_MAX_WIDTH) || level->width % MCV_NET_LANES ||
            !within(level->down, 0, MCV_NET_MAX_DEPTH) || !within(level->up, 0, MCV_NET_MAX_DEPTH))
            return false;
    return true;
}

int mcv_net_inputs(const struct mcv_net_shape *shape)
{
    return shape->colours + shape->sees_row;
}

int mcv_net_cells_per_pixel(const struct mcv_net_shape *shape)
{
    return shape->cell == 1 ? 2 : 1;
}

int mcv_net_fit(const struct mcv_net_shape *shape, int size)
{
    return (int)mcv_round_up(size, (size_t)1 << shape->levels);
}

/* Appends a layer that reads the one before it, and returns its number. */
static int append(struct mcv_net *net, enum mcv_layer_kind kind, int level, int outputs, int addend)
{
    static const int taps[MCV_LAYER_ENLARGE + 1] = {
        [MCV_LAYER_STEM] = MCV_NET_STEM * MCV_NET_STEM, [MCV_LAYER_SPATIAL] = 9, [MCV_LAYER_POINT] = 1};
    int source = net->layer_count - 1;
    int inputs = source == MCV_NO_LAYER ? mcv_net_inputs(&net->shape) : net->layers[source].outputs;
    size_t pairs = (size_t)inputs * outputs;
    net->layers[net->layer_count] = (struct mcv_layer){kind,
                                                       level,
                                                       inputs,
                                                       outputs,
                                                       source,
                                                       addend,
                                                       .rectify = taps[kind] > 1,
                                                       .weight_count = taps[kind] * pairs,
                                                       .at = net->parameter_count,
                                                       .filters_at = net->filter_count};
    if (taps[kind])
        net->parameter_count += taps[kind] * pairs + outputs;
    if (kind == MCV_LAYER_SPATIAL)
        net->filter_count += MCV_WINOGRAD_POINTS * mcv_winograd_filter_plane(pairs);
    else if (kind == MCV_LAYER_POINT)
        net->filter_count += pairs;
    return net->layer_count++;
}

/* Convolutions are bypassed in pairs, and an odd one on its own. Returns the last layer. */
static int append_residuals(struct mcv_net *net, int level, int count)
{
    int width = net->shape.level[level].width;
    for (; count > 0; count -= 2) {
        int start = net->layer_count - 1;
        if (count > 1)
            append(net, MCV_LAYER_SPATIAL, level, width, MCV_NO_LAYER);
        append(net, MCV_LAYER_SPATIAL, level, width, start);
    }
    return net->layer_count - 1;
}

void mcv_net_lay_out(struct mcv_net *net, const struct mcv_net_shape *shape)
{
    *net = (struct mcv_net){.shape = *shape};
    int bridges[MCV_NET_MAX_LEVELS] = {0}, top = top_level(shape), side = mcv_net_cells_per_pixel(shape);
    for (int l = 0; l < shape->levels; l++) {
        if (l > 0)
            append(net, MCV_LAYER_POOL, l, shape->level[l - 1].width, MCV_NO_LAYER);
        append(net, l > 0 ? MCV_LAYER_SPATIAL : MCV_LAYER_STEM, l, shape->level[l].width, MCV_NO_LAYER);
        bridges[l] = append_residuals(net, l, shape->level[l].down);
    }
    for (int l = shape->levels - 2; l >= top; l--) {
        append(net, MCV_LAYER_POINT, l + 1, shape->level[l].width, MCV_NO_LAYER);
        append(net, MCV_LAYER_ENLARGE, l, shape->level[l].width, bridges[l]);
        append_residuals(net, l, shape->level[l].up);
    }
    append(net, MCV_LAYER_POINT, top, (int)mcv_round_up(shape->classes * side * side, MCV_NET_LANES), MCV_NO_LAYER);
    for (struct mcv_layer *layer = net->layers; layer < net->layers + net->layer_count; layer++) {
        layer->gains_at = net->parameter_count + net->gain_count;
        net->gain_count += layer->rectify ? layer->outputs : 0;
    }
}

struct mcv_net *mcv_net_new(const struct mcv_net_shape *shape, bool trainable, struct mcv_error *err)
{
    struct mcv_net *net = mcv_alloc(1, sizeof *net, err);
    if (!net)
        return NULL;
    mcv_net_lay_out(net, shape);
    net->parameters = mcv_alloc(net->parameter_count + net->gain_count, sizeof(float), err);
    net->filters = mcv_alloc_raw(net->filter_count, sizeof(float), err);
    if (trainable)
        net->reversed = mcv_alloc_raw(net->filter_count, sizeof(float), err);
    if (net->parameters && net->filters && (net->reversed || !trainable))
        return net;
    mcv_net_free(net);
    return NULL;
}

void mcv_net_free(struct mcv_net *net)
{
    if (!net)
        return;
    free(net->parameters);
    free(net->filters);
    free(net->reversed);
    free(net);
}

/* What is added to another path starts small. The scores start flat, so that the cells of a pixel differ only as the
 * data make them. */
void mcv_net_randomise(struct mcv_net *net, struct mcv_rng *rng)
{
    for (const struct mcv_layer *layer = net->layers; layer < net->layers + net->layer_count - 1; layer++) {
        double sd = (layer->rectify ? 1 : 0.5) * sqrt(layer->outputs / (double)MCV_MAX(layer->weight_count, 1));
        for (size_t i = 0; i < layer->weight_count; i++)
            net->parameters[layer->at + i] = (float)(sd * mcv_rng_normal(rng));
        for (int o = 0; layer->rectify && o < layer->outputs; o++)
            net->parameters[layer->gains_at + o] = layer->addend == MCV_NO_LAYER ? 1 : 0.3F;
    }
}

void mcv_net_shift_score(struct mcv_net *net, int class, float shift)
{
    const struct mcv_layer *last = &net->layers[net->layer_count - 1];
    const int side = mcv_net_cells_per_pixel(&net->shape), cells = side * side;
    for (int i = class * cells; i < (class + 1) * cells; i++)
        net->parameters[last->at + last->weight_count + i] += shift;
}

/* Gradients go back through a convolution that is turned half round, with inputs and outputs exchanged. */
static void reverse(const struct mcv_layer *layer, const float *weights, float *reversed)
{
    size_t inputs = layer->inputs, outputs = layer->outputs, pairs = inputs * outputs;
    for (size_t tap = 0; tap < layer->weight_count; tap += pairs) {
        const float *from = weights + layer->weight_count - pairs - tap;
        for (size_t o = 0; o < outputs; o++)
            for (size_t i = 0; i < inputs; i++)
                *reversed++ = from[i * outputs + o];
    }
}

void mcv_net_refresh_layer(struct mcv_net *net, const struct mcv_layer *layer, float *scratch)
{
    const struct mcv_winograd_kernels *winograd = MCV_KERNELS(mcv_winograd_kernels);
    const float *weights = net->parameters + layer->at;
    size_t pairs = (size_t)layer->inputs * layer->outputs;
    if (layer->kind == MCV_LAYER_SPATIAL)
        winograd->transform_filters(weights, pairs, net->filters + layer->filters_at);
    if (!net->reversed)
        return;
    if (layer->kind == MCV_LAYER_POINT)
        reverse(layer, weights, net->reversed + layer->filters_at);
    if (layer->kind == MCV_LAYER_SPATIAL) {
        reverse(layer, weights, scratch);
        winograd->transform_filters(scratch, pairs, net->reversed + layer->filters_at);
    }
}

void mcv_net_refresh(struct mcv_net *net, float *scratch)
{
    for (int i = 0; i < net->layer_count; i++)
        mcv_net_refresh_layer(net, &net->layers[i], scratch);
}

int mcv_net_alignment(const struct mcv_net *net)
{
    return MCV_WINOGRAD_TILE << net->shape.levels;
}

/* How many of a layer's pixels next to a cut are affected by it, given that count for its source. */
static int spread(const struct mcv_layer *layer, int affected)
{
    switch (layer->kind) {
    case MCV_LAYER_STEM:
        return 1;
    case MCV_LAYER_SPATIAL:
        /* Through rounding, a value touches all of its own tile and the nearest pixel of the next. */
        return (int)mcv_round_up(affected, MCV_WINOGRAD_TILE) + (affected % MCV_WINOGRAD_TILE == 0);
    case MCV_LAYER_POOL:
        return (affected + 1) / 2;
    case MCV_LAYER_ENLARGE:
        return 2 * affected + 1;
    default:
        return affected;
    }
}

int mcv_net_reach(const struct mcv_net *net)
{
    int affected = 0; /* an addend is never affected further than the source that it is added to */
    for (int i = 0; i < net->layer_count; i++)
        affected = spread(&net->layers[i], affected);
    return affected << (top_level(&net->shape) + 1);
}
