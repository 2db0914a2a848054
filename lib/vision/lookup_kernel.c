#include "vision/lookup_kernel.h"

#include "base/memory.h"
#include "base/simd.h"

enum { TERMS_AT_ONCE = 16 };

typedef uint8_t level_vector __attribute__((vector_size(MCV_FLOATS)));
typedef int8_t byte_vector __attribute__((vector_size(MCV_VECTOR_BYTES)));
typedef float lane_group __attribute__((vector_size(MCV_LANE_GROUP * sizeof(float)), aligned(4), may_alias));
typedef float lane_pair __attribute__((vector_size(2 * sizeof(float)), aligned(4), may_alias));

static void quantise(uint8_t *to, const float *responses, size_t count, struct mcv_levels levels)
{
    for (size_t i = 0; i < count; i += MCV_FLOATS) {
        mcv_vf response = mcv_vf_load(responses + i), root = mcv_vf_sqrt(mcv_vf_abs(response));
        mcv_vf level = (mcv_vf_select(response < 0, -root, root) - levels.low) * levels.gain;
        level = mcv_vf_min(mcv_vf_max(level, (mcv_vf){0}), mcv_vf_all(MCV_LEVELS - 1));
        level_vector bytes = __builtin_convertvector(__builtin_convertvector(level, mcv_vf_mask), level_vector);
        memcpy(to + i, &bytes, sizeof bytes);
    }
}

static void find_rows(uint8_t rows[MCV_BLOCK], const struct mcv_term *term, const uint8_t *levels, size_t pitch)
{
    if (!term->depth)
        memcpy(rows, levels + term->filters[0] * pitch, MCV_BLOCK);
    for (int at = 0; at < MCV_BLOCK && term->depth; at += MCV_VECTOR_BYTES) {
        byte_vector row = {0}, level;
        for (int i = 0; i < term->depth; i++) {
            memcpy(&level, levels + term->filters[i] * pitch + at, sizeof level);
            row |= (level > (int8_t)term->thresholds[i]) & (int8_t)(1 << i);
        }
        memcpy(rows + at, &row, sizeof row);
    }
}

/* A fixed number of terms keeps their tables in the first cache and their sum in a register. */
MCV_INLINE void add_rows(float *sums, int lanes, int first_lane, size_t count, uint8_t (*rows)[MCV_BLOCK],
                         const struct mcv_term *terms, size_t term_count)
{
    for (size_t i = 0; i < count && lanes == 1; i++) {
        float sum = sums[i];
        for (size_t t = 0; t < term_count; t++)
            sum += terms[t].table[rows[t][i]];
        sums[i] = sum;
    }
    for (size_t i = 0; i < count && lanes > 1; i++) {
        lane_group sum = ((lane_group *)sums)[i];
        for (size_t t = 0; t < term_count; t++)
            sum += *(const lane_group *)(terms[t].table + rows[t][i] * lanes + first_lane);
        ((lane_group *)sums)[i] = sum;
    }
}

static void add_terms(float *scores, int outputs, size_t count, const uint8_t *levels, size_t pitch,
                      const struct mcv_term *terms, size_t term_count)
{
    int lanes = mcv_lanes(outputs), group = MCV_MIN(lanes, MCV_LANE_GROUP);
    for (size_t start = 0; start < count; start += MCV_BLOCK)
        for (int first = 0; first < outputs; first += group) {
            size_t length = MCV_MIN(count - start, MCV_BLOCK);
            float sums[MCV_BLOCK * MCV_LANE_GROUP];
            memset(sums, 0, (size_t)group * MCV_BLOCK * sizeof *sums);
            for (size_t done = 0; done < term_count; done += TERMS_AT_ONCE) {
                uint8_t rows[TERMS_AT_ONCE][MCV_BLOCK];
                size_t now = MCV_MIN(term_count - done, TERMS_AT_ONCE);
                for (size_t t = 0; t < now; t++)
                    find_rows(rows[t], &terms[done + t], levels + start, pitch);
                if (now == TERMS_AT_ONCE)
                    add_rows(sums, lanes, first, length, rows, terms + done, TERMS_AT_ONCE);
                else
                    add_rows(sums, lanes, first, length, rows, terms + done, now);
            }
            for (int k = 0; k < MCV_MIN(group, outputs - first); k++)
                for (size_t i = 0; i < length; i++)
                    scores[(first + k) * count + start + i] += sums[i * group + k];
        }
}

/* `count` is a multiple of MCV_BLOCK. */
static void probabilities(float *to, const float *scores, int outputs, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_FLOATS) {
        mcv_vf best = mcv_vf_all(outputs == 1 ? 0.0F : -INFINITY), sum = {0};
        for (int k = 0; k < outputs; k++)
            best = mcv_vf_max(best, mcv_vf_load(scores + k * count + i));
        if (outputs == 1)
            sum = mcv_vf_exp(-best);
        for (int k = 0; k < outputs; k++) {
            /* The floor keeps later sums clear of subnormal numbers. */
            mcv_vf weight = mcv_vf_exp(mcv_vf_max(mcv_vf_load(scores + k * count + i) - best, mcv_vf_all(-30)));
            mcv_vf_store(to + k * count + i, weight);
            sum += weight;
        }
        for (int k = 0; k < outputs; k++)
            mcv_vf_store(to + k * count + i, mcv_vf_load(to + k * count + i) / sum);
    }
}

static void tally(float *histogram, const uint8_t *leaves, const uint8_t *levels, const float *weights, int width,
                  size_t count)
{
    for (size_t i = 0; i < count && width == 2; i++)
        ((lane_pair *)histogram)[leaves[i] * MCV_LEVELS + levels[i]] += ((const lane_pair *)weights)[i];
    for (size_t i = 0; i < count && width > 2; i++) {
        float *cell = histogram + (size_t)(leaves[i] * MCV_LEVELS + levels[i]) * width;
        for (int k = 0; k < width; k += MCV_LANE_GROUP)
            *(lane_group *)(cell + k) += *(const lane_group *)(weights + i * width + k);
    }
}

MCV_INLINE mcv_vf purity(mcv_vf yes, mcv_vf no, float smoothing)
{
    mcv_vf difference = mcv_vf_sqrt(mcv_vf_abs(yes) + smoothing) - mcv_vf_sqrt(mcv_vf_abs(no) + smoothing);
    return difference * difference;
}

static void add_gains(float gains[MCV_LEVELS], const float *histogram, int width, float smoothing)
{
    for (int k = 0; k < width / 2; k++) {
        float yes[MCV_LEVELS], no[MCV_LEVELS], all_yes = 0, all_no = 0;
        for (int level = 0; level < MCV_LEVELS; level++) {
            yes[level] = all_yes += histogram[level * width + k];
            no[level] = all_no += histogram[level * width + width / 2 + k];
        }
        for (int level = 0; level < MCV_LEVELS && all_yes + all_no > 0; level += MCV_FLOATS) {
            mcv_vf low_yes = mcv_vf_load(yes + level), low_no = mcv_vf_load(no + level);
            mcv_vf_store(gains + level, mcv_vf_load(gains + level) + purity(low_yes, low_no, smoothing) +
                                            purity(all_yes - low_yes, all_no - low_no, smoothing));
        }
    }
}

const struct mcv_lookup_kernels MCV_KERNELS_NAME(mcv_lookup_kernels) = {
    quantise, add_terms, probabilities, tally, add_gains,
};
