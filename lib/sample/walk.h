/* Random-walk Metropolis steps, for what a gradient cannot guide. */
#pragma once
#include <math.h>

#include "sample/metric.h"
#include "sample/target.h"

/* A step size that is tuned toward a rate of acceptance, by stochastic approximation. The gain falls only when the
 * error changes sign (Kesten 1958), so that a size which is far off is put right quickly. */
struct mcv_tuner {
    double size;
    unsigned turns;
    bool rising;
};

void mcv_tuner_update(struct mcv_tuner *tuner, double acceptance, double wanted);

struct mcv_walk {
    struct mcv_target *target;
    struct mcv_rng *rng;
    double coldness; /* the power to which the density is raised */
    bool tuning;

    const bool *singly, *jointly; /* the coordinates that take steps of their own, and that take part in joint ones */
    size_t joint_steps;           /* in a sweep */
    struct mcv_tuner *tuners, joint_tuner;
    struct mcv_metric spread; /* shapes the joint steps */
    double *trial;

    /* Counts may span powers of ten, as the size of a population does, so more joint steps multiply them. */
    bool scales_counts;
    struct mcv_metric log_spread;
    struct mcv_tuner log_tuner;
};

/* The caller sets `singly` and `jointly`. Release the walk even after a failure. */
int mcv_walk_init(struct mcv_walk *walk, struct mcv_target *target, struct mcv_rng *rng, struct mcv_pool *pool,
                  struct mcv_error *err) MCV_MUST_USE;
/* Takes the joint steps, and the sizes of single ones, from the shape of a mode. */
int mcv_walk_reshape(struct mcv_walk *walk, const struct mcv_metric *shape, struct mcv_error *err) MCV_MUST_USE;
void mcv_walk_sweep(struct mcv_walk *walk, struct mcv_point *point);
void mcv_walk_release(struct mcv_walk *walk);

/* An integer with a least value, and many above it. */
static inline bool mcv_is_count(const struct mcv_coordinate *coordinate)
{
    return coordinate->integer && isfinite(coordinate->low) && coordinate->high - coordinate->low > 200;
}

/* Puts a point in the coordinates of `log_spread`. */
void mcv_walk_take_logs(const struct mcv_target *target, double *x);
