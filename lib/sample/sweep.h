/* Evaluating an integrand at many points, on threads, with the same sums at any number of them. */
#pragma once
#include "lang/machine.h"
#include "sample/cover.h"
#include "sample/tally.h"

enum mcv_point_kind { MCV_RANDOM_POINTS, MCV_SOBOL_POINTS, MCV_GRID_POINTS };

/* Points kept for fitting a cover, patch after patch. Coordinate i of point k is at [i * capacity + k]. */
struct mcv_record {
    size_t capacity;
    size_t starts[MCV_MAX_PATCHES + 1];
    double *x, *log_weights; /* of |weight| */
    uint16_t *bins;          /* which of mcv_bins() parts u was in */
};

/* Each replicate is a sequence of its own, of which this takes `count` points from `first` on; a lighter patch takes
 * its share of both. For Sobol points `first` is a multiple of 256, or of a power of two that is at least `count`. */
struct mcv_pass {
    const struct mcv_cover *cover;
    const struct mcv_strata *strata; /* if set, in place of the cover */
    enum mcv_point_kind kind;
    uint64_t stream;
    uint64_t first, count;
    uint64_t side; /* of a grid; 0 for a point at each whole number */
    size_t replicates;
    struct mcv_tally *tallies; /* one for each replicate, added to */
    struct mcv_record *record; /* may be NULL; for one replicate from its start */
};

struct mcv_sweep {
    struct mcv_job *job;
    const struct mcv_program *program;
    enum mcv_routine routine;
    struct mcv_region region;
    size_t lanes;
    double cost; /* of a point: roughly nanoseconds */
    uint64_t evaluations, streams;
    uint64_t infinite; /* points where the integrand was, which the sums leave out */
    double *bends;     /* NULL, or for both ends of each axis: the depth into its end bin is raised to 1 + this */
    struct mcv_sweep_worker *workers;
    struct mcv_pool pool;
};

/* With `propose` the region is the unit cube that the proposal is drawn through; otherwise it is the program's box. */
struct mcv_sweep *mcv_sweep_new(struct mcv_job *job, const struct mcv_program *program,
                                struct mcv_error *err) MCV_MUST_USE;
void mcv_sweep_free(struct mcv_sweep *sweep);

int mcv_sweep_run(struct mcv_sweep *sweep, const struct mcv_pass *pass, struct mcv_error *err) MCV_MUST_USE;
/* For use between runs. */
struct mcv_machine *mcv_sweep_machine(struct mcv_sweep *sweep);
/* A stream that this share of the job has not used. */
void mcv_sweep_rng(struct mcv_sweep *sweep, struct mcv_rng *rng);
