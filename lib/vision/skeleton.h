/* Sets of pixels, a bit for each, and paring them down to lines one pixel wide (Guo and Hall, 1989). */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Bit i of a row's word w is the pixel at x = 64 w + i. Empty rows and words lie all around. */
struct mcv_skeleton {
    int height;
    ptrdiff_t pitch; /* in words */
    uint64_t *words, *doomed;
    uint8_t *stale; /* for each row: how many more passes must look at it */
    void *memory;
};

/* Starts with no pixels. */
int mcv_skeleton_start(struct mcv_skeleton *skeleton, int width, int height, struct mcv_error *err) MCV_MUST_USE;
void mcv_skeleton_release(struct mcv_skeleton *skeleton);

static inline size_t mcv_skeleton_size(const struct mcv_skeleton *skeleton)
{
    return (size_t)skeleton->pitch * skeleton->height;
}

/* The number of a pixel's bit, counted through all the words. */
static inline size_t mcv_skeleton_place(const struct mcv_skeleton *skeleton, int x, int y)
{
    return 64 * (size_t)skeleton->pitch * y + x;
}

static inline void mcv_set_bit(uint64_t *words, size_t place)
{
    words[place / 64] |= UINT64_C(1) << place % 64;
}

void mcv_skeleton_pare(struct mcv_skeleton *skeleton);
