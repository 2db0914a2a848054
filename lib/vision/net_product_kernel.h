/* Products of small matrices, where a net spends most of its time. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/isa.h"

/* c = start + a b. An element's bits do not depend on the number of rows. */
struct mcv_product {
    int rows, depth, columns; /* columns is a multiple of MCV_NET_LANES, and is the row length of b and c */
    const float *a;           /* element (i, k) is a[i * a_row + k * a_step] */
    size_t a_row, a_step;
    const float *b;
    const float *start; /* NULL for zero; may be c */
    size_t start_row;   /* 0 repeats one row */
    bool rectify;       /* negative results become 0 */
    float *c;
};

struct mcv_product_kernels {
    void (*multiply)(const struct mcv_product *product);
};

MCV_KERNELS_DECLARE(struct mcv_product_kernels, mcv_product_kernels);
