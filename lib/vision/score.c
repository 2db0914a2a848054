#include "vision/score.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/parallel.h"
#include "vision/crests.h"
#include "vision/predict.h"

struct marking {
    struct mcv_job *job;
    const struct mcv_case *cases;
    size_t count;
    struct mcv_scores *parts; /* one for each worker */
    struct mcv_workspace *workspaces;
};

static void add_counts(struct mcv_edge_counts *sum, const struct mcv_edge_counts *counts)
{
    sum->found += counts->found;
    sum->drawn += counts->drawn;
    sum->right += counts->right;
    sum->detections += counts->detections;
}

static struct mcv_image *deep_grey(const struct mcv_image *image, struct mcv_error *err)
{
    struct mcv_image *map = mcv_image_new(image->width, image->height, 1, 16, err);
    const size_t pixels = map ? mcv_image_pixels(image) : 0;
    const uint8_t *bytes = image->bytes;
    uint16_t *words = map ? map->words : NULL;
    if (image->channels == 1 && image->depth == 8) {
#pragma omp simd
        for (size_t i = 0; i < pixels; i++)
            words[i] = 257 * bytes[i];
    } else {
        for (size_t i = 0; i < pixels; i++)
            words[i] = (uint16_t)(mcv_image_grey(image, i) * UINT16_MAX + 0.25);
    }
    return map;
}

static int mark_edges(struct mcv_job *job, struct mcv_scores *scores, struct mcv_image *map,
                      const struct mcv_pair *files, struct mcv_error *err)
{
    struct mcv_edge_counts counts[MCV_MAX_THRESHOLDS], *best = counts;
    if ((scores->scoring.suppress && mcv_keep_crests(map, true, err)) ||
        mcv_count_boundaries(job, map, files, scores->scoring.thresholds, counts, err))
        return -1;
    for (int t = 0; t < scores->scoring.thresholds; t++) {
        add_counts(&scores->curve[t], &counts[t]);
        if (mcv_f_measure(&counts[t]) > mcv_f_measure(best))
            best = &counts[t];
    }
    add_counts(&scores->each_best, best);
    return 0;
}

/* A class of a label map of ours is the truth's class of that name; failing that, the one of that index, if no other
 * has claimed it. */
static void match_names(const struct mcv_classes *given, const struct mcv_classes *classes, uint8_t *meanings)
{
    for (int k = 0; k < given->count; k++) {
        int same = mcv_classes_find(classes, given->names[k]);
        bool claimed = k < classes->count && mcv_classes_find(given, classes->names[k]) >= 0;
        meanings[k] = same >= 0 ? same : claimed ? MCV_UNLABELLED : k;
    }
}

/* Colours are those of the truth, or of the list of classes. */
static int read_colours(const struct mcv_classes *listed, const struct mcv_legend *legend,
                        const struct mcv_image *result, uint8_t *classes)
{
    for (size_t pixel = 0, end; pixel < mcv_image_pixels(result); pixel = end) {
        struct mcv_tally keys;
        end = mcv_run_end(result, pixel);
        mcv_truth_keys(result, pixel, &keys);
        int class = mcv_legend_class(legend, legend->by_colour ? keys.colour : keys.value);
        for (int k = 0; k < listed->count && class < 0 && result->channels == 3; k++)
            if (listed->colours[k] + MCV_COLOUR_KEY == (uint32_t)keys.colour)
                class = k;
        if (class < 0 && keys.value == MCV_NO_KEY && !legend->by_colour)
            return -1;
        memset(classes + pixel, class < 0 ? MCV_UNLABELLED : class, end - pixel);
    }
    return 0;
}

/* Results hold class indices. Those of other programs may also use the truth's own values, at either depth. */
static int meaning_of(const struct mcv_classes *classes, const struct mcv_legend *legend, int value)
{
    int narrow = value % 257 ? value : value / 257,
        meaning = value < classes->count ? value : mcv_legend_class(legend, value);
    const int others[] = {narrow, 257 * narrow, narrow == UINT8_MAX ? MCV_WHITE_BIT : MCV_NO_KEY};
    for (size_t i = 0; i < MCV_COUNT(others) && meaning < 0 && narrow >= classes->count; i++)
        meaning = mcv_legend_class(legend, others[i]);
    return meaning < 0 ? MCV_MIN(narrow, MCV_UNLABELLED) : meaning;
}

static int read_result(const struct mcv_scoring *scoring, const struct mcv_legend *legend,
                       const struct mcv_image *result, uint8_t *classes)
{
    if (result->channels == 3)
        return read_colours(scoring->classes, legend, result, classes);
    uint8_t meanings[UINT8_MAX + 1];
    for (int value = 0; value <= UINT8_MAX; value++)
        meanings[value] = meaning_of(scoring->classes, legend, value);
    if (result->palette && result->palette->names[0][0])
        match_names(result->palette, scoring->classes, meanings);
    for (size_t pixel = 0, end; pixel < mcv_image_pixels(result); pixel = end) {
        int value = (int)mcv_image_sample(result, pixel);
        end = mcv_run_end(result, pixel);
        memset(classes + pixel, value <= UINT8_MAX ? meanings[value] : meaning_of(scoring->classes, legend, value),
               end - pixel);
    }
    return 0;
}

