/* One Markov chain. An iteration is, as far as each applies: a Hamiltonian transition, the user's proposal, a sweep of
 * Metropolis steps, and jumps between modes. */
#pragma once
#include "sample/mcmc.h"
#include "sample/modes.h"
#include "sample/nuts_kernel.h"
#include "sample/walk.h"

/* The latest draws and gradients of warm-up, in a ring. */
struct mcv_history {
    double *draws, *gradients, *log_densities;
    size_t count, capacity, next_fit;
    double work; /* in nanoseconds, since the last fit */
};

/* A part of the space with a tuning of its own: a mode, or all of it. A point belongs to the regions by chance, in
 * proportion to their weights times Student densities of their shapes. */
struct mcv_region {
    struct mcv_metric shape;
    double weight, log_volume;
    struct mcv_tuner step;
    struct mcv_history history;
    const struct mcv_mode *mode; /* that it began as, or NULL */
    uint64_t visits;
};

struct mcv_chain {
    const struct mcv_mcmc_options *options;
    struct mcv_target *target;
    struct mcv_rng rng;
    struct mcv_point point, trial;

    bool flies, walks, proposes, jumps;       /* which moves it makes */
    bool *flying, *walking, *moving, *shaped; /* by coordinate: the first two, either, and those with a dense shape */
    struct mcv_trajectory trajectory;
    struct mcv_walk walk;
    struct mcv_region regions[MCV_MAX_MODES + 2];
    size_t region_count, region; /* the one that the point is most likely in */
    double *shares, *scratch;

    bool tuning;
    int max_depth;
    bool uneven;   /* it mixes slowly, and its steps were often split */
    int far_depth; /* unless 0, every other trajectory is as long as 2 to this power tuned steps, however it turns */
    double acceptance, least_acceptance; /* wanted */
    uint64_t splits;                     /* trajectories of warm-up in which a step was split */
    uint64_t thin;

    /* Since warm-up. */
    uint64_t iterations, divergences, leapfrog_steps, accepted_proposals;

    struct mcv_modes found;                       /* by this chain alone */
    struct mcv_history walk_history, log_history; /* for the walk's two spreads */
    struct mcv_pool pool;
};

/* The point is left for the caller to set. */
struct mcv_chain *mcv_chain_new(struct mcv_target *target, const struct mcv_mcmc_options *options, uint64_t seed,
                                size_t number, struct mcv_error *err) MCV_MUST_USE;
void mcv_chain_free(struct mcv_chain *chain);
void mcv_chain_iterate(struct mcv_chain *chain);
/* An iteration of warm-up. Gives its cost in nanoseconds. */
int mcv_chain_practise(struct mcv_chain *chain, struct mcv_job *job, double *work, struct mcv_error *err) MCV_MUST_USE;

/* Whether the next trajectory is one of the long ones. */
static inline bool mcv_chain_flies_far(const struct mcv_chain *chain)
{
    return chain->far_depth && chain->iterations % 2;
}

/* mcmc_warmup.c. Fails with MCV_UNTRUSTED if the density is improper. */
int mcv_chain_warm_up(struct mcv_chain *chain, const struct mcv_modes *modes, struct mcv_job *job,
                      struct mcv_error *err) MCV_MUST_USE;

/* mcmc_proper.c. Fails with MCV_UNTRUSTED if the density is improper along an axis through the chain's point. */
int mcv_chain_check_proper(struct mcv_chain *chain, struct mcv_error *err) MCV_MUST_USE;

/* mcmc_settle.c. Runs the rest of warm-up with the shapes fixed, and more if the chain mixes slowly. */
int mcv_chain_settle(struct mcv_chain *chain, struct mcv_job *job, struct mcv_error *err) MCV_MUST_USE;

/* mcmc_jump.c */

/* Fills `shares` with each region's claim on x, and returns the region with the greatest. */
size_t mcv_chain_share_out(struct mcv_chain *chain, const double *x);
/* Draws a region by `shares`. */
size_t mcv_chain_draw_region(struct mcv_chain *chain);
/* Tries to move to the same standard coordinates in another region, or if `afresh` to random ones in any. */
void mcv_chain_jump(struct mcv_chain *chain, bool afresh);
