#include "vision/pairs.h"

#include <stdlib.h>
#include <string.h>

struct claim {
    const char *truth;
    size_t image; /* SIZE_MAX if none */
    bool exact;
};

static int compare_stems(const void *a, const void *b)
{
    return mcv_compare_naturally(((const struct mcv_path *)a)->stem, ((const struct mcv_path *)b)->stem);
}

static int gather(struct mcv_paths *paths, struct mcv_job *job, const char *operand, struct mcv_error *err)
{
    if (mcv_paths_gather(paths, job, &operand, 1, NULL, err))
        return -1;
    qsort(paths->items, paths->count, sizeof *paths->items, compare_stems);
    for (size_t i = 1; i < paths->count; i++)
        if (compare_stems(&paths->items[i - 1], &paths->items[i]) == 0)
            return mcv_fail(err, MCV_BAD_INPUT, "%s and %s have one stem, so they cannot be told apart",
                            paths->items[i - 1].path, paths->items[i].path);
    return 0;
}

static size_t find_stem(const struct mcv_paths *images, const char *stem)
{
    const struct mcv_path key = {.stem = stem};
    const struct mcv_path *found = bsearch(&key, images->items, images->count, sizeof key, compare_stems);
    return found ? (size_t)(found - images->items) : SIZE_MAX;
}

static int make_claim(const struct mcv_paths *images, const struct mcv_path *truth, struct claim *claim,
                      struct mcv_error *err)
{
    *claim = (struct claim){truth->path, find_stem(images, truth->stem), true};
    const char *dash = strrchr(truth->stem, '-');
    if (claim->image != SIZE_MAX || !dash || !dash[1] || dash[1 + strspn(dash + 1, "0123456789")])
        return 0;
    char *id = mcv_format(err, "%.*s", (int)(dash - truth->stem), truth->stem);
    if (!id)
        return -1;
    *claim = (struct claim){truth->path, find_stem(images, id), false};
    free(id);
    return 0;
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left, *b = right;
    if (a->image != b->image)
        return a->image < b->image ? -1 : 1;
    return a->exact != b->exact ? b->exact - a->exact : mcv_compare_naturally(a->truth, b->truth);
}

/* Notes where each page starts in file number `file` of the pair, of which the image is 0. */
static int note_starts(struct mcv_pair *pages, size_t count, size_t file, const struct mcv_stack *stack,
                       struct mcv_error *err)
{
    if (stack->count != count)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: holds %zu images, but %s holds %zu", pages->image.path, count,
                        pages->truths[file - 1], MCV_MAX(stack->count, 1));
    for (size_t page = 0; page < count; page++)
        pages[page].starts[file] = stack->starts[page];
    return 0;
}

/* A stack gives a pair for each page. */
static int add_pair(struct mcv_pairs *pairs, struct mcv_job *job, struct mcv_pair pair, struct mcv_error *err)
{
    struct mcv_stack stack = {0};
    bool failed = mcv_stack_index(&stack, job, pair.image.path, err) ||
                  MCV_RESERVE(pairs->items, pairs->capacity, pairs->count + stack.count + 1, err);
    size_t first = pairs->count, pages = stack.count, files = pair.truth_count + 1;
    uint64_t *starts = NULL;
    failed = failed || (pages && !(starts = mcv_pool_alloc(&pairs->truths.pool, pages, files * sizeof *starts, err)));
    for (size_t page = 0; page < MCV_MAX(pages, 1) && !failed; page++) {
        pair.starts = pages ? starts + page * files : NULL;
        pairs->items[pairs->count++] = pair;
    }
    for (size_t file = 0; pages && file < files && !failed; file++)
        failed = (file && mcv_stack_index(&stack, job, pair.truths[file - 1], err)) ||
                 note_starts(pairs->items + first, pages, file, &stack, err);
    free(stack.starts);
    return failed ? -1 : 0;
}

