/* Runs the chains, writes them in order, and checks them. */
#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/parallel.h"
#include "sample/diagnose.h"
#include "sample/mcmc_chain.h"
#include "table/writer.h"

enum {
    CHECKED_DRAWS = 5000, /* of a longer chain, the check sees evenly spaced ones */
    CHECKED_CELLS = 1 << 26,
    HELD_BYTES = 1 << 25, /* of a chain's rows, before they wait in a temporary file */
};

/* The share of divergent transitions above which the draws are not trusted. */
#define TOLERABLE_DIVERGENCES 0.002

struct worker {
    struct mcv_target *target;
    struct mcv_chain *chain;
    struct mcv_text rows;
    FILE *spill;
};

struct run {
    const struct mcv_program *program;
    const struct mcv_mcmc_options *options;
    struct mcv_job *job;
    struct mcv_output *output;
    struct worker *workers;
    uint64_t first_chain;
    size_t chain_count, width;
    atomic_size_t front;  /* the chain whose turn it is to write */
    atomic_size_t failed; /* the chains after this one need not go on */

    struct mcv_point start;
    struct mcv_modes modes;
    struct mcv_draws draws;
    uint64_t spacing; /* of the draws kept for the check */
    uint64_t iterations, divergences, accepted_proposals, visits[MCV_MAX_MODES];
    bool proposes;
};

static void add_header(const struct run *run, struct mcv_text *rows)
{
    for (size_t i = 0; i < run->width; i++)
        mcv_cell_text(rows, run->program->names[i]);
    mcv_text_string(rows, ".chain\t.iteration\t.logp\n");
}

static int write_spill(struct run *run, struct worker *worker, struct mcv_error *err)
{
    char piece[MCV_ROWS_BATCH];
    int result = fseek(worker->spill, 0, SEEK_SET) ? mcv_fail_errno(err, "temporary file") : 0;
    while (!result && !feof(worker->spill)) {
        size_t size = fread(piece, 1, sizeof piece, worker->spill);
        result = ferror(worker->spill) ? mcv_fail_errno(err, "temporary file")
                                       : mcv_output_write(run->output, piece, size, err);
    }
    fclose(worker->spill);
    worker->spill = NULL;
    return result;
}

/* Unlike tmpfile, this honours TMPDIR. */
static int open_spill(struct worker *worker, struct mcv_error *err)
{
    const char *folder = getenv("TMPDIR");
    char *path = mcv_format(err, "%s/mhsample-XXXXXX", folder && *folder ? folder : P_tmpdir);
    if (!path)
        return -1;
    int descriptor = mkostemp(path, O_CLOEXEC), result = 0;
    if (descriptor < 0 || unlink(path) || !(worker->spill = fdopen(descriptor, "w+")))
        result = mcv_fail_errno(err, path);
    if (result && descriptor >= 0)
        close(descriptor);
    free(path);
    return result;
}

/* The chain in front writes as it goes. The others hold their rows back. */
static int pass_on(struct run *run, struct worker *worker, size_t index, struct mcv_error *err)
{
    struct mcv_text *rows = &worker->rows;
    if (index == run->front)
        return worker->spill && write_spill(run, worker, err) ? -1 : mcv_output_drain(run->output, rows, err);
    if (rows->failed)
        return mcv_fail_memory(err);
    if (rows->length < HELD_BYTES)
        return 0;
    if (!worker->spill && open_spill(worker, err))
        return -1;
    if (!fwrite(rows->data, rows->length, 1, worker->spill))
        return mcv_fail_errno(err, "temporary file");
    mcv_text_clear(rows);
    return 0;
}

static void record(struct run *run, struct mcv_text *rows, size_t index, uint64_t draw, const double *row)
{
    for (size_t i = 0; i < run->width; i++)
        mcv_cell_number(rows, row[i], run->options->digits);
    mcv_cell_number(rows, (double)(run->first_chain + index + 1), 0);
    mcv_cell_number(rows, (double)(draw + 1), 0);
    mcv_cell_number(rows, row[run->width], run->options->digits);
    mcv_row_end(rows);
    for (size_t i = 0; i < run->width && draw % run->spacing == 0; i++)
        run->draws.variables[i][run->draws.chains[index].first + draw / run->spacing] = row[i];
}

static int draw_rows(struct run *run, struct worker *worker, size_t index, struct mcv_error *err)
{
    struct mcv_chain *chain = worker->chain;
    uint64_t draws = run->options->draws;
    struct mcv_rng rng; /* its own, so that an `out` does not change the chain */
    double *row = mcv_pool_alloc(&chain->pool, run->width + 1, sizeof *row, err);
    if (!row)
        return -1;
    mcv_rng_init(&rng, run->job->seed, MCV_STREAM_REPORT, run->first_chain + index, 0);
    if (!index)
        add_header(run, &worker->rows);
    for (uint64_t draw = 0; draw < draws && index < run->failed; draw++) {
        for (uint64_t k = 0; k < chain->thin; k++)
            mcv_chain_iterate(chain);
        mcv_target_report(worker->target, chain->point.x, &rng, row);
        if (mcv_target_check(worker->target, err))
            return -1;
        record(run, &worker->rows, index, draw, row);
        if (worker->rows.length >= MCV_ROWS_BATCH && pass_on(run, worker, index, err))
            return -1;
        if (draw % 32 == 0 && index == run->front)
            mcv_progress(run->job, "draws", (double)(index * draws + draw), (double)(run->chain_count * draws));
    }
    return 0;
}

