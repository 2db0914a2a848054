#include "vision/rows_kernel.h"

#include "base/memory.h"
#include "base/simd.h"
#include "vision/model.h"

typedef uint8_t byte_vector __attribute__((vector_size(MCV_FLOATS)));
typedef uint16_t word_vector __attribute__((vector_size(2 * MCV_FLOATS)));

MCV_INLINE mcv_vf pick(mcv_vf from, mcv_vf_mask lanes)
{
#ifdef __clang__
    mcv_vf picked = from;
    for (int lane = 0; lane < MCV_FLOATS; lane++)
        picked[lane] = from[lanes[lane] % MCV_FLOATS];
    return picked;
#else
    return __builtin_shuffle(from, lanes);
#endif
}

static void stretch(float *to, const float *from, const int *cells, const float *shares, size_t count, bool enlarges)
{
    for (size_t i = 0; i < count; i += MCV_FLOATS) {
        mcv_vf share = mcv_vf_load(shares + i), left = {0}, right = {0};
        if (enlarges) { /* so the cells of these pixels lie within one vector */
            mcv_vf_mask lanes;
            memcpy(&lanes, cells + i, sizeof lanes);
            lanes -= cells[i];
            left = pick(mcv_vf_load(from + cells[i]), lanes);
            right = pick(mcv_vf_load(from + cells[i] + 1), lanes);
        } else {
            for (int lane = 0; lane < MCV_FLOATS; lane++) {
                left[lane] = from[cells[i + lane]];
                right[lane] = from[cells[i + lane] + 1];
            }
        }
        mcv_vf_store(to + i, left + share * (mcv_vf_select(share > 0, right, left) - left));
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

/* Compilers narrow well only by halves. */
MCV_INLINE void store_samples(struct mcv_image *map, size_t at, mcv_vf_mask samples, int left)
{
    word_vector words = __builtin_convertvector(samples, word_vector);
    byte_vector bytes = __builtin_convertvector(words, byte_vector);
    if (map->depth == 8)
        store_part(map->bytes + at, &bytes, 1, left);
    else
        store_part(map->words + at, &words, 2, left);
}

MCV_INLINE void store_grey(struct mcv_image *map, const struct mcv_score_row *row, int i, mcv_vf grey)
{
    mcv_vf level = mcv_vf_min(mcv_vf_max(grey, (mcv_vf){0}), mcv_vf_all(1)) * 65535 + 0.5F;
    mcv_vf_mask samples = __builtin_convertvector(level, mcv_vf_mask);
    store_samples(map, (size_t)row->y * map->width + row->x + i, map->depth == 8 ? MCV_NARROWED(samples) : samples,
                  row->count - i);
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
        byte_vector bytes = __builtin_convertvector(__builtin_convertvector(class, word_vector), byte_vector);
        store_part(classes + i, &bytes, 1, row->count - i);
    }
}

static void class_probability(const struct mcv_score_row *row, int class, struct mcv_image *map)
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
        store_grey(map, row, i, own / sum);
    }
}

static void edge_probability(const struct mcv_score_row *row, const float *calibration, struct mcv_image *map)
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
        store_grey(map, row, i, below + share * (above - below));
    }
}

static void shade(const struct mcv_score_row *row, float zero, float gain, struct mcv_image *map)
{
    for (int i = 0; i < row->count; i += MCV_FLOATS)
        store_grey(map, row, i, zero + gain * mcv_vf_load(row->values + i));
}

static float largest(const float *values, size_t count, float least)
{
    mcv_vf most = {0};
    size_t i = 0;
    for (; i + MCV_FLOATS <= count; i += MCV_FLOATS)
        most = mcv_vf_max(mcv_vf_abs(mcv_vf_load(values + i)), most);
    for (; i < count; i++)
        least = MCV_MAX(fabsf(values[i]), least);
    for (int lane = 0; lane < MCV_FLOATS; lane++)
        least = MCV_MAX(most[lane], least);
    return least;
}

const struct mcv_rows_kernels MCV_KERNELS_NAME(mcv_rows_kernels) = {
    stretch, blend, best_class, class_probability, edge_probability, shade, largest,
};
