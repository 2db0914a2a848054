#include "vision/planes_kernel.h"

#include "base/memory.h"
#include "base/simd.h"
#include "image/image.h"

/* Vectors in flight in a convolution and in a disc, to hide the latency of their sums. Rows have room for whole groups.
 */
enum { GROUP = 64 / MCV_FLOATS < 8 ? 64 / MCV_FLOATS : 8, DISCS = 4 };

static void split(struct mcv_grid grid, float *const to[3], const uint16_t *rgb, bool chroma)
{
    for (int y = 0; y < grid.height; y++, rgb += 3 * (size_t)grid.width) {
        float *restrict luma = to[0] + y * grid.pitch, *restrict red = to[1] + y * grid.pitch;
        float *restrict blue = to[2] + y * grid.pitch;
        for (int x = 0; x < grid.width; x++) {
            int r = rgb[3 * x], g = rgb[3 * x + 1], b = rgb[3 * x + 2];
            luma[x] = (float)mcv_luma_thousandths(r, g, b) * (1 / 65535e3F);
            if (!chroma)
                continue;
            red[x] = (float)(r - g) * (1 / 65535.0F);
            blue[x] = (float)(2 * b - r - g) * (0.5F / 65535);
        }
    }
}

static void correlate(struct mcv_grid grid, float *to, const float *from, const float *weights, int width, int height)
{
    from -= height / 2 * grid.pitch + width / 2;
    for (ptrdiff_t row = 0; row < grid.height * grid.pitch; row += grid.pitch)
        for (ptrdiff_t i = row; i < row + grid.width; i += GROUP * MCV_FLOATS) {
            mcv_vf sums[GROUP] = {0};
            for (ptrdiff_t y = 0; y < height; y++)
                for (ptrdiff_t x = 0; x < width; x++)
                    for (int v = 0; v < GROUP; v++)
                        sums[v] += weights[y * width + x] * mcv_vf_load(from + i + y * grid.pitch + x + v * MCV_FLOATS);
            for (int v = 0; v < GROUP; v++)
                mcv_vf_store(to + i + v * MCV_FLOATS, sums[v]);
        }
}

/* rows[i] and rows[-i] lie i steps to either side. */
MCV_INLINE void weigh(float *to, const float *const *rows, const struct mcv_taps *taps, int width)
{
    for (ptrdiff_t x = 0; x < width; x += GROUP * MCV_FLOATS) {
        mcv_vf sums[GROUP];
        for (int v = 0; v < GROUP; v++)
            sums[v] = taps->weights[0] * mcv_vf_load(rows[0] + x + v * MCV_FLOATS);
        for (int i = 1; i <= taps->radius; i++)
            for (ptrdiff_t v = 0; v < GROUP; v++) {
                ptrdiff_t at = x + v * MCV_FLOATS;
                sums[v] += taps->weights[i] * (mcv_vf_load(rows[i] + at) + taps->sign * mcv_vf_load(rows[-i] + at));
            }
        for (int v = 0; v < GROUP; v++)
            mcv_vf_store(to + x + v * MCV_FLOATS, sums[v]);
    }
}

static void mirror_ends(float *row, int width, int depth)
{
    for (int i = 1; i <= depth; i++) {
        row[-i] = row[mcv_mirror(-i, width)];
        row[width - 1 + i] = row[mcv_mirror(width - 1 + i, width)];
    }
}

static void convolve(struct mcv_grid grid, float *to, const float *from, const struct mcv_taps *across,
                     const struct mcv_taps *down, float *line)
{
    const float *rows[2 * MCV_MAX_RADIUS + 1], *columns[2 * MCV_MAX_RADIUS + 1];
    line += MCV_MAX_RADIUS;
    for (int i = -MCV_MAX_RADIUS; i <= MCV_MAX_RADIUS; i++)
        rows[MCV_MAX_RADIUS + i] = columns[MCV_MAX_RADIUS + i] = line + i;
    for (int y = 0; y < grid.height; y++) {
        for (int i = -down->radius; i <= down->radius; i++)
            rows[MCV_MAX_RADIUS + i] = from + mcv_mirror(y + i, grid.height) * grid.pitch;
        weigh(line, rows + MCV_MAX_RADIUS, down, grid.width);
        mirror_ends(line, grid.width, across->radius);
        weigh(to + y * grid.pitch, columns + MCV_MAX_RADIUS, across, grid.width);
    }
}

static void border(struct mcv_grid grid, float *plane, int depth)
{
    for (int y = 0; y < grid.height; y++)
        mirror_ends(plane + y * grid.pitch, grid.width, depth);
    for (int y = -depth; y < grid.height + depth; y = y == -1 ? grid.height : y + 1)
        memcpy(plane + y * grid.pitch - depth, plane + mcv_mirror(y, grid.height) * grid.pitch - depth,
               (grid.width + 2 * depth) * sizeof *plane);
}

MCV_INLINE mcv_vf root(mcv_vf x)
{
    return mcv_vf_sqrt(mcv_vf_max(x, (mcv_vf){0}));
}

