#include <math.h>
#include <stdlib.h>

#include "sample/quadrature.h"
#include "sample/strata.h"

/* Sobol points gain most from few long sequences; random points lose nothing by many. */
enum { SOBOL_REPLICATES = 16, RANDOM_REPLICATES = 128 };
/* The default cap, in nanoseconds of work, and its limits. */
static const double default_effort = 5e9, least_cap = 1e6, most_cap = 3e8;

/* The work, in nanoseconds, before an integral is taken for zero. */
static const double closer_look = 5e7;

static double excess_of(struct mcv_estimate e, double judged, double tolerance, double absolute)
{
    return e.error == 0 ? 0 : isfinite(e.value) ? e.error / fmax(tolerance * judged, absolute) : INFINITY;
}

double mcv_quadrature_excess(const struct mcv_quadrature *q, size_t *which)
{
    const struct mcv_integral *r = q->result;
    double tolerance = q->settings.tolerance, absolute = q->settings.absolute_tolerance;
    /* What cannot be told from zero is judged against the integral of |f|, once a closer look has been taken: it may
     * be the small remainder of an oscillation. */
    double spent = (double)q->sweep->evaluations;
    bool looked = spent * q->sweep->cost > closer_look || 4 * spent > (double)q->settings.cap;
    double judged = fabs(r->integral.value) > 4 * r->integral.error ? fabs(r->integral.value)
                                                                    : r->integral.size * (looked ? 1 : 1e-3);
    double worst =
        r->integral.size > 0 ? excess_of(r->integral, judged, tolerance, mcv_scaled(absolute, -r->exponent)) : INFINITY;
    if (which)
        *which = 0;
    for (size_t k = 0; k < q->sweep->program->out_count; k++) {
        if (r->outs[k].ragged && mcv_outs_get_integrals(q))
            continue;
        double excess = excess_of(r->outs[k], r->outs[k].size, tolerance, absolute);
        if (excess > worst && which)
            *which = k + 1;
        worst = fmax(worst, excess);
    }
    return worst;
}

void mcv_quadrature_restart(struct mcv_quadrature *q, const struct mcv_cover *cover, const struct mcv_strata *strata,
                            enum mcv_point_kind kind)
{
    size_t replicates = kind == MCV_GRID_POINTS ? 1 : kind == MCV_SOBOL_POINTS ? SOBOL_REPLICATES : RANDOM_REPLICATES;
    while (replicates > 1 && replicates > mcv_quadrature_left(q) / (replicates > SOBOL_REPLICATES ? 64 : 1))
        replicates /= 2;
    q->pass = (struct mcv_pass){
        cover, strata, kind, ++q->sweep->streams, .replicates = replicates, .tallies = q->pass.tallies};
    for (size_t i = 0; i < replicates; i++)
        mcv_tally_clear(&q->pass.tallies[i]);
}

/* The points to add to each replicate; 0 if the cap allows none. */
static uint64_t next_count(const struct mcv_quadrature *q)
{
    const struct mcv_pass *pass = &q->pass;
    double shares = pass->strata ? 1 : mcv_cover_shares(pass->cover);
    uint64_t unit = pass->strata ? pass->strata->points : pass->cover->count > 1 ? 1 << MCV_MAX_HALVINGS : 1;
    uint64_t count = pass->first ? pass->first : pass->strata ? unit : MCV_LEAST_POINTS / pass->replicates;
    double excess = pass->first ? mcv_quadrature_excess(q, NULL) : INFINITY;
    /* Doubling keeps Sobol points balanced, which matters less once there are many and the end is near. */
    if (count >= 16384 * unit && excess < 1.15)
        count = mcv_round_up(count / 3, 8192 * unit);
    else if (pass->strata && pass->first && excess > 2.5) /* boxes are filled faster with many points at once */
        count *= excess > 6 ? 7 : 3;
    else if (count >= 4096 && pass->kind == MCV_RANDOM_POINTS)
        count = mcv_round_up((uint64_t)((double)count * fmin(excess * excess - 0.9, 3)), 256);
    uint64_t affordable = (uint64_t)((double)mcv_quadrature_left(q) / (double)pass->replicates / shares);
    return MCV_MIN(count, affordable / unit * unit);
}

