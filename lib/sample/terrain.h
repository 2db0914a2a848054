/* The lie of log |f| around one point: climbing to a peak, and measuring its widths and slant. */
#pragma once
#include "sample/ascent.h"
#include "sample/sweep.h"

struct mcv_terrain {
    struct mcv_sweep *sweep;
    const struct mcv_region *region;
    struct mcv_machine *machine;
    struct mcv_error *err;
    bool failed; /* a domain error is in `err`, and every height since is -inf */
    bool walled; /* the point last measured is cut off by a region where the integrand is zero */
    struct mcv_ascent ascent;
    double *x, *sd, *shape;       /* the current point, and what was measured there */
    double *z, *start, *gradient; /* scratch */
};

/* Release the terrain even after a failure. */
int mcv_terrain_init(struct mcv_terrain *t, struct mcv_sweep *sweep, struct mcv_error *err) MCV_MUST_USE;
void mcv_terrain_release(struct mcv_terrain *t);

double mcv_terrain_height(struct mcv_terrain *t, const double *x);
/* Moves the current point uphill, and returns its height. */
double mcv_terrain_climb(struct mcv_terrain *t);
/* Sets `sd` and `walled` for the current point, which has this height. */
void mcv_terrain_measure(struct mcv_terrain *t, double height);
/* Fills `shape` with minus the second derivatives, in units of sd. Returns the greatest correlation in them, or NaN if
 * the peak is no bell. */
double mcv_terrain_slant(struct mcv_terrain *t);
/* Centres a round patch on its peak, and tells whether the integrand falls off much as the patch does. */
bool mcv_terrain_fits_round(struct mcv_terrain *t, struct mcv_patch *patch);
