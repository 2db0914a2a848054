/* Bounds on a program's density over a box, which hold for every point that a machine evaluates in it. */
#pragma once
#include "lang/interval.h"
#include "lang/machine.h"

struct mcv_bounder;

/* `wants` is MCV_WANT_DENSITY or MCV_WANT_FACTOR. Adding MCV_WANT_GRADIENT to the former makes a run up to five times
 * as slow, and its bounds far tighter where terms cancel. A bounder serves one thread. */
struct mcv_bounder *mcv_bounder_new(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                    struct mcv_error *err) MCV_MUST_USE;
void mcv_bounder_free(struct mcv_bounder *bounder);

/* The number of interval operations in one run. */
size_t mcv_bounder_cost(const struct mcv_bounder *bounder);

struct mcv_bounds {
    struct mcv_interval log_density, factor; /* the factor is 1 unless wanted */
};

/* `box` has an interval for each element of the routine's point. */
struct mcv_bounds mcv_bounder_run(struct mcv_bounder *bounder, const struct mcv_interval *box);
