#include "sample/dive.h"

#include <stdlib.h>
#include <string.h>

#include "sample/size_bounds.h"

/* Interval operations in all, and halvings of each side in one dive. */
enum { EFFORT = 3000000, DEPTH = 80 };

struct candidate {
    double top, bottom; /* bounds on log |f| */
    double promise;     /* top plus the log volume */
};

struct mcv_diver {
    size_t size;
    struct mcv_bounder *bounder;
    struct mcv_rng rng;
    double effort;
    struct candidate *candidates; /* the halves that were passed over */
    struct mcv_interval *sides;
    size_t count, capacity, side_capacity;
    struct mcv_interval *box;
    signed char *leans; /* for each side in this dive: toward the half last kept when the other was empty, or 0 */
};

static struct candidate assess(struct mcv_diver *d)
{
    struct mcv_interval size = mcv_log_size_bounds(mcv_bounder_run(d->bounder, d->box));
    d->effort += (double)(mcv_bounder_cost(d->bounder) + d->size);
    return (struct candidate){size.high, size.low};
}

static int set_aside(struct mcv_diver *d, struct candidate candidate, double log_floor, struct mcv_error *err)
{
    candidate.promise = candidate.top;
    for (size_t i = 0; i < d->size; i++)
        candidate.promise += log(fmin(d->box[i].high - d->box[i].low, 1e30));
    if (!(candidate.promise > log_floor))
        return 0;
    if (MCV_RESERVE(d->candidates, d->capacity, d->count + 1, err) ||
        MCV_RESERVE(d->sides, d->side_capacity, (d->count + 1) * d->size, err))
        return -1;
    memcpy(d->sides + d->count * d->size, d->box, d->size * sizeof *d->box);
    d->candidates[d->count++] = candidate;
    return 0;
}

struct mcv_diver *mcv_diver_new(struct mcv_sweep *sweep, struct mcv_error *err)
{
    struct mcv_diver *d = mcv_alloc(1, sizeof *d, err);
    if (!d)
        return NULL;
    d->size = sweep->region.size;
    mcv_sweep_rng(sweep, &d->rng);
    if ((d->box = mcv_alloc(d->size, sizeof *d->box, err)) && (d->leans = mcv_alloc(d->size, sizeof *d->leans, err)) &&
        (d->bounder = mcv_bounder_new(sweep->program, MCV_AT_BOX, MCV_WANT_FACTOR, err))) {
        for (size_t i = 0; i < d->size; i++)
            d->box[i] = MCV_SPAN(fmax(sweep->region.low[i], -1e30), fmin(sweep->region.high[i], 1e30));
        if (!set_aside(d, assess(d), -INFINITY, err))
            return d;
    }
    mcv_diver_free(d);
    return NULL;
}

void mcv_diver_free(struct mcv_diver *d)
{
    if (!d)
        return;
    mcv_bounder_free(d->bounder);
    free(d->candidates);
    free(d->sides);
    free(d->box);
    free(d->leans);
    free(d);
}

/* Very wide sides are cut by magnitude. */
static double middle(struct mcv_interval side)
{
    double near = fmax(fmax(side.low, -side.high), 1), far = fmax(-side.low, side.high);
    if (far < 64 * near)
        return side.low / 2 + side.high / 2;
    if (side.low < -1 && side.high > 1)
        return 0;
    return copysign(sqrt(near * far), side.low + side.high);
}

static void take_best(struct mcv_diver *d, struct candidate *best)
{
    size_t at = 0;
    for (size_t k = 1; k < d->count; k++)
        at = d->candidates[k].promise > d->candidates[at].promise ? k : at;
    d->effort += (double)d->count / 8;
    *best = d->candidates[at];
    memcpy(d->box, d->sides + at * d->size, d->size * sizeof *d->box);
    d->candidates[at] = d->candidates[--d->count];
    memmove(d->sides + at * d->size, d->sides + d->count * d->size, d->size * sizeof *d->box);
}

/* Halves side i, and keeps the better half. Of equals, that is the nearer to 0 if they differ much in size, and else
 * the one away from the last wall: choosing at random would mostly end on the wall. */
static int halve(struct mcv_diver *d, size_t i, struct candidate *kept, double log_floor, struct mcv_error *err)
{
    double cut = middle(d->box[i]);
    struct mcv_interval halves[2] = {MCV_SPAN(d->box[i].low, cut), MCV_SPAN(cut, d->box[i].high)};
    struct candidate both[2];
    for (int k = 0; k < 2; k++) {
        d->box[i] = halves[k];
        both[k] = assess(d);
    }
    double ratio = (halves[0].high - halves[0].low) / (halves[1].high - halves[1].low);
    int better = both[0].top != both[1].top ? both[1].top > both[0].top
                 : fabs(ratio - 1) > 0.5    ? ratio > 1
                 : d->leans[i]              ? d->leans[i] > 0
                                            : (int)mcv_rng_below(&d->rng, 2);
    if (both[!better].top == -INFINITY)
        d->leans[i] = better ? 1 : -1;
    d->box[i] = halves[!better];
    if (set_aside(d, both[!better], log_floor, err))
        return -1;
    d->box[i] = halves[better];
    *kept = both[better];
    return 0;
}

int mcv_dive(struct mcv_diver *d, double log_floor, double *x, struct mcv_error *err)
{
    while (d->count && d->effort < EFFORT) {
        struct candidate now;
        take_best(d, &now);
        memset(d->leans, 0, d->size * sizeof *d->leans);
        if (!(now.promise > log_floor))
            return 0;
        for (size_t step = 0; step < DEPTH * d->size && now.top - now.bottom > 3 && d->effort < EFFORT; step++)
            if (halve(d, step % d->size, &now, log_floor, err))
                return -1;
        for (size_t i = 0; i < d->size; i++)
            x[i] = middle(d->box[i]);
        if (now.top > -INFINITY)
            return 1;
    }
    return 0;
}
