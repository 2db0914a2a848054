#include "vision/crests.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/planes_kernel.h"
#include "vision/thinning_kernel.h"

enum { BAND = 64, MARGIN = 8, FADE = 5, LIGHT_RADIUS = 1, BROAD_RADIUS = 4, BORDER = 2, ROW_GROUP = 64 };

/* Some rows of the map, with margins. */
struct band {
    struct mcv_grid grid;
    int top;
    float *raw, *light, *broad; /* the map, and blurred once and twice */
    float *line;
};

static void blur(const struct band *band, float *to, const float *from, int radius)
{
    struct mcv_taps tent = {radius, 1};
    for (int i = 0; i <= radius; i++)
        tent.weights[i] = (float)(radius + 1 - i) / (float)((radius + 1) * (radius + 1));
    MCV_KERNELS(mcv_planes_kernels)->convolve(band->grid, to, from, &tent, &tent, band->line);
    MCV_KERNELS(mcv_planes_kernels)->border(band->grid, to, BORDER);
}

static float fade(int i, int count)
{
    return (float)MCV_MIN(MCV_MIN(i, count - 1 - i), FADE) / FADE;
}

static void suppress_row(struct mcv_image *map, const struct band *band, int y, bool as_published)
{
    uint16_t *row = map->words + (size_t)y * map->width;
    const ptrdiff_t pitch = band->grid.pitch, start = (y - band->top) * pitch;
    const int width = map->width;
    float *crests = band->line, across = fade(y, map->height);
    MCV_KERNELS(mcv_thinning_kernels)
        ->crests(crests, band->light + start, band->broad + start, pitch, width, as_published);
    if (!as_published) {
#pragma omp simd
        for (int x = 0; x < width; x++)
            row[x] &= -(crests[x] >= 0);
        return;
    }
    for (int x = 0; x < width; x = x == FADE - 1 ? MCV_MAX(FADE, width - FADE) : x + 1)
        crests[x] *= fade(x, width);
#pragma omp simd
    for (int x = 0; x < width; x++)
        row[x] = (uint16_t)(int)(crests[x] * across + 0.25F); /* where it is -1, this is 0 */
}

/* The rows above `first` have been overwritten in the map, so they come from the band before. */
static void load_band(struct band *band, const struct mcv_image *map, int first)
{
    ptrdiff_t pitch = band->grid.pitch;
    int top = MCV_MAX(first - MARGIN, 0), bottom = MCV_MIN(first + BAND + MARGIN, map->height);
    memmove(band->raw, band->raw + (top - band->top) * pitch, (first - top) * pitch * sizeof(float));
    for (int y = first; y < bottom; y++) {
        float *to = band->raw + (y - top) * pitch;
        const uint16_t *from = map->words + (size_t)y * map->width;
#pragma omp simd
        for (int x = 0; x < map->width; x++)
            to[x] = from[x];
    }
    band->top = top;
    band->grid.height = bottom - top;
    blur(band, band->light, band->raw, LIGHT_RADIUS);
    blur(band, band->broad, band->light, BROAD_RADIUS);
}

int mcv_keep_crests(struct mcv_image *map, bool as_published, struct mcv_error *err)
{
    size_t pitch = mcv_round_up(map->width, ROW_GROUP) + ROW_GROUP / 4;
    size_t plane = pitch * (MCV_MIN(map->height, BAND + 2 * MARGIN) + 2 * BORDER + 1), first = (BORDER + 1) * pitch;
    float *memory = mcv_alloc(3 * plane + pitch + 2 * MCV_MAX_RADIUS, sizeof *memory, err);
    if (!memory)
        return -1;
    struct band band = {{map->width, 0, (ptrdiff_t)pitch}, .raw = memory + first, .line = memory + 3 * plane};
    band.light = band.raw + plane;
    band.broad = band.light + plane;
    for (int y = 0; y < map->height; y++) {
        if (y % BAND == 0)
            load_band(&band, map, y);
        suppress_row(map, &band, y, as_published);
    }
    free(memory);
    return 0;
}
