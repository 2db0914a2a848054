#include "sample/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "sample/sobol.h"
#include "sample/strata.h"

/* In nanoseconds of work: one task, and the least that is worth waking threads for. */
enum { TASK_WORK = 500000, THREADED_WORK = 1000000 };

struct mcv_sweep_worker {
    struct mcv_machine *machine;
    struct mcv_tally *tally;
    struct mcv_sobol_axis *axes;
    uint64_t *digits;
    double *u;
    double *bend_logs; /* of the Jacobian of the bends */
    struct mcv_block block;
    size_t replicate;
    uint64_t infinite;
};

struct run {
    struct mcv_sweep *sweep;
    const struct mcv_pass *pass;
    size_t patches;
    uint64_t chunk, chunks; /* points in a task, and tasks for each patch and replicate */
};

static size_t sobol_size(const struct mcv_sweep *sweep)
{
    return MCV_MIN(sweep->region.size, MCV_SOBOL_DIMENSIONS);
}

static int prepare(const struct mcv_sweep *sweep, struct mcv_sweep_worker *w, struct mcv_error *err)
{
    size_t size = sweep->region.size, lanes = sweep->lanes;
    if (w->machine)
        return 0;
    if (!(w->tally = mcv_tallies_new(1, sweep->program->out_count, err)) ||
        !(w->axes = mcv_alloc(sobol_size(sweep), sizeof *w->axes, err)) ||
        !(w->digits = mcv_alloc(sobol_size(sweep) * lanes, sizeof *w->digits, err)) ||
        !(w->u = mcv_alloc((2 * size + 7) * lanes, sizeof *w->u, err)) ||
        !(w->machine = mcv_machine_new(sweep->program, sweep->routine, MCV_WANT_FACTOR | MCV_WANT_OUTS, lanes, err)))
        return -1;
    w->bend_logs = w->u + size * lanes;
    double *rest = w->bend_logs + lanes;
    w->block = (struct mcv_block){lanes, lanes, w->machine->point, rest, rest + lanes, rest + 2 * lanes};
    return 0;
}

struct mcv_sweep *mcv_sweep_new(struct mcv_job *job, const struct mcv_program *program, struct mcv_error *err)
{
    struct mcv_sweep *sweep = mcv_alloc(1, sizeof *sweep, err);
    if (!sweep)
        return NULL;
    *sweep = (struct mcv_sweep){job,
                                program,
                                MCV_AT_BOX,
                                {program->free_count, program->box_low, program->box_high},
                                MCV_MIN(2 * mcv_machine_best_lanes(program), 256)};
    size_t size = program->value_count;
    /* Each axis is mapped by a call of its own, which few lanes would not repay. */
    if (size > 32 && size <= 4096)
        sweep->lanes = MCV_MAX(sweep->lanes, 64);
    double *ends = mcv_pool_alloc(&sweep->pool, 2 * size, sizeof *ends, err);
    if (ends && program->has_proposal) {
        for (size_t i = 0; i < size; i++)
            ends[size + i] = 1;
        sweep->routine = MCV_IMPORTANCE;
        sweep->region = (struct mcv_region){size, ends, ends + size};
    }
    if (!ends || !(sweep->workers = mcv_alloc(job->threads, sizeof *sweep->workers, err)) ||
        prepare(sweep, sweep->workers, err)) {
        mcv_sweep_free(sweep);
        return NULL;
    }
    sweep->cost = 3 + 2 * (double)size + sweep->workers->machine->cost / (double)sweep->lanes;
    return sweep;
}

void mcv_sweep_free(struct mcv_sweep *sweep)
{
    if (!sweep)
        return;
    for (int i = 0; sweep->workers && i < sweep->job->threads; i++) {
        struct mcv_sweep_worker *w = &sweep->workers[i];
        mcv_machine_free(w->machine);
        free(w->tally);
        free(w->axes);
        free(w->digits);
        free(w->u);
    }
    free(sweep->workers);
    mcv_pool_release(&sweep->pool);
    free(sweep);
}

static void open_stream(const struct mcv_sweep *sweep, struct mcv_rng *rng, uint64_t stream, uint64_t i, uint64_t j)
{
    mcv_rng_init(rng, sweep->job->seed, (uint64_t)sweep->job->shard << 32 | stream, i, j);
}

void mcv_sweep_rng(struct mcv_sweep *sweep, struct mcv_rng *rng)
{
    open_stream(sweep, rng, ++sweep->streams, 0, 0);
}

struct mcv_machine *mcv_sweep_machine(struct mcv_sweep *sweep)
{
    return sweep->workers->machine;
}

