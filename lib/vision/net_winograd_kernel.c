/* A tile of outputs is A' ((G w G') . (B' d B)) A, for weights w and a 6x6 patch d. Summed over input channels, the
 * elementwise product becomes one matrix product for each of the 36 points. */
#include "vision/net_winograd_kernel.h"

#include "base/memory.h"
#include "base/simd.h"
#include "vision/net_product_kernel.h"

enum { TILE = MCV_WINOGRAD_TILE, PATCH = 6, POINTS = MCV_WINOGRAD_POINTS, BATCH = MCV_WINOGRAD_BATCH };

typedef void line_transform(const mcv_vf *from, mcv_vf *to);

/* B' */
MCV_INLINE void patch_to_points(const mcv_vf *d, mcv_vf *to)
{
    mcv_vf even4 = d[4] - 4 * d[2], odd4 = d[3] - 4 * d[1], even1 = d[4] - d[2], odd1 = d[3] - d[1];
    to[0] = even1 + 4 * (d[0] - d[2]);
    to[1] = even4 + odd4;
    to[2] = even4 - odd4;
    to[3] = even1 + 2 * odd1;
    to[4] = even1 - 2 * odd1;
    to[5] = d[5] - d[3] - 4 * odd1;
}

/* A' */
MCV_INLINE void points_to_tile(const mcv_vf *m, mcv_vf *to)
{
    mcv_vf sum1 = m[1] + m[2], gap1 = m[1] - m[2], sum2 = m[3] + m[4], gap2 = m[3] - m[4];
    to[0] = m[0] + sum1 + sum2;
    to[1] = gap1 + 2 * gap2;
    to[2] = sum1 + 4 * sum2;
    to[3] = gap1 + 8 * gap2 + m[5];
}

/* A */
MCV_INLINE void tile_to_points(const mcv_vf *y, mcv_vf *to)
{
    mcv_vf even1 = y[0] + y[2], odd1 = y[1] + y[3], even2 = y[0] + 4 * y[2], odd2 = y[1] + 4 * y[3];
    to[0] = y[0];
    to[1] = even1 + odd1;
    to[2] = even1 - odd1;
    to[3] = even2 + 2 * odd2;
    to[4] = even2 - 2 * odd2;
    to[5] = y[3];
}

/* G */
MCV_INLINE void weights_to_points(const mcv_vf *w, mcv_vf *to)
{
    mcv_vf even1 = w[0] + w[2], even2 = w[0] + 4 * w[2];
    to[0] = 0.25F * w[0];
    to[1] = -1.0F / 6 * (even1 + w[1]);
    to[2] = -1.0F / 6 * (even1 - w[1]);
    to[3] = 1.0F / 24 * (even2 + 2 * w[1]);
    to[4] = 1.0F / 24 * (even2 - 2 * w[1]);
    to[5] = w[2];
}

/* G' */
MCV_INLINE void points_to_weights(const mcv_vf *u, mcv_vf *to)
{
    mcv_vf sum1 = u[1] + u[2], sum2 = u[3] + u[4];
    to[0] = 0.25F * u[0] - 1.0F / 6 * sum1 + 1.0F / 24 * sum2;
    to[1] = 1.0F / 6 * (u[2] - u[1]) + 1.0F / 12 * (u[3] - u[4]);
    to[2] = 1.0F / 6 * (sum2 - sum1) + u[5];
}

/* A square of vectors in memory. */
struct square {
    float *data;
    size_t step, row;
};

MCV_INLINE struct square planes_as_square(const float *data, size_t plane, int side)
{
    return (struct square){(float *)data, plane, plane * side};
}

/* Applies `line` down the columns and then along the rows. Unless they are NULL, `addend`, which lies as `to` does, is
 * added, and the result is raised to `least`. */
MCV_INLINE void transform_and_finish(line_transform *line, struct square from, int from_side, struct square to,
                                     int to_side, const float *addend, const mcv_vf *least)
{
    mcv_vf half[PATCH][PATCH], in[PATCH], out[PATCH];
    /* Else the compiler works out every address before the loop over channels, and keeps them all in memory. */
    __asm__ volatile("" : "+r"(from.step), "+r"(from.row), "+r"(to.step), "+r"(to.row));
    for (int x = 0; x < from_side; x++) {
#pragma GCC unroll 6
        for (int y = 0; y < from_side; y++)
            in[y] = mcv_vf_load(from.data + y * from.row + x * from.step);
        line(in, half[x]);
    }
    for (int y = 0; y < to_side; y++) {
#pragma GCC unroll 6
        for (int x = 0; x < from_side; x++)
            in[x] = half[x][y];
        line(in, out);
#pragma GCC unroll 6
        for (int x = 0; x < to_side; x++) {
            size_t at = y * to.row + x * to.step;
            mcv_vf sum = addend ? out[x] + mcv_vf_load(addend + at) : out[x];
            mcv_vf_store(to.data + at, least ? mcv_vf_max(sum, *least) : sum);
        }
    }
}

