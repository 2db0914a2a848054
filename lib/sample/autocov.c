#include "sample/autocov.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "sample/linear_kernel.h"

/* Chains that mix well need few lags, each a dot product. Beyond this many, a Fourier transform gives them all. */
enum { DIRECT_LAGS = 512 };

struct chains {
    const double *centred;
    const struct mcv_span *spans;
    size_t span_count, total, longest;
    double within, overall; /* variances */
    double *products;       /* at every lag, once transformed */
};

static struct chains centre(double *draws, const struct mcv_span *spans, size_t span_count)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    struct chains chains = {draws, spans, span_count};
    double squares = 0, between = 0, grand_mean = 0;
    for (const struct mcv_span *span = spans; span < spans + span_count; span++) {
        double *x = draws + span->first, origin = *x, sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < span->length; i++)
            sum += x[i] - origin;
        double mean = origin + sum / span->length, change = mean - grand_mean;
#pragma omp simd
        for (size_t i = 0; i < span->length; i++)
            x[i] -= mean;
        squares += linear->dot(x, x, span->length);
        chains.total += span->length;
        chains.longest = MCV_MAX(chains.longest, span->length);
        grand_mean += change * ((double)span->length / chains.total);
        between += span->length * change * (mean - grand_mean);
    }
    chains.within = squares / (chains.total - span_count);
    chains.overall = (squares + (span_count > 1 ? between * span_count / (span_count - 1) : 0)) / chains.total;
    return chains;
}

double mcv_chains_rhat(double *draws, const struct mcv_span *spans, size_t span_count)
{
    struct chains chains = centre(draws, spans, span_count);
    return sqrt(chains.overall / chains.within);
}

/* The Fourier transform in place, for a size that is a power of 2. `roots` holds size / 2 roots of unity. */
static void transform(double complex *x, size_t size, const double complex *roots)
{
    for (size_t i = 1, j = 0; i < size; i++) {
        size_t bit = size / 2;
        for (; j & bit; bit /= 2)
            j ^= bit;
        j ^= bit;
        if (i < j) {
            double complex held = x[i];
            x[i] = x[j];
            x[j] = held;
        }
    }
    for (size_t half = 1; half < size; half *= 2)
        for (size_t start = 0, step = size / 2 / half; start < size; start += 2 * half)
            for (size_t k = 0; k < half; k++) {
                double complex turned = x[start + half + k] * roots[k * step];
                x[start + half + k] = x[start + k] - turned;
                x[start + k] += turned;
            }
}

static int add_all_products(struct chains *chains, const struct mcv_span *span, struct mcv_error *err)
{
    size_t size = 2;
    while (size < 2 * span->length)
        size *= 2;
    double complex *x = mcv_alloc(size + size / 2, sizeof *x, err);
    if (!x)
        return -1;
    double complex *roots = x + size;
    for (size_t k = 0; k < size / 2; k++)
        roots[k] = cexp(2 * M_PI * I * k / size);
    for (size_t i = 0; i < span->length; i++)
        x[i] = chains->centred[span->first + i];
    transform(x, size, roots);
    for (size_t i = 0; i < size; i++)
        x[i] *= conj(x[i]);
    transform(x, size, roots);
    for (size_t lag = 0; lag < span->length; lag++)
        chains->products[lag] += creal(x[lag]) / size;
    free(x);
    return 0;
}

static int transform_chains(struct chains *chains, struct mcv_error *err)
{
    if (!(chains->products = mcv_alloc(chains->longest, sizeof(double), err)))
        return -1;
    for (size_t i = 0; i < chains->span_count; i++)
        if (add_all_products(chains, &chains->spans[i], err))
            return -1;
    return 0;
}

static double correlation(const struct chains *chains, size_t lag)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    double sum = chains->products ? chains->products[lag] : 0;
    for (size_t i = 0; i < chains->span_count && !chains->products; i++) {
        const double *x = chains->centred + chains->spans[i].first;
        if (lag < chains->spans[i].length)
            sum += linear->dot(x, x + lag, chains->spans[i].length - lag);
    }
    return 1 - (chains->within - sum / chains->total) / chains->overall;
}

int mcv_chains_mixing(double *draws, const struct mcv_span *spans, size_t span_count, struct mcv_mixing *mixing,
                      struct mcv_error *err)
{
    struct chains chains = centre(draws, spans, span_count);
    *mixing = (struct mcv_mixing){NAN, sqrt(chains.overall / chains.within)};
    if (!(chains.overall > 0 && chains.overall < INFINITY))
        return 0;
    double even = 1, pair = even + correlation(&chains, 1), least = INFINITY, time = -1;
    int result = 0;
    for (size_t lag = 2; pair > 0 && lag + 2 < chains.longest; lag += 2) {
        least = fmin(least, pair);
        time += 2 * least;
        if (lag == DIRECT_LAGS && (result = transform_chains(&chains, err)))
            break;
        even = correlation(&chains, lag);
        pair = even + correlation(&chains, lag + 1);
    }
    free(chains.products);
    time += pair < 0 ? fmax(even, 0) : even;
    mixing->effective_size = chains.total / fmax(time, 1 / log10((double)chains.total));
    return result;
}
