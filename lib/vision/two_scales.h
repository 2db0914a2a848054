/* Edges sought in a picture and in the same at half size.
 *
 * A score moves by 40% of the gap between the two. With `by_crests` that is the gap between the highest scores within
 * a pixel, so that the half size helps to say how strong a ridge is, but does not blur it. */
#pragma once
#include "vision/tiles.h"

/* As mcv_predict_tiles, for a scorer with one output, a stride of 1 and scratch space for three rows of floats. */
int mcv_predict_two_scales(const struct mcv_scorer *scorer, const struct mcv_image *image,
                           struct mcv_workspace *workspace, mcv_score_sink *sink, void *context,
                           struct mcv_error *err) MCV_MUST_USE;
