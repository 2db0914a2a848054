/* Newton and Schulz's iteration needs only products (Higham 2008). */
#include "vision/net_matrix.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "vision/net_product_kernel.h"

/* c = a b, where a is rows x depth and b is depth x columns. */
static void multiply(const float *a, const float *b, int rows, int depth, int columns, float *c)
{
    struct mcv_product product = {rows, depth, columns, a, .a_row = depth, .a_step = 1, .b = b, .c = c};
    MCV_KERNELS(mcv_product_kernels)->multiply(&product);
}

/* Adds x'x to the n x n matrix `sum`. */
static void add_gram(const float *x, int rows, int n, float *sum)
{
    enum { CHUNK = 64 }; /* rows that stay in the cache together */
    struct mcv_product product = {n, 0, n, .a_row = 1, .a_step = n, .start = sum, .start_row = n, .c = sum};
    for (int row = 0; row < rows; row += CHUNK) {
        product.depth = MCV_MIN(CHUNK, rows - row);
        product.a = product.b = x + row * n;
        MCV_KERNELS(mcv_product_kernels)->multiply(&product);
    }
}

/* to = scale from + diagonal I */
static void scale_and_shift(const float *from, int n, float scale, float diagonal, float *to)
{
#pragma omp simd
    for (int i = 0; i < n * n; i++)
        to[i] = scale * from[i];
    for (int i = 0; i < n * n; i += n + 1)
        to[i] += diagonal;
}

/* result = a b, where result may be either. */
static void multiply_squares(const float *a, const float *b, int n, float *result, float *spare)
{
    multiply(a, b, n, n, n, spare);
    memcpy(result, spare, sizeof *spare * n * n);
}

/* The iteration is x <- x p(x'x). Since x is tall, it is run on x'x, and the factors are gathered and applied once. */
void mcv_matrix_orthogonalise(const float *x, int rows, int n, float *result, float *scratch)
{
    enum { STEPS = 5 };
    static const float p[] = {3.4445F, -4.7750F, 2.0315F};
    float *gram = scratch, *factor = gram + n * n, *gathered = factor + n * n, *spare = gathered + n * n;
    memset(gram, 0, sizeof *gram * n * n);
    add_gram(x, rows, n, gram);
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int i = 0; i < n * n; i++)
        squares += (double)gram[i] * gram[i];
    const float scale = (float)(1 / (1.02 * sqrt(squares) + 1e-20)); /* leaves no eigenvalue above 1 */
    scale_and_shift(gram, n, scale, 0, gram);
    for (int step = 0; step < STEPS; step++) {
        scale_and_shift(gram, n, p[2], p[1], spare);
        multiply(gram, spare, n, n, n, factor);
        scale_and_shift(factor, n, 1, p[0], factor);
        if (step == 0)
            scale_and_shift(factor, n, sqrtf(scale), 0, gathered);
        else
            multiply_squares(gathered, factor, n, gathered, spare);
        if (step < STEPS - 1) {
            multiply(gram, factor, n, n, n, spare);
            multiply(factor, spare, n, n, n, gram);
        }
    }
    multiply(x, gathered, rows, n, n, result);
}
