/* The shape of a distribution, as the map x = centre + A z from coordinates z in which it is about standard normal.
 * A = D (I + sum of (stretch - 1) u u'), with D diagonal and the u orthonormal: no directions make it a diagonal
 * metric, and a full set a dense one. Vectors are padded with zeros to `stride`. */
#pragma once
#include <stdbool.h>

#include "base/memory.h"

struct mcv_metric {
    size_t size, stride, rank;
    double *centre, *scales;        /* one allocation */
    double *directions, *stretches; /* another */
};

/* Draws, and the gradients of the log density there, a row each. Fitting uses them up. */
struct mcv_metric_evidence {
    double *draws, *gradients; /* the gradients may be NULL */
    size_t count;
    const bool *joint; /* the coordinates whose gradients count, and that directions may involve */
    double effort;     /* the nanoseconds that a fit is worth */
};

/* The identity. Release it even after a failure. */
int mcv_metric_init(struct mcv_metric *metric, size_t size, size_t stride, struct mcv_error *err) MCV_MUST_USE;
int mcv_metric_copy(struct mcv_metric *to, const struct mcv_metric *from, struct mcv_error *err) MCV_MUST_USE;
void mcv_metric_release(struct mcv_metric *metric);

/* x = centre + A z, and its inverse. The two vectors may be the same. */
void mcv_metric_place(const struct mcv_metric *metric, const double *z, double *x);
void mcv_metric_standardise(const struct mcv_metric *metric, const double *x, double *z);
/* In place: v becomes A v, or A' v. */
void mcv_metric_apply(const struct mcv_metric *metric, double *v);
void mcv_metric_apply_transpose(const struct mcv_metric *metric, double *v);
double mcv_metric_log_determinant(const struct mcv_metric *metric);

/* metric_fit.c. Keeps only the directions that are worth their cost. */
int mcv_metric_fit(struct mcv_metric *metric, const struct mcv_metric_evidence *evidence,
                   struct mcv_error *err) MCV_MUST_USE;