MCV_INLINE void transform(line_transform *line, struct square from, int from_side, struct square to, int to_side)
{
    transform_and_finish(line, from, from_side, to, to_side, NULL, NULL);
}

static void transform_filters(const float *weights, size_t pairs, float *filters)
{
    for (size_t i = 0; i < pairs; i += MCV_FLOATS)
        transform(weights_to_points, planes_as_square(weights + i, pairs, 3), 3,
                  planes_as_square(filters + i, mcv_winograd_filter_plane(pairs), PATCH), PATCH);
}

static int tiles_across(const struct mcv_tensor *tensor)
{
    return (tensor->width + TILE - 1) / TILE;
}

static int tile_count(const struct mcv_tensor *tensor)
{
    return tiles_across(tensor) * ((tensor->height + TILE - 1) / TILE);
}

/* The square at (left, top): in place or, if it crosses the border, as a copy in `spare` filled out with zeros. */
static struct square square_at(const struct mcv_tensor *tensor, int left, int top, int side, float *spare)
{
    size_t channels = tensor->channels;
    if (left >= 0 && top >= 0 && left + side <= tensor->width && top + side <= tensor->height)
        return (struct square){mcv_tensor_at(tensor, left, top), channels, channels * tensor->width};
    int first = MCV_MAX(left, 0), count = MCV_MIN(left + side, tensor->width) - first;
    memset(spare, 0, channels * side * side * sizeof *spare);
    for (int y = MCV_MAX(top, 0); y < MCV_MIN(top + side, tensor->height); y++)
        memcpy(spare + ((y - top) * side + first - left) * channels, mcv_tensor_at(tensor, first, y),
               count * channels * sizeof *spare);
    return planes_as_square(spare, channels, side);
}

/* Transforms the squares of `side` that are centred on `count` tiles, into points[point][tile][channel]. */
MCV_INLINE void gather(line_transform *line, int side, const struct mcv_tensor *tensor, int first, int count,
                       float *points, float *spare)
{
    const int across = tiles_across(tensor), margin = (side - TILE) / 2, channels = tensor->channels;
    const size_t plane = mcv_winograd_plane(channels);
    for (int tile = first; tile < first + count; tile++) {
        struct square from =
            square_at(tensor, tile % across * TILE - margin, tile / across * TILE - margin, side, spare);
        for (int c = 0; c < channels; c += MCV_FLOATS, from.data += MCV_FLOATS, points += MCV_FLOATS)
            transform(line, from, side, planes_as_square(points, plane, PATCH), PATCH);
    }
}

static void gather_patches(const struct mcv_tensor *tensor, int first, int count, float *points, float *spare)
{
    gather(patch_to_points, PATCH, tensor, first, count, points, spare);
}

static void gather_tiles(const struct mcv_tensor *tensor, int first, int count, float *points, float *spare)
{
    gather(tile_to_points, TILE, tensor, first, count, points, spare);
}

/* For a tile that crosses the border: writes the part that lies inside. */
static void finish_tile(const struct mcv_convolution *convolution, int left, int top, const float *tile)
{
    const struct mcv_tensor output = *convolution->output;
    const float *addend = convolution->addend;
    const size_t row = (size_t)TILE * output.channels, size = MCV_MIN(TILE, output.width - left) * output.channels;
    const mcv_vf least = mcv_vf_all(convolution->rectify ? 0 : -INFINITY);
    for (int y = top; y < MCV_MIN(top + TILE, output.height); y++, tile += row) {
        size_t at = mcv_tensor_at(&output, left, y) - output.data;
        for (size_t i = 0; i < size; i += MCV_FLOATS) {
            mcv_vf sum = mcv_vf_load(tile + i);
            if (addend)
                sum += mcv_vf_load(addend + at + i);
            mcv_vf_store(output.data + at + i, mcv_vf_max(sum, least));
        }
    }
}

