#include "sample/points.h"

#include <math.h>

#include "sample/points_kernel.h"

void mcv_points_whiten(double *points, size_t size, size_t count, const double *shares, double *mean, double *factor)
{
    MCV_KERNELS(mcv_points_kernels)->whiten(points, size, count, shares, mean, factor);
}

size_t mcv_points_split(const double *values, double limit, uint32_t *members, size_t count)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) { /* always swaps, since a branch here could not be predicted */
        uint32_t member = members[i];
        members[i] = members[below];
        members[below] = member;
        below += values[member] < limit;
    }
    return below;
}

struct tree {
    const double *points;
    size_t size, count, crowd;
    uint32_t *cells, cell_count;
};

/* Splits at the mean of the widest coordinate, judging both by every `step`-th member. */
static size_t split_widest(const struct tree *tree, uint32_t *members, size_t count, size_t step)
{
    const double *widest = tree->points;
    double most = 0, middle = -INFINITY;
    for (size_t k = 0; k < tree->size; k++) {
        const double *x = tree->points + k * tree->count;
        double first = x[members[0]], sum = 0, squares = 0, seen = 0;
        for (size_t i = 0; i < count; i += step, seen++) {
            double gap = x[members[i]] - first;
            sum += gap;
            squares += gap * gap;
        }
        if (squares - sum * sum / seen > most) {
            most = squares - sum * sum / seen;
            middle = first + sum / seen;
            widest = x;
        }
    }
    return most > 0 ? mcv_points_split(widest, middle, members, count) : 0;
}

static void partition(struct tree *tree, uint32_t *members, size_t count, int depth)
{
    enum { SAMPLE = 16, DEEPEST = 64 };
    size_t below = 0;
    if (count > tree->crowd && depth < DEEPEST) {
        below = split_widest(tree, members, count, 1 + count / SAMPLE);
        if (below == 0)
            below = split_widest(tree, members, count, 1);
    }
    if (below > 0 && below < count) {
        partition(tree, members, below, depth + 1);
        partition(tree, members + below, count - below, depth + 1);
        return;
    }
    for (size_t i = 0; i < count; i++)
        tree->cells[members[i]] = tree->cell_count;
    tree->cell_count++;
}

void mcv_points_partition(const double *points, size_t size, size_t count, size_t crowd, uint32_t *members,
                          uint32_t *cells)
{
    for (size_t i = 0; i < count; i++)
        members[i] = (uint32_t)i;
    partition(&(struct tree){points, size, count, crowd, cells}, members, count, 0);
}
