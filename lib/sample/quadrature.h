/* What the methods of integration share: replicates that grow until the error is small enough. */
#pragma once
#include "sample/integrate.h"
#include "sample/sweep.h"
#include "sample/tails.h"

enum { MCV_LEAST_POINTS = 8192 }; /* in a first round, and for a method to adapt */

struct mcv_quadrature {
    struct mcv_sweep *sweep;
    struct mcv_integration settings; /* of this share of the job */
    struct mcv_integral *result;
    struct mcv_pass pass; /* `first` counts the points that each replicate has */
    bool default_cap;
    bool exact;        /* every point has been summed */
    const char *doubt; /* why the result is not to be trusted, whatever its error */
    struct mcv_lost_tail tail;
    double log_peak_weight; /* of a point on the worst known peak */
    double uncovered;       /* the share that the strata leave out */
};

static inline uint64_t mcv_quadrature_left(const struct mcv_quadrature *q)
{
    return q->settings.cap - MCV_MIN(q->sweep->evaluations, q->settings.cap);
}

/* The share of the integral that may be left out, and added to the error. */
static inline double mcv_quadrature_most_lost(const struct mcv_quadrature *q)
{
    return q->settings.tolerance > 0 ? MCV_MAX(q->settings.tolerance / 2, 1e-6) : 1e-4;
}

/* For a result that is in doubt, and so not worth much work. */
static inline void mcv_quadrature_cut_short(struct mcv_quadrature *q)
{
    q->settings.cap = MCV_MIN(q->settings.cap, q->sweep->evaluations + 1000000);
}

/* Forgets the points so far. One of `cover` and `strata` is NULL. */
void mcv_quadrature_restart(struct mcv_quadrature *q, const struct mcv_cover *cover, const struct mcv_strata *strata,
                            enum mcv_point_kind kind);
/* Adds points until the tolerance is met, the cap is reached, or each replicate has `most`. */
int mcv_quadrature_extend(struct mcv_quadrature *q, uint64_t most, struct mcv_error *err) MCV_MUST_USE;
/* The largest ratio of an error to its tolerance; `which` may be NULL, and gets 0 for the integral or k + 1 for out k.
 */
double mcv_quadrature_excess(const struct mcv_quadrature *q, size_t *which);

/* The methods that adapt. */
int mcv_integrate_vegas(struct mcv_quadrature *q, struct mcv_cover *cover, struct mcv_error *err) MCV_MUST_USE;
int mcv_integrate_auto(struct mcv_quadrature *q, struct mcv_cover *cover, struct mcv_error *err) MCV_MUST_USE;
/* Returns 1 if it has integrated, 0 if the bounds are too loose for it, or -1. */
int mcv_integrate_stratified(struct mcv_quadrature *q, struct mcv_error *err) MCV_MUST_USE;
/* Whether outs that the points do not suit are left to mcv_integrate_outs, which follows the integral. */
bool mcv_outs_get_integrals(const struct mcv_quadrature *q);
int mcv_integrate_outs(const struct mcv_quadrature *q, struct mcv_error *err) MCV_MUST_USE;
