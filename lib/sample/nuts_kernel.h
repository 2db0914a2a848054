/* Hamiltonian transitions. Momenta are in the metric's standard coordinates. */
#pragma once
#include "base/isa.h"
#include "sample/metric.h"
#include "sample/target.h"

enum { MCV_NUTS_MAX_DEPTH = 15, MCV_NUTS_VECTORS = 5 * (MCV_NUTS_MAX_DEPTH + 1) + 14 };

struct mcv_trajectory {
    struct mcv_target *target;
    struct mcv_rng *rng;
    const double *mask; /* 1 for the coordinates that move, else 0; the metric's directions lie among them */
    double *scratch;    /* MCV_NUTS_VECTORS vectors */
    const struct mcv_metric *metric;
    double step;
    int most_parts;  /* into which a step may be split */
    int least_depth; /* NUTS ignores turns within 2 to this power steps */

    /* Of the last transition. */
    double acceptance; /* the mean Metropolis probability of its points */
    size_t steps;
    bool diverged;
    int finest; /* the most parts that a step needed */
};

struct mcv_nuts_kernels {
    /* Both leave the target invariant and are reversible. The point must have its gradient. */
    void (*nuts)(struct mcv_trajectory *trajectory, struct mcv_point *point, int max_depth);
    void (*hmc)(struct mcv_trajectory *trajectory, struct mcv_point *point, size_t steps);
    /* Applies the part of the metric's map that is not diagonal, or its inverse. */
    void (*stretch)(const struct mcv_metric *metric, double *v, bool inverse);
};

MCV_KERNELS_DECLARE(struct mcv_nuts_kernels, mcv_nuts_kernels);
