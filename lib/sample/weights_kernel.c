#include "sample/weights_kernel.h"

#include "base/simd.h"

/* Sums run in several chains, to hide the latency of an addition. */
enum { CHAINS = 4, STRIDE = CHAINS * MCV_DOUBLES };

/* Adding this to a number from 0 to itself leaves the nearest integer in the low bits. */
static const double integer_shifter = 0x1p52;
/* Smaller weights count as zero, so that their squares are not subnormal, which is slow. */
static const double least_weight = 0x1p-480;

/* Large filters wait for memory. Loops that mostly compute ask for the same place in the next block meanwhile. */
MCV_INLINE void fetch_next_block(const double *at)
{
    __builtin_prefetch((const char *)at + MCV_WEIGHTS_BLOCK * sizeof *at, 0, 2);
}

/* To 8 digits, which is far below any Monte Carlo error, in a third of libmvec's time. |x| must be under 700. */
MCV_INLINE mcv_vd quick_exp(mcv_vd x)
{
    mcv_vd shifted = x * M_LOG2E + 1.5 * integer_shifter, r = x - (shifted - 1.5 * integer_shifter) * M_LN2, r2 = r * r;
    mcv_vd high = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    mcv_vd series = (1 + r) + r2 * ((0.5 + r * (1.0 / 6)) + r2 * high);
    return (mcv_vd)((mcv_vu64)series + ((mcv_vu64)shifted << 52));
}

/* The logarithm of the power of two at or below a weight. */
MCV_INLINE mcv_vd rough_log(mcv_vd weight)
{
    mcv_vd exponent = (mcv_vd)((mcv_vu64)weight >> 52 | (mcv_vu64)mcv_vd_all(integer_shifter));
    return mcv_vd_select(weight > 0.0, (exponent - (integer_shifter + 1023)) * M_LN2, mcv_vd_all(-INFINITY));
}

/* Within a factor of two of the largest new weight, as a logarithm. */
MCV_INLINE double find_top(const double *logs, size_t count, const double *weights, bool carried)
{
    mcv_vd tops[CHAINS];
    size_t i = 0;
    for (int c = 0; c < CHAINS; c++)
        tops[c] = mcv_vd_all(-INFINITY);
    for (; i + STRIDE <= count; i += STRIDE) {
        for (int c = 0; c < CHAINS; c++) {
            mcv_vd x = mcv_vd_load(logs + i + c * MCV_DOUBLES);
            tops[c] = mcv_vd_max(carried ? x + rough_log(mcv_vd_load(weights + i + c * MCV_DOUBLES)) : x, tops[c]);
        }
    }
    double top = -INFINITY;
    for (int k = 0; k < STRIDE; k++)
        top = MCV_MAX(tops[k / MCV_DOUBLES][k % MCV_DOUBLES], top);
    for (; i < count; i++)
        top = MCV_MAX(logs[i] + (carried ? rough_log(mcv_vd_all(weights[i]))[0] : 0), top);
    return top;
}

MCV_INLINE mcv_vd new_weights(const double *logs, double top, const double *weights, bool carried)
{
    mcv_vd x = mcv_vd_load(logs) - top, w = quick_exp(x);
    if (!carried)
        return (mcv_vd)((x > log(least_weight)) & (mcv_vd_mask)w);
    mcv_vd old = mcv_vd_load(weights);
    w *= old;
    return (mcv_vd)((x > log(least_weight)) & (old > 0.0) & (w > least_weight) & (mcv_vd_mask)w);
}

MCV_INLINE struct mcv_weight_block set_weights(const double *logs, size_t count, double *weights, bool carried)
{
    double top = find_top(logs, count, weights, carried);
    mcv_vd sum = {0}, squares = {0};
    mcv_vd_mask zero = {0};
    size_t i = 0;
    for (; i + MCV_DOUBLES <= count; i += MCV_DOUBLES) {
        mcv_vd w = new_weights(logs + i, top, weights + i, carried);
        mcv_vd_store(weights + i, w);
        fetch_next_block(weights + i);
        sum += w;
        squares += w * w;
        zero |= w == 0.0;
    }
    struct mcv_weight_block block = {top, mcv_vd_sum(sum), mcv_vd_sum(squares), .has_zero = mcv_vd_any(zero)};
    for (; i < count; i++) {
        double w = weights[i] = new_weights(logs + i, top, weights + i, carried)[0];
        block.sum += w;
        block.squares += w * w;
        block.has_zero |= w == 0;
    }
    return block;
}

static struct mcv_weight_block weigh(const double *logs, size_t count, double *weights)
{
    return set_weights(logs, count, weights, false);
}

