/* Sobol points, scrambled by a random triangular matrix and a digital shift (Matousek 1998). */
#pragma once
#include "base/random.h"

enum { MCV_SOBOL_DIMENSIONS = 160, MCV_SOBOL_BITS = 48 };

/* Each row is a primitive polynomial, then its first direction numbers. */
extern const uint16_t mcv_sobol_table[MCV_SOBOL_DIMENSIONS - 1][11];

/* One coordinate of the sequence, as fractions of 2^64. */
struct mcv_sobol_axis {
    uint64_t directions[MCV_SOBOL_BITS];
    uint64_t shift;
};

/* Ready for indices below `end`. It takes the same numbers from `rng` whatever that is. */
void mcv_sobol_scramble(struct mcv_sobol_axis *axis, size_t dimension, uint64_t end, struct mcv_rng *rng);

/* Without the shift. */
static inline uint64_t mcv_sobol_digits(const struct mcv_sobol_axis *axis, uint64_t index)
{
    uint64_t digits = 0;
    for (; index; index &= index - 1)
        digits ^= axis->directions[__builtin_ctzll(index)];
    return digits;
}

/* The digits of the first `count` points, a power of two. */
void mcv_sobol_first(const struct mcv_sobol_axis *axis, uint64_t *digits, size_t count);