static int run_chain(void *context, size_t index, int thread, struct mcv_error *err)
{
    struct run *run = context;
    struct worker *worker = &run->workers[thread];
    size_t number = run->first_chain + index;
    const double *given = mcv_starts_row(&run->options->starts, run->program, number);
    struct mcv_job quiet = MCV_JOB_DEFAULTS;
    mcv_chain_free(worker->chain);
    worker->chain = NULL;
    if ((worker->target || (worker->target = mcv_target_new(run->program, run->options->command, true, err))) &&
        (worker->chain = mcv_chain_new(worker->target, run->options, run->job->seed, number, err)) &&
        !mcv_find_start(worker->target, given, given ? NULL : &run->start, &worker->chain->rng, &worker->chain->point,
                        err) &&
        !mcv_chain_warm_up(worker->chain, &run->modes, index ? &quiet : run->job, err) &&
        !draw_rows(run, worker, index, err))
        return 0;
    if (index < run->failed)
        run->failed = index;
    return -1;
}

static void describe_chain(const struct run *run, const struct mcv_chain *chain, size_t number)
{
    struct mcv_text text = {0};
    const struct mcv_region *region = &chain->regions[chain->region];
    double iterations = (double)chain->iterations;
    mcv_text_printf(&text, "chain %zu: thinned by %llu", number, (unsigned long long)chain->thin);
    if (chain->flies)
        mcv_text_printf(
            &text,
            "; %s with %.1f steps of %.3g for an acceptance of %.2f, a metric with %zu directions, %llu divergences",
            run->options->method == MCV_MCMC_HMC ? "HMC" : "NUTS", (double)chain->leapfrog_steps / iterations,
            region->step.size, chain->acceptance, region->shape.rank, (unsigned long long)chain->divergences);
    if (chain->far_depth)
        mcv_text_printf(&text, "; half of the trajectories go as far as %d such steps or more", 1 << chain->far_depth);
    if (chain->proposes)
        mcv_text_printf(&text, "; %.0f%% of proposals accepted", 100 * (double)chain->accepted_proposals / iterations);
    if (chain->walks)
        mcv_text_string(&text, "; Metropolis steps");
    if (chain->region_count > 1)
        mcv_text_printf(&text, "; %zu modes", chain->region_count);
    if (!text.failed)
        mcv_note(run->job, MCV_NOTE_DETAIL, "%s", text.data);
    free(text.data);
}

static int deliver_chain(void *context, size_t index, int thread, struct mcv_error *err)
{
    struct run *run = context;
    const struct mcv_chain *chain = run->workers[thread].chain;
    if (pass_on(run, &run->workers[thread], index, err))
        return -1;
    run->front++;
    run->iterations += chain->iterations;
    run->divergences += chain->divergences;
    run->accepted_proposals += chain->accepted_proposals;
    run->proposes = chain->proposes;
    for (size_t k = 0; k < run->modes.count; k++)
        for (size_t r = 0; r < chain->region_count; r++)
            if (chain->regions[r].mode == &run->modes.items[k])
                run->visits[k] += chain->regions[r].visits;
    describe_chain(run, chain, run->first_chain + index + 1);
    return 0;
}

static int prepare_check(struct run *run, struct mcv_error *err)
{
    struct mcv_draws *draws = &run->draws;
    uint64_t most = MCV_MAX(MCV_MIN(CHECKED_DRAWS, CHECKED_CELLS / run->width / run->chain_count), 100);
    run->spacing = (run->options->draws + most - 1) / most;
    size_t length = (run->options->draws + run->spacing - 1) / run->spacing;
    draws->names = run->program->names;
    draws->count = length * run->chain_count;
    if (!(draws->chains = mcv_alloc(run->chain_count, sizeof *draws->chains, err)) ||
        !(draws->variables = mcv_pool_alloc(&draws->pool, run->width, sizeof *draws->variables, err)))
        return -1;
    for (; draws->chain_count < run->chain_count; draws->chain_count++)
        draws->chains[draws->chain_count] = (struct mcv_span){draws->chain_count * length, length};
    for (; draws->variable_count < run->width; draws->variable_count++)
        if (!(draws->variables[draws->variable_count] = mcv_alloc_raw(draws->count, sizeof(double), err)))
            return -1;
    return 0;
}

