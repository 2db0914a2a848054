#include "sample/envelope_search.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "sample/tails.h"

#define MOST_UNCOVERED 1e-5
#define LEAST_ACCEPTANCE 1e-6
#define POOR_ACCEPTANCE 0.01
#define FAR_MARGIN 1e15
#define NEAR_MARGIN 1e6

/* Work is counted in operations at one trial point, which take about half a nanosecond. */
#define INTERVAL_WORK 40.0
#define MOST_CUTTING 2e9
#define MOST_PILOT 4e8
#define MOST_DRAWING 1e12

enum { FIRST_CUTS = 128, TRIM_CUTS = 4096, MOST_CUTS = 1 << 19, SHORT_PILOT = 1024, LONG_PILOT = 1 << 22 };

struct candidate {
    struct mcv_envelope *envelope;
    double acceptance, uncovered;
    double trial_work;
    bool trimmed_near;
};

struct pilot {
    double mean, error; /* of the density over the envelope */
    double log_greatest;
};

/* Runs `least` trials, and then up to `most` until about 30 would have been accepted. */
static int run_pilot(const struct mcv_envelope *envelope, double least, double most, struct pilot *pilot,
                     struct mcv_error *err)
{
    struct mcv_trials trials;
    struct mcv_rng rng;
    double count = 0, sum = 0, squares = 0;
    *pilot = (struct pilot){.log_greatest = -INFINITY};
    if (!envelope->count)
        return 0;
    mcv_rng_init(&rng, 0, 1, 0, 0);
    int result = mcv_trials_init(&trials, envelope, 0, err);
    while (!result && (count < least || (count < most && sum < 30))) {
        result = mcv_trials_draw(&trials, envelope, &rng, err);
        for (size_t k = 0; k < trials.machine->lanes; k++) {
            double log_ratio = mcv_trial_log_ratio(&trials, k), ratio = exp(log_ratio);
            pilot->log_greatest = fmax(pilot->log_greatest, log_ratio);
            sum += ratio;
            squares += ratio * ratio;
            count++;
        }
        pilot->mean = sum / count;
        pilot->error = sqrt(fmax(squares / count - pilot->mean * pilot->mean, 0) / count);
    }
    mcv_machine_free(trials.machine);
    return result;
}

static double trial_work_of(const struct mcv_partition *p)
{
    return (double)p->cut_cost / (double)(2 * p->dimension) + 10 * (double)(p->dimension + 2);
}

static double cutting_work(const struct mcv_partition *p, size_t cuts)
{
    return (double)cuts * (double)p->cut_cost * INTERVAL_WORK;
}

/* In many dimensions, cuts that do not help soon never will. */
static double cutting_budget(const struct mcv_partition *p)
{
    return MOST_CUTTING * fmin(1, 64 / (double)(p->dimension * p->dimension));
}

static double longest_pilot(double trial_work)
{
    return fmin(LONG_PILOT, MOST_PILOT / trial_work);
}

static double highest_upper(const struct mcv_partition *p, bool with_uncovered)
{
    double highest = -INFINITY;
    for (size_t i = 0; i < p->count; i++)
        if (with_uncovered || !p->boxes[i].uncovered)
            highest = MCV_MAX(highest, p->boxes[i].log_upper);
    return highest;
}

/* Makes the candidate from the boxes as they stand. */
static int assess(struct candidate *c, const struct mcv_program *program, enum mcv_routine routine,
                  const struct mcv_partition *p, double most_trials, struct mcv_error *err)
{
    struct pilot pilot = {0};
    mcv_envelope_free(c->envelope);
    if (!(c->envelope = mcv_envelope_of_boxes(program, routine, p, err)))
        return -1;
    double proven = c->envelope->count ? exp(p->log_lower - p->log_upper) : 0;
    if (proven < 0.5 && run_pilot(c->envelope, 1, most_trials, &pilot, err))
        return -1;
    c->acceptance = fmax(proven, pilot.mean);
    c->trimmed_near = p->trimmed_margin <= NEAR_MARGIN;
    double log_mass = fmax(p->log_lower, p->log_upper + log(c->acceptance));
    c->uncovered = mcv_partition_uncovered(p, log_mass);
    /* No uniform number reaches the outermost 1e-16 of a prior. */
    if (routine == MCV_IMPORTANCE)
        c->uncovered += (double)p->dimension * DBL_EPSILON * exp(highest_upper(p, false) - log_mass);
    return 0;
}

