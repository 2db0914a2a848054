/* Showing a track on its frame. */
#pragma once
#include "vision/track.h"

/* The particles as dots, the box (dashed at a confidence below a half) and the id. The frame is 8-bit RGB. */
void mcv_track_draw(const struct mcv_track *track, int id, struct mcv_image *frame);
