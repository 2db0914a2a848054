#include "vision/dictionary.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "vision/bank.h"

enum { MAX_DISC = 32, BINS = MCV_SPARE_PLANES };
enum { LARGER, SMALLER, COHERENCE };

/* Added below a ratio, so that the rounding noise of flat areas does not look like structure. */
#define FAINT 0.002F

static void combine(const struct mcv_bank *bank, enum mcv_formula formula, float *to, const float *a, const float *b,
                    float k)
{
    bank->kernels->combine(bank->grid, formula, to, a, b, k);
}

static enum mcv_channel only_channel(const struct mcv_filter *filter)
{
    return __builtin_ctz(filter->channels);
}

static float angle_of(const struct mcv_filter *filter)
{
    return isnan(filter->angle) ? 0 : filter->angle;
}

/* The root of the sum of squares, over the filter's channels, of what `one` gives. It uses bank->part. */
static void join_channels(struct mcv_bank *bank, const struct mcv_filter *filter, float *to,
                          void (*one)(struct mcv_bank *, enum mcv_channel, float scale, float *to))
{
    one(bank, only_channel(filter), filter->scale, to);
    for (int channel = (int)only_channel(filter) + 1; channel < MCV_CHANNELS; channel++)
        if (filter->channels >> channel & 1) {
            one(bank, channel, filter->scale, bank->part);
            combine(bank, MCV_HYPOTENUSE, to, to, bank->part, 1);
        }
}

static void row(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    (void)filter;
    for (int y = 0; y < bank->grid.height; y++) {
        float height = ((float)(bank->picture->top + y) + 0.5F) / (float)bank->picture->full_height;
        for (int x = 0; x < bank->grid.width; x++)
            bank->result[y * bank->grid.pitch + x] = height;
    }
}

static void smooth(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    const float *blurred = mcv_bank_blurred(bank, only_channel(filter), filter->scale);
    memcpy(bank->result, blurred, bank->grid.height * bank->grid.pitch * sizeof *blurred);
}

static void stencil(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    bank->kernels->stencil(bank->grid, filter->kind->variant, bank->result,
                           mcv_bank_blurred(bank, only_channel(filter), filter->scale), angle_of(filter));
}

static void gradient_of(struct mcv_bank *bank, enum mcv_channel channel, float scale, float *to)
{
    bank->kernels->stencil(bank->grid, MCV_GRADIENT, to, mcv_bank_blurred(bank, channel, scale), 0);
}

static void gradient(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    join_channels(bank, filter, bank->result, gradient_of);
}

static void salience(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    gradient(bank, filter);
    mcv_bank_blur(bank, bank->part, bank->result, 4 * filter->scale);
    combine(bank, MCV_RATIO, bank->result, bank->result, bank->part, FAINT / filter->scale);
}

static void crest(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    float *size = bank->spare[0];
    join_channels(bank, filter, size, gradient_of);
    bank->kernels->border(bank->grid, size, 1);
    bank->kernels->stencil(bank->grid, MCV_HESSIAN_MIN, bank->result, size, 0);
    combine(bank, MCV_SUM, bank->result, bank->result, bank->result, -2);
}

static void deviation_of(struct mcv_bank *bank, enum mcv_channel channel, float scale, float *to)
{
    const float *plane = mcv_bank_channel(bank, channel), *mean = mcv_bank_blurred(bank, channel, scale);
    float *square = bank->spare[0];
    combine(bank, MCV_PRODUCT, square, plane, plane, 0);
    mcv_bank_blur(bank, to, square, scale);
    combine(bank, MCV_PRODUCT, square, mean, mean, 0);
    combine(bank, MCV_ROOT, to, to, square, -1);
}

static void deviation(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    join_channels(bank, filter, bank->result, deviation_of);
}

/* Sums xx, yy and xy, the products of the derivatives, over the channels. */
static void multiply_derivatives(struct mcv_bank *bank, const struct mcv_filter *filter, float *const products[3])
{
    float *dx = bank->result, *dy = bank->part;
    for (int channel = 0; channel < MCV_CHANNELS; channel++) {
        if (!(filter->channels >> channel & 1))
            continue;
        const float *blurred = mcv_bank_blurred(bank, channel, filter->scale / 3);
        bank->kernels->stencil(bank->grid, MCV_DERIVATIVE, dx, blurred, 0);
        bank->kernels->stencil(bank->grid, MCV_DERIVATIVE, dy, blurred, (float)M_PI_2);
        for (int i = 0; i < 3; i++) {
            float *product = channel == (int)only_channel(filter) ? products[i] : bank->spare[3];
            combine(bank, MCV_PRODUCT, product, i == 1 ? dy : dx, i == 0 ? dx : dy, 0);
            if (product != products[i])
                combine(bank, MCV_SUM, products[i], products[i], product, 1);
        }
    }
}

