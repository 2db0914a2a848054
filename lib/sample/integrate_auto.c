/* Choosing what to sample from. Effort grows fourfold each round, so what is thrown away is a fraction of the whole. */
#include <math.h>

#include "sample/peaks.h"
#include "sample/poles.h"
#include "sample/quadrature.h"

enum { FIRST_TRIAL = 1024, MOST_RECORDED = 4000000, MOST_STRATIFIED = 3, MOST_MOVES = 40 };

struct planner {
    struct mcv_quadrature *q;
    struct mcv_adapter adapter;
    struct mcv_cover *best, other;
    struct mcv_trial trial; /* of the best */
    uint64_t count;         /* of a trial */
    bool tried_cones;
};

/* Fitting may take a third of the cap. */
static bool can_afford(const struct planner *p, const struct mcv_cover *cover, uint64_t trials)
{
    return p->q->sweep->evaluations + trials * p->count * cover->count <= p->q->settings.cap / 3;
}

static int adapt(struct planner *p, struct mcv_cover *cover, enum mcv_refit refit, struct mcv_trial *trial,
                 struct mcv_error *err)
{
    return can_afford(p, cover, 1) ? mcv_adapt(&p->adapter, cover, p->count, refit, trial, err) : 0;
}

/* Refits until the fit has gone all the way and has stopped improving much. */
static int settle(struct planner *p, struct mcv_cover *cover, enum mcv_refit refit, int most, struct mcv_error *err)
{
    struct mcv_trial trial = {.unevenness = INFINITY};
    for (int round = 0; round < most; round++) {
        double before = trial.unevenness;
        if (adapt(p, cover, refit, &trial, err))
            return -1;
        if (trial.log_size == -INFINITY ||
            (!trial.tempered && (trial.unevenness < 0.5 || trial.unevenness > 0.6 * before)))
            break;
    }
    return 0;
}

/* Keeps the other cover if it is this much more even than the best, or sees mass that the best does not. */
static int compete(struct planner *p, double margin, struct mcv_error *err)
{
    struct mcv_trial trial = {-INFINITY, INFINITY};
    if (adapt(p, &p->other, MCV_REFIT_NOTHING, &trial, err))
        return -1;
    double noise = 4 * sqrt((trial.unevenness + p->trial.unevenness) / (double)p->count) + 0.05;
    bool sees_less = trial.log_size < p->trial.log_size - noise;
    bool sees_more = trial.log_size > p->trial.log_size + noise;
    if (isinf(margin) || sees_more || (!sees_less && trial.unevenness < margin * p->trial.unevenness)) {
        struct mcv_cover loser = *p->best;
        *p->best = p->other;
        p->other = loser;
        p->trial = trial;
    }
    return 0;
}

static int try_refit(struct planner *p, enum mcv_refit refit, double margin, struct mcv_error *err)
{
    if (!can_afford(p, p->best, 4) || p->trial.unevenness < 1e-3)
        return 0;
    if (mcv_cover_copy(&p->other, p->best, err) || (refit != MCV_REFIT_KNOTS && settle(p, &p->other, refit, 12, err)))
        return -1;
    return settle(p, &p->other, MCV_REFIT_KNOTS, 5, err) || compete(p, margin, err) ? -1 : 0;
}

/* Whether points from the cover would seldom reach one of the peaks: 1, 0, or -1. The error will allow for it. */
static int misses_peak(struct planner *p, const struct mcv_cover *peaks, const struct mcv_cover *cover, double log_size,
                       struct mcv_error *err)
{
    double log_weight;
    if (mcv_peaks_heaviest(peaks, cover, &log_weight, err))
        return -1;
    /* A heavier point than this is on a pole, which holds no mass to speak of. */
    p->q->log_peak_weight = log_weight < log_size + log(1000) ? log_weight : -INFINITY;
    return peaks->count && !(log_weight < log_size + log(100));
}

static int use_peaks(struct planner *p, const struct mcv_cover *peaks, bool too_many, struct mcv_error *err)
{
    int missed = misses_peak(p, peaks, p->best, p->trial.log_size, err);
    if (missed < 0)
        return -1;
    if (too_many && missed) {
        p->q->doubt = "the integral diverges, or has more narrow peaks than can be followed; if the latter, split the "
                      "range and add up the parts";
        mcv_quadrature_cut_short(p->q);
    }
    if (!peaks->count || (!missed && (too_many || p->trial.unevenness < 0.1 + (peaks->count > 1))))
        return 0;
    /* The peaks' own shapes are often good, and moments from few points would spoil them. */
    struct mcv_trial trial = {0};
    if (mcv_cover_copy(&p->other, peaks, err) || adapt(p, &p->other, MCV_REFIT_NOTHING, &trial, err) ||
        (trial.unevenness > 4 && settle(p, &p->other, MCV_REFIT_PLACE, MOST_MOVES, err)))
        return -1;
    return compete(p, missed ? INFINITY : 1 / (double)peaks->count, err);
}