/* The claims are sorted. `names` has room for all of them. */
static int settle_claims(struct mcv_pairs *pairs, struct mcv_job *job, const struct claim *claims, const char **names,
                         struct mcv_error *err)
{
    size_t next = 0, count = pairs->truths.count;
    for (size_t i = 0; i < pairs->images.count; i++) {
        struct mcv_pair pair = {pairs->images.items[i], names + next};
        for (size_t first = next; next < count && claims[next].image == i; next++)
            if (next == first || !claims[first].exact)
                pair.truths[pair.truth_count++] = claims[next].truth;
        if (pair.truth_count && add_pair(pairs, job, pair, err))
            return -1;
        if (!pair.truth_count && !pairs->lone_images++)
            pairs->lone_image = pair.image.path;
    }
    pairs->lone_truths = count - next;
    pairs->lone_truth = next < count ? claims[next].truth : NULL;
    return 0;
}

int mcv_pairs_find(struct mcv_pairs *pairs, struct mcv_job *job, const char *images, const char *truth,
                   struct mcv_error *err)
{
    if (gather(&pairs->images, job, images, err) || gather(&pairs->truths, job, truth, err))
        return -1;
    size_t count = pairs->truths.count;
    struct claim *claims = mcv_pool_alloc(&pairs->truths.pool, count, sizeof *claims, err);
    const char **names = mcv_pool_alloc(&pairs->truths.pool, count, sizeof *names, err);
    if (!claims || !names)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (make_claim(&pairs->images, &pairs->truths.items[i], &claims[i], err))
            return -1;
    if (strcmp(pairs->images.items->path, images) == 0 && strcmp(pairs->truths.items->path, truth) == 0)
        claims->image = 0;
    qsort(claims, count, sizeof *claims, compare_claims);
    if (settle_claims(pairs, job, claims, names, err))
        return -1;
    if (!pairs->count && strcmp(images, "-") == 0)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: standard input has no name to match, so its truth must be one file",
                        truth);
    if (!pairs->count)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: holds no truth for %s: that of %s would be %s.png or %s-1.png", truth,
                        images, pairs->images.items->path, pairs->images.items->stem, pairs->images.items->stem);
    return 0;
}

void mcv_pairs_release(struct mcv_pairs *pairs)
{
    free(pairs->items);
    mcv_paths_release(&pairs->images);
    mcv_paths_release(&pairs->truths);
}

struct mcv_image *mcv_pair_image(struct mcv_job *job, const struct mcv_pair *pair, enum mcv_read_mode mode,
                                 struct mcv_error *err)
{
    return mcv_image_read_from(job, pair->image.path, pair->starts, mode, err);
}

struct mcv_image *mcv_truth_read(struct mcv_job *job, const struct mcv_pair *pair, size_t number,
                                 const struct mcv_image *image, struct mcv_error *err)
{
    const uint64_t *start = pair->starts ? &pair->starts[1 + number] : NULL;
    struct mcv_image *truth = mcv_image_read_from(job, pair->truths[number], start, MCV_READ_VALUES, err);
    if (!truth || !image || (truth->width == image->width && truth->height == image->height))
        return truth;
    mcv_fail(err, MCV_BAD_INPUT, "%s: is %dx%d, but %s is %dx%d", pair->truths[number], truth->width, truth->height,
             pair->image.path, image->width, image->height);
    if (image->orientation && truth->width == image->height && truth->height == image->width)
        mcv_fail(err, MCV_BAD_INPUT, "%s once turned upright by its EXIF orientation (%d): turn the truth likewise",
                 err->message, image->orientation);
    mcv_image_free(truth);
    return NULL;
}

int mcv_drawing_marks(const struct mcv_image *drawing, const char *path, uint8_t *marks, struct mcv_error *err)
{
    size_t pixels = mcv_image_pixels(drawing), marked = 0;
    bool plain = drawing->channels == 1 && drawing->depth == 8 && !drawing->palette && !drawing->opacity;
    const uint8_t *bytes = drawing->bytes;
    if (plain) {
#pragma omp simd
        for (size_t i = 0; i < pixels; i++)
            marks[i] = bytes[i] != 0;
    }
    for (size_t i = 0; i < pixels && !plain; i++)
        if (drawing->palette)
            marks[i] = drawing->palette->colours[bytes[i]] != 0;
        else
            marks[i] = mcv_image_grey(drawing, i) > 0 && (!drawing->opacity || drawing->opacity[i] >= 128);
    for (const uint8_t *mark = marks; (mark = memchr(mark, 1, marks + pixels - mark)); mark++)
        marked++;
    if (marked > pixels / 2 && pixels > 16)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: most of it is not black, but edges are drawn as light lines on black",
                        path);
    return 0;
}
