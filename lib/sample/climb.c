#include "sample/climb.h"

#include <math.h>

#include "sample/ascent.h"

enum { MOST_ROUNDS = 6 };

static double height(void *context, const double *x, double *gradient)
{
    return mcv_target_gradient(((struct mcv_climber *)context)->target, x, gradient);
}

static void precondition(void *context, double *v)
{
    const struct mcv_climber *climber = context;
    mcv_metric_apply_transpose(climber->shape, v);
    mcv_metric_apply(climber->shape, v);
}

int mcv_climber_init(struct mcv_climber *climber, struct mcv_target *target, struct mcv_pool *pool,
                     struct mcv_error *err)
{
    *climber = (struct mcv_climber){target, mcv_target_vectors(target, MCV_ASCENT_VECTORS, pool, err)};
    return climber->scratch ? 0 : -1;
}

/* Strides double while they gain, and halve when they do not. Returns whether the integer moved. */
static bool climb_integer(struct mcv_target *target, struct mcv_point *point, size_t index)
{
    double *x = &point->x[index], start = *x;
    for (int sign = 1; sign >= -1 && *x == start; sign -= 2)
        for (int64_t stride = 1; stride >= 1 && fabs(*x) < 1e15;) {
            *x += (double)(sign * stride);
            double log_density = mcv_target_density(target, point->x);
            if (log_density > point->log_density) {
                point->log_density = log_density;
                point->has_gradient = false;
                stride *= 2;
            } else {
                *x -= (double)(sign * stride);
                stride /= 2;
            }
        }
    return *x != start;
}

void mcv_climb(struct mcv_climber *climber, struct mcv_point *point, const struct mcv_metric *shape, double tolerance,
               size_t limit)
{
    struct mcv_target *target = climber->target;
    const struct mcv_ascent ascent = {target->size, height, shape ? precondition : NULL, climber, climber->scratch};
    bool moved = true;
    climber->shape = shape;
    for (int round = 0; round < MOST_ROUNDS && moved; round++) {
        point->log_density = mcv_ascend(&ascent, point->x, point->gradient, tolerance, limit);
        point->has_gradient = true;
        moved = false;
        for (size_t i = 0; i < target->size && !target->term; i++)
            moved |= target->coordinates[i].integer && climb_integer(target, point, i);
    }
}
