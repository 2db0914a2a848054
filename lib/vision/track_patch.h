/* A rectangle of a frame, resampled and described cell by cell: what the tracker sees. */
#pragma once
#include "image/image.h"

enum {
    MCV_CELL_SIDE = 4,      /* in resampled pixels */
    MCV_CELL_CHANNELS = 32, /* 18 signed and 9 unsigned directions of the gradient, its strength, and 4 of colour */
    MCV_COLOUR_LEVELS = 16,
    MCV_COLOUR_BINS = MCV_COLOUR_LEVELS * MCV_COLOUR_LEVELS * MCV_COLOUR_LEVELS,
};

/* By its centre, in pixels. The frame's top left corner is at 0, 0. */
struct mcv_box {
    double x, y, width, height;
};

struct mcv_grid {
    int columns, rows;
};

struct mcv_patch {
    struct mcv_box box;
    struct mcv_grid grid;
    int left, right, top, bottom; /* the cells inside the frame: left <= column < right */
    float *cells;                 /* [row][column][channel] */
    uint16_t *colours;            /* the bin of each pixel, [row][column][pixel of the cell] */
    struct mcv_patch_space *space;
};

/* For grids up to `largest`. Release it also after a failure. */
int mcv_patch_init(struct mcv_patch *patch, struct mcv_grid largest, struct mcv_error *err) MCV_MUST_USE;
void mcv_patch_release(struct mcv_patch *patch);

/* The frame has 8-bit samples and no palette. The box may reach outside it. */
int mcv_patch_cut(struct mcv_patch *patch, const struct mcv_image *frame, struct mcv_box box, struct mcv_grid grid,
                  struct mcv_error *err) MCV_MUST_USE;
/* The mean of the cells inside the frame. */
void mcv_patch_mean(const struct mcv_patch *patch, float mean[MCV_CELL_CHANNELS]);
/* Subtracts `mean`, and clears the cells outside the frame, which say nothing either way. */
void mcv_patch_centre(struct mcv_patch *patch, const float mean[MCV_CELL_CHANNELS]);
