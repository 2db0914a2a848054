/* Instructions: one operation on a block of values. */
#pragma once
#include "base/isa.h"
#include "base/random.h"
#include "lang/operation.h"

/* Element i of lane k is at[i * element_step + k * lane_step]. A step of 0 repeats a value; a lane step is 0 or 1. */
struct mcv_operand {
    const double *at;
    size_t element_step, lane_step;
    size_t length;
};

struct mcv_instruction;
typedef void mcv_executor(const struct mcv_instruction *instruction, struct mcv_rng *rng);

/* Writes out[i * lanes + k], and may run on to the end of a vector. `lanes` is 1 or a multiple of 8, except for an
 * elementwise operation on a single point, which is given its elements as lanes. */
struct mcv_instruction {
    mcv_executor *run;
    double *out;
    size_t length, lanes;
    const struct mcv_operand *in;
    size_t operand_count;
    const void *detail;
};

struct mcv_execute_kernels {
    mcv_executor *run[MCV_OP_COUNT];
    /* a * b + c, a * b - c and c - a * b, rounded as two operations. `detail` points to a double that is -0. */
    mcv_executor *fused[3];
    double (*dot)(const double *a, const double *b, size_t count);
    /* y += scale * x */
    void (*add_scaled)(double *y, double scale, const double *x, size_t count);
    bool (*any_nan)(const double *values, size_t count);
};

MCV_KERNELS_DECLARE(struct mcv_execute_kernels, mcv_execute_kernels);