/* An integrand that is elliptical about its peaks varies along the radii alone, and one coordinate is what Sobol points
 * integrate best. Returns 1 if that met the tolerance, 0 if not, or -1; `round` is emptied if it is of no use. */
static int try_round(struct planner *p, const struct mcv_cover *peaks, struct mcv_cover *round, struct mcv_error *err)
{
    struct mcv_quadrature *q = p->q;
    struct mcv_trial trial = {-INFINITY};
    if (!round->count || !can_afford(p, round, 16))
        return 0;
    if (adapt(p, round, MCV_REFIT_NOTHING, &trial, err))
        return -1;
    int missed = misses_peak(p, peaks, round, trial.log_size, err);
    if (missed || trial.unevenness > 4 * sqrt((double)round->region.size)) {
        round->count = 0;
        return missed < 0 ? -1 : 0;
    }
    mcv_quadrature_restart(q, round, NULL, MCV_SOBOL_POINTS);
    /* Go on for as long as the error falls faster than that of random points would, or is nearly small enough. */
    for (double before = INFINITY, excess = 1e300; excess > 1 && (excess < 2.5 || excess < before / 2.5);) {
        uint64_t had = q->pass.first;
        if (mcv_quadrature_extend(q, 2 * had + 1, err))
            return -1;
        if (q->pass.first == had)
            break;
        before = excess;
        excess = mcv_quadrature_excess(q, NULL);
    }
    return mcv_quadrature_excess(q, NULL) <= 1;
}

/* One map for the whole region, unless the peaks need their own. Returns as try_round. */
static int choose_cover(struct planner *p, struct mcv_cover *peaks, struct mcv_cover *round, struct mcv_error *err)
{
    if (adapt(p, p->best, MCV_REFIT_NOTHING, &p->trial, err) ||
        mcv_poles_find(&p->adapter, p->q->settings.tolerance > 0 ? p->q->settings.tolerance / 4 : 1e-5, err))
        return -1;
    int too_many = mcv_peaks_find(&p->adapter, p->trial.log_size, MCV_MAX(p->q->settings.cap / 16, 2 * FIRST_TRIAL),
                                  peaks, round, err);
    if (too_many < 0)
        return -1;
    mcv_note(p->q->sweep->job, MCV_NOTE_DETAIL, "peaks found: %zu, of which bells: %zu", peaks->count, round->count);
    int done = try_round(p, peaks, round, err);
    if (done)
        return done;
    if (try_refit(p, MCV_REFIT_KNOTS, 0.4, err) || use_peaks(p, peaks, too_many, err))
        return -1;
    if (round->count && (mcv_cover_copy(&p->other, round, err) || settle(p, &p->other, MCV_REFIT_KNOTS, 4, err) ||
                         compete(p, 0.25, err)))
        return -1;
    return misses_peak(p, peaks, p->best, p->trial.log_size, err) < 0 ? -1 : 0;
}

static bool worth_refitting(const struct planner *p)
{
    const struct mcv_quadrature *q = p->q;
    return mcv_quadrature_excess(q, NULL) > 2 &&
           4 * p->count * p->best->count * (q->sweep->region.size + 4) <= MOST_RECORDED &&
           can_afford(p, p->best, 4 * 16);
}

/* The default cap is an amount of work, and a point costs more for each patch that it is weighed against. */
static int finish(struct planner *p, struct mcv_error *err)
{
    struct mcv_quadrature *q = p->q;
    double size = (double)q->sweep->region.size, patches = (double)p->best->count;
    double extra = size * (6 * (patches - 1) + (p->best->patches->kind != MCV_UPRIGHT ? patches * (2 + size / 5) : 0));
    if (q->default_cap)
        q->settings.cap -= (uint64_t)((double)mcv_quadrature_left(q) * extra / (extra + q->sweep->cost));
    return mcv_quadrature_extend(q, UINT64_MAX, err);
}

