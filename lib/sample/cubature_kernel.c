#include "sample/cubature_kernel.h"

#include "base/simd.h"

static void unit(const uint64_t *digits, uint64_t mask, double *u, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vu64 bits;
        memcpy(&bits, digits + i, sizeof bits);
        mcv_vd_store(u + i, (mcv_vd)((bits ^ mask) >> 12 | UINT64_C(0x3ff0000000000000)) - (1 - 0x1p-53));
    }
}

MCV_INLINE void map_as(const struct mcv_axis *axis, const double *u, double *x, double *jacobian, size_t count,
                       bool binned, bool tailed)
{
    const double *knots = axis->knots, bins = (double)axis->bins, centre = axis->centre, scale = axis->scale;
    const double first = knots[0], second = knots[1];

    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd within = mcv_vd_load(u + i) * bins, left = mcv_vd_all(first), right = mcv_vd_all(second);
        if (binned) {
            /* Adding 2^52 leaves the bin in the low bits. */
            mcv_vd shifted = mcv_vd_max(within - 0.5, mcv_vd_all(0)) + 0x1p52;
            within -= shifted - 0x1p52;
            double lefts[MCV_DOUBLES], rights[MCV_DOUBLES];
            for (int lane = 0; lane < MCV_DOUBLES; lane++) {
                const double *bin = knots + (uint32_t)((mcv_vu64)shifted)[lane];
                lefts[lane] = bin[0];
                rights[lane] = bin[1];
            }
            left = mcv_vd_load(lefts);
            right = mcv_vd_load(rights);
        }
        mcv_vd t = left + within * (right - left), slope = (right - left) * bins;
        if (tailed) {
            mcv_vd stretch = 1 / mcv_vd_max((1 - t) * (1 + t), mcv_vd_all(0x1p-53));
            slope *= (1 + t * t) * stretch * stretch;
            t *= stretch;
        }
        mcv_vd_store(x + i, centre + scale * t);
        mcv_vd_store(jacobian + i, mcv_vd_load(jacobian + i) * slope);
    }
}

static void map(const struct mcv_axis *axis, const double *u, double *x, double *jacobian, size_t count)
{
    if (axis->bins == 1 && !axis->tailed)
        map_as(axis, u, x, jacobian, count, false, false);
    else if (axis->tailed)
        map_as(axis, u, x, jacobian, count, true, true);
    else
        map_as(axis, u, x, jacobian, count, true, false);
}

static void slope_at(const struct mcv_axis *axis, const double *x, double *jacobian, size_t count)
{
    for (size_t i = 0; i < count; i += 8) {
        double t[8], slope[8];
        const double *bin[8];
        for (int k = 0; k < 8; k++) {
            double z = (x[i + k] - axis->centre) * (1 / axis->scale), half_stretch = 0.5 + sqrt(0.25 + z * z);
            t[k] = axis->tailed ? z / half_stretch : z;
            slope[k] = (axis->tailed ? half_stretch * half_stretch + z * z : 1) * (double)axis->bins;
            bin[k] = axis->knots;
        }
        for (size_t step = axis->bins / 2; step; step /= 2)
            for (int k = 0; k < 8; k++)
                bin[k] += step & -(size_t)(bin[k][step] <= t[k]);
        for (int k = 0; k < 8; k++)
            jacobian[i + k] *= slope[k] * (bin[k][1] - bin[k][0]);
    }
}

static void fold(double *jacobian, double *logs, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd_store(logs + i, mcv_vd_load(logs + i) + mcv_vd_log(mcv_vd_load(jacobian + i)));
        mcv_vd_store(jacobian + i, mcv_vd_all(1));
    }
}

static void combine(double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd x = mcv_vd_load(a + i), y = mcv_vd_load(b + i), gap = mcv_vd_min(mcv_vd_abs(x - y), mcv_vd_all(100));
        mcv_vd_store(a + i, mcv_vd_min(x, y) - mcv_vd_libm_log(1 + mcv_vd_libm_exp(-gap)));
    }
}

static double largest(mcv_vd v)
{
    double result = v[0];
    for (int lane = 1; lane < MCV_DOUBLES; lane++)
        result = v[lane] > result ? v[lane] : result;
    return result;
}

static double weigh(double *weights, const double *factors, double *logs, size_t count)
{
    mcv_vd none = mcv_vd_all(-INFINITY), top = none, size = {0};
    mcv_vd_mask varies = {0};
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        /* A pole has no mass at the very point. */
        mcv_vd w = mcv_vd_load(weights + i) * mcv_vd_load(factors + i), log = mcv_vd_load(logs + i);
        mcv_vd_mask counts = (w != 0.0) & (mcv_vd_abs(w) < INFINITY) & (mcv_vd_abs(log) < INFINITY);
        mcv_vd_store(weights + i, mcv_vd_select(counts, w, mcv_vd_all(0)));
        varies |= counts & (log != 0.0);
        log = mcv_vd_select(counts, log, none);
        mcv_vd_store(logs + i, log);
        top = mcv_vd_max(log, top);
    }
    double exponent = ceil(largest(top) / M_LN2), offset = fabs(exponent) < 1e12 ? exponent * M_LN2 : largest(top);
    bool plain = !mcv_vd_any(varies);
    for (size_t i = 0; i < count && exponent > -INFINITY; i += MCV_DOUBLES) {
        mcv_vd w = mcv_vd_load(weights + i);
        if (!plain)
            mcv_vd_store(weights + i, w *= mcv_vd_exp(mcv_vd_load(logs + i) - offset));
        size = mcv_vd_max(mcv_vd_abs(w), size);
    }
    int extra;
    if (frexp(largest(size), &extra) == 0)
        return -INFINITY;
    if (extra > -50 && extra < 50)
        return exponent;
    for (size_t i = 0; i < count; i++)
        weights[i] = ldexp(weights[i], -extra);
    return exponent + extra;
}

static void sums(const double *weights, const double *values, size_t count, double result[4])
{
    mcv_vd first = {0}, second = {0}, squares = {0}, least = mcv_vd_all(INFINITY), most = -least;
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd w = mcv_vd_load(weights + i), v = mcv_vd_all(1);
        if (values) {
            v = mcv_vd_select(w != 0.0, mcv_vd_load(values + i), mcv_vd_all(0));
            least = mcv_vd_select(w != 0.0, mcv_vd_min(v, least), least);
            most = mcv_vd_select(w != 0.0, mcv_vd_max(v, most), most);
        }
        first += w * v;
        second += mcv_vd_abs(w) * v * v;
        squares += w * w;
    }
    result[0] = mcv_vd_sum(first);
    result[1] = mcv_vd_sum(second);
    result[2] = values ? -largest(-least) : mcv_vd_sum(squares);
    result[3] = largest(most);
}

const struct mcv_cubature_kernels MCV_KERNELS_NAME(mcv_cubature_kernels) = {unit,    map,   slope_at, fold,
                                                                            combine, weigh, sums};
