#include "vision/track_patch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/track_patch_kernel.h"

int mcv_patch_init(struct mcv_patch *patch, struct mcv_grid largest, struct mcv_error *err)
{
    size_t cells = (size_t)largest.columns * largest.rows, ringed = (size_t)(largest.columns + 2) * (largest.rows + 4);
    *patch = (struct mcv_patch){0};
    struct mcv_patch_space *space = patch->space = mcv_alloc(1, sizeof *space, err);
    if (!space)
        return -1;
    space->stride = mcv_round_up(mcv_patch_pixels(largest.columns), MCV_ALIGNMENT / sizeof(float));
    for (int c = 0; c < 3; c++)
        if (!(space->planes[c] = mcv_alloc(space->stride * mcv_patch_pixels(largest.rows), sizeof(float), err)))
            return -1;
    bool made = (patch->cells = mcv_alloc(cells * MCV_CELL_CHANNELS, sizeof(float), err)) &&
                (patch->colours = mcv_alloc(cells * MCV_CELL_SIDE * MCV_CELL_SIDE, sizeof(uint16_t), err)) &&
                (space->directions = mcv_alloc(space->stride, sizeof(int), err)) &&
                (space->strengths = mcv_alloc(2 * space->stride, sizeof(float), err)) &&
                (space->votes = mcv_alloc(space->stride * MCV_VOTE_SIZE, sizeof(float), err)) &&
                (space->histograms = mcv_alloc(ringed * MCV_CELL_CHANNELS, sizeof(float), err)) &&
                (space->energies = mcv_alloc(ringed, sizeof(float), err)) &&
                (space->scales = mcv_alloc(ringed, sizeof(float), err));
    return made ? 0 : -1;
}

void mcv_patch_release(struct mcv_patch *patch)
{
    struct mcv_patch_space *space = patch->space;
    if (!space)
        return;
    void *blocks[] = {space->across.items, space->down.items, space->sums,       space->line,
                      space->planes[0],    space->planes[1],  space->planes[2],  space->directions,
                      space->strengths,    space->votes,      space->histograms, space->energies,
                      space->scales,       patch->cells,      patch->colours,    space};
    for (size_t i = 0; i < MCV_COUNT(blocks); i++)
        free(blocks[i]);
    patch->space = NULL;
}

static int clamp(double value, int least, int most)
{
    return value < least ? least : value > most ? most : (int)value;
}

/* Each new pixel is the mean over its own area, or over one of the frame's pixels if that is larger, which makes it
 * linear interpolation. The frame's border is repeated outwards. */
static int place_taps(struct mcv_taps *taps, double centre, double length, int cells, int limit, struct mcv_error *err)
{
    int pixels = mcv_patch_pixels(cells);
    double step = length / (cells * MCV_CELL_SIDE), width = MCV_MAX(step, 1);
    double origin = centre - step * (pixels - 1) / 2 - width / 2;
    taps->count = (int)ceil(width) + 1;
    taps->first = clamp(origin, 0, limit - 1);
    taps->last = clamp(origin + step * (pixels - 1) + taps->count, 0, limit - 1);
    if (MCV_RESERVE(taps->items, taps->capacity, (size_t)pixels * taps->count, err))
        return -1;
    struct mcv_tap *tap = taps->items;
    for (int i = 0; i < pixels; i++) {
        double start = origin + step * i, at = floor(start);
        for (int k = 0; k < taps->count; k++) {
            double covered = MCV_MIN(at + k + 1, start + width) - MCV_MAX(at + k, start);
            *tap++ = (struct mcv_tap){clamp(at + k, taps->first, taps->last) - taps->first,
                                      (float)(MCV_MAX(covered, 0) / width)};
        }
    }
    return 0;
}

/* The number of cells whose centres lie before `edge`. */
static int cells_before(double edge, double centre, double length, int cells)
{
    return clamp((edge - centre) / length * cells + cells / 2.0 + 0.5, 0, cells);
}

int mcv_patch_cut(struct mcv_patch *patch, const struct mcv_image *frame, struct mcv_box box, struct mcv_grid grid,
                  struct mcv_error *err)
{
    const struct mcv_patch_kernels *kernels = MCV_KERNELS(mcv_patch_kernels);
    struct mcv_patch_space *space = patch->space;
    if (place_taps(&space->across, box.x, box.width, grid.columns, frame->width, err) ||
        place_taps(&space->down, box.y, box.height, grid.rows, frame->height, err) ||
        MCV_RESERVE(space->sums, space->sums_capacity, mcv_image_row_bytes(frame), err) ||
        MCV_RESERVE(space->line, space->line_capacity, mcv_image_row_bytes(frame) + 1, err))
        return -1;
    patch->box = box;
    patch->grid = grid;
    patch->left = cells_before(0, box.x, box.width, grid.columns);
    patch->right = cells_before(frame->width, box.x, box.width, grid.columns);
    patch->top = cells_before(0, box.y, box.height, grid.rows);
    patch->bottom = cells_before(frame->height, box.y, box.height, grid.rows);
    kernels->resample(patch, frame);
    kernels->describe(patch);
    return 0;
}

void mcv_patch_mean(const struct mcv_patch *patch, float mean[MCV_CELL_CHANNELS])
{
    float sum[MCV_CELL_CHANNELS] = {0};
    for (int y = patch->top; y < patch->bottom; y++)
        for (int x = patch->left; x < patch->right; x++)
#pragma omp simd
            for (int c = 0; c < MCV_CELL_CHANNELS; c++)
                sum[c] += patch->cells[(y * patch->grid.columns + x) * MCV_CELL_CHANNELS + c];
    int count = MCV_MAX((patch->bottom - patch->top) * (patch->right - patch->left), 1);
    for (int c = 0; c < MCV_CELL_CHANNELS; c++)
        mean[c] = sum[c] / (float)count;
}

void mcv_patch_centre(struct mcv_patch *patch, const float mean[MCV_CELL_CHANNELS])
{
    float *cell = patch->cells;
    for (int y = 0; y < patch->grid.rows; y++) {
        for (int x = 0; x < patch->grid.columns; x++, cell += MCV_CELL_CHANNELS) {
            float inside = y >= patch->top && y < patch->bottom && x >= patch->left && x < patch->right;
#pragma omp simd
            for (int c = 0; c < MCV_CELL_CHANNELS; c++)
                cell[c] = (cell[c] - mean[c]) * inside;
        }
    }
}
