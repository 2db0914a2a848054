/* Sorting numbers while remembering where each came from. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Fills `order` with the positions of the values from least to greatest. None may be NaN, and `count` is below 2^32.
 * `scratch` has room for 2 * count items. */
void mcv_sort_order(const double *values, size_t count, uint32_t *order, uint64_t *scratch);
