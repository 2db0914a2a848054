#include "sample/cubature_kernel.h"

#include "base/simd.h"

MCV_INLINE mcv_vd fraction(const uint64_t *digits, uint64_t mask)
{
    mcv_vu64 bits;
    memcpy(&bits, digits, sizeof bits);
    return (mcv_vd)((bits ^ mask) >> 12 | UINT64_C(0x3ff0000000000000)) - (1 - 0x1p-53);
}

static void unit(const uint64_t *digits, uint64_t mask, double *u, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES)
        mcv_vd_store(u + i, fraction(digits + i, mask));
}

static void spread(const uint64_t *digits, uint64_t mask, double low, double high, double *x, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd v = low + (high - low) * fraction(digits + i, mask);
        mcv_vd_store(x + i, mcv_vd_select(v < high, v, mcv_vd_all(low)));
    }
}

static void break_off(double *pieces, double *sticks, double power, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd stick = mcv_vd_load(sticks + i), left = stick * mcv_vd_exp(power * mcv_vd_log(mcv_vd_load(pieces + i)));
        mcv_vd_store(pieces + i, stick - left);
        mcv_vd_store(sticks + i, left);
    }
}

static void confine(double *x, double low, double high, double inside, double *logs, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd v = mcv_vd_load(x + i);
        mcv_vd_mask outside = (v <= low) | (v >= high);
        mcv_vd_store(x + i, mcv_vd_select(outside, mcv_vd_all(inside), v));
        mcv_vd_store(logs + i, mcv_vd_select(outside, mcv_vd_all(-INFINITY), mcv_vd_load(logs + i)));
    }
}

enum { STRETCH = 64 };

/* The look-ups have a loop to themselves, so that those around it stay in vectors. */
static void through_knots(const struct mcv_axis *axis, const double *restrict u, double *restrict t,
                          double *restrict jacobian, size_t count)
{
    const double *knots = axis->knots, bins = (double)axis->bins;
    int32_t at[STRETCH] = {0};
    double ends[STRETCH][2];
    for (size_t k = 0; k < count; k++)
        at[k] = (int32_t)(u[k] * bins);
    for (size_t i = 0; i < count; i += 8)
        for (size_t k = i; k < i + 8; k++)
            memcpy(ends[k], knots + at[k], sizeof ends[k]);
    for (size_t k = 0; k < count; k++) {
        double width = ends[k][1] - ends[k][0];
        t[k] = ends[k][0] + (u[k] * bins - at[k]) * width;
        jacobian[k] *= width * bins;
    }
}

static void map(const struct mcv_axis *axis, const double *u, double *x, double *jacobian, size_t count)
{
    const double centre = axis->centre, scale = axis->scale;
    const double *t = u;
    if (axis->bins > 1 || axis->tailed) {
        for (size_t i = 0; i < count; i += STRETCH)
            through_knots(axis, u + i, x + i, jacobian + i, count - i < STRETCH ? count - i : STRETCH);
        t = x;
    }
    for (size_t i = 0; i < count && !axis->tailed; i += MCV_DOUBLES)
        mcv_vd_store(x + i, centre + scale * mcv_vd_load(t + i));
    for (size_t i = 0; i < count && axis->tailed; i += MCV_DOUBLES) {
        mcv_vd v = mcv_vd_load(t + i), stretch = 1 / ((1 - v) * (1 + v) + 0x1p-70);
        mcv_vd_store(x + i, centre + scale * v * stretch);
        mcv_vd_store(jacobian + i, mcv_vd_load(jacobian + i) * (1 + v * v) * stretch * stretch);
    }
}

