/* What a node of the graph can do. */
#pragma once
#include "lang/interval.h"

enum mcv_op {
#define VECTOR(id, ...) MCV_OP_##id,
#define SCALAR VECTOR
#include "lang/operations.def.h"
#undef VECTOR
#undef SCALAR
    MCV_ELEMENTWISE_COUNT,

    /* Leaves. */
    MCV_OP_CONSTANT = MCV_ELEMENTWISE_COUNT,
    MCV_OP_POINT,       /* the machine's point, from element `offset` */
    MCV_OP_ROW,         /* the machine's row, from element `offset` */
    MCV_OP_PLACEHOLDER, /* stands for something until it is substituted: an unknown, or `prev` */
    MCV_OP_UNIFORM,     /* noise; `offset` tells draws apart */
    MCV_OP_NORMAL,

    /* Operations on whole vectors. Indices count from 1. */
    MCV_OP_SUM,
    MCV_OP_PRODUCT,
    MCV_OP_LARGEST,
    MCV_OP_SLICE,   /* of a, from element `offset` */
    MCV_OP_JOIN,    /* the sum of any number of pieces, each placed at its offset; `detail` holds those */
    MCV_OP_GATHER,  /* a[b] */
    MCV_OP_SCATTER, /* element i is the sum of the elements of a where b is i */
    MCV_OP_MATRIX,  /* the constant matrix a, stored by columns, times the vector b */
    MCV_OP_MATRIX_TRANSPOSED,
    MCV_OP_RECUR,          /* r[i] = a[i] * r[i - 1] + b[i], and r[1] = b[1] */
    MCV_OP_RECUR_BACKWARD, /* r[i] = a[i + 1] * r[i + 1] + b[i], and r[n] = b[n] */
    MCV_OP_PIXEL,          /* the struct mcv_raster in `detail`, at x = a, y = b */
    MCV_OP_COUNT
};

enum {
    MCV_WHOLE = 1, /* whole numbers give a whole number */
    MCV_JUMPS = 2,
    MCV_ALWAYS_WHOLE = 4,
    MCV_TEST = MCV_JUMPS | MCV_ALWAYS_WHOLE,
    MCV_RANDOM = 8,
};

struct mcv_operation {
    const char *name;
    size_t arity;
    unsigned traits;
    const char *derivatives[3];
};

extern const struct mcv_operation mcv_operations[MCV_ELEMENTWISE_COUNT];

/* Of an elementwise operation. Operands that it does not have are ignored. */
struct mcv_interval mcv_operation_bound(enum mcv_op op, struct mcv_interval a, struct mcv_interval b,
                                        struct mcv_interval c);

/* One channel of an image, as a function that is 0 outside it. */
struct mcv_raster {
    size_t width, height;
    const float *values;
    struct mcv_interval range;
};