static void tensor(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    float *xx = bank->spare[3], *yy = bank->spare[0], *xy = bank->spare[1], *trace = bank->result, *spread = bank->part;
    multiply_derivatives(bank, filter, bank->spare);
    mcv_bank_blur(bank, xx, bank->spare[0], filter->scale);
    mcv_bank_blur(bank, yy, bank->spare[1], filter->scale);
    mcv_bank_blur(bank, xy, bank->spare[2], filter->scale);
    combine(bank, MCV_SUM, trace, xx, yy, 1);
    combine(bank, MCV_SUM, spread, xx, yy, -1);
    combine(bank, MCV_HYPOTENUSE, spread, spread, xy, 4);
    if (filter->kind->variant == COHERENCE) {
        combine(bank, MCV_RATIO, bank->result, spread, trace, FAINT * FAINT);
        return;
    }
    combine(bank, MCV_SUM, trace, trace, spread, filter->kind->variant == LARGER ? 1 : -1);
    combine(bank, MCV_ROOT, bank->result, trace, trace, -0.5F);
}

static float total_weight(const struct mcv_taps *even)
{
    float sum = even->weights[0];
    for (int i = 1; i <= even->radius; i++)
        sum += 2 * even->weights[i];
    return sum;
}

/* A complex wave under a Gaussian is separable. What it takes from a flat area is removed. */
static void gabor(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    const float *plane = mcv_bank_channel(bank, only_channel(filter));
    float frequency = (float)M_PI_2 / filter->scale, *real = bank->result, *imaginary = bank->part;
    struct mcv_taps across[2], down[2];
    for (int odd = 0; odd < 2; odd++) {
        across[odd] = mcv_gaussian_taps(filter->scale, frequency * cosf(angle_of(filter)), odd);
        down[odd] = mcv_gaussian_taps(filter->scale, frequency * sinf(angle_of(filter)), odd);
    }
    for (int i = 0; i < 4; i++)
        bank->kernels->convolve(bank->grid, bank->spare[i], plane, &across[i % 2], &down[i / 2], bank->line);
    combine(bank, MCV_SUM, real, bank->spare[0], bank->spare[3], -1);
    combine(bank, MCV_SUM, real, real, mcv_bank_blurred(bank, only_channel(filter), filter->scale),
            -total_weight(across) * total_weight(down));
    combine(bank, MCV_SUM, imaginary, bank->spare[1], bank->spare[2], 1);
    combine(bank, MCV_HYPOTENUSE, bank->result, real, imaginary, 1);
}

/* Compares the halves of a disc, of which every `step`-th pixel in each direction is read. */
static void compare_halves(const struct mcv_bank *bank, const struct mcv_filter *filter, float *to,
                           float *const *planes, int count, int step, bool chi_squared)
{
    ptrdiff_t offsets[(2 * MAX_DISC + 1) * (MAX_DISC + 1)];
    struct mcv_disc disc = {offsets, .cut = -1, .chi_squared = chi_squared};
    if (!isnan(filter->angle)) /* the cut runs across the direction of change */
        disc.cut = (int)lround((filter->angle / M_PI + 2.5) * MCV_WEDGES) % MCV_WEDGES;
    int radius = (int)filter->scale / step, used = 0;
    for (int wedge = 0; wedge < MCV_WEDGES; wedge++) {
        for (int y = 0; y <= radius; y++)
            for (int x = y ? -radius : 1; x <= radius; x++)
                if (x * x + y * y <= radius * (radius + 1) && (int)(atan2(y, x) / M_PI * MCV_WEDGES + 1e-6) == wedge)
                    offsets[used++] = step * (y * bank->grid.pitch + x);
        disc.ends[wedge] = used;
    }
    for (int i = 0; i < count; i++)
        bank->kernels->border(bank->grid, planes[i], (int)filter->scale);
    bank->kernels->halves(bank->grid, to, planes, count, &disc);
}

static void halfdisc(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    float *planes[MCV_CHANNELS];
    int count = 0;
    for (int channel = 0; channel < MCV_CHANNELS; channel++)
        if (filter->channels >> channel & 1)
            planes[count++] = mcv_bank_channel(bank, channel);
    compare_halves(bank, filter, bank->result, planes, count, 1, false);
}

static void separation(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    struct mcv_filter inner = *filter;
    inner.scale /= 2;
    halfdisc(bank, filter);
    join_channels(bank, &inner, bank->spare[1], deviation_of);
    combine(bank, MCV_RATIO, bank->result, bank->result, bank->spare[1], 5 * FAINT);
}

