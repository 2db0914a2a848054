/* What a net is fed: standardised colours and, for scenes, the height in the image. */
#pragma once
#include "vision/net_graph.h"
#include "vision/picture.h"

/* The input for a point at `y`, in pixels from the top of an image of this height. */
static inline float mcv_net_row_input(float y, int height)
{
    return 2 * y / (float)height - 1;
}

/* Fills a band of the input, perhaps with left and right exchanged. What lies beyond the picture is its reflection, as
 * in training. The picture is read a sample past its end. */
void mcv_net_input_from_picture(const struct mcv_net *net, const struct mcv_picture *picture, bool mirrored,
                                const struct mcv_tensor *input);
