#include "lang/execute_kernel.h"

#include "base/simd.h"
#include "lang/special.h"
#include "lang/variates.h"

MCV_VD_MATH(cbrt)
MCV_VD_MATH(expm1)
MCV_VD_MATH(log1p)
MCV_VD_MATH(sin)
MCV_VD_MATH(cos)
MCV_VD_MATH(tan)
MCV_VD_MATH(asin)
MCV_VD_MATH(acos)
MCV_VD_MATH(atan)
MCV_VD_MATH(sinh)
MCV_VD_MATH(cosh)
MCV_VD_MATH(tanh)
MCV_VD_MATH(asinh)
MCV_VD_MATH(acosh)
MCV_VD_MATH(erf)
MCV_VD_MATH(erfc)
MCV_VD_MATH2(pow)
MCV_VD_MATH2(atan2)

MCV_INLINE mcv_vd_mask is_nan(mcv_vd a)
{
    return a != a; // NOLINT(misc-redundant-expression)
}

MCV_INLINE mcv_vd keep(mcv_vd_mask where, mcv_vd value)
{
    return (mcv_vd)(where & (mcv_vd_mask)value);
}

/* NaN where a or b is, so that no comparison hides a domain error. All ones is a NaN. */
MCV_INLINE mcv_vd or_nan(mcv_vd value, mcv_vd a, mcv_vd b)
{
    return (mcv_vd)((mcv_vd_mask)value | is_nan(a) | is_nan(b));
}

MCV_INLINE mcv_vd truth(mcv_vd_mask holds, mcv_vd a, mcv_vd b)
{
    return or_nan(keep(holds, mcv_vd_all(1)), a, b);
}

/* Adding 2^52 rounds to a whole number. */
MCV_INLINE mcv_vd round_down(mcv_vd a)
{
    mcv_vd shift = mcv_vd_select(a < 0.0, mcv_vd_all(-0x1p52), mcv_vd_all(0x1p52));
    mcv_vd nearest = mcv_vd_select(mcv_vd_abs(a) < 0x1p52, a + shift - shift, a);
    return nearest - keep(nearest > a, mcv_vd_all(1));
}

MCV_INLINE mcv_vd modulo(mcv_vd a, mcv_vd b)
{
    mcv_vd zero = {0};
    return mcv_vd_min(mcv_vd_max(b, zero), mcv_vd_max(mcv_vd_min(b, zero), a - b * round_down(a / b)));
}

MCV_INLINE mcv_vd logistic(mcv_vd a)
{
    mcv_vd small = mcv_vd_exp(-mcv_vd_abs(a));
    return mcv_vd_select(a > 0.0, mcv_vd_all(1), small) / (1 + small);
}

MCV_INLINE mcv_vd logsumexp(mcv_vd a, mcv_vd b)
{
    return mcv_vd_max(a, b) + mcv_vd_libm_log1p(mcv_vd_exp(keep(a != b, -mcv_vd_abs(a - b))));
}

MCV_INLINE double element(const struct mcv_operand *operand, size_t i, size_t lane)
{
    return operand->at[i * operand->element_step + lane * operand->lane_step];
}

/* Reads the lanes of one element, a vector at a time. A repeated value is spread once and then read in place. */
struct stream {
    const double *at;
    size_t step;
};

MCV_INLINE struct stream stream_open(const struct mcv_operand *operand, size_t i, double *spare)
{
    const double *at = operand->at + i * operand->element_step;
    if (operand->lane_step)
        return (struct stream){at, MCV_DOUBLES};
    mcv_vd_store(spare, mcv_vd_all(*at));
    return (struct stream){spare, 0};
}

MCV_INLINE mcv_vd stream_next(struct stream *stream)
{
    mcv_vd value = mcv_vd_load(stream->at);
    stream->at += stream->step;
    return value;
}

/* The operand at this position, or the first if there is none. */
#define OPERAND(position, arity) (&op->in[(position) < (arity) ? (position) : 0])

