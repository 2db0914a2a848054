/* The linear algebra of a net's optimiser. Matrices are dense, by rows, with a multiple of MCV_NET_LANES columns. */
#pragma once

/* c = a b, where a is rows x depth and b is depth x columns. */
void mcv_matrix_multiply(const float *a, const float *b, int rows, int depth, int columns, float *c);
/* Adds x'x to the n x n matrix `sum`. */
void mcv_matrix_add_gram(const float *x, int rows, int n, float *sum);

/* These need scratch space for this many n x n matrices. */
enum { MCV_MATRIX_SCRATCH = 4 };

/* Keeps the singular vectors of x, and takes its singular values near 1. */
void mcv_matrix_orthogonalise(const float *x, int rows, int n, float *result, float *scratch);
/* (a / m + damping I)^(-1/2), where m is the mean eigenvalue of a, which is symmetric and has no negative one. */
void mcv_matrix_inverse_root(const float *a, int n, float damping, float *root, float *scratch);
