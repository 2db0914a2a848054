#include "lang/code.h"

#include <stdlib.h>

#include "lang/instruction.h"
#include "lang/schedule.h"

/* Buffers of this many sizes are reused, most recently freed first, so that the work stays in cache. */
enum { REUSED_SIZES = 16, NONE = -1 };

/* Where one node's value is. */
struct place {
    const double *at;
    double *buffer; /* if it has one of its own */
    size_t lanes;
    size_t owner;    /* the place whose buffer it is in: its own, unless it is a slice */
    size_t last_use; /* of its buffer */
    bool is_port;
    ptrdiff_t next_free;
};

struct assembler {
    struct mcv_graph *g;
    const struct mcv_code_request *request;
    struct mcv_code *code;
    struct mcv_schedule order;
    struct place *places;
    struct {
        size_t size;
        ptrdiff_t first;
    } free_lists[REUSED_SIZES];
};

static void *allocate(struct assembler *a, size_t count, size_t size)
{
    return mcv_graph_failed(a->g) ? NULL : mcv_pool_alloc(&a->code->pool, count, size, &a->g->err);
}

static ptrdiff_t *free_list(struct assembler *a, size_t size)
{
    for (size_t k = 0; k < REUSED_SIZES; k++) {
        if (!a->free_lists[k].size) {
            a->free_lists[k].size = size;
            a->free_lists[k].first = NONE;
        }
        if (a->free_lists[k].size == size)
            return &a->free_lists[k].first;
    }
    return NULL;
}

static size_t buffer_size(const struct assembler *a, size_t slot)
{
    return mcv_round_up(a->order.nodes[slot]->length * a->places[slot].lanes, 8);
}

static double *take_buffer(struct assembler *a, size_t size)
{
    ptrdiff_t *list = free_list(a, size);
    if (!list || *list == NONE)
        return allocate(a, size, sizeof(double));
    const struct place *freed = &a->places[*list];
    *list = freed->next_free;
    return freed->buffer;
}

static void release_operands(struct assembler *a, const struct mcv_node *node)
{
    for (size_t k = 0; k < node->operand_count && !a->request->traced; k++) {
        size_t owner = a->places[node->operands[k]->slot].owner;
        struct place *place = &a->places[owner];
        ptrdiff_t *list = place->buffer && place->last_use == node->slot ? free_list(a, buffer_size(a, owner)) : NULL;
        if (list) {
            place->next_free = *list;
            place->last_use = SIZE_MAX;
            *list = (ptrdiff_t)owner;
        }
    }
}

static void find_lifetimes(struct assembler *a)
{
    unsigned varying = MCV_USES_ANYTHING & ~(a->request->shared_row ? MCV_USES_ROW : 0);
    for (size_t i = 0; i < a->order.count; i++) {
        const struct mcv_node *node = a->order.nodes[i];
        bool view = node->uses && node->op == MCV_OP_SLICE;
        a->places[i].lanes = node->uses & varying ? a->request->lanes : 1;
        a->places[i].owner = view ? a->places[node->operands[0]->slot].owner : i;
        for (size_t k = 0; node->uses && k < node->operand_count; k++)
            a->places[a->places[node->operands[k]->slot].owner].last_use = i;
    }
    for (int port = 0; port < MCV_PORT_COUNT; port++)
        if (a->request->ports[port])
            a->places[a->places[a->request->ports[port]->slot].owner].last_use = SIZE_MAX;
}

static struct mcv_operand operand_of(const struct assembler *a, const struct mcv_node *node)
{
    return mcv_operand_of(a->places[node->slot].at, node->length, a->places[node->slot].lanes);
}

static void emit(struct assembler *a, const struct mcv_node *node, size_t lanes, double *out)
{
    struct mcv_operand *in = allocate(a, node->operand_count, sizeof *in);
    if (!in)
        return;
    for (size_t k = 0; k < node->operand_count; k++)
        in[k] = operand_of(a, node->operands[k]);
    a->code->instructions[a->code->count++] = mcv_instruction_of(node, lanes, in, out);
    a->code->draws |= mcv_op_is_random(node->op);
    size_t elements = MCV_MAX(node->length, node->operand_count ? node->operands[0]->length : 0);
    a->code->cost += 4 + 0.4 * (double)(elements * lanes);
}

