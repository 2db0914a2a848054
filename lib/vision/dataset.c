#include "vision/dataset.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "vision/survey.h"

/* At 7 or 8 bytes each. No learner looks at more in its default time. */
#define MOST_PIXELS 4e8

struct loading {
    struct mcv_job *job;
    struct mcv_dataset *data;
};

void mcv_dataset_free(struct mcv_dataset *data)
{
    if (!data)
        return;
    for (size_t i = 0; i < data->count; i++) {
        free(data->examples[i].picture.rgb);
        free(data->examples[i].truth);
        free(data->examples[i].nearby);
    }
    for (int i = 0; i < data->sources; i++)
        mcv_pairs_release(&data->origins[i].pairs);
    free(data->origins);
    free(data->examples);
    free(data);
}

void mcv_dataset_count(struct mcv_dataset *data)
{
    uint64_t counts[MCV_UNLABELLED + 1] = {0};
    for (size_t i = 0; i < data->count && data->task == MCV_LABELS; i++) {
        const struct mcv_example *example = &data->examples[i];
        for (size_t pixel = 0; pixel < (size_t)example->picture.width * example->picture.height; pixel++)
            counts[example->truth[pixel]]++;
    }
    memcpy(data->class_pixels, counts, sizeof data->class_pixels);
}

static int open_source(struct mcv_job *job, struct mcv_dataset *data, const struct mcv_dataset_options *options,
                       int source, struct mcv_error *err)
{
    struct mcv_origin *origin = &data->origins[source];
    const struct mcv_pairs *pairs = &origin->pairs;
    if (mcv_pairs_find(&origin->pairs, job, options->operands[2 * source], options->operands[2 * source + 1], err))
        return -1;
    if (pairs->lone_images)
        mcv_note(job, MCV_NOTE_WARNING, "images without truth are left out: %zu, such as %s", pairs->lone_images,
                 pairs->lone_image);
    if (pairs->lone_truths)
        mcv_note(job, MCV_NOTE_WARNING, "truth without an image is left out: %zu, such as %s", pairs->lone_truths,
                 pairs->lone_truth);
    if (data->task == MCV_EDGES)
        return 0;
    const struct mcv_argument_list *files = &options->class_files;
    return mcv_legend_make(&origin->legend, job, pairs, files->count ? files->items[source % files->count].value : NULL,
                           options->ignore, &data->classes, err);
}

static int list_examples(struct mcv_dataset *data, struct mcv_error *err)
{
    size_t capacity = 0;
    for (int source = 0; source < data->sources; source++) {
        const struct mcv_pairs *pairs = &data->origins[source].pairs;
        if (MCV_RESERVE(data->examples, capacity, data->count + pairs->count, err))
            return -1;
        for (size_t i = 0; i < pairs->count; i++, data->count++)
            data->examples[data->count] = (struct mcv_example){&pairs->items[i], source, (int)data->count};
    }
    return 0;
}

/* The part of the stem that names its group: the first subexpression, or else the whole match. */
static int find_group(const regex_t *pattern, const struct mcv_example *example, regmatch_t *part,
                      struct mcv_error *err)
{
    regmatch_t matches[2];
    if (regexec(pattern, example->files->image.stem, 2, matches, 0))
        return mcv_fail(err, MCV_BAD_USAGE, "--group finds nothing in '%s'", example->files->image.stem);
    *part = matches[matches[1].rm_so >= 0];
    return 0;
}

static int group_examples(struct mcv_dataset *data, const char *expression, struct mcv_error *err)
{
    regex_t pattern;
    int result = regcomp(&pattern, expression, REG_EXTENDED);
    if (result) {
        char cause[128];
        regerror(result, &pattern, cause, sizeof cause);
        return mcv_fail(err, MCV_BAD_USAGE, "--group: %s", cause);
    }
    regmatch_t *parts = mcv_alloc(data->count, sizeof *parts, err);
    result = parts ? 0 : -1;
    for (size_t i = 0; i < data->count && !result; i++) {
        struct mcv_example *example = &data->examples[i];
        result = find_group(&pattern, example, &parts[i], err);
        int length = parts[i].rm_eo - parts[i].rm_so;
        for (size_t k = i; !result && example->group == (int)i && k-- > 0;)
            if (parts[k].rm_eo - parts[k].rm_so == length &&
                memcmp(data->examples[k].files->image.stem + parts[k].rm_so,
                       example->files->image.stem + parts[i].rm_so, length) == 0)
                example->group = data->examples[k].group;
    }
    free(parts);
    regfree(&pattern);
    return result;
}

static void keep_what_fits(struct mcv_job *job, struct mcv_dataset *data, double pixels_each)
{
    size_t kept = MCV_MAX((size_t)(MOST_PIXELS / pixels_each), 1);
    if (kept >= data->count)
        return;
    mcv_note(job, MCV_NOTE_WARNING, "%zu of the %zu images are used, evenly spread, to keep within %.0f million pixels",
             kept, data->count, MOST_PIXELS / 1e6);
    for (size_t i = 0; i < kept; i++)
        data->examples[i] = data->examples[i * data->count / kept];
    data->count = kept;
}

/* Where the centre of pixel `i` of `from` falls among `to`. */
static size_t rescale(size_t i, size_t from, size_t to)
{
    return (2 * i + 1) * to / (2 * from);
}

/* Several labellings vote (Boyer and Moore's majority), and a tie leaves the pixel unlabelled. */
static void add_labelling(struct mcv_example *example, const struct mcv_image *truth, const uint8_t *classes,
                          uint8_t *leads)
{
    size_t width = example->picture.width, height = example->picture.height;
    for (size_t y = 0, i = 0; y < height; y++) {
        const uint8_t *row = classes + rescale(y, height, truth->height) * truth->width;
        for (size_t x = 0; x < width; x++, i++) {
            int class = row[width == (size_t)truth->width ? x : rescale(x, width, truth->width)];
            if (class == MCV_UNLABELLED)
                continue;
            if (!leads[i] || example->truth[i] == class) {
                example->truth[i] = class;
                leads[i]++;
            } else if (!--leads[i]) {
                example->truth[i] = MCV_UNLABELLED;
            }
        }
    }
}

