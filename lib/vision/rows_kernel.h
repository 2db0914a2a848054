/* The loops along a row that lead out of a prediction. Rows of floats are read and written in whole vectors,
 * so that a pixel gets the same bits wherever a tile starts. */
#pragma once
#include "base/isa.h"
#include "image/image.h"

/* Part of one row of the image: score k of pixel x + i is values[k * pitch + i]. */
struct mcv_score_row {
    int x, y, count;
    int outputs;
    const float *values;
    size_t pitch;
};

struct mcv_rows_kernels {
    /* to[i] is from[cells[i]], moved by shares[i] toward the next. If it `enlarges`, cells rise by at most 1. */
    void (*stretch)(float *to, const float *from, const int *cells, const float *shares, size_t count, bool enlarges);
    /* a + share * (b - a) */
    void (*blend)(float *to, const float *a, const float *b, float share, size_t count);

    /* These write exactly row->count results. */
    void (*best_class)(const struct mcv_score_row *row, uint8_t *classes);
    /* Into the row's place in a grey map. */
    void (*class_probability)(const struct mcv_score_row *row, int class, struct mcv_image *map);
    void (*edge_probability)(const struct mcv_score_row *row, const float *calibration, struct mcv_image *map);
    /* zero + gain * score, where 1 is white. */
    void (*shade)(const struct mcv_score_row *row, float zero, float gain, struct mcv_image *map);
    /* The greatest magnitude, or `least` if that is more. */
    float (*largest)(const float *values, size_t count, float least);
};

MCV_KERNELS_DECLARE(struct mcv_rows_kernels, mcv_rows_kernels);
