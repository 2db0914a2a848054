/* The colours of an object and of its surroundings, which outlast changes of shape (as in Bertinetto, Valmadre,
 * Golodetz, Miksik and Torr's Staple, 2016). */
#pragma once
#include "vision/track_patch.h"

/* Starts zeroed. */
struct mcv_colour_model {
    float object[MCV_COLOUR_BINS], surroundings[MCV_COLOUR_BINS];
    float belonging[MCV_COLOUR_BINS]; /* the chance that a pixel is the object's */
};

/* The object covers `object` cells in the middle of the patch. The first lesson has a rate of 1. */
void mcv_colour_learn(struct mcv_colour_model *model, const struct mcv_patch *patch, struct mcv_grid object,
                      float rate);

/* The mean over a cell's pixels. Those outside the frame have none. */
float mcv_colour_belonging(const struct mcv_colour_model *model, const struct mcv_patch *patch, int x, int y);

/* Adds, at every place where `object` cells lie within the patch, `weight` times how far they belong more than the
 * patch as a whole. `sums` is space for a float at each corner of a cell. */
void mcv_colour_score(const struct mcv_colour_model *model, const struct mcv_patch *patch, struct mcv_grid object,
                      float weight, float *sums, float *scores);
