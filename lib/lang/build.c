/* The builders of graph.h: short ways to describe a node. */
#include <assert.h>

#include "lang/graph.h"

size_t mcv_common_length(struct mcv_graph *g, struct mcv_node *const *nodes, size_t count)
{
    size_t length = 1;
    for (size_t k = 0; k < count; k++) {
        if (length > 1 && nodes[k]->length > 1 && nodes[k]->length != length)
            mcv_graph_fail(g, MCV_BAD_USAGE, "vectors of unequal length: %zu and %zu", length, nodes[k]->length);
        length = MCV_MAX(length, nodes[k]->length);
    }
    return mcv_graph_failed(g) ? 1 : length;
}

struct mcv_node *mcv_apply(struct mcv_graph *g, enum mcv_op op, struct mcv_node **operands)
{
    size_t count = mcv_operations[op].arity;
    assert(count <= 3);
    return mcv_node_make(g, &(struct mcv_node){op, .length = mcv_common_length(g, operands, count),
                                               .operand_count = count, .operands = operands});
}

struct mcv_node *mcv_unary(struct mcv_graph *g, enum mcv_op op, struct mcv_node *a)
{
    return mcv_apply(g, op, (struct mcv_node *[3]){a, a, a});
}

struct mcv_node *mcv_binary(struct mcv_graph *g, enum mcv_op op, struct mcv_node *a, struct mcv_node *b)
{
    return mcv_apply(g, op, (struct mcv_node *[3]){a, b, b});
}

struct mcv_node *mcv_choose(struct mcv_graph *g, struct mcv_node *test, struct mcv_node *yes, struct mcv_node *no)
{
    return mcv_apply(g, MCV_OP_CHOOSE, (struct mcv_node *[]){test, yes, no});
}

struct mcv_node *mcv_require(struct mcv_graph *g, struct mcv_node *a, struct mcv_node *test, const char *message)
{
    struct mcv_node *operands[] = {a, test};
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_REQUIRE, .length = mcv_common_length(g, operands, 2),
                                               .detail = message, .operand_count = 2, .operands = operands});
}

struct mcv_node *mcv_vector_op(struct mcv_graph *g, enum mcv_op op, size_t length, struct mcv_node *a,
                               struct mcv_node *b)
{
    return mcv_node_make(g, &(struct mcv_node){op, .length = length, .operand_count = b ? 2 : 1,
                                               .operands = (struct mcv_node *[]){a, b}});
}

struct mcv_node *mcv_reduce(struct mcv_graph *g, enum mcv_op op, struct mcv_node *a)
{
    return mcv_vector_op(g, op, 1, a, NULL);
}

struct mcv_node *mcv_spread(struct mcv_graph *g, struct mcv_node *a, size_t length)
{
    return a->length == length ? a : mcv_vector_op(g, MCV_OP_SPREAD, length, a, NULL);
}

struct mcv_node *mcv_slice(struct mcv_graph *g, struct mcv_node *a, size_t offset, size_t length)
{
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_SLICE, 0, length, offset, .operand_count = 1, .operands = &a});
}

struct mcv_node *mcv_gather(struct mcv_graph *g, struct mcv_node *a, struct mcv_node *index)
{
    return mcv_vector_op(g, MCV_OP_GATHER, index->length, a, index);
}

struct mcv_node *mcv_join(struct mcv_graph *g, struct mcv_node **pieces, const size_t *offsets, size_t count,
                          size_t length)
{
    if (!offsets) {
        size_t *running = mcv_graph_alloc(g, count, sizeof *running);
        if (!running)
            return &g->broken;
        length = 0;
        for (size_t k = 0; k < count; k++) {
            running[k] = length;
            length += pieces[k]->length;
        }
        offsets = running;
    }
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_JOIN, .length = length, .detail = offsets, .operand_count = count,
                                               .operands = pieces});
}

struct mcv_node *mcv_shift(struct mcv_graph *g, struct mcv_node *first, struct mcv_node *a)
{
    return a->length == 1 ? first
                          : mcv_join(g, (struct mcv_node *[]){first, mcv_slice(g, a, 0, a->length - 1)}, NULL, 2, 0);
}

struct mcv_node *mcv_cumsum(struct mcv_graph *g, struct mcv_node *a)
{
    return mcv_vector_op(g, MCV_OP_RECUR, a->length, mcv_number(g, 1), a);
}