MCV_INLINE mcv_vf stencil_at(enum mcv_stencil kind, const float *at, ptrdiff_t pitch, float cosine, float sine)
{
    mcv_vf left = mcv_vf_load(at - 1), right = mcv_vf_load(at + 1);
    mcv_vf above = mcv_vf_load(at - pitch), below = mcv_vf_load(at + pitch);
    mcv_vf dx = 0.5F * (right - left), dy = 0.5F * (below - above);
    if (kind == MCV_DERIVATIVE)
        return cosine * dx + sine * dy;
    if (kind == MCV_GRADIENT)
        return mcv_vf_sqrt(dx * dx + dy * dy);
    mcv_vf xx = left + right - 2 * mcv_vf_load(at), yy = above + below - 2 * mcv_vf_load(at);
    if (kind == MCV_LAPLACIAN)
        return xx + yy;
    mcv_vf twice_xy = 0.5F * ((mcv_vf_load(at + pitch + 1) - mcv_vf_load(at + pitch - 1)) -
                              (mcv_vf_load(at - pitch + 1) - mcv_vf_load(at - pitch - 1)));
    mcv_vf spread = mcv_vf_sqrt((xx - yy) * (xx - yy) + twice_xy * twice_xy);
    return 0.5F * (xx + yy + (kind == MCV_HESSIAN_MAX ? spread : -spread));
}

static void stencil(struct mcv_grid grid, enum mcv_stencil kind, float *to, const float *from, float angle)
{
    float cosine = cosf(angle), sine = sinf(angle);
    for (ptrdiff_t row = 0; row < grid.height * grid.pitch; row += grid.pitch)
        for (ptrdiff_t i = row; i < row + grid.width; i += MCV_FLOATS)
            mcv_vf_store(to + i, stencil_at(kind, from + i, grid.pitch, cosine, sine));
}

MCV_INLINE mcv_vf evaluate(enum mcv_formula formula, mcv_vf a, mcv_vf b, float k)
{
    switch (formula) {
    case MCV_SUM:
        return a + k * b;
    case MCV_PRODUCT:
        return a * b;
    case MCV_RATIO:
        return a / (b + k);
    case MCV_HYPOTENUSE:
        return root(a * a + k * b * b);
    case MCV_ROOT:
        return root(a + k * b);
    default:
        return mcv_vf_max(1 - mcv_vf_abs(a - k), (mcv_vf){0});
    }
}

static void combine(struct mcv_grid grid, enum mcv_formula formula, float *to, const float *a, const float *b, float k)
{
    for (ptrdiff_t row = 0; row < grid.height * grid.pitch; row += grid.pitch)
        for (ptrdiff_t i = row; i < row + grid.width; i += MCV_FLOATS)
            mcv_vf_store(to + i, evaluate(formula, mcv_vf_load(a + i), mcv_vf_load(b + i), k));
}

/* Turning the cut past a wedge moves it to the other half, so eight cuts cost little more than one. */
MCV_INLINE void add_contrasts(mcv_vf contrasts[DISCS][MCV_WEDGES], const float *at, const struct mcv_disc *disc)
{
    mcv_vf wedges[DISCS][MCV_WEDGES], totals[DISCS] = {0};
#pragma GCC unroll 1
    for (int wedge = 0, i = 0; wedge < MCV_WEDGES; wedge++) {
        mcv_vf near[DISCS] = {0}, far[DISCS] = {0};
        for (; i < disc->ends[wedge]; i++)
            for (int v = 0; v < DISCS; v++) {
                near[v] += mcv_vf_load(at + disc->offsets[i] + v * MCV_FLOATS);
                far[v] += mcv_vf_load(at - disc->offsets[i] + v * MCV_FLOATS);
            }
        for (int v = 0; v < DISCS; v++) {
            wedges[v][wedge] = near[v] - far[v];
            totals[v] += near[v] + far[v];
        }
    }
    float count = (float)disc->ends[MCV_WEDGES - 1];
    for (int v = 0; v < DISCS; v++) {
        mcv_vf difference = {0}, scale = mcv_vf_all(1 / (count * count));
        if (disc->chi_squared)
            scale = 0.5F / (count * (totals[v] + 0.01F * count));
        for (int wedge = 0; wedge < MCV_WEDGES; wedge++)
            difference += wedges[v][wedge];
        for (int wedge = 0; wedge < MCV_WEDGES; wedge++) {
            contrasts[v][wedge] += difference * difference * scale;
            difference -= 2 * wedges[v][wedge];
        }
    }
}

static void halves(struct mcv_grid grid, float *to, float *const *planes, int count, const struct mcv_disc *disc)
{
    for (ptrdiff_t row = 0; row < grid.height * grid.pitch; row += grid.pitch)
        for (ptrdiff_t i = row; i < row + grid.width; i += DISCS * MCV_FLOATS) {
            mcv_vf contrasts[DISCS][MCV_WEDGES] = {0};
            for (int plane = 0; plane < count; plane++)
                add_contrasts(contrasts, planes[plane] + i, disc);
            for (int v = 0; v < DISCS; v++) {
                mcv_vf best = contrasts[v][MCV_MAX(disc->cut, 0)];
                for (int wedge = 1; wedge < MCV_WEDGES && disc->cut < 0; wedge++)
                    best = mcv_vf_max(best, contrasts[v][wedge]);
                mcv_vf_store(to + i + v * MCV_FLOATS, mcv_vf_sqrt(best));
            }
        }
}

const struct mcv_planes_kernels MCV_KERNELS_NAME(mcv_planes_kernels) = {
    split, correlate, convolve, border, stencil, combine, halves,
};
