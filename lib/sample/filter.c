/* A step takes each block of particles from its parents to its weights and moments at one go, while it is in the cache.
 */
#include "sample/filter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "lang/machine.h"
#include "lang/special.h"
#include "sample/filter_renew.h"
#include "sample/pace.h"
#include "sample/weights_kernel.h"

enum { FOR_STEPS, FOR_RESAMPLING, FOR_RENEWAL };
enum { MOST_TRIES = 2000, MOST_TRIED_VALUES = 20000000 };
enum stage { FIRST, PROPOSED, BOOTSTRAP, STAGES };

struct mcv_filter_space {
    struct mcv_filter_settings settings;
    uint64_t seed;
    size_t lanes;
    struct mcv_pace pace;
    struct mcv_machine *(*machines)[STAGES]; /* for each worker, made on first use */
    struct mcv_resampler *resampler;
    struct mcv_renewal *renewal;        /* or NULL */
    double *spare;                      /* the values that resampled particles move to */
    double *living;                     /* the state of one particle that has weight */
    struct mcv_weighted_moments *parts; /* [column][block] */

    /* For the current step. */
    const double *row;
    enum stage stage;
    const uint32_t *sources; /* where each particle's state is, unless at its own place */
    bool equal;              /* the weights start equal */
    size_t tries;            /* draws for each particle */
    double *to;
};

static int allocate_particles(struct mcv_particles *particles, bool families, struct mcv_error *err)
{
    particles->values = mcv_alloc_raw(particles->stride * particles->columns, sizeof(double), err);
    particles->families = families ? mcv_alloc_raw(particles->count, sizeof(uint32_t), err) : NULL;
    return mcv_weights_init(&particles->weights, particles->count, err) || !particles->values ||
                   (families && !particles->families)
               ? -1
               : 0;
}

static void copy_particles(struct mcv_particles *to, const struct mcv_particles *from)
{
    memcpy(to->values, from->values, from->stride * from->columns * sizeof(double));
    mcv_weights_copy(&to->weights, &from->weights);
    if (from->families)
        memcpy(to->families, from->families, from->count * sizeof(uint32_t));
    to->step = from->step;
    to->log_likelihood = from->log_likelihood;
}

int mcv_particles_clone(struct mcv_particles *clone, const struct mcv_particles *particles, struct mcv_error *err)
{
    *clone = *particles;
    if (allocate_particles(clone, particles->families, err)) {
        mcv_particles_release(clone);
        return -1;
    }
    copy_particles(clone, particles);
    return 0;
}

void mcv_particles_release(struct mcv_particles *particles)
{
    free(particles->values);
    mcv_weights_release(&particles->weights);
    free(particles->families);
    *particles = (struct mcv_particles){0};
}

static struct mcv_machine *machine_for(const struct mcv_filter *filter, int worker, enum stage stage,
                                       struct mcv_error *err)
{
    static const enum mcv_routine routines[STAGES] = {MCV_FIRST, MCV_STEP, MCV_BOOTSTRAP_STEP};
    struct mcv_machine **machine = &filter->space->machines[worker][stage];
    if (!*machine)
        *machine = mcv_machine_new(filter->program, routines[stage], MCV_WANT_DENSITY | MCV_WANT_VALUES | MCV_WANT_OUTS,
                                   filter->space->lanes, err);
    return *machine;
}

static bool equip(struct mcv_filter *filter, struct mcv_error *err)
{
    struct mcv_filter_space *space = filter->space;
    struct mcv_particles *particles = &filter->particles;
    size_t count = particles->count, columns = particles->columns;
    bool renewed = mcv_renewal_needed(filter->program);
    return (space->machines = mcv_alloc(filter->threads, sizeof *space->machines, err)) &&
           machine_for(filter, 0, FIRST, err) && machine_for(filter, 0, PROPOSED, err) &&
           !allocate_particles(particles, renewed, err) &&
           (filter->moments = mcv_alloc(columns, sizeof *filter->moments, err)) &&
           (space->resampler = mcv_resampler_new(count, space->settings.scheme, err)) &&
           (!renewed || (space->renewal = mcv_renewal_new(filter->program, count, err))) &&
           (space->spare = mcv_alloc_raw(particles->stride * columns, sizeof(double), err)) &&
           (space->living = mcv_alloc(columns, sizeof(double), err)) &&
           (space->parts = mcv_alloc(columns * mcv_block_count(count), sizeof *space->parts, err));
}

