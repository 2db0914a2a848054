#include "sample/mcmc_chain.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_JOINT_STEPS = 8, MOST_PARTS = 256 };

#define RARE_SPLITS 0.012 /* the share of trajectories with a split step that calls for no more care */

/* Decides which move looks after each coordinate. */
static void assign_moves(struct mcv_chain *chain, double *mask)
{
    const struct mcv_target *target = chain->target;
    int method = chain->options->method;
    bool hamiltonian = method == MCV_MCMC_HMC || method == MCV_MCMC_NUTS;
    size_t moving = 0, walking = 0;
    for (size_t i = 0; i < target->size; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        bool flies = hamiltonian ? !coordinate->integer : coordinate->smooth && method == MCV_MCMC_AUTO;
        bool proposed = coordinate->unknown->has_proposal && !(hamiltonian && flies);
        mask[i] = chain->flying[i] = flies && !proposed;
        walking += chain->walking[i] = !flies && !proposed;
        moving += chain->moving[i] = !proposed;
        chain->flies |= chain->flying[i];
        chain->proposes |= proposed;
        chain->walk.scales_counts |= chain->walking[i] && mcv_is_count(coordinate);
    }
    for (size_t i = 0; i < target->size; i++)
        chain->shaped[i] = chain->flies ? chain->flying[i] : !target->coordinates[i].integer;
    chain->walks = walking;
    chain->jumps = method == MCV_MCMC_AUTO;
    chain->walk.singly = chain->walking;
    chain->walk.jointly = chain->moving;
    chain->walk.joint_steps = moving > 1 ? MCV_MIN(moving, MOST_JOINT_STEPS) : 0;
}

struct mcv_chain *mcv_chain_new(struct mcv_target *target, const struct mcv_mcmc_options *options, uint64_t seed,
                                size_t number, struct mcv_error *err)
{
    struct mcv_chain *chain = mcv_alloc(1, sizeof *chain, err);
    if (!chain)
        return NULL;
    struct mcv_pool *pool = &chain->pool;
    double *vectors = mcv_target_vectors(target, MCV_NUTS_VECTORS + 2, pool, err);
    chain->flying = mcv_pool_alloc(pool, 4 * target->stride, sizeof(bool), err);
    chain->shares = mcv_pool_alloc(pool, MCV_COUNT(chain->regions), sizeof(double), err);
    if (!vectors || !chain->flying || !chain->shares || mcv_point_init(&chain->point, target, pool, err) ||
        mcv_point_init(&chain->trial, target, pool, err) ||
        mcv_walk_init(&chain->walk, target, &chain->rng, pool, err) ||
        mcv_metric_init(&chain->regions[0].shape, target->size, target->stride, err)) {
        mcv_chain_free(chain);
        return NULL;
    }
    chain->options = options;
    chain->target = target;
    mcv_rng_init(&chain->rng, seed, MCV_STREAM_CHAIN, number, 0);
    chain->walking = chain->flying + target->stride;
    chain->moving = chain->walking + target->stride;
    chain->shaped = chain->moving + target->stride;
    chain->scratch = vectors + target->stride;
    chain->trajectory = (struct mcv_trajectory){target, &chain->rng, vectors, vectors + 2 * target->stride};
    assign_moves(chain, vectors);
    chain->region_count = 1;
    chain->regions[0].weight = 1;
    chain->regions[0].step.size = 0.25;
    chain->max_depth = options->max_depth;
    chain->acceptance = options->acceptance > 0 ? options->acceptance : 0.8;
    chain->thin = MCV_MAX(options->thin, 1);
    return chain;
}

void mcv_chain_free(struct mcv_chain *chain)
{
    if (!chain)
        return;
    for (size_t i = 0; i < MCV_COUNT(chain->regions); i++)
        mcv_metric_release(&chain->regions[i].shape);
    mcv_walk_release(&chain->walk);
    mcv_modes_release(&chain->found);
    mcv_pool_release(&chain->pool);
    free(chain);
}

/* The length varies, so that no period of the dynamics can match it. On average it is a third of a normal's orbit. */
static size_t count_leapfrog_steps(struct mcv_chain *chain)
{
    double u = mcv_rng_uniform(&chain->rng);
    if (!chain->options->leapfrog_steps)
        return (size_t)fmin(ceil((0.5 + 3 * u) / chain->trajectory.step), 1 << chain->max_depth);
    chain->trajectory.step *= 0.6 + 0.6 * u;
    return chain->options->leapfrog_steps;
}

