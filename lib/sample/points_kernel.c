/* Whitening by Gram-Schmidt, starting from the constant function. */
#include "sample/points_kernel.h"

#include "base/simd.h"

/* Sums run in several chains, to hide the latency of an addition. */
enum { CHAINS = 4, STRIDE = CHAINS * MCV_DOUBLES };

/* Replaces x by x - shift - part * earlier, and returns the weighted sum of it times `next`, which may be x itself, or
 * NULL for 1. The two at once halve the passes over memory. */
MCV_INLINE double subtract_and_project(double *x, double shift, double part, const double *earlier, const double *next,
                                       const double *shares, size_t count)
{
    mcv_vd sums[CHAINS] = {0};
    size_t i = 0;
    while (i + STRIDE <= count) {
        for (int c = 0; c < CHAINS; c++, i += MCV_DOUBLES) {
            mcv_vd left = mcv_vd_load(x + i) - shift - part * mcv_vd_load(earlier + i);
            mcv_vd_store(x + i, left);
            sums[c] += mcv_vd_load(shares + i) * (next ? left * mcv_vd_load(next + i) : left);
        }
    }
    double sum = mcv_vd_sum(sums[0] + sums[1] + sums[2] + sums[3]);
    for (; i < count; i++) {
        x[i] = x[i] - shift - part * earlier[i];
        sum += shares[i] * x[i] * (next ? next[i] : 1);
    }
    return sum;
}

static void whiten(double *points, size_t size, size_t count, const double *shares, double *mean, double *factor)
{
    for (size_t k = 0; k < size; k++) {
        /* Measured from one of the points, a constant leaves exactly nothing. */
        double *x = points + k * count, first = x[0], explained = 0;
        double shift = subtract_and_project(x, first, 0, x, NULL, shares, count);
        double part = subtract_and_project(x, shift, 0, x, points, shares, count);
        for (size_t j = 0; j < k; j++) {
            if (factor)
                factor[k * size + j] = part;
            explained += part * part;
            part = subtract_and_project(x, 0, part, points + j * count, points + (j + 1) * count, shares, count);
        }
        double sd = part > 1e-18 * explained ? sqrt(part) : 0, scale = sd > 0 ? 1 / sd : 0;
        for (size_t i = 0; i < count; i++)
            x[i] *= scale;
        if (mean)
            mean[k] = first + shift;
        if (factor)
            factor[k * size + k] = sd;
    }
}

const struct mcv_points_kernels MCV_KERNELS_NAME(mcv_points_kernels) = {whiten};
