/* The inner loops of points.c. */
#pragma once
#include <stddef.h>

#include "base/isa.h"

struct mcv_points_kernels {
    void (*whiten)(double *points, size_t size, size_t count, const double *shares, double *mean, double *factor);
};

MCV_KERNELS_DECLARE(struct mcv_points_kernels, mcv_points_kernels);
