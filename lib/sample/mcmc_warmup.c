/* Warm-up. A chain first finds its own way from its start. It then takes on the modes of the search as regions, tunes
 * each as it visits it, and last, with the shapes fixed, settles its step sizes and measures how fast it mixes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/mcmc_chain.h"

#define ALONE_SHARE 0.15
#define SHAPING_SHARE 0.7

enum { FIRST_FIT = 10, EARLY_DEPTH = 6, LONGEST_HISTORY = 400, HISTORY_CELLS = 1 << 22 };

static int remember(struct mcv_chain *chain, struct mcv_history *history, const double *origin, double work,
                    struct mcv_error *err)
{
    struct mcv_target *target = chain->target;
    /* A fit with gradients leaves out the coordinates that have none, and joint steps are for those. */
    bool with_gradients =
        target->smooth_count == target->size || (chain->flies && history == &chain->regions[chain->region].history);
    if (!history->draws) {
        history->capacity = MCV_MIN(MCV_MAX(LONGEST_HISTORY, chain->options->warmup / 3),
                                    MCV_MAX(HISTORY_CELLS / target->stride / chain->region_count, 40));
        history->next_fit = MCV_MAX(history->next_fit, FIRST_FIT);
        history->draws = mcv_target_vectors(target, (1 + with_gradients) * history->capacity, &chain->pool, err);
        history->log_densities = mcv_pool_alloc(&chain->pool, history->capacity, sizeof(double), err);
        if (!history->draws || !history->log_densities)
            return -1;
        history->gradients = with_gradients ? history->draws + history->capacity * target->stride : NULL;
    }
    size_t slot = history->count++ % history->capacity, at = slot * target->stride;
    if (history->gradients) {
        mcv_target_complete(target, &chain->point);
        memcpy(history->gradients + at, chain->point.gradient, target->size * sizeof(double));
    }
    for (size_t i = 0; i < target->size; i++)
        history->draws[at + i] = chain->point.x[i] - (origin ? origin[i] : 0);
    if (history == &chain->log_history)
        mcv_walk_take_logs(target, history->draws + at);
    history->log_densities[slot] = chain->point.log_density;
    history->work += work;
    return 0;
}

/* The later half of the history is trusted. */
static size_t trusted_count(const struct mcv_history *history)
{
    return MCV_MIN(MCV_MIN(history->count / 2 + 3, history->count), history->capacity);
}

static int fit(struct mcv_chain *chain, struct mcv_history *history, struct mcv_metric *metric, const bool *joint,
               struct mcv_error *err)
{
    const struct mcv_target *target = chain->target;
    size_t count = trusted_count(history), stride = target->stride, bytes = stride * sizeof(double);
    double *rows = mcv_alloc_raw(2 * count, bytes, err);
    if (!rows)
        return -1;
    struct mcv_metric_evidence evidence = {rows, history->gradients ? rows + count * stride : NULL, count, joint,
                                           fmax(history->work, 3e5)};
    for (size_t k = 0; k < count; k++) {
        size_t at = (history->count - count + k) % history->capacity * stride;
        memcpy(evidence.draws + k * stride, history->draws + at, bytes);
        if (evidence.gradients)
            memcpy(evidence.gradients + k * stride, history->gradients + at, bytes);
    }
    int result = mcv_metric_fit(metric, &evidence, err);
    for (size_t i = 0; i < target->size; i++)
        if (target->coordinates[i].integer &&
            !(history == &chain->log_history && mcv_is_count(&target->coordinates[i])))
            metric->scales[i] = fmax(metric->scales[i], 0.4);
    history->next_fit = history->count + history->count * 2 / 3;
    history->work = 0;
    free(rows);
    return result;
}

/* After a new shape, the step must be free to change quickly. */
static void loosen(struct mcv_tuner *tuner, const struct mcv_history *history)
{
    tuner->turns = MCV_MIN(tuner->turns, history->count / 32);
    tuner->size = fmin(tuner->size, 2);
}

