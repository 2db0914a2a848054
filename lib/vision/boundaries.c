#include "vision/boundaries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "vision/matching.h"
#include "vision/skeleton.h"
#include "vision/thinning_kernel.h"

#define TOLERANCE 0.0075

/* A bit for each threshold. */
struct thresholds {
    uint64_t bits[(MCV_MAX_THRESHOLDS + 63) / 64];
};

struct benchmark {
    const struct mcv_image *map;
    int thresholds;
    struct mcv_edge_counts *counts;
    double radius;
    struct mcv_skeleton skeleton;

    /* A detection is a pixel that is on the lines at some threshold. */
    int32_t *numbers; /* for each pixel: the detection's, plus 1. Its border is as wide as the radius. */
    ptrdiff_t pitch;
    int detections;
    int32_t *changes; /* as the threshold falls, those that go and then those that come */
    size_t change_count, change_capacity;
    struct step {
        size_t first, going, coming;
    } steps[MCV_MAX_THRESHOLDS];
    struct thresholds *right; /* with one spare in front, for pixels without a partner */

    struct neighbour {
        ptrdiff_t offset;
        int32_t distance; /* in hundredths of a pixel */
    } * neighbours;
    size_t neighbour_count;
    uint8_t *marks;
    struct mcv_link *links;
    size_t link_count, link_capacity;
    struct mcv_pool pool;
};

/* How many thresholds each pixel passes, laid out as the skeleton's bits are. */
static void grade_pixels(const struct benchmark *run, uint8_t *grades)
{
    const int width = run->map->width;
    const unsigned most = run->thresholds;
    for (int y = 0; y < run->map->height; y++) {
        const uint16_t *values = run->map->words + (size_t)y * width;
        uint8_t *row = grades + mcv_skeleton_place(&run->skeleton, 0, y);
#pragma omp simd
        for (int x = 0; x < width; x++)
            row[x] = values[x] * (most + 1) / UINT16_MAX - (values[x] == UINT16_MAX);
    }
}

/* Lists the detections that are in `these` but not in `those`. */
static int list_changes(struct benchmark *run, const uint64_t *these, const uint64_t *those, size_t *count,
                        struct mcv_error *err)
{
    const ptrdiff_t pitch = run->skeleton.pitch;
    const size_t first = run->change_count;
    for (int y = 0; y < run->map->height; y++, these += pitch, those += pitch) {
        if (run->change_count + run->map->width > run->change_capacity &&
            MCV_RESERVE(run->changes, run->change_capacity, run->change_count + run->map->width, err))
            return -1;
        for (ptrdiff_t i = 0; i < pitch; i++)
            for (uint64_t bits = these[i] & ~those[i]; bits; bits &= bits - 1) {
                int32_t *number = &run->numbers[y * run->pitch + 64 * i + __builtin_ctzll(bits)];
                run->detections += !*number;
                *number += -!*number & run->detections;
                run->changes[run->change_count++] = *number - 1;
            }
    }
    *count = run->change_count - first;
    return 0;
}

static int find_detections(struct benchmark *run, struct mcv_error *err)
{
    struct mcv_skeleton *lines = &run->skeleton;
    size_t size = mcv_skeleton_size(lines), present = 0;
    uint8_t *grades = mcv_pool_alloc(&run->pool, size, 64, err);
    uint64_t *before = grades ? mcv_pool_alloc(&run->pool, size, sizeof *before, err) : NULL;
    if (!before)
        return -1;
    grade_pixels(run, grades);
    for (int t = run->thresholds - 1; t >= 0; t--) {
        struct step *step = &run->steps[t];
        step->first = run->change_count;
        MCV_KERNELS(mcv_thinning_kernels)->above(lines->words, grades, size, t);
        mcv_skeleton_pare(lines);
        if (list_changes(run, before, lines->words, &step->going, err) ||
            list_changes(run, lines->words, before, &step->coming, err))
            return -1;
        memcpy(before, lines->words, size * sizeof *before);
        present += step->coming - step->going;
        run->counts[t] = (struct mcv_edge_counts){.detections = present};
    }
    run->right = mcv_pool_alloc(&run->pool, run->detections + 1, sizeof *run->right, err);
    return run->right ? 0 : -1;
}

