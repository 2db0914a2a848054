/* Rows are summed in batches, which double in length whenever there are too many. The error comes from the spread of
 * the batches and their autocorrelation. */
#include "sample/average.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lang/machine.h"
#include "sample/autocov.h"
#include "sample/cubature_kernel.h"
#include "table/samples.h"

/* Wide programs get fewer batches and lanes, so as to stay in memory and in cache. */
enum { MOST_BATCHES = 4096, LEAST_BATCHES = 128, MOST_SUMS = 1 << 22, MOST_LANES = 256 };
/* The sums of a batch: of w, of w * f, then of w * f * out for each out. */
enum { WEIGHT, INTEGRAND, OUTS };

struct averager {
    const struct mcv_program *program;
    struct mcv_machine *machine;
    struct mcv_samples samples;
    size_t width, batches, lanes;
    double *sums;     /* by batch */
    uint64_t *chains; /* of each batch's first row */
    uint64_t kept, batch_length, chain;
    double exponents[2];     /* of the units of the weights' sums, and of the others */
    double squares;          /* of the weights */
    double *first, *changes; /* for each sum: the first row's value, and whether any other differs */
    struct pending {
        struct mcv_place place;
        uint64_t chain;
    } pending[MOST_LANES];
    double log_weights[MOST_LANES];
};

static void halve_batches(struct averager *a)
{
    for (size_t b = 0; b < a->batches / 2; b++) {
        a->chains[b] = a->chains[2 * b];
        for (size_t k = 0; k < a->width; k++)
            a->sums[b * a->width + k] = a->sums[2 * b * a->width + k] + a->sums[(2 * b + 1) * a->width + k];
    }
    memset(a->sums + a->batches / 2 * a->width, 0, a->batches / 2 * a->width * sizeof *a->sums);
    a->batch_length *= 2;
}

/* Brings the sums and a block's terms to the same units. `which` is WEIGHT or INTEGRAND. */
static void align(struct averager *a, int which, double *terms, double exponent)
{
    double *own = &a->exponents[which];
    if (exponent > *own) {
        double shrink = mcv_scaled(1, *own - exponent);
        for (size_t i = 0; a->kept && i < a->batches * a->width; i++)
            a->sums[i] *= (i % a->width == WEIGHT) == (which == WEIGHT) ? shrink : 1;
        a->squares *= which == WEIGHT ? shrink * shrink : 1;
        *own = exponent;
    }
    double scale = exponent < *own ? mcv_scaled(1, exponent - *own) : 1;
    for (size_t k = 0; k < a->lanes && scale != 1; k++)
        terms[k] *= scale;
}

static int fail_at(const struct pending *row, struct mcv_error *err)
{
    return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: %s", row->place.file, (unsigned long long)row->place.line,
                    err->message);
}

static int evaluate(struct averager *a, size_t count, struct mcv_rng *rng, struct mcv_error *err)
{
    struct mcv_machine *m = a->machine;
    struct mcv_rng before = *rng;
    mcv_machine_run(m, rng);
    if (mcv_machine_settle(m, count, err)) {
        size_t lane = 0;
        for (; lane < count - 1; lane++) {
            *rng = before;
            mcv_machine_run(m, rng);
            if (mcv_machine_settle(m, lane + 1, err))
                break;
        }
        return fail_at(&a->pending[lane], err);
    }
    for (size_t k = 0; k < count; k++) {
        if (isinf(m->factor[k]) || m->log_density[k] == INFINITY) {
            mcv_fail(err, MCV_BAD_INPUT, "the formula is infinite at this row");
            return fail_at(&a->pending[k], err);
        }
    }
    return 0;
}