/* Martin, Fowlkes and Malik (2004). The bins are centred on the local mean, so that few are needed. */
static void histogram(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    static const float widths[MCV_CHANNELS] = {0.09F, 0.035F, 0.035F, 0.05F};
    enum mcv_channel channel = only_channel(filter);
    float *level = bank->part;
    combine(bank, MCV_SUM, level, mcv_bank_channel(bank, channel), mcv_bank_blurred(bank, channel, 2 * filter->scale),
            -1);
    combine(bank, MCV_HYPOTENUSE, bank->result, level, level, 0);
    combine(bank, MCV_RATIO, level, level, bank->result, 2 * widths[channel]);
    combine(bank, MCV_SUM, level, level, level, (BINS - 1) / 2.0F); /* from -4.5 to 4.5 */
    for (int bin = 0; bin < BINS; bin++)
        combine(bank, MCV_TENT, bank->spare[bin], level, level, (float)bin - (BINS - 1) / 2.0F);
    compare_halves(bank, filter, bank->result, bank->spare, BINS, MCV_MAX((int)filter->scale / 4, 1), true);
}

static void own(struct mcv_bank *bank, const struct mcv_filter *filter)
{
    float *luma = mcv_bank_channel(bank, MCV_LUMA);
    const struct mcv_weights *weights = filter->weights;
    bank->kernels->border(bank->grid, luma, (int)filter->scale);
    bank->kernels->correlate(bank->grid, bank->result, luma, weights->values, weights->width, weights->height);
}

enum { LUMA = 1 << MCV_LUMA, ALL = (1 << MCV_CHANNELS) - 1 };

const struct mcv_filter_kind mcv_own_filter_kind = {"kernel", own, 0, MCV_MAX_RADIUS, 1, LUMA, .disc = true};

const struct mcv_filter_kind mcv_filter_kinds[] = {
    {"smooth", smooth, 0, 64, 3, LUMA, .signed_in = MCV_CHROMA, .summary = "the mean under a Gaussian"},
    {"texture", smooth, 0, 64, 3, 1 << MCV_TEXTURE, .signed_in = MCV_CHROMA, .summary = "the amount of fine detail"},
    {"deviation", deviation, 0, 64, 3, MCV_COLOUR, .summary = "the standard deviation under a Gaussian"},
    {"derivative", stencil, MCV_DERIVATIVE, 64, 3, LUMA, .angled = true, .signed_in = ALL,
     .summary = "the slope in one direction"},
    {"gradient", gradient, 0, 64, 3, MCV_COLOUR, .summary = "the steepest slope"},
    {"salience", salience, 0, 16, 15, MCV_COLOUR, .summary = "the gradient over its mean nearby"},
    {"crest", crest, 0, 64, 3, MCV_COLOUR, .signed_in = ALL, .summary = "how sharply the gradient peaks"},
    {"laplacian", stencil, MCV_LAPLACIAN, 64, 3, LUMA, .signed_in = ALL, .summary = "the sum of second derivatives"},
    {"hessian-max", stencil, MCV_HESSIAN_MAX, 64, 3, LUMA, .signed_in = ALL,
     .summary = "the greatest curvature: high on dark lines"},
    {"hessian-min", stencil, MCV_HESSIAN_MIN, 64, 3, LUMA, .signed_in = ALL,
     .summary = "the least curvature: low on light lines"},
    {"tensor-max", tensor, LARGER, 64, 4, MCV_COLOUR,
     .summary = "the root of the structure tensor's larger eigenvalue"},
    {"tensor-min", tensor, SMALLER, 64, 4, MCV_COLOUR, .summary = "the root of its smaller one: high at corners"},
    {"coherence", tensor, COHERENCE, 64, 4, MCV_COLOUR, .summary = "how far nearby gradients share a direction"},
    {"gabor", gabor, 0, 64, 3, LUMA, .angled = true, .summary = "the strength of waves four scales long"},
    {"halfdisc", halfdisc, 0, MAX_DISC, 1, MCV_COLOUR, .angled = true, .disc = true,
     .summary = "the difference between the means of a disc's halves"},
    {"separation", separation, 0, MAX_DISC, 1.5F, MCV_COLOUR, .angled = true, .disc = true,
     .summary = "that difference over the deviation"},
    {"histogram", histogram, 0, MAX_DISC, 7, LUMA, .angled = true, .disc = true,
     .summary = "the difference between the histograms of a disc's halves"},
    {"row", row, .summary = "the height in the image, from 0 at the top to 1"},
    {0},
};
