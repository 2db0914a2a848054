/* Each step of learning is one of normalised least mean squares at every spatial frequency, cut back to the template's
 * own cells. That is the update of Li, Tian, Zuo, Zhang and Yang's STRCF (2018) with a hard mask. Steps on remembered
 * samples keep the template from forgetting the object's earlier looks.
 *
 * The Fourier transforms are products of small matrices. At these sizes, with the channels as vector lanes, that is
 * about as quick as an FFT, suits any size, and costs little where only the template's cells are read or wanted. */
#include "vision/track_template.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/track_template_kernel.h"

enum { CHANNELS = MCV_CELL_CHANNELS, FIRST_STEPS = 12, MEMORIES = 16, LESSONS_A_MEMORY = 5, LESSONS_A_RETURN = 3 };

/* A frequency is learned at half speed if it has `damping` times the mean power. */
static const float damping = 7, decay = 0.02F, pace = 0.7F;
/* Of the wanted answer, in object sizes. */
static const double bell_width = 0.06;

/* A separable linear map between two grids of cells. */
struct transform {
    struct mcv_grid from, to;
    float *across, *down;
};

struct sample {
    float *spectrum;
    float power; /* the mean over frequencies */
};

struct mcv_template {
    struct mcv_grid grid, window, frequencies;
    float *weights, *change;
    float *taper, *wanted;
    const float *focus; /* for the current lesson */
    struct transform from_window, from_weights, to_weights;
    float *halfway, *spectrum;
    struct sample latest, memories[MEMORIES]; /* the first memory is the first frame, and stays */
    int memory_count;
    uint64_t lessons;
    struct mcv_pool pool;
};

static size_t floats_in(struct mcv_grid grid)
{
    return (size_t)grid.columns * grid.rows * CHANNELS;
}

/* The cosines and sines of `period`, at `cells` places about the origin. */
static float *waves(struct mcv_pool *pool, int period, int cells, bool inverse, struct mcv_error *err)
{
    int count = period + 1;
    float *matrix = mcv_pool_alloc(pool, (size_t)(count + 3) * (cells + 3), sizeof *matrix, err);
    for (int k = 0; matrix && k < count; k++) {
        for (int i = 0; i < cells; i++) {
            int frequency = k / 2, place = i - cells / 2;
            double angle = 2 * M_PI * frequency * place / period, wave = k % 2 ? sin(angle) : cos(angle);
            if (inverse)
                matrix[i * count + k] = (float)(wave * (frequency ? 2 : 1) / period);
            else
                matrix[k * cells + i] = (float)wave;
        }
    }
    return matrix;
}

static bool plan(struct mcv_template *t, struct transform *transform, struct mcv_grid cells, bool inverse,
                 struct mcv_error *err)
{
    struct mcv_grid spectrum = {t->window.columns + 1, t->window.rows + 1};
    *transform = (struct transform){inverse ? spectrum : cells, inverse ? cells : spectrum,
                                    waves(&t->pool, t->window.columns, cells.columns, inverse, err),
                                    waves(&t->pool, t->window.rows, cells.rows, inverse, err)};
    return transform->across && transform->down;
}

static void apply(const struct mcv_template *t, const struct transform *map, const float *from, float *to)
{
    const struct mcv_template_kernels *kernels = MCV_KERNELS(mcv_template_kernels);
    size_t from_row = (size_t)map->from.columns * CHANNELS, to_row = (size_t)map->to.columns * CHANNELS;
    kernels->multiply(map->down, map->to.rows, map->from.rows, from, from_row, t->halfway);
    for (int y = 0; y < map->to.rows; y++)
        kernels->multiply(map->across, map->to.columns, map->from.columns, t->halfway + y * from_row, CHANNELS,
                          to + y * to_row);
}

/* The spectrum of a bell whose height is 1. */
static double bell(int frequency, int period, double width)
{
    double sum = 0;
    for (int place = -(period / 2); place <= period / 2; place++)
        sum += exp(-place * place / (2 * width * width)) * cos(2 * M_PI * frequency * place / period);
    return sum;
}

static void fill_tables(struct mcv_template *t)
{
    double width = sqrt(t->grid.columns * t->grid.rows) * bell_width;
    for (int y = 0; y < t->frequencies.rows; y++)
        for (int x = 0; x < t->frequencies.columns; x++)
            t->wanted[y * t->frequencies.columns + x] =
                (float)(bell(y, t->window.rows, width) * bell(x, t->window.columns, width));
    for (int y = 0; y < t->window.rows; y++)
        for (int x = 0; x < t->window.columns; x++)
            t->taper[y * t->window.columns + x] =
                (float)(sin(M_PI * (y + 0.5) / t->window.rows) * sin(M_PI * (x + 0.5) / t->window.columns));
}