/* Most stretches of eight pixels lie within one class on both sides. */
static void count_pairs(struct mcv_scores *scores, const uint8_t *truth, const uint8_t *given, size_t pixels)
{
    enum { STRETCH = 8 };
    for (size_t at = 0; at < pixels; at += STRETCH)
        if (at + STRETCH < pixels && !memcmp(truth + at, truth + at + 1, STRETCH) &&
            !memcmp(given + at, given + at + 1, STRETCH))
            scores->confusion[truth[at]][given[at]] += STRETCH;
        else
            for (size_t i = at; i < MCV_MIN(at + STRETCH, pixels); i++)
                scores->confusion[truth[i]][given[i]]++;
}

static int mark_labels(struct mcv_job *job, struct mcv_scores *scores, const struct mcv_image *result,
                       const struct mcv_case *one, struct mcv_error *err)
{
    size_t pixels = mcv_image_pixels(result);
    uint8_t *given = mcv_alloc_raw(pixels, 2, err);
    if (!given)
        return -1;
    bool failed = read_result(&scores->scoring, one->legend, result, given);
    if (failed)
        mcv_fail(err, MCV_BAD_INPUT, "%s: is no label map: it has colours that belong to no class",
                 mcv_input_name(one->files->image.path));
    for (size_t n = 0; n < one->files->truth_count && !failed; n++) {
        struct mcv_image *truth = mcv_truth_read(job, one->files, n, result, err);
        if (!(failed = !truth)) {
            mcv_legend_apply(one->legend, truth, given + pixels);
            count_pairs(scores, given + pixels, given, pixels);
        }
        mcv_image_free(truth);
    }
    free(given);
    return failed ? -1 : 0;
}

static struct mcv_image *find_result(const struct marking *marking, const struct mcv_pair *files, int worker,
                                     struct mcv_error *err)
{
    const struct mcv_scoring *scoring = &marking->parts->scoring;
    bool edges = scoring->task == MCV_EDGES;
    enum mcv_read_mode mode = scoring->model ? MCV_READ_PICTURE : edges ? MCV_READ_MAP : MCV_READ_VALUES;
    struct mcv_image *image = mcv_pair_image(marking->job, files, mode, err), *result = NULL;
    if (!image || mode == MCV_READ_VALUES)
        return image;
    if (image->palette)
        mcv_fail(err, MCV_BAD_INPUT, "%s: is a map of labels, not of edges", mcv_input_name(files->image.path));
    else if (!scoring->model)
        result = deep_grey(image, err);
    else if (edges)
        result = mcv_predict_probability(scoring->model, 0, 16, image, &marking->workspaces[worker], err);
    else
        result = mcv_predict_labels(scoring->model, image, &marking->workspaces[worker], err);
    mcv_image_free(image);
    return result;
}

static int mark_case(void *context, size_t block, int worker, struct mcv_error *err)
{
    const struct marking *marking = context;
    const struct mcv_case *one = &marking->cases[block];
    struct mcv_scores *scores = &marking->parts[worker];
    struct mcv_image *result = find_result(marking, one->files, worker, err);
    if (!result)
        return -1;
    int outcome = scores->scoring.task == MCV_EDGES ? mark_edges(marking->job, scores, result, one->files, err)
                                                    : mark_labels(marking->job, scores, result, one, err);
    mcv_image_free(result);
    mcv_progress(marking->job, "images scored", (double)block + 1, (double)marking->count);
    return outcome;
}

static void merge(struct mcv_scores *sum, const struct mcv_scores *part)
{
    for (int truth = 0; truth < MCV_MAX_CLASSES; truth++)
        for (int given = 0; given <= MCV_UNLABELLED; given++)
            sum->confusion[truth][given] += part->confusion[truth][given];
    for (int t = 0; t < MCV_MAX_THRESHOLDS; t++)
        add_counts(&sum->curve[t], &part->curve[t]);
    add_counts(&sum->each_best, &part->each_best);
}

struct mcv_scores *mcv_score(struct mcv_job *job, const struct mcv_scoring *scoring, const struct mcv_case *cases,
                             size_t count, struct mcv_error *err)
{
    struct marking marking = {job, cases, count, mcv_alloc(job->threads, sizeof *marking.parts, err),
                              mcv_workspaces_new(job->threads, err)};
    bool failed = !marking.parts || !marking.workspaces;
    for (int i = 0; i < job->threads && !failed; i++)
        marking.parts[i].scoring = *scoring;
    failed = failed || mcv_parallel_for(job->threads, count, mark_case, &marking, err);
    for (int i = 1; i < job->threads && !failed; i++)
        merge(marking.parts, &marking.parts[i]);
    mcv_workspaces_free(marking.workspaces);
    if (!failed)
        return marking.parts;
    free(marking.parts);
    return NULL;
}