static int fit_region(struct mcv_chain *chain, struct mcv_region *region, struct mcv_error *err)
{
    if (fit(chain, &region->history, &region->shape, chain->shaped, err))
        return -1;
    region->log_volume = mcv_metric_log_determinant(&region->shape);
    loosen(&region->step, &region->history);
    return 0;
}

static int fit_walk(struct mcv_chain *chain, struct mcv_error *err)
{
    struct mcv_walk *walk = &chain->walk;
    loosen(&walk->joint_tuner, &chain->walk_history);
    loosen(&walk->log_tuner, &chain->log_history);
    if (walk->scales_counts && fit(chain, &chain->log_history, &walk->log_spread, chain->moving, err))
        return -1;
    return fit(chain, &chain->walk_history, &walk->spread, chain->moving, err);
}

static int learn_shapes(struct mcv_chain *chain, double work, struct mcv_error *err)
{
    struct mcv_region *region = &chain->regions[chain->region];
    if (remember(chain, &region->history, NULL, work, err) ||
        (region->history.count >= region->history.next_fit && fit_region(chain, region, err)))
        return -1;
    if (!chain->walks)
        return 0;
    const double *origin = chain->region_count > 1 ? region->shape.centre : NULL;
    if (remember(chain, &chain->walk_history, origin, work, err) ||
        (chain->walk.scales_counts && remember(chain, &chain->log_history, NULL, work, err)))
        return -1;
    return chain->walk_history.count >= chain->walk_history.next_fit ? fit_walk(chain, err) : 0;
}

/* As for a mode, from the chain's own draws. */
static double own_log_mass(const struct mcv_chain *chain)
{
    const struct mcv_history *history = &chain->regions[0].history;
    size_t count = trusted_count(history);
    double sum = 0;
    for (size_t k = history->count - count; k < history->count; k++)
        sum += history->log_densities[k % history->capacity];
    return sum / count + (chain->target->size - chain->target->integer_count) / 2.0 + chain->regions[0].log_volume;
}

/* Until they are normalised, weights are log masses. */
static int add_region(struct mcv_chain *chain, const struct mcv_mode *mode, struct mcv_error *err)
{
    const struct mcv_target *target = chain->target;
    struct mcv_region *region = &chain->regions[chain->region_count++];
    mcv_metric_release(&region->shape);
    *region = (struct mcv_region){.weight = mode->log_mass, .mode = mode};
    region->step = (struct mcv_tuner){0.9 * pow((double)target->size, -0.25), 2};
    region->history.next_fit = 40 + 4 * MCV_MIN(target->size, 20);
    if (mcv_metric_copy(&region->shape, &mode->shape, err))
        return -1;
    for (size_t i = 0; i < target->size; i++)
        if (target->coordinates[i].smooth && !chain->shaped[i])
            region->shape.rank = 0; /* a trajectory must not carry along what the user's proposal moves */
    region->log_volume = mcv_metric_log_determinant(&region->shape);
    return 0;
}

/* Every region gets some weight, in case its mass was misjudged. */
static void normalise_weights(struct mcv_chain *chain)
{
    double sum = 0;
    for (size_t k = 0; k < chain->region_count; k++)
        sum += chain->regions[k].weight;
    for (size_t k = 0; k < chain->region_count; k++)
        chain->regions[k].weight = 0.8 * chain->regions[k].weight / sum + 0.2 / chain->region_count;
}

/* Moves a chain that is stranded far from the mass to the heaviest region. */
static int relocate(struct mcv_chain *chain, struct mcv_error *err)
{
    const struct mcv_region *best = chain->regions;
    for (size_t k = 0; k < chain->region_count; k++)
        best = chain->regions[k].weight > best->weight ? &chain->regions[k] : best;
    mcv_point_copy(&chain->point, &best->mode->top, chain->target);
    chain->walk_history.count = 0;
    chain->walk_history.next_fit = best->history.next_fit;
    return mcv_walk_reshape(&chain->walk, &best->shape, err);
}

/* The chain's own region stands for the mode below which it lies if no other matters, or if that mode's estimate misses
 * most of the mass there, as it does in a hierarchical model. Otherwise the modes' shapes are the better start. */
