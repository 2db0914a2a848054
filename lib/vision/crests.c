#include "vision/crests.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/planes_kernel.h"

enum { BAND = 256, MARGIN = 8, FADE = 5, LIGHT_RADIUS = 1, BROAD_RADIUS = 4, BORDER = 2, ROW_GROUP = 64, FLANK = 12 };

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

/* Bilinear, for |dx| and |dy| up to 1. */
static float beside(const float *at, ptrdiff_t pitch, float dx, float dy)
{
    ptrdiff_t across = dx < 0 ? -1 : 1, down = dy < 0 ? -pitch : pitch;
    float near = at[0] + fabsf(dx) * (at[across] - at[0]), far = at[down] + fabsf(dx) * (at[down + across] - at[down]);
    return near + fabsf(dy) * (far - near);
}

/* The published form takes the ratio of the two curvatures for the tangent of the normal's angle, and allows 1%. Ours
 * takes the direction of the strongest downward curvature. On the flank of a curved ridge that runs along the ridge,
 * but there it is small beside the slope. */
static bool is_crest(const struct band *band, ptrdiff_t at, bool as_published)
{
    ptrdiff_t pitch = band->grid.pitch;
    const float *broad = band->broad + at, *light = band->light + at;
    float xx = broad[-2] + broad[2] - 2 * *broad, yy = broad[-2 * pitch] + broad[2 * pitch] - 2 * *broad;
    float xy = (broad[pitch + 1] - broad[pitch - 1]) - (broad[1 - pitch] - broad[-1 - pitch]), dx, dy;
    if (as_published) {
        dx = xx + 4e-5F * UINT16_MAX;
        dy = xy > 0 ? -yy : xy < 0 ? yy : 0;
    } else {
        float least = (xx + yy) / 2 - sqrtf((xx - yy) * (xx - yy) / 4 + xy * xy);
        float gx = broad[1] - broad[-1], gy = broad[pitch] - broad[-pitch];
        if (least >= 0 || FLANK * FLANK * least * least < gx * gx + gy * gy)
            return false;
        dx = xx < yy ? least - yy : xy;
        dy = xx < yy ? xy : least - xx;
    }
    float length = sqrtf(dx * dx + dy * dy), height = *light * (as_published ? 1.01F : 1);
    dx = length > 0 ? dx / length : 1;
    dy = length > 0 ? dy / length : 0;
    return height >= beside(light, pitch, dx, dy) && height >= beside(light, pitch, -dx, -dy);
}

static float fade(int i, int count)
{
    return (float)MCV_MIN(MCV_MIN(i, count - 1 - i), FADE) / FADE;
}

static void suppress_row(struct mcv_image *map, const struct band *band, int y, bool as_published)
{
    uint16_t *row = map->words + (size_t)y * map->width;
    ptrdiff_t start = (y - band->top) * band->grid.pitch;
    for (int x = 0; x < map->width; x++)
        if (!is_crest(band, start + x, as_published))
            row[x] = 0;
        else if (as_published)
            row[x] = (uint16_t)(band->light[start + x] * fade(x, map->width) * fade(y, map->height) + 0.25F);
}

/* The rows above `first` have been overwritten in the map, so they come from the band before. */
static void load_band(struct band *band, const struct mcv_image *map, int first)
{
    ptrdiff_t pitch = band->grid.pitch;
    int top = MCV_MAX(first - MARGIN, 0), bottom = MCV_MIN(first + BAND + MARGIN, map->height);
    memmove(band->raw, band->raw + (top - band->top) * pitch, (first - top) * pitch * sizeof(float));
    for (int y = first; y < bottom; y++)
        for (int x = 0; x < map->width; x++)
            band->raw[(y - top) * pitch + x] = map->words[(size_t)y * map->width + x];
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
