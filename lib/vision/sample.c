#include "vision/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "vision/bank.h"

enum { PICKING = 0x5a01, SHUFFLING };
enum { MOST_RESPONSES = 1 << 26, QUANTILE_SAMPLE = 20000, GREY_EVERY = 6 };

/* One picture's pixels in the sample, in raster order. */
struct picks {
    uint32_t *pixels;
    size_t count, capacity;
    size_t first; /* its place among all picks */
};

struct drawing {
    struct mcv_job *job;
    const struct mcv_dataset *data;
    struct mcv_lookup *lookup;
    struct mcv_sample *sample;
    double rates[MCV_UNLABELLED + 1];
    struct picks *picks;
    uint32_t *places; /* where each pick goes in the sample */
    float *responses;
};

struct gathering {
    const struct drawing *drawing;
    const struct picks *picks;
};

static int compare_scales(const void *left, const void *right)
{
    const struct mcv_filter *a = left, *b = right;
    return a->scale != b->scale ? (a->scale > b->scale) - (a->scale < b->scale) : strcmp(a->name, b->name);
}

int mcv_choose_filters(struct mcv_lookup *lookup, const struct mcv_view *view, const char *list, const char *defaults,
                       struct mcv_error *err)
{
    struct mcv_filters *filters = &lookup->filters;
    size_t first = filters->count, kept = first;
    if (mcv_filters_add(filters, list ? list : defaults, err) ||
        (!list && view->row && mcv_filters_add(filters, "row", err)))
        return -1;
    for (size_t f = first; f < filters->count; f++) {
        unsigned channels = filters->items[f].channels;
        if (list || !view->grey || !channels || (channels & ~MCV_CHROMA))
            filters->items[kept++] = filters->items[f];
    }
    filters->count = kept;
    qsort(filters->items + first, kept - first, sizeof *filters->items, compare_scales);
    return 0;
}

/* An edge is where two in five drawings pass within a pixel. Where fewer do, or some do close by, nothing is learned.
 */
static int class_at(const struct mcv_example *example, size_t pixel)
{
    if (!example->nearby)
        return example->truth[pixel];
    return example->nearby[pixel] >= 100 ? 1 : example->nearby[pixel] ? MCV_UNLABELLED : 0;
}

static size_t pixels_of(const struct mcv_example *example)
{
    return (size_t)example->picture.width * example->picture.height;
}

/* Classes are drawn in proportion to the roots of their sizes. */
static void set_rates(struct drawing *drawing, size_t wanted)
{
    double counts[MCV_UNLABELLED + 1] = {0}, all = 0, roots = 0;
    for (size_t i = 0; i < drawing->data->count; i++)
        for (size_t pixel = 0; pixel < pixels_of(&drawing->data->examples[i]); pixel++)
            counts[class_at(&drawing->data->examples[i], pixel)]++;
    for (int k = 0; k < drawing->sample->classes; k++) {
        all += counts[k];
        roots += sqrt(counts[k]);
    }
    for (int k = 0; k < drawing->sample->classes; k++) {
        drawing->sample->prior[k] = counts[k] / fmax(all, 1);
        drawing->rates[k] = counts[k] > 0 ? (double)wanted / sqrt(counts[k]) / roots : 0;
    }
}

static int pick(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker;
    const struct drawing *drawing = context;
    const struct mcv_example *example = &drawing->data->examples[block];
    struct picks *picks = &drawing->picks[block];
    struct mcv_rng rng;
    mcv_rng_init(&rng, drawing->job->seed, PICKING, block, 0);
    for (size_t pixel = 0; pixel < pixels_of(example); pixel++)
        if (mcv_rng_uniform(&rng) < drawing->rates[class_at(example, pixel)]) {
            if (MCV_RESERVE(picks->pixels, picks->capacity, picks->count + 1, err))
                return -1;
            picks->pixels[picks->count++] = pixel;
        }
    return 0;
}

static int shuffle(struct drawing *drawing, struct mcv_error *err)
{
    struct mcv_sample *sample = drawing->sample;
    size_t total = 0, filters = drawing->lookup->filters.count;
    for (size_t i = 0; i < drawing->data->count; total += drawing->picks[i++].count)
        drawing->picks[i].first = total;
    if (!total)
        return mcv_fail(err, MCV_BAD_INPUT, "the truth leaves no pixel to learn from");
    sample->count = mcv_round_up(total, MCV_BLOCK);
    sample->truth = mcv_pool_alloc(&sample->pool, sample->count, 1, err);
    sample->levels = mcv_pool_alloc(&sample->pool, sample->count, filters, err);
    drawing->places = mcv_alloc(total, sizeof *drawing->places, err);
    drawing->responses = mcv_alloc(sample->count, filters * sizeof(float), err);
    if (!sample->truth || !sample->levels || !drawing->places || !drawing->responses)
        return -1;
    struct mcv_rng rng;
    mcv_rng_init(&rng, drawing->job->seed, SHUFFLING, 0, 0);
    for (size_t i = 0; i < total; i++) {
        size_t other = mcv_rng_below(&rng, i + 1);
        drawing->places[i] = drawing->places[other];
        drawing->places[other] = i;
    }
    memset(sample->truth, MCV_UNLABELLED, sample->count);
    for (size_t i = 0; i < drawing->data->count; i++)
        for (size_t n = 0; n < drawing->picks[i].count; n++) {
            int class = class_at(&drawing->data->examples[i], drawing->picks[i].pixels[n]);
            sample->truth[drawing->places[drawing->picks[i].first + n]] = class;
            sample->share[class] += 1 / (double)total;
        }
    return 0;
}

