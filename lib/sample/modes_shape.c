#include <float.h>
#include <math.h>
#include <string.h>

#include "sample/modes.h"

enum { ROUNDS = 4, MOST_POINTS = 120, MOST_PROBES = 24, POLISH_STEPS = 50, HEIGHT_TRIES = 12 };

/* The standard deviation that the fall of the density suggests, on one side of the top along one axis. */
static double probe_side(struct mcv_target *target, const struct mcv_point *top, size_t index, double sign)
{
    double *x = &top->x[index], middle = *x, near = 0, far = INFINITY, distance = 1, fall = 0;
    bool integer = target->coordinates[index].integer;
    for (int tries = 0; tries < MOST_PROBES && far > 1.5 * near && (!integer || distance >= 1); tries++) {
        *x = middle + sign * (integer ? round(distance) : distance);
        fall = top->log_density - mcv_target_density(target, top->x);
        if (fall > 0.2 && fall < 3)
            break;
        *(fall <= 0.2 ? &near : &far) = distance;
        distance = far == INFINITY ? 3 * near : near == 0 ? far / 5 : sqrt(near * far);
    }
    *x = middle;
    return fall > 0.2 && fall < 3 ? distance / sqrt(2 * fall) : 0.6 * distance;
}

static void probe_axes(struct mcv_mode *mode, struct mcv_target *target)
{
    for (size_t i = 0; i < target->size; i++) {
        if (target->coordinates[i].smooth)
            continue;
        double above = probe_side(target, &mode->top, i, 1), below = probe_side(target, &mode->top, i, -1);
        bool integer = target->coordinates[i].integer;
        mode->shape.scales[i] = fmax((above + below) / 2, integer ? 0.4 : 0);
        mode->shape.centre[i] += integer ? 0 : 0.8 * (above - below);
    }
}

/* A point near the top, with only the smooth coordinates changed. Returns how much lower it should be. */
static double nudge(const struct mcv_mode *mode, const struct mcv_target *target, double radius, struct mcv_rng *rng,
                    double *x)
{
    double squares = 0;
    mcv_rng_fill_normal(rng, x, target->size);
    for (size_t i = 0; i < target->size; i++)
        squares += target->coordinates[i].smooth ? x[i] * x[i] : 0;
    mcv_metric_apply(&mode->shape, x);
    for (size_t i = 0; i < target->size; i++)
        x[i] = mode->top.x[i] + (target->coordinates[i].smooth ? radius * x[i] : 0);
    return radius * radius * squares / 2;
}

/* Each round fits the gradients at points spread by the last fit, and climbs on with its help. */
static int fit_curvature(struct mcv_mode *mode, struct mcv_climber *climber, struct mcv_rng *rng, struct mcv_pool *pool,
                         struct mcv_error *err)
{
    struct mcv_target *target = climber->target;
    size_t points = MCV_MIN(2 * target->smooth_count + 6, MOST_POINTS), stride = target->stride;
    double *draws = mcv_target_vectors(target, 2 * points, pool, err);
    bool *smooth = mcv_pool_alloc(pool, stride, sizeof *smooth, err);
    if (!draws || !smooth)
        return -1;
    for (size_t i = 0; i < target->size; i++) {
        smooth[i] = target->coordinates[i].smooth;
        mode->shape.scales[i] = 1e-3 + 1e-8 * fabs(mode->top.x[i]);
    }
    for (int round = 0; round < ROUNDS; round++) {
        struct mcv_metric_evidence evidence = {draws, draws + points * stride, 0, smooth, round ? 2e6 : 0};
        for (size_t k = 0; k < points; k++) {
            double *x = draws + evidence.count * stride;
            nudge(mode, target, 0.5, rng, x);
            evidence.count += mcv_target_gradient(target, x, x + points * stride) > -INFINITY;
        }
        if (mcv_metric_fit(&mode->shape, &evidence, err))
            return -1;
        double before = mode->top.log_density;
        mcv_climb(climber, &mode->top, &mode->shape, 1e-6, POLISH_STEPS);
        mode->isolated = mode->top.log_density < before + 0.01;
    }
    return 0;
}

/* Whether a climb from nearby comes back to the same place. */
static bool draws_back(const struct mcv_mode *mode, struct mcv_climber *climber, struct mcv_rng *rng,
                       struct mcv_point *point)
{
    const struct mcv_target *target = climber->target;
    double squares = 0;
    nudge(mode, target, 0.5, rng, point->x);
    mcv_climb(climber, point, &mode->shape, 1e-8, POLISH_STEPS);
    mcv_metric_standardise(&mode->shape, point->x, point->x);
    for (size_t i = 0; i < target->size; i++)
        squares += point->x[i] * point->x[i];
    return squares < 1e-3;
}

/* The height that points around the top suggest, if that is less. The neck of a funnel is very high, but has no mass.
 */
static double supported_height(const struct mcv_mode *mode, struct mcv_target *target, struct mcv_rng *rng, double *x)
{
    double height = -DBL_MAX;
    for (size_t i = 0; i < target->size; i++)
        if (mode->shape.scales[i] < 1e-14 * fabs(mode->top.x[i]))
            return height; /* narrower than rounding */
    for (int k = 0; k < HEIGHT_TRIES && height < mode->top.log_density - 0.1; k++) {
        double fall = nudge(mode, target, 1, rng, x);
        height = fmax(height, mcv_target_density(target, x) + fall);
    }
    return fmin(height, mode->top.log_density);
}

/* The mean height that points around the top suggest: a narrower term at the same place hardly counts. */
static double typical_height(const struct mcv_mode *mode, struct mcv_target *target, struct mcv_rng *rng, double *x)
{
    double sum = 0;
    for (int k = 0; k < HEIGHT_TRIES; k++) {
        sum += nudge(mode, target, 1, rng, x);
        sum += mcv_target_density(target, x);
    }
    return sum / HEIGHT_TRIES;
}

int mcv_mode_measure(struct mcv_mode *mode, struct mcv_climber *climber, struct mcv_rng *rng, struct mcv_error *err)
{
    struct mcv_target *target = climber->target;
    struct mcv_pool pool = {0};
    struct mcv_point point;
    int result = -1;
    mcv_metric_release(&mode->shape);
    if (mcv_metric_init(&mode->shape, target->size, target->stride, err) ||
        mcv_point_init(&point, target, &pool, err) ||
        (target->smooth_count && fit_curvature(mode, climber, rng, &pool, err)))
        goto done;
    memcpy(mode->shape.centre, mode->top.x, target->size * sizeof(double));
    probe_axes(mode, target);
    mode->isolated = mode->isolated && target->smooth_count == target->size && draws_back(mode, climber, rng, &point);
    mode->of_term = target->term;
    mode->log_mass = (mode->of_term ? typical_height : supported_height)(mode, target, rng, point.x) +
                     mcv_metric_log_determinant(&mode->shape);
    result = 0;
done:
    mcv_pool_release(&pool);
    return result;
}
