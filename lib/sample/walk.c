#include "sample/walk.h"

#include <math.h>
#include <string.h>

#define PAIR_SHARE 0.25 /* of single steps, that a step in a pair follows */

void mcv_tuner_update(struct mcv_tuner *tuner, double acceptance, double wanted)
{
    bool rising = acceptance > wanted;
    tuner->turns += rising != tuner->rising;
    tuner->rising = rising;
    double root = sqrt(tuner->turns + 1.0), gain = 1 / (root * sqrt(root * wanted * (1 - wanted)));
    tuner->size = fmin(fmax(tuner->size * exp(gain * (acceptance - wanted)), 1e-150), 1e150);
}

int mcv_walk_init(struct mcv_walk *walk, struct mcv_target *target, struct mcv_rng *rng, struct mcv_pool *pool,
                  struct mcv_error *err)
{
    *walk = (struct mcv_walk){target, rng, 1, true, .joint_tuner = {0.5}, .log_tuner = {0.5}};
    if (!(walk->tuners = mcv_pool_alloc(pool, target->stride, sizeof *walk->tuners, err)) ||
        !(walk->trial = mcv_target_vectors(target, 1, pool, err)))
        return -1;
    for (size_t i = 0; i < target->size; i++)
        walk->tuners[i].size = 1;
    if (mcv_metric_init(&walk->spread, target->size, target->stride, err))
        return -1;
    return mcv_metric_init(&walk->log_spread, target->size, target->stride, err);
}

void mcv_walk_release(struct mcv_walk *walk)
{
    mcv_metric_release(&walk->spread);
    mcv_metric_release(&walk->log_spread);
}

void mcv_walk_take_logs(const struct mcv_target *target, double *x)
{
    for (size_t i = 0; i < target->size; i++)
        if (mcv_is_count(&target->coordinates[i]))
            x[i] = log(x[i] - target->coordinates[i].low + 0.5);
}

int mcv_walk_reshape(struct mcv_walk *walk, const struct mcv_metric *shape, struct mcv_error *err)
{
    for (size_t i = 0; i < shape->size; i++)
        walk->tuners[i] = (struct mcv_tuner){2 * shape->scales[i]};
    walk->joint_tuner = (struct mcv_tuner){2.4 / sqrt((double)shape->size)};
    return mcv_metric_copy(&walk->spread, shape, err);
}

/* Moves to `x` or not. Returns the chance that it had. */
static double try_move(struct mcv_walk *walk, struct mcv_point *point, const double *x, double log_hastings,
                       bool *moved)
{
    double log_density = mcv_target_density(walk->target, x);
    double log_ratio = walk->coldness * (log_density - point->log_density + log_hastings);
    double chance = log_ratio >= 0 ? 1 : log_ratio > -40 ? exp(log_ratio) : 0;
    if ((*moved = mcv_rng_uniform(walk->rng) < chance)) {
        point->log_density = log_density;
        point->has_gradient = false;
    }
    return chance;
}

/* The standard logistic density, which in free coordinates is flat over a range with two ends. */
static double log_logistic(double x)
{
    return -fabs(x) - 2 * log1p(exp(-fabs(x)));
}

/* Draws a coordinate anew from its whole range, and returns its part of the Hastings ratio. */
static double redraw(const struct mcv_coordinate *coordinate, double *x, struct mcv_rng *rng)
{
    double u = mcv_rng_uniform(rng), before = *x;
    *x = coordinate->integer ? coordinate->low + floor(u * (coordinate->high - coordinate->low + 1)) : log(u / (1 - u));
    return coordinate->integer ? 0 : log_logistic(before) - log_logistic(*x);
}

/* Most steps are near the tuned size. Some are far longer, or anywhere in the range, to cross gaps. */
static void step_singly(struct mcv_walk *walk, struct mcv_point *point, size_t index)
{
    const struct mcv_coordinate *coordinate = &walk->target->coordinates[index];
    struct mcv_tuner *tuner = &walk->tuners[index];
    double *x = &point->x[index], before = *x, log_hastings = 0, kind = mcv_rng_uniform(walk->rng);
    bool few_values = coordinate->integer && coordinate->high - coordinate->low < 4;
    bool local = kind < 0.75 && !few_values, moved = false;
    if (!local && coordinate->bounds == 2) {
        log_hastings = redraw(coordinate, x, walk->rng);
    } else {
        double step = tuner->size * mcv_rng_normal(walk->rng) * (local ? 1 : exp(14 * (kind - 0.75)));
        *x += coordinate->integer ? copysign(ceil(fabs(step)), step) : step;
    }
    if (*x == before && !local)
        return;
    double chance = try_move(walk, point, point->x, log_hastings, &moved);
    if (!moved)
        *x = before;
    if (local && walk->tuning)
        mcv_tuner_update(tuner, chance, 0.44);
    tuner->size = fmax(tuner->size, coordinate->integer ? 1 : 0);
}

