/* What integration samples from: a mixture of maps from the unit cube, each a VEGAS grid (Lepage 1978) in axes that
 * may be turned. A point is weighed against the whole mixture by the power heuristic (Veach and Guibas 1995). */
#pragma once
#include "base/memory.h"
#include "base/random.h"
#include "sample/cubature_kernel.h"

enum { MCV_MAX_PATCHES = 32, MCV_MAX_TURNED = 64, MCV_MAX_HALVINGS = 6, MCV_MAX_BINS = 1024 };
/* Fitting takes 50 kB a dimension. */
enum { MCV_MAX_ADAPTED = 20000 };

struct mcv_region {
    size_t size;
    const double *low, *high;
};

/* A harmless value of coordinate i: inside, and unlike the others. */
double mcv_region_inside(const struct mcv_region *region, size_t i);

/* The two end bins of a tailed axis are mostly wasted, which adds up over many axes. */
static inline size_t mcv_bins(size_t dimensions)
{
    return dimensions > MCV_MAX_ADAPTED ? 1 : dimensions > 8 ? MCV_MAX_BINS : MCV_MAX_BINS / 4;
}

enum mcv_patch_kind {
    MCV_UPRIGHT,
    MCV_TURNED,
    MCV_ROUND, /* turned, and drawn as a radius, which the first axis maps, in a random direction */
    /* From a corner of the region. The first axis maps the sum of the coordinates, and the others share it out, so
     * the sum of positive quantities is one coordinate. It has no inverse, so it is alone in its cover. */
    MCV_CONE,
};

struct mcv_patch {
    struct mcv_axis *axes;
    enum mcv_patch_kind kind;
    double *origin, *matrix, *inverse; /* unless upright: x = origin + matrix * axes, both stored by rows */
    double log_scale;                  /* of the axes and the matrix together */
    double log_mass;
    int halvings; /* it gets 2^-halvings of the points of the heaviest patch */
};

/* Starts zeroed but for its region. */
struct mcv_cover {
    struct mcv_region region;
    struct mcv_pool pool;
    struct mcv_patch patches[MCV_MAX_PATCHES];
    size_t count;
};

/* Adds a patch that is even over finite ranges and has heavy tails over the others. */
struct mcv_patch *mcv_cover_add(struct mcv_cover *cover, struct mcv_error *err) MCV_MUST_USE;
/* Replaces `to`. */
int mcv_cover_copy(struct mcv_cover *to, const struct mcv_cover *from, struct mcv_error *err) MCV_MUST_USE;
/* The greatest log mass of a patch; -inf if there is none. */
double mcv_cover_heaviest(const struct mcv_cover *cover);
/* Sets the halvings from the masses. */
void mcv_cover_balance(struct mcv_cover *cover);
/* Points in all, for each of the heaviest patch's. */
double mcv_cover_shares(const struct mcv_cover *cover);

/* Makes the patch a bell with heavy tails. */
void mcv_patch_place(struct mcv_patch *patch, const struct mcv_region *region, const double *centre, const double *sd);
/* The same along the principal axes of `shape`, which is destroyed: the covariance in units of sd, or its inverse. */
void mcv_patch_turn(struct mcv_patch *patch, size_t size, const double *centre, const double *sd, double *shape,
                    bool inverted);
/* Makes a patch that has just been turned round, with radius 1 at one sd. */
void mcv_patch_round(struct mcv_patch *patch, size_t size);
/* Makes the patch a cone, in which the sum of (x - corner) / units is a bell. A unit is negative where the
 * corner is at the high end. */
void mcv_patch_cone(struct mcv_patch *patch, const struct mcv_region *region, const double *units, double centre,
                    double sd);

/* A block of points. Coordinate i of point k is at [i * lanes + k]. */
struct mcv_block {
    size_t lanes, count; /* both multiples of 8 */
    double *x;
    double *jacobian, *log_jacobian; /* 1 / density is jacobian * exp(log_jacobian) */
    double *scratch;                 /* (size + 4) * lanes */
};

/* Maps `u` through one patch. Points that leave the region are moved into it, with a Jacobian of 0. */
void mcv_cover_map(const struct mcv_cover *cover, size_t which, const double *u, struct mcv_rng *rng,
                   const struct mcv_block *block);
/* Fills `logs` with minus the log density of one patch at the block's points. Changes the block's Jacobian. */
void mcv_patch_log_spacing(const struct mcv_patch *patch, size_t size, const struct mcv_block *block, double *logs);