struct mcv_filter *mcv_filter_new(const struct mcv_job *job, const struct mcv_program *program,
                                  const struct mcv_filter_settings *settings, struct mcv_error *err)
{
    size_t count = settings->count, stride = mcv_round_up(count, MCV_ALIGNMENT / sizeof(double));
    size_t columns = program->value_count + program->out_count;
    /* A thread needs a few blocks to repay the wait for it at each step. */
    size_t worthwhile = MCV_MAX(count * columns / (4 * MCV_WEIGHTS_BLOCK), 1);
    struct mcv_filter *filter = mcv_alloc(1, sizeof *filter, err);
    if (!filter)
        return NULL;
    *filter = (struct mcv_filter){program, (int)MCV_MIN((size_t)job->threads, worthwhile), 1, {count, stride, columns}};
    filter->space = mcv_alloc(1, sizeof *filter->space, err);
    if (filter->space) {
        size_t lanes = 4 * mcv_machine_best_lanes(program); /* a filter's programs are short */
        *filter->space = (struct mcv_filter_space){*settings, job->seed, MCV_MIN(lanes, stride), {filter->threads}};
        if (equip(filter, err))
            return filter;
    }
    mcv_filter_free(filter);
    return NULL;
}

void mcv_filter_free(struct mcv_filter *filter)
{
    if (!filter)
        return;
    struct mcv_filter_space *space = filter->space;
    if (space) {
        for (int i = 0; space->machines && i < filter->threads * STAGES; i++)
            mcv_machine_free(space->machines[i / STAGES][i % STAGES]);
        free(space->machines);
        mcv_resampler_free(space->resampler);
        mcv_renewal_free(space->renewal);
        free(space->spare);
        free(space->living);
        free(space->parts);
    }
    mcv_particles_release(&filter->particles);
    free(filter->moments);
    free(space);
    free(filter);
}

/* Spare lanes, and particles that can never have weight again, get a state that the program is known to allow. */
static void load(const struct mcv_filter *filter, struct mcv_machine *machine, size_t first, size_t size)
{
    const struct mcv_weights_kernels *kernels = MCV_KERNELS(mcv_weights_kernels);
    const struct mcv_filter_space *space = filter->space;
    const double *weights = filter->particles.weights.relative + first;
    bool any_dead = !space->equal && filter->particles.weights.blocks[first / MCV_WEIGHTS_BLOCK].has_zero;
    for (size_t c = 0; c < filter->program->value_count; c++) {
        const double *from = filter->particles.values + c * filter->particles.stride;
        double *lanes = machine->point + c * machine->lanes;
        if (space->sources)
            kernels->gather(from, space->sources + first, size, lanes);
        else
            memcpy(lanes, from + first, size * sizeof *lanes);
        for (size_t i = any_dead ? 0 : size; i < machine->lanes; i++)
            if (i >= size || weights[i] == 0)
                lanes[i] = space->living[c];
    }
}

/* The lanes from `lane` on become the particles from `first` on. */
static void store(const struct mcv_filter *filter, const struct mcv_machine *machine, size_t lane, size_t first,
                  size_t size)
{
    const struct mcv_filter_space *space = filter->space;
    const struct mcv_particles *particles = &filter->particles;
    size_t states = filter->program->value_count;
    for (size_t c = 0; c < particles->columns; c++) {
        const double *from =
            c < states ? machine->values + c * machine->lanes : machine->outs + (c - states) * machine->lanes;
        memcpy(space->to + c * particles->stride + first, from + lane, size * sizeof *from);
    }
}

