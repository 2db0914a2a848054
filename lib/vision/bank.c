#include "vision/bank.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { PLANES = 2 * MCV_CHANNELS + 2 + MCV_SPARE_PLANES, GROUP_FLOATS = 64, VECTOR_FLOATS = 16, BAND_PIXELS = 1 << 20 };

struct layout {
    size_t border, left, pitch, plane, line;
};

static struct layout lay_out(const struct mcv_filters *filters, int width, int height)
{
    struct layout layout = {1};
    for (size_t i = 0; i < filters->count; i++)
        if (filters->items[i].kind->disc)
            layout.border = MCV_MAX(layout.border, (size_t)filters->items[i].scale);
    layout.left = mcv_round_up(layout.border, VECTOR_FLOATS);
    /* An odd number of cache lines, so that the rows of a column do not compete for one set. */
    layout.pitch = (mcv_round_up(width, GROUP_FLOATS) + 2 * layout.left) | VECTOR_FLOATS;
    layout.plane = layout.pitch * (height + 2 * layout.border) + 3 * VECTOR_FLOATS;
    layout.line = layout.pitch + 2 * MCV_MAX_RADIUS;
    return layout;
}

size_t mcv_bank_scratch_size(const struct mcv_filters *filters, int width, int height)
{
    struct layout layout = lay_out(filters, width, height);
    return (PLANES * layout.plane + layout.line) * sizeof(float);
}

void mcv_bank_start(struct mcv_bank *bank, const struct mcv_filters *filters, const struct mcv_picture *picture,
                    void *scratch)
{
    struct layout layout = lay_out(filters, picture->width, picture->height);
    struct mcv_grid grid = {picture->width, picture->height, (ptrdiff_t)layout.pitch};
    float *first = (float *)scratch + layout.line + layout.border * layout.pitch + layout.left;
    *bank = (struct mcv_bank){MCV_KERNELS(mcv_planes_kernels), picture, grid, .line = scratch};
    bank->result = first;
    bank->part = first + layout.plane;
    for (int c = 0; c < MCV_CHANNELS; c++) {
        bank->channels[c] = first + (2 + 2 * c) * layout.plane;
        bank->blurs[c] = bank->channels[c] + layout.plane;
    }
    for (int i = 0; i < MCV_SPARE_PLANES; i++)
        bank->spare[i] = first + (PLANES - MCV_SPARE_PLANES + i) * layout.plane;
    unsigned channels = 0;
    for (size_t i = 0; i < filters->count; i++)
        channels |= filters->items[i].channels;
    bank->kernels->split(grid, bank->channels, picture->rgb, channels & MCV_CHROMA);
}

struct mcv_taps mcv_gaussian_taps(float scale, float frequency, bool odd)
{
    struct mcv_taps taps = {mcv_gaussian_radius(scale), odd ? -1 : 1};
    double sum = 0;
    for (int i = 0; i <= taps.radius; i++)
        sum += (i ? 2 : 1) * exp(-0.5 * i * i / scale / scale);
    for (int i = 0; i <= taps.radius; i++)
        taps.weights[i] = (float)(exp(-0.5 * i * i / scale / scale) / sum * (odd ? sin : cos)((double)frequency * i));
    return taps;
}

void mcv_bank_blur(const struct mcv_bank *bank, float *to, const float *from, float scale)
{
    struct mcv_taps taps = mcv_gaussian_taps(scale, 0, false);
    bank->kernels->convolve(bank->grid, to, from, &taps, &taps, bank->line);
}

static const float *blurred(struct mcv_bank *bank, enum mcv_channel channel, float scale)
{
    if (bank->blur_scales[channel] != scale) {
        mcv_bank_blur(bank, bank->blurs[channel], bank->channels[channel], scale);
        bank->kernels->border(bank->grid, bank->blurs[channel], 1);
        bank->blur_scales[channel] = scale;
    }
    return bank->blurs[channel];
}

float *mcv_bank_channel(struct mcv_bank *bank, enum mcv_channel channel)
{
    float *plane = bank->channels[channel];
    if (channel == MCV_TEXTURE && !bank->has_texture) {
        bank->kernels->stencil(bank->grid, MCV_GRADIENT, plane, blurred(bank, MCV_LUMA, MCV_TEXTURE_SCALE), 0);
        bank->kernels->combine(bank->grid, MCV_ROOT, plane, plane, plane, 0);
        bank->has_texture = true;
    }
    return plane;
}

const float *mcv_bank_blurred(struct mcv_bank *bank, enum mcv_channel channel, float scale)
{
    mcv_bank_channel(bank, channel);
    return blurred(bank, channel, scale);
}

const float *mcv_bank_apply(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    filter->kind->apply(bank, filter);
    return bank->result;
}

int mcv_bank_sweep(const struct mcv_filters *filters, const struct mcv_picture *picture, mcv_response_sink *sink,
                   void *context, struct mcv_error *err)
{
    int margin = mcv_filters_margin(filters), rows = MCV_MAX(BAND_PIXELS / picture->width, 4 * margin + 1);
    size_t size = mcv_bank_scratch_size(filters, picture->width, MCV_MIN(rows + 2 * margin, picture->height));
    void *scratch = mcv_alloc_raw(size, 1, err);
    if (!scratch)
        return -1;
    for (int first = 0; first < picture->height; first += rows) {
        int top = MCV_MAX(first - margin, 0), bottom = MCV_MIN(first + rows + margin, picture->height);
        struct mcv_picture band = {picture->width, bottom - top, picture->rgb + (size_t)3 * top * picture->width,
                                   picture->top + top, picture->full_height};
        struct mcv_bank bank;
        mcv_bank_start(&bank, filters, &band, scratch);
        struct mcv_grid core = {picture->width, MCV_MIN(rows, picture->height - first), bank.grid.pitch};
        for (size_t i = 0; i < filters->count; i++)
            sink(context, i, first, mcv_bank_apply(&bank, &filters->items[i]) + (first - top) * core.pitch, core);
    }
    free(scratch);
    return 0;
}