static void gather(void *context, size_t filter, int first, const float *plane, struct mcv_grid grid)
{
    const struct gathering *gathering = context;
    const struct drawing *drawing = gathering->drawing;
    const struct picks *picks = gathering->picks;
    float *responses = drawing->responses + filter * drawing->sample->count;
    for (size_t n = 0; n < picks->count; n++) {
        int y = (int)(picks->pixels[n] / grid.width) - first;
        if (y >= 0 && y < grid.height)
            responses[drawing->places[picks->first + n]] = plane[y * grid.pitch + picks->pixels[n] % grid.width];
    }
}

/* Some pictures lose their colour, or an edge model would take a lack of it for a lack of edges. */
static int respond_in_grey(struct gathering *gathering, const struct mcv_picture *picture, struct mcv_error *err)
{
    const struct mcv_image image = {picture->width, picture->height, 3, 16, .words = picture->rgb};
    struct mcv_picture grey = {.rgb = mcv_alloc_raw(picture->height, mcv_image_row_bytes(&image), err)};
    struct mcv_view view = MCV_PLAIN_VIEW;
    view.grey = true;
    bool failed = !grey.rgb ||
                  mcv_picture_take(&grey, &view, &image, mcv_view_frame(&view, image.width, image.height), err) ||
                  mcv_bank_sweep(&gathering->drawing->lookup->filters, &grey, gather, gathering, err);
    free(grey.rgb);
    return failed ? -1 : 0;
}

static int respond(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker;
    const struct drawing *drawing = context;
    struct gathering gathering = {drawing, &drawing->picks[block]};
    mcv_progress(drawing->job, "images filtered", (double)block, (double)drawing->data->count);
    if (!gathering.picks->count)
        return 0;
    const struct mcv_picture *picture = &drawing->data->examples[block].picture;
    if (drawing->data->task == MCV_LABELS || block % GREY_EVERY != GREY_EVERY - 1)
        return mcv_bank_sweep(&drawing->lookup->filters, picture, gather, &gathering, err);
    return respond_in_grey(&gathering, picture, err);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static int quantise(void *context, size_t filter, int worker, struct mcv_error *err)
{
    (void)worker;
    const struct drawing *drawing = context;
    const struct mcv_sample *sample = drawing->sample;
    const float *responses = drawing->responses + filter * sample->count;
    struct mcv_levels *levels = &drawing->lookup->inputs[filter].levels;
    size_t count = MCV_MIN(sample->count, QUANTILE_SAMPLE);
    float *sorted = mcv_alloc_raw(count, sizeof *sorted, err);
    if (!sorted)
        return -1;
    while (count > 1 && sample->truth[count - 1] == MCV_UNLABELLED)
        count--;
    for (size_t i = 0; i < count; i++)
        sorted[i] = copysignf(sqrtf(fabsf(responses[i])), responses[i]);
    qsort(sorted, count, sizeof *sorted, compare_floats);
    float low = sorted[count / 1000], high = sorted[count - 1 - count / 1000];
    if (!levels->gain)
        *levels = (struct mcv_levels){low, MCV_LEVELS / fmaxf(high - low, 0.01F)};
    MCV_KERNELS(mcv_lookup_kernels)
        ->quantise(sample->levels + filter * sample->count, responses, sample->count, *levels);
    free(sorted);
    return 0;
}

int mcv_sample_draw(struct mcv_sample *sample, struct mcv_job *job, const struct mcv_dataset *data,
                    struct mcv_lookup *lookup, size_t wanted, struct mcv_error *err)
{
    struct drawing drawing = {job, data, lookup, sample, .picks = mcv_alloc(data->count, sizeof *drawing.picks, err)};
    if (!drawing.picks)
        return -1;
    sample->classes = data->task == MCV_EDGES ? 2 : data->classes.count;
    set_rates(&drawing, MCV_MIN(wanted, MOST_RESPONSES / (lookup->filters.count + sample->classes)));
    bool failed = mcv_parallel_for(job->threads, data->count, pick, &drawing, err) || shuffle(&drawing, err) ||
                  mcv_parallel_for(job->threads, data->count, respond, &drawing, err) ||
                  mcv_parallel_for(job->threads, lookup->filters.count, quantise, &drawing, err);
    for (size_t i = 0; i < data->count; i++)
        free(drawing.picks[i].pixels);
    free(drawing.picks);
    free(drawing.places);
    free(drawing.responses);
    return failed ? -1 : 0;
}
