/* Operations on planes of floats, from which the filters are built. They work in whole vectors, past the end of each
 * row, so that a pixel gets the same bits wherever a tile starts. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/isa.h"

enum { MCV_MAX_RADIUS = 192, MCV_WEDGES = 8 };

struct mcv_grid {
    int width, height;
    ptrdiff_t pitch;
};

/* Half of a kernel along one axis: the weight at -i is `sign` times that at i. */
struct mcv_taps {
    int radius;
    float sign;
    float weights[MCV_MAX_RADIUS + 1];
};

/* These read a pixel's eight neighbours, so the plane needs a border of 1. */
enum mcv_stencil { MCV_DERIVATIVE, MCV_GRADIENT, MCV_LAPLACIAN, MCV_HESSIAN_MAX, MCV_HESSIAN_MIN };

enum mcv_formula {
    MCV_SUM,        /* a + k b */
    MCV_PRODUCT,    /* a b */
    MCV_RATIO,      /* a / (b + k) */
    MCV_HYPOTENUSE, /* sqrt(a^2 + k b^2), or 0 if that is not real */
    MCV_ROOT,       /* sqrt(a + k b), likewise */
    MCV_TENT,       /* 1 at a = k, and 0 from k - 1 and k + 1 outwards */
};

/* Half of a disc, cut into wedges; the other half is its mirror image through the centre. */
struct mcv_disc {
    const ptrdiff_t *offsets;
    int ends[MCV_WEDGES]; /* of each wedge's offsets */
    int cut;              /* the wedge at whose start the disc is halved, or -1 for the best */
    bool chi_squared;     /* the planes are the bins of a histogram */
};

struct mcv_planes_kernels {
    /* Luma and, with `chroma`, red less green and blue less yellow. */
    void (*split)(struct mcv_grid grid, float *const to[3], const uint16_t *rgb, bool chroma);
    /* Lays weights with odd sides over each pixel. The plane needs a border as deep as they reach. */
    void (*correlate)(struct mcv_grid grid, float *to, const float *from, const float *weights, int width, int height);
    /* Mirrors the plane at its edges. `line` has room for a row and MCV_MAX_RADIUS more on each side. */
    void (*convolve)(struct mcv_grid grid, float *to, const float *from, const struct mcv_taps *across,
                     const struct mcv_taps *down, float *line);
    /* Fills `depth` pixels around the plane with its mirror image. */
    void (*border)(struct mcv_grid grid, float *plane, int depth);
    /* `angle` is the direction of a derivative, in radians. */
    void (*stencil)(struct mcv_grid grid, enum mcv_stencil stencil, float *to, const float *from, float angle);
    void (*combine)(struct mcv_grid grid, enum mcv_formula formula, float *to, const float *a, const float *b, float k);
    /* How far apart the means of the disc's two halves are, over all the planes. They need a border of its radius. */
    void (*halves)(struct mcv_grid grid, float *to, float *const *planes, int count, const struct mcv_disc *disc);
};

MCV_KERNELS_DECLARE(struct mcv_planes_kernels, mcv_planes_kernels);

/* The index that `i` has when a row of `count` is mirrored at both ends, as often as it takes. */
static inline int mcv_mirror(int i, int count)
{
    while (i < 0 || i >= count)
        i = i < 0 ? -1 - i : 2 * count - 1 - i;
    return i;
}
