/* Searching a density for its modes, by climbing from many starts. */
#pragma once
#include "sample/climb.h"

enum { MCV_MAX_MODES = 128 };

struct mcv_mode {
    struct mcv_point top;
    struct mcv_metric shape;
    double log_mass; /* by Laplace's approximation, without its factors of sqrt(2 pi) */
    bool of_term;    /* it is the shape of one term of a mixture, which may have no peak of its own */
    bool isolated;   /* a peak, and not a point on a ridge, a plateau or an endless slope */
};

/* Starts zeroed. */
struct mcv_modes {
    struct mcv_mode items[MCV_MAX_MODES + 1];
    size_t count;
    bool overflowed; /* there were more modes of some weight than fit */
    struct mcv_pool pool;
};

/* `start` has positive density. `effort` scales the number of climbs, and is 1 by default. */
int mcv_modes_search(struct mcv_modes *modes, struct mcv_target *target, const struct mcv_point *start, double effort,
                     struct mcv_rng *rng, struct mcv_error *err) MCV_MUST_USE;
void mcv_modes_release(struct mcv_modes *modes);

/* Climbs from the point, and returns the mode that it reaches: one of `known`, or else one added to `found`.
 * Returns NULL on failure. */
const struct mcv_mode *mcv_modes_locate(const struct mcv_modes *known, struct mcv_modes *found,
                                        struct mcv_target *target, const struct mcv_point *point, struct mcv_rng *rng,
                                        struct mcv_error *err) MCV_MUST_USE;

/* How far below the heaviest a mode's log mass may be and still matter, allowing for the error of the estimates. */
static inline double mcv_modes_margin(const struct mcv_target *target)
{
    return 10 + target->size / 4.0;
}

/* modes_shape.c: fits the shape and mass of the hill around `top`, and may move that higher. While the target is
 * set to one term, the shape is that term's. */
int mcv_mode_measure(struct mcv_mode *mode, struct mcv_climber *climber, struct mcv_rng *rng,
                     struct mcv_error *err) MCV_MUST_USE;
