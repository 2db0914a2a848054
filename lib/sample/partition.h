/* A program's range cut into finite boxes, with proven bounds on the size of the integrand in each.
 * Sizes, volumes and masses are all logarithms. */
#pragma once
#include "lang/machine.h"

/* What refinement narrows: the bounds on the integral, or those on the greatest value within 1e15 of zero. */
enum mcv_partition_goal { MCV_BOUND_MASS, MCV_BOUND_PEAK };

/* From `low` up to but not including `high`. An integer's ends are whole. */
struct mcv_side {
    double low, high;
    unsigned cuts;
};

struct mcv_box {
    double log_volume, log_lower, log_upper;
    /* It holds a pole or an overflow, so its bounds prove nothing. It counts toward `log_uncovered` alone. */
    bool uncovered;
    bool noisy; /* it is uncovered because rounding decides the size there, and is not cut */
};

struct mcv_partition {
    size_t dimension, count;
    struct mcv_box *boxes;  /* where there is none, the integrand is zero or was trimmed */
    struct mcv_side *sides; /* see mcv_partition_sides */

    double log_lower, log_upper; /* on the integral of the size over the covered boxes */
    double log_uncovered;        /* an estimate for poles, noise, trimmed tails, and what lies past 1e300 */
    double log_slivers;          /* the part of that in boxes which cannot be cut again */
    double trimmed_margin;       /* the least at which a tail was trimmed, or infinity */
    double log_ignorable;        /* the caller may set a share of the mass, below which poles get no more cuts */
    size_t wide_poles;           /* boxes that have no upper bound, and are neither slivers nor far out */
    size_t cuts;                 /* so far */
    size_t cut_cost;             /* interval operations in one cut */
};

/* `routine` takes box coordinates, or is MCV_IMPORTANCE for the unit cube. `wants` is as for a bounder. */
struct mcv_partition *mcv_partition_new(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                        enum mcv_partition_goal goal, struct mcv_error *err) MCV_MUST_USE;
void mcv_partition_free(struct mcv_partition *partition);

/* Cuts the loosest boxes until there have been `cuts` cuts in all, which makes at most one box more than that, or
 * until all bounds are exact. Fails if it meets a domain error. */
int mcv_partition_refine(struct mcv_partition *partition, size_t cuts, struct mcv_error *err) MCV_MUST_USE;

/* Terms that cancel, as in x^2 - x*y + y^2, can keep a tail's bounds loose all the way out. This drops such boxes that
 * lie `margin` times as far out as the mass found so far, on the evidence of a few points in each. Refinement may go on
 * afterwards, and drops new boxes by the same rule. */
int mcv_partition_trim(struct mcv_partition *partition, double margin, struct mcv_error *err) MCV_MUST_USE;

/* The uncovered share of the whole, from 0 to 1, given the mass of the covered boxes: `log_lower`, or an estimate. */
double mcv_partition_uncovered(const struct mcv_partition *partition, double log_mass);

/* Mass that a proposal never reaches shows as a proven integral of the size above `log_seen`, the most that its draws
 * allow. That fails as MCV_UNTRUSTED. Above three dimensions nothing is proven. */
int mcv_partition_check_reach(const struct mcv_program *program, unsigned wants, double log_seen,
                              struct mcv_error *err) MCV_MUST_USE;

static inline struct mcv_side *mcv_partition_sides(const struct mcv_partition *partition, size_t box)
{
    return partition->sides + box * partition->dimension;
}
