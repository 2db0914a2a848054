/* The gradient channels are the histograms of Felzenszwalb, Girshick, McAllester and Ramanan (2010). */
#include "vision/track_patch_kernel.h"

#include "base/memory.h"
#include "base/simd.h"

enum { SIDE = MCV_CELL_SIDE, CHANNELS = MCV_CELL_CHANNELS, HALF_TURN = MCV_DIRECTIONS / 2 };
enum { STRENGTH = MCV_DIRECTIONS + HALF_TURN, LIGHT, RED_GREEN, YELLOW_BLUE, SATURATION };

static const float strength_weight = 0.1F, light_weight = 0.7F, hue_weight = 1.6F, saturation_weight = 0.5F;

typedef float quad __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float)), may_alias));

/* This reads every pixel under the patch, so it adds in 16 bits, with weights that sum to exactly 256. */
static void resample_down(const struct mcv_patch_space *space, const struct mcv_image *frame, int y)
{
    const struct mcv_tap *taps = space->down.items + (size_t)y * space->down.count;
    size_t length = (size_t)(space->across.last - space->across.first + 1) * frame->channels;
    size_t stride = mcv_image_row_bytes(frame);
    const uint8_t *corner = frame->bytes + space->down.first * stride + (size_t)space->across.first * frame->channels;
    uint16_t *restrict sums = space->sums, given = 0;
    float *restrict line = space->line, due = 0.5F;
    memset(sums, 0, length * sizeof *sums);
    for (int k = 0; k < space->down.count; k++) {
        const uint8_t *restrict row = corner + taps[k].at * stride;
        uint16_t weight = (uint16_t)(due += 256 * taps[k].weight) - given;
        given += weight;
        for (size_t i = 0; weight && i < length; i++)
            sums[i] += weight * row[i];
    }
    for (size_t i = 0; i < length; i++)
        line[i] = (float)sums[i] * (1.0F / (255 * 256));
    line[length] = 0;
}

MCV_INLINE void resample_across(const struct mcv_patch_space *space, int y, int width, int channels, int count)
{
    const struct mcv_tap *tap = space->across.items;
    const float *line = space->line;
    float *red = space->planes[0] + y * space->stride, *green = space->planes[1] + y * space->stride,
          *blue = space->planes[2] + y * space->stride;
    for (int x = 0; x < width; x++) {
        quad sum = {0};
        for (int k = 0; k < count; k++, tap++) {
            if (channels == 3)
                sum += tap->weight * *(const quad *)(line + 3 * tap->at);
            else
                sum += tap->weight * line[tap->at];
        }
        red[x] = sum[0];
        green[x] = sum[1];
        blue[x] = sum[2];
    }
}

static void resample(struct mcv_patch *patch, const struct mcv_image *frame)
{
    const struct mcv_patch_space *space = patch->space;
    int width = mcv_patch_pixels(patch->grid.columns), count = space->across.count;
    for (int y = 0; y < mcv_patch_pixels(patch->grid.rows); y++) {
        resample_down(space, frame, y);
        if (frame->channels == 1)
            resample_across(space, y, width, 1, count);
        else if (count == 2) /* the usual counts are worth unrolling */
            resample_across(space, y, width, 3, 2);
        else if (count == 3)
            resample_across(space, y, width, 3, 3);
        else
            resample_across(space, y, width, 3, count);
    }
}

/* The direction, from 0 to MCV_DIRECTIONS, to a hundredth. */
MCV_INLINE mcv_vf direction_of(mcv_vf dx, mcv_vf dy)
{
    mcv_vf across = mcv_vf_abs(dx), down = mcv_vf_abs(dy), ratio = (down - across) / (down + across + 1e-20F);
    mcv_vf angle = HALF_TURN / 4.0F + ratio * (2.7860F - 0.5360F * ratio * ratio);
    angle = mcv_vf_select(dx < 0.0F, (float)HALF_TURN - angle, angle);
    return mcv_vf_abs(mcv_vf_select(dy < 0.0F, (float)MCV_DIRECTIONS - angle, angle));
}

