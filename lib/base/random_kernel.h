/* The inner loops of random.c. */
#pragma once
#include "base/isa.h"
#include "base/random.h"

enum { MCV_ZIGGURAT_LAYERS = 512 };

struct mcv_random_kernels {
    /* `count` is a multiple of MCV_RNG_LANES. */
    void (*bits)(struct mcv_rng *rng, void *to, size_t count);
    void (*uniform)(struct mcv_rng *rng, void *to, size_t count);
    /* The quick part of the ziggurat: x from the bits, and in `misses` the positions that need the slow part.
     * Returns how many those are. */
    size_t (*ziggurat)(const double *widths, const uint64_t *bits, double *x, size_t count, uint16_t *misses);
};

MCV_KERNELS_DECLARE(struct mcv_random_kernels, mcv_random_kernels);
