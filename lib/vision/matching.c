/* The Hungarian method for the heaviest matching, where a link weighs PAIR less its distance. Every node has a price of
 * 0 or more. A link's two prices cover its weight, exactly so in a pair, and a node without a partner is free of
 * charge. A change breaks that last rule at one node, where `settle` mends it. */
#include "vision/matching.h"

#include <stdlib.h>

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

/* Detections are the first nodes, and drawn pixels the rest. Node NONE is there too, at a price of 0.
 * Searches are short and their branches cannot be foreseen, so the loops are written without any. */
struct mcv_matching {
    int detections;
    struct node *nodes;
    struct arc *arcs;
    int32_t *touched, *unsettled;
    struct arc *shorter; /* those of one node's arcs that improve on a path */
    struct mcv_pool pool;
};

struct search {
    size_t touched; /* how many nodes it has reached */
    int64_t limit;  /* the slack of the best ending found */
    int32_t end;
};

void mcv_matching_free(struct mcv_matching *matching)
{
    if (matching)
        mcv_pool_release(&matching->pool);
    free(matching);
}

static void link_nodes(struct mcv_matching *matching, int total, const struct mcv_link *links, size_t count)
{
    struct node *nodes = matching->nodes, *drawn = nodes + matching->detections;
    for (int i = NONE; i <= total; i++)
        nodes[i] = (struct node){i > NONE && i < matching->detections ? ABSENT : 0, INT64_MAX, NONE};
    for (size_t i = 0; i < count; i++) {
        nodes[links[i].detection].first++;
        drawn[links[i].drawn].first++;
    }
    for (int i = 1; i <= total; i++)
        nodes[i].first += nodes[i - 1].first;
    for (size_t i = 0; i < count; i++) {
        const struct mcv_link *link = &links[i];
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
    size_t total = (size_t)detections + drawn;
    struct mcv_pool *pool = &matching->pool;
    if (!(matching->nodes = mcv_pool_adopt(pool, mcv_alloc_raw(total + 2, sizeof(struct node), err), err)) ||
        !(matching->arcs = mcv_pool_adopt(pool, mcv_alloc_raw(2 * count + total, sizeof(struct arc), err), err)) ||
        !(matching->touched = mcv_pool_adopt(pool, mcv_alloc_raw(2 * total, sizeof(int32_t), err), err))) {
        mcv_matching_free(matching);
        return NULL;
    }
    matching->nodes++;
    matching->shorter = matching->arcs + 2 * count;
    matching->unsettled = matching->touched + total;
    link_nodes(matching, (int)total, links, count);
    return matching;
}

int mcv_matching_partner(const struct mcv_matching *matching, int drawn)
{
    return matching->nodes[matching->detections + drawn].partner;
}

/* A path may end at a node without a partner, or at one whose partner's price would fall to 0. */
static inline void explore(const struct mcv_matching *matching, struct search *search, int32_t from, int64_t reach)
{
    struct node *nodes = matching->nodes;
    const int64_t base = reach + nodes[from].price - PAIR;
    const struct arc *end = matching->arcs + nodes[from + 1].first;
    struct arc *shorter = matching->shorter;
    for (const struct arc *arc = matching->arcs + nodes[from].first; arc < end; arc++) {
        const struct node *node = &nodes[arc->to];
        *shorter = *arc;
        shorter += base + node->price + arc->distance < MCV_MIN(search->limit, node->reach);
    }
    for (const struct arc *arc = matching->shorter; arc < shorter; arc++) {
        struct node *node = &nodes[arc->to];
        matching->touched[search->touched] = arc->to;
        search->touched += node->reach == INT64_MAX;
        node->reach = base + node->price + arc->distance;
        node->via = from;
        int64_t ending = node->reach + nodes[node->partner].price;
        search->end ^= (search->end ^ arc->to) & -(ending < search->limit);
        search->limit = MCV_MIN(search->limit, ending);
    }
}

/* Brings the nearest of the touched nodes from number `done` on to that place, if it is within the limit. They are too
 * few to be worth a heap. */
static inline bool take_nearest(const struct mcv_matching *matching, const struct search *search, size_t done)
{
    int32_t *touched = matching->touched;
    int64_t least = search->limit;
    size_t nearest = done;
    for (size_t i = done; i < search->touched; i++) {
        int64_t reach = matching->nodes[touched[i]].reach;
        nearest ^= (nearest ^ i) & -(size_t)(reach < least);
        least = MCV_MIN(least, reach);
    }
    if (least == search->limit)
        return false;
    int32_t node = touched[nearest];
    touched[nearest] = touched[done];
    touched[done] = node;
    return true;
}

static void settle(const struct mcv_matching *matching, int32_t start)
{
    struct node *nodes = matching->nodes;
    struct search search = {0, nodes[start].price, NONE};
    size_t done = 0;
    int64_t reach = 0;
    for (int32_t from = start;; done++) {
        explore(matching, &search, from, reach);
        if (!take_nearest(matching, &search, done))
            break;
        from = nodes[matching->touched[done]].partner;
        reach = nodes[matching->touched[done]].reach;
    }
    nodes[start].price -= search.limit;
    for (size_t i = 0; i < search.touched; i++) {
        struct node *node = &nodes[matching->touched[i]];
        int64_t rise = search.limit - MCV_MIN(node->reach, search.limit);
        node->price += rise;
        nodes[node->partner].price -= rise;
        node->reach = INT64_MAX;
    }
    nodes[nodes[search.end].partner].partner = NONE;
    for (int32_t node = search.end, next; node != NONE; node = next) {
        int32_t via = nodes[node].partner = nodes[node].via;
        next = nodes[via].partner;
        nodes[via].partner = node;
    }
}

static int64_t entry_price(const struct mcv_matching *matching, const struct node *node)
{
    int64_t least = PAIR;
    for (const struct arc *arc = matching->arcs + node->first; arc < matching->arcs + node[1].first; arc++)
        least = MCV_MIN(least, arc->distance + matching->nodes[arc->to].price);
    return PAIR - least;
}

/* All leave and enter before any search, since a newcomer most often takes the place of one that left. */
void mcv_matching_change(struct mcv_matching *matching, const int32_t *detections, size_t going, size_t coming)
{
    struct node *nodes = matching->nodes;
    int32_t *unsettled = matching->unsettled;
    for (const int32_t *next = detections + going; next < detections + going + coming; next++) {
        *unsettled = *next;
        unsettled += (nodes[*next].price = entry_price(matching, &nodes[*next])) > 0;
    }
    for (const int32_t *next = detections; next < detections + going; next++) {
        struct node *node = &nodes[*next];
        *unsettled = node->partner;
        unsettled += node->partner != NONE;
        nodes[node->partner].partner = NONE;
        node->partner = NONE;
        node->price = ABSENT;
    }
    for (const int32_t *next = matching->unsettled; next < unsettled; next++)
        if (nodes[*next].partner == NONE && nodes[*next].price)
            settle(matching, *next);
}