/* Tails are cut far beyond any likely mode, and nearer only when the cuts are about to run out. */
static double trim_margin(const struct mcv_partition *p, size_t cuts)
{
    return 4 * cuts >= MOST_CUTS || cutting_work(p, 8 * cuts) > cutting_budget(p) ? NEAR_MARGIN : FAR_MARGIN;
}

/* Doubles the cuts while that costs less than the rejected trials would. */
static int fit_boxes(struct candidate *c, const struct mcv_program *program, enum mcv_routine routine, double draws,
                     struct mcv_error *err)
{
    unsigned wants = MCV_WANT_DENSITY | (routine == MCV_AT_BOX ? MCV_WANT_GRADIENT : 0);
    struct mcv_partition *p = mcv_partition_new(program, routine, wants, MCV_BOUND_MASS, err);
    int result = -1;
    if (!p)
        return -1;
    c->trial_work = trial_work_of(p);
    for (size_t cuts = FIRST_CUTS;; cuts *= 2) {
        if (mcv_partition_refine(p, cuts, err))
            break;
        bool last = p->cuts < cuts || cuts >= MOST_CUTS || cutting_work(p, 2 * cuts) > cutting_budget(p);
        if (assess(c, program, routine, p, last ? longest_pilot(c->trial_work) : SHORT_PILOT, err))
            break;
        bool covered = c->uncovered < 1e-12 || highest_upper(p, true) < INFINITY;
        bool improper = cuts >= 4 * (size_t)TRIM_CUTS && c->uncovered > 0.01 && c->acceptance > 0.95;
        double waste = draws * (1 / c->acceptance - 1) * c->trial_work;
        if (last || improper || (covered && c->acceptance > 1e-3 && waste < 2 * cutting_work(p, cuts))) {
            result = 0;
            break;
        }
        if (cuts >= TRIM_CUTS && (c->acceptance < POOR_ACCEPTANCE || !covered) &&
            mcv_partition_trim(p, trim_margin(p, cuts), err))
            break;
    }
    mcv_partition_free(p);
    return result;
}

/* The acceptance, if the candidate can be trusted. */
static double merit(const struct candidate *c)
{
    return c->envelope && c->uncovered <= MOST_UNCOVERED ? c->acceptance : 0;
}

/* Whether every unknown can be drawn from a prior or a finite range, and some has a prior. Returns 1, 0 or -1. */
static int has_priors(const struct mcv_program *program, struct mcv_error *err)
{
    bool any = false;
    for (size_t i = 0; i < program->unknown_count; i++)
        any |= program->unknowns[i].has_prior;
    if (!any)
        return 0;
    struct mcv_error why;
    struct mcv_machine *machine = mcv_machine_new(program, MCV_IMPORTANCE, MCV_WANT_DENSITY, 8, &why);
    if (!machine)
        return why.status == MCV_BAD_USAGE ? 0 : mcv_fail(err, why.status, "%s", why.message);
    mcv_machine_free(machine);
    return 1;
}

/* Boxes over the unknowns suit a few of them. Boxes over their priors' quantiles suit many, if the data say little. */
static int fit_own(struct candidate *best, const struct mcv_program *program, bool priors, double draws,
                   struct mcv_error *err)
{
    bool priors_first = priors && (!program->has_density || program->free_count > 4);
    if (fit_boxes(best, program, priors_first ? MCV_IMPORTANCE : MCV_AT_BOX, draws, err))
        return -1;
    if (!priors || merit(best) >= 1e-3)
        return 0;
    struct candidate other = {0}, first = *best;
    int result = fit_boxes(&other, program, priors_first ? MCV_AT_BOX : MCV_IMPORTANCE, draws, err);
    if (!result && merit(&other) > merit(best)) {
        *best = other;
        other = first;
    }
    mcv_envelope_free(other.envelope);
    return result;
}

struct peak {
    double log_seen, log_proven; /* P / Q reaches the first, and never passes the second */
};

static bool is_sharp(const struct peak *peak)
{
    return peak->log_proven - peak->log_seen < 0.01;
}