static void add_row(struct averager *a, size_t lane, double weight, double term)
{
    const struct mcv_machine *m = a->machine;
    if (a->kept == a->batches * a->batch_length)
        halve_batches(a);
    size_t batch = a->kept >> __builtin_ctzll(a->batch_length);
    double *sums = a->sums + batch * a->width;
    if (!(a->kept++ & (a->batch_length - 1)))
        a->chains[batch] = a->pending[lane].chain;
    sums[WEIGHT] += weight;
    sums[INTEGRAND] += term;
    a->squares += weight * weight;
    for (size_t k = OUTS; k < a->width && term != 0; k++) {
        double value = m->outs[(k - OUTS) * a->lanes + lane];
        sums[k] += term * value;
        a->first[k] = isnan(a->first[k]) ? value : a->first[k];
        a->changes[k] += value != a->first[k];
    }
}

static int add_block(struct averager *a, size_t count, struct mcv_rng *rng, struct mcv_error *err)
{
    const struct mcv_cubature_kernels *kernels = MCV_KERNELS(mcv_cubature_kernels);
    struct mcv_machine *m = a->machine;
    double ones[MOST_LANES], weights[MOST_LANES], terms[MOST_LANES];
    if (evaluate(a, count, rng, err))
        return -1;
    for (size_t k = 0; k < a->lanes; k++) {
        ones[k] = weights[k] = terms[k] = k < count;
        m->log_density[k] += a->log_weights[k];
    }
    align(a, INTEGRAND, terms, kernels->weigh(terms, m->factor, m->log_density, a->lanes));
    align(a, WEIGHT, weights, kernels->weigh(weights, ones, a->log_weights, a->lanes));
    for (size_t k = 0; k < count; k++)
        add_row(a, k, weights[k], terms[k]);
    return 0;
}

static int read_rows(struct averager *a, struct mcv_job *job, struct mcv_error *err)
{
    struct mcv_reader *reader = a->program->reader;
    struct mcv_rng rng;
    mcv_rng_init(&rng, job->seed, 0, 0, 0);
    mcv_samples_start(&a->samples, reader);
    size_t count = 0;
    for (int more; (more = mcv_samples_next(&a->samples, reader, err));) {
        if (more < 0 || mcv_program_read_row(a->program, a->machine->row + count, a->lanes, err))
            return -1;
        a->chain += a->samples.starts_chain;
        a->pending[count] = (struct pending){mcv_reader_place(reader), a->chain};
        a->log_weights[count] = a->samples.log_weight;
        if (a->samples.ends_warmup) {
            mcv_fail(err, MCV_BAD_INPUT,
                     "the rows above are warm-up draws, which do not belong in a mean; remove them");
            return fail_at(&a->pending[count], err);
        }
        if (++count < a->lanes)
            continue;
        if (add_block(a, count, &rng, err))
            return -1;
        count = 0;
        mcv_progress(job, "rows", (double)a->kept, 0);
    }
    return count ? add_block(a, count, &rng, err) : 0;
}

/* By how much correlation between batches multiplies the variance of their sum. Changes the residuals. */
static int inflation(const struct averager *a, double *residuals, size_t count, double *factor, struct mcv_error *err)
{
    struct mcv_span *spans = mcv_alloc(count, sizeof *spans, err);
    if (!spans)
        return -1;
    double lagged = 0;
    size_t used = 0;
    for (size_t b = 0; b < count; b++) {
        lagged += b ? residuals[b] * residuals[b - 1] : 0;
        if (!b || (a->chains[b] != a->chains[b - 1] && spans[used - 1].length >= 4 && count - b >= 4))
            spans[used++].first = b;
        spans[used - 1].length++;
    }
    /* Rows that are not known to be a chain count as independent unless they show otherwise. */
    struct mcv_mixing mixing = {NAN};
    bool correlated = count >= 4 && (a->samples.chained || lagged > 3 / sqrt((double)count));
    int result = correlated ? mcv_chains_mixing(residuals, spans, used, &mixing, err) : 0;
    *factor = mixing.effective_size > 0 ? fmax((double)count / mixing.effective_size, count < 100 ? 1 : 0) : 1;
    free(spans);
    return result;
}

