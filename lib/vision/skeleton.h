/* Paring a set of pixels down to lines one pixel wide (Guo and Hall, 1989). */
#pragma once
#include <stdint.h>

#include "base/memory.h"

struct mcv_skeleton {
    uint8_t *cells; /* 1 for a pixel of the set, in an image with an empty border */
    ptrdiff_t pitch;
    size_t size;
    int border;
    uint32_t *places; /* of the pixels in the set */
    size_t count, capacity;
    uint8_t removable[256]; /* by the eight neighbours: a bit for each of the two alternating passes */
};

/* `skeleton` starts zeroed. The border is at least 1. */
int mcv_skeleton_start(struct mcv_skeleton *skeleton, int width, int height, int border,
                       struct mcv_error *err) MCV_MUST_USE;
void mcv_skeleton_release(struct mcv_skeleton *skeleton);

static inline uint32_t mcv_skeleton_place(const struct mcv_skeleton *skeleton, int x, int y)
{
    return (y + skeleton->border) * skeleton->pitch + x + skeleton->border;
}

/* The pixel is not yet in the set. */
static inline int mcv_skeleton_add(struct mcv_skeleton *skeleton, uint32_t place, struct mcv_error *err)
{
    if (skeleton->count == skeleton->capacity &&
        MCV_RESERVE(skeleton->places, skeleton->capacity, skeleton->count + 1, err))
        return -1;
    skeleton->cells[skeleton->places[skeleton->count++] = place] = 1;
    return 0;
}

void mcv_skeleton_pare(struct mcv_skeleton *skeleton);
void mcv_skeleton_clear(struct mcv_skeleton *skeleton);
