#include "base/random_kernel.h"

#include "base/simd.h"

enum { PARTS = MCV_RNG_LANES / MCV_DOUBLES };

MCV_INLINE mcv_vu64 rotate(mcv_vu64 x, int by)
{
    return x << by | x >> (64 - by);
}

/* The top 52 bits, as a number from 1 to 2. */
MCV_INLINE mcv_vd one_to_two(mcv_vu64 bits)
{
    return (mcv_vd)(bits >> 12 | UINT64_C(0x3ff0000000000000));
}

MCV_INLINE void generate(struct mcv_rng *rng, char *to, size_t count, bool as_uniform)
{
    mcv_vu64 s[4][PARTS];
    memcpy(s, rng->state, sizeof s);
    for (size_t i = 0; i < count; i += MCV_RNG_LANES) {
        for (int p = 0; p < PARTS; p++, to += MCV_VECTOR_BYTES) {
            mcv_vu64 result = rotate(s[0][p] + s[3][p], 23) + s[0][p], shifted = s[1][p] << 17;
            s[2][p] ^= s[0][p];
            s[3][p] ^= s[1][p];
            s[1][p] ^= s[2][p];
            s[0][p] ^= s[3][p];
            s[2][p] ^= shifted;
            s[3][p] = rotate(s[3][p], 45);
            if (as_uniform)
                result = (mcv_vu64)(one_to_two(result) - (1 - 0x1p-53));
            memcpy(to, &result, sizeof result);
        }
    }
    memcpy(rng->state, s, sizeof s);
}

static void bits(struct mcv_rng *rng, void *to, size_t count)
{
    generate(rng, to, count, false);
}

static void uniform(struct mcv_rng *rng, void *to, size_t count)
{
    generate(rng, to, count, true);
}

static size_t ziggurat(const double *widths, const uint64_t *random, double *x, size_t count, uint16_t *misses)
{
    size_t missed = 0;
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vu64 word;
        mcv_vd outer = {0}, inner = {0};
        memcpy(&word, random + i, sizeof word);
        for (int lane = 0; lane < MCV_DOUBLES; lane++) {
            const double *layer = widths + random[i + lane] % MCV_ZIGGURAT_LAYERS;
            outer[lane] = layer[0];
            inner[lane] = layer[1];
        }
        mcv_vd draw = (2 * one_to_two(word) - 3 + 0x1p-52) * outer;
        mcv_vd_store(x + i, draw);
        mcv_vd_mask outside = mcv_vd_abs(draw) >= inner;
        if (__builtin_expect(mcv_vd_any(outside), 0)) {
            for (int lane = 0; lane < MCV_DOUBLES; lane++) {
                misses[missed] = (uint16_t)(i + lane);
                missed += outside[lane] & 1;
            }
        }
    }
    return missed;
}

const struct mcv_random_kernels MCV_KERNELS_NAME(mcv_random_kernels) = {bits, uniform, ziggurat};
