#include "vision/track_colour.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { CELL_PIXELS = MCV_CELL_SIDE * MCV_CELL_SIDE };

static void blend(float *shares, const float *counts, float total, float rate)
{
    if (total == 0)
        return;
#pragma omp simd
    for (int bin = 0; bin < MCV_COLOUR_BINS; bin++) {
        float share = shares[bin] + rate * (counts[bin] / total - shares[bin]);
        shares[bin] = share > 1e-20F ? share : 0; /* subnormal numbers are slow */
    }
}

void mcv_colour_learn(struct mcv_colour_model *model, const struct mcv_patch *patch, struct mcv_grid object, float rate)
{
    const float rare = 3e-4F; /* a colour that has hardly been seen is taken for the surroundings' */
    float counts[2][MCV_COLOUR_BINS] = {0}, totals[2] = {0};
    int reach = (int)(0.8 * sqrt(object.columns * object.rows));
    for (int y = patch->top; y < patch->bottom; y++) {
        for (int x = patch->left; x < patch->right; x++) {
            int across = abs(x - patch->grid.columns / 2), down = abs(y - patch->grid.rows / 2);
            int beyond = MCV_MAX(across - object.columns / 2, down - object.rows / 2), outside = beyond > 0;
            /* The corners of a box are seldom the object's. */
            float u = 2.0F * across / object.columns, v = 2.0F * down / object.rows;
            float weight = outside ? 1 : 1 - u * u - v * v;
            if (beyond > reach || weight <= 0)
                continue;
            const uint16_t *colours = patch->colours + (y * patch->grid.columns + x) * CELL_PIXELS;
            for (int i = 0; i < CELL_PIXELS; i++)
                counts[outside][colours[i]] += weight;
            totals[outside] += weight * CELL_PIXELS;
        }
    }
    blend(model->object, counts[0], totals[0], rate);
    blend(model->surroundings, counts[1], totals[1], rate);
#pragma omp simd
    for (int bin = 0; bin < MCV_COLOUR_BINS; bin++)
        model->belonging[bin] = model->object[bin] / (model->object[bin] + model->surroundings[bin] + rare);
}

float mcv_colour_belonging(const struct mcv_colour_model *model, const struct mcv_patch *patch, int x, int y)
{
    if (y < patch->top || y >= patch->bottom || x < patch->left || x >= patch->right)
        return 0;
    const uint16_t *colours = patch->colours + (y * patch->grid.columns + x) * CELL_PIXELS;
    float sum = 0;
    for (int i = 0; i < CELL_PIXELS; i++)
        sum += model->belonging[colours[i]];
    return sum / CELL_PIXELS;
}

/* A summed-area table of the cells' belonging. */
static void sum_belonging(const struct mcv_colour_model *model, const struct mcv_patch *patch, float *sums)
{
    int stride = patch->grid.columns + 1;
    memset(sums, 0, stride * sizeof *sums);
    for (int y = 0; y < patch->grid.rows; y++, sums += stride) {
        float row = sums[stride] = 0;
        for (int x = 0; x < patch->grid.columns; x++) {
            row += mcv_colour_belonging(model, patch, x, y);
            sums[stride + x + 1] = sums[x + 1] + row;
        }
    }
}

void mcv_colour_score(const struct mcv_colour_model *model, const struct mcv_patch *patch, struct mcv_grid object,
                      float weight, float *sums, float *scores)
{
    sum_belonging(model, patch, sums);
    int stride = patch->grid.columns + 1, inside = (patch->right - patch->left) * (patch->bottom - patch->top);
    float usual = sums[(patch->grid.rows + 1) * stride - 1] / (float)MCV_MAX(inside, 1);
    for (int y = 0; y + object.rows <= patch->grid.rows; y++) {
        const float *top = sums + y * stride, *bottom = top + object.rows * stride;
        for (int x = 0; x + object.columns <= patch->grid.columns; x++) {
            float sum = bottom[x + object.columns] - bottom[x] - top[x + object.columns] + top[x];
            *scores++ += weight * (sum / (float)(object.columns * object.rows) - usual);
        }
    }
}
