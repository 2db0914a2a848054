#include "sample/autocov_kernel.h"

#include "base/memory.h"
#include "base/simd.h"

/* Of draws that stay in cache while every lag passes over them. */
enum { STRETCH = 1024 };

static void add_group(double *products, const double *x, const double *later, size_t count, size_t later_count)
{
    mcv_vd sums[MCV_LAG_GROUP] = {0};
    size_t i = 0;
    for (; i + MCV_DOUBLES <= count && i + MCV_DOUBLES + MCV_LAG_GROUP <= later_count; i += MCV_DOUBLES)
        for (int lag = 0; lag < MCV_LAG_GROUP; lag++)
            sums[lag] += mcv_vd_load(x + i) * mcv_vd_load(later + i + lag);
    for (size_t lag = 0; lag < MCV_LAG_GROUP; lag++)
        products[lag] += mcv_vd_sum(sums[lag]);
    for (; i < count; i++)
        for (size_t lag = 0; lag < MCV_LAG_GROUP && i + lag < later_count; lag++)
            products[lag] += x[i] * later[i + lag];
}

static void add_lags(double *products, const double *x, size_t length, size_t first, size_t end)
{
    for (size_t at = 0; at < length; at += STRETCH)
        for (size_t lag = first; lag < end && at + lag < length; lag += MCV_LAG_GROUP)
            add_group(products + lag, x + at, x + at + lag, MCV_MIN(STRETCH, length - at - lag), length - at - lag);
}

/* Transforms re + i im, of 2 * half elements, takes squared sizes, and transforms back. The spectrum is left in
 * bit-reversed order, which the way back undoes. */
static void correlate(double *restrict re, double *restrict im, size_t half, const double *cosines, const double *sines)
{
    if (half == 1) {
        double even = (re[0] + re[1]) * (re[0] + re[1]) + (im[0] + im[1]) * (im[0] + im[1]);
        double odd = (re[0] - re[1]) * (re[0] - re[1]) + (im[0] - im[1]) * (im[0] - im[1]);
        re[0] = even + odd, re[1] = even - odd, im[0] = im[1] = 0;
        return;
    }
    const double *c = cosines + half, *s = sines + half;
#pragma omp simd
    for (size_t k = 0; k < half; k++) {
        double x = re[k] - re[half + k], y = im[k] - im[half + k];
        re[k] += re[half + k], im[k] += im[half + k];
        re[half + k] = x * c[k] + y * s[k], im[half + k] = y * c[k] - x * s[k];
    }
    correlate(re, im, half / 2, cosines, sines);
    correlate(re + half, im + half, half / 2, cosines, sines);
#pragma omp simd
    for (size_t k = 0; k < half; k++) {
        double x = re[half + k] * c[k] - im[half + k] * s[k], y = im[half + k] * c[k] + re[half + k] * s[k];
        re[half + k] = re[k] - x, im[half + k] = im[k] - y;
        re[k] += x, im[k] += y;
    }
}

const struct mcv_autocov_kernels MCV_KERNELS_NAME(mcv_autocov_kernels) = {add_lags, correlate};