static int narrow_peak(const struct mcv_program *program, enum mcv_routine routine, struct peak *peak,
                       double *trial_work, struct mcv_error *err)
{
    unsigned wants = MCV_WANT_DENSITY | (routine == MCV_IMPORTANCE ? 0 : MCV_WANT_GRADIENT);
    struct mcv_partition *p = mcv_partition_new(program, routine, wants, MCV_BOUND_PEAK, err);
    int result = p ? 0 : -1;
    for (size_t cuts = FIRST_CUTS; !result && !(result = mcv_partition_refine(p, cuts, err)); cuts *= 2) {
        peak->log_proven = fmin(peak->log_proven, highest_upper(p, true));
        for (size_t i = 0; i < p->count; i++)
            if (!p->boxes[i].uncovered)
                peak->log_seen = MCV_MAX(peak->log_seen, p->boxes[i].log_lower);
        *trial_work = trial_work_of(p);
        if (is_sharp(peak) || p->cuts < cuts || cutting_work(p, cuts) > MOST_CUTTING / 200)
            break;
    }
    mcv_partition_free(p);
    return result;
}

/* Searches the quantiles of the proposal. Some have no formula for those, and then the unknowns are searched too. */
static int find_peak(const struct mcv_program *program, struct peak *peak, double *trial_work, struct mcv_error *err)
{
    struct mcv_envelope *plain = mcv_envelope_of_proposal(program, 0, err);
    struct pilot pilot;
    int result = plain ? run_pilot(plain, SHORT_PILOT, 0, &pilot, err) : -1;
    mcv_envelope_free(plain);
    if (result)
        return -1;
    *peak = (struct peak){pilot.log_greatest, INFINITY};
    if (narrow_peak(program, MCV_IMPORTANCE, peak, trial_work, err))
        return -1;
    bool wanted = !is_sharp(peak);
    for (size_t i = 0; i < program->unknown_count; i++)
        wanted &= program->unknowns[i].has_proposal;
    return wanted ? narrow_peak(program, MCV_OVER_PROPOSAL, peak, trial_work, err) : 0;
}

int mcv_fail_low_m(struct mcv_error *err, double m, double log_ratio)
{
    /* Rounded up, so that the advice is enough. */
    double ratio = exp(log_ratio - MCV_RATIO_SLACK), unit = pow(10, floor(log10(ratio)) - 3);
    if (!isfinite(ratio))
        return mcv_fail(err, MCV_UNTRUSTED, "-M %g is too low, and so is any other: give the proposal heavier tails",
                        m);
    return mcv_fail(err, MCV_UNTRUSTED, "-M %g is too low: M must be %g or more; raise it, or leave it out", m,
                    ceil(ratio / unit) * unit);
}

static int check_reach(const struct candidate *c, const struct pilot *pilot, struct mcv_error *err)
{
    if (!(pilot->error < 0.1 * pilot->mean))
        return 0;
    double log_seen = c->envelope->log_mass + log(pilot->mean + 8 * pilot->error);
    return mcv_partition_check_reach(c->envelope->program, MCV_WANT_DENSITY, log_seen, err);
}

static int fit_proposal(struct candidate *c, struct mcv_job *job, const struct mcv_program *program,
                        const struct mcv_rejection *settings, struct mcv_error *err)
{
    struct peak peak;
    struct pilot pilot;
    if (find_peak(program, &peak, &c->trial_work, err))
        return -1;
    double log_m = settings->m ? log(settings->m) : peak.log_proven;
    if (settings->m && peak.log_seen > log_m + MCV_RATIO_SLACK)
        return mcv_fail_low_m(err, settings->m, peak.log_seen);
    if (!settings->m) {
        if (!(peak.log_proven - peak.log_seen < 3)) {
            mcv_note(job, MCV_NOTE_WARNING, "no close bound on P / Q was proven, so the proposal is not used; see -M");
            return fit_boxes(c, program, MCV_AT_BOX, (double)settings->draws, err);
        }
        mcv_note(job, MCV_NOTE_DETAIL, "M is %g (its logarithm is %g)", exp(log_m), log_m);
    }
    if (!(c->envelope = mcv_envelope_of_proposal(program, isfinite(log_m) ? log_m : 0, err)) ||
        run_pilot(c->envelope, 4 * SHORT_PILOT, longest_pilot(c->trial_work), &pilot, err))
        return -1;
    if (settings->m && pilot.log_greatest > MCV_RATIO_SLACK)
        return mcv_fail_low_m(err, settings->m, log_m + pilot.log_greatest);
    c->acceptance = fmin(pilot.mean, 1);
    return check_reach(c, &pilot, err);
}