/* Each particle becomes one of its draws, chosen by weight, and has the weight of them all. */
static int try_again(const struct mcv_filter *filter, struct mcv_machine *machine, size_t first, size_t size,
                     double *logs, struct mcv_rng *rng, struct mcv_error *err)
{
    for (size_t done = 1; done < filter->space->tries; done++) {
        mcv_machine_run(machine, rng);
        if (mcv_machine_settle(machine, size, err))
            return -1;
        for (size_t i = 0; i < size; i++) {
            double drawn = machine->log_density[i];
            if (!(drawn > logs[i] - 30))
                continue;
            logs[i] = mcv_log_add(logs[i], drawn);
            if (mcv_rng_uniform(rng) < exp(drawn - logs[i]))
                store(filter, machine, i, first + i, 1);
        }
    }
    return 0;
}

static int step_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    struct mcv_filter *filter = context;
    struct mcv_filter_space *space = filter->space;
    const struct mcv_particles *particles = &filter->particles;
    struct mcv_machine *machine = machine_for(filter, worker, space->stage, err);
    if (!machine)
        return -1;
    memcpy(machine->row, space->row, filter->program->row_size * sizeof *space->row);
    struct mcv_rng rng;
    mcv_rng_init(&rng, space->seed, FOR_STEPS, particles->step, (space->tries - 1) << 32 | block);
    size_t first = block * MCV_WEIGHTS_BLOCK, end = first + mcv_block_size(particles->count, block);
    _Alignas(MCV_ALIGNMENT) double logs[MCV_WEIGHTS_BLOCK + MCV_ALIGNMENT / sizeof(double)];
    bool pieces = end - first > machine->lanes || space->tries > 1;
    for (size_t at = first; at < end; at += machine->lanes) {
        size_t size = MCV_MIN(end - at, machine->lanes);
        if (space->stage != FIRST)
            load(filter, machine, at, size);
        mcv_machine_run(machine, &rng);
        if (mcv_machine_settle(machine, size, err))
            return -1;
        store(filter, machine, 0, at, size);
        if (pieces)
            memcpy(logs + (at - first), machine->log_density, size * sizeof *logs);
        if (try_again(filter, machine, at, size, logs + (at - first), &rng, err))
            return -1;
    }
    (space->equal ? mcv_weights_set_block : mcv_weights_update_block)(&filter->particles.weights, block,
                                                                      pieces ? logs : machine->log_density);
    if (filter->particles.weights.blocks[block].log_scale == INFINITY)
        return mcv_fail(err, MCV_BAD_INPUT, "the row has an infinite density under some particles");
    for (size_t c = 0; c < particles->columns; c++)
        space->parts[c * filter->particles.weights.block_count + block] =
            mcv_weights_block_moments(&filter->particles.weights, block, space->to + c * particles->stride + first);
    return 0;
}

static void find_living(struct mcv_filter *filter)
{
    const struct mcv_particles *particles = &filter->particles;
    size_t i = 0;
    while (particles->weights.relative[i] == 0)
        i++;
    for (size_t c = 0; c < filter->program->value_count; c++)
        filter->space->living[c] = particles->values[c * particles->stride + i];
}

/* The values that a step has just written become the particles'. */
static void adopt(struct mcv_filter *filter, double *values)
{
    if (values == filter->space->spare)
        filter->space->spare = filter->particles.values;
    filter->particles.values = values;
}

static void resample(struct mcv_filter *filter)
{
    struct mcv_filter_space *space = filter->space;
    struct mcv_particles *particles = &filter->particles;
    struct mcv_rng rng;
    mcv_rng_init(&rng, space->seed, FOR_RESAMPLING, particles->step, 0);
    filter->parents = space->sources =
        mcv_resample(space->resampler, &filter->particles.weights, mcv_rng_bits(&rng), filter->active);
    if (!space->renewal || !mcv_renewal_due(space->renewal, particles->families, filter->parents))
        return;
    for (size_t c = 0; c < filter->program->value_count; c++)
        MCV_KERNELS(mcv_weights_kernels)
            ->gather(particles->values + c * particles->stride, filter->parents, particles->count,
                     space->spare + c * particles->stride);
    adopt(filter, space->spare);
    space->sources = NULL;
    mcv_rng_init(&rng, space->seed, FOR_RENEWAL, particles->step, 0);
    mcv_renew(space->renewal, particles, &rng);
}

