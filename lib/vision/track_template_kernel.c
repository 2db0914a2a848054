#include "vision/track_template_kernel.h"

#include "base/simd.h"

enum { CHANNELS = MCV_CELL_CHANNELS };

static void multiply(const float *matrix, int rows, int columns, const float *from, size_t length, float *to)
{
    enum { ROWS = 4, VECTORS = 2 };
    for (size_t at = 0; at < length; at += VECTORS * MCV_FLOATS) {
        for (int row = 0; row < rows; row += ROWS) {
            mcv_vf sums[ROWS][VECTORS] = {0};
            for (int k = 0; k < columns; k++)
                for (int r = 0; r < ROWS; r++)
                    for (int v = 0; v < VECTORS; v++)
                        sums[r][v] +=
                            matrix[(row + r) * columns + k] * mcv_vf_load(from + k * length + at + v * MCV_FLOATS);
            for (int r = 0; r < ROWS; r++)
                for (int v = 0; v < VECTORS && row + r < rows; v++)
                    mcv_vf_store(to + (row + r) * length + at + v * MCV_FLOATS, sums[r][v]);
        }
    }
}

/* The four sums at a pair of frequencies make two complex numbers: one for each sign of the frequency down. */
struct pair {
    mcv_vf real[2], imaginary[2];
};

MCV_INLINE struct pair load_pair(const float *at, size_t down)
{
    mcv_vf cos_cos = mcv_vf_load(at), cos_sin = mcv_vf_load(at + CHANNELS);
    mcv_vf sin_cos = mcv_vf_load(at + down), sin_sin = mcv_vf_load(at + down + CHANNELS);
    return (struct pair){{cos_cos - sin_sin, cos_cos + sin_sin}, {cos_sin + sin_cos, cos_sin - sin_cos}};
}

MCV_INLINE void store_pair(float *at, size_t down, struct pair pair)
{
    mcv_vf_store(at, (pair.real[0] + pair.real[1]) / 2);
    mcv_vf_store(at + CHANNELS, (pair.imaginary[0] + pair.imaginary[1]) / 2);
    mcv_vf_store(at + down, (pair.imaginary[0] - pair.imaginary[1]) / 2);
    mcv_vf_store(at + down + CHANNELS, (pair.real[1] - pair.real[0]) / 2);
}

MCV_INLINE void correct_pair(float *spectrum, const float *sample, size_t down, float wanted, float damping)
{
    struct pair answer = {0};
    mcv_vf power[2] = {0};
    for (int c = 0; c < CHANNELS; c += MCV_FLOATS) {
        struct pair f = load_pair(spectrum + c, down), x = load_pair(sample + c, down);
        for (int s = 0; s < 2; s++) {
            answer.real[s] += f.real[s] * x.real[s] + f.imaginary[s] * x.imaginary[s];
            answer.imaginary[s] += f.imaginary[s] * x.real[s] - f.real[s] * x.imaginary[s];
            power[s] += x.real[s] * x.real[s] + x.imaginary[s] * x.imaginary[s];
        }
    }
    float real[2], imaginary[2];
    for (int s = 0; s < 2; s++) {
        float gain = 1 / (mcv_vf_sum(power[s]) + damping);
        real[s] = gain * (wanted - mcv_vf_sum(answer.real[s]));
        imaginary[s] = -gain * mcv_vf_sum(answer.imaginary[s]);
    }
    for (int c = 0; c < CHANNELS; c += MCV_FLOATS) {
        struct pair x = load_pair(sample + c, down), change;
        for (int s = 0; s < 2; s++) {
            change.real[s] = x.real[s] * real[s] - x.imaginary[s] * imaginary[s];
            change.imaginary[s] = x.real[s] * imaginary[s] + x.imaginary[s] * real[s];
        }
        store_pair(spectrum + c, down, change);
    }
}

static void correct(float *spectrum, const float *sample, const float *wanted, struct mcv_grid frequencies,
                    float damping)
{
    size_t down = (size_t)frequencies.columns * 2 * CHANNELS;
    for (int y = 0; y < frequencies.rows; y++) {
        for (int x = 0; x < frequencies.columns; x++) {
            size_t at = 2 * (y * down + x * CHANNELS);
            correct_pair(spectrum + at, sample + at, down, *wanted++, damping);
        }
    }
}

MCV_INLINE void correlate_run(const float *weights, struct mcv_grid grid, const float *cells, size_t stride, int run,
                              float *scores)
{
    mcv_vf sums[8] = {0};
    for (int y = 0; y < grid.rows; y++, cells += stride) {
        for (int i = 0; i < grid.columns * CHANNELS; i += MCV_FLOATS, weights += MCV_FLOATS) {
            mcv_vf weight = mcv_vf_load(weights);
            for (int k = 0; k < run; k++)
                sums[k] += weight * mcv_vf_load(cells + i + k * CHANNELS);
        }
    }
    for (int k = 0; k < run; k++)
        scores[k] = mcv_vf_sum(sums[k]);
}

static void correlate(const float *weights, struct mcv_grid grid, const struct mcv_patch *patch, float *scores)
{
    int columns = patch->grid.columns - grid.columns + 1, rows = patch->grid.rows - grid.rows + 1;
    size_t stride = (size_t)patch->grid.columns * CHANNELS;
    for (int x = 0, run; x < columns; x += run) {
        run = columns - x >= 8 ? 8 : columns - x >= 3 ? 3 : 1;
        for (int y = 0; y < rows; y++) {
            const float *cells = patch->cells + y * stride + x * CHANNELS;
            if (run == 8)
                correlate_run(weights, grid, cells, stride, 8, scores + y * columns + x);
            else if (run == 3)
                correlate_run(weights, grid, cells, stride, 3, scores + y * columns + x);
            else
                correlate_run(weights, grid, cells, stride, 1, scores + y * columns + x);
        }
    }
}

const struct mcv_template_kernels MCV_KERNELS_NAME(mcv_template_kernels) = {multiply, correct, correlate};
