/* The particles of one object: where it is, how it moves and how large it is. */
#pragma once
#include "base/random.h"
#include "vision/track_look.h"

struct mcv_track_particle {
    double x, y, vx, vy;
    double size, aspect; /* logarithms, 0 at the start: the width goes by their sum, the height by their difference */
    int sighting;        /* the one that it last took for the object, or -1 */
};

struct mcv_cloud {
    size_t count;
    struct mcv_track_particle *particles; /* of equal weight */
    struct mcv_cloud_space *space;
};

/* What a step assumes. Lengths are in pixels. */
struct mcv_cloud_step {
    double unit;        /* the object's size */
    double jolt;        /* the usual distance between where it is expected and where it is */
    double vagueness;   /* how far a sighting may be from the object */
    double coasting;    /* the part of its velocity that it keeps while unseen */
    double reappearing; /* the density, for each pixel, of its turning up anywhere */
    struct mcv_box frame;
};

/* Release it also after a failure. */
int mcv_cloud_init(struct mcv_cloud *cloud, size_t count, double x, double y, struct mcv_error *err) MCV_MUST_USE;
void mcv_cloud_release(struct mcv_cloud *cloud);

/* Moves on by a frame. Each sighting's score is its log likelihood, against that of the object being unseen.
 * `shares` gets the probability of each sighting, and after the last that of none. */
void mcv_cloud_move(struct mcv_cloud *cloud, const struct mcv_cloud_step *step, const struct mcv_sightings *sightings,
                    double *shares, struct mcv_rng *rng);

/* The log likelihood along one direction, known at three places. Between them it is a parabola, beyond them level. */
struct mcv_profile {
    double least, most; /* what is possible */
    double middle, spacing, values[3];
};

void mcv_cloud_resize(struct mcv_cloud *cloud, const struct mcv_profile *size, const struct mcv_profile *aspect,
                      struct mcv_rng *rng);

/* The mean of the particles that took this sighting, or if none did of all. */
struct mcv_track_particle mcv_cloud_mean(const struct mcv_cloud *cloud, int sighting);
