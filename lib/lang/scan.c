#include "lang/scan.h"

#include <stdlib.h>

#include "lang/formula.h"
#include "lang/schedule.h"

/* slope * prev + rest */
struct line {
    struct mcv_node *slope, *rest;
};

static bool uses_prev(const struct mcv_node *node)
{
    return node->uses & MCV_USES_PREV;
}

/* Its slope is NULL if the node is not linear. */
static struct line line_of(struct mcv_graph *g, struct mcv_node *node, const struct line *lines)
{
    if (!uses_prev(node))
        return (struct line){mcv_number(g, 0), node};
    if (!node->operand_count)
        return (struct line){mcv_number(g, 1), mcv_number(g, 0)};
    struct mcv_node *first = node->operands[0], *last = node->operands[node->operand_count - 1];
    struct line a = lines[first->slot], b = lines[last->slot];
    enum mcv_op op = node->op;
    if (op == MCV_OP_SPREAD)
        return a;
    if (op == MCV_OP_NEG)
        return (struct line){mcv_unary(g, op, a.slope), mcv_unary(g, op, a.rest)};
    if (op == MCV_OP_ADD || op == MCV_OP_SUB)
        return (struct line){mcv_binary(g, op, a.slope, b.slope), mcv_binary(g, op, a.rest, b.rest)};
    if ((op == MCV_OP_MUL || op == MCV_OP_DIV) && !uses_prev(last))
        return (struct line){mcv_binary(g, op, a.slope, last), mcv_binary(g, op, a.rest, last)};
    if (op == MCV_OP_MUL && !uses_prev(first))
        return (struct line){mcv_binary(g, op, first, b.slope), mcv_binary(g, op, first, b.rest)};
    return (struct line){0};
}

static struct mcv_node *as_recurrence(struct mcv_graph *g, struct mcv_node *first, const struct mcv_schedule *body)
{
    struct line *lines = mcv_graph_alloc(g, body->count, sizeof *lines);
    if (!lines)
        return &g->broken;
    for (size_t i = 0; i < body->count; i++) {
        lines[i] = line_of(g, body->nodes[i], lines);
        if (!lines[i].slope)
            return NULL;
    }
    struct line line = lines[body->count - 1];
    size_t length = body->nodes[body->count - 1]->length;
    struct mcv_node *added[] = {first, mcv_slice(g, mcv_spread(g, line.rest, length), 1, length - 1)};
    return mcv_vector_op(g, MCV_OP_RECUR, length, line.slope, mcv_join(g, added, NULL, 2, 0));
}

/* The body at element i. `images` has room for a node for each of its own. */
static struct mcv_node *step(struct mcv_graph *g, const struct mcv_schedule *body, struct mcv_node **images,
                             struct mcv_node *prev, size_t i)
{
    for (size_t k = 0; k < body->count; k++) {
        struct mcv_node *node = body->nodes[k], wanted = *node, *operands[3];
        if (!uses_prev(node)) {
            images[k] = node->length == 1 ? node : mcv_slice(g, node, i, 1);
        } else if (!node->operand_count) {
            images[k] = prev;
        } else {
            for (size_t j = 0; j < node->operand_count; j++)
                operands[j] = images[node->operands[j]->slot];
            wanted.operands = operands;
            wanted.length = 1;
            wanted.offset += mcv_op_is_random(node->op) ? (uint64_t)i << 32 : 0;
            g->at = node->at;
            images[k] = node->op == MCV_OP_SPREAD ? images[node->operands[0]->slot] : mcv_node_make(g, &wanted);
        }
    }
    return images[body->count - 1];
}

static struct mcv_node *unrolled(struct mcv_graph *g, struct mcv_node *first, const struct mcv_schedule *body)
{
    size_t length = body->nodes[body->count - 1]->length;
    if (length * body->count > MCV_MAX_NODES / 4)
        return mcv_graph_fail(g, MCV_BAD_USAGE,
                              "a scan that is not linear in prev is limited to %d operations in all, and this has %zu",
                              MCV_MAX_NODES / 4, length * body->count);
    struct mcv_node **elements = mcv_graph_alloc(g, length + body->count, sizeof *elements);
    if (!elements)
        return &g->broken;
    elements[0] = first;
    for (size_t i = 1; i < length; i++)
        elements[i] = step(g, body, elements + length, elements[i - 1], i);
    return mcv_join(g, elements, NULL, length, 0);
}

struct mcv_node *mcv_scan(struct mcv_graph *g, struct mcv_node *first, struct mcv_node *body)
{
    if (first->length > 1)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "the first element of a scan is one number, not a vector");
    if (body->length == 1)
        return mcv_graph_fail(g, MCV_BAD_USAGE,
                              "the formula of a scan needs a vector to run along, such as 0 * (1..n)");
    struct mcv_schedule order = mcv_schedule(g, &body, 1, MCV_USES_PREV);
    for (size_t i = 0; i < order.count; i++) {
        const struct mcv_node *node = order.nodes[i];
        if (uses_prev(node) && node->operand_count && !mcv_op_is_elementwise(node->op) && node->op != MCV_OP_PIXEL)
            mcv_graph_fail(g, MCV_BAD_USAGE, "prev cannot be used in a vector, an index, a sum or another scan");
    }
    struct mcv_node *result = &g->broken;
    if (order.count && !mcv_graph_failed(g) && !(result = as_recurrence(g, first, &order)))
        result = unrolled(g, first, &order);
    free(order.nodes);
    return result;
}
