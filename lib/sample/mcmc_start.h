/* Where chains and searches start. */
#pragma once
#include "sample/target.h"

/* Starting values that the user gave: rows of the program's values, with NaN for those left to chance. */
struct mcv_starts {
    double *values; /* release with free() */
    size_t count;
};

/* Each argument is NAME=VALUE[,NAME=VALUE...], or a table whose last rows, up to `wanted`, are used. */
int mcv_starts_read(struct mcv_starts *starts, const struct mcv_program *program,
                    const struct mcv_argument_list *arguments, size_t wanted, struct mcv_job *job,
                    struct mcv_error *err) MCV_MUST_USE;
/* The values given for that chain, or NULL. */
const double *mcv_starts_row(const struct mcv_starts *starts, const struct mcv_program *program, size_t chain);

/* A random point whose unbounded coordinates are within about `reach` of the origin. */
void mcv_scatter(const struct mcv_target *target, double reach, struct mcv_rng *rng, double *x);
/* A random point of positive density, with the values of `given` if that is not NULL. It looks ever further afield,
 * and ends with `fallback` after a short try if that is not NULL. */
int mcv_find_start(struct mcv_target *target, const double *given, const struct mcv_point *fallback,
                   struct mcv_rng *rng, struct mcv_point *point, struct mcv_error *err) MCV_MUST_USE;
