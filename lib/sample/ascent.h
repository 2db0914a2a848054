/* Maximising a function with limited-memory BFGS (Nocedal 1980). The line search brackets the weak Wolfe conditions,
 * which also copes with kinks and walls. */
#pragma once
#include <stddef.h>

enum { MCV_ASCENT_VECTORS = 21 };

struct mcv_ascent {
    size_t size;
    /* Finite or -inf; the gradient is finite where the height is. */
    double (*height)(void *context, const double *x, double *gradient);
    /* Multiplies v by a guess at the inverse of the curvature. May be NULL. */
    void (*precondition)(void *context, double *v);
    void *context;
    double *scratch; /* from mcv_alloc: MCV_ASCENT_VECTORS times `size` rounded up to 8 */
};

/* Moves x up until two steps gain less than `tolerance` each, or for `limit` steps. Returns the height there, and
 * leaves the gradient. */
double mcv_ascend(const struct mcv_ascent *ascent, double *x, double *gradient, double tolerance, size_t limit);