static struct mcv_weight_block reweigh(const double *logs, size_t count, double *weights)
{
    return set_weights(logs, count, weights, true);
}

/* The sums of w (x - centre) and w (x - centre)^2, over the particles that have weight. */
MCV_INLINE void central_sums(const double *weights, const double *values, size_t count, double centre, double sums[2])
{
    mcv_vd first[CHAINS] = {0}, second[CHAINS] = {0};
    size_t i = 0;
    for (; i + STRIDE <= count; i += STRIDE) {
        for (int c = 0; c < CHAINS; c++) {
            mcv_vd w = mcv_vd_load(weights + i + c * MCV_DOUBLES);
            mcv_vd gap = (mcv_vd)((w > 0.0) & (mcv_vd_mask)(mcv_vd_load(values + i + c * MCV_DOUBLES) - centre));
            fetch_next_block(values + i + c * MCV_DOUBLES);
            first[c] += w * gap;
            second[c] += w * gap * gap;
        }
    }
    sums[0] = mcv_vd_sum(first[0] + first[1] + first[2] + first[3]);
    sums[1] = mcv_vd_sum(second[0] + second[1] + second[2] + second[3]);
    for (; i < count; i++) {
        double gap = weights[i] > 0 ? values[i] - centre : 0;
        sums[0] += weights[i] * gap;
        sums[1] += weights[i] * gap * gap;
    }
}

static struct mcv_weighted_moments moments(const double *weights, double sum, const double *values, size_t count)
{
    /* About a particle with a fair weight, one pass loses few digits, and equal values have no variance at all. */
    size_t heavy = 0;
    while (weights[heavy] * (double)(2 * count) < sum)
        heavy++;
    double sums[2];
    central_sums(weights, values, count, values[heavy], sums);
    double shift = sums[0] / sum, variance = sums[1] / sum - shift * shift;
    return (struct mcv_weighted_moments){values[heavy] + shift, variance < 0 ? 0 : variance};
}

/* Lengths and the position are in fixed point, with `bits` of fraction. */
MCV_INLINE void copy(const uint64_t *lengths, size_t count, uint64_t position, int bits, struct mcv_copies copies)
{
    /* Writing a fixed run, which later particles overwrite, saves a branch that cannot be predicted. */
    enum { RUN = 8 };
    typedef uint32_t run __attribute__((vector_size(RUN * sizeof(uint32_t))));
    run same = copies.first + (run){0};
    ptrdiff_t at = 0, last_run = (ptrdiff_t)copies.count - RUN;
    size_t i = 0;
#pragma GCC unroll 4
    for (; i < count - 1; i++, same += 1) {
        ptrdiff_t end = (ptrdiff_t)((position + lengths[i]) >> bits);
        if (end > last_run)
            break;
        memcpy(copies.to + at, &same, sizeof same);
        while (__builtin_expect((at += RUN) < end, 0))
            memcpy(copies.to + at, &same, sizeof same);
        at = end;
        position += lengths[i];
    }
    for (; i < count; i++) {
        position += lengths[i];
        for (; at < copies.count && ((uint64_t)at < position >> bits || i + 1 == count); at++)
            copies.to[at] = copies.first + (uint32_t)i;
    }
}

static void copy_evenly(const double *weights, size_t count, double start, double scale, struct mcv_copies copies)
{
    uint64_t lengths[MCV_WEIGHTS_BLOCK];
    int bits = __builtin_clzll(copies.count + 2) - 12; /* as many as leave every length below the shifter */
    double unit = (double)(UINT64_C(1) << bits);
    for (size_t i = 0; i < count; i += MCV_DOUBLES) {
        mcv_vd shifted = mcv_vd_load(weights + i) * (scale * unit) + integer_shifter;
        mcv_vu64 length = (mcv_vu64)shifted - (mcv_vu64)mcv_vd_all(integer_shifter);
        memcpy(lengths + i, &length, sizeof length);
        fetch_next_block(weights + i);
    }
    copy(lengths, count, (uint64_t)MCV_MIN(start * unit, unit - 1), bits, copies);
}

static void copy_counted(const uint64_t *counts, size_t count, struct mcv_copies copies)
{
    copy(counts, count, 0, 0, copies);
}

static void gather(const double *restrict from, const uint32_t *restrict places, size_t count, double *restrict to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[places[i]];
}

const struct mcv_weights_kernels MCV_KERNELS_NAME(mcv_weights_kernels) = {weigh,       reweigh,      moments,
                                                                          copy_evenly, copy_counted, gather};