struct mcv_template *mcv_template_new(struct mcv_grid grid, struct mcv_grid window, struct mcv_error *err)
{
    struct mcv_template *t = mcv_alloc(1, sizeof *t, err);
    if (!t)
        return NULL;
    *t = (struct mcv_template){grid, window, {window.columns / 2 + 1, window.rows / 2 + 1}};
    size_t spectrum_size = 4 * floats_in(t->frequencies);
    bool made = plan(t, &t->from_window, window, false, err) && plan(t, &t->from_weights, grid, false, err) &&
                plan(t, &t->to_weights, grid, true, err) &&
                (t->weights = mcv_pool_alloc(&t->pool, floats_in(grid), sizeof(float), err)) &&
                (t->change = mcv_pool_alloc(&t->pool, floats_in(grid), sizeof(float), err)) &&
                (t->taper = mcv_pool_alloc(&t->pool, floats_in(window) / CHANNELS, sizeof(float), err)) &&
                (t->wanted = mcv_pool_alloc(&t->pool, floats_in(t->frequencies) / CHANNELS, sizeof(float), err)) &&
                (t->halfway = mcv_pool_alloc(&t->pool, spectrum_size, sizeof(float), err)) &&
                (t->spectrum = mcv_pool_alloc(&t->pool, spectrum_size, sizeof(float), err)) &&
                (t->latest.spectrum = mcv_pool_alloc(&t->pool, spectrum_size, sizeof(float), err));
    for (int i = 0; made && i < MEMORIES; i++)
        made =
            (t->memories[i].spectrum = mcv_pool_adopt(&t->pool, mcv_alloc_raw(spectrum_size, sizeof(float), err), err));
    if (!made) {
        mcv_template_free(t);
        return NULL;
    }
    fill_tables(t);
    return t;
}

void mcv_template_free(struct mcv_template *template)
{
    if (template)
        mcv_pool_release(&template->pool);
    free(template);
}

static void take_sample(struct mcv_template *t, struct mcv_patch *patch)
{
    float powers[CHANNELS] = {0}, *cell = patch->cells;
    for (int i = 0; i < t->window.columns * t->window.rows; i++, cell += CHANNELS) {
        float taper = t->taper[i];
#pragma omp simd
        for (int c = 0; c < CHANNELS; c++) {
            cell[c] *= taper;
            powers[c] += cell[c] * cell[c];
        }
    }
    t->latest.power = 1e-3F; /* a blank patch teaches nothing */
    for (int c = 0; c < CHANNELS; c++)
        t->latest.power += powers[c];
    apply(t, &t->from_window, patch->cells, t->latest.spectrum);
}

static void step(struct mcv_template *t, const struct sample *sample, float rate)
{
    apply(t, &t->from_weights, t->weights, t->spectrum);
    MCV_KERNELS(mcv_template_kernels)
        ->correct(t->spectrum, sample->spectrum, t->wanted, t->frequencies, damping * sample->power);
    apply(t, &t->to_weights, t->spectrum, t->change);
    for (int cell = 0; cell < t->grid.columns * t->grid.rows; cell++) {
        float *weights = t->weights + cell * CHANNELS, *change = t->change + cell * CHANNELS, focus = t->focus[cell];
#pragma omp simd
        for (int c = 0; c < CHANNELS; c++)
            weights[c] += rate * (focus * change[c] - decay * weights[c]);
    }
}

/* Once the memory is full a sample replaces one at random, so that old ones thin out but some last long. */
static void remember(struct mcv_template *t, struct mcv_rng *rng)
{
    size_t place = t->memory_count < MEMORIES ? (size_t)t->memory_count++ : 1 + mcv_rng_below(rng, MEMORIES - 1);
    struct sample spare = t->memories[place];
    t->memories[place] = t->latest;
    t->latest = spare;
}

void mcv_template_learn(struct mcv_template *template, struct mcv_patch *patch, const float *focus, float rate,
                        struct mcv_rng *rng)
{
    template->focus = focus;
    take_sample(template, patch);
    if (template->lessons == 0) {
        for (int i = 0; i < FIRST_STEPS; i++)
            step(template, &template->latest, 1);
    } else {
        /* Only the first box is known to be right, and returning to it often stops a slow drift. */
        size_t memory = template->lessons % LESSONS_A_RETURN ? mcv_rng_below(rng, template->memory_count) : 0;
        step(template, &template->memories[memory], rate * pace);
        step(template, &template->latest, rate * pace);
    }
    if (template->lessons++ % LESSONS_A_MEMORY == 0)
        remember(template, rng);
}

void mcv_template_score(const struct mcv_template *template, const struct mcv_patch *patch, float *scores)
{
    MCV_KERNELS(mcv_template_kernels)->correlate(template->weights, template->grid, patch, scores);
}
