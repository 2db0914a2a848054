/* Simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983), beside a search for modes. The best point of each is
 * polished, by its gradient and then by steps that need none. */
#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "sample/mcmc.h"
#include "sample/modes.h"
#include "sample/walk.h"
#include "table/writer.h"

/* The nanoseconds that a chain's cooling may take at the default length. */
#define COOLING_EFFORT 1e9

struct annealing {
    const struct mcv_program *program;
    const struct mcv_mcmc_options *options;
    struct mcv_job *job;
    uint64_t first_chain;
    double *rows;  /* the best of each chain, as reported; then the search's */
    double *rises; /* what the last polish of each still gained */
    size_t width, chain_count;
};

struct cooler {
    struct mcv_target *target;
    struct mcv_rng rng;
    struct mcv_walk walk;
    struct mcv_climber climber;
    struct mcv_point point;
    struct mcv_modes modes;
    struct mcv_mode best;
};

static void keep_if_better(struct cooler *cooler, const struct mcv_point *point)
{
    if (point->log_density > cooler->best.top.log_density)
        mcv_point_copy(&cooler->best.top, point, cooler->target);
}

/* The temperature falls by the same factor at each sweep. */
static void cool(struct cooler *cooler, double from, double to, size_t sweeps)
{
    for (size_t k = 0; k < sweeps && !cooler->target->failure.status; k++) {
        cooler->walk.coldness = 1 / (from * pow(to / from, (double)k / sweeps));
        /* The steps must keep shrinking with the temperature. */
        for (size_t i = 0; i < cooler->target->size; i++)
            cooler->walk.tuners[i].turns = MCV_MIN(cooler->walk.tuners[i].turns, 8);
        cooler->walk.joint_tuner.turns = MCV_MIN(cooler->walk.joint_tuner.turns, 8);
        mcv_walk_sweep(&cooler->walk, &cooler->point);
        keep_if_better(cooler, &cooler->point);
    }
}

/* From the typical change of the log density between random points. */
static double first_temperature(struct cooler *cooler)
{
    struct mcv_target *target = cooler->target;
    double log_sum = 0, *x = cooler->walk.trial;
    int count = 0;
    target->lenient = true;
    for (int k = 0; k < 16; k++) {
        mcv_scatter(target, 3, &cooler->rng, x);
        double change = fabs(mcv_target_density(target, x) - cooler->point.log_density);
        if (isnormal(change))
            log_sum += log(change), count++;
    }
    target->lenient = false;
    return count ? exp(log_sum / count) / sqrt((double)target->size) : 1;
}

static size_t count_sweeps(const struct annealing *task, const struct mcv_target *target)
{
    double affordable = COOLING_EFFORT / ((target->size + 8) * (target->cost + 100));
    return (size_t)fmax(fmin(affordable / 2000, 1) * (double)(task->options->warmup + task->options->draws), 1);
}

static int search(const struct annealing *task, struct cooler *cooler, struct mcv_error *err)
{
    double effort = (double)(task->options->warmup + task->options->draws) / 1000;
    if (mcv_modes_search(&cooler->modes, cooler->target, &cooler->point, effort, &cooler->rng, err))
        return -1;
    for (size_t k = 0; k < cooler->modes.count; k++)
        keep_if_better(cooler, &cooler->modes.items[k].top);
    return 0;
}

/* Basin hopping: climbs again from near the best point, to get past ripples too fine for the cooling to sort out. */
static void hop(struct cooler *cooler, uint64_t evaluations, double tolerance)
{
    struct mcv_target *target = cooler->target;
    double *x = cooler->point.x;
    for (uint64_t end = target->evaluations + evaluations; target->evaluations < end && !target->failure.status;) {
        double radius = pow(10, 2 * mcv_rng_uniform(&cooler->rng) - 1.5), share = 1.5 / target->size;
        mcv_point_copy(&cooler->point, &cooler->best.top, target);
        for (size_t i = 0; i < target->size; i++) {
            const struct mcv_coordinate *coordinate = &target->coordinates[i];
            double step = radius * mcv_rng_normal(&cooler->rng) * (coordinate->bounds ? 1 : 1 + fabs(x[i]));
            if (mcv_rng_uniform(&cooler->rng) < share)
                x[i] += coordinate->integer ? copysign(ceil(fabs(step)), step) : step;
        }
        mcv_climb(&cooler->climber, &cooler->point, NULL, tolerance, 50);
        keep_if_better(cooler, &cooler->point);
    }
}

/* Whether the density keeps rising toward a bound, or toward infinity. */
static bool is_endless(struct mcv_target *target, struct mcv_point *best)
{
    bool endless = false;
    for (size_t i = 0; i < target->size && !endless; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        double x = best->x[i];
        if (fabs(x) < (coordinate->integer  ? 1e14
                       : coordinate->bounds ? 30
                                            : 1e100) ||
            (coordinate->bounds == 1 && x > 0 && x < 230))
            continue;
        best->x[i] = round(0.7 * x);
        endless = mcv_target_density(target, best->x) < best->log_density - 1;
        best->x[i] = x;
    }
    return endless;
}