/* Trouble counts only with the tuning of the point's own region: that of another may well not fit. */
static void make_transition(struct mcv_chain *chain, bool at_home)
{
    struct mcv_trajectory *trajectory = &chain->trajectory;
    trajectory->most_parts = at_home && chain->max_depth == chain->options->max_depth ? MOST_PARTS : 2;
    if (chain->options->method == MCV_MCMC_HMC) {
        MCV_KERNELS(mcv_nuts_kernels)->hmc(trajectory, &chain->point, count_leapfrog_steps(chain));
    } else {
        MCV_KERNELS(mcv_nuts_kernels)->nuts(trajectory, &chain->point, chain->max_depth);
    }
    trajectory->finest = at_home ? trajectory->finest : 1;
    chain->leapfrog_steps += trajectory->steps;
    chain->divergences += at_home && trajectory->diverged;
}

/* Where the curvature varies much, some trajectories take short steps, to get in and out of tight places. Returns how
 * many times to halve the step. */
static double plan_trajectory(struct mcv_chain *chain)
{
    bool far = mcv_chain_flies_far(chain);
    double most = chain->uneven || chain->acceptance > 0.9           ? 3
                  : chain->splits > 5 + chain->options->warmup / 200 ? 2
                                                                     : 0;
    bool careful = chain->options->acceptance == 0 && most && (far || chain->iterations % 3 == 0);
    double halvings = careful ? most * mcv_rng_uniform(&chain->rng) : 0;
    chain->trajectory.least_depth = far ? chain->far_depth + (int)lround(halvings) : 0;
    return halvings;
}

/* With several regions, the transition uses the tuning of one that is drawn by its share. It is reversible, so the
 * ratio of that share after and before makes the whole move so. */
static void fly(struct mcv_chain *chain)
{
    struct mcv_trajectory *trajectory = &chain->trajectory;
    size_t index = 0;
    double share = 1;
    mcv_target_complete(chain->target, &chain->point);
    if (chain->region_count > 1) {
        chain->region = mcv_chain_share_out(chain, chain->point.x);
        index = mcv_chain_draw_region(chain);
        share = chain->shares[index];
        mcv_point_copy(&chain->trial, &chain->point, chain->target);
    }
    struct mcv_region *region = &chain->regions[index];
    double halvings = plan_trajectory(chain);
    trajectory->metric = &region->shape;
    trajectory->step = region->step.size * (halvings ? exp2(-halvings) : 1);
    make_transition(chain, index == chain->region);
    if (chain->tuning && !halvings && index == chain->region)
        mcv_tuner_update(&region->step, trajectory->acceptance, chain->acceptance);
    if (chain->region_count > 1) {
        size_t reached = mcv_chain_share_out(chain, chain->point.x);
        if (mcv_rng_uniform(&chain->rng) * share < chain->shares[index])
            chain->region = reached;
        else
            mcv_point_copy(&chain->point, &chain->trial, chain->target);
    }
}

void mcv_chain_iterate(struct mcv_chain *chain)
{
    bool several = chain->region_count > 1;
    if (chain->flies)
        fly(chain);
    if (chain->proposes)
        chain->accepted_proposals += mcv_target_propose(chain->target, &chain->point, &chain->rng);
    if (chain->walks)
        mcv_walk_sweep(&chain->walk, &chain->point);
    if (chain->jumps && several)
        mcv_chain_jump(chain, false);
    /* Without gradients, draws from the fitted shape are the quickest way across even a single mode. */
    bool has_reals = chain->target->integer_count < chain->target->size;
    if (chain->jumps && (several || (!chain->flies && !chain->proposes && has_reals && chain->walk_history.count > 50)))
        mcv_chain_jump(chain, true);
    else if (several)
        chain->region = mcv_chain_share_out(chain, chain->point.x);
    chain->regions[chain->region].visits++;
    chain->iterations++;
}

int mcv_chain_practise(struct mcv_chain *chain, struct mcv_job *job, double *work, struct mcv_error *err)
{
    struct mcv_target *target = chain->target;
    uint64_t before = target->evaluations;
    mcv_chain_iterate(chain);
    *work =
        (double)(target->evaluations - before) * (target->cost + 50 + 3.0 * target->size) + 200.0 * chain->region_count;
    if (chain->iterations % 16 == 0)
        mcv_progress(job, "warm-up iterations", (double)chain->iterations,
                     chain->iterations <= chain->options->warmup ? (double)chain->options->warmup : 0);
    /* Steps that have to be split call for more care, until they are rare. */
    if (4 * chain->iterations > chain->options->warmup && chain->options->acceptance == 0) {
        int finest = chain->trajectory.finest;
        chain->splits += finest > 1;
        double change = exp(0.2 * (RARE_SPLITS - (finest > 2 ? 1.5 : finest == 2 ? 0.15 : 0)));
        chain->acceptance = fmin(fmax(1 - change * (1 - chain->acceptance), chain->least_acceptance), 0.98);
    }
    return mcv_target_check(target, err);
}
