/* The inner loops of dense linear algebra. Matrices are by rows, `stride` elements apart. */
#pragma once
#include <stddef.h>

#include "base/isa.h"

enum { MCV_PRODUCT_DEPTH = 64 };

struct mcv_linear_kernels {
    double (*dot)(const double *a, const double *b, size_t count);
    /* y += factor * x */
    void (*add_scaled)(double *y, double factor, const double *x, size_t count);
    /* C += A B, where A has `depth` columns, at most MCV_PRODUCT_DEPTH. `rows` is a multiple of 4, `columns` of 8. */
    void (*add_product)(double *c, const double *a, const double *b, size_t rows, size_t depth, size_t columns,
                        size_t stride);
    /* Turns two vectors in their plane until they are orthogonal. Returns the squared cosine that they had. */
    double (*rotate_apart)(double *a, double *b, size_t count);
};

MCV_KERNELS_DECLARE(struct mcv_linear_kernels, mcv_linear_kernels);
