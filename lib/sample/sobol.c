#include "sample/sobol.h"

void mcv_sobol_scramble(struct mcv_sobol_axis *axis, size_t dimension, uint64_t end, struct mcv_rng *rng)
{
    uint64_t columns[MCV_SOBOL_BITS], numbers[MCV_SOBOL_BITS];
    mcv_rng_fill_bits(rng, columns, MCV_SOBOL_BITS);
    axis->shift = mcv_rng_bits(rng);
    const uint16_t *row = dimension ? mcv_sobol_table[dimension - 1] : NULL;
    int degree = row ? 31 - __builtin_clz(row[0]) : MCV_SOBOL_BITS;
    for (int k = 0; k < MCV_SOBOL_BITS && (end - 1) >> k; k++) {
        numbers[k] = !row ? 1 : k < degree ? row[1 + k] : numbers[k - degree];
        for (int j = 1; k >= degree && j <= degree; j++)
            numbers[k] ^= (uint64_t)(row[0] >> (degree - j) & 1) * numbers[k - j] << j;
        columns[k] = (columns[k] | UINT64_C(1) << 63) >> k;
        axis->directions[k] = 0;
        for (uint64_t left = numbers[k]; left; left &= left - 1)
            axis->directions[k] ^= columns[k - __builtin_ctzll(left)];
    }
}

void mcv_sobol_first(const struct mcv_sobol_axis *axis, uint64_t *digits, size_t count)
{
    digits[0] = 0;
    for (size_t k = 0, half = 1; half < count; k++, half *= 2) {
        uint64_t direction = axis->directions[k];
#pragma omp simd
        for (size_t i = 0; i < half; i++)
            digits[half + i] = digits[i] ^ direction;
    }
}
