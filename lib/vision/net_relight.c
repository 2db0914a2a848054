#include "vision/net_relight.h"

#include <math.h>

#include "base/memory.h"

enum { BLOCK = 8 };

static float within(struct mcv_rng *rng, double reach)
{
    return (float)mcv_rng_within(rng, reach);
}

static bool chance(struct mcv_rng *rng, double probability)
{
    return mcv_rng_uniform(rng) < probability;
}

static inline float luma(mcv_colour c)
{
    return 0.299F * c[0] + 0.587F * c[1] + 0.114F * c[2];
}

static inline mcv_colour clip(mcv_colour c)
{
    for (int i = 0; i < 4; i++) {
        float floored = c[i] > 0 ? c[i] : 0;
        c[i] = floored < 1 ? floored : 1;
    }
    return c;
}

/* A sum of two random bytes is near enough to normal, and far cheaper. */
static void add_noise(const struct mcv_crop_colours *crop, float sd, bool grey, struct mcv_rng *rng)
{
    const float scale = sd / 104.5F;
    for (mcv_colour *pixel = crop->pixels; pixel < crop->pixels + crop->width * crop->height; pixel++) {
        uint64_t bits = mcv_rng_bits(rng);
        mcv_colour noise = {0};
        for (int c = 0; c < 3; c++, bits >>= grey ? 0 : 16)
            noise[c] = (float)((int)(bits & 255) - (int)(bits >> 8 & 255));
        *pixel += scale * noise;
    }
}

/* to = (matrix from)', so that doing it twice transforms both axes. */
static void transform_block(const float *matrix, int row, int step, const mcv_colour *from, mcv_colour *to)
{
    for (int i = 0; i < BLOCK; i++)
        for (int j = 0; j < BLOCK; j++) {
            mcv_colour sum = {0};
            for (int k = 0; k < BLOCK; k++)
                sum += matrix[i * row + k * step] * from[k * BLOCK + j];
            to[j * BLOCK + i] = sum;
        }
}

/* As JPEG does: rounds a block's cosine transform, more coarsely for fine detail and for colour than for brightness. */
static void compress_block(mcv_colour *corner, int stride, const float *cosines, float coarseness)
{
    mcv_colour block[BLOCK * BLOCK], half[BLOCK * BLOCK];
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        mcv_colour c = corner[i / BLOCK * stride + i % BLOCK];
        block[i] = (mcv_colour){luma(c), c[0] - luma(c), c[2] - luma(c)};
    }
    transform_block(cosines, BLOCK, 1, block, half);
    transform_block(cosines, BLOCK, 1, half, block);
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        int frequency = i / BLOCK + i % BLOCK;
        for (int c = 0; c < 3; c++) {
            float step = coarseness * (float)(c ? 24 + 30 * frequency : 12 + frequency * frequency) / 255;
            block[i][c] = step * rintf(block[i][c] / step);
        }
    }
    transform_block(cosines, 1, BLOCK, block, half);
    transform_block(cosines, 1, BLOCK, half, block);
    for (int i = 0; i < BLOCK * BLOCK; i++) {
        mcv_colour differences = {block[i][1], 0, block[i][2]};
        differences[1] = -luma(differences) / 0.587F;
        corner[i / BLOCK * stride + i % BLOCK] = block[i][0] + differences;
    }
}

static void compress(const struct mcv_crop_colours *crop, float coarseness)
{
    float cosines[BLOCK * BLOCK];
    for (int f = 0; f < BLOCK; f++)
        for (int x = 0; x < BLOCK; x++)
            cosines[f * BLOCK + x] = (float)(sqrt((f ? 2.0 : 1.0) / BLOCK) * cos(M_PI * f * (x + 0.5) / BLOCK));
    /* The crop has a border of one pixel, so these blocks lie where a file's do. */
    for (int y = 1; y + BLOCK <= crop->height; y += BLOCK)
        for (int x = 1; x + BLOCK <= crop->width; x += BLOCK)
            compress_block(crop->pixels + y * crop->width + x, crop->width, cosines, coarseness);
}

void mcv_relight_photograph(const struct mcv_crop_colours *crop, bool grey, struct mcv_rng *rng)
{
    float exposure = expf(within(rng, 0.25)), bend = within(rng, 0.5), haze = within(rng, 0.06);
    float saturation = expf(within(rng, 0.35));
    mcv_colour tint = {1, 1, 1};
    for (int c = 0; c < 3; c++)
        tint[c] += within(rng, 0.07);
    if (chance(rng, 0.1)) { /* dusk */
        exposure *= 0.55F;
        bend -= 0.4F;
        tint *= (mcv_colour){0.92F, 1, 1.08F};
    }
    if (grey || chance(rng, 0.07)) {
        grey = true;
        saturation = 0;
        tint = (mcv_colour){1, 1, 1};
    }
    tint *= exposure * (1 - haze);
    for (mcv_colour *pixel = crop->pixels; pixel < crop->pixels + crop->width * crop->height; pixel++) {
        mcv_colour c = *pixel;
        c += bend * c * (1 - c);
        *pixel = clip((saturation * c + (1 - saturation) * luma(c)) * tint + haze * exposure);
    }
    if (chance(rng, 0.1))
        add_noise(crop, 0.035F * expf(within(rng, 1)), grey, rng);
    else if (chance(rng, 0.06))
        compress(crop, 2.5F * expf(within(rng, 0.9)));
}

void mcv_relight_slightly(const struct mcv_crop_colours *crop, float mean, float sd, struct mcv_rng *rng)
{
    /* Half of the crops keep their levels, which may be all that tells two classes apart. */
    const double reach = chance(rng, 0.5);
    float contrast = expf(within(rng, 0.15 * reach)), shift = mean * (1 - contrast) + sd * within(rng, 0.2 * reach);
    for (mcv_colour *pixel = crop->pixels; pixel < crop->pixels + crop->width * crop->height; pixel++)
        *pixel = contrast * *pixel + shift;
    if (chance(rng, 0.25))
        add_noise(crop, 0.1F * sd * expf(within(rng, 0.7)), false, rng);
}
