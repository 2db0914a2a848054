/* Fitting the knots of one axis of a map. */
#pragma once
#include "sample/cubature_kernel.h"

/* Moves the knots so that each bin holds as much. `masses`, one for each of `bins` equal parts of u, is destroyed;
 * they are smoothed over up to `reach` neighbours on each side, and if `squared` their roots are taken. About the share
 * `kept` of the old density stays. */
void mcv_axis_refit(struct mcv_axis *axis, double *masses, size_t bins, size_t reach, double kept, bool squared);
