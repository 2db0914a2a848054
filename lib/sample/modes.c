#include "sample/modes.h"

#include <math.h>

#include "sample/mcmc_start.h"

enum {
    CLIMB_STEPS = 200,
    BASE_EVALUATIONS = 3000, /* the search's budget, which each mode of some weight raises */
    MODE_EVALUATIONS = 1500,
    LEAST_CLIMBS = 4,

    MOST_VAGUE = 12, /* modes that are not isolated */
};

struct search {
    struct mcv_target *target;
    struct mcv_rng *rng;
    struct mcv_climber climber;
    struct mcv_point point;
    double *between;
    size_t term_count;
    struct mcv_pool pool;
};

static int begin(struct search *search, struct mcv_target *target, struct mcv_rng *rng, struct mcv_error *err)
{
    *search = (struct search){target, rng};
    target->lenient = true;
    search->between = mcv_target_vectors(target, 1, &search->pool, err);
    if (!search->between || mcv_point_init(&search->point, target, &search->pool, err))
        return -1;
    return mcv_climber_init(&search->climber, target, &search->pool, err);
}

static void finish(struct search *search)
{
    search->target->lenient = false;
    mcv_pool_release(&search->pool);
}

/* Whether the straight way between two tops has no valley. */
static bool same_hill(struct search *search, const struct mcv_point *a, const struct mcv_point *b)
{
    static const double shares[] = {0.47, 0.81, 0.17, 0.96, 0.04};
    struct mcv_target *target = search->target;
    for (size_t k = 0; k < MCV_COUNT(shares); k++) {
        for (size_t i = 0; i < target->size; i++) {
            double x = a->x[i] + shares[k] * (b->x[i] - a->x[i]);
            search->between[i] = target->coordinates[i].integer ? round(x) : x;
        }
        if (mcv_target_density(target, search->between) < fmin(a->log_density, b->log_density) - 0.5)
            return false;
    }
    return true;
}

static double distance(const struct search *search, const struct mcv_mode *mode)
{
    double squares = 0;
    mcv_metric_standardise(&mode->shape, search->point.x, search->between);
    for (size_t i = 0; i < search->target->size; i++)
        squares += search->between[i] * search->between[i];
    return sqrt(squares);
}

/* The mode on whose hill the search's point is, or -1. */
static ptrdiff_t recognise(struct search *search, const struct mcv_modes *modes)
{
    for (size_t i = 0; i < modes->count; i++)
        if (modes->items[i].isolated && !modes->items[i].of_term && distance(search, &modes->items[i]) < 0.2 &&
            fabs(search->point.log_density - modes->items[i].top.log_density) < 0.1)
            return (ptrdiff_t)i;
    for (size_t i = 0; i < modes->count; i++)
        if (!modes->items[i].of_term && same_hill(search, &search->point, &modes->items[i].top))
            return (ptrdiff_t)i;
    return -1;
}

static int measure(struct search *search, struct mcv_modes *modes, struct mcv_mode *mode, struct mcv_error *err)
{
    if (!mode->top.x && mcv_point_init(&mode->top, search->target, &modes->pool, err))
        return -1;
    mcv_point_copy(&mode->top, &search->point, search->target);
    if (mcv_mode_measure(mode, &search->climber, search->rng, err))
        return -1;
    mcv_point_copy(&search->point, &mode->top, search->target);
    return 0;
}

static double heaviest(const struct mcv_modes *modes)
{
    double log_mass = -INFINITY;
    for (size_t i = 0; i < modes->count; i++)
        log_mass = fmax(log_mass, modes->items[i].log_mass);
    return log_mass;
}

/* Over a limit, the lightest mode of that kind becomes the spare. */
static void make_room(struct mcv_modes *modes)
{
    size_t vague = 0, lightest = SIZE_MAX;
    for (size_t i = 0; i < modes->count; i++)
        vague += !modes->items[i].isolated;
    if (vague <= MOST_VAGUE && modes->count <= MCV_MAX_MODES)
        return;
    for (size_t i = 0; i < modes->count; i++)
        if ((vague <= MOST_VAGUE || !modes->items[i].isolated) &&
            (lightest == SIZE_MAX || modes->items[i].log_mass < modes->items[lightest].log_mass))
            lightest = i;
    struct mcv_mode spare = modes->items[lightest];
    modes->overflowed |= spare.isolated && spare.log_mass > heaviest(modes) - 3;
    modes->items[lightest] = modes->items[--modes->count];
    modes->items[modes->count] = spare;
}

