/* Finding the top of the hill that a point is on: the reals by the gradient, in turn with each integer by itself. */
#pragma once
#include "sample/metric.h"
#include "sample/target.h"

struct mcv_climber {
    struct mcv_target *target;
    double *scratch;
    const struct mcv_metric *shape;
};

int mcv_climber_init(struct mcv_climber *climber, struct mcv_target *target, struct mcv_pool *pool,
                     struct mcv_error *err) MCV_MUST_USE;
/* Climbs until the log density gains less than `tolerance`, or for about `limit` steps. `shape`, a guess at the hill's,
 * may be NULL. */
void mcv_climb(struct mcv_climber *climber, struct mcv_point *point, const struct mcv_metric *shape, double tolerance,
               size_t limit);