#define VECTOR(id, name, arity, traits, value, ...)                                                                    \
    MCV_INLINE mcv_vd value_##id(mcv_vd a, mcv_vd b, mcv_vd c)                                                         \
    {                                                                                                                  \
        (void)b, (void)c;                                                                                              \
        return value;                                                                                                  \
    }                                                                                                                  \
    static void run_##id(const struct mcv_instruction *op, struct mcv_rng *rng)                                        \
    {                                                                                                                  \
        (void)rng;                                                                                                     \
        const struct mcv_operand *x = OPERAND(0, arity), *y = OPERAND(1, arity), *z = OPERAND(2, arity);               \
        double *out = op->out;                                                                                         \
        size_t lanes = op->lanes;                                                                                      \
        if (lanes == 1) {                                                                                              \
            mcv_vd_store(out, value_##id(mcv_vd_all(*x->at), mcv_vd_all(*y->at), mcv_vd_all(*z->at)));                 \
            return;                                                                                                    \
        }                                                                                                              \
        for (size_t i = 0; i < op->length; i++, out += lanes) {                                                        \
            _Alignas(MCV_VECTOR_BYTES) double spare[3][MCV_DOUBLES];                                                   \
            struct stream a = stream_open(x, i, spare[0]), b = (arity) > 1 ? stream_open(y, i, spare[1]) : a;          \
            struct stream c = (arity) > 2 ? stream_open(z, i, spare[2]) : a;                                           \
            _Pragma("GCC unroll 4") for (size_t k = 0; k < lanes; k += MCV_DOUBLES)                                    \
                mcv_vd_store(out + k, value_##id(stream_next(&a), stream_next(&b), stream_next(&c)));                  \
        }                                                                                                              \
    }
#define SCALAR(id, name, arity, traits, value, ...)                                                                    \
    static void run_##id(const struct mcv_instruction *op, struct mcv_rng *rng)                                        \
    {                                                                                                                  \
        for (size_t i = 0; i < op->length; i++) {                                                                      \
            for (size_t k = 0; k < op->lanes; k++) {                                                                   \
                double a = element(OPERAND(0, arity), i, k), b = element(OPERAND(1, arity), i, k);                     \
                double c = element(OPERAND(2, arity), i, k);                                                           \
                (void)b, (void)c, (void)rng;                                                                           \
                op->out[i * op->lanes + k] = value;                                                                    \
            }                                                                                                          \
        }                                                                                                              \
    }
#include "lang/operations.def.h"
#undef VECTOR
#undef SCALAR

static void run_uniform(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    mcv_rng_fill_uniform(rng, op->out, op->length * op->lanes);
}

/* Adding a zero that the compiler cannot see rounds the product, which it would otherwise keep exact. */
MCV_INLINE void run_fused(const struct mcv_instruction *op, bool minus_product, bool minus_term)
{
    mcv_vd zero = mcv_vd_all(*(const double *)op->detail);
    double *out = op->out;
    size_t lanes = op->lanes;
    for (size_t i = 0; i < op->length; i++, out += lanes) {
        _Alignas(MCV_VECTOR_BYTES) double spare[3][MCV_DOUBLES];
        struct stream a = stream_open(op->in, i, spare[0]), b = stream_open(op->in + 1, i, spare[1]);
        struct stream c = stream_open(op->in + 2, i, spare[2]);
#pragma GCC unroll 4
        for (size_t k = 0; k < lanes; k += MCV_DOUBLES) {
            mcv_vd product = stream_next(&a) * stream_next(&b) + zero, term = stream_next(&c);
            mcv_vd_store(out + k, minus_product ? term - product : minus_term ? product - term : product + term);
        }
    }
}

static void run_product_plus(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    run_fused(op, false, false);
}

static void run_product_minus(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    run_fused(op, false, true);
}

static void run_minus_product(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    run_fused(op, true, false);
}

static void run_normal(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    mcv_rng_fill_normal(rng, op->out, op->length * op->lanes);
}

MCV_INLINE void reduce(const struct mcv_instruction *op, mcv_vd (*combine)(mcv_vd, mcv_vd, mcv_vd), double neutral)
{
    const double *in = op->in->at;
    size_t count = op->in->length, lanes = op->lanes, i = 0;
    mcv_vd total = mcv_vd_all(neutral), unused = {0};
    if (lanes > 1) {
        for (size_t k = 0; k < lanes; k += MCV_DOUBLES) {
            total = mcv_vd_load(in + k);
            for (i = 1; i < count; i++)
                total = combine(total, mcv_vd_load(in + i * lanes + k), unused);
            mcv_vd_store(op->out + k, total);
        }
        return;
    }
    if (count >= 4 * MCV_DOUBLES) {
        mcv_vd parts[4] = {total, total, total, total};
        for (; i + 4 * MCV_DOUBLES <= count; i += 4 * MCV_DOUBLES)
            for (int p = 0; p < 4; p++)
                parts[p] = combine(parts[p], mcv_vd_load(in + i + p * MCV_DOUBLES), unused);
        mcv_vd whole = combine(combine(parts[0], parts[1], unused), combine(parts[2], parts[3], unused), unused);
        for (int lane = 0; lane < MCV_DOUBLES; lane++)
            total = combine(total, mcv_vd_all(whole[lane]), unused);
    }
    for (; i < count; i++)
        total = combine(total, mcv_vd_all(in[i]), unused);
    mcv_vd_store(op->out, total);
}

static void run_sum(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    reduce(op, value_ADD, 0);
}

static void run_product(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    reduce(op, value_MUL, 1);
}

static void run_largest(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    reduce(op, value_MAX, -INFINITY);
}

static bool any_nan(const double *values, size_t count)
{
    mcv_vd_mask found = {0};
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + MCV_DOUBLES <= count; i += MCV_DOUBLES)
        found |= is_nan(mcv_vd_load(values + i));
    for (; i < count; i++)
        if (isnan(values[i]))
            return true;
    return mcv_vd_any(found);
}

static void clear(const struct mcv_instruction *op)
{
    memset(op->out, 0, op->length * op->lanes * sizeof *op->out);
}

/* Adds all lanes of one element. */
MCV_INLINE void add_element(double *restrict to, const struct mcv_operand *operand, size_t i, size_t lanes)
{
    if (lanes == 1) {
        *to += element(operand, i, 0);
        return;
    }
    _Alignas(MCV_VECTOR_BYTES) double spare[MCV_DOUBLES];
    struct stream from = stream_open(operand, i, spare);
    for (size_t k = 0; k < lanes; k += MCV_DOUBLES)
        mcv_vd_store(to + k, mcv_vd_load(to + k) + stream_next(&from));
}

static void run_join(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    const size_t *offsets = op->detail;
    clear(op);
    for (size_t p = 0; p < op->operand_count; p++) {
        const struct mcv_operand *piece = &op->in[p];
        if (op->lanes == 1 && piece->length > MCV_DOUBLES)
            mcv_vd_add_scaled(op->out + offsets[p], 1, piece->at, piece->length);
        else
            for (size_t i = 0; i < piece->length; i++)
                add_element(op->out + (offsets[p] + i) * op->lanes, piece, i, op->lanes);
    }
}

/* From 0, or `length` if it is no index. */
MCV_INLINE size_t position(double index, size_t length)
{
    return index >= 1 && index <= (double)(int64_t)length && index == (double)(int64_t)index
               ? (size_t)(int64_t)index - 1
               : length;
}

/* A constant index has been checked and converted already, and is the detail. */
static void run_gather(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    const struct mcv_operand *from = &op->in[0];
    const uint32_t *known = op->detail;
    for (size_t i = 0; i < op->length; i++) {
        if (known && op->lanes == 1) {
            op->out[i] = from->at[known[i]];
            continue;
        }
        for (size_t k = 0; k < op->lanes; k++) {
            size_t at = known ? known[i] : position(element(&op->in[1], i, k), from->length);
            op->out[i * op->lanes + k] = at < from->length ? element(from, at, k) : NAN;
        }
    }
}

static void run_scatter(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    const uint32_t *known = op->detail;
    clear(op);
    for (size_t i = 0; i < op->in[1].length; i++) {
        if (known) {
            add_element(op->out + known[i] * op->lanes, &op->in[0], i, op->lanes);
            continue;
        }
        for (size_t k = 0; k < op->lanes; k++) {
            size_t at = position(element(&op->in[1], i, k), op->length);
            if (at < op->length)
                op->out[at * op->lanes + k] += element(&op->in[0], i, k);
        }
    }
}

/* Entry (i, j) of the matrix is at [i * row_step + j * column_step]. */
static void multiply_lanes(const struct mcv_instruction *op, size_t row_step, size_t column_step)
{
    enum { PARTS = 8 / MCV_DOUBLES };
    const double *matrix = op->in[0].at, *vector = op->in[1].at;
    for (size_t i = 0; i < op->length; i++) {
        for (size_t k = 0; k < op->lanes; k += 8) {
            mcv_vd sums[PARTS] = {{0}};
            for (size_t j = 0; j < op->in[1].length; j++)
                for (int p = 0; p < PARTS; p++)
                    sums[p] += matrix[i * row_step + j * column_step] *
                               mcv_vd_load(vector + j * op->lanes + k + p * MCV_DOUBLES);
            memcpy(op->out + i * op->lanes + k, sums, sizeof sums);
        }
    }
}

static void run_matrix(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    size_t rows = op->length, columns = op->in[1].length, j = 0;
    if (op->lanes > 1) {
        multiply_lanes(op, 1, rows);
        return;
    }
    const double *m = op->in[0].at, *b = op->in[1].at;
    clear(op);
    for (; j + 4 <= columns; j += 4, m += 4 * rows) {
        double b0 = b[j], b1 = b[j + 1], b2 = b[j + 2], b3 = b[j + 3], *out = op->out;
        for (size_t i = 0; i < rows; i += MCV_DOUBLES)
            mcv_vd_store(out + i, mcv_vd_load(out + i) + (b0 * mcv_vd_load(m + i) + b1 * mcv_vd_load(m + rows + i)) +
                                      (b2 * mcv_vd_load(m + 2 * rows + i) + b3 * mcv_vd_load(m + 3 * rows + i)));
    }
    for (; j < columns; j++, m += rows)
        mcv_vd_add_scaled(op->out, b[j], m, rows);
}

static void run_matrix_transposed(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    size_t rows = op->in[1].length;
    if (op->lanes > 1)
        multiply_lanes(op, rows, 1);
    else
        for (size_t j = 0; j < op->length; j++)
            op->out[j] = mcv_vd_dot(op->in[0].at + j * rows, op->in[1].at, rows);
}

MCV_INLINE void recur(const struct mcv_instruction *op, bool backward, size_t lanes)
{
    const struct mcv_operand a = op->in[0], b = op->in[1];
    size_t length = op->length, first = backward ? length - 1 : 0;
    double *restrict out = op->out;
    for (size_t k = 0; k < lanes; k++)
        out[first * lanes + k] = element(&b, first, k);
    for (size_t step = 1; step < length; step++) {
        size_t i = backward ? first - step : step, before = backward ? i + 1 : i - 1;
        for (size_t k = 0; k < lanes; k++)
            out[i * lanes + k] = element(&a, backward ? before : i, k) * out[before * lanes + k] + element(&b, i, k);
    }
}

static void run_recur(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    if (op->lanes == 1)
        recur(op, false, 1);
    else
        recur(op, false, op->lanes);
}

static void run_recur_backward(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    if (op->lanes == 1)
        recur(op, true, 1);
    else
        recur(op, true, op->lanes);
}

static void run_pixel(const struct mcv_instruction *op, struct mcv_rng *rng)
{
    (void)rng;
    const struct mcv_raster *raster = op->detail;
    for (size_t i = 0; i < op->length; i++) {
        for (size_t k = 0; k < op->lanes; k++) {
            double x = element(&op->in[0], i, k), y = element(&op->in[1], i, k), value = isunordered(x, y) ? NAN : 0;
            if (x >= 0 && x < (double)raster->width && y >= 0 && y < (double)raster->height)
                value = raster->values[(size_t)y * raster->width + (size_t)x];
            op->out[i * op->lanes + k] = value;
        }
    }
}

const struct mcv_execute_kernels MCV_KERNELS_NAME(mcv_execute_kernels) = {
    {
#define VECTOR(id, ...) run_##id,
#define SCALAR VECTOR
#include "lang/operations.def.h"
        [MCV_OP_UNIFORM] = run_uniform,
        [MCV_OP_NORMAL] = run_normal,
        [MCV_OP_SUM] = run_sum,
        [MCV_OP_PRODUCT] = run_product,
        [MCV_OP_LARGEST] = run_largest,
        [MCV_OP_JOIN] = run_join,
        [MCV_OP_GATHER] = run_gather,
        [MCV_OP_SCATTER] = run_scatter,
        [MCV_OP_MATRIX] = run_matrix,
        [MCV_OP_MATRIX_TRANSPOSED] = run_matrix_transposed,
        [MCV_OP_RECUR] = run_recur,
        [MCV_OP_RECUR_BACKWARD] = run_recur_backward,
        [MCV_OP_PIXEL] = run_pixel,
    },
    {run_product_plus, run_product_minus, run_minus_product},
    mcv_vd_dot,
    mcv_vd_add_scaled,
    any_nan,
};
