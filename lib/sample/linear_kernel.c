#include "sample/linear_kernel.h"

#include "base/simd.h"

enum { W = MCV_DOUBLES, TILE_ROWS = 4, TILE_VECTORS = 3 };

/* A strip of B, `vectors` wide, is copied together and then meets every row of A. */
MCV_INLINE void add_strip(double *c, const double *a, const double *b, size_t rows, size_t depth, size_t stride,
                          int vectors)
{
    mcv_vd strip[MCV_PRODUCT_DEPTH][TILE_VECTORS];
    for (size_t k = 0; k < depth; k++)
        for (int v = 0; v < vectors; v++)
            strip[k][v] = mcv_vd_load(b + k * stride + v * W);
    for (size_t row = 0; row < rows; row += TILE_ROWS, a += TILE_ROWS * stride, c += TILE_ROWS * stride) {
        mcv_vd sums[TILE_ROWS][TILE_VECTORS] = {0};
        for (int r = 0; r < TILE_ROWS; r++)
            __builtin_prefetch(c + r * stride + (vectors - 1) * W);
        for (size_t k = 0; k < depth; k++)
            for (int r = 0; r < TILE_ROWS; r++)
                for (int v = 0; v < vectors; v++)
                    sums[r][v] += a[r * stride + k] * strip[k][v];
        for (int r = 0; r < TILE_ROWS; r++)
            for (int v = 0; v < vectors; v++)
                mcv_vd_store(c + r * stride + v * W, mcv_vd_load(c + r * stride + v * W) + sums[r][v]);
    }
}

static void add_product(double *c, const double *a, const double *b, size_t rows, size_t depth, size_t columns,
                        size_t stride)
{
    size_t column = 0;
    for (; column + TILE_VECTORS * W <= columns; column += TILE_VECTORS * W)
        add_strip(c + column, a, b + column, rows, depth, stride, TILE_VECTORS);
    for (; column < columns; column += W)
        add_strip(c + column, a, b + column, rows, depth, stride, 1);
}

static double rotate_apart(double *restrict a, double *restrict b, size_t count)
{
    double aa = 0, bb = 0, ab = 0;
#pragma omp simd reduction(+ : aa, bb, ab)
    for (size_t i = 0; i < count; i++) {
        aa += a[i] * a[i];
        bb += b[i] * b[i];
        ab += a[i] * b[i];
    }
    if (!(ab * ab > 1e-20 * aa * bb))
        return 0;
    double half = (bb - aa) / 2, tangent = ab / (half + copysign(sqrt(half * half + ab * ab), half));
    double cosine = 1 / sqrt(1 + tangent * tangent), sine = cosine * tangent;
    for (size_t i = 0; i < count; i++) {
        double turned = cosine * a[i] - sine * b[i];
        b[i] = sine * a[i] + cosine * b[i];
        a[i] = turned;
    }
    return ab * ab / (aa * bb);
}

const struct mcv_linear_kernels MCV_KERNELS_NAME(mcv_linear_kernels) = {mcv_vd_dot, mcv_vd_add_scaled, add_product,
                                                                        rotate_apart};
