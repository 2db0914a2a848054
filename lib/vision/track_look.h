/* What one object looks like, and where a frame looks like it: the tracker's likelihood. */
#pragma once
#include "base/random.h"
#include "vision/track_patch.h"

enum { MCV_MAX_SIGHTINGS = 8 };

/* The best of the places where the match has a peak, best first. Starts zeroed. */
struct mcv_sightings {
    struct mcv_sighting {
        double x, y, score;
    } items[MCV_MAX_SIGHTINGS];
    int count;
};

struct mcv_look;

/* It must learn once before anything else. */
struct mcv_look *mcv_look_new(double width, double height, struct mcv_error *err) MCV_MUST_USE;
void mcv_look_free(struct mcv_look *look);

/* The object is in the box. `rate`, up to 1, says how far to trust that. */
int mcv_look_learn(struct mcv_look *look, const struct mcv_image *frame, struct mcv_box box, double rate,
                   struct mcv_rng *rng, struct mcv_error *err) MCV_MUST_USE;

/* The centres that a search around this box covers. */
struct mcv_box mcv_look_reach(const struct mcv_look *look, struct mcv_box box);
/* Adds what is found around the box, at its size. */
int mcv_look_search(struct mcv_look *look, const struct mcv_image *frame, struct mcv_box box,
                    struct mcv_sightings *sightings, struct mcv_error *err) MCV_MUST_USE;
/* The score at the peak within a cell of the box, by the template alone. Follows a search of the same frame. */
int mcv_look_probe(struct mcv_look *look, const struct mcv_image *frame, struct mcv_box box, double *score,
                   struct mcv_error *err) MCV_MUST_USE;
