#include "sample/weights_kernel.h"

#include "base/simd.h"

/* Sums run in several chains, to hide the latency of an addition. */
enum { CHAINS = 4, STRIDE = CHAINS * MCV_DOUBLES };

static double largest(const double *values, size_t count)
{
    mcv_vd tops[CHAINS];
    size_t i = 0;
    for (int c = 0; c < CHAINS; c++)
        tops[c] = mcv_vd_all(-INFINITY);
    for (; i + STRIDE <= count; i += STRIDE)
        for (int c = 0; c < CHAINS; c++)
            tops[c] = mcv_vd_max(mcv_vd_load(values + i + c * MCV_DOUBLES), tops[c]);
    double top = -INFINITY;
    for (int k = 0; k < STRIDE; k++)
        top = MCV_MAX(tops[k / MCV_DOUBLES][k % MCV_DOUBLES], top);
    for (; i < count; i++)
        top = MCV_MAX(values[i], top);
    return top;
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

static struct mcv_weight_block weigh(const double *logs, size_t count, double *relative)
{
    /* Smaller weights count as zero, so that their squares are not subnormal, which is slow. */
    const double least_log = -300;
    double top = largest(logs, count), shift = top == -INFINITY ? 0 : top;
    mcv_vd sum = {0}, squares = {0};
    size_t i = 0;
    for (; i + MCV_DOUBLES <= count; i += MCV_DOUBLES) {
        mcv_vd x = mcv_vd_load(logs + i) - shift;
        mcv_vd_mask kept = x > least_log;
        mcv_vd w = (mcv_vd)(kept & (mcv_vd_mask)mcv_vd_libm_exp((mcv_vd)(kept & (mcv_vd_mask)x)));
        mcv_vd_store(relative + i, w);
        sum += w;
        squares += w * w;
    }
    for (; i < count; i++) {
        relative[i] = logs[i] - shift > least_log ? exp(logs[i] - shift) : 0;
        sum[0] += relative[i];
        squares[0] += relative[i] * relative[i];
    }
    return (struct mcv_weight_block){top, mcv_vd_sum(sum), mcv_vd_sum(squares)};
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

static void running_floor(const double *weights, size_t count, double start, double scale, int32_t limit, int32_t *ends)
{
    double sums[MCV_WEIGHTS_BLOCK], sum = 0;
    size_t i = 0;
    for (; i + 4 <= count; i += 4) { /* one addition in four waits for the last group */
        double one = weights[i], two = one + weights[i + 1], three = two + weights[i + 2];
        sums[i] = sum + one;
        sums[i + 1] = sum + two;
        sums[i + 2] = sum + three;
        sums[i + 3] = sum += three + weights[i + 3];
    }
    for (; i < count; i++)
        sums[i] = sum += weights[i];
    for (i = 0; i < count; i++) {
        int32_t end = (int32_t)(start + scale * sums[i]);
        ends[i] = MCV_MIN(end, limit);
    }
}

static void repeat(const int32_t *ends, size_t count, int32_t begin, uint32_t first, uint32_t *to)
{
    /* Writing a fixed run, which later particles overwrite, saves a branch that cannot be predicted. */
    enum { RUN = 8 };
    typedef uint32_t run __attribute__((vector_size(RUN * sizeof(uint32_t))));
    int32_t at = begin, last_run = ends[count - 1] - RUN;
    run copies = first + (run){0};
    size_t i = 0;
    for (; i < count && ends[i] <= last_run; at = ends[i++], copies += 1) {
        do {
            memcpy(to + at, &copies, sizeof copies);
            at += RUN;
        } while (__builtin_expect(at < ends[i], 0));
    }
    for (; i < count; i++)
        for (; at < ends[i]; at++)
            to[at] = first + (uint32_t)i;
}

const struct mcv_weights_kernels MCV_KERNELS_NAME(mcv_weights_kernels) = {weigh, moments, running_floor, repeat};