/* Climbs from the search's point. Returns 1 if it finds a new peak of some weight, 0 if not, or -1. */
static int explore(struct search *search, struct mcv_modes *modes, struct mcv_error *err)
{
    struct mcv_point *point = &search->point;
    mcv_climb(&search->climber, point, NULL, 1e-4, CLIMB_STEPS);
    double highest = -INFINITY;
    for (size_t i = 0; i < modes->count; i++)
        if (modes->items[i].isolated)
            highest = fmax(highest, modes->items[i].top.log_density);
    if (!(point->log_density > highest - 20 - 8.0 * search->target->size))
        return 0;
    ptrdiff_t known = recognise(search, modes);
    if (known >= 0 && point->log_density < modes->items[known].top.log_density + 1)
        return 0;
    struct mcv_mode *mode = &modes->items[modes->count];
    if (measure(search, modes, mode, err))
        return -1;
    /* Measuring may have climbed on. A narrow peak on a broad hill stays beside it. */
    known = recognise(search, modes);
    struct mcv_mode *old = known < 0 ? NULL : &modes->items[known];
    if (old && point->log_density < old->top.log_density + 1)
        return 0;
    bool notable = mode->isolated && mode->log_mass > heaviest(modes) - 7;
    if (old && !old->isolated && old->log_mass < mode->log_mass + 3) {
        struct mcv_mode spare = *old;
        *old = *mode;
        *mode = spare;
    } else {
        modes->count++;
        make_room(modes);
    }
    return notable;
}

static void climb_term(struct search *search, size_t term)
{
    search->target->term = term;
    mcv_climb(&search->climber, &search->point, NULL, 1e-4, CLIMB_STEPS);
    search->target->term = 0;
}

/* Adds the shape of the term at whose top the search is, unless a mode is like it: the slab under a spike, say. */
static int keep_term(struct search *search, struct mcv_modes *modes, size_t term, struct mcv_error *err)
{
    struct mcv_target *target = search->target;
    struct mcv_mode *mode = &modes->items[modes->count];
    target->term = term;
    int result = measure(search, modes, mode, err);
    target->term = 0;
    if (result || !mode->isolated || !(mode->log_mass > heaviest(modes) - 7))
        return result;
    double log_volume = mcv_metric_log_determinant(&mode->shape);
    for (const struct mcv_mode *other = modes->items; other < mode; other++)
        if (distance(search, other) < 1.5 && fabs(mcv_metric_log_determinant(&other->shape) - log_volume) < 1)
            return 0;
    mode->top.log_density = mcv_target_density(target, mode->top.x);
    mode->top.has_gradient = false;
    modes->count += mode->top.log_density > -INFINITY;
    make_room(modes);
    return 0;
}

/* The narrow terms of a mixture have basins too small to hit by chance, so each is first climbed by itself. */
static int explore_terms(struct search *search, struct mcv_modes *modes, const struct mcv_point *start,
                         struct mcv_error *err)
{
    for (size_t term = 1; term <= search->term_count && !modes->overflowed; term++) {
        mcv_point_copy(&search->point, start, search->target);
        climb_term(search, term);
        if (explore(search, modes, err) < 0)
            return -1;
    }
    for (size_t term = 1; term <= search->term_count && !modes->overflowed; term++) {
        mcv_point_copy(&search->point, start, search->target);
        climb_term(search, term);
        if (search->point.log_density > -INFINITY && keep_term(search, modes, term, err))
            return -1;
    }
    return 0;
}

/* By turns: anywhere, at a reach of its own; some widths from a known mode; or a known mode with a few coordinates
 * negated, swapped or taken from another, which is where symmetries put their copies. */
