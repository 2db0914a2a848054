/* The No-U-Turn Sampler (Hoffman and Gelman 2014), with multinomial sampling along the trajectory and the criterion on
 * summed momenta (Betancourt 2017). Where the density is too sharply curved for the tuned step, that one step is
 * split into smaller ones (after Bou-Rabee, Carpenter, Kleppe and Liu 2025), so that few trajectories diverge. */
#include "sample/nuts_kernel.h"

#include "base/simd.h"

enum { W = MCV_DOUBLES };

/* Changes of the energy in one step: beyond the first it is split, and beyond the second it is given up at once. */
#define ROUGHNESS 3
#define DIVERGENCE 1000

/* Every vector here is aligned and padded. */
#define AT(array, i) (*(mcv_vd *)((array) + (i)))

/* An end of the trajectory. */
struct end {
    double *x, *momentum, *force;
    double log_density, energy;
};

struct tree {
    double *first, *last, *sum;        /* momenta, in the order that they were reached */
    double *x, *gradient, log_density; /* the point drawn from it */
    double weight;
};

struct flight {
    struct mcv_trajectory *trajectory;
    size_t size, stride;
    double *next_vector, *velocity;
    struct end *end, ahead, back;
    double *back_gradient;
    double step, energy;
    struct tree spares[MCV_NUTS_MAX_DEPTH];
};

/* The directions are orthogonal, so four can be handled in one pass. */
MCV_INLINE void stretch_along(const struct mcv_metric *metric, double *v, bool inverse, size_t first, int count)
{
    const double *u = metric->directions + first * metric->stride;
    mcv_vd sums[4] = {0};
    double factors[4];
    for (size_t i = 0; i < metric->size; i += W)
        for (int k = 0; k < count; k++)
            sums[k] += AT(u + k * metric->stride, i) * AT(v, i);
    for (int k = 0; k < count; k++)
        factors[k] =
            mcv_vd_sum(sums[k]) * ((inverse ? 1 / metric->stretches[first + k] : metric->stretches[first + k]) - 1);
    for (size_t i = 0; i < metric->size; i += W) {
        mcv_vd sum = AT(v, i);
        for (int k = 0; k < count; k++)
            sum += factors[k] * AT(u + k * metric->stride, i);
        AT(v, i) = sum;
    }
}

static void stretch(const struct mcv_metric *metric, double *v, bool inverse)
{
    size_t first = 0;
    for (; first + 4 <= metric->rank; first += 4)
        stretch_along(metric, v, inverse, first, 4);
    for (; first < metric->rank; first++)
        stretch_along(metric, v, inverse, first, 1);
}

static double *take_vector(struct flight *flight)
{
    return (flight->next_vector += flight->stride) - flight->stride;
}

static void take_end(struct flight *flight, struct end *end)
{
    end->x = take_vector(flight);
    end->momentum = take_vector(flight);
    end->force = take_vector(flight);
}

static void take_tree(struct flight *flight, struct tree *tree)
{
    double **vectors[] = {&tree->first, &tree->last, &tree->sum, &tree->x, &tree->gradient};
    for (size_t i = 0; i < MCV_COUNT(vectors); i++)
        *vectors[i] = take_vector(flight);
}

MCV_INLINE void copy(const struct flight *flight, double *to, const double *from)
{
    for (size_t i = 0; i < flight->size; i += W)
        AT(to, i) = AT(from, i);
}

MCV_INLINE void swap(double **a, double **b)
{
    double *held = *a;
    *a = *b;
    *b = held;
}

MCV_INLINE void find_force(const struct flight *flight, const double *gradient, double *force)
{
    const struct mcv_trajectory *trajectory = flight->trajectory;
    for (size_t i = 0; i < flight->size; i += W)
        AT(force, i) = AT(gradient, i) * AT(trajectory->metric->scales, i) * AT(trajectory->mask, i);
    if (trajectory->metric->rank)
        stretch(trajectory->metric, force, false);
}

