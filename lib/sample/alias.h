/* Drawing one of many items by weight in constant time: Walker's alias method. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct mcv_alias {
    double keep; /* the chance of staying here, and not going to `other` */
    size_t other;
};

/* Some weight must be positive. Release the result with free(). */
struct mcv_alias *mcv_alias_new(const double *weights, size_t count, struct mcv_error *err) MCV_MUST_USE;

/* The high bits pick a slot, and what is left of them tosses its coin. */
static inline size_t mcv_alias_pick(const struct mcv_alias *table, size_t count, uint64_t bits)
{
    unsigned __int128 product = (unsigned __int128)bits * count;
    size_t slot = (size_t)(product >> 64), other = table[slot].other;
    return (double)(int64_t)((uint64_t)product >> 11) * 0x1p-53 < table[slot].keep ? slot : other;
}
