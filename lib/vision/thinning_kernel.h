/* The inner loops that make ridges thin. They work in whole vectors, past the end of a row. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

struct mcv_thinning_kernels {
    /* Fills `count` words with a bit for each grade: whether it is above `least`. */
    void (*above)(uint64_t *words, const uint8_t *grades, size_t count, uint8_t least);
    /* Marks the pixels of a skeleton's row that pass 0 or 1 removes, and returns whether there are any. */
    bool (*doom)(uint64_t *doomed, const uint64_t *row, ptrdiff_t pitch, int pass);
    /* Writes a row of `light` where it is a crest, and -1 elsewhere. `broad` is more blurred, and gives the direction.
     * Both need a border of 2. */
    void (*crests)(float *to, const float *light, const float *broad, ptrdiff_t pitch, int width, bool as_published);
};

MCV_KERNELS_DECLARE(struct mcv_thinning_kernels, mcv_thinning_kernels);