/* The first time both kinds of cone are tried, and later only one that has won. */
static int try_cones(struct planner *p, struct mcv_error *err)
{
    const struct mcv_region *region = &p->best->region;
    bool possible = p->best->count == 1 && region->size > 1 && region->size <= MCV_MAX_TURNED;
    for (size_t i = 0; i < region->size; i++)
        possible &= isfinite(region->low[i]) || isfinite(region->high[i]);
    if (!possible || (p->tried_cones && p->best->patches->kind != MCV_CONE))
        return 0;
    if (!p->tried_cones && try_refit(p, MCV_REFIT_CONE, 0.7, err))
        return -1;
    p->tried_cones = true;
    return p->trial.unevenness > 0.3 ? try_refit(p, MCV_REFIT_SCALED_CONE, 0.7, err) : 0;
}

static int improve(struct planner *p, struct mcv_error *err)
{
    size_t size = p->best->region.size;
    p->count *= 4;
    if (adapt(p, p->best, MCV_REFIT_NOTHING, &p->trial, err) || try_refit(p, MCV_REFIT_KNOTS, 1, err))
        return -1;
    if (p->trial.unevenness > 0.3 && try_cones(p, err))
        return -1;
    return p->trial.unevenness > 0.3
               ? try_refit(p, size > 1 && size <= MCV_MAX_TURNED ? MCV_REFIT_TURN : MCV_REFIT_PLACE, 0.7, err)
               : 0;
}

static int by_cover(struct planner *p, struct mcv_error *err)
{
    static const char *const kinds[] = {"", "turned ", "round ", "conical "};
    struct mcv_quadrature *q = p->q;
    size_t size = q->sweep->region.size;
    while (p->count < 96 * size && p->count * size < MOST_RECORDED / 4 && can_afford(p, p->best, 32))
        p->count *= 2;
    struct mcv_cover peaks = {p->best->region}, round = peaks;
    int done = choose_cover(p, &peaks, &round, err);
    mcv_pool_release(&peaks.pool);
    mcv_pool_release(&round.pool);
    if (done)
        return done < 0 ? -1 : 0;
    for (;;) {
        mcv_note(q->sweep->job, MCV_NOTE_DETAIL, "sampling from %zu %s%s, with weights of relative variance %.2g",
                 p->best->count, kinds[p->best->patches->kind], p->best->count > 1 ? "maps" : "map",
                 p->trial.unevenness);
        mcv_quadrature_restart(q, p->best, NULL, MCV_SOBOL_POINTS);
        if (mcv_quadrature_extend(q, p->count * 2, err))
            return -1;
        /* Where Sobol points do far better than random ones, more of them beat a better fit. */
        double relative = q->result->integral.error / q->result->integral.size;
        bool smooth = relative * relative * (double)(q->pass.first * q->pass.replicates) < p->trial.unevenness / 30;
        if (smooth && mcv_quadrature_excess(q, NULL) < 8 && mcv_quadrature_extend(q, p->count * 8, err))
            return -1;
        if (!worth_refitting(p))
            return finish(p, err);
        if (improve(p, err))
            return -1;
    }
}

int mcv_integrate_auto(struct mcv_quadrature *q, struct mcv_cover *cover, struct mcv_error *err)
{
    if (q->sweep->region.size <= MOST_STRATIFIED) {
        int done = mcv_integrate_stratified(q, err);
        if (done)
            return done < 0 ? -1 : 0;
    }
    struct planner p = {q, {q->sweep}, cover, {cover->region}, {-INFINITY, INFINITY}, FIRST_TRIAL};
    int result = by_cover(&p, err);
    mcv_pool_release(&p.other.pool);
    mcv_pool_release(&p.adapter.pool);
    return result;
}

int mcv_integrate_vegas(struct mcv_quadrature *q, struct mcv_cover *cover, struct mcv_error *err)
{
    struct planner p = {q, {q->sweep}, cover, .count = FIRST_TRIAL};
    int result = 0;
    for (int round = 0; round < 4 && p.count * (cover->region.size + 4) <= MOST_RECORDED && !result;
         round++, p.count *= 4)
        result = settle(&p, cover, MCV_REFIT_KNOTS, 8, err);
    mcv_pool_release(&p.adapter.pool);
    mcv_quadrature_restart(q, cover, NULL, MCV_RANDOM_POINTS);
    return result ? -1 : mcv_quadrature_extend(q, UINT64_MAX, err);
}
