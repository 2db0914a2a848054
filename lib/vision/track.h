/* Following one object from frame to frame. Frames have 8-bit samples and no palette. */
#pragma once
#include "vision/track_cloud.h"

struct mcv_track {
    struct mcv_box box;
    double confidence; /* from 0 to 1, that the box is on the object */
    struct mcv_cloud cloud;
    /* The last frame in which it was plainly seen, or NULL if that is long ago. The caller keeps it, unchanged. */
    const struct mcv_image *witness;
    struct mcv_track_state *state;
};

/* `id` picks the random stream. Release it also after a failure. */
int mcv_track_start(struct mcv_track *track, const struct mcv_image *frame, struct mcv_box box, size_t particles,
                    uint64_t seed, uint64_t id, struct mcv_error *err) MCV_MUST_USE;
/* Where the other objects that are in view are expected. */
struct mcv_rivals {
    const struct mcv_box *boxes;
    size_t count;
    const struct mcv_box *own; /* the one to pass over, or NULL */
};

int mcv_track_follow(struct mcv_track *track, const struct mcv_image *frame, struct mcv_rivals rivals,
                     struct mcv_error *err) MCV_MUST_USE;
/* Its box in the next frame, if it keeps going. */
struct mcv_box mcv_track_expect(const struct mcv_track *track);
/* Accepts a zeroed one. */
void mcv_track_release(struct mcv_track *track);
