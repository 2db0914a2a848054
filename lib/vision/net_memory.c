/* Where a pass keeps its tensors. */
#include <string.h>

#include "base/memory.h"
#include "vision/net_pass.h"
#include "vision/net_winograd_kernel.h"

/* Hands out parts of a block, or only adds up their sizes if there is none yet. */
struct arena {
    float *memory;
    size_t used;
    struct lease {
        size_t start, end;
        int until;                    /* the last layer that reads it */
    } leases[MCV_NET_MAX_LAYERS + 1]; /* by start */
    int lease_count;
};

static float *address(const struct arena *arena, size_t start)
{
    return arena->memory ? arena->memory + start : NULL;
}

static float *claim(struct arena *arena, size_t count)
{
    size_t start = arena->used;
    arena->used += mcv_round_up(count, MCV_NET_LANES);
    return address(arena, start);
}

static int last_reader(const struct mcv_net *net, int index)
{
    int last = index + 1;
    for (int i = last; i < net->layer_count; i++)
        if (net->layers[i].addend == index)
            last = i;
    return last;
}

/* The lowest gap that fits a layer's result, or with MCV_NO_LAYER the input, while it is needed. A layer may write over
 * what it only adds. */
static size_t lease(struct arena *arena, const struct mcv_net *net, int index, size_t count, const size_t *starts)
{
    const struct mcv_layer *layer = index == MCV_NO_LAYER ? NULL : &net->layers[index];
    struct lease *leases = arena->leases, new = {0, mcv_round_up(count, MCV_NET_LANES), last_reader(net, index)};
    int kept = 0, place = 0;
    for (int i = 0; i < arena->lease_count; i++)
        if (leases[i].until >= index)
            leases[kept++] = leases[i];
    arena->lease_count = kept;
    for (int i = 0; i < kept && layer && layer->addend != MCV_NO_LAYER && layer->addend != layer->source; i++)
        if (leases[i].start == starts[layer->addend] && leases[i].until == index) {
            leases[i].until = new.until;
            return leases[i].start;
        }
    for (; place < kept && leases[place].start < new.end; place++) {
        new.end += leases[place].end - new.start;
        new.start = leases[place].end;
    }
    memmove(leases + place + 1, leases + place, (arena->lease_count++ - place) * sizeof *leases);
    leases[place] = new;
    arena->used = MCV_MAX(arena->used, new.end);
    return new.start;
}

/* Returns the floats that the pass needs. Training keeps every tensor, and prediction only those still to be read. */
static size_t place_tensors(struct mcv_net_pass *pass, int width, int height, float *memory)
{
    const struct mcv_net *net = pass->net;
    struct arena arena = {memory};
    size_t starts[MCV_NET_MAX_LAYERS] = {0};
    int widest = 0;
    width = mcv_net_fit(&net->shape, width);
    height = mcv_net_fit(&net->shape, height);
    pass->input = (struct mcv_tensor){NULL, width + 2, height + 2, net->layers[0].inputs};
    size_t size = mcv_tensor_size(&pass->input);
    pass->input.data =
        net->reversed ? claim(&arena, size) : address(&arena, lease(&arena, net, MCV_NO_LAYER, size, starts));
    for (int i = 0; i < net->layer_count; i++) {
        const struct mcv_layer *layer = &net->layers[i];
        struct mcv_tensor tensor = {NULL, width >> (layer->level + 1), height >> (layer->level + 1), layer->outputs};
        pass->values[i] = pass->raw[i] = pass->gradients[i] = tensor;
        size = mcv_tensor_size(&tensor);
        widest = MCV_MAX(widest, layer->inputs);
        if (!net->reversed) {
            pass->values[i].data = address(&arena, starts[i] = lease(&arena, net, i, size, starts));
            continue;
        }
        pass->values[i].data = claim(&arena, size);
        pass->gradients[i].data = claim(&arena, size);
        if (layer->rectify)
            pass->raw[i].data = claim(&arena, size);
    }
    int cells = pass->values[net->layer_count - 1].width * mcv_net_cells_per_pixel(&net->shape);
    pass->row_stride = mcv_round_up(cells, MCV_NET_LANES);
    pass->rows = claim(&arena, pass->row_stride * net->shape.classes);
    pass->scratch_each = mcv_winograd_scratch(widest);
    pass->scratch = claim(&arena, pass->scratch_each * pass->threads);
    return arena.used;
}

size_t mcv_net_pass_size(const struct mcv_net *net, int width, int height, int threads)
{
    struct mcv_net_pass pass = {net, threads};
    return place_tensors(&pass, width, height, NULL);
}

void mcv_net_pass_init(struct mcv_net_pass *pass, const struct mcv_net *net, int width, int height, int threads,
                       float *memory)
{
    pass->net = net;
    pass->threads = threads;
    place_tensors(pass, width, height, memory);
    memset(pass->rows, 0, pass->row_stride * net->shape.classes * sizeof(float));
}
