/* The loops along a row that lead into and out of a prediction. Rows of floats are read and written in whole vectors,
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
    /* `count` pixels from number `first`, as 16-bit RGB. */
    void (*widen)(uint16_t *rgb, const struct mcv_image *image, size_t first, size_t count);
    /* Adds `weight` times `count` samples from number `first`, on the scale of 16 bits. */
    void (*add_samples)(float *sums, const struct mcv_image *image, size_t first, size_t count, float weight);
    /* a + share * (b - a) */
    void (*blend)(float *to, const float *a, const float *b, float share, size_t count);

    /* These write exactly row->count results. */
    void (*best_class)(const struct mcv_score_row *row, uint8_t *classes);
    /* 65535 times the probability. */
    void (*class_probability)(const struct mcv_score_row *row, int class, uint16_t *to);
    void (*edge_probability)(const struct mcv_score_row *row, const float *calibration, uint16_t *to);
};

MCV_KERNELS_DECLARE(struct mcv_rows_kernels, mcv_rows_kernels);
