/* The Hungarian method for the heaviest matching, where a link weighs PAIR less its distance. Every node has a price of
 * 0 or more. A link's two prices cover its weight, exactly so in a pair, and a node without a partner is free of
 * charge. A change breaks that last rule at one node, where `settle` mends it. */
#include "vision/matching.h"

#include <stdlib.h>
#include <string.h>

#include "base/heap.h"

#define PAIR (INT64_C(1) << 48)
#define ABSENT (4 * PAIR) /* a price at which no link is ever worth using */

enum { NONE = -1 };

struct node {
    int64_t price;
    int64_t reach; /* in a search, the least slack of a path to it so far */
    int32_t partner, via;
    size_t first; /* its links, up to the next node's */
};

struct arc {
    int32_t to, distance;
};

/* Detections are the first nodes, and drawn pixels the rest. */
struct mcv_matching {
    int detections;
    struct node *nodes;
    struct arc *arcs;
    struct mcv_heap heap; /* of nodes, by reach */
    int32_t *touched, *unsettled;
    size_t touched_count;
    int64_t limit; /* the slack of the best ending found */
    int32_t end;
};

void mcv_matching_free(struct mcv_matching *matching)
{
    if (!matching)
        return;
    free(matching->nodes);
    free(matching->arcs);
    free(matching->heap.entries);
    free(matching->touched);
    free(matching->unsettled);
    free(matching);
}

static void link_nodes(struct mcv_matching *matching, int total, const struct mcv_link *links, size_t count)
{
    struct node *nodes = matching->nodes, *drawn = nodes + matching->detections;
    for (int i = 0; i <= total; i++)
        nodes[i] = (struct node){i < matching->detections ? ABSENT : 0, INT64_MAX, NONE};
    for (size_t i = 0; i < count; i++) {
        nodes[links[i].detection].first++;
        drawn[links[i].drawn].first++;
    }
    for (int i = 1; i <= total; i++)
        nodes[i].first += nodes[i - 1].first;
    for (const struct mcv_link *link = links; link < links + count; link++) {
        matching->arcs[--nodes[link->detection].first] =
            (struct arc){matching->detections + link->drawn, link->distance};
        matching->arcs[--drawn[link->drawn].first] = (struct arc){link->detection, link->distance};
    }
}

struct mcv_matching *mcv_matching_new(int detections, int drawn, const struct mcv_link *links, size_t count,
                                      struct mcv_error *err)
{
    struct mcv_matching *matching = mcv_alloc(1, sizeof *matching, err);
    if (!matching)
        return NULL;
    matching->detections = detections;
    matching->nodes = mcv_alloc_raw(detections + drawn + 1, sizeof *matching->nodes, err);
    matching->arcs = mcv_alloc_raw(2 * count, sizeof *matching->arcs, err);
    matching->heap.entries = mcv_alloc_raw(count, sizeof *matching->heap.entries, err);
    matching->touched = mcv_alloc_raw(detections + drawn, sizeof *matching->touched, err);
    matching->unsettled = mcv_alloc_raw(detections, sizeof *matching->unsettled, err);
    if (matching->nodes && matching->arcs && matching->heap.entries && matching->touched && matching->unsettled) {
        link_nodes(matching, detections + drawn, links, count);
        return matching;
    }
    mcv_matching_free(matching);
    return NULL;
}

int mcv_matching_partner(const struct mcv_matching *matching, int drawn)
{
    return matching->nodes[matching->detections + drawn].partner;
}

/* A path may end at a node without a partner, or at one whose partner's price would fall to 0. */
static void explore(struct mcv_matching *matching, int32_t from, int64_t reach)
{
    struct node *nodes = matching->nodes;
    int64_t base = reach + nodes[from].price - PAIR;
    const struct arc *end = matching->arcs + nodes[from + 1].first;
    for (const struct arc *arc = matching->arcs + nodes[from].first; arc < end; arc++) {
        struct node *node = &nodes[arc->to];
        int64_t slack = base + node->price + arc->distance;
        if (slack >= MCV_MIN(matching->limit, node->reach))
            continue;
        if (node->reach == INT64_MAX)
            matching->touched[matching->touched_count++] = arc->to;
        node->reach = slack;
        node->via = from;
        int64_t ending = slack + (node->partner == NONE ? 0 : nodes[node->partner].price);
        if (ending < matching->limit) {
            matching->limit = ending;
            matching->end = arc->to;
        }
        if (slack < matching->limit)
            mcv_heap_push(&matching->heap, slack, arc->to);
    }
}

static void settle(struct mcv_matching *matching, int32_t start)
{
    struct node *nodes = matching->nodes;
    matching->limit = nodes[start].price;
    matching->end = NONE;
    matching->heap.count = matching->touched_count = 0;
    explore(matching, start, 0);
    while (matching->heap.count && matching->heap.entries->key < matching->limit) {
        struct mcv_heap_entry next = mcv_heap_pop(&matching->heap);
        const struct node *node = &nodes[next.item];
        if (next.key == node->reach)
            explore(matching, node->partner, node->reach);
    }
    nodes[start].price -= matching->limit;
    for (size_t i = 0; i < matching->touched_count; i++) {
        struct node *node = &nodes[matching->touched[i]];
        if (node->reach < matching->limit) {
            node->price += matching->limit - node->reach;
            nodes[node->partner].price -= matching->limit - node->reach;
        }
        node->reach = INT64_MAX;
    }
    if (matching->end != NONE && nodes[matching->end].partner != NONE)
        nodes[nodes[matching->end].partner].partner = NONE;
    for (int32_t node = matching->end, next; node != NONE; node = next) {
        int32_t via = nodes[node].partner = nodes[node].via;
        next = nodes[via].partner;
        nodes[via].partner = node;
    }
}

static void enter(struct mcv_matching *matching, struct node *node)
{
    node->price = 0;
    for (const struct arc *arc = matching->arcs + node->first; arc < matching->arcs + node[1].first; arc++)
        node->price = MCV_MAX(node->price, PAIR - arc->distance - matching->nodes[arc->to].price);
}

/* All leave and enter before any search, since a newcomer most often takes the place of one that left. */
void mcv_matching_toggle(struct mcv_matching *matching, const int32_t *detections, size_t count)
{
    struct node *nodes = matching->nodes;
    int32_t *entered = matching->unsettled, *widowed = entered + count, *end = widowed;
    for (size_t i = 0; i < count; i++) {
        struct node *node = &nodes[detections[i]];
        if (node->price == ABSENT) {
            enter(matching, node);
            *entered++ = detections[i];
            continue;
        }
        if (node->partner != NONE)
            nodes[ *--widowed = node->partner].partner = NONE;
        node->price = ABSENT;
        node->partner = NONE;
    }
    memmove(entered, widowed, (end - widowed) * sizeof *entered);
    for (const int32_t *next = matching->unsettled; next < entered + (end - widowed); next++)
        if (nodes[*next].partner == NONE && nodes[*next].price)
            settle(matching, *next);
}
