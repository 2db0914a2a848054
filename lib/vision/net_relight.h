/* Random changes of light and camera, for training. */
#pragma once
#include <stdbool.h>

#include "base/random.h"

/* Red, green and blue from 0 to 1, and a spare. */
typedef float mcv_colour __attribute__((vector_size(16)));

struct mcv_crop_colours {
    mcv_colour *pixels;
    int width, height;
};

/* Uniform between -reach and reach. */
static inline double mcv_rng_within(struct mcv_rng *rng, double reach)
{
    return reach * (2 * mcv_rng_uniform(rng) - 1);
}

/* Exposure, contrast and tint; and now and then dusk, grey, noise or heavy compression. */
void mcv_relight_photograph(const struct mcv_crop_colours *crop, bool grey, struct mcv_rng *rng);
/* Brightness, contrast and noise, all small beside `sd`, the spread of the data's samples round their `mean`. */
void mcv_relight_slightly(const struct mcv_crop_colours *crop, float mean, float sd, struct mcv_rng *rng);
