#include "vision/net_product_kernel.h"

#include "base/simd.h"

/* Twelve sums, two vectors of b and one of a fit in sixteen registers. */
enum { MAX_ROWS = 6, MAX_VECTORS = 2 };

MCV_INLINE void multiply_block(const struct mcv_product *p, int row, int rows, int column, int vectors)
{
    const size_t columns = p->columns, a_row = p->a_row, a_step = p->a_step;
    mcv_vf sums[MAX_ROWS][MAX_VECTORS];
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
        for (int v = 0; v < vectors; v++)
            sums[i][v] =
                p->start ? mcv_vf_load(p->start + (row + i) * p->start_row + column + v * MCV_FLOATS) : (mcv_vf){0};

    const float *a = p->a + row * a_row, *b = p->b + column;
    for (int k = p->depth; k > 0; k--, a += a_step, b += columns)
#pragma GCC unroll 6
        for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
            for (int v = 0; v < vectors; v++)
                sums[i][v] += a[i * a_row] * mcv_vf_load(b + v * MCV_FLOATS);

    float *c = p->c + row * columns + column;
#pragma GCC unroll 6
    for (int i = 0; i < rows; i++)
#pragma GCC unroll 2
        for (int v = 0; v < vectors; v++)
            mcv_vf_store(c + i * columns + v * MCV_FLOATS,
                         p->rectify ? mcv_vf_max(sums[i][v], (mcv_vf){0}) : sums[i][v]);
}

MCV_INLINE void multiply_rows(const struct mcv_product *p, int row, int rows)
{
    int column = 0;
    for (; column + MAX_VECTORS * MCV_FLOATS <= p->columns; column += MAX_VECTORS * MCV_FLOATS)
        multiply_block(p, row, rows, column, MAX_VECTORS);
    if (MCV_FLOATS == 16 && column < p->columns)
        multiply_block(p, row, rows, column, 1);
}

static void multiply(const struct mcv_product *product)
{
    const struct mcv_product p = *product; /* a copy, which stores cannot alias */
    int row = 0;
    /* Eight rows go faster as 4 + 4 than as 6 + 2. */
    for (; p.rows - row >= MAX_ROWS && p.rows - row != 8; row += MAX_ROWS)
        multiply_rows(&p, row, MAX_ROWS);
    for (; p.rows - row >= 4; row += 4)
        multiply_rows(&p, row, 4);
    if (p.rows - row == 3)
        multiply_rows(&p, row, 3);
    else
        for (; row < p.rows; row++)
            multiply_rows(&p, row, 1);
}

const struct mcv_product_kernels MCV_KERNELS_NAME(mcv_product_kernels) = {multiply};