/* Gives what its last part gained. */
static int polish(struct cooler *cooler, size_t sweeps, double temperature, double *rise, struct mcv_error *err)
{
    struct mcv_mode *best = &cooler->best;
    cooler->target->lenient = true;
    mcv_climb(&cooler->climber, &best->top, NULL, 1e-9 * temperature, 1000);
    hop(cooler, cooler->target->evaluations / 2, 1e-4 * temperature);
    if (mcv_mode_measure(best, &cooler->climber, &cooler->rng, err))
        return -1;
    if (cooler->target->smooth_count < cooler->target->size || !best->isolated) {
        mcv_point_copy(&cooler->point, &best->top, cooler->target);
        if (mcv_walk_reshape(&cooler->walk, &best->shape, err))
            return -1;
        cool(cooler, 1e-3 * temperature, 1e-12 * temperature, sweeps);
    }
    double before = best->top.log_density;
    mcv_climb(&cooler->climber, &best->top, &best->shape, 1e-18 * temperature, 1000);
    *rise = is_endless(cooler->target, &best->top) ? INFINITY : best->top.log_density - before;
    cooler->target->lenient = false;
    return 0;
}

static int find_best(const struct annealing *task, struct cooler *cooler, size_t index, struct mcv_error *err)
{
    struct mcv_target *target = cooler->target;
    struct mcv_pool *pool = &cooler->modes.pool;
    size_t number =
        index < task->chain_count ? task->first_chain + index : (size_t)task->options->chains + task->job->shard;
    const double *given = mcv_starts_row(&task->options->starts, task->program, number);
    bool *all = mcv_pool_alloc(pool, target->stride, sizeof *all, err);
    mcv_rng_init(&cooler->rng, task->job->seed, MCV_STREAM_ANNEAL, number, 0);
    if (!all || mcv_walk_init(&cooler->walk, target, &cooler->rng, pool, err) ||
        mcv_climber_init(&cooler->climber, target, pool, err) || mcv_point_init(&cooler->point, target, pool, err) ||
        mcv_point_init(&cooler->best.top, target, pool, err) ||
        mcv_find_start(target, given, NULL, &cooler->rng, &cooler->point, err))
        return -1;
    for (size_t i = 0; i < target->size; i++)
        all[i] = true;
    cooler->walk.singly = cooler->walk.jointly = all;
    cooler->walk.joint_steps = target->size > 1;
    keep_if_better(cooler, &cooler->point);
    size_t sweeps = count_sweeps(task, target);
    double hot = first_temperature(cooler), unit = fmin(hot, 1);
    if (index < task->chain_count)
        cool(cooler, hot, 1e-3 * unit, sweeps);
    else if (search(task, cooler, err))
        return -1;
    if (polish(cooler, sweeps / 2, unit, &task->rises[index], err))
        return -1;
    mcv_target_report(target, cooler->best.top.x, &cooler->rng, task->rows + index * (task->width + 1));
    return mcv_target_check(target, err);
}

static int anneal(void *context, size_t index, int worker, struct mcv_error *err)
{
    (void)worker;
    const struct annealing *task = context;
    struct cooler cooler = {mcv_target_new(task->program, task->options->command, false, err)};
    int result = cooler.target ? find_best(task, &cooler, index, err) : -1;
    mcv_walk_release(&cooler.walk);
    mcv_metric_release(&cooler.best.shape);
    mcv_modes_release(&cooler.modes);
    mcv_target_free(cooler.target);
    return result;
}

static int write_best(const struct annealing *task, struct mcv_output *output, struct mcv_error *err)
{
    size_t best = 0, width = task->width;
    for (size_t k = 0; k <= task->chain_count; k++)
        best = task->rows[k * (width + 1) + width] > task->rows[best * (width + 1) + width] ? k : best;
    const double *row = task->rows + best * (width + 1);
    bool endless = task->rises[best] > 0.01;
    struct mcv_text rows = {0};
    for (size_t i = 0; i <= width; i++)
        mcv_cell_text(&rows, i < width ? task->program->names[i] : ".logp");
    mcv_row_end(&rows);
    for (size_t i = 0; i <= width; i++)
        mcv_cell_number(&rows, row[i], task->options->digits);
    mcv_row_end(&rows);

    int result = mcv_output_drain(output, &rows, err);
    free(rows.data);
    if (result || !endless)
        return result;
    return mcv_fail(err, MCV_UNTRUSTED,
                    "the density is still rising at the best point, so it may have no maximum: add bounds or priors");
}

int mcv_mcmc_maximise(const struct mcv_program *program, const struct mcv_mcmc_options *options, struct mcv_job *job,
                      struct mcv_output *output, bool *complete, struct mcv_error *err)
{
    struct annealing task = {program, options, job, .width = program->value_count + program->out_count};
    task.chain_count = mcv_job_share(job, options->chains, &task.first_chain);
    if (!(task.rises = mcv_alloc(task.chain_count + 1, (task.width + 2) * sizeof(double), err)))
        return -1;
    task.rows = task.rises + task.chain_count + 1;
    *complete = !mcv_parallel_for(job->threads, task.chain_count + 1, anneal, &task, err);
    int result = *complete ? write_best(&task, output, err) : -1;
    free(task.rises);
    return result;
}