static void add_lost_mass(const struct mcv_quadrature *q)
{
    double lost = (q->pass.strata ? q->uncovered : 0) + q->tail.share;
    q->result->integral.error += lost > mcv_quadrature_most_lost(q) ? INFINITY : lost * q->result->integral.size;
}

static bool has_jump(const struct mcv_program *program)
{
    for (size_t k = 0; k < program->unknown_count; k++)
        if (program->unknowns[k].jumps)
            return true;
    return false;
}

/* The replicates agree too well if none has hit a peak yet, or if their even points all miss a jump by the same count.
 * The error is then at least what one point would add. Strata close in on the integrand's own jumps. */
static void add_unseen_points(const struct mcv_quadrature *q)
{
    const struct mcv_program *program = q->sweep->program;
    struct mcv_integral *r = q->result;
    if (q->pass.kind != MCV_SOBOL_POINTS)
        return;
    double peak = exp(q->log_peak_weight - r->exponent * M_LN2);
    double weight = peak > 2 * r->heaviest ? peak : !q->pass.strata && has_jump(program) ? r->heaviest : 0;
    r->integral.error = hypot(r->integral.error, weight / r->points);
    for (size_t k = 0; program->outs_jump && k < program->out_count; k++)
        r->outs[k].error = hypot(r->outs[k].error, r->outs[k].step);
}

int mcv_quadrature_extend(struct mcv_quadrature *q, uint64_t most, struct mcv_error *err)
{
    struct mcv_pass *pass = &q->pass;
    while (pass->first < most && (!pass->first || mcv_quadrature_excess(q, NULL) > 1) &&
           (pass->count = next_count(q))) {
        if (mcv_sweep_run(q->sweep, pass, err))
            return -1;
        pass->first += pass->count;
        mcv_tallies_estimate(pass->tallies, pass->replicates, q->result);
        add_lost_mass(q);
        add_unseen_points(q);
    }
    return 0;
}

static double grid_points(uint64_t side, size_t size)
{
    return pow((double)side, (double)size);
}

/* A quarter of the points, or the nearest below that. Odd, so that its cells do not nest in the finer grid's. */
static uint64_t coarser(uint64_t side, size_t size)
{
    uint64_t result = (uint64_t)((double)side / pow(4, 1 / (double)size));
    return result - (result > 16 && result % 2 == 0);
}

/* The error of a Riemann sum is judged by its last two changes. */
static void compare_grids(struct mcv_estimate *now, double before, double *change)
{
    double latest = isnan(before) ? INFINITY : fabs(now->value - before);
    now->error = fmax(fmax(latest, isinf(*change) ? 0 : *change / 2), now->size * 1e-15);
    *change = latest;
}

static size_t plan_grids(const struct mcv_quadrature *q, uint64_t *sides)
{
    size_t size = q->sweep->region.size, count = 0;
    double cap = (double)q->settings.cap, total = INFINITY;
    for (uint64_t finest = (uint64_t)pow(cap, 1 / (double)size) + 1; total > cap; finest -= 1 + finest / 256) {
        total = 0;
        count = 0;
        for (uint64_t side = finest; side && (count < 3 || grid_points(sides[count - 1], size) > MCV_LEAST_POINTS);
             side = coarser(side, size))
            total += grid_points(sides[count++] = side, size);
    }
    return count;
}

