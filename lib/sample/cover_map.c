/* Drawing points from a cover, and the density of its patches at them. */
#include <math.h>
#include <string.h>

#include "sample/cover.h"
#include "sample/linear_kernel.h"

/* So many slopes can be multiplied without leaving the range of doubles. */
enum { FOLD_EVERY = 12 };

static void fill(double *to, double value, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        to[k] = value;
}

static void add_squares(double *restrict sums, const double *restrict values, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        sums[k] += values[k] * values[k];
}

/* A shell grows as the radius to the power size - 1. Changes `radii`. */
static void add_shells(double *radii, size_t size, double *logs, size_t count)
{
    MCV_KERNELS(mcv_cubature_kernels)->fold(radii, (double)size - 1, logs, count);
}

void mcv_patch_log_spacing(const struct mcv_patch *patch, size_t size, const struct mcv_block *block, double *logs)
{
    const struct mcv_cubature_kernels *kernels = MCV_KERNELS(mcv_cubature_kernels);
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    size_t count = block->count;
    double *radii = block->scratch + 2 * block->lanes;
    fill(block->jacobian, 1, count);
    fill(logs, patch->log_scale, count);
    fill(radii, 0, count);
    for (size_t i = 0; i < size; i++) {
        const double *along = block->x + i * block->lanes;
        if (patch->kind != MCV_UPRIGHT) {
            const double *row = patch->inverse + i * size;
            fill(block->scratch, -linear->dot(row, patch->origin, size), count);
            for (size_t j = 0; j < size; j++)
                linear->add_scaled(block->scratch, row[j], block->x + j * block->lanes, count);
            along = block->scratch;
        }
        if (patch->kind == MCV_ROUND) {
            add_squares(radii, along, count);
            continue;
        }
        kernels->slope_at(&patch->axes[i], along, block->jacobian, count);
        if (i % FOLD_EVERY == FOLD_EVERY - 1)
            kernels->fold(block->jacobian, 1, logs, count);
    }
    if (patch->kind == MCV_ROUND) {
#pragma omp simd
        for (size_t k = 0; k < count; k++)
            radii[k] = sqrt(radii[k]);
        kernels->slope_at(patch->axes, radii, block->jacobian, count);
        add_shells(radii, size, logs, count);
    }
    kernels->fold(block->jacobian, 1, logs, count);
}

static void draw_round(const struct mcv_patch *patch, size_t size, const double *u, struct mcv_rng *rng,
                       const struct mcv_block *block)
{
    size_t count = block->count;
    double *radii = block->scratch + size * block->lanes, *stretch = radii + block->lanes;
    MCV_KERNELS(mcv_cubature_kernels)->map(patch->axes, u, radii, block->jacobian, count);
    fill(stretch, 0, count);
    for (size_t i = 0; i < size; i++) {
        mcv_rng_fill_normal(rng, block->scratch + i * block->lanes, count);
        add_squares(stretch, block->scratch + i * block->lanes, count);
    }
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        stretch[k] = radii[k] / sqrt(stretch[k]);
    for (size_t i = 0; i < size; i++) {
#pragma omp simd
        for (size_t k = 0; k < count; k++)
            block->scratch[i * block->lanes + k] *= stretch[k];
    }
    add_shells(radii, size, block->log_jacobian, count);
}

/* Even shares of a stick, broken so, are even over the simplex. */
static void share_out(size_t size, const struct mcv_block *block)
{
    double *sums = block->scratch, *copy = block->scratch + size * block->lanes;
    for (size_t k = 0; k < block->count; k++)
        copy[k] = sums[k] = MCV_MAX(sums[k], 0);
    add_shells(copy, size, block->log_jacobian, block->count);
    for (size_t i = 1; i < size; i++)
        MCV_KERNELS(mcv_cubature_kernels)
            ->break_off(block->scratch + i * block->lanes, sums, 1 / (double)(size - i), block->count);
}

static void turn_points(const struct mcv_cover *cover, const struct mcv_patch *patch, const struct mcv_block *block)
{
    size_t size = cover->region.size;
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    for (size_t i = 0; i < size; i++) {
        double *x = block->x + i * block->lanes, low = cover->region.low[i], high = cover->region.high[i];
        fill(x, patch->origin[i], block->count);
        for (size_t j = 0; j < size; j++)
            if (patch->matrix[i * size + j] != 0)
                linear->add_scaled(x, patch->matrix[i * size + j], block->scratch + j * block->lanes, block->count);
        if (isfinite(low) || isfinite(high))
            MCV_KERNELS(mcv_cubature_kernels)
                ->confine(x, low, high, mcv_region_inside(&cover->region, i), block->log_jacobian, block->count);
    }
}

void mcv_cover_map(const struct mcv_cover *cover, size_t which, const double *u, struct mcv_rng *rng,
                   const struct mcv_block *block)
{
    const struct mcv_cubature_kernels *kernels = MCV_KERNELS(mcv_cubature_kernels);
    const struct mcv_patch *patch = &cover->patches[which];
    size_t size = cover->region.size, count = block->count;
    double log_shares = cover->count > 1 ? log(mcv_cover_shares(cover)) : 0;
    fill(block->jacobian, 1, count);
    fill(block->log_jacobian, patch->log_scale + log_shares + patch->halvings * M_LN2, count);
    if (patch->kind == MCV_ROUND)
        draw_round(patch, size, u, rng, block);
    for (size_t i = 0; i < size && patch->kind != MCV_ROUND; i++) {
        double *to = (patch->kind == MCV_UPRIGHT ? block->x : block->scratch) + i * block->lanes;
        kernels->map(&patch->axes[i], u + i * block->lanes, to, block->jacobian, count);
        if (i % FOLD_EVERY == FOLD_EVERY - 1)
            kernels->fold(block->jacobian, 1, block->log_jacobian, count);
    }
    if (cover->count > 1)
        kernels->fold(block->jacobian, 1, block->log_jacobian, count);
    if (patch->kind == MCV_CONE)
        share_out(size, block);
    if (patch->kind != MCV_UPRIGHT)
        turn_points(cover, patch, block);
    if (cover->count == 1)
        return;
    double *other = block->scratch + block->lanes,
           *all = memcpy(other + 2 * block->lanes, block->log_jacobian, count * sizeof *all);
    for (size_t c = 0; c < cover->count; c++) {
        if (c == which)
            continue;
        struct mcv_patch weighted = cover->patches[c];
        weighted.log_scale += log_shares + weighted.halvings * M_LN2;
        mcv_patch_log_spacing(&weighted, size, block, other);
        kernels->combine(all, other, count);
    }
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        block->log_jacobian[k] = 2 * all[k] - block->log_jacobian[k];
}
