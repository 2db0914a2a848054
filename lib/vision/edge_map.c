#include "vision/edge_map.h"

#include <math.h>

#include "base/memory.h"
#include "vision/crests.h"
#include "vision/skeleton.h"

static void cut(struct mcv_image *map, double threshold)
{
    long least = MCV_MAX(lround(threshold * UINT16_MAX), 1);
    for (size_t i = 0; i < mcv_image_pixels(map); i++)
        map->words[i] = map->words[i] >= least ? UINT16_MAX : 0;
}

/* Crests are two pixels wide here and there. */
static int pare(struct mcv_image *map, struct mcv_error *err)
{
    struct mcv_skeleton skeleton = {0};
    int result = mcv_skeleton_start(&skeleton, map->width, map->height, 1, err);
    for (int y = 0; y < map->height && !result; y++)
        for (int x = 0; x < map->width && !result; x++)
            if (map->words[(size_t)y * map->width + x])
                result = mcv_skeleton_add(&skeleton, mcv_skeleton_place(&skeleton, x, y), err);
    if (!result)
        mcv_skeleton_pare(&skeleton);
    for (int y = 0; y < map->height && !result; y++)
        for (int x = 0; x < map->width; x++)
            if (!skeleton.cells[mcv_skeleton_place(&skeleton, x, y)])
                map->words[(size_t)y * map->width + x] = 0;
    mcv_skeleton_release(&skeleton);
    return result;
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
    struct mcv_image *map = mcv_predict_probability(model, 0, image, workspace, err);
    if (map && !restyle(map, style, err))
        return map;
    mcv_image_free(map);
    return NULL;
}
