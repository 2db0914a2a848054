#include "sample/ascent.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/memory.h"
#include "sample/linear_kernel.h"

enum { MEMORY = (MCV_ASCENT_VECTORS - 5) / 2, MOST_TRIALS = 40 };

struct place {
    double *x, *gradient, height;
};

struct state {
    const struct mcv_ascent *task;
    const struct mcv_linear_kernels *linear;
    size_t size, stride, count;
    struct place here, trial, best;
    double *direction, *moves, *changes; /* the last moves, and how much each lowered the gradient */
    double curvatures[MEMORY], scale;
};

static void choose_direction(const struct state *s)
{
    double parts[MEMORY], *direction = memcpy(s->direction, s->here.gradient, s->size * sizeof(double));
    size_t oldest = s->count > MEMORY ? s->count - MEMORY : 0;
    for (size_t k = s->count; k-- > oldest;) {
        size_t at = k % MEMORY;
        parts[at] = s->linear->dot(s->moves + at * s->stride, direction, s->size) / s->curvatures[at];
        s->linear->add_scaled(direction, -parts[at], s->changes + at * s->stride, s->size);
    }
    if (s->task->precondition)
        s->task->precondition(s->task->context, direction);
    for (size_t i = 0; i < s->size; i++)
        direction[i] *= s->scale;
    for (size_t k = oldest; k < s->count; k++) {
        size_t at = k % MEMORY;
        double part = s->linear->dot(s->changes + at * s->stride, direction, s->size) / s->curvatures[at];
        s->linear->add_scaled(direction, parts[at] - part, s->moves + at * s->stride, s->size);
    }
}

/* Leaves the highest place found in `best`, and returns whether that is a gain. */
static bool search_line(struct state *s, double slope)
{
    double low = 0, high = INFINITY, step = 1;
    s->best.height = s->here.height;
    for (int tries = 0; tries < MOST_TRIALS && high - low > 0.1 * low; tries++) {
        struct place trial = s->trial;
        for (size_t i = 0; i < s->size; i++)
            trial.x[i] = s->here.x[i] + step * s->direction[i];
        trial.height = s->task->height(s->task->context, trial.x, trial.gradient);
        if (trial.height > fmax(s->here.height + 1e-4 * step * slope, s->best.height)) {
            s->trial = s->best;
            s->best = trial;
            if (s->linear->dot(trial.gradient, s->direction, s->size) < 0.9 * slope)
                break;
            low = step;
        } else {
            high = step;
        }
        step = high == INFINITY ? 4 * step : low + (high - low) / (low > 0 ? 2 : 4);
    }
    return s->best.height > s->here.height;
}

static void remember(struct state *s)
{
    double curvature = 0, *change = s->direction;
    for (size_t i = 0; i < s->size; i++) {
        change[i] = s->here.gradient[i] - s->best.gradient[i];
        curvature += change[i] * (s->best.x[i] - s->here.x[i]);
    }
    if (!(curvature > 0 && isnormal(curvature)))
        return;
    size_t at = s->count++ % MEMORY;
    s->curvatures[at] = curvature;
    for (size_t i = 0; i < s->size; i++) {
        s->moves[at * s->stride + i] = s->best.x[i] - s->here.x[i];
        s->changes[at * s->stride + i] = change[i];
    }
    if (s->task->precondition)
        s->task->precondition(s->task->context, change);
    s->scale = curvature / s->linear->dot(change, s->changes + at * s->stride, s->size);
}

double mcv_ascend(const struct mcv_ascent *ascent, double *x, double *gradient, double tolerance, size_t limit)
{
    size_t size = ascent->size, stride = mcv_round_up(size, 8);
    struct state s = {ascent, MCV_KERNELS(mcv_linear_kernels), size, stride, .here = {x, gradient}};
    double **vectors[] = {&s.direction, &s.trial.x, &s.trial.gradient, &s.best.x, &s.best.gradient, &s.moves};
    for (size_t i = 0; i < MCV_COUNT(vectors); i++)
        *vectors[i] = ascent->scratch + i * stride;
    s.changes = s.moves + MEMORY * stride;
    s.here.height = ascent->height(ascent->context, x, gradient);
    s.scale = ascent->precondition ? 1 : 1 / (1 + sqrt(s.linear->dot(gradient, gradient, size)));
    for (size_t idle = 0; idle < 2 && limit-- > 0 && s.here.height > -INFINITY;) {
        choose_direction(&s);
        double slope = s.linear->dot(gradient, s.direction, size);
        if (!(slope > (s.count ? 1e-3 * tolerance : 0)) || !search_line(&s, slope))
            break;
        idle = s.best.height - s.here.height < tolerance ? idle + 1 : 0;
        remember(&s);
        memcpy(x, s.best.x, size * sizeof *x);
        memcpy(gradient, s.best.gradient, size * sizeof *gradient);
        s.here.height = s.best.height;
    }
    return s.here.height;
}
