#include "sample/linear.h"

#include <math.h>

#include "sample/linear_kernel.h"

bool mcv_cholesky(double *matrix, size_t size)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    for (size_t i = 0; i < size; i++) {
        double *row = matrix + i * size;
        for (size_t k = 0; k < i; k++)
            linear->add_scaled(row + i, -matrix[k * size + i], matrix + k * size + i, size - i);
        if (!(row[i] > 0 && row[i] < INFINITY))
            return false;
        double scale = 1 / sqrt(row[i]);
        for (size_t k = 0; k < size; k++)
            row[k] = k < i ? 0 : row[k] * scale;
    }
    return true;
}

void mcv_back_substitute(const double *triangle, size_t size, double *b)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    for (size_t i = size; i-- > 0;)
        b[i] = (b[i] - linear->dot(triangle + i * size + i + 1, b + i + 1, size - i - 1)) / triangle[i * size + i];
}

/* Hestenes' one-sided form of Jacobi's method, which keeps the relative precision of small eigenvalues. */
void mcv_orthogonalise_rows(double *matrix, size_t size)
{
    enum { MOST_SWEEPS = 30 };
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    double worst = 1; /* squared cosine; a sweep about squares it */
    for (int sweep = 0; sweep < MOST_SWEEPS && worst > 1e-10; sweep++) {
        worst = 0;
        for (size_t i = 0; i < size; i++)
            for (size_t k = i + 1; k < size; k++)
                worst = fmax(worst, linear->rotate_apart(matrix + i * size, matrix + k * size, size));
    }
}