/* At each pixel of a row, the gradient of the colour that changes most. */
static void find_gradients(const struct mcv_patch_space *space, int y, int width)
{
    size_t stride = space->stride;
    for (int x = 0; x < width; x += MCV_FLOATS) {
        mcv_vf best_dx = {0}, best_dy = {0}, best = {0};
        for (int c = 0; c < 3; c++) {
            const float *at = space->planes[c] + (y + 1) * stride + x + 1;
            mcv_vf dx = mcv_vf_load(at + 1) - mcv_vf_load(at - 1);
            mcv_vf dy = mcv_vf_load(at + stride) - mcv_vf_load(at - stride), square = dx * dx + dy * dy;
            mcv_vf_mask stronger = square > best;
            best_dx = mcv_vf_select(stronger, dx, best_dx);
            best_dy = mcv_vf_select(stronger, dy, best_dy);
            best = mcv_vf_select(stronger, square, best);
        }
        mcv_vf direction = direction_of(best_dx, best_dy), strength = mcv_vf_sqrt(best);
        mcv_vf_mask whole = __builtin_convertvector(direction, mcv_vf_mask);
        mcv_vf next = strength * (direction - __builtin_convertvector(whole, mcv_vf));
        memcpy(space->directions + x, &whole, sizeof whole);
        mcv_vf_store(space->strengths + x, strength - next);
        mcv_vf_store(space->strengths + stride + x, next);
    }
}

/* A pixel votes for two directions in two rows of cells, which lie together as [direction][row]. */
static void vote(const struct mcv_patch_space *space, int width, float below)
{
    const quad own = {1 - below, below, 0, 0}, next = {0, 0, 1 - below, below};
    const float *strengths = space->strengths, *next_strengths = strengths + space->stride;
    const int *directions = space->directions;
    float *votes = space->votes;
    for (int x = 0; x < width; x++, votes += MCV_VOTE_SIZE)
        *(quad *)(votes + 2 * directions[x]) += strengths[x] * own + next_strengths[x] * next;
}

/* Pools the votes across, finishing one row of histograms and starting the one below. */
static void pool_votes(const float *votes, int columns, float *restrict above, float *restrict below)
{
    enum { USED = 2 * (MCV_DIRECTIONS + 2) };
    for (int x = 0; x < columns; x++, votes += SIDE * MCV_VOTE_SIZE, above += CHANNELS, below += CHANNELS) {
        float sum[MCV_VOTE_SIZE];
        for (int i = 0; i < USED; i += MCV_FLOATS) {
            mcv_vf part = {0};
            for (int k = 0; k < 2 * SIDE; k++)
                part += (1 - fabsf((float)k + 0.5F - SIDE) / SIDE) * mcv_vf_load(votes + k * MCV_VOTE_SIZE + i);
            mcv_vf_store(sum + i, part);
        }
        for (int d = 0; d < USED / 2; d++) {
            above[d] += sum[2 * d];
            below[d] = sum[2 * d + 1];
        }
    }
}

static void finish_histograms(float *restrict histogram, int count, float *restrict energies)
{
    for (int i = 0; i < count; i++, histogram += CHANNELS) {
        float energy = 0;
        histogram[0] += histogram[MCV_DIRECTIONS];
        histogram[1] += histogram[MCV_DIRECTIONS + 1];
        for (int d = 0; d < HALF_TURN; d++) {
            float both = histogram[MCV_DIRECTIONS + d] = histogram[d] + histogram[HALF_TURN + d];
            energy += both * both;
        }
        energies[i] = energy;
    }
}

static void make_histograms(const struct mcv_patch_space *space, int columns, int rows)
{
    int width = (columns + 1) * SIDE;
    size_t row_size = (size_t)columns * CHANNELS;
    memset(space->histograms, 0, row_size * sizeof(float));
    for (int band = 0; band <= rows; band++) { /* the first and last rows of histograms get half, and are not used */
        memset(space->votes, 0, (size_t)width * MCV_VOTE_SIZE * sizeof(float));
        for (int k = 0; k < SIDE; k++) {
            find_gradients(space, band * SIDE + k, width);
            vote(space, width, ((float)k + 0.5F) / SIDE);
        }
        float *above = space->histograms + band * row_size;
        pool_votes(space->votes, columns, above, above + row_size);
        if (band)
            finish_histograms(above, columns, space->energies + (band - 1) * columns);
    }
}