static enum stage stage_for(const struct mcv_filter *filter, const double *row)
{
    if (filter->particles.step == 0)
        return FIRST;
    /* A proposal reads the row, and cannot do so where cells are missing. A step in no time has no density. */
    for (size_t i = 0; filter->program->has_proposal && i < filter->program->row_size; i++)
        if (isnan(row[i]) || (i == MCV_ROW_DT && row[i] == 0))
            return BOOTSTRAP;
    return PROPOSED;
}

static int pool_moments(struct mcv_filter *filter, struct mcv_error *err)
{
    const struct mcv_weights *weights = &filter->particles.weights;
    filter->noise = 0;
    for (size_t c = 0; c < filter->particles.columns; c++) {
        const struct mcv_weighted_moments *parts = filter->space->parts + c * weights->block_count;
        struct mcv_weighted_moments whole = filter->moments[c] = mcv_weights_pool_moments(weights, parts);
        if (c >= filter->program->value_count)
            continue;
        if (!isfinite(whole.variance))
            return mcv_fail(err, MCV_BAD_USAGE, "the state %s has overflowed", filter->program->names[c]);
        if (whole.variance > 1e-24 * whole.mean * whole.mean) /* more than rounding */
            filter->noise = fmax(filter->noise, mcv_weights_mean_variance(weights, parts, whole.mean) / whole.variance);
    }
    return 0;
}

/* A vague prior leaves few particles near the first row, so that row is taken again with more draws for each. */
static int weigh_row(struct mcv_filter *filter, struct mcv_error *err)
{
    struct mcv_filter_space *space = filter->space;
    struct mcv_weights *weights = &filter->particles.weights;
    size_t most = MCV_MIN(MOST_TRIED_VALUES / (weights->count * filter->particles.columns), MOST_TRIES);
    for (space->tries = 1;;) {
        if (mcv_parallel_for(filter->active, weights->block_count, step_block, filter, err))
            return -1;
        mcv_weights_total(weights);
        double share = fmax(weights->effective_count, 0.5) / (double)weights->count;
        if (space->stage != FIRST || share > 0.02 || 2 * space->tries > most)
            return 0;
        space->tries = (size_t)fmin((double)space->tries * 0.2 / share, (double)most);
    }
}

int mcv_filter_step(struct mcv_filter *filter, const double *row, struct mcv_error *err)
{
    struct mcv_filter_space *space = filter->space;
    struct mcv_particles *particles = &filter->particles;
    struct mcv_weights *weights = &filter->particles.weights;
    filter->active = mcv_pace_step(&space->pace);
    space->row = row;
    space->stage = stage_for(filter, row);
    filter->parents = space->sources = NULL;
    if (space->stage == FIRST) {
        for (size_t i = 0; particles->families && i < particles->count; i++)
            particles->families[i] = (uint32_t)i;
    } else {
        find_living(filter);
        if (weights->effective_count < space->settings.threshold * (double)particles->count)
            resample(filter);
    }
    space->equal = space->stage == FIRST || filter->parents;
    space->to = space->sources ? space->spare : particles->values;
    if (weigh_row(filter, err))
        return -1;
    adopt(filter, space->to);
    if (weights->log_sum == -INFINITY)
        return mcv_fail(err, MCV_UNTRUSTED,
                        "this row is impossible under every particle, so the filter cannot go on: check the row, or "
                        "observe it through a distribution with wider tails");
    if (pool_moments(filter, err))
        return -1;
    particles->step++;
    particles->log_likelihood += weights->log_sum - (space->equal ? log((double)(particles->count * space->tries)) : 0);
    return 0;
}

void mcv_filter_rewind(struct mcv_filter *filter, const struct mcv_particles *particles)
{
    copy_particles(&filter->particles, particles);
}