/* A sum takes over the instruction before it, if that is a product which nothing else reads. */
static bool fuse(struct assembler *a, const struct mcv_node *node)
{
    static const double minus_zero = -0.0;
    struct place *place = &a->places[node->slot];
    if ((node->op != MCV_OP_ADD && node->op != MCV_OP_SUB) || a->request->traced || place->lanes == 1 ||
        !a->code->count)
        return false;
    struct mcv_instruction *last = &a->code->instructions[a->code->count - 1];
    bool second = node->operands[1]->slot + 1 == node->slot;
    const struct mcv_node *product = node->operands[second], *term = node->operands[!second];
    struct place *made = &a->places[product->slot];
    if ((product->op != MCV_OP_MUL && product->op != MCV_OP_SQUARE) || product->slot + 1 != node->slot ||
        made->buffer != last->out || made->last_use != node->slot || made->lanes != place->lanes ||
        product->length != node->length || term == product)
        return false;
    struct mcv_operand *in = allocate(a, 3, sizeof *in);
    if (!in)
        return false;
    in[0] = last->in[0];
    in[1] = last->in[last->operand_count - 1];
    in[2] = operand_of(a, term);
    mcv_executor *run = MCV_KERNELS(mcv_execute_kernels)->fused[node->op == MCV_OP_ADD ? 0 : 1 + second];
    *last = (struct mcv_instruction){run, last->out, last->length, last->lanes, in, 3, &minus_zero};
    place->at = place->buffer = made->buffer;
    made->buffer = NULL;
    return true;
}

static void place_node(struct assembler *a, const struct mcv_node *node)
{
    struct place *place = &a->places[node->slot];
    if (node->values) {
        place->at = node->values;
    } else if (node->op == MCV_OP_POINT || node->op == MCV_OP_ROW) {
        place->at = (node->op == MCV_OP_POINT ? a->request->point : a->request->row) + node->offset * place->lanes;
    } else if (node->op == MCV_OP_SLICE) {
        place->at = a->places[node->operands[0]->slot].at + node->offset * place->lanes;
    } else if (fuse(a, node)) {
        release_operands(a, node);
    } else {
        place->at = place->buffer = take_buffer(a, buffer_size(a, node->slot));
        emit(a, node, place->lanes, place->buffer);
        release_operands(a, node);
    }
}

/* Each port is the caller's to change, so it is a buffer that nothing else shares. */
static double *place_port(struct assembler *a, struct mcv_node *node)
{
    struct place *place = &a->places[node->slot];
    size_t lanes = a->request->lanes;
    if (place->buffer && place->lanes == lanes && !place->is_port) {
        place->is_port = true;
        return place->buffer;
    }
    double *copy = allocate(a, node->length * lanes, sizeof *copy);
    emit(a, &(struct mcv_node){MCV_OP_SPREAD, .length = node->length, .operand_count = 1, .operands = &node}, lanes,
         copy);
    return copy;
}

static void keep_trace(struct assembler *a)
{
    struct mcv_traced *trace = a->code->trace = allocate(a, a->order.count, sizeof *trace);
    for (size_t i = 0; trace && i < a->order.count; i++) {
        const struct mcv_node *node = a->order.nodes[i];
        size_t *operands = node->uses ? allocate(a, node->operand_count, sizeof *operands) : NULL;
        for (size_t k = 0; operands && k < node->operand_count; k++)
            operands[k] = node->operands[k]->slot;
        trace[i] = (struct mcv_traced){node, operand_of(a, node), operands};
    }
    for (int port = 0; port < MCV_PORT_COUNT; port++)
        a->code->traced_ports[port] = a->request->ports[port] ? a->request->ports[port]->slot : 0;
}

void mcv_code_assemble(struct mcv_graph *g, const struct mcv_code_request *request, struct mcv_code *code)
{
    struct assembler a = {g, request, code, mcv_schedule(g, request->ports, MCV_PORT_COUNT, MCV_USES_ANYTHING)};
    *code = (struct mcv_code){.lanes = request->lanes};
    code->instructions = allocate(&a, a.order.count + MCV_PORT_COUNT, sizeof *code->instructions);
    a.places = code->instructions ? mcv_alloc(a.order.count, sizeof *a.places, &g->err) : NULL;
    if (a.places) {
        find_lifetimes(&a);
        for (size_t i = 0; i < a.order.count && !mcv_graph_failed(g); i++)
            place_node(&a, a.order.nodes[i]);
        for (int port = 0; port < MCV_PORT_COUNT; port++)
            if (request->ports[port])
                code->ports[port] = place_port(&a, request->ports[port]);
        if (request->traced)
            keep_trace(&a);
    }
    free(a.places);
    free(a.order.nodes);
}