/* Weights need no bound, but a scale keeps the pilot's sums finite. */
static int fit_weights(struct candidate *c, const struct mcv_program *program, struct mcv_error *err)
{
    struct pilot pilot;
    if (!(c->envelope = mcv_envelope_of_proposal(program, 0, err)) ||
        run_pilot(c->envelope, SHORT_PILOT, 0, &pilot, err))
        return -1;
    if (!isfinite(pilot.log_greatest))
        return 0;
    c->envelope->log_heights[0] = c->envelope->log_mass = pilot.log_greatest;
    return run_pilot(c->envelope, 4 * SHORT_PILOT, 0, &pilot, err) ? -1 : check_reach(c, &pilot, err);
}

static int check_prospects(const struct candidate *c, const struct mcv_rejection *settings, struct mcv_error *err)
{
    const struct mcv_envelope *e = c->envelope;
    bool slow = c->acceptance < 1e-3 && (double)settings->draws / c->acceptance * c->trial_work > MOST_DRAWING;
    if (!e->count && !(c->uncovered > 0))
        return mcv_fail(err, MCV_UNTRUSTED, "the density is zero everywhere; check the formula and the ranges");
    if (!settings->weights && e->count && (c->acceptance < LEAST_ACCEPTANCE || slow))
        return mcv_fail(err, MCV_UNTRUSTED,
                        "rejection is hopeless here, with %s%.0e of trials accepted; %suse mhsample",
                        c->acceptance < LEAST_ACCEPTANCE ? "under " : "", fmax(c->acceptance, LEAST_ACCEPTANCE),
                        settings->m                ? "lower -M, change the proposal, or "
                        : e->program->has_proposal ? "give the proposal heavier tails, leave it out, or "
                                                   : "narrow the ranges, or ");
    if (!(c->uncovered <= MOST_UNCOVERED))
        return mcv_fail(err, MCV_UNTRUSTED,
                        "about %.3g%% of the mass lies in a pole or tail that no envelope covers, so the density may "
                        "be improper; narrow the ranges, change variables, or use mhsample",
                        100 * fmin(c->uncovered, 1));
    return 0;
}

/* Priors and proposals reach what boxes cannot. */
static int check_tail(const struct candidate *c, struct mcv_lost_tail tail, struct mcv_error *err)
{
    if (c->envelope->routine != MCV_AT_BOX || tail.share <= MOST_UNCOVERED)
        return 0;
    return mcv_fail(
        err, MCV_UNTRUSTED,
        "the density is improper, or falls too slowly for any envelope, at zero or an end of the range of %s; "
        "narrow that, or change variables",
        tail.name);
}

static int fit(struct candidate *c, struct mcv_job *job, const struct mcv_program *program,
               const struct mcv_rejection *settings, struct mcv_error *err)
{
    int priors = program->has_proposal ? 0 : has_priors(program, err);
    if (priors < 0)
        return -1;
    if (settings->weights && (program->has_proposal || priors))
        return fit_weights(c, program, err);
    if (program->has_proposal || settings->m)
        return fit_proposal(c, job, program, settings, err);
    return fit_own(c, program, priors, (double)settings->draws, err);
}

struct mcv_envelope *mcv_envelope_search(struct mcv_job *job, struct mcv_program *program,
                                         const struct mcv_rejection *settings, double *acceptance,
                                         struct mcv_error *err)
{
    struct candidate c = {0};
    struct mcv_lost_tail tail;
    if (mcv_tails_probe(program, &tail, err) || fit(&c, job, program, settings, err) ||
        check_prospects(&c, settings, err) || check_tail(&c, tail, err)) {
        mcv_envelope_free(c.envelope);
        return NULL;
    }
    mcv_note(job, MCV_NOTE_DETAIL, "the envelope has %zu %s, and leaves about %.2g of the mass uncovered",
             c.envelope->count, c.envelope->count == 1 ? "box" : "boxes", c.uncovered);
    if (c.trimmed_near)
        mcv_note(job, MCV_NOTE_WARNING,
                 "tails a million times as far out as the mass were judged by sampled points alone; "
                 "finite ranges avoid that");
    *acceptance = c.acceptance;
    return c.envelope;
}