static int integrate_grid(struct mcv_quadrature *q, const struct mcv_cover *cover, struct mcv_error *err)
{
    struct mcv_integral *r = q->result;
    size_t outs = q->sweep->program->out_count;
    uint64_t sides[64];
    size_t levels = plan_grids(q, sides);
    double *before = mcv_pool_alloc(&q->sweep->pool, 2 * (outs + 1), sizeof *before, err);
    if (!before)
        return -1;
    double *changes = before + outs + 1;
    for (size_t level = 0; level < levels && (level < 3 || mcv_quadrature_excess(q, NULL) > 1); level++) {
        double exponent = r->exponent;
        for (size_t k = 0; k <= outs; k++)
            before[k] = !level ? NAN : k ? r->outs[k - 1].value : r->integral.value;
        mcv_quadrature_restart(q, cover, NULL, MCV_GRID_POINTS);
        q->pass.side = sides[levels - 1 - level];
        q->pass.count = (uint64_t)grid_points(q->pass.side, q->sweep->region.size);
        if (mcv_sweep_run(q->sweep, &q->pass, err))
            return -1;
        mcv_tallies_estimate(q->pass.tallies, 1, r);
        before[0] = mcv_scaled(before[0], exponent - r->exponent);
        changes[0] = mcv_scaled(changes[0], exponent - r->exponent);
        for (size_t k = 0; k <= outs; k++)
            compare_grids(k ? &r->outs[k - 1] : &r->integral, before[k], &changes[k]);
    }
    return 0;
}

/* How many points there are, if every unknown is an integer. */
static double lattice_points(const struct mcv_program *program)
{
    double points = program->has_proposal ? INFINITY : 1;
    for (size_t k = 0; k < program->unknown_count; k++)
        points *= program->unknowns[k].integer ? 1 : INFINITY;
    for (size_t i = 0; i < program->free_count; i++)
        points *= program->box_high[i] - program->box_low[i];
    return points;
}

static int sum_exactly(struct mcv_quadrature *q, const struct mcv_cover *cover, struct mcv_error *err)
{
    struct mcv_integral *r = q->result;
    mcv_quadrature_restart(q, cover, NULL, MCV_GRID_POINTS);
    q->pass.count = (uint64_t)lattice_points(q->sweep->program);
    if (mcv_sweep_run(q->sweep, &q->pass, err))
        return -1;
    mcv_tallies_estimate(q->pass.tallies, 1, r);
    q->exact = true;
    r->integral.error = r->integral.size * 1e-13;
    add_lost_mass(q);
    for (size_t k = 0; k < q->sweep->program->out_count; k++)
        r->outs[k].error = fmin(r->outs[k].error, r->outs[k].size * 1e-13);
    return 0;
}

static int judge(const struct mcv_quadrature *q, struct mcv_error *err)
{
    const struct mcv_program *program = q->sweep->program;
    const struct mcv_integral *r = q->result;
    const char *or_auto = q->settings.method == MCV_INTEGRATE_AUTO ? "" : ", or use --method auto";
    size_t which;
    double excess = mcv_quadrature_excess(q, &which);
    /* Rounding puts a few points on any pole, but not one in a thousand. */
    if ((double)q->sweep->infinite > (q->exact ? 0 : 1e-3 * (double)r->evaluations))
        return mcv_fail(err, MCV_UNTRUSTED,
                        "the integral diverges: the integrand is infinite, or overflows, at %llu of the points, which "
                        "the result leaves out; look for a division by zero",
                        (unsigned long long)q->sweep->infinite);
    if (q->tail.share > mcv_quadrature_most_lost(q))
        return mcv_fail(err, MCV_UNTRUSTED,
                        "the integral diverges, or converges too slowly, at zero or an end of the range of %s; check "
                        "the formula and the ranges, or change variables",
                        q->tail.name);
    if (q->exact)
        return 0;
    if (q->doubt)
        return mcv_fail(err, MCV_UNTRUSTED, "%s", q->doubt);
    if (!(r->integral.size > 0))
        return mcv_fail(
            err, MCV_UNTRUSTED,
            "no hit: the integrand was zero at every point tried; check the formula, or narrow the ranges%s", or_auto);
    if (r->effective_points < 10 && (double)r->evaluations > 1000 * r->effective_points)
        return mcv_fail(err, MCV_UNTRUSTED,
                        "a few points carry the whole sum, so the error means little: the integral "
                        "may diverge; if not, narrow the ranges or give a proposal%s",
                        or_auto);
    if (excess > 1 && (q->settings.tolerance > 0 || q->settings.absolute_tolerance > 0))
        return mcv_fail(err, MCV_UNTRUSTED,
                        "tolerance not reached: after %llu evaluations the error of %s is %.2g times "
                        "too large; %sraise -n or --tol%s",
                        (unsigned long long)r->evaluations,
                        which ? program->names[program->value_count + which - 1] : "the integral", excess,
                        excess > 30 && q->default_cap ? "if it does not diverge, " : "", or_auto);
    if (!program->has_proposal || q->settings.method != MCV_INTEGRATE_AUTO)
        return 0;
    double log_seen = log(r->integral.size + 8 * r->integral.error) + r->exponent * M_LN2;
    return mcv_partition_check_reach(program, MCV_WANT_FACTOR, log_seen, err);
}

