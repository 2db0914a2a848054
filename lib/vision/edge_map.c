#include "vision/edge_map.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "vision/crests.h"
#include "vision/skeleton.h"

static void cut(struct mcv_image *map, double threshold)
{
    const uint16_t least = MCV_MAX(lround(threshold * UINT16_MAX), 1);
    const size_t pixels = mcv_image_pixels(map);
    uint16_t *words = map->words;
#pragma omp simd
    for (size_t i = 0; i < pixels; i++)
        words[i] = words[i] >= least ? UINT16_MAX : 0;
}

/* Crests are two pixels wide here and there. */
static int pare(struct mcv_image *map, struct mcv_error *err)
{
    struct mcv_skeleton lines;
    if (mcv_skeleton_start(&lines, map->width, map->height, err))
        return -1;
    for (int y = 0; y < map->height; y++)
        for (int x = 0; x < map->width; x++)
            if (map->words[(size_t)y * map->width + x])
                mcv_set_bit(lines.words, mcv_skeleton_place(&lines, x, y));
    mcv_skeleton_pare(&lines);
    memset(map->words, 0, map->height * mcv_image_row_bytes(map));
    for (size_t y = 0; y < (size_t)map->height; y++)
        for (ptrdiff_t i = 0; i < lines.pitch; i++)
            for (uint64_t bits = lines.words[y * lines.pitch + i]; bits; bits &= bits - 1)
                map->words[y * map->width + 64 * i + __builtin_ctzll(bits)] = UINT16_MAX;
    mcv_skeleton_release(&lines);
    return 0;
}

static int restyle(struct mcv_image *map, const struct mcv_edge_style *style, struct mcv_error *err)
{
    bool binary = style->threshold >= 0;
    if (style->thin && mcv_keep_crests(map, false, err))
        return -1;
    if (binary)
        cut(map, style->threshold);
    if (binary && style->thin && pare(map, err))
        return -1;
    if (!style->deep)
        mcv_image_narrow(map);
    return 0;
}

struct mcv_image *mcv_edge_map(const struct mcv_model *model, const struct mcv_image *image,
                               const struct mcv_edge_style *style, struct mcv_workspace *workspace,
                               struct mcv_error *err)
{
    bool plain = !style->thin && style->threshold < 0;
    struct mcv_image *map = mcv_predict_probability(model, 0, plain && !style->deep ? 8 : 16, image, workspace, err);
    if (map && !restyle(map, style, err))
        return map;
    mcv_image_free(map);
    return NULL;
}