static void choose_start(struct search *search, const struct mcv_modes *modes, size_t turn)
{
    const struct mcv_target *target = search->target;
    struct mcv_rng *rng = search->rng;
    double *x = search->point.x, widest = target->command ? 15 : 3000;
    mcv_scatter(target, 2 * pow(widest, pow(mcv_rng_uniform(rng), 2)), rng, x);
    if (turn % 2 == 0 || !modes->count)
        return;
    const struct mcv_mode *mode = &modes->items[mcv_rng_below(rng, modes->count)];
    const double *top = mode->top.x, *other = modes->items[mcv_rng_below(rng, modes->count)].top.x;
    double radius = 3 * pow(target->command ? 4 : 20, mcv_rng_uniform(rng)), share = 1.5 * mcv_rng_uniform(rng);
    if (search->term_count && turn % 8 == 3) { /* in a product of mixtures, any terms can go together */
        mcv_point_copy(&search->point, &mode->top, target);
        climb_term(search, 1 + mcv_rng_below(rng, search->term_count));
        return;
    }
    uint64_t kind = turn % 4 == 1 ? 0 : 1 + mcv_rng_below(rng, 3);
    for (size_t i = 0; i < target->size; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        const struct mcv_unknown *unknown = coordinate->unknown;
        double step = radius * mode->shape.scales[i] * mcv_rng_normal(rng);
        if (coordinate->integer)
            x[i] = mcv_rng_uniform(rng) < share ? x[i] : top[i];
        else if (kind == 0)
            x[i] = top[i] + (coordinate->bounds ? fmax(fmin(step, 4), -4) : step);
        else if (kind == 1)
            x[i] = mcv_rng_uniform(rng) < share && coordinate->bounds != 1 ? -top[i] : top[i];
        else if (kind == 2)
            x[i] = mcv_rng_uniform(rng) < 0.5 ? other[i] : top[i];
        else
            x[i] = top[unknown->free_first + (i - unknown->free_first + 1 + turn / 4) % unknown->free_length];
    }
}

int mcv_modes_search(struct mcv_modes *modes, struct mcv_target *target, const struct mcv_point *start, double effort,
                     struct mcv_rng *rng, struct mcv_error *err)
{
    struct search search;
    int result = begin(&search, target, rng, err);
    if (!result) {
        search.term_count = mcv_target_count_terms(target);
        mcv_point_copy(&search.point, start, target);
        result = explore(&search, modes, err) < 0 ? -1 : explore_terms(&search, modes, start, err);
    }
    uint64_t spent = target->evaluations;
    /* Where the density jumps, islands are found by chance alone, so a cheap one gets more tries. */
    double budget =
        BASE_EVALUATIONS * (target->smooth_count < target->size ? fmin(fmax(2000 / target->cost, 1), 10) : 1);
    for (size_t turn = 0; result >= 0 && !modes->overflowed && !target->failure.status; turn++) {
        if (turn >= LEAST_CLIMBS && (double)(target->evaluations - spent) > effort * budget)
            break;
        choose_start(&search, modes, turn);
        result = explore(&search, modes, err);
        budget += result > 0 ? MODE_EVALUATIONS + 50.0 * target->size : 0;
    }
    finish(&search);
    return result < 0 ? -1 : mcv_target_check(target, err);
}

const struct mcv_mode *mcv_modes_locate(const struct mcv_modes *known, struct mcv_modes *found,
                                        struct mcv_target *target, const struct mcv_point *point, struct mcv_rng *rng,
                                        struct mcv_error *err)
{
    struct search search;
    const struct mcv_mode *mode = NULL;
    if (begin(&search, target, rng, err))
        goto done;
    mcv_point_copy(&search.point, point, target);
    mcv_climb(&search.climber, &search.point, NULL, 1e-4, CLIMB_STEPS);
    ptrdiff_t index = recognise(&search, known);
    if (index < 0 || search.point.log_density > known->items[index].top.log_density + 1) {
        if (measure(&search, found, &found->items[found->count], err))
            goto done;
        index = recognise(&search, known);
    }
    if (index >= 0 && search.point.log_density < known->items[index].top.log_density + 1)
        mode = &known->items[index];
    else
        mode = &found->items[found->count++];
done:
    finish(&search);
    return mode;
}

void mcv_modes_release(struct mcv_modes *modes)
{
    for (size_t i = 0; i < MCV_COUNT(modes->items); i++)
        mcv_metric_release(&modes->items[i].shape);
    mcv_pool_release(&modes->pool);
}
