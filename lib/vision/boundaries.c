#include "vision/boundaries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "vision/matching.h"
#include "vision/skeleton.h"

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
    int32_t *numbers; /* by place: the detection's, plus 1 */
    int detections;
    int32_t *changes; /* the detections that come or go, as the threshold falls */
    size_t change_count, change_capacity, change_ends[MCV_MAX_THRESHOLDS + 1];
    struct thresholds *right;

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

static size_t thresholds_passed(const struct benchmark *run, unsigned value)
{
    return MCV_MIN(value * (run->thresholds + 1) / UINT16_MAX, (unsigned)run->thresholds);
}

/* The places of the pixels, from those that pass most thresholds. ends[t] is how many pass threshold t. */
static uint32_t *sort_pixels(struct benchmark *run, size_t *ends, struct mcv_error *err)
{
    const struct mcv_image *map = run->map;
    size_t next[MCV_MAX_THRESHOLDS + 1] = {0};
    for (size_t i = 0; i < mcv_image_pixels(map); i++)
        if (map->words[i])
            next[thresholds_passed(run, map->words[i])]++;
    size_t total = 0;
    for (int t = run->thresholds - 1; t >= 0; t--) {
        ends[t] = total + next[t + 1];
        next[t + 1] = total;
        total = ends[t];
    }
    uint32_t *places = mcv_pool_alloc(&run->pool, total, sizeof *places, err);
    for (int y = 0; places && y < map->height; y++)
        for (int x = 0; x < map->width; x++) {
            size_t passed = thresholds_passed(run, map->words[(size_t)y * map->width + x]);
            if (passed)
                places[next[passed]++] = mcv_skeleton_place(&run->skeleton, x, y);
        }
    return places;
}

/* `present` says which of the places were on the lines at the threshold before. */
static int note_changes(struct benchmark *run, const uint32_t *places, size_t count, uint8_t *present,
                        struct mcv_error *err)
{
    if (MCV_RESERVE(run->changes, run->change_capacity, run->change_count + count, err))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (present[i] == run->skeleton.cells[places[i]])
            continue;
        present[i] ^= 1;
        if (!run->numbers[places[i]])
            run->numbers[places[i]] = ++run->detections;
        run->changes[run->change_count++] = run->numbers[places[i]] - 1;
    }
    return 0;
}

static int find_detections(struct benchmark *run, struct mcv_error *err)
{
    size_t ends[MCV_MAX_THRESHOLDS] = {0}, before = 0;
    uint32_t *places = sort_pixels(run, ends, err);
    uint8_t *present = places ? mcv_pool_alloc(&run->pool, ends[0], 1, err) : NULL;
    if (!present)
        return -1;
    for (int t = run->thresholds - 1; t >= 0; before = ends[t--]) {
        if (ends[t] > before) {
            mcv_skeleton_clear(&run->skeleton);
            for (size_t i = 0; i < ends[t]; i++)
                if (mcv_skeleton_add(&run->skeleton, places[i], err))
                    return -1;
            mcv_skeleton_pare(&run->skeleton);
            if (note_changes(run, places, ends[t], present, err))
                return -1;
        }
        run->change_ends[t] = run->change_count;
        run->counts[t] = (struct mcv_edge_counts){.detections = run->skeleton.count};
    }
    run->right = mcv_pool_alloc(&run->pool, run->detections, sizeof *run->right, err);
    return run->right ? 0 : -1;
}

static int prepare(struct benchmark *run, struct mcv_error *err)
{
    int reach = (int)run->radius;
    if (mcv_skeleton_start(&run->skeleton, run->map->width, run->map->height, reach + 1, err))
        return -1;
    run->numbers = mcv_pool_alloc(&run->pool, run->skeleton.size, sizeof *run->numbers, err);
    run->marks = mcv_pool_alloc(&run->pool, mcv_image_pixels(run->map), 1, err);
    run->neighbours =
        mcv_pool_alloc(&run->pool, (size_t)(2 * reach + 1) * (2 * reach + 1), sizeof *run->neighbours, err);
    if (!run->numbers || !run->marks || !run->neighbours)
        return -1;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            if (hypot(x, y) <= run->radius)
                run->neighbours[run->neighbour_count++] =
                    (struct neighbour){y * run->skeleton.pitch + x, (int32_t)lround(100 * hypot(x, y))};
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
        const int32_t *numbers = run->numbers + mcv_skeleton_place(&run->skeleton, pixel % width, pixel / width);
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
        size_t first = run->change_ends[t + 1];
        if (run->change_ends[t] > first)
            mcv_matching_toggle(matching, run->changes + first, run->change_ends[t] - first);
        struct mcv_edge_counts *counts = &run->counts[t];
        counts->drawn += drawn;
        for (int i = 0; i < drawn; i++) {
            int partner = mcv_matching_partner(matching, i);
            if (partner < 0)
                continue;
            uint64_t *bits = &run->right[partner].bits[t / 64];
            counts->found++;
            counts->right += !(*bits >> t % 64 & 1);
            *bits |= UINT64_C(1) << t % 64;
        }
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
