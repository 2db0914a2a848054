#include "vision/rows_kernel.h"

#include "base/memory.h"
#include "base/simd.h"
#include "vision/model.h"

typedef uint8_t byte_vector __attribute__((vector_size(MCV_FLOATS)));
typedef uint16_t word_vector __attribute__((vector_size(2 * MCV_FLOATS)));

static void widen(uint16_t *restrict rgb, const struct mcv_image *image, size_t first, size_t count)
{
    const uint8_t *restrict bytes = image->bytes + first * image->channels * (image->depth / 8);
    if (image->channels == 1)
        for (size_t i = 0; i < count; i++)
            rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = image->depth == 8 ? 257 * bytes[i] : image->words[first + i];
    else if (image->depth == 8)
        for (size_t i = 0; i < 3 * count; i++)
            rgb[i] = 257 * bytes[i];
    else
        memcpy(rgb, bytes, 3 * count * sizeof *rgb);
}

static void add_samples(float *sums, const struct mcv_image *image, size_t first, size_t count, float weight)
{
    const uint8_t *bytes = image->bytes;
    const uint16_t *words = image->words;
    bool narrow = image->depth == 8;
    for (size_t i = 0; i < count; i += MCV_FLOATS) {
        mcv_vf_mask samples = {0};
        if (narrow)
            for (int lane = 0; lane < MCV_FLOATS; lane++)
                samples[lane] = 257 * bytes[first + i + lane];
        else
            for (int lane = 0; lane < MCV_FLOATS; lane++)
                samples[lane] = words[first + i + lane];
        mcv_vf_store(sums + i, mcv_vf_load(sums + i) + weight * __builtin_convertvector(samples, mcv_vf));
    }
}

static void blend(float *to, const float *a, const float *b, float share, size_t count)
{
    for (size_t i = 0; i < count; i += MCV_FLOATS)
        mcv_vf_store(to + i, mcv_vf_load(a + i) + share * (mcv_vf_load(b + i) - mcv_vf_load(a + i)));
}

MCV_INLINE void store_part(void *to, const void *vector, size_t element_size, int left)
{
    if (left >= MCV_FLOATS)
        memcpy(to, vector, MCV_FLOATS * element_size);
    else
        memcpy(to, vector, left * element_size);
}

MCV_INLINE void store_probability(uint16_t *to, mcv_vf probability, int left)
{
    mcv_vf level = mcv_vf_min(mcv_vf_max(probability, (mcv_vf){0}), mcv_vf_all(1)) * 65535 + 0.5F;
    word_vector words = __builtin_convertvector(__builtin_convertvector(level, mcv_vf_mask), word_vector);
    store_part(to, &words, sizeof *to, left);
}

MCV_INLINE mcv_vf highest(const struct mcv_score_row *row, int i, mcv_vf_mask *class)
{
    mcv_vf best = mcv_vf_load(row->values + i);
    *class = (mcv_vf_mask){0};
    for (int k = 1; k < row->outputs; k++) {
        mcv_vf score = mcv_vf_load(row->values + k * row->pitch + i);
        mcv_vf_mask better = score > best;
        best = mcv_vf_select(better, score, best);
        *class = (better & k) | (~better & *class);
    }
    return best;
}

static void best_class(const struct mcv_score_row *row, uint8_t *classes)
{
    for (int i = 0; i < row->count; i += MCV_FLOATS) {
        mcv_vf_mask class;
        highest(row, i, &class);
        byte_vector bytes = __builtin_convertvector(class, byte_vector);
        store_part(classes + i, &bytes, 1, row->count - i);
    }
}

static void class_probability(const struct mcv_score_row *row, int class, uint16_t *to)
{
    for (int i = 0; i < row->count; i += MCV_FLOATS) {
        mcv_vf_mask unused;
        mcv_vf best = highest(row, i, &unused), sum = {0}, own = {0};
        for (int k = 0; k < row->outputs; k++) {
            mcv_vf weight = mcv_vf_exp(mcv_vf_load(row->values + k * row->pitch + i) - best);
            sum += weight;
            if (k == class)
                own = weight;
        }
        store_probability(to + i, own / sum, row->count - i);
    }
}

static void edge_probability(const struct mcv_score_row *row, const float *calibration, uint16_t *to)
{
    for (int i = 0; i < row->count; i += MCV_FLOATS) {
        mcv_vf place = mcv_vf_load(row->values + i) * (float)MCV_KNOTS_PER_UNIT + (MCV_CALIBRATION_KNOTS - 1) / 2.0F;
        place = mcv_vf_min(mcv_vf_max(place, (mcv_vf){0}), mcv_vf_all(MCV_CALIBRATION_KNOTS - 1.001F));
        mcv_vf_mask knot = __builtin_convertvector(place, mcv_vf_mask);
        mcv_vf below = place, above = place;
        for (int lane = 0; lane < MCV_FLOATS; lane++) {
            below[lane] = calibration[knot[lane]];
            above[lane] = calibration[knot[lane] + 1];
        }
        mcv_vf share = place - __builtin_convertvector(knot, mcv_vf);
        store_probability(to + i, below + share * (above - below), row->count - i);
    }
}

const struct mcv_rows_kernels MCV_KERNELS_NAME(mcv_rows_kernels) = {
    widen, add_samples, blend, best_class, class_probability, edge_probability,
};
