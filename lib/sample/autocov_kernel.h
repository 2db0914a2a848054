/* The inner loops of autocovariances. */
#pragma once
#include <stddef.h>

#include "base/isa.h"

enum { MCV_LAG_GROUP = 8 };

struct mcv_autocov_kernels {
    /* Adds the sum of x[i] * x[i + lag] to products[lag], for first <= lag < end. Both are multiples of the group. */
    void (*add_lags)(double *products, const double *x, size_t length, size_t first, size_t end);
    /* The same for every lag below `size` of two series at once, each at most `size` long and padded with zeros to
     * twice that, by Fourier transform. `size` is a power of 2. The result replaces `a`, times 2 * size; `b` is spoilt.
     * For each power of two h up to `size`, cosines[h + k] and sines[h + k] are of the angle pi k / h. */
    void (*all_lags)(double *a, double *b, size_t size, const double *cosines, const double *sines);
};

MCV_KERNELS_DECLARE(struct mcv_autocov_kernels, mcv_autocov_kernels);