static void fill_grid(const struct mcv_sweep *sweep, double *u, uint64_t side, uint64_t index)
{
    uint64_t stride = 1; /* points for each step along this axis */
    for (size_t i = 0; i < sweep->region.size; i++, u += sweep->lanes) {
        uint64_t cells = side ? side : (uint64_t)(sweep->region.high[i] - sweep->region.low[i]);
        uint64_t cell = index / stride % cells, left = stride - index % stride;
        double width = 1 / (double)cells;
        for (size_t k = 0; k < sweep->lanes; k++) {
            u[k] = ((double)(int64_t)cell + 0.5) * width;
            if (--left == 0) {
                left = stride;
                cell = cell + 1 < cells ? cell + 1 : 0;
            }
        }
        stride *= cells;
    }
}

static void fill_unit(const struct run *run, struct mcv_sweep_worker *w, uint64_t index, struct mcv_rng *rng)
{
    const struct mcv_sweep *sweep = run->sweep;
    size_t lanes = sweep->lanes, quasi = run->pass->kind == MCV_SOBOL_POINTS ? sobol_size(sweep) : 0;
    if (run->pass->kind == MCV_GRID_POINTS) {
        fill_grid(sweep, w->u, run->pass->side, index);
        return;
    }
    for (size_t i = 0; i < quasi; i++)
        MCV_KERNELS(mcv_cubature_kernels)
            ->unit(w->digits + i * lanes, w->axes[i].shift ^ mcv_sobol_digits(&w->axes[i], index), w->u + i * lanes,
                   w->block.count);
    mcv_rng_fill_uniform(rng, w->u + quasi * lanes, (sweep->region.size - quasi) * lanes);
}

static void bend(const struct mcv_sweep *sweep, struct mcv_sweep_worker *w)
{
    double bin = 1 / (double)mcv_bins(sweep->region.size);
    memset(w->bend_logs, 0, w->block.count * sizeof *w->bend_logs);
    for (size_t face = 0; face < 2 * sweep->region.size; face++) {
        double *u = w->u + face / 2 * sweep->lanes, end = (double)(face % 2), extra = sweep->bends[face];
        for (size_t k = 0; k < w->block.count && extra > 0; k++) {
            if (fabs(u[k] - end) >= bin)
                continue;
            double log_shrink = extra * log(fabs(u[k] - end) / bin);
            u[k] = fmin(end + (u[k] - end) * exp(log_shrink), 1 - 0x1p-53);
            w->bend_logs[k] += log1p(extra) + log_shrink;
        }
    }
}

/* Rounding may put a bent point on the face, or beyond it. */
static void weigh_bends(const struct mcv_sweep *sweep, struct mcv_sweep_worker *w)
{
    const struct mcv_region *region = &sweep->region;
    for (size_t i = 0; i < region->size; i++)
        MCV_KERNELS(mcv_cubature_kernels)
            ->confine(w->block.x + i * sweep->lanes, region->low[i], region->high[i], mcv_region_inside(region, i),
                      w->bend_logs, w->block.count);
    for (size_t k = 0; k < w->block.count; k++)
        w->block.log_jacobian[k] += w->bend_logs[k];
}

static void map_unit(const struct run *run, struct mcv_sweep_worker *w, size_t patch, struct mcv_rng *rng)
{
    bool bent = run->sweep->bends && run->pass->cover->patches[patch].kind == MCV_UPRIGHT;
    if (bent)
        bend(run->sweep, w);
    mcv_cover_map(run->pass->cover, patch, w->u, rng, &w->block);
    if (bent)
        weigh_bends(run->sweep, w);
}

static void keep(const struct run *run, const struct mcv_sweep_worker *w, size_t at, size_t count)
{
    const struct mcv_record *record = run->pass->record;
    double parts = (double)mcv_bins(run->sweep->region.size), *sizes = w->block.scratch, *logs = sizes + w->block.lanes;
    for (size_t k = 0; k < w->block.count; k++) {
        sizes[k] = fabs(w->block.jacobian[k] * w->machine->factor[k]);
        logs[k] = w->block.log_jacobian[k];
    }
    MCV_KERNELS(mcv_cubature_kernels)->fold(sizes, 1, logs, w->block.count);
    for (size_t k = 0; k < count; k++)
        record->log_weights[at + k] = logs[k] < INFINITY ? logs[k] : -INFINITY;
    for (size_t i = 0; i < run->sweep->region.size; i++) {
        const double *u = w->u + i * w->block.lanes;
        uint16_t *bins = record->bins + i * record->capacity + at;
        memcpy(record->x + i * record->capacity + at, w->block.x + i * w->block.lanes, count * sizeof(double));
#pragma omp simd
        for (size_t k = 0; k < count; k++)
            bins[k] = (uint16_t)(int)(u[k] * parts);
    }
}