static void launch(struct flight *flight, struct mcv_trajectory *trajectory, const struct mcv_point *point,
                   struct end *end)
{
    flight->trajectory = trajectory;
    flight->size = trajectory->target->size;
    flight->stride = trajectory->target->stride;
    flight->next_vector = trajectory->scratch;
    flight->velocity = take_vector(flight);
    flight->end = end;
    flight->step = trajectory->step;
    flight->back_gradient = take_vector(flight);
    take_end(flight, end);
    take_end(flight, &flight->ahead);
    take_end(flight, &flight->back);
    mcv_rng_fill_normal(trajectory->rng, end->momentum, flight->stride);
    mcv_vd squares = {0};
    for (size_t i = 0; i < flight->size; i += W) {
        AT(end->momentum, i) *= AT(trajectory->mask, i);
        squares += AT(end->momentum, i) * AT(end->momentum, i);
    }
    flight->energy = end->energy = mcv_vd_sum(squares) / 2 - point->log_density;
    copy(flight, end->x, point->x);
    find_force(flight, point->gradient, end->force);
    trajectory->acceptance = 0;
    trajectory->steps = 0;
    trajectory->diverged = false;
    trajectory->finest = 1;
}

enum outcome { SMOOTH, ROUGH, OUTSIDE };

/* Covers `time` in leapfrog steps, from one place to another. */
static enum outcome integrate(const struct flight *flight, const struct end *from, struct end *to, double *gradient,
                              double time, int steps)
{
    struct mcv_trajectory *trajectory = flight->trajectory;
    const struct mcv_metric *metric = trajectory->metric;
    double step = time / steps, *velocity = flight->velocity, start = from->energy;
    double *x = to->x, *momentum = to->momentum, *force = to->force;
    size_t size = flight->size;
    for (; steps-- > 0; from = to) {
        const double *last_x = from->x, *last_momentum = from->momentum, *last_force = from->force;
        for (size_t i = 0; i < size; i += W)
            AT(velocity, i) = AT(momentum, i) = AT(last_momentum, i) + step / 2 * AT(last_force, i);
        if (metric->rank)
            stretch(metric, velocity, false);
        for (size_t i = 0; i < size; i += W)
            AT(x, i) = AT(last_x, i) + step * AT(metric->scales, i) * AT(velocity, i);
        to->log_density = mcv_target_gradient(trajectory->target, x, gradient);
        if (to->log_density == -INFINITY)
            return OUTSIDE;
        find_force(flight, gradient, force);
        mcv_vd squares = {0};
        for (size_t i = 0; i < size; i += W) {
            mcv_vd p = AT(momentum, i) += step / 2 * AT(force, i);
            squares += p * p;
        }
        to->energy = mcv_vd_sum(squares) / 2 - to->log_density;
        if (!(fabs(to->energy - start) < DIVERGENCE))
            return ROUGH;
    }
    return fabs(to->energy - start) < ROUGHNESS ? SMOOTH : ROUGH;
}

/* Takes a step in as few parts as keep the energy steady. The step is reversible only if the way back would be split
 * alike, so otherwise the trajectory ends. */
static bool advance(struct flight *flight, double *gradient, int *parts)
{
    enum outcome outcome;
    for (*parts = 1;
         (outcome = integrate(flight, flight->end, &flight->ahead, gradient, flight->step, *parts)) == ROUGH;
         *parts *= 2)
        if (*parts >= flight->trajectory->most_parts) {
            flight->trajectory->diverged = true;
            flight->trajectory->finest = *parts;
            return false;
        }
    flight->trajectory->finest = MCV_MAX(flight->trajectory->finest, *parts);
    for (int fewer = *parts / 2; fewer && outcome == SMOOTH; fewer /= 2)
        if (integrate(flight, &flight->ahead, &flight->back, flight->back_gradient, -flight->step, fewer) != ROUGH)
            return false;
    struct end left = *flight->end;
    *flight->end = flight->ahead;
    flight->ahead = left;
    return outcome == SMOOTH;
}

/* One step, whose end becomes a tree of one point. Returns false if the trajectory can go no further. */
static bool leap(struct flight *flight, struct tree *leaf)
{
    int parts;
    flight->trajectory->steps++;
    if (!advance(flight, leaf->gradient, &parts))
        return false;
    const struct end end = *flight->end;
    for (size_t i = 0; i < flight->size; i += W) {
        AT(leaf->first, i) = AT(leaf->last, i) = AT(leaf->sum, i) = AT(end.momentum, i);
        AT(leaf->x, i) = AT(end.x, i);
    }
    double gain = flight->energy - end.energy;
    leaf->log_density = end.log_density;
    leaf->weight = exp(gain < 600 ? gain : 600);
    flight->trajectory->acceptance += parts > 1 ? 0 : leaf->weight < 1 ? leaf->weight : 1;
    return true;
}

