/* Walking the graph, without recursion: a long scan makes it very deep. */
#pragma once
#include "lang/graph.h"

/* Operands come before their users, in an order that depends on the roots alone. Release `nodes` with free(). */
struct mcv_schedule {
    struct mcv_node **nodes;
    size_t count, capacity;
};

/* Lists the roots and what they need, and sets each one's `slot` to its place. It lists, but does not look inside,
 * nodes that have none of the given uses. NULL roots are passed over. Empty after a failure. */
struct mcv_schedule mcv_schedule(struct mcv_graph *g, struct mcv_node *const *roots, size_t count, unsigned uses);

/* Replaces each root by the same formula of the placeholders' `replacement`, where they have one. */
void mcv_substitute(struct mcv_graph *g, struct mcv_node **roots, size_t count);
struct mcv_node *mcv_substituted(struct mcv_graph *g, struct mcv_node *root);