/* With `in_logs` a count is a real number, anywhere in its unit interval, whose logarithm takes the step. */
static void step_jointly(struct mcv_walk *walk, struct mcv_point *point, bool in_logs)
{
    const struct mcv_target *target = walk->target;
    struct mcv_tuner *tuner = in_logs ? &walk->log_tuner : &walk->joint_tuner;
    double *trial = walk->trial, log_hastings = 0;
    bool moved, differs = false;
    mcv_rng_fill_normal(walk->rng, trial, target->size);
    mcv_metric_apply(in_logs ? &walk->log_spread : &walk->spread, trial);
    for (size_t i = 0; i < target->size; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        double step = walk->jointly[i] ? tuner->size * trial[i] : 0;
        if (in_logs && step != 0 && mcv_is_count(coordinate)) {
            trial[i] =
                coordinate->low + floor((point->x[i] - coordinate->low + mcv_rng_uniform(walk->rng)) * exp(step));
            log_hastings += step;
        } else {
            trial[i] = point->x[i] + (coordinate->integer ? round(step) : step);
        }
        differs |= trial[i] != point->x[i];
    }
    double chance = differs ? try_move(walk, point, trial, log_hastings, &moved) : 1;
    if (differs && moved)
        memcpy(point->x, trial, target->size * sizeof *trial);
    if (walk->tuning)
        mcv_tuner_update(tuner, chance, 0.27);
}

/* Swaps two elements of a vector of integers, or moves an amount from one to the other. No step of one element keeps
 * a total, or a permutation. */
static void step_in_pair(struct mcv_walk *walk, struct mcv_point *point, size_t index)
{
    const struct mcv_unknown *unknown = walk->target->coordinates[index].unknown;
    size_t other = unknown->free_first + mcv_rng_below(walk->rng, unknown->free_length - 1);
    double *a = &point->x[index], *b = &point->x[other + (other >= index)], first = *a, second = *b;
    double kind = mcv_rng_uniform(walk->rng), amount = second - first;
    if (kind < 0.6) /* mostly 1, and at most 36 */
        amount = copysign(floor(exp(40 * (kind - 0.3) * (kind - 0.3))), kind - 0.3);
    bool moved = false;
    *a += amount;
    *b -= amount;
    if (amount != 0)
        try_move(walk, point, point->x, 0, &moved);
    if (!moved) {
        *a = first;
        *b = second;
    }
}

/* Redraws every walking coordinate that has two bounds: the way between islands that share no row or column. */
static void step_anywhere(struct mcv_walk *walk, struct mcv_point *point)
{
    const struct mcv_target *target = walk->target;
    double log_hastings = 0;
    size_t redrawn = 0;
    bool moved = false;
    memcpy(walk->trial, point->x, target->size * sizeof(double));
    for (size_t i = 0; i < target->size; i++)
        if (walk->singly[i] && target->coordinates[i].bounds == 2) {
            log_hastings += redraw(&target->coordinates[i], &walk->trial[i], walk->rng);
            redrawn++;
        }
    if (redrawn > 1)
        try_move(walk, point, walk->trial, log_hastings, &moved);
    if (moved)
        memcpy(point->x, walk->trial, target->size * sizeof(double));
}

void mcv_walk_sweep(struct mcv_walk *walk, struct mcv_point *point)
{
    for (size_t i = 0; i < walk->target->size; i++) {
        const struct mcv_unknown *unknown = walk->target->coordinates[i].unknown;
        if (!walk->singly[i])
            continue;
        step_singly(walk, point, i);
        if (unknown->integer && unknown->free_length > 1 && mcv_rng_uniform(walk->rng) < PAIR_SHARE)
            step_in_pair(walk, point, i);
    }
    for (size_t k = 0; k < walk->joint_steps; k++)
        step_jointly(walk, point, false);
    for (size_t k = 0; walk->scales_counts && k < MCV_MAX(walk->joint_steps, 1); k++)
        step_jointly(walk, point, true);
    step_anywhere(walk, point);
}
