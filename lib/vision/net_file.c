#include "vision/net_file.h"

#include <math.h>

#include "vision/bytes.h"

enum { SEES_ROW = 1, TWO_SCALES = 2, MIRRORS = 4, BY_CRESTS = 8 };
enum { FORMAT = 2, HALF_SIGN = 0x8000, HALF_EXPONENT = 0x7c00, EXTRA_BITS = 13 };

/* IEEE half precision. Scaling by 2^-112 moves a float's exponent to where a half has it, also for subnormal halves. */
static uint16_t to_half(float value)
{
    float scaled = fminf(fabsf(value), 65504) * 0x1p-112F;
    uint32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    return (uint16_t)((bits + (1 << (EXTRA_BITS - 1))) >> EXTRA_BITS | (signbit(value) ? HALF_SIGN : 0));
}

static float from_half(uint16_t half)
{
    uint32_t bits = (uint32_t)(half & HALF_SIGN) << 16 | (uint32_t)(half & ~HALF_SIGN) << EXTRA_BITS;
    float scaled;
    memcpy(&scaled, &bits, sizeof scaled);
    return scaled * 0x1p112F;
}

void mcv_net_encode(const struct mcv_net *net, struct mcv_text *bytes)
{
    const struct mcv_net_shape *shape = &net->shape;
    const uint32_t flags = shape->sees_row * SEES_ROW | shape->two_scales * TWO_SCALES | shape->mirrors * MIRRORS |
                           shape->by_crests * BY_CRESTS;
    const uint32_t header[] = {FORMAT, shape->colours, flags, shape->classes, shape->cell, shape->levels};
    mcv_text_append(bytes, header, sizeof header);
    for (int l = 0; l < shape->levels; l++) {
        mcv_put_u32(bytes, shape->level[l].width);
        mcv_put_u32(bytes, shape->level[l].down);
        mcv_put_u32(bytes, shape->level[l].up);
    }
    mcv_put_floats(bytes, net->mean, shape->colours);
    mcv_put_floats(bytes, net->gain, shape->colours);
    for (size_t i = 0; i < net->parameter_count; i++) {
        uint16_t half = to_half(net->parameters[i]);
        mcv_text_append(bytes, &half, sizeof half);
    }
}

static bool read_shape(struct mcv_cursor *cursor, struct mcv_net_shape *shape)
{
    shape->colours = (int)mcv_get_u32(cursor, MCV_NET_MAX_COLOURS);
    uint32_t flags = mcv_get_u32(cursor, SEES_ROW | TWO_SCALES | MIRRORS | BY_CRESTS);
    shape->sees_row = flags & SEES_ROW;
    shape->two_scales = flags & TWO_SCALES;
    shape->mirrors = flags & MIRRORS;
    shape->by_crests = flags & BY_CRESTS;
    shape->classes = (int)mcv_get_u32(cursor, MCV_NET_MAX_CLASSES);
    shape->cell = (int)mcv_get_u32(cursor, INT32_MAX);
    shape->levels = (int)mcv_get_u32(cursor, MCV_NET_MAX_LEVELS);
    for (int l = 0; l < shape->levels; l++) {
        shape->level[l].width = (int)mcv_get_u32(cursor, MCV_NET_MAX_WIDTH);
        shape->level[l].down = (int)mcv_get_u32(cursor, MCV_NET_MAX_DEPTH);
        shape->level[l].up = (int)mcv_get_u32(cursor, MCV_NET_MAX_DEPTH);
    }
    return !cursor->bad && mcv_net_shape_is_valid(shape);
}

/* Checks all that can be checked before memory is taken, and leaves the cursor after the shape. */
static int read_header(struct mcv_cursor *cursor, const struct mcv_model *model, struct mcv_net_shape *shape,
                       struct mcv_error *err)
{
    uint32_t format = mcv_get_u32(cursor, UINT32_MAX);
    if (format > FORMAT)
        return mcv_fail(err, MCV_BAD_INPUT, "the net is of a newer format (%u) than this release reads (%d)", format,
                        FORMAT);
    if (!format || !read_shape(cursor, shape))
        return mcv_fail(err, MCV_BAD_INPUT, "the net's shape is damaged");
    if (shape->classes != mcv_net_classes(model) || (model->task == MCV_EDGES ? shape->cell != 1 : shape->two_scales))
        return mcv_fail(err, MCV_BAD_INPUT, "the net's outputs are not those of the model");
    struct mcv_net layout;
    mcv_net_lay_out(&layout, shape);
    size_t size = 2 * sizeof(float) * shape->colours + layout.parameter_count * sizeof(uint16_t);
    if (cursor->left != size)
        return mcv_fail(err, MCV_BAD_INPUT, "the net's weights are %s: %zu bytes, where its shape has %zu",
                        cursor->left < size ? "truncated" : "damaged", cursor->left, size);
    return 0;
}

static bool read_numbers(struct mcv_cursor *cursor, struct mcv_net *net)
{
    mcv_get_floats(cursor, net->mean, net->shape.colours);
    mcv_get_floats(cursor, net->gain, net->shape.colours);
    bool finite = !cursor->bad;
    for (size_t i = 0; i < net->parameter_count; i++) {
        uint16_t half;
        memcpy(&half, cursor->next + i * sizeof half, sizeof half);
        finite &= (half & HALF_EXPONENT) != HALF_EXPONENT;
        net->parameters[i] = from_half(half);
    }
    return finite;
}

struct mcv_net *mcv_net_decode(const struct mcv_model *model, struct mcv_error *err)
{
    struct mcv_cursor cursor = {model->weights, model->weights_size};
    struct mcv_net_shape shape = {0};
    struct mcv_net *net = read_header(&cursor, model, &shape, err) ? NULL : mcv_net_new(&shape, false, err);
    if (!net)
        return NULL;
    if (!read_numbers(&cursor, net)) {
        mcv_error_set(err, MCV_BAD_INPUT, "the net's weights are damaged: not all are finite");
        mcv_net_free(net);
        return NULL;
    }
    mcv_net_refresh(net, NULL);
    return net;
}
