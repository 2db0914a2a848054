/* Weights pass backwards from children to parents: see smooth_step.c. That needs the particles of every step, in
 * reverse order. Rather than keep them all, the filter is cloned at intervals and run again over one interval at a
 * time. The interval doubles as the series grows, so memory goes by the square root of its length. */
#include "sample/smooth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "sample/smooth_step.h"

struct mcv_smoother {
    struct mcv_filter *filter;
    double *rows;
    size_t steps, row_capacity;
    struct mcv_particles *clones; /* of steps 0, interval, 2 interval... counted from 0 */
    size_t clone_count, clone_capacity, interval;

    /* For the backward pass. */
    struct mcv_smooth_step *recent;  /* an interval's steps, and the one after */
    struct mcv_smooth_space *spaces; /* for each worker */
    double *shares;
};

struct mcv_smoother *mcv_smoother_new(struct mcv_filter *filter, struct mcv_error *err)
{
    struct mcv_smoother *smoother = mcv_alloc(1, sizeof *smoother, err);
    if (smoother)
        *smoother = (struct mcv_smoother){filter, .interval = 4};
    return smoother;
}

void mcv_smoother_free(struct mcv_smoother *smoother)
{
    if (!smoother)
        return;
    for (size_t i = 0; i < smoother->clone_count; i++)
        mcv_particles_release(&smoother->clones[i]);
    for (size_t i = 0; smoother->recent && i <= smoother->interval; i++)
        mcv_pool_release(&smoother->recent[i].pool);
    for (int i = 0; smoother->spaces && i < smoother->filter->threads; i++)
        mcv_pool_release(&smoother->spaces[i].pool);
    free(smoother->rows);
    free(smoother->clones);
    free(smoother->recent);
    free(smoother->spaces);
    free(smoother->shares);
    free(smoother);
}

static void double_interval(struct mcv_smoother *smoother)
{
    for (size_t i = 0; i < smoother->clone_count; i++) {
        if (i % 2)
            mcv_particles_release(&smoother->clones[i]);
        else
            smoother->clones[i / 2] = smoother->clones[i];
    }
    smoother->clone_count = (smoother->clone_count + 1) / 2;
    smoother->interval *= 2;
}

int mcv_smoother_note(struct mcv_smoother *smoother, const double *row, struct mcv_error *err)
{
    size_t row_size = smoother->filter->program->row_size;
    if (MCV_RESERVE(smoother->rows, smoother->row_capacity, (smoother->steps + 1) * row_size, err) ||
        MCV_RESERVE(smoother->clones, smoother->clone_capacity, smoother->clone_count + 1, err))
        return -1;
    memcpy(smoother->rows + smoother->steps * row_size, row, row_size * sizeof *row);
    if (smoother->steps % smoother->interval == 0) {
        if (mcv_particles_clone(&smoother->clones[smoother->clone_count], &smoother->filter->particles, err))
            return -1;
        smoother->clone_count++;
    }
    smoother->steps++;
    if (smoother->clone_count > 3 * smoother->interval)
        double_interval(smoother);
    return 0;
}

static int prepare(struct mcv_smoother *smoother, struct mcv_error *err)
{
    const struct mcv_filter *filter = smoother->filter;
    if (!(smoother->shares = mcv_alloc(filter->particles.count, sizeof *smoother->shares, err)) ||
        !(smoother->recent = mcv_alloc(smoother->interval + 1, sizeof *smoother->recent, err)) ||
        !(smoother->spaces = mcv_alloc(filter->threads, sizeof *smoother->spaces, err)))
        return -1;
    for (size_t i = 0; i <= smoother->interval; i++)
        if (mcv_smooth_step_init(&smoother->recent[i], filter, err))
            return -1;
    for (int i = 0; i < filter->threads; i++)
        if (mcv_smooth_space_init(&smoother->spaces[i], filter, err))
            return -1;
    return 0;
}

static int find_neighbours(void *context, size_t step, int worker, struct mcv_error *err)
{
    (void)err;
    struct mcv_smoother *smoother = context;
    if (smoother->recent[step + 1].resampled)
        mcv_smooth_find_neighbours(&smoother->recent[step], &smoother->spaces[worker]);
    return 0;
}

/* Fills `recent` with `length` steps from that of the clone. */
static int replay(struct mcv_smoother *smoother, size_t clone, size_t length, struct mcv_error *err)
{
    struct mcv_filter *filter = smoother->filter;
    mcv_filter_rewind(filter, &smoother->clones[clone]);
    for (size_t i = 0; i < length; i++) {
        if (i && mcv_filter_step(filter, smoother->rows + filter->particles.step * filter->program->row_size, err))
            return -1;
        mcv_smooth_step_record(&smoother->recent[i], filter);
    }
    return mcv_parallel_for(filter->active, length - 1, find_neighbours, smoother, err);
}

static void summarise(const struct mcv_smoother *smoother, const struct mcv_smooth_step *step, size_t number,
                      struct mcv_smoothed *smoothed)
{
    size_t columns = smoother->filter->particles.columns;
    double effective_count = mcv_smooth_summarise(step, smoother->shares, smoothed->moments + number * columns);
    if (effective_count < smoothed->least_effective_count) {
        smoothed->least_effective_count = effective_count;
        smoothed->weakest_step = number;
    }
}

/* What is known of a constant at the end holds at every step. */
static void copy_constants(const struct mcv_smoother *smoother, struct mcv_weighted_moments *moments)
{
    const struct mcv_program *program = smoother->filter->program;
    size_t columns = smoother->filter->particles.columns;
    for (size_t i = 0; i < program->unknown_count; i++) {
        const struct mcv_unknown *unknown = &program->unknowns[i];
        for (size_t step = 0; unknown->dynamics == MCV_STATIC && step + 1 < smoother->steps; step++)
            memcpy(moments + step * columns + unknown->first,
                   moments + (smoother->steps - 1) * columns + unknown->first, unknown->length * sizeof *moments);
    }
}

int mcv_smoother_finish(struct mcv_smoother *smoother, struct mcv_job *job, struct mcv_smoothed *smoothed,
                        struct mcv_error *err)
{
    const struct mcv_particles *particles = &smoother->filter->particles;
    struct mcv_weighted_moments *moments = mcv_alloc(smoother->steps * particles->columns, sizeof *moments, err);
    *smoothed = (struct mcv_smoothed){moments, INFINITY};
    if (!moments || prepare(smoother, err))
        return -1;
    for (size_t clone = smoother->clone_count; clone-- > 0;) {
        size_t first = clone * smoother->interval, length = MCV_MIN(smoother->steps - first, smoother->interval + 1);
        if (replay(smoother, clone, length, err))
            return -1;
        struct mcv_smooth_step *step = &smoother->recent[length - 1];
        if (clone == smoother->clone_count - 1) {
            memcpy(smoother->shares, step->shares, particles->count * sizeof(double));
            summarise(smoother, step, smoother->steps - 1, smoothed);
        }
        for (size_t i = length - 1; i-- > 0; step--) {
            mcv_smooth_pass_back(step, step - 1, smoother->shares, smoother->spaces);
            summarise(smoother, step - 1, first + i, smoothed);
        }
        mcv_progress(job, "rows smoothed", (double)(smoother->steps - first), (double)smoother->steps);
    }
    copy_constants(smoother, moments);
    return 0;
}
