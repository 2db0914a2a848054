#include "base/random.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include <Random123/threefry.h>

#include "base/memory.h"
#include "base/random_kernel.h"

void mcv_rng_init(struct mcv_rng *rng, uint64_t seed, uint64_t purpose, uint64_t i, uint64_t j)
{
    threefry4x64_key_t key = {{seed, purpose}};
    for (uint64_t lane = 0; lane < MCV_RNG_LANES; lane++) {
        threefry4x64_ctr_t words = threefry4x64_R(13, (threefry4x64_ctr_t){{lane, i, j}}, key);
        for (int k = 0; k < 4; k++)
            rng->state[k][lane] = words.v[k];
    }
    rng->left = 0;
}

static void fill(struct mcv_rng *rng, void (*kernel)(struct mcv_rng *, void *, size_t), void *to, size_t count)
{
    size_t rest = count % MCV_RNG_LANES;
    uint64_t last[MCV_RNG_LANES];
    kernel(rng, to, count - rest);
    if (rest) {
        kernel(rng, last, MCV_RNG_LANES);
        memcpy((char *)to + (count - rest) * sizeof *last, last, rest * sizeof *last);
    }
}

void mcv_rng_fill_bits(struct mcv_rng *rng, uint64_t *to, size_t count)
{
    fill(rng, MCV_KERNELS(mcv_random_kernels)->bits, to, count);
}

void mcv_rng_fill_uniform(struct mcv_rng *rng, double *to, size_t count)
{
    fill(rng, MCV_KERNELS(mcv_random_kernels)->uniform, to, count);
}

/* Marsaglia and Tsang's ziggurat (2000): layers of equal area under exp(-x^2 / 2). Layer k is widths[k] wide and
 * reaches from heights[k] to heights[k + 1]. Layer 0 includes the tail, whose start makes the top layer end at 1. */
static const double tail_start = 3.8520461503683916;
static double widths[MCV_ZIGGURAT_LAYERS + 1], heights[MCV_ZIGGURAT_LAYERS + 1];
static pthread_once_t ziggurat_built = PTHREAD_ONCE_INIT;

static void build_ziggurat(void)
{
    widths[1] = tail_start;
    heights[1] = exp(-tail_start * tail_start / 2);
    double area = tail_start * heights[1] + sqrt(M_PI / 2) * erfc(tail_start / M_SQRT2);
    widths[0] = area / heights[1];
    for (int k = 2; k < MCV_ZIGGURAT_LAYERS; k++) {
        heights[k] = heights[k - 1] + area / widths[k - 1];
        widths[k] = sqrt(-2 * log(heights[k]));
    }
    heights[MCV_ZIGGURAT_LAYERS] = 1;
}

/* For an x beyond the part of its layer that lies wholly under the curve. Returns false to reject it. */
static bool settle(struct mcv_rng *rng, size_t layer, double *x)
{
    if (layer != 0)
        return heights[layer] + mcv_rng_uniform(rng) * (heights[layer + 1] - heights[layer]) < exp(-*x * *x / 2);
    double excess;
    do
        excess = -log(mcv_rng_uniform(rng)) / tail_start;
    while (-2 * log(mcv_rng_uniform(rng)) < excess * excess);
    *x = copysign(tail_start + excess, *x);
    return true;
}

double mcv_rng_normal(struct mcv_rng *rng)
{
    pthread_once(&ziggurat_built, build_ziggurat);
    for (;;) {
        uint64_t bits = mcv_rng_bits(rng);
        size_t layer = bits % MCV_ZIGGURAT_LAYERS;
        double x = (((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-51 - 1) * widths[layer];
        if (fabs(x) < widths[layer + 1] || settle(rng, layer, &x))
            return x;
    }
}

void mcv_rng_fill_normal(struct mcv_rng *rng, double *to, size_t count)
{
    enum { BATCH = 512 };
    const struct mcv_random_kernels *kernels = MCV_KERNELS(mcv_random_kernels);
    pthread_once(&ziggurat_built, build_ziggurat);
    while (count >= MCV_RNG_LANES) {
        uint64_t bits[BATCH];
        uint16_t misses[BATCH];
        size_t size = MCV_MIN(count - count % MCV_RNG_LANES, BATCH);
        kernels->bits(rng, bits, size);
        size_t missed = kernels->ziggurat(widths, bits, to, size, misses);
        for (size_t k = 0; k < missed; k++)
            if (!settle(rng, bits[misses[k]] % MCV_ZIGGURAT_LAYERS, &to[misses[k]]))
                to[misses[k]] = mcv_rng_normal(rng);
        to += size;
        count -= size;
    }
    for (size_t i = 0; i < count; i++)
        to[i] = mcv_rng_normal(rng);
}
