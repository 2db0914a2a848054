/* A ray runs from the base point toward an end of one axis, or toward a zero between them. A place on it is the
 * logarithm of the distance gone toward infinity, or of the factor by which a finite end has come nearer. A mass is the
 * logarithm of that in one unit of place. */
#include "sample/tails.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "sample/size_bounds.h"

enum { LANES = 8, MOST_AXES = 256, NEAREST_HORIZON = 20, GLANCE = 42, HORIZON = 690, NEGLIGIBLE = -30 };

struct ray {
    size_t axis;
    double end;
    double *limit;  /* that end in the program's box, or NULL */
    double horizon; /* the last place that doubles can tell from the end */
    int glance;
};

struct prober {
    struct mcv_program *program;
    struct mcv_machine *machine;
    struct mcv_bounder *bounder; /* made when first needed */
    double base[MOST_AXES], base_size;
};

/* Minus infinity if there is no finite one. */
static double log_size(const struct prober *p, size_t lane)
{
    const struct mcv_machine *m = p->machine;
    double size = m->log_density[lane] + log(fabs(m->factor[lane]));
    return size < INFINITY ? size : -INFINITY;
}

/* The highest of a few points, on different scales. */
static void choose_base(struct prober *p)
{
    const struct mcv_program *program = p->program;
    struct mcv_rng rng;
    mcv_rng_init(&rng, 0, 0, 0, 0);
    p->base_size = -INFINITY;
    for (int round = 0; round < 2; round++) {
        for (size_t at = 0; at < program->free_count * LANES; at++) {
            double low = program->box_low[at / LANES], high = program->box_high[at / LANES];
            double u = mcv_rng_uniform(&rng), scale = ldexp(1, 2 * (int)(at % LANES) - 3 + round);
            p->machine->point[at] = isinf(low) ? (isinf(high) ? (2 * u - 1) * scale : high - u * scale)
                                               : (isinf(high) ? low + u * scale : low * (1 - u) + high * u);
        }
        mcv_machine_run(p->machine, &rng);
        for (size_t lane = 0; lane < LANES; lane++) {
            if (log_size(p, lane) <= p->base_size)
                continue;
            p->base_size = log_size(p, lane);
            for (size_t i = 0; i < program->free_count; i++)
                p->base[i] = p->machine->point[i * LANES + lane];
        }
    }
}

static double coordinate(const struct prober *p, struct ray ray, double place)
{
    double x = p->base[ray.axis];
    return isinf(ray.end) ? x + copysign(exp(place), ray.end) : ray.end + (x - ray.end) * exp(-place);
}

static void put(const struct prober *p, size_t lane, struct ray ray, double place)
{
    for (size_t i = 0; i < p->program->free_count; i++)
        p->machine->point[i * LANES + lane] = i == ray.axis ? coordinate(p, ray, place) : p->base[i];
}

static double mass_at(const struct prober *p, size_t lane, struct ray ray, double place)
{
    return log_size(p, lane) + (isinf(ray.end) ? place : -place);
}

/* At first, first + step and so on. Returns whether any number left the range of doubles. */
static bool measure(const struct prober *p, struct ray ray, double first, double step, double masses[LANES])
{
    for (size_t lane = 0; lane < LANES; lane++)
        put(p, lane, ray, first + (double)lane * step);
    feclearexcept(FE_OVERFLOW | FE_UNDERFLOW);
    mcv_machine_run(p->machine, NULL);
    bool out_of_range = fetestexcept(FE_OVERFLOW | FE_UNDERFLOW);
    for (size_t lane = 0; lane < LANES; lane++)
        masses[lane] = mass_at(p, lane, ray, first + (double)lane * step);
    return out_of_range;
}

/* The place where the ray is cut off with mass that matters, or NaN if it fades or meets a wall first. */
static double find_cliff(const struct prober *p, struct ray ray)
{
    double masses[LANES], inside = 0, outside = ray.horizon, most = p->base_size;
    for (double step; (step = (outside - inside) / LANES) > 1e-12;) {
        measure(p, ray, inside + step, step, masses);
        int last = -1;
        for (int lane = 0; lane < LANES; lane++) {
            most = fmax(most, masses[lane]);
            last = masses[lane] > -INFINITY ? lane : last;
        }
        if (last >= 0 && masses[last] < most + NEGLIGIBLE)
            return NAN;
        if (last == LANES - 1)
            return outside;
        inside += (last + 1) * step;
        outside = inside + step;
    }
    /* Beside a wall, some harmless term may be out of range on both sides. Far out, one always is. */
    bool harmless = inside < GLANCE && measure(p, ray, inside - 0.01, 0, masses);
    return inside > 1 && !harmless && measure(p, ray, outside, 0, masses) ? inside : NAN;
}

/* The tail is taken to have, all along, the power that it has shortly before the cliff. */
static double share_beyond(const struct prober *p, struct ray ray, double cliff)
{
    double step = ray.horizon < HORIZON ? fmin(cliff / 64, 0.5) : cliff / 64, masses[LANES];
    measure(p, ray, cliff - 2 * LANES * step, step, masses);
    double decay = (masses[0] - masses[LANES - 1]) / ((LANES - 1) * step);
    if (masses[LANES - 1] < p->base_size + NEGLIGIBLE)
        return 0;
    if (!(decay > 0))
        return 1;
    double log_lost = masses[LANES - 1] - decay * (LANES + 1) * step - log(decay);
    return exp(log_lost - fmax(log_lost + decay * cliff, p->base_size));
}