/* Every share makes the same search, so that its chains are those of the whole job. */
static int survey(struct run *run, struct mcv_error *err)
{
    struct mcv_rng rng;
    struct mcv_target *target = run->workers[0].target = mcv_target_new(run->program, run->options->command, true, err);
    mcv_rng_init(&rng, run->job->seed, MCV_STREAM_SEARCH, 0, 0);
    if (!target || mcv_point_init(&run->start, target, &run->modes.pool, err) ||
        mcv_find_start(target, mcv_starts_row(&run->options->starts, run->program, 0), NULL, &rng, &run->start, err))
        return -1;
    if (!run->options->warmup)
        return 0;
    if (mcv_modes_search(&run->modes, target, &run->start, (double)run->options->warmup / 1000, &rng, err))
        return -1;
    mcv_note(run->job, MCV_NOTE_DETAIL, "the search found %zu mode%s in %llu evaluations", run->modes.count,
             run->modes.count == 1 ? "" : "s", (unsigned long long)target->evaluations);
    return 0;
}

/* Chains that all keep to one mode agree with each other, so R-hat cannot see this. */
static int check_modes(const struct run *run, struct mcv_error *err)
{
    const struct mcv_modes *modes = &run->modes;
    double heaviest = -INFINITY, all = 0, missed = 0;
    uint64_t visits = 0;
    if (modes->overflowed)
        return mcv_fail(err, MCV_UNTRUSTED,
                        "the density has more than %d modes, so some are left out: narrow the ranges, or remove a "
                        "symmetry with `in ordered`",
                        MCV_MAX_MODES);
    for (size_t k = 0; k < modes->count; k++)
        heaviest = fmax(heaviest, modes->items[k].log_mass);
    for (size_t k = 0; k < modes->count; k++) {
        double mass = exp(modes->items[k].log_mass - heaviest);
        all += mass;
        visits += run->visits[k];
        missed += modes->items[k].isolated && !run->visits[k] ? mass : 0;
    }
    if (!visits || missed < all * (0.05 + 10 / (double)run->iterations) || run->iterations < 10 * modes->count)
        return 0;
    return mcv_fail(err, MCV_UNTRUSTED, "no chain reached modes that seem to hold %.0f%% of the mass: %s",
                    100 * missed / all,
                    run->options->method == MCV_MCMC_AUTO ? "raise --warmup, or sample each mode with bounds around it"
                                                          : "--method auto jumps between modes");
}

static const char *advice(const struct run *run)
{
    if (run->options->method != MCV_MCMC_AUTO)
        return "raise --thin or -n, or try --method auto";
    if (run->proposes)
        return "change the width of the proposal, or raise --thin";
    return "raise --warmup and --thin; if that does not help, see that the priors pin down every unknown, and write "
           "group effects as mu + tau * z";
}

static int check(struct run *run, struct mcv_error *err)
{
    unsigned long long divergences = run->divergences, iterations = run->iterations;
    if (run->proposes && !run->accepted_proposals && iterations >= 100)
        return mcv_fail(err, MCV_UNTRUSTED, "no proposal was accepted: make it narrower, or remove it");
    if ((double)divergences > TOLERABLE_DIVERGENCES * (double)iterations + 1)
        return mcv_fail(err, MCV_UNTRUSTED,
                        "%llu of %llu transitions diverged, so part of the density is missed: write group effects as "
                        "mu + tau * z with z ~ normal(0, 1), use tighter priors, or try --accept 0.99",
                        divergences, iterations);
    if (divergences)
        mcv_note(run->job, MCV_NOTE_WARNING, "%llu of %llu transitions diverged; --accept 0.95 takes more care",
                 divergences, iterations);
    if (check_modes(run, err))
        return -1;
    struct mcv_summary *summaries = mcv_summarise(&run->draws, NULL, 0, run->job->threads, err);
    if (!summaries)
        return -1;
    int result = mcv_summaries_check(&run->draws, summaries, run->job, err);
    free(summaries);
    return result ? mcv_fail(err, err->status, "%s: %s", err->message, advice(run)) : 0;
}

static int run_chains(struct run *run, struct mcv_error *err)
{
    const struct mcv_pipeline stages = {NULL, run_chain, deliver_chain};
    if (!run->chain_count) {
        add_header(run, &run->workers[0].rows);
        return mcv_output_drain(run->output, &run->workers[0].rows, err);
    }
    if (prepare_check(run, err) || survey(run, err) ||
        mcv_parallel_ordered(run->job->threads, run->chain_count, &stages, run, err))
        return -1;
    return check(run, err);
}

int mcv_mcmc_sample(const struct mcv_program *program, const struct mcv_mcmc_options *options, struct mcv_job *job,
                    struct mcv_output *output, bool *complete, struct mcv_error *err)
{
    struct run run = {program, options, job, output, mcv_alloc(job->threads, sizeof *run.workers, err)};
    if (!run.workers)
        return -1;
    run.chain_count = mcv_job_share(job, options->chains, &run.first_chain);
    run.failed = SIZE_MAX;
    run.width = program->value_count + program->out_count;
    int result = run_chains(&run, err);
    *complete = run.front == run.chain_count;
    for (struct worker *worker = run.workers; worker < run.workers + job->threads; worker++) {
        mcv_chain_free(worker->chain);
        mcv_target_free(worker->target);
        free(worker->rows.data);
        if (worker->spill)
            fclose(worker->spill);
    }
    free(run.workers);
    mcv_modes_release(&run.modes);
    mcv_draws_release(&run.draws);
    return result;
}