static int adopt_modes(struct mcv_chain *chain, const struct mcv_modes *modes, struct mcv_error *err)
{
    const struct mcv_mode *home =
        mcv_modes_locate(modes, &chain->found, chain->target, &chain->point, &chain->rng, err);
    if (!home)
        return -1;
    double own = own_log_mass(chain), heaviest = fmax(own, home->log_mass), rival = -INFINITY;
    for (size_t k = 0; k < modes->count; k++)
        if (&modes->items[k] != home)
            rival = fmax(rival, modes->items[k].log_mass);
    heaviest = fmax(heaviest, rival);
    double least = heaviest - mcv_modes_margin(chain->target);
    bool stranded = own < least, alone = rival < least;
    if (stranded && chain->options->starts.count && (!chain->jumps || chain->proposes))
        stranded = false; /* the user has chosen both the start and the moves */
    if (alone && !stranded)
        return 0;
    chain->region_count = !stranded && own > home->log_mass + 2;
    chain->regions[0].weight = own;
    for (size_t k = 0; k < modes->count + chain->found.count; k++) {
        const struct mcv_mode *mode = k < modes->count ? &modes->items[k] : chain->found.items;
        if ((mode->log_mass >= least || (mode == home && !stranded && !chain->region_count)) &&
            add_region(chain, mode, err))
            return -1;
    }
    for (size_t k = 0; k < chain->region_count; k++)
        chain->regions[k].weight = exp(chain->regions[k].weight - heaviest);
    normalise_weights(chain);
    chain->walk_history.count = 0;
    chain->walk_history.next_fit = 100;
    return stranded ? relocate(chain, err) : 0;
}

static int fix_shapes(struct mcv_chain *chain, struct mcv_error *err)
{
    for (struct mcv_region *region = chain->regions; region < chain->regions + chain->region_count; region++) {
        if (region->history.work > 0 && region->history.count >= MCV_MAX(region->history.next_fit * 3 / 4, FIRST_FIT) &&
            fit_region(chain, region, err))
            return -1;
        region->weight = region->history.count + 100 * region->weight;
    }
    normalise_weights(chain);
    return chain->walk_history.work > 0 && chain->walk_history.count >= FIRST_FIT ? fit_walk(chain, err) : 0;
}

static int shape_until(struct mcv_chain *chain, double share, struct mcv_job *job, struct mcv_error *err)
{
    for (double work; (double)chain->iterations < share * (double)chain->options->warmup;)
        if (mcv_chain_practise(chain, job, &work, err) || learn_shapes(chain, work, err))
            return -1;
    return 0;
}

/* Before any draws, the gradient is the only sign of the scales. */
static void guess_scales(struct mcv_chain *chain)
{
    mcv_target_complete(chain->target, &chain->point);
    for (size_t i = 0; i < chain->target->size; i++)
        if (chain->flying[i])
            chain->regions[0].shape.scales[i] = 1 / sqrt(1 + fabs(chain->point.gradient[i]));
}

int mcv_chain_warm_up(struct mcv_chain *chain, const struct mcv_modes *modes, struct mcv_job *job,
                      struct mcv_error *err)
{
    if (chain->flies)
        guess_scales(chain);
    chain->tuning = true;
    chain->least_acceptance = chain->acceptance;
    chain->max_depth = MCV_MIN(chain->options->max_depth, EARLY_DEPTH);
    if (shape_until(chain, ALONE_SHARE, job, err))
        return -1;
    if (chain->iterations >= FIRST_FIT && adopt_modes(chain, modes, err))
        return -1;
    chain->max_depth = chain->options->max_depth;
    if (mcv_chain_check_proper(chain, err) || shape_until(chain, SHAPING_SHARE, job, err) || fix_shapes(chain, err) ||
        mcv_chain_settle(chain, job, err) || (chain->target->command && mcv_chain_check_proper(chain, err)))
        return -1;
    chain->tuning = chain->walk.tuning = false;
    chain->iterations = chain->divergences = chain->leapfrog_steps = chain->accepted_proposals = 0;
    for (size_t k = 0; k < chain->region_count; k++)
        chain->regions[k].visits = 0;
    return 0;
}