/* Of the ratio of the totals of two of the sums. */
static int estimate(const struct averager *a, size_t top, size_t bottom, struct mcv_estimate *e, struct mcv_error *err)
{
    size_t count = (a->kept + a->batch_length - 1) / a->batch_length;
    double totals[2] = {0}, spread = 0, factor = 1, *residuals = mcv_alloc(count, sizeof *residuals, err);
    if (!residuals)
        return -1;
    for (size_t b = 0; b < count; b++) {
        totals[0] += a->sums[b * a->width + top];
        totals[1] += a->sums[b * a->width + bottom];
    }
    e->value = totals[0] / totals[1];
    for (size_t b = 0; b < count; b++)
        spread = hypot(spread, residuals[b] = a->sums[b * a->width + top] - e->value * a->sums[b * a->width + bottom]);
    for (size_t b = 0; b < count && spread > 0; b++)
        residuals[b] /= spread;
    int result = inflation(a, residuals, count, &factor, err);
    e->error = count > 1 ? spread * sqrt(factor * (double)count / (double)(count - 1)) / fabs(totals[1]) : INFINITY;
    e->size = totals[1];
    free(residuals);
    return result;
}

static int conclude(const struct averager *a, struct mcv_integral *r, struct mcv_error *err)
{
    if (!a->kept)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the table has no rows", mcv_reader_place(a->program->reader).file);
    if (estimate(a, INTEGRAND, WEIGHT, &r->integral, err))
        return -1;
    r->evaluations = a->kept;
    r->exponent = isfinite(a->exponents[INTEGRAND]) ? a->exponents[INTEGRAND] - a->exponents[WEIGHT] : 0;
    r->effective_points = r->integral.size * r->integral.size / a->squares;
    /* A condition that held in all rows or none may still be the other way once in as many. */
    double mean = mcv_scaled(r->integral.value, r->exponent);
    if (a->program->has_density && (mean == 0 || mean == 1))
        r->integral.error = fmax(r->integral.error, mcv_scaled(1 / (r->effective_points + 1), -r->exponent));
    for (size_t k = OUTS; k < a->width; k++) {
        if (a->changes[k] == 0 && a->kept > 1)
            r->outs[k - OUTS] = (struct mcv_estimate){a->first[k]};
        else if (estimate(a, k, INTEGRAND, &r->outs[k - OUTS], err))
            return -1;
    }
    if (!(r->effective_points >= fmin(30, (double)a->kept / 20)))
        return mcv_fail(err, MCV_UNTRUSTED,
                        "the weights collapsed: %llu rows count as %.1f; draw from a wider proposal, "
                        "or use mhsample",
                        (unsigned long long)a->kept, fmax(r->effective_points, 0));
    return 0;
}

int mcv_average(struct mcv_job *job, const struct mcv_program *program, struct mcv_integral *result,
                struct mcv_error *err)
{
    struct mcv_pool pool = {0};
    struct averager a = {program,
                         .width = OUTS + program->out_count,
                         .batches = MOST_BATCHES,
                         .lanes = MCV_MIN(4 * mcv_machine_best_lanes(program), MOST_LANES),
                         .batch_length = 1,
                         .exponents = {-INFINITY, -INFINITY}};
    while (a.batches > LEAST_BATCHES && a.batches * a.width > MOST_SUMS)
        a.batches /= 2;
    int status = -1;
    if ((a.sums = mcv_pool_alloc(&pool, (a.batches + 2) * a.width, sizeof *a.sums, err)) &&
        (a.chains = mcv_pool_alloc(&pool, a.batches, sizeof *a.chains, err)) &&
        (a.machine = mcv_machine_new(program, MCV_AT_VALUES, MCV_WANT_FACTOR | MCV_WANT_OUTS, a.lanes, err))) {
        a.first = a.sums + a.batches * a.width;
        a.changes = a.first + a.width;
        for (size_t k = 0; k < a.width; k++)
            a.first[k] = NAN;
        status = read_rows(&a, job, err) ? -1 : conclude(&a, result, err);
    }
    mcv_machine_free(a.machine);
    mcv_pool_release(&pool);
    return status;
}
