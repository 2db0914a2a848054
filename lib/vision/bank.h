/* Running filters over a picture. They share its channels, and blurs of one scale if they come one after another. */
#pragma once
#include "vision/dictionary.h"
#include "vision/picture.h"
#include "vision/planes_kernel.h"

enum { MCV_SPARE_PLANES = 8 };

struct mcv_bank {
    const struct mcv_planes_kernels *kernels;
    const struct mcv_picture *picture;
    struct mcv_grid grid;
    float *channels[MCV_CHANNELS], *blurs[MCV_CHANNELS];
    float blur_scales[MCV_CHANNELS]; /* 0 while there is none */
    bool has_texture;
    float *result, *part, *spare[MCV_SPARE_PLANES];
    float *line;
};

size_t mcv_bank_scratch_size(const struct mcv_filters *filters, int width, int height);
void mcv_bank_start(struct mcv_bank *bank, const struct mcv_filters *filters, const struct mcv_picture *picture,
                    void *scratch);
/* The response to one of those filters, on bank->grid and valid until the next. */
const float *mcv_bank_apply(struct mcv_bank *bank, const struct mcv_filter *filter);

/* What filters are built from. */
float *mcv_bank_channel(struct mcv_bank *bank, enum mcv_channel channel);
/* With a border of 1. */
const float *mcv_bank_blurred(struct mcv_bank *bank, enum mcv_channel channel, float scale);
void mcv_bank_blur(const struct mcv_bank *bank, float *to, const float *from, float scale);
/* A Gaussian that sums to 1, times cos(frequency x), or with `odd` sin(frequency x). */
struct mcv_taps mcv_gaussian_taps(float scale, float frequency, bool odd);

/* Rows `first` to `first` + grid.height - 1 of one filter's response. */
typedef void mcv_response_sink(void *context, size_t filter, int first, const float *plane, struct mcv_grid grid);

/* Runs every filter over a picture of any height, in bands, from the top down. */
int mcv_bank_sweep(const struct mcv_filters *filters, const struct mcv_picture *picture, mcv_response_sink *sink,
                   void *context, struct mcv_error *err) MCV_MUST_USE;
