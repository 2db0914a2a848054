/* Regions are flooded between the lines that many drew, and then all grow until they meet, along those lines. */
#include "vision/net_regions.h"

#include <stdlib.h>
#include <string.h>

enum { NUMBERS = 64, SLIVER = NUMBERS, LEAST_PIXELS = 60, WALL = 90 /* of 255 drawings */ };

struct flood {
    const struct mcv_example *example;
    uint8_t *regions;
    size_t *queue, end;
};

/* Spreads from the queue's pixels after `first`, to pixels without a region that fewer than `wall` drawings pass. */
static void spread(struct flood *flood, size_t first, int wall)
{
    const size_t width = flood->example->picture.width, pixels = width * flood->example->picture.height;
    for (size_t next = first; next < flood->end; next++) {
        const size_t at = flood->queue[next], x = at % width;
        const size_t beside[] = {x ? at - 1 : at, x + 1 < width ? at + 1 : at, at >= width ? at - width : at,
                                 at + width < pixels ? at + width : at};
        for (size_t i = 0; i < MCV_COUNT(beside); i++)
            if (flood->regions[beside[i]] >= NUMBERS && flood->example->nearby[beside[i]] < wall) {
                flood->regions[beside[i]] = flood->regions[at];
                flood->queue[flood->end++] = beside[i];
            }
    }
}

const uint8_t *mcv_net_regions(const struct mcv_example *example, struct mcv_pool *pool, struct mcv_error *err)
{
    const size_t pixels = (size_t)example->picture.width * example->picture.height;
    struct flood flood = {example, mcv_pool_alloc(pool, pixels, 1, err)};
    if (!flood.regions || !(flood.queue = mcv_alloc_raw(pixels, sizeof *flood.queue, err)))
        return NULL;
    memset(flood.regions, MCV_UNLABELLED, pixels);
    for (size_t seed = 0, count = 0; seed < pixels; seed++) {
        if (flood.regions[seed] != MCV_UNLABELLED || example->nearby[seed] >= WALL)
            continue;
        const size_t first = flood.end;
        flood.regions[flood.queue[flood.end++] = seed] = count % NUMBERS;
        spread(&flood, first, WALL);
        if (flood.end - first >= LEAST_PIXELS)
            count++;
        else
            while (flood.end > first)
                flood.regions[flood.queue[--flood.end]] = SLIVER;
    }
    spread(&flood, 0, UINT8_MAX + 1);
    free(flood.queue);
    return flood.regions;
}
