#include "lang/picture.h"

#include <string.h>

#include "image/image.h"

struct mcv_named_image *mcv_picture_find(const struct mcv_model *model, const char *name)
{
    for (size_t i = 0; i < model->image_count; i++)
        if (strcmp(model->images[i].name, name) == 0)
            return &model->images[i];
    return NULL;
}

/* Channel 0 is grey. */
static const struct mcv_raster *raster_of(struct mcv_graph *g, struct mcv_named_image *named, int channel)
{
    if (named->rasters[channel])
        return named->rasters[channel];
    const struct mcv_image *image = named->image;
    struct mcv_raster *raster = mcv_graph_alloc(g, 1, sizeof *raster);
    float *values = mcv_graph_alloc(g, mcv_image_pixels(image), sizeof *values);
    if (!raster || !values)
        return NULL;
    *raster = (struct mcv_raster){image->width, image->height, values, MCV_SPAN(INFINITY, 0)};
    for (size_t i = 0; i < mcv_image_pixels(image); i++) {
        values[i] = (float)(channel ? mcv_image_channel(image, i, channel - 1) : mcv_image_grey(image, i));
        raster->range = mcv_interval_hull(raster->range, MCV_SPAN(values[i], values[i]));
    }
    return named->rasters[channel] = raster;
}

struct mcv_node *mcv_picture_pixel(struct mcv_model *model, struct mcv_named_image *image, struct mcv_node **arguments,
                                   size_t count)
{
    struct mcv_graph *g = model->graph;
    if (count != 2 && count != 3)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "an image takes (x, y) or (x, y, channel)");
    int channel = 0;
    for (int c = 1; count == 3 && c <= 3; c++)
        channel = mcv_node_is(arguments[2], c) ? c : channel;
    if (count == 3 && !channel)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "a channel is the constant 1, 2 or 3, for red, green or blue");
    const struct mcv_raster *raster = raster_of(g, image, channel);
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_PIXEL, 0, mcv_common_length(g, arguments, 2), (uintptr_t)raster,
                                               raster, 2, arguments});
}
