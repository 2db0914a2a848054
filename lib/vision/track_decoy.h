/* Look-alikes of an object that is out of sight. What was already somewhere else while the object was in view cannot be
 * the object, however well it matches, so it is followed in order to be passed over. */
#pragma once
#include "vision/track_look.h"

enum { MCV_MAX_DECOYS = 16 };

/* Starts zeroed. */
struct mcv_decoys {
    struct mcv_decoy {
        struct mcv_sighting last;
        double vx, vy;
        uint64_t unseen;     /* frames since `last` */
    } items[MCV_MAX_DECOYS]; /* the best matches first */
    int count;
};

/* Where it is expected in the current frame. */
struct mcv_sighting mcv_decoy_place(const struct mcv_decoy *decoy);

/* `size` is the object's, in pixels. */

/* Adds one that was seen so many frames ago, unless it is known or all that there is room for match better. */
void mcv_decoys_add(struct mcv_decoys *decoys, struct mcv_sighting seen, uint64_t frames_ago, double size);
/* Takes out of the current frame's sightings those that are of decoys. */
void mcv_decoys_claim(struct mcv_decoys *decoys, struct mcv_sightings *seen, double size);
/* Moves on by a frame, and forgets those that have not been seen for long. */
void mcv_decoys_age(struct mcv_decoys *decoys);
