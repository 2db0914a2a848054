/* Random streams, named by a seed and three numbers, so that they follow the block of work and not the thread.
 * Threefry (Salmon et al. 2011) turns the name into the states of eight xoshiro256++ generators (Blackman and Vigna
 * 2021), which run side by side. A stream's bits are the same on every instruction set. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { MCV_RNG_LANES = 8, MCV_RNG_BUFFER = 32 };

struct mcv_rng {
    uint64_t state[4][MCV_RNG_LANES];
    uint64_t buffer[MCV_RNG_BUFFER]; /* for single draws */
    unsigned left;
};

/* Takes about 100 ns. By custom `purpose` tells apart the uses within one tool, and `i`, `j` are steps or blocks. */
void mcv_rng_init(struct mcv_rng *rng, uint64_t seed, uint64_t purpose, uint64_t i, uint64_t j);

/* Whole arrays, several times as fast as single draws. Uniforms lie strictly between 0 and 1. */
void mcv_rng_fill_bits(struct mcv_rng *rng, uint64_t *to, size_t count);
void mcv_rng_fill_uniform(struct mcv_rng *rng, double *to, size_t count);
void mcv_rng_fill_normal(struct mcv_rng *rng, double *to, size_t count);

static inline uint64_t mcv_rng_bits(struct mcv_rng *rng)
{
    if (!rng->left) {
        mcv_rng_fill_bits(rng, rng->buffer, MCV_RNG_BUFFER);
        rng->left = MCV_RNG_BUFFER;
    }
    return rng->buffer[--rng->left];
}

static inline double mcv_rng_uniform(struct mcv_rng *rng)
{
    return ((double)(int64_t)(mcv_rng_bits(rng) >> 12) + 0.5) * 0x1p-52;
}

/* From 0 to count - 1. The bias is below count / 2^64. */
static inline uint64_t mcv_rng_below(struct mcv_rng *rng, uint64_t count)
{
    return (uint64_t)((unsigned __int128)mcv_rng_bits(rng) * count >> 64);
}

double mcv_rng_normal(struct mcv_rng *rng);
