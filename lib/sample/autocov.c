#include "sample/autocov.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "sample/autocov_kernel.h"
#include "sample/linear_kernel.h"

/* Chains that mix well need few lags, which are summed directly. Beyond this many, a Fourier transform gives them all.
 */
enum { DIRECT_LAGS = 1024 };

struct chains {
    const double *centred;
    const struct mcv_span *spans;
    size_t span_count, total, longest;
    double within, overall; /* variances */
    size_t known;           /* the lags whose products have been summed */
    double *products;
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

static size_t power_of_two(size_t least)
{
    size_t size = 1;
    while (size < least)
        size *= 2;
    return size;
}

static void pad(double *to, size_t size, const struct chains *chains, const struct mcv_span *span)
{
    memset(to, 0, size * sizeof *to);
    if (span < chains->spans + chains->span_count)
        memcpy(to, chains->centred + span->first, span->length * sizeof *to);
}

/* Returns the products at every lag, for the caller to free. */
static double *transform_chains(const struct chains *chains, struct mcv_error *err)
{
    size_t most = power_of_two(chains->longest);
    double *products = mcv_alloc(9 * most, sizeof *products, err);
    if (!products)
        return NULL;
    double *a = products + most, *b = a + 2 * most, *cosines = b + 2 * most, *sines = cosines + 2 * most;
    for (size_t k = 0; k < most; k++)
        sincos(M_PI * (double)k / (double)most, &sines[most + k], &cosines[most + k]);
    for (size_t k = most - 1; k > 0; k--)
        sines[k] = sines[2 * k], cosines[k] = cosines[2 * k];
    for (size_t i = 0; i < chains->span_count; i += 2) {
        const struct mcv_span *span = &chains->spans[i];
        size_t size = power_of_two(MCV_MAX(span->length, i + 1 < chains->span_count ? span[1].length : 0));
        pad(a, 2 * size, chains, span);
        pad(b, 2 * size, chains, span + 1);
        MCV_KERNELS(mcv_autocov_kernels)->all_lags(a, b, size, cosines, sines);
        MCV_KERNELS(mcv_linear_kernels)->add_scaled(products, 0.5 / (double)size, a, size);
    }
    return products;
}

/* Lags are asked for in order. */
static double correlation(struct chains *chains, size_t lag)
{
    if (lag == chains->known) {
        chains->known = MCV_MIN(lag + mcv_round_up(lag / 4 + 1, MCV_LAG_GROUP), DIRECT_LAGS);
        for (const struct mcv_span *span = chains->spans; span < chains->spans + chains->span_count; span++)
            MCV_KERNELS(mcv_autocov_kernels)
                ->add_lags(chains->products, chains->centred + span->first, span->length, lag, chains->known);
    }
    return 1 - (chains->within - chains->products[lag] / chains->total) / chains->overall;
}

int mcv_chains_mixing(double *draws, const struct mcv_span *spans, size_t span_count, struct mcv_mixing *mixing,
                      struct mcv_error *err)
{
    struct chains chains = centre(draws, spans, span_count);
    *mixing = (struct mcv_mixing){NAN, sqrt(chains.overall / chains.within)};
    if (!(chains.overall > 0 && chains.overall < INFINITY))
        return 0;
    double direct[DIRECT_LAGS] = {0}, *transformed = NULL;
    chains.products = direct;
    correlation(&chains, 0);
    double even = 1, pair = even + correlation(&chains, 1), least = INFINITY, time = -1;
    for (size_t lag = 2; pair > 0 && lag + 2 < chains.longest; lag += 2) {
        least = fmin(least, pair);
        time += 2 * least;
        if (lag == DIRECT_LAGS) {
            if (!(chains.products = transformed = transform_chains(&chains, err)))
                return -1;
            chains.known = SIZE_MAX;
        }
        even = correlation(&chains, lag);
        pair = even + correlation(&chains, lag + 1);
    }
    free(transformed);
    time += pair < 0 ? fmax(even, 0) : even;
    mixing->effective_size = chains.total / fmax(time, 1 / log10((double)chains.total));
    return 0;
}
