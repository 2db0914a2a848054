/* Sorting numbers while remembering where each came from. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct mcv_ranked {
    double *values;
    uint32_t *origins;
};

/* Fills `sorted` with the values from least to greatest, and their positions. None may be NaN, and `count` is below
 * 2^32. `scratch` has as much room as `sorted`. */
void mcv_sort(const double *values, size_t count, struct mcv_ranked sorted, struct mcv_ranked scratch);
