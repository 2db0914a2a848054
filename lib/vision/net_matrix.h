/* The linear algebra of a net's optimiser. Matrices are dense, by rows, with a multiple of MCV_NET_LANES columns. */
#pragma once

/* The scratch space holds this many n x n matrices. */
enum { MCV_MATRIX_SCRATCH = 4 };

/* Keeps the singular vectors of x, and takes its singular values near 1. */
void mcv_matrix_orthogonalise(const float *x, int rows, int n, float *result, float *scratch);