static int prepare(struct benchmark *run, struct mcv_error *err)
{
    int reach = (int)run->radius;
    run->pitch = run->map->width + reach;
    size_t border = reach * (run->pitch + 1), side = 2 * reach + 1;
    if (mcv_skeleton_start(&run->skeleton, run->map->width, run->map->height, err) ||
        !(run->numbers =
              mcv_pool_alloc(&run->pool, run->pitch * run->map->height + 2 * border, sizeof(int32_t), err)) ||
        !(run->marks = mcv_pool_alloc(&run->pool, mcv_image_pixels(run->map), 1, err)) ||
        !(run->neighbours = mcv_pool_alloc(&run->pool, side * side, sizeof *run->neighbours, err)))
        return -1;
    run->numbers += border;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            if (hypot(x, y) <= run->radius)
                run->neighbours[run->neighbour_count++] =
                    (struct neighbour){y * run->pitch + x, (int32_t)lround(100 * hypot(x, y))};
    return 0;
}

/* Returns the number of drawn pixels, or -1. */
static int link_marks(struct benchmark *run, struct mcv_error *err)
{
    const uint8_t *mark = run->marks, *end = mark + mcv_image_pixels(run->map);
    int drawn = 0, width = run->map->width;
    for (run->link_count = 0; (mark = memchr(mark, 1, end - mark)); mark++, drawn++) {
        if (MCV_RESERVE(run->links, run->link_capacity, run->link_count + run->neighbour_count, err))
            return -1;
        int pixel = (int)(mark - run->marks);
        const int32_t *numbers = run->numbers + pixel / width * run->pitch + pixel % width;
        struct mcv_link *link = run->links + run->link_count;
        for (const struct neighbour *near = run->neighbours; near < run->neighbours + run->neighbour_count; near++) {
            *link = (struct mcv_link){numbers[near->offset] - 1, drawn, near->distance};
            link += link->detection >= 0;
        }
        run->link_count = link - run->links;
    }
    return drawn;
}

static int match_drawing(struct benchmark *run, struct mcv_error *err)
{
    int drawn = link_marks(run, err);
    struct mcv_matching *matching =
        drawn < 0 ? NULL : mcv_matching_new(run->detections, drawn, run->links, run->link_count, err);
    if (!matching)
        return -1;
    for (int t = run->thresholds - 1; t >= 0; t--) {
        const struct step *step = &run->steps[t];
        mcv_matching_change(matching, run->changes + step->first, step->going, step->coming);
        uint64_t found = 0, right = 0, bit = UINT64_C(1) << t % 64;
        run->right[0].bits[t / 64] = bit;
        for (int i = 0; i < drawn; i++) {
            int partner = mcv_matching_partner(matching, i);
            uint64_t *bits = &run->right[partner + 1].bits[t / 64];
            found += partner >= 0;
            right += !(*bits & bit);
            *bits |= bit;
        }
        run->counts[t].drawn += drawn;
        run->counts[t].found += found;
        run->counts[t].right += right;
    }
    mcv_matching_free(matching);
    return 0;
}

int mcv_count_boundaries(struct mcv_job *job, const struct mcv_image *map, const struct mcv_pair *files, int thresholds,
                         struct mcv_edge_counts *counts, struct mcv_error *err)
{
    struct benchmark run = {map, thresholds, counts, TOLERANCE * hypot(map->width, map->height)};
    bool failed = prepare(&run, err) || find_detections(&run, err);
    for (size_t i = 0; i < files->truth_count && !failed; i++) {
        struct mcv_image *drawing = mcv_truth_read(job, files, i, map, err);
        failed = !drawing || mcv_drawing_marks(drawing, files->truths[i], run.marks, err) || match_drawing(&run, err);
        mcv_image_free(drawing);
    }
    mcv_skeleton_release(&run.skeleton);
    mcv_pool_release(&run.pool);
    free(run.changes);
    free(run.links);
    return failed ? -1 : 0;
}
