/* The inner loops of track_patch.c. */
#pragma once
#include "base/isa.h"
#include "vision/track_patch.h"

enum {
    /* Pixels around the cells: a ring of cells to normalise by, half a cell to pool over, and one for the gradient. */
    MCV_PATCH_BORDER = MCV_CELL_SIDE + MCV_CELL_SIDE / 2 + 1,
    MCV_DIRECTIONS = 18,
    MCV_VOTE_SIZE = 48, /* floats for the directions and their wrap-around, for two rows of cells */
};

static inline int mcv_patch_pixels(int cells)
{
    return cells * MCV_CELL_SIDE + 2 * MCV_PATCH_BORDER;
}

/* Along one axis, each resampled pixel is a weighted sum of `count` of the frame's. */
struct mcv_taps {
    int count, first, last; /* the frame's pixels from first to last are used */
    struct mcv_tap {
        int at; /* from `first` */
        float weight;
    } * items;
    size_t capacity;
};

struct mcv_patch_space {
    struct mcv_taps across, down;
    uint16_t *sums; /* one row of the frame, resampled downwards, */
    float *line;    /* and the same from 0 to 1 */
    size_t sums_capacity, line_capacity;
    size_t stride;
    float *planes[3];  /* red, green and blue, from 0 to 1 */
    int *directions;   /* of one row of pixels, */
    float *strengths;  /* and what each gives to that direction and the next */
    float *votes;      /* of a band of pixels between two rows of cells, for each column of pixels */
    float *histograms; /* of the cells and the ring around them */
    float *energies, *scales;
};

struct mcv_patch_kernels {
    void (*resample)(struct mcv_patch *patch, const struct mcv_image *frame);
    void (*describe)(struct mcv_patch *patch);
};

MCV_KERNELS_DECLARE(struct mcv_patch_kernels, mcv_patch_kernels);