/* Each histogram is scaled by the four blocks of 2x2 cells that hold it, clipped, and averaged. */
static void normalise(const struct mcv_patch *patch)
{
    /* Gradients of less than about a grey level a pixel are mostly noise, and are not scaled up. */
    const float least_energy = 0.01F, clip = 0.2F;
    const struct mcv_patch_space *space = patch->space;
    int columns = patch->grid.columns + 2;
    const float *restrict energies = space->energies;
    float *restrict scales = space->scales, *cell = patch->cells;
    for (int i = 0; i < (patch->grid.rows + 1) * columns - 1; i++)
        scales[i] =
            1 / sqrtf(energies[i] + energies[i + 1] + energies[i + columns] + energies[i + columns + 1] + least_energy);
    for (int y = 0; y < patch->grid.rows; y++) {
        for (int x = 0; x < patch->grid.columns; x++, cell += CHANNELS) {
            const float *histogram = space->histograms + ((y + 2) * columns + x + 1) * CHANNELS;
            mcv_vf total = {0};
            for (int c = 0; c < CHANNELS; c += MCV_FLOATS) {
                mcv_vf counts = mcv_vf_load(histogram + c), sum = {0};
                for (int k = 0; k < 4; k++)
                    sum += mcv_vf_min(counts * scales[(y + k / 2) * columns + x + k % 2], mcv_vf_all(clip));
                mcv_vf_store(cell + c, sum / 2);
                total += sum / 2;
            }
            cell[STRENGTH] = strength_weight * mcv_vf_sum(total);
        }
    }
}

static void describe_colours(const struct mcv_patch *patch)
{
    typedef int32_t whole_quad __attribute__((vector_size(sizeof(quad))));
    typedef uint16_t short_quad __attribute__((vector_size(sizeof(quad) / 2)));
    const struct mcv_patch_space *space = patch->space;
    float *cell = patch->cells;
    uint16_t *colours = patch->colours;
    for (int y = 0; y < patch->grid.rows; y++) {
        for (int x = 0; x < patch->grid.columns; x++, cell += CHANNELS) {
            quad sums[3] = {0};
            for (int k = 0; k < SIDE; k++, colours += SIDE) {
                size_t at = (MCV_PATCH_BORDER + y * SIDE + k) * space->stride + MCV_PATCH_BORDER + x * SIDE;
                whole_quad bins = {0};
                for (int c = 0; c < 3; c++) {
                    quad values = *(const quad *)(space->planes[c] + at);
                    sums[c] += values;
                    bins = bins * MCV_COLOUR_LEVELS +
                           __builtin_convertvector(values * (MCV_COLOUR_LEVELS - 0.01F), whole_quad);
                }
                short_quad narrow = __builtin_convertvector(bins, short_quad);
                memcpy(colours, &narrow, sizeof narrow);
            }
            float mean[3];
            for (int c = 0; c < 3; c++)
                mean[c] = (sums[c][0] + sums[c][1] + sums[c][2] + sums[c][3]) / (SIDE * SIDE);
            float light = (mean[0] + mean[1] + mean[2]) / 3;
            float red_green = mean[0] - mean[1], yellow_blue = 0.58F * (mean[0] + mean[1]) - 1.16F * mean[2];
            float chroma = sqrtf(red_green * red_green + yellow_blue * yellow_blue);
            /* Hue outlasts changes of light, and strong colours must not drown the gradients. */
            float scale = hue_weight / (light + 0.15F + 2 * chroma);
            cell[LIGHT] = light_weight * light;
            cell[RED_GREEN] = scale * red_green;
            cell[YELLOW_BLUE] = scale * yellow_blue;
            cell[SATURATION] = saturation_weight * scale * chroma;
        }
    }
}

static void describe(struct mcv_patch *patch)
{
    make_histograms(patch->space, patch->grid.columns + 2, patch->grid.rows + 2);
    normalise(patch);
    describe_colours(patch);
}

const struct mcv_patch_kernels MCV_KERNELS_NAME(mcv_patch_kernels) = {resample, describe};