static void scatter_tiles(const struct mcv_convolution *convolution, int first, int count, const float *points,
                          float *spare)
{
    const int across = tiles_across(convolution->output), channels = convolution->output->channels;
    const size_t plane = mcv_winograd_plane(channels);
    const struct mcv_tensor output = *convolution->output;
    const mcv_vf least = mcv_vf_all(convolution->rectify ? 0 : -INFINITY);
    const float *addend = convolution->addend;
    for (int tile = first; tile < first + count; tile++, points += channels) {
        const int left = tile % across * TILE, top = tile / across * TILE;
        if (left + TILE > output.width || top + TILE > output.height) {
            for (int c = 0; c < channels; c += MCV_FLOATS)
                transform(points_to_tile, planes_as_square(points + c, plane, PATCH), PATCH,
                          planes_as_square(spare + c, channels, TILE), TILE);
            finish_tile(convolution, left, top, spare);
            continue;
        }
        const size_t at = mcv_tensor_at(&output, left, top) - output.data, row = (size_t)channels * output.width;
        for (size_t c = 0; c < (size_t)channels; c += MCV_FLOATS) {
            struct square from = planes_as_square(points + c, plane, PATCH), to = {output.data + at + c, channels, row};
            if (addend)
                transform_and_finish(points_to_tile, from, PATCH, to, TILE, addend + at + c, &least);
            else
                transform_and_finish(points_to_tile, from, PATCH, to, TILE, NULL, &least);
        }
    }
}

/* The parts of the scratch space. */
struct buffers {
    size_t in_plane, out_plane, filter_plane;
    float *spare, *in, *out, *filters;
};

static struct buffers divide_scratch(float *scratch, size_t inputs, size_t outputs)
{
    struct buffers b = {mcv_winograd_plane(inputs), mcv_winograd_plane(outputs),
                        mcv_winograd_filter_plane(inputs * outputs), scratch};
    b.in = b.spare + POINTS * MCV_MAX(inputs, outputs);
    b.out = b.in + POINTS * b.in_plane;
    b.filters = b.out + POINTS * b.out_plane;
    return b;
}

static void convolve(const struct mcv_convolution *convolution, float *scratch)
{
    /* This point reaches every output of its tile with weight 1, so it can carry the bias. */
    enum { BIAS_POINT = PATCH + 1 };
    const int inputs = convolution->input->channels, outputs = convolution->output->channels;
    const struct buffers b = divide_scratch(scratch, inputs, outputs);
    const int tiles = tile_count(convolution->output);
    for (int first = convolution->output->top / TILE * tiles_across(convolution->output); first < tiles;
         first += BATCH) {
        int count = MCV_MIN(BATCH, tiles - first);
        gather_patches(convolution->input, first, count, b.in, b.spare);
        struct mcv_product product = {count, inputs, outputs, .a_row = inputs, .a_step = 1};
        for (int point = 0; point < POINTS; point++) {
            product.a = b.in + point * b.in_plane;
            product.b = convolution->filters + point * b.filter_plane;
            product.c = b.out + point * b.out_plane;
            product.start = point == BIAS_POINT ? convolution->bias : NULL;
            MCV_KERNELS_NAME(mcv_product_kernels).multiply(&product);
        }
        scatter_tiles(convolution, first, count, b.out, b.spare);
    }
}

static void weight_gradient(const struct mcv_tensor *input, const struct mcv_tensor *output_gradient, float *gradient,
                            float *scratch)
{
    const size_t inputs = input->channels, outputs = output_gradient->channels, pairs = inputs * outputs;
    const struct buffers b = divide_scratch(scratch, inputs, outputs);
    for (int first = 0, tiles = tile_count(input); first < tiles; first += BATCH) {
        int count = MCV_MIN(BATCH, tiles - first);
        gather_patches(input, first, count, b.in, b.spare);
        gather_tiles(output_gradient, first, count, b.out, b.spare);
        struct mcv_product product = {inputs, count, outputs, .a_row = 1, .a_step = inputs, .start_row = outputs};
        for (int point = 0; point < POINTS; point++) {
            product.a = b.in + point * b.in_plane;
            product.b = b.out + point * b.out_plane;
            product.c = b.filters + point * b.filter_plane;
            product.start = first ? product.c : NULL;
            MCV_KERNELS_NAME(mcv_product_kernels).multiply(&product);
        }
    }
    for (size_t i = 0; i < pairs; i += MCV_FLOATS)
        transform(points_to_weights, planes_as_square(b.filters + i, b.filter_plane, PATCH), PATCH,
                  planes_as_square(gradient + i, pairs, 3), 3);
}

const struct mcv_winograd_kernels MCV_KERNELS_NAME(mcv_winograd_kernels) = {transform_filters, convolve,
                                                                            weight_gradient};
