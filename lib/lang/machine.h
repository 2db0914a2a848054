/* Evaluating a program at a block of points. A machine serves one thread; any thread may make one. */
#pragma once
#include "base/random.h"
#include "lang/program.h"

/* What `point` holds, and what the results then mean. `values` are the unknowns as the user knows them, unless said. */
enum mcv_routine {
    /* The values. Outside their ranges the log density is -inf. */
    MCV_AT_VALUES,
    /* Free coordinates: every real unknown is mapped onto the whole line, and the density includes the Jacobian.
     * Integers are as they are, with gradient 0. */
    MCV_AT_FREE,
    /* The same without the Jacobian: for maximising. */
    MCV_AT_FREE_PLAIN,
    /* Free coordinates, then a number from 1 to the machine's `term_count`. `log_density` is the logarithm of that one
     * term of the density's mixtures, by itself. */
    MCV_AT_TERM,
    /* Box coordinates, between box_low and box_high: the values themselves where the bounds are constants.
     * The density includes the Jacobian. */
    MCV_AT_BOX,
    /* Box coordinates, where every unknown has a proposal Q. The density is P / Q. */
    MCV_OVER_PROPOSAL,
    /* The values. `values` are their free coordinates, which are not finite where out of range. */
    MCV_TO_FREE,
    /* The values x. `values` are a draw x* from all `propose` statements at once, with other unknowns unchanged.
     * `log_density` is log Q(x | x*) - log Q(x* | x), or -inf if x* is out of range. */
    MCV_PROPOSE,
    /* One uniform number for each value. `values` are an independent draw from Q: `propose`, else the prior, else flat
     * over a finite range. The density is the weight P / Q. */
    MCV_IMPORTANCE,
    /* Nothing. `values` are a draw from the priors, and `log_density` is its log weight, observations included.
     * Making it fails if an unknown has neither a prior nor a finite range. */
    MCV_FIRST,
    /* The state before a step. `values` are the state after it, and `log_density` is the log weight: the
     * observations, and with `propose` the ratio of `next` to Q. */
    MCV_STEP,
    /* The same, ignoring `propose`: for rows that lack what it reads. */
    MCV_BOOTSTRAP_STEP,
};

/* The results to compute. The others are NULL. */
enum {
    MCV_WANT_DENSITY = 1,
    MCV_WANT_FACTOR = 2,   /* an integrand of either sign, as factor * exp(log_density); implies the density */
    MCV_WANT_GRADIENT = 4, /* of the log density, or with a factor the log of the size, by `point`; implies density */
    MCV_WANT_VALUES = 8,
    MCV_WANT_OUTS = 16,
};

/* Element i of point k is at [i * lanes + k] of each array. All are aligned and padded as by mcv_alloc. */
struct mcv_machine {
    size_t lanes;
    size_t term_count; /* see MCV_AT_TERM */
    double cost;       /* of a run, roughly, in nanoseconds: for budgets that must not depend on a clock */

    double *point; /* filled by the caller; running does not change it */
    double *row;   /* the same; a filter's row serves all points, so there element i is at [i] */

    /* Valid until the next run. The caller may change them. */
    double *log_density, *factor, *gradient, *values, *outs;
};

/* `lanes` is 1, which runs vectors of data fastest, or a multiple of 8. */
struct mcv_machine *mcv_machine_new(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                    size_t lanes, struct mcv_error *err) MCV_MUST_USE;
void mcv_machine_free(struct mcv_machine *machine);

/* A power of two from 8 to 256 that keeps this program's work in cache. */
size_t mcv_machine_best_lanes(const struct mcv_program *program);

/* Evaluates every lane, so spare lanes should hold harmless points. `rng` may be NULL if nothing is drawn. */
void mcv_machine_run(struct mcv_machine *machine, struct mcv_rng *rng);

/* Call after each run: it is quick unless one of the first `count` lanes has a NaN result. A NaN density that comes
 * only from overflow becomes zero, as does its gradient. Any other NaN density, and a NaN among the values or outs
 * where the density is not zero, is an error that shows the statement and the point; the caller adds the row, if there
 * is one. The gradient is not checked. */
int mcv_machine_settle(struct mcv_machine *machine, size_t count, struct mcv_error *err) MCV_MUST_USE;