/* Bounds on the size there, whichever way the arithmetic rounds. */
static struct mcv_interval rounded_size(const struct prober *p, struct ray ray, double place)
{
    struct mcv_interval point[MOST_AXES];
    for (size_t i = 0; i < p->program->free_count; i++)
        point[i] = mcv_interval_of(&(double){i == ray.axis ? coordinate(p, ray, place) : p->base[i]}, 1);
    fesetround(FE_UPWARD);
    struct mcv_bounds up = mcv_bounder_run(p->bounder, point);
    fesetround(FE_DOWNWARD);
    struct mcv_bounds down = mcv_bounder_run(p->bounder, point);
    fesetround(FE_TONEAREST);
    return mcv_log_size_bounds((struct mcv_bounds){mcv_interval_hull(up.log_density, down.log_density),
                                                   mcv_interval_hull(up.factor, down.factor)});
}

/* The last whole place before the size sinks gradually into rounding noise, or 0 if it does not. */
static int find_noise(const struct prober *p, struct ray ray)
{
    int least = p->program->free_count > 1 ? 12 : 1; /* on other lines, noise may set in later */
    double noise = NAN;
    for (int place = ray.glance; place >= least; place--) {
        struct mcv_interval size = rounded_size(p, ray, place);
        if (!(size.high - size.low > M_LN2))
            return size.high > -INFINITY && noise > size.high - 10 ? place : 0;
        noise = size.high;
    }
    return 0;
}

static const struct mcv_unknown *unknown_of(const struct mcv_program *program, size_t axis)
{
    const struct mcv_unknown *unknown = program->unknowns;
    while (axis < unknown->free_first || axis >= unknown->free_first + unknown->free_length)
        unknown++;
    return unknown;
}

static int follow(struct prober *p, struct ray ray, struct mcv_lost_tail *worst, struct mcv_error *err)
{
    if (!p->bounder && !(p->bounder = mcv_bounder_new(p->program, MCV_AT_BOX, MCV_WANT_FACTOR, err)))
        return -1;
    const struct mcv_unknown *unknown = unknown_of(p->program, ray.axis);
    int noise = find_noise(p, ray);
    double cliff = find_cliff(p, ray);
    double share = noise ? share_beyond(p, ray, noise) : isnan(cliff) ? 0 : share_beyond(p, ray, cliff);
    /* A harmless infinite tail stays, as a distant mode could lie in it. */
    if (noise && ray.limit && share < 0.01 && !(isinf(ray.end) && isnan(cliff)))
        *ray.limit = unknown->integer ? round(coordinate(p, ray, noise)) : coordinate(p, ray, noise);
    if (share > worst->share)
        *worst = (struct mcv_lost_tail){share, p->program->names[unknown->first + ray.axis - unknown->free_first]};
    return 0;
}

/* Most rays have plainly faded at a glance, and one run serves LANES of them. No mass at all may be an overflow. */
static void glance_at(const struct prober *p, const struct ray *rays, size_t count, bool faded[LANES])
{
    for (size_t lane = 0; lane < count; lane++)
        put(p, lane, rays[lane], rays[lane].glance);
    mcv_machine_run(p->machine, NULL);
    for (size_t lane = 0; lane < count; lane++) {
        double mass = mass_at(p, lane, rays[lane], rays[lane].glance);
        faded[lane] = mass > -INFINITY && mass < p->base_size - 0.7 * rays[lane].glance;
    }
}

static size_t list_rays(const struct prober *p, struct ray rays[3 * MOST_AXES])
{
    size_t count = 0;
    for (size_t axis = 0; axis < p->program->free_count; axis++) {
        double *limits[] = {&p->program->box_low[axis], &p->program->box_high[axis], NULL};
        for (int k = 0; k < 2 + (*limits[0] < 0 && *limits[1] > 0); k++) {
            double end = limits[k] ? *limits[k] : 0;
            double horizon = isinf(end) ? HORIZON : fmin(log(fabs(p->base[axis] / end - 1) / DBL_EPSILON), HORIZON);
            if (isinf(end) || (horizon > NEAREST_HORIZON && !unknown_of(p->program, axis)->integer))
                rays[count++] = (struct ray){axis, end, limits[k], horizon, (int)fmin(horizon - 3, GLANCE)};
        }
    }
    return count;
}

static int probe_rays(struct prober *p, struct mcv_lost_tail *worst, struct mcv_error *err)
{
    struct ray rays[3 * MOST_AXES];
    bool faded[LANES];
    choose_base(p);
    /* Far from the mass, the terms that decide a tail are lost in rounding. */
    size_t count = fabs(p->base_size) < 1e9 ? list_rays(p, rays) : 0;
    for (size_t k = 0; k < count && worst->share < 0.5; k++) {
        if (k % LANES == 0)
            glance_at(p, rays + k, MCV_MIN(count - k, LANES), faded);
        if (!faded[k % LANES] && follow(p, rays[k], worst, err))
            return -1;
    }
    return 0;
}

int mcv_tails_probe(struct mcv_program *program, struct mcv_lost_tail *worst, struct mcv_error *err)
{
    *worst = (struct mcv_lost_tail){0};
    if (program->free_count > MOST_AXES)
        return 0;
    struct prober p = {program, mcv_machine_new(program, MCV_AT_BOX, MCV_WANT_FACTOR, LANES, err)};
    int result = p.machine ? probe_rays(&p, worst, err) : -1;
    mcv_bounder_free(p.bounder);
    mcv_machine_free(p.machine);
    return result;
}
