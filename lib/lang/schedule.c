#include "lang/schedule.h"

#include <stdlib.h>

static int append(struct mcv_graph *g, struct mcv_schedule *list, struct mcv_node *node)
{
    if (MCV_RESERVE(list->nodes, list->capacity, list->count + 1, &g->err))
        return -1;
    list->nodes[list->count++] = node;
    return 0;
}

/* While a node is on the stack, its slot counts the operands that have been looked at. */
static void enter(struct mcv_graph *g, struct mcv_schedule *stack, struct mcv_node *node)
{
    if (node && node->visit != g->visit && !append(g, stack, node)) {
        node->visit = g->visit;
        node->slot = 0;
    }
}

struct mcv_schedule mcv_schedule(struct mcv_graph *g, struct mcv_node *const *roots, size_t count, unsigned uses)
{
    struct mcv_schedule order = {0}, stack = {0};
    g->visit++;
    for (size_t i = 0; i < count; i++) {
        enter(g, &stack, roots[i]);
        while (stack.count && !mcv_graph_failed(g)) {
            struct mcv_node *node = stack.nodes[stack.count - 1];
            if (node->uses & uses && node->slot < node->operand_count) {
                enter(g, &stack, node->operands[node->slot++]);
            } else {
                stack.count--;
                node->slot = order.count;
                append(g, &order, node);
            }
        }
    }
    free(stack.nodes);
    if (mcv_graph_failed(g))
        order.count = 0;
    return order;
}

void mcv_substitute(struct mcv_graph *g, struct mcv_node **roots, size_t count)
{
    const char *at = g->at;
    struct mcv_schedule order = mcv_schedule(g, roots, count, MCV_USES_UNKNOWN), operands = {0};
    /* Each entry turns into its node's image. Making nodes leaves the slots alone. */
    for (size_t i = 0; i < order.count && !mcv_graph_failed(g); i++) {
        struct mcv_node *node = order.nodes[i], wanted = *node;
        if (node->replacement)
            order.nodes[i] = node->replacement;
        if (!(node->uses & MCV_USES_UNKNOWN) || !node->operand_count)
            continue;
        operands.count = 0;
        for (size_t k = 0; k < node->operand_count; k++)
            append(g, &operands, order.nodes[node->operands[k]->slot]);
        wanted.operands = operands.nodes;
        g->at = node->at;
        order.nodes[i] = mcv_node_make(g, &wanted);
    }
    for (size_t i = 0; i < count; i++)
        if (roots[i])
            roots[i] = mcv_graph_failed(g) || !order.nodes ? &g->broken : order.nodes[roots[i]->slot];
    g->at = at;
    free(operands.nodes);
    free(order.nodes);
}

struct mcv_node *mcv_substituted(struct mcv_graph *g, struct mcv_node *root)
{
    mcv_substitute(g, &root, 1);
    return root;
}