/* `seen` holds, for the pixel and for its surroundings, the last drawing that was counted there. */
static void add_drawing(struct mcv_example *example, const struct mcv_image *drawing, const uint8_t *marks,
                        uint8_t number, uint8_t (*seen)[2])
{
    ptrdiff_t width = example->picture.width, height = example->picture.height;
    for (size_t i = 0; i < mcv_image_pixels(drawing); i++) {
        if (!marks[i])
            continue;
        ptrdiff_t column = (ptrdiff_t)rescale(i % drawing->width, drawing->width, width);
        ptrdiff_t row = (ptrdiff_t)rescale(i / drawing->width, drawing->height, height);
        example->truth[row * width + column] += seen[row * width + column][0] != number;
        seen[row * width + column][0] = number;
        for (ptrdiff_t y = MCV_MAX(row - 1, 0); y < MCV_MIN(row + 2, height); y++)
            for (ptrdiff_t x = MCV_MAX(column - 1, 0); x < MCV_MIN(column + 2, width); x++) {
                example->nearby[y * width + x] += seen[y * width + x][1] != number;
                seen[y * width + x][1] = number;
            }
    }
}

static int load_truth(const struct loading *loading, struct mcv_example *example, const struct mcv_image *image,
                      uint8_t *values, void *notes, struct mcv_error *err)
{
    size_t count = MCV_MIN(example->files->truth_count, UINT8_MAX);
    size_t pixels = (size_t)example->picture.width * example->picture.height;
    bool edges = loading->data->task == MCV_EDGES;
    memset(example->truth, edges ? 0 : MCV_UNLABELLED, pixels);
    for (size_t i = 0; i < count; i++) {
        struct mcv_image *truth = mcv_truth_read(loading->job, example->files, i, image, err);
        if (!truth)
            return -1;
        int result = 0;
        if (!edges) {
            mcv_legend_apply(&loading->data->origins[example->source].legend, truth, values);
            add_labelling(example, truth, values, notes);
        } else if (!(result = mcv_drawing_marks(truth, example->files->truths[i], values, err))) {
            add_drawing(example, truth, values, i + 1, notes);
        }
        mcv_image_free(truth);
        if (result)
            return -1;
    }
    for (size_t i = 0; edges && count && i < pixels; i++)
        if (example->nearby[i]) {
            example->truth[i] = (255 * (size_t)example->truth[i] + count / 2) / count;
            example->nearby[i] = (255 * (size_t)example->nearby[i] + count / 2) / count;
        }
    return 0;
}

static int load_example(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker;
    const struct loading *loading = context;
    const struct mcv_dataset *data = loading->data;
    struct mcv_example *example = &data->examples[block];
    struct mcv_image *image = mcv_pair_image(loading->job, example->files, MCV_READ_PICTURE, err);
    if (!image)
        return -1;
    struct mcv_rectangle frame = mcv_view_frame(&data->view, image->width, image->height);
    size_t pixels = (size_t)frame.width * frame.height;
    uint8_t *values = mcv_alloc_raw(mcv_image_pixels(image), 1, err), *notes = mcv_alloc(pixels, 2, err);
    example->picture.rgb = mcv_alloc_raw(pixels, 3 * sizeof *example->picture.rgb, err);
    example->truth = mcv_alloc_raw(pixels, 1, err);
    bool failed = !values || !notes || !example->picture.rgb || !example->truth ||
                  (data->task == MCV_EDGES && !(example->nearby = mcv_alloc(pixels, 1, err))) ||
                  mcv_picture_take(&example->picture, &data->view, image, frame, err) ||
                  load_truth(loading, example, image, values, notes, err);
    free(values);
    free(notes);
    mcv_image_free(image);
    mcv_progress(loading->job, "images read", (double)block + 1, (double)data->count);
    return failed ? -1 : 0;
}

static int load(struct mcv_job *job, struct mcv_dataset *data, const struct mcv_dataset_options *options,
                struct mcv_error *err)
{
    if (!(data->origins = mcv_alloc(options->sources, sizeof *data->origins, err)))
        return -1;
    data->sources = options->sources;
    for (int source = 0; source < data->sources; source++)
        if (open_source(job, data, options, source, err))
            return -1;
    if (list_examples(data, err) || (options->group && group_examples(data, options->group, err)))
        return -1;
    double pixels_each = mcv_survey(job, data, options, err);
    if (pixels_each < 0)
        return -1;
    const struct mcv_view *view = &data->view;
    mcv_note(job, MCV_NOTE_DETAIL, "%zu images, in %s, with --%s %d --row %s", data->count,
             view->grey ? "grey" : "colour", view->size ? "size" : "shrink", view->size ? view->size : view->shrink,
             view->row ? "yes" : "no");
    keep_what_fits(job, data, pixels_each);
    if (mcv_parallel_for(job->threads, data->count, load_example, &(struct loading){job, data}, err))
        return -1;
    mcv_dataset_count(data);
    return 0;
}

struct mcv_dataset *mcv_dataset_load(struct mcv_job *job, const struct mcv_dataset_options *options,
                                     struct mcv_error *err)
{
    struct mcv_dataset *data = mcv_alloc(1, sizeof *data, err);
    if (!data)
        return NULL;
    data->task = options->task;
    if (!load(job, data, options, err))
        return data;
    mcv_dataset_free(data);
    return NULL;
}