/* Appends `later` to the tree, drawing its point with this chance. Returns false if the whole has turned back, or
 * either part has once it is extended by a point of the other. */
static bool join(const struct flight *flight, struct tree *tree, struct tree *later, double chance)
{
    mcv_vd products[6] = {0};
    for (size_t i = 0; i < flight->size; i += W) {
        mcv_vd whole = AT(tree->sum, i) + AT(later->sum, i);
        mcv_vd front = AT(tree->sum, i) + AT(later->first, i), back = AT(tree->last, i) + AT(later->sum, i);
        products[0] += whole * AT(tree->first, i);
        products[1] += whole * AT(later->last, i);
        products[2] += front * AT(tree->first, i);
        products[3] += front * AT(later->first, i);
        products[4] += back * AT(tree->last, i);
        products[5] += back * AT(later->last, i);
        AT(tree->sum, i) = whole;
    }
    swap(&tree->last, &later->last);
    tree->weight += later->weight;
    if (mcv_rng_uniform(flight->trajectory->rng) < chance) {
        swap(&tree->x, &later->x);
        swap(&tree->gradient, &later->gradient);
        tree->log_density = later->log_density;
    }
    bool onward = true;
    for (int k = 0; k < 6; k++)
        onward &= mcv_vd_sum(products[k]) > 0;
    return onward;
}

static bool grow(struct flight *flight, int depth, struct tree *tree)
{
    if (!depth)
        return leap(flight, tree);
    struct tree *later = &flight->spares[depth - 1];
    return grow(flight, depth - 1, tree) && grow(flight, depth - 1, later) &&
           (join(flight, tree, later, later->weight / (tree->weight + later->weight)) ||
            depth < flight->trajectory->least_depth);
}

static void land(const struct flight *flight, const struct tree *tree, struct mcv_point *point)
{
    copy(flight, point->x, tree->x);
    copy(flight, point->gradient, tree->gradient);
    point->log_density = tree->log_density;
}

static void nuts(struct mcv_trajectory *trajectory, struct mcv_point *point, int max_depth)
{
    struct flight flight;
    struct end ends[2];
    struct tree whole = {.log_density = point->log_density, .weight = 1};
    launch(&flight, trajectory, point, &ends[0]);
    take_end(&flight, &ends[1]);
    ends[1].energy = flight.energy;
    take_tree(&flight, &whole);
    for (size_t i = 0; i < flight.size; i += W) {
        AT(whole.first, i) = AT(whole.last, i) = AT(whole.sum, i) = AT(ends[1].momentum, i) = AT(ends[0].momentum, i);
        AT(whole.x, i) = AT(ends[1].x, i) = AT(point->x, i);
        AT(whole.gradient, i) = AT(point->gradient, i);
        AT(ends[1].force, i) = AT(ends[0].force, i);
    }
    uint64_t turns = mcv_rng_bits(trajectory->rng);
    for (int depth = 0; depth < max_depth; depth++, turns /= 2) {
        if (turns % 2) {
            flight.end = &ends[flight.end == ends];
            flight.step = -flight.step;
            swap(&whole.first, &whole.last);
        }
        struct tree *later = &flight.spares[depth];
        take_tree(&flight, later);
        if (!grow(&flight, depth, later) ||
            (!join(&flight, &whole, later, later->weight / whole.weight) && depth + 1 >= trajectory->least_depth))
            break;
    }
    land(&flight, &whole, point);
    trajectory->acceptance /= trajectory->steps;
}

static void hmc(struct mcv_trajectory *trajectory, struct mcv_point *point, size_t steps)
{
    struct flight flight;
    struct end end;
    struct tree leaf = {0};
    launch(&flight, trajectory, point, &end);
    take_tree(&flight, &leaf);
    bool sound = true;
    while (sound && trajectory->steps < steps)
        sound = leap(&flight, &leaf);
    if (sound && mcv_rng_uniform(trajectory->rng) < leaf.weight)
        land(&flight, &leaf, point);
    trajectory->acceptance /= trajectory->steps;
}

const struct mcv_nuts_kernels MCV_KERNELS_NAME(mcv_nuts_kernels) = {nuts, hmc, stretch};
