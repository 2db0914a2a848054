#include "vision/survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"

enum { MOST_IMAGES = 128, BANDS = 8, SCENE_SIZE = 416, LEAST_WIDTH = 3 };

/* What one image shows. */
struct finding {
    int width, height;
    bool colour, deep;                    /* it needs three channels, or 16 bits */
    double darkest, lightest;             /* in a 16-bit image, but for a few stray pixels */
    double bands[BANDS][MCV_MAX_CLASSES]; /* pixels of each class, by height */
    double borders[MCV_MAX_CLASSES];      /* pixels whose left neighbour is of another class, or unlabelled */
};

struct survey {
    struct mcv_job *job;
    const struct mcv_dataset *data;
    struct finding *findings;
    size_t count;
};

static bool has_colour(const struct mcv_image *image)
{
    for (size_t i = 0; image->channels == 3 && i < 3 * mcv_image_pixels(image); i++)
        if (mcv_image_sample(image, i) != mcv_image_sample(image, i - i % 3))
            return true;
    return false;
}

static int find_range(struct finding *finding, const struct mcv_image *image, struct mcv_error *err)
{
    uint32_t *counts = mcv_alloc(UINT16_MAX + 1, sizeof *counts, err);
    if (!counts)
        return -1;
    size_t samples = mcv_image_pixels(image) * image->channels, strays = samples / 10000, seen = 0;
    for (size_t i = 0; i < samples; i++)
        counts[image->words[i]]++;
    for (int value = 0; seen < samples - strays; seen += counts[value++]) {
        if (seen <= strays)
            finding->darkest = value;
        finding->lightest = value;
    }
    free(counts);
    return 0;
}

static int find_layout(struct finding *finding, const struct survey *survey, const struct mcv_example *example,
                       const struct mcv_image *image, struct mcv_error *err)
{
    struct mcv_image *truth = mcv_truth_read(survey->job, example->files, 0, image, err);
    uint8_t *classes = truth ? mcv_alloc_raw(mcv_image_pixels(truth), 1, err) : NULL;
    if (classes)
        mcv_legend_apply(&survey->data->origins[example->source].legend, truth, classes);
    for (int y = 0; classes && y < truth->height; y++) {
        const uint8_t *row = classes + (size_t)y * truth->width;
        for (int x = 0; x < truth->width; x++)
            if (row[x] != MCV_UNLABELLED) {
                finding->bands[y * BANDS / truth->height][row[x]]++;
                finding->borders[row[x]] += !x || row[x - 1] != row[x];
            }
    }
    int result = classes ? 0 : -1;
    free(classes);
    mcv_image_free(truth);
    return result;
}

static int examine(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker;
    const struct survey *survey = context;
    const struct mcv_example *example = &survey->data->examples[block * survey->data->count / survey->count];
    struct finding *finding = &survey->findings[block];
    struct mcv_image *image = mcv_pair_image(survey->job, example->files, MCV_READ_PICTURE, err);
    if (!image)
        return -1;
    bool deep = image->depth == 16 && !mcv_image_is_widened(image);
    *finding = (struct finding){image->width, image->height, has_colour(image), deep, UINT16_MAX, 0};
    bool failed = (image->depth == 16 && find_range(finding, image, err)) ||
                  (survey->data->task == MCV_LABELS && find_layout(finding, survey, example, image, err));
    mcv_image_free(image);
    return failed ? -1 : 0;
}

/* The share of the uncertainty about a pixel's class that its height removes, when each image is foretold from the
 * others. It is 0.3 or so in scenes, and 0 or less from above or through a microscope. */
static double worth_of_height(const struct survey *survey)
{
    int classes = survey->data->classes.count;
    double without = 0, with = 0;
    for (size_t held = 0; held < survey->count; held++) {
        struct finding others = {0};
        double in_band[BANDS] = {0}, in_class[MCV_MAX_CLASSES] = {0}, all = 0;
        for (size_t i = 0; i < survey->count; i++)
            for (int band = 0; band < BANDS && i != held; band++)
                for (int k = 0; k < classes; k++) {
                    double pixels = survey->findings[i].bands[band][k];
                    others.bands[band][k] += pixels;
                    in_band[band] += pixels;
                    in_class[k] += pixels;
                    all += pixels;
                }
        for (int band = 0; band < BANDS; band++)
            for (int k = 0; k < classes; k++) {
                double pixels = survey->findings[held].bands[band][k], prior = (in_class[k] + 1) / (all + classes);
                without -= pixels * log(prior);
                with -= pixels * log(0.9 * (others.bands[band][k] + prior) / (in_band[band] + 1) + 0.1 * prior);
            }
    }
    return without > 0 ? 1 - with / without : 0;
}

