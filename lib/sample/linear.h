/* Small dense factorisations. Matrices are square, by rows. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Replaces the upper triangle of a symmetric A by R, with R'R = A, and zeroes the rest.
 * Returns false if A is not positive definite. */
bool mcv_cholesky(double *matrix, size_t size);
/* Replaces b by the x with R x = b, for an upper triangular R. */
void mcv_back_substitute(const double *triangle, size_t size, double *b);
/* Rotates the rows of B until they are orthogonal, which leaves B'B as it was. Each row is then an eigenvector of B'B,
 * and its squared length the eigenvalue. */
void mcv_orthogonalise_rows(double *matrix, size_t size);
