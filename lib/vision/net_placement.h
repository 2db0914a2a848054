/* Where a training crop lies on its picture. */
#pragma once
#include <math.h>

#include "vision/net_plan.h"

/* Pixel (x, y) of a crop shows the point origin + x across + y down of a picture, whose pixels have whole coordinates.
 */
struct mcv_placement {
    const struct mcv_example *example;
    float step; /* the mean length of across and down */
    float origin[2], across[2], down[2];
};

/* At random, as the plan allows, and such that the crop holds the picture's pixel (x, y). */
struct mcv_placement mcv_place_crop(const struct mcv_net_plan *plan, const struct mcv_example *example, uint32_t x,
                                    uint32_t y, struct mcv_rng *rng);

static inline float mcv_place_along(const struct mcv_placement *p, int axis, int x, int y)
{
    return p->origin[axis] + (float)y * p->down[axis] + (float)x * p->across[axis];
}

/* A point among four pixels of a picture. */
struct mcv_spot {
    size_t pixel, right, below; /* the top left one, and the steps to the others */
    float x, y;                 /* from 0 to 1 */
};

/* Beyond its border, a picture goes on as its reflection. */
static inline float mcv_reflect_place(float at, int size)
{
    const float last = (float)(size - 1);
    if (at >= 0 && at <= last)
        return at;
    if (size == 1)
        return 0;
    const float periods = fabsf(at) / (2 * last);
    return last - fabsf(2 * last * (periods - (float)(int)periods) - last);
}

static inline bool mcv_is_reflection(const struct mcv_placement *p, int x, int y)
{
    const float u = mcv_place_along(p, 0, x, y), v = mcv_place_along(p, 1, x, y);
    return u < 0 || v < 0 || u > (float)(p->example->picture.width - 1) || v > (float)(p->example->picture.height - 1);
}

static inline struct mcv_spot mcv_spot_at(const struct mcv_placement *p, int x, int y)
{
    const int width = p->example->picture.width, height = p->example->picture.height;
    const float u = mcv_reflect_place(mcv_place_along(p, 0, x, y), width);
    const float v = mcv_reflect_place(mcv_place_along(p, 1, x, y), height);
    const int left = (int)u, top = (int)v;
    return (struct mcv_spot){(size_t)top * width + left, left + 1 < width, top + 1 < height ? width : 0,
                             u - (float)left, v - (float)top};
}

static inline size_t mcv_nearest_pixel(struct mcv_spot spot)
{
    return spot.pixel + (spot.x > 0.5F) * spot.right + (spot.y > 0.5F) * spot.below;
}