/* The mean length of a run of pixels, in the class where that is least. */
static double thinnest_class(const struct survey *survey)
{
    double thinnest = INFINITY;
    for (int k = 0; k < survey->data->classes.count; k++) {
        double pixels = 0, borders = 0;
        for (size_t i = 0; i < survey->count; i++) {
            borders += survey->findings[i].borders[k];
            for (int band = 0; band < BANDS; band++)
                pixels += survey->findings[i].bands[band][k];
        }
        if (borders > 0)
            thinnest = fmin(thinnest, pixels / borders);
    }
    return thinnest;
}

/* Large images are shrunk while the thinnest class stays broad. */
static int choose_shrink(double side, double thinnest)
{
    int shrink = 1;
    while (side / shrink > 1400 && thinnest / shrink > 96 && shrink < MCV_MAX_SHRINK)
        shrink *= 2;
    return shrink;
}

/* Cameras of 10 or 12 bits fill little of a 16-bit file's range. */
static void choose_range(struct mcv_view *view, const struct survey *survey)
{
    double darkest = UINT16_MAX, lightest = 0;
    bool deep = false;
    for (size_t i = 0; i < survey->count; i++) {
        deep = deep || survey->findings[i].deep;
        darkest = fmin(darkest, survey->findings[i].darkest);
        lightest = fmax(lightest, survey->findings[i].lightest);
    }
    double range = lightest - darkest;
    if (!deep || range < 1 || range > UINT16_MAX / 3.0)
        return;
    view->black = (float)fmax(darkest - range / 8, 0);
    view->white = (float)fmin(lightest + range / 8, UINT16_MAX);
}

static struct mcv_view choose_view(const struct survey *survey, const struct mcv_dataset_options *options)
{
    struct mcv_view view = MCV_PLAIN_VIEW;
    double log_side = 0;
    view.grey = true;
    for (size_t i = 0; i < survey->count; i++) {
        log_side += log((double)survey->findings[i].width * survey->findings[i].height) / 2;
        view.grey = view.grey && !survey->findings[i].colour;
    }
    double side = exp(log_side / (double)survey->count), worth = worth_of_height(survey);
    choose_range(&view, survey);
    if (survey->data->task == MCV_EDGES)
        return view;
    mcv_note(survey->job, MCV_NOTE_DETAIL, "height in the image explains %.0f%% of the classes", 100 * fmax(worth, 0));
    view.row = options->row == MCV_AUTO ? survey->count >= 3 && worth > 0.12 : options->row == MCV_YES;
    double thinnest = thinnest_class(survey), needed = fmin(side * LEAST_WIDTH / thinnest, MCV_MAX_VIEW_SIZE);
    if (view.row && !view.grey) /* photographs come in every size, and their content grows with it */
        view.size = (int)lround(fmin(side, fmax(needed, SCENE_SIZE)));
    else
        view.shrink = choose_shrink(side, thinnest);
    return view;
}

double mcv_survey(struct mcv_job *job, struct mcv_dataset *data, const struct mcv_dataset_options *options,
                  struct mcv_error *err)
{
    struct survey survey = {job, data, .count = MCV_MIN(data->count, MOST_IMAGES)};
    survey.findings = mcv_alloc(survey.count, sizeof *survey.findings, err);
    if (!survey.findings || mcv_parallel_for(job->threads, survey.count, examine, &survey, err)) {
        free(survey.findings);
        return -1;
    }
    struct mcv_view *view = &data->view, found = choose_view(&survey, options);
    *view = options->view ? *options->view : found;
    if (options->may_enlarge)
        view->size = MCV_MIN(MCV_MAX(view->size, found.size), 2 * view->size);
    view->black = found.black;
    view->white = found.white;
    if (options->row != MCV_AUTO)
        view->row = options->row == MCV_YES;
    if (options->size || options->shrink) {
        view->size = options->size;
        view->shrink = MCV_MAX(options->shrink, 1);
    }
    double pixels = 0;
    for (size_t i = 0; i < survey.count; i++) {
        struct mcv_rectangle frame = mcv_view_frame(view, survey.findings[i].width, survey.findings[i].height);
        pixels += (double)frame.width * frame.height / (double)survey.count;
    }
    free(survey.findings);
    return pixels;
}
