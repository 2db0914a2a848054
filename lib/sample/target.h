/* A program's density as a sampler sees it: a function of free coordinates. A target serves one thread.
 * A failure is kept in the target, which from then on has zero density, so that inner loops need not check. */
#pragma once
#include "base/memory.h"
#include "lang/machine.h"
#include "sample/external.h"

struct mcv_point {
    double *x, *gradient; /* zeros pad both to the target's stride */
    double log_density;
    bool has_gradient;
};

struct mcv_coordinate {
    const struct mcv_unknown *unknown;
    const char *name;
    bool integer;
    bool smooth; /* it is real, the density does not jump along it, and the gradient is exact */
    int bounds;  /* how many ends of the value's range are finite */
    double low, high;
};

struct mcv_target {
    const struct mcv_program *program;
    size_t size, stride;
    struct mcv_coordinate *coordinates;
    size_t smooth_count, integer_count;
    double cost; /* of an evaluation, roughly, in nanoseconds */
    uint64_t evaluations;

    bool lenient; /* while set, a domain error is zero density: for points that only a search would visit */
    size_t term;  /* unless 0, the gradient and its density are of this one term of the program's mixtures */
    struct mcv_error failure;

    const char *command;
    struct mcv_external *external;
    enum mcv_routine routine;
    struct mcv_machine *machines[7]; /* each made on first use */
    struct mcv_pool pool;
};

/* `command`, if not NULL, adds to the log density. Without `jacobian` the density is that of the values. */
struct mcv_target *mcv_target_new(const struct mcv_program *program, const char *command, bool jacobian,
                                  struct mcv_error *err) MCV_MUST_USE;
void mcv_target_free(struct mcv_target *target);
/* Fails if the target has. */
int mcv_target_check(const struct mcv_target *target, struct mcv_error *err) MCV_MUST_USE;

/* Zeroed vectors of the target's stride, one after another. */
double *mcv_target_vectors(const struct mcv_target *target, size_t count, struct mcv_pool *pool,
                           struct mcv_error *err) MCV_MUST_USE;
int mcv_point_init(struct mcv_point *point, const struct mcv_target *target, struct mcv_pool *pool,
                   struct mcv_error *err) MCV_MUST_USE;
void mcv_point_copy(struct mcv_point *to, const struct mcv_point *from, const struct mcv_target *target);

/* The log density: finite or -inf. */
double mcv_target_density(struct mcv_target *target, const double *x);
/* The same, and a gradient that is finite. With a command it comes from differences. */
double mcv_target_gradient(struct mcv_target *target, const double *x, double *gradient);
/* Brings the point's gradient up to date. */
void mcv_target_complete(struct mcv_target *target, struct mcv_point *point);

size_t mcv_target_count_terms(struct mcv_target *target);

/* These return NULL after a failure. Their results last until the next call. */
const double *mcv_target_values(struct mcv_target *target, const double *x);
/* Also NULL if the values are out of range. */
const double *mcv_target_coordinates(struct mcv_target *target, const double *values);

/* Fills `row` with the values, the outs, and the log density of the values. */
void mcv_target_report(struct mcv_target *target, const double *x, struct mcv_rng *rng, double *row);
/* One Metropolis-Hastings step with the program's `propose`. Returns whether it moved. */
bool mcv_target_propose(struct mcv_target *target, struct mcv_point *point, struct mcv_rng *rng);