/* The width of the bin that holds each t. The tails of other patches fall mostly in the end bins. */
static void find_widths(const struct mcv_axis *axis, const double *t, double *widths, size_t count)
{
    const double *knots = axis->knots, *last = knots + axis->bins - 1;
    size_t inner[STRETCH + 4] = {0}, found = 0;
    for (size_t k = 0; k < count; k++) {
        const double *end = t[k] < knots[1] ? knots : last;
        widths[k] = end[1] - end[0];
        inner[found] = k;
        found += (t[k] >= knots[1]) & (t[k] < *last);
    }
    for (size_t k = found; k < found + 4; k++)
        inner[k] = inner[0];
    for (const size_t *four = inner; four < inner + found; four += 4) {
        const double *bin[4] = {knots, knots, knots, knots};
        for (size_t step = axis->bins / 2; step; step /= 2)
            for (int k = 0; k < 4; k++)
                bin[k] += step & -(size_t)(bin[k][step] <= t[four[k]]);
        for (int k = 0; k < 4; k++)
            widths[four[k]] = bin[k][1] - bin[k][0];
    }
}

static void slope_at(const struct mcv_axis *axis, const double *x, double *jacobian, size_t count)
{
    const double centre = axis->centre, shrink = 1 / axis->scale, bins = (double)axis->bins;
    for (size_t i = 0; i < count; i += STRETCH, x += STRETCH, jacobian += STRETCH) {
        size_t size = count - i < STRETCH ? count - i : STRETCH;
        double t[STRETCH] = {0}, widths[STRETCH];
        for (size_t k = 0; k < size; k += MCV_DOUBLES) {
            mcv_vd z = (mcv_vd_load(x + k) - centre) * shrink;
            if (axis->tailed) {
                mcv_vd stretch = 0.5 + mcv_vd_sqrt(0.25 + z * z);
                mcv_vd_store(jacobian + k, mcv_vd_load(jacobian + k) * (stretch * stretch + z * z));
                z /= stretch;
            }
            mcv_vd_store(t + k, z);
        }
        find_widths(axis, t, widths, size);
        for (size_t k = 0; k < size; k++)
            jacobian[k] *= widths[k] * bins;
    }
}

static void fold(double *jacobian, double power, double *logs, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd_store(logs + i, mcv_vd_load(logs + i) + power * mcv_vd_log(mcv_vd_load(jacobian + i)));
        mcv_vd_store(jacobian + i, mcv_vd_all(1));
    }
}

static void combine(double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd x = mcv_vd_load(a + i), y = mcv_vd_load(b + i), gap = mcv_vd_min(mcv_vd_abs(x - y), mcv_vd_all(100));
        mcv_vd_store(a + i, mcv_vd_min(x, y) - 0.5 * mcv_vd_libm_log(1 + mcv_vd_libm_exp(-2 * gap)));
    }
}

static size_t add_logs(double *restrict logs, const double *log_densities, const double *factors, size_t count)
{
    size_t infinite = 0;
    for (size_t k = 0; k < count; k++) {
        logs[k] += log_densities[k];
        infinite += ((fabs(factors[k]) == INFINITY) & (log_densities[k] > -700)) |
                    ((log_densities[k] == INFINITY) & (factors[k] != 0));
    }
    return infinite;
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

static struct mcv_weighted_sums sums(const double *weights, const double *values, size_t count)
{
    mcv_vd total = {0}, size = {0}, squares = {0}, heaviest = {0}, least = mcv_vd_all(INFINITY), most = -least;
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd w = mcv_vd_load(weights + i), term = w, v = w;
        if (values) {
            v = mcv_vd_select(w != 0.0, mcv_vd_load(values + i), mcv_vd_all(0));
            least = mcv_vd_select(w != 0.0, mcv_vd_min(v, least), least);
            most = mcv_vd_select(w != 0.0, mcv_vd_max(v, most), most);
            term *= v;
        }
        heaviest = mcv_vd_max(mcv_vd_abs(term), heaviest);
        total += term;
        size += mcv_vd_abs(term);
        squares += mcv_vd_abs(term * v);
    }
    return (struct mcv_weighted_sums){mcv_vd_sum(total), mcv_vd_sum(size), mcv_vd_sum(squares),
                                      -largest(-least),  largest(most),    largest(heaviest)};
}

const struct mcv_cubature_kernels MCV_KERNELS_NAME(mcv_cubature_kernels) = {
    unit, spread, break_off, confine, map, slope_at, fold, combine, add_logs, weigh, sums};
