#include "sample/reject.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "sample/row_blocks.h"
#include "table/writer.h"

enum { CELLS_PER_BLOCK = 3072, MOST_TRIALS_PER_BLOCK = 1 << 16 };

/* The sums are of weights over exp(log_scale). */
struct tally {
    double trials, draws;
    double log_scale, sum, squares;
};

struct sampler {
    const struct mcv_rejection *settings;
    struct mcv_envelope *envelope;
    struct worker {
        struct mcv_trials trials;
        struct tally tally;
    } * workers;
    struct tally tally;
};

static void add_tally(struct tally *to, struct tally from)
{
    to->trials += from.trials;
    to->draws += from.draws;
    if (from.log_scale == -INFINITY)
        return;
    double scale = MCV_MAX(to->log_scale, from.log_scale), factor = exp(-fabs(to->log_scale - from.log_scale));
    double own = to->log_scale < scale ? factor : 1, other = to->log_scale < scale ? 1 : factor;
    to->sum = to->sum * own + from.sum * other;
    to->squares = to->squares * own * own + from.squares * other * other;
    to->log_scale = scale;
}

static void add_cells(struct mcv_text *rows, const struct sampler *s, const struct mcv_machine *machine, size_t lane)
{
    const struct mcv_program *program = s->envelope->program;
    for (size_t i = 0; i < program->value_count; i++)
        mcv_cell_number(rows, machine->values[i * machine->lanes + lane], s->settings->digits);
    for (size_t i = 0; i < program->out_count; i++)
        mcv_cell_number(rows, machine->outs[i * machine->lanes + lane], s->settings->digits);
}

static int weigh(const struct sampler *s, struct worker *w, size_t wanted, struct mcv_text *rows, struct mcv_error *err)
{
    for (size_t k = 0; k < MCV_MIN(w->trials.machine->lanes, wanted); k++) {
        double log_weight = mcv_trial_log_ratio(&w->trials, k) + s->envelope->log_mass;
        if (log_weight == INFINITY)
            return mcv_fail(err, MCV_UNTRUSTED, "a weight is infinite; narrow the ranges, or change variables");
        add_cells(rows, s, w->trials.machine, k);
        mcv_cell_number(rows, log_weight, 0);
        mcv_row_end(rows);
        add_tally(&w->tally, (struct tally){1, 1, log_weight, 1, 1});
    }
    return 0;
}

static int sift(const struct sampler *s, struct worker *w, struct mcv_rng *rng, size_t wanted, struct mcv_text *rows,
                struct mcv_error *err)
{
    const struct mcv_machine *machine = w->trials.machine;
    double uniforms[MCV_MAX_TRIALS];
    size_t k = 0, kept = 0;
    mcv_rng_fill_uniform(rng, uniforms, machine->lanes);
    for (; k < machine->lanes && kept < wanted; k++) {
        double log_ratio = mcv_trial_log_ratio(&w->trials, k), u = uniforms[k];
        if (log_ratio > MCV_RATIO_SLACK)
            return s->settings->m ? mcv_fail_low_m(err, s->settings->m, machine->log_density[k])
                                  : mcv_fail(err, MCV_UNTRUSTED, "the density passed its envelope; use mhsample");
        /* exp(r) is between 1 + r and 1 / (1 - r), which mostly settles it. */
        bool accepted = u < 1 + log_ratio || (u * (1 - log_ratio) < 1 && u < exp(log_ratio));
        if (accepted || s->settings->all) {
            add_cells(rows, s, machine, k);
            if (s->settings->all)
                mcv_cell_number(rows, accepted, 0);
            mcv_row_end(rows);
        }
        kept += accepted;
    }
    w->tally.trials += (double)k;
    w->tally.draws += (double)kept;
    return 0;
}

static int make_rows(void *context, int worker, struct mcv_rng *rng, size_t draws, struct mcv_text *rows,
                     struct mcv_error *err)
{
    const struct sampler *s = context;
    struct worker *w = &s->workers[worker];
    if (!w->trials.machine && mcv_trials_init(&w->trials, s->envelope, MCV_WANT_VALUES | MCV_WANT_OUTS, err))
        return -1;
    w->tally = (struct tally){.log_scale = -INFINITY};
    for (size_t wanted = draws; wanted; wanted = draws - (size_t)w->tally.draws)
        if (mcv_trials_draw(&w->trials, s->envelope, rng, err) ||
            (s->settings->weights ? weigh(s, w, wanted, rows, err) : sift(s, w, rng, wanted, rows, err)))
            return -1;
    return 0;
}

static void count_block(void *context, int worker)
{
    struct sampler *s = context;
    add_tally(&s->tally, s->workers[worker].tally);
}

static int write_table(struct mcv_job *job, struct sampler *s, double acceptance, struct mcv_output *output,
                       struct mcv_error *err)
{
    const struct mcv_program *program = s->envelope->program;
    const struct mcv_rejection *settings = s->settings;
    size_t columns = program->value_count + program->out_count;
    double rows = fmax((double)CELLS_PER_BLOCK / (double)columns, MCV_MAX_TRIALS);
    if (!settings->weights)
        rows = fmin(rows, acceptance * (settings->all ? rows : MOST_TRIALS_PER_BLOCK));
    struct mcv_row_blocks blocks = {settings->draws, (size_t)fmax(rows, 1), make_rows, count_block, s};
    struct mcv_text header = {0};
    for (size_t i = 0; i < columns; i++)
        mcv_cell_text(&header, program->names[i]);
    if (settings->all || settings->weights)
        mcv_cell_text(&header, settings->all ? ".accepted" : ".log_weight");
    mcv_row_end(&header);
    int result = header.failed ? mcv_fail_memory(err) : mcv_row_blocks_write(job, &blocks, header.data, output, err);
    free(header.data);
    return result;
}

static int check_weights(struct mcv_job *job, const struct tally *tally, struct mcv_error *err)
{
    double effective = tally->sum > 0 ? tally->sum * tally->sum / tally->squares : 0;
    mcv_note(job, MCV_NOTE_DETAIL, "the effective sample size is %.0f", effective);
    if (effective >= fmin(100, tally->draws / 10))
        return 0;
    return mcv_fail(err, MCV_UNTRUSTED,
                    "the weights collapsed, to an effective sample size of %.3g in %.0f draws; draw more, propose "
                    "nearer the density, or use mhsample",
                    effective, tally->draws);
}

int mcv_reject(struct mcv_job *job, struct mcv_program *program, const struct mcv_rejection *settings,
               struct mcv_output *output, bool *complete, struct mcv_error *err)
{
    struct sampler s = {settings, .tally.log_scale = -INFINITY};
    double acceptance;
    *complete = (s.envelope = mcv_envelope_search(job, program, settings, &acceptance, err)) &&
                (s.workers = mcv_alloc((size_t)job->threads, sizeof *s.workers, err)) &&
                !write_table(job, &s, acceptance, output, err);
    for (int i = 0; s.workers && i < job->threads; i++)
        mcv_machine_free(s.workers[i].trials.machine);
    free(s.workers);
    mcv_envelope_free(s.envelope);
    if (!*complete)
        return -1;
    if (settings->weights)
        return check_weights(job, &s.tally, err);
    mcv_note(job, MCV_NOTE_DETAIL, "accepted %.0f of %.0f trials", s.tally.draws, s.tally.trials);
    return 0;
}