/* Evaluates and tallies the block's first `count` points, which are to be recorded from `at`. */
static int evaluate(const struct run *run, struct mcv_sweep_worker *w, size_t count, size_t at, struct mcv_rng *rng,
                    struct mcv_error *err)
{
    struct mcv_machine *m = w->machine;
    double *weights = w->block.jacobian, *logs = w->block.log_jacobian;
    mcv_machine_run(m, rng);
    if (mcv_machine_settle(m, count, err))
        return -1;
    for (size_t k = count; k < w->block.count; k++)
        weights[k] = m->factor[k] = m->log_density[k] = 0;
    w->infinite += MCV_KERNELS(mcv_cubature_kernels)->add_logs(logs, m->log_density, m->factor, w->block.count);
    if (run->pass->record)
        keep(run, w, at, count);
    double exponent = MCV_KERNELS(mcv_cubature_kernels)->weigh(weights, m->factor, logs, w->block.count);
    mcv_tally_add(w->tally, weights, exponent, m->outs, count, m->lanes);
    return 0;
}

static int work(void *context, size_t task, int worker, struct mcv_error *err)
{
    const struct run *run = context;
    const struct mcv_pass *pass = run->pass;
    const struct mcv_sweep *sweep = run->sweep;
    struct mcv_sweep_worker *w = &sweep->workers[worker];
    if (prepare(sweep, w, err))
        return -1;
    size_t sequence = task / run->chunks, patch = sequence % run->patches;
    int halvings = pass->strata ? 0 : pass->cover->patches[patch].halvings;
    uint64_t first = (pass->first >> halvings) + task % run->chunks * run->chunk;
    uint64_t end = MCV_MIN((pass->first + pass->count) >> halvings, first + run->chunk);
    w->replicate = sequence / run->patches;
    mcv_tally_clear(w->tally);
    w->infinite = 0;
    if (first >= end)
        return 0;
    struct mcv_rng rng;
    open_stream(sweep, &rng, pass->stream, sequence, 0);
    for (size_t i = 0; pass->kind == MCV_SOBOL_POINTS && i < sobol_size(sweep); i++) {
        mcv_sobol_scramble(&w->axes[i], i, MCV_MAX(end, sweep->lanes), &rng);
        mcv_sobol_first(&w->axes[i], w->digits + i * sweep->lanes, sweep->lanes);
    }
    open_stream(sweep, &rng, pass->stream, sequence, 1 + first);
    for (uint64_t index = first; index < end;) {
        size_t count = MCV_MIN(end - index, sweep->lanes - index % sweep->lanes);
        w->block.count = mcv_round_up(count, 8);
        if (pass->strata) {
            mcv_strata_fill(pass->strata, w->axes, w->digits, pass->first, pass->count, index, &w->block);
        } else {
            fill_unit(run, w, index, &rng);
            map_unit(run, w, patch, &rng);
        }
        if (evaluate(run, w, count, pass->record ? pass->record->starts[patch] + index : 0, &rng, err))
            return -1;
        index += count;
    }
    return 0;
}

static int deliver(void *context, size_t task, int worker, struct mcv_error *err)
{
    (void)task, (void)err;
    struct run *run = context;
    const struct mcv_sweep_worker *w = &run->sweep->workers[worker];
    mcv_tally_merge(&run->pass->tallies[w->replicate], w->tally);
    run->sweep->infinite += w->infinite;
    run->sweep->evaluations += (uint64_t)w->tally->count;
    mcv_progress(run->sweep->job, "evaluations", (double)run->sweep->evaluations, 0);
    return 0;
}

int mcv_sweep_run(struct mcv_sweep *sweep, const struct mcv_pass *pass, struct mcv_error *err)
{
    struct run run = {sweep, pass, pass->strata ? 1 : pass->cover->count, sweep->lanes};
    while ((double)run.chunk * sweep->cost < TASK_WORK)
        run.chunk *= 2;
    run.chunks = (pass->count + run.chunk - 1) / run.chunk;
    for (size_t c = 0; pass->record && c < run.patches; c++)
        pass->record->starts[c + 1] = pass->record->starts[c] + (pass->count >> pass->cover->patches[c].halvings);
    double effort = (double)pass->count * (double)(pass->replicates * run.patches) * sweep->cost;
    return mcv_parallel_ordered(effort > THREADED_WORK ? sweep->job->threads : 1,
                                run.chunks * run.patches * pass->replicates,
                                &(struct mcv_pipeline){NULL, work, deliver}, &run, err);
}
