/* A particle's smoothed weight is its filtered weight times the likelihood of the later rows given its state. The
 * weight of its descendants estimates that, but so noisily that a few steps back one ancestor would hold it all. The
 * likelihood is a smooth function of the state, so neighbours pool their estimates, and the weight spreads out again at
 * every step. With many states no neighbours are near, and pooling blurs; a tilt then restores the means and
 * covariances. Unlike backward sampling this needs no transition density, so it serves for `next x = x + v` too. */
#include "sample/smooth_step.h"

#include <math.h>
#include <string.h>

#include "sample/points.h"

enum { FEW_STATES = 6, MOST_TILTS = 3 };

static size_t feature_count(size_t states)
{
    return states + (states <= FEW_STATES ? states * (states + 1) / 2 : states);
}

int mcv_smooth_step_init(struct mcv_smooth_step *step, const struct mcv_filter *filter, struct mcv_error *err)
{
    size_t count = filter->particles.count;
    *step = (struct mcv_smooth_step){count, filter->program->value_count, filter->particles.columns};
    bool made = (step->values = mcv_pool_alloc(&step->pool, count * step->columns, sizeof *step->values, err)) &&
                (step->shares = mcv_pool_alloc(&step->pool, count, sizeof *step->shares, err)) &&
                (step->parents = mcv_pool_alloc(&step->pool, count, sizeof *step->parents, err)) &&
                (step->cells = mcv_pool_alloc(&step->pool, count, sizeof *step->cells, err));
    return made ? 0 : -1;
}

int mcv_smooth_space_init(struct mcv_smooth_space *space, const struct mcv_filter *filter, struct mcv_error *err)
{
    size_t count = filter->particles.count;
    bool made = (space->points = mcv_pool_alloc(&space->pool, count * feature_count(filter->program->value_count),
                                                sizeof(double), err)) &&
                (space->members = mcv_pool_alloc(&space->pool, count, sizeof *space->members, err));
    for (size_t i = 0; made && i < MCV_COUNT(space->sums); i++)
        made = (space->sums[i] = mcv_pool_alloc(&space->pool, count, sizeof(double), err));
    return made ? 0 : -1;
}

void mcv_smooth_step_record(struct mcv_smooth_step *step, const struct mcv_filter *filter)
{
    size_t living = 0;
    for (size_t i = 0; i < step->count; i++)
        step->shares[i] = mcv_weights_share(&filter->particles.weights, i);
    while (step->shares[living] == 0)
        living++;
    for (size_t c = 0; c < step->columns; c++) {
        const double *from = filter->particles.values + c * filter->particles.stride;
        for (size_t i = 0; i < step->count; i++)
            step->values[c * step->count + i] = from[step->shares[i] > 0 ? i : living];
    }
    step->resampled = filter->parents;
    if (filter->parents)
        memcpy(step->parents, filter->parents, step->count * sizeof *step->parents);
}

static void sum_cells(const struct mcv_smooth_step *step, const double *values, double *sums)
{
    memset(sums, 0, step->count * sizeof *sums);
    for (size_t i = 0; i < step->count; i++)
        sums[step->cells[i]] += values[i];
}

void mcv_smooth_find_neighbours(struct mcv_smooth_step *step, struct mcv_smooth_space *space)
{
    memcpy(space->points, step->values, step->states * step->count * sizeof(double));
    mcv_points_whiten(space->points, step->states, step->count, step->shares, NULL, NULL);
    /* With more particles, cells both shrink and hold more. */
    size_t crowd = 4 + (size_t)sqrt((double)step->count) / 2;
    mcv_points_partition(space->points, step->states, step->count, crowd, space->members, step->cells);
}

/* The states, their squares, and if they are few their products. */
static void list_features(const struct mcv_smooth_step *step, const double *shares, double *features)
{
    size_t count = step->count;
    memcpy(features, step->values, step->states * count * sizeof *features);
    mcv_points_whiten(features, step->states, count, shares, NULL, NULL);
    double *product = features + step->states * count;
    for (size_t k = 0; k < step->states; k++)
        for (size_t j = step->states <= FEW_STATES ? 0 : k; j <= k; j++, product += count)
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                product[i] = features[k * count + i] * features[j * count + i];
}

static double sum_squares(const double *values, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i] * values[i];
    return sum;
}

/* One step of Newton's method towards the features' means under `wanted`. Returns whether another is worth taking. */
static bool tilt(const struct mcv_smooth_step *step, const double *wanted, double *shares,
                 struct mcv_smooth_space *space)
{
    size_t count = step->count, size = feature_count(step->states);
    double *change = space->sums[1], squares = 0, total = 0;
    mcv_points_whiten(space->points, size, count, shares, NULL, NULL);
    memset(change, 0, count * sizeof *change);
    for (const double *feature = space->points; feature < space->points + size * count; feature += count) {
        double slope = mcv_weighted_moments(wanted, feature, count).mean;
        squares += slope * slope;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            change[i] += slope * feature[i];
    }
    /* Part of the gap is the noise that pooling is there to remove, so the step shrinks as in James and Stein's rule.
     */
    double noise = 0.1 * (double)size * sum_squares(wanted, count);
    if (squares <= noise)
        return false;
    for (size_t i = 0; i < count; i++) {
        double x = change[i] * (1 - noise / squares), factor = 1 + fabs(x);
        total += shares[i] *= x > 0 ? factor : 1 / factor; /* like exp(x), but it cannot run away in the tails */
    }
    for (size_t i = 0; i < count; i++)
        shares[i] /= total;
    return squares > 0.003;
}

void mcv_smooth_pass_back(const struct mcv_smooth_step *later, const struct mcv_smooth_step *step, double *shares,
                          struct mcv_smooth_space *space)
{
    if (!later->resampled)
        return;
    double *inherited = space->sums[0], *filtered = space->sums[1], *smoothed = space->sums[2];
    memset(inherited, 0, step->count * sizeof *inherited);
    for (size_t i = 0; i < step->count; i++)
        inherited[later->parents[i]] += shares[i];
    sum_cells(step, step->shares, filtered);
    sum_cells(step, inherited, smoothed);
    for (size_t i = 0; i < step->count; i++) {
        size_t cell = step->cells[i];
        shares[i] = smoothed[cell] > 0 ? smoothed[cell] * (step->shares[i] / filtered[cell]) : 0;
    }
    list_features(step, shares, space->points);
    for (int round = 0; round < MOST_TILTS; round++)
        if (!tilt(step, inherited, shares, space))
            break;
}

double mcv_smooth_summarise(const struct mcv_smooth_step *step, const double *shares,
                            struct mcv_weighted_moments *moments)
{
    for (size_t c = 0; c < step->columns; c++)
        moments[c] = mcv_weighted_moments(shares, step->values + c * step->count, step->count);
    return 1 / sum_squares(shares, step->count);
}