static bool is_random(const struct mcv_integration *settings)
{
    return settings->method == MCV_INTEGRATE_PLAIN || settings->method == MCV_INTEGRATE_VEGAS;
}

static int run_method(struct mcv_quadrature *q, struct mcv_cover *cover, struct mcv_error *err)
{
    int method = q->settings.method;
    if ((method == MCV_INTEGRATE_AUTO || method == MCV_INTEGRATE_GRID) && !q->sweep->program->has_noise &&
        lattice_points(q->sweep->program) <= (double)q->settings.cap)
        return sum_exactly(q, cover, err);
    if (method == MCV_INTEGRATE_GRID)
        return integrate_grid(q, cover, err);
    if (q->tail.share > mcv_quadrature_most_lost(q))
        mcv_quadrature_cut_short(q);
    /* Adapting needs points to spare, and a proposal is already what the user wants drawn from. */
    bool can_adapt = q->settings.cap >= MCV_LEAST_POINTS && cover->region.size <= MCV_MAX_ADAPTED;
    if (can_adapt && method == MCV_INTEGRATE_VEGAS)
        return mcv_integrate_vegas(q, cover, err);
    if (can_adapt && method == MCV_INTEGRATE_AUTO && !q->sweep->program->has_proposal)
        return mcv_integrate_auto(q, cover, err);
    mcv_quadrature_restart(q, cover, NULL, is_random(&q->settings) ? MCV_RANDOM_POINTS : MCV_SOBOL_POINTS);
    return mcv_quadrature_extend(q, UINT64_MAX, err);
}

int mcv_integrate(struct mcv_job *job, struct mcv_program *program, const struct mcv_integration *settings,
                  struct mcv_integral *result, struct mcv_error *err)
{
    struct mcv_quadrature q = {NULL, *settings, result, .default_cap = !settings->cap, .log_peak_weight = -INFINITY};
    if ((settings->method == MCV_INTEGRATE_AUTO && mcv_tails_probe(program, &q.tail, err)) ||
        !(q.sweep = mcv_sweep_new(job, program, err)))
        return -1;
    uint64_t first,
        cap = settings->cap ? settings->cap : (uint64_t)fmin(fmax(default_effort / q.sweep->cost, least_cap), most_cap);
    /* The shares meet the tolerance once they are merged. */
    q.settings.cap = MCV_MAX(mcv_job_share(job, cap, &first), 1);
    q.settings.tolerance *= sqrt(job->shards);
    q.settings.absolute_tolerance *= sqrt(job->shards);
    struct mcv_cover cover = {q.sweep->region};
    size_t replicates = is_random(settings) ? RANDOM_REPLICATES : SOBOL_REPLICATES;
    int status = -1;
    if ((q.pass.tallies = mcv_tallies_new(replicates, program->out_count, err)) && mcv_cover_add(&cover, err) &&
        !run_method(&q, &cover, err)) {
        result->evaluations = q.sweep->evaluations;
        status = judge(&q, err) ? -1 : mcv_integrate_outs(&q, err);
    }
    free(q.pass.tallies);
    mcv_pool_release(&cover.pool);
    mcv_sweep_free(q.sweep);
    return status;
}
