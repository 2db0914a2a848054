#include "sample/partition.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "base/memory.h"
#include "lang/bounder.h"

#define HORIZON 1e300 /* infinite ranges end here */
#define FINEST 1e-300 /* and a pole at zero is approached this closely */
#define PEAK_HORIZON 1e15
#define FAR 0x1p24
#define NEGLIGIBLE (-40.0) /* the logarithm of a share */

enum { PROBES = 8 };

/* Boxes that are far out or have no upper bound may never tighten, so they wait apart and cannot starve the rest. */
enum { IS_FAR = 1, IS_UNBOUNDED = 2, QUEUES = 4 };

struct queue {
    struct mcv_heap heap; /* of boxes, by minus their priority */
    size_t capacity;
};

struct state {
    struct mcv_partition public;
    const struct mcv_program *program;
    enum mcv_routine routine;
    unsigned wants;
    enum mcv_partition_goal goal;

    struct mcv_pool pool;
    struct mcv_bounder *bounder;
    struct mcv_bounder *factor_bounder; /* beside one of a density that may be infinite */
    struct mcv_machine *machine;        /* made when first needed */
    struct mcv_rng rng;
    bool *integer;
    struct mcv_interval *intervals;
    struct mcv_side *trial;
    size_t box_capacity, side_capacity;
    struct queue queues[QUEUES];
    double log_heaviest; /* the most mass proven in one box */
    double log_trimmed, trimmed_from;
};

struct judged {
    struct mcv_box box;
    bool invalid;
};

static double log_add(double a, double b)
{
    double most = MCV_MAX(a, b), least = MCV_MIN(a, b);
    return least - most > NEGLIGIBLE ? most + log1p(exp(least - most)) : most;
}

/* Halves a side, or its range of exponents if that is wide. Toward infinity and toward a pole at zero each cut squares
 * the last. In a box that is `distance` from the origin, a side is first cut on that scale. */
static double cut_positive(double low, double high, bool pole, double distance)
{
    if (distance >= 8 && low < distance && high > distance / 32)
        return high > 16 * distance ? distance : low + (high - low) / 2;
    if (low < 0.5 && high > 16)
        return 1;
    if (low == 0)
        return pole ? fmax(high * fmin(high, 1.0 / 16), FINEST) : high / 2;
    if (high > 16 * low)
        return fmin(sqrt(low) * sqrt(high), low < 1 ? INFINITY : 16 * low * low);
    return low + (high - low) / 2;
}

static double cut_point(struct mcv_side side, bool pole, double distance)
{
    if (side.low < 0 && side.high > 0)
        return 0;
    return side.low < 0 ? -cut_positive(-side.high, -side.low, pole, distance)
                        : cut_positive(side.low, side.high, pole, distance);
}

/* From the origin, along the axis where that is greatest. */
static double distance_of(const struct state *s, const struct mcv_side *sides)
{
    double distance = 0;
    for (size_t i = 0; i < s->public.dimension; i++)
        distance = MCV_MAX(distance, MCV_MAX(sides[i].low, -sides[i].high));
    return distance;
}

/* NaN if the side is as narrow as it can be. */
static double cut_of(const struct state *s, const struct mcv_side *sides, size_t axis, bool pole)
{
    struct mcv_side side = sides[axis];
    double cut = cut_point(side, pole, distance_of(s, sides));
    if (s->integer[axis])
        cut = fmax(floor(cut), side.low + 1);
    return side.low < cut && cut < side.high && (side.high > FINEST || side.low < -FINEST) ? cut : NAN;
}

static double log_volume_of(const struct state *s, const struct mcv_side *sides)
{
    double sum = 0;
    for (size_t i = 0; i < s->public.dimension; i++)
        sum += log(sides[i].high - sides[i].low);
    return sum;
}

/* As sinh(x) does in sinh(x) * exp(-x^2). That is no pole. */
static bool overflows_in_tail(struct mcv_bounds bounds)
{
    return mcv_interval_abs(bounds.factor).low > 1e300 && bounds.log_density.high < -750;
}

static void run_bounder(struct state *s, struct judged *result)
{
    struct mcv_bounds bounds = mcv_bounder_run(s->bounder, s->intervals);
    double lower = bounds.log_density.low, upper = bounds.log_density.high;
    if (s->wants & MCV_WANT_FACTOR) {
        struct mcv_interval size = mcv_interval_abs(bounds.factor);
        if (overflows_in_tail(bounds))
            size = MCV_SPAN(fmin(size.low, DBL_MAX), DBL_MAX);
        lower += log(size.low);
        upper = size.high == 0 || upper == -INFINITY ? -INFINITY : upper + log(size.high);
    }
    if (upper == INFINITY && s->factor_bounder) {
        struct mcv_bounds apart = mcv_bounder_run(s->factor_bounder, s->intervals);
        if (overflows_in_tail(apart)) {
            lower = -INFINITY;
            upper = apart.log_density.high + log(DBL_MAX);
        }
    }
    result->box.log_lower = isnan(lower) ? -INFINITY : lower;
    result->box.log_upper = isnan(upper) ? INFINITY : upper;
    result->invalid = bounds.log_density.invalid || bounds.factor.invalid;
}

/* A pole that cannot be approached more closely is judged by the value beside it. */
static void step_off_pole(struct state *s, const struct mcv_side *sides, struct judged *result)
{
    for (int end = 0; end < 2 && result->box.log_upper == INFINITY; end++) {
        bool narrowest = false;
        for (size_t i = 0; i < s->public.dimension; i++)
            if (!s->integer[i] && isnan(cut_of(s, sides, i, true))) {
                s->intervals[i].low = s->intervals[i].high = end ? sides[i].low : sides[i].high;
                narrowest = true;
            }
        if (narrowest)
            run_bounder(s, result);
    }
}

static struct judged judge(struct state *s, const struct mcv_side *sides)
{
    struct judged result = {.box.log_volume = log_volume_of(s, sides)};
    for (size_t i = 0; i < s->public.dimension; i++)
        s->intervals[i] = MCV_SPAN(sides[i].low, s->integer[i] ? nextafter(sides[i].high, -INFINITY) : sides[i].high);
    run_bounder(s, &result);
    result.box.uncovered = result.box.log_upper == INFINITY;
    step_off_pole(s, sides, &result);
    return result;
}

/* Spread as further cuts would be, up to near the ends, and in a different order on each axis. */
static double probe_point(struct mcv_side side, size_t axis, size_t lane)
{
    size_t path = (lane * (2 * axis + 1) + axis / 4) % PROBES;
    for (size_t bit = PROBES / 2; bit; bit /= 2)
        *(path & bit ? &side.low : &side.high) = cut_point(side, false, 0);
    return side.low + (path == 0 ? 1e-4 : path == PROBES - 1 ? 1 - 1e-4 : 0.381966) * (side.high - side.low);
}

/* The greatest size at a few points, or NaN if none has a value. Only if `strict` does a domain error fail. */
static int probe(struct state *s, const struct mcv_side *sides, bool strict, double *greatest, struct mcv_error *err)
{
    if (!s->machine && !(s->machine = mcv_machine_new(s->program, s->routine, s->wants, PROBES, err)))
        return -1;
    struct mcv_machine *m = s->machine;
    for (size_t i = 0; i < s->public.dimension; i++)
        for (size_t k = 0; k < PROBES; k++)
            m->point[i * PROBES + k] = probe_point(sides[i], i, k);
    mcv_machine_run(m, &s->rng);
    *greatest = NAN;
    for (size_t k = 0; k < PROBES; k++)
        *greatest = fmax(*greatest, m->log_density[k] + (m->factor ? log(fabs(m->factor[k])) : 0));
    return strict ? mcv_machine_settle(m, PROBES, err) : 0;
}

/* In a sliver or far out, an operation may fail through rounding alone. */
static bool is_ordinary(const struct state *s, const struct mcv_side *sides)
{
    for (size_t i = 0; i < s->public.dimension; i++)
        if (sides[i].high - sides[i].low < 1e-6 * MCV_MAX(1, fabs(sides[i].low)))
            return false;
    return distance_of(s, sides) < FAR;
}

static double log_gap(const struct mcv_box *box)
{
    if (!isfinite(box->log_upper))
        return box->log_upper;
    return box->log_volume + box->log_upper + log(-expm1(box->log_lower - box->log_upper));
}

static double looseness(const struct state *s, const struct mcv_box *box)
{
    return s->goal == MCV_BOUND_PEAK ? box->log_upper : log_gap(box);
}

static int enqueue(struct state *s, size_t index, struct mcv_error *err)
{
    const struct mcv_box *box = &s->public.boxes[index];
    bool unbounded = box->log_upper == INFINITY, far = distance_of(s, mcv_partition_sides(&s->public, index)) >= FAR;
    double priority = unbounded ? box->log_volume : looseness(s, box);
    if (priority == -INFINITY || box->log_lower == INFINITY)
        return 0;
    struct queue *q = &s->queues[unbounded * IS_UNBOUNDED + far * IS_FAR];
    if (MCV_RESERVE(q->heap.entries, q->capacity, q->heap.count + 1, err))
        return -1;
    mcv_heap_push(&q->heap, mcv_heap_key(-priority), index);
    return 0;
}

/* Stores a box whose sides are in place. One where every point overflows has no density. */
static int settle(struct state *s, size_t index, struct judged judged, struct mcv_error *err)
{
    const struct mcv_side *sides = mcv_partition_sides(&s->public, index);
    bool strict = judged.invalid && is_ordinary(s, sides), unbounded = judged.box.log_upper == INFINITY;
    double greatest = 0;
    if ((strict || unbounded) && probe(s, sides, strict, &greatest, err))
        return -1;
    if (unbounded && isnan(greatest))
        judged.box.log_upper = -INFINITY;
    if (!judged.box.uncovered)
        s->log_heaviest = fmax(s->log_heaviest, judged.box.log_volume + judged.box.log_lower);
    s->public.boxes[index] = judged.box;
    return enqueue(s, index, err);
}

struct cut {
    size_t axis;
    double at;
    struct judged halves[2];
};

static struct cut try_cut(struct state *s, const struct mcv_side *sides, size_t axis, double at)
{
    struct cut cut = {axis, at};
    memcpy(s->trial, sides, s->public.dimension * sizeof *sides);
    s->trial[axis].high = at;
    cut.halves[0] = judge(s, s->trial);
    s->trial[axis] = (struct mcv_side){at, sides[axis].high};
    cut.halves[1] = judge(s, s->trial);
    return cut;
}

/* The first cuts of a side that spans zero or many powers of ten gain nothing, but all else waits on them. */
static double urgency(struct mcv_side side, bool loose, double distance)
{
    if (loose && side.low < 0 && side.high > 0)
        return 3;
    double span = (side.high - side.low) / MCV_MAX(1, distance);
    return span > 1e12 ? 3 : span > 1e3 ? 1 : 0;
}

static double excess_of(const struct state *s, const struct mcv_box *box)
{
    return fmax(box->log_volume + box->log_upper - s->log_heaviest, 0);
}

/* Less is better. */
static double score_of(const struct state *s, const struct mcv_box *box, const struct cut *cut)
{
    const struct mcv_box *first = &cut->halves[0].box, *second = &cut->halves[1].box;
    if (box->log_upper == INFINITY)
        return (first->log_upper == INFINITY) + (second->log_upper == INFINITY);
    /* Any cut changes so loose a bound manyfold. What counts is how much of the way down it comes. */
    double excess = excess_of(s, box);
    if (excess > 50 && excess < INFINITY)
        return 2 * log((excess_of(s, first) + excess_of(s, second)) / 2 / excess);
    /* A half that can be forgotten is progress, even if the other is as loose as the whole. */
    double before = log_gap(box), a = log_gap(first), b = log_gap(second);
    return fmax(log_add(a, b) - before, -2) - 0.2 * (MCV_MIN(a, b) - before < -5);
}

/* The cut that tightens the bounds most. If none does much, the axes take turns. `at` is NaN if there is none. */
static struct cut choose_cut(struct state *s, const struct mcv_box *box, const struct mcv_side *sides)
{
    bool unbounded = box->log_upper == INFINITY, loose = box->log_upper - box->log_lower > 20;
    double fairness = unbounded ? 1e-4 : box->log_upper - box->log_lower < 50 ? 0.25 : 0.02;
    double best_score = INFINITY;
    struct cut best = {.at = NAN};
    for (size_t axis = 0; axis < s->public.dimension; axis++) {
        double at = cut_of(s, sides, axis, loose);
        if (isnan(at))
            continue;
        struct cut cut = try_cut(s, sides, axis, at);
        if (s->public.dimension == 1)
            return cut;
        double score = score_of(s, box, &cut);
        score += fairness * sides[axis].cuts - urgency(sides[axis], loose, distance_of(s, sides));
        if (isnan(best.at) || score < best_score) {
            best = cut;
            best_score = score;
        }
    }
    return best;
}

static int make_room(struct state *s, struct mcv_error *err)
{
    struct mcv_partition *p = &s->public;
    if (MCV_RESERVE(p->boxes, s->box_capacity, p->count + 1, err))
        return -1;
    return MCV_RESERVE(p->sides, s->side_capacity, (p->count + 1) * p->dimension, err);
}

static int split(struct state *s, size_t index, struct mcv_error *err)
{
    struct mcv_partition *p = &s->public;
    if (make_room(s, err))
        return -1;
    struct mcv_side *first = mcv_partition_sides(p, index), *second = mcv_partition_sides(p, p->count);
    struct cut cut = choose_cut(s, &p->boxes[index], first);
    if (isnan(cut.at))
        return 0;
    p->cuts++;
    first[cut.axis].cuts++;
    memcpy(second, first, p->dimension * sizeof *first);
    first[cut.axis].high = second[cut.axis].low = cut.at;
    return settle(s, index, cut.halves[0], err) || settle(s, p->count++, cut.halves[1], err) ? -1 : 0;
}

static void drop_empty_boxes(struct mcv_partition *p)
{
    size_t kept = 0;
    for (size_t i = 0; i < p->count; i++)
        if (p->boxes[i].log_upper > -INFINITY) {
            memmove(mcv_partition_sides(p, kept), mcv_partition_sides(p, i), p->dimension * sizeof *p->sides);
            p->boxes[kept++] = p->boxes[i];
        }
    p->count = kept;
}

/* Adds the mass that probes suggest, taking the size as at least `log_least`. */
static int add_probed(struct state *s, const struct mcv_side *sides, double log_least, double *log_sum,
                      struct mcv_error *err)
{
    double greatest;
    if (probe(s, sides, false, &greatest, err))
        return -1;
    *log_sum =
        log_add(*log_sum, log_volume_of(s, sides) + (greatest < INFINITY ? fmax(greatest, log_least) : log_least));
    return 0;
}

/* What lies past the horizon is taken to be as much as lies in the last octave before it. */
static int add_beyond(struct state *s, const struct mcv_side *sides, struct mcv_error *err)
{
    for (size_t i = 0; i < s->public.dimension; i++)
        for (int sign = -1; sign <= 1; sign += 2) {
            if ((sign < 0 ? sides[i].low : sides[i].high) != sign * HORIZON)
                continue;
            memcpy(s->trial, sides, s->public.dimension * sizeof *sides);
            *(sign < 0 ? &s->trial[i].high : &s->trial[i].low) = sign * HORIZON / 2;
            if (add_probed(s, s->trial, -INFINITY, &s->public.log_uncovered, err))
                return -1;
        }
    return 0;
}

/* The distance of the farthest box that is proven to hold this mass. */
static double reach_of_mass(const struct state *s, double log_mass)
{
    double reach = 0;
    for (size_t i = 0; i < s->public.count; i++)
        if (s->public.boxes[i].log_volume + s->public.boxes[i].log_lower >= log_mass)
            reach = fmax(reach, distance_of(s, mcv_partition_sides(&s->public, i)));
    return reach;
}

static int total(struct state *s, struct mcv_error *err)
{
    struct mcv_partition *p = &s->public;
    double highest = -INFINITY;
    drop_empty_boxes(p);
    p->log_lower = p->log_upper = -INFINITY;
    p->log_uncovered = s->log_trimmed;
    for (const struct mcv_box *box = p->boxes; box < p->boxes + p->count; box++)
        if (!box->uncovered) {
            p->log_lower = log_add(p->log_lower, box->log_volume + box->log_lower);
            p->log_upper = log_add(p->log_upper, box->log_volume + box->log_upper);
            highest = MCV_MAX(highest, box->log_lower);
        }
    for (size_t i = 0; i < p->count; i++) {
        const struct mcv_box *box = &p->boxes[i];
        const struct mcv_side *sides = mcv_partition_sides(p, i);
        if (box->log_upper == INFINITY) {
            if (add_probed(s, sides, distance_of(s, sides) < FAR ? highest : -INFINITY, &p->log_uncovered, err))
                return -1;
        } else if (box->uncovered) {
            p->log_uncovered = log_add(p->log_uncovered, box->log_volume + box->log_upper);
        } else if (box->log_volume + box->log_upper > p->log_lower + NEGLIGIBLE && add_beyond(s, sides, err)) {
            return -1;
        }
    }
    /* Mass that has since turned up near a trimmed tail may well go on into it. */
    if (s->trimmed_from < INFINITY && 100 * reach_of_mass(s, p->log_lower - 14) > s->trimmed_from)
        p->log_uncovered = INFINITY;
    return 0;
}

static bool deserves_turn(const struct state *s, int kind)
{
    const struct mcv_heap *q = &s->queues[kind].heap, *plain = &s->queues[0].heap;
    return q->count && (kind != IS_FAR || !plain->count || q->entries->key <= plain->entries->key);
}

int mcv_partition_refine(struct mcv_partition *partition, size_t cuts, struct mcv_error *err)
{
    struct state *s = (struct state *)partition;
    for (int kind = 0; kind < QUEUES; kind++)
        s->queues[kind].heap.count = 0;
    for (size_t i = 0; i < partition->count; i++)
        if (enqueue(s, i, err))
            return -1;
    for (int kind = 0, idle = 0; partition->cuts < cuts && idle < QUEUES; kind = (kind + 1) % QUEUES) {
        idle = deserves_turn(s, kind) ? 0 : idle + 1;
        if (!idle && split(s, mcv_heap_pop(&s->queues[kind].heap).item, err))
            return -1;
    }
    return total(s, err);
}

ptrdiff_t mcv_partition_trim(struct mcv_partition *partition, double margin, struct mcv_error *err)
{
    struct state *s = (struct state *)partition;
    double least = partition->log_lower + NEGLIGIBLE, reach = margin * fmax(16, reach_of_mass(s, least));
    /* A distant mode has an upper bound like that of a near one, and is left for refinement to find, unless it would
     * be remote indeed. */
    double absurd = 1000 + 2 * fabs(partition->log_lower);
    ptrdiff_t dropped = 0;
    for (size_t i = 0; i < partition->count; i++) {
        struct mcv_box *box = &partition->boxes[i];
        const struct mcv_side *sides = mcv_partition_sides(partition, i);
        double probed = -INFINITY;
        double distance = distance_of(s, sides);
        if (distance < (box->log_upper >= absurd ? reach : reach * FAR * FAR) || least == -INFINITY ||
            box->log_volume + box->log_upper <= least)
            continue;
        if (add_probed(s, sides, -INFINITY, &probed, err))
            return -1;
        if (probed <= least) {
            s->log_trimmed = log_add(s->log_trimmed, probed);
            s->trimmed_from = fmin(s->trimmed_from, reach);
            box->log_upper = -INFINITY;
            dropped++;
        }
    }
    return total(s, err) ? -1 : dropped;
}

double mcv_partition_uncovered(const struct mcv_partition *partition, double log_mass)
{
    return partition->log_uncovered == -INFINITY ? 0 : 1 / (1 + exp(log_mass - partition->log_uncovered));
}

static int add_whole_range(struct state *s, struct mcv_error *err)
{
    const struct mcv_program *program = s->program;
    struct mcv_side *sides = s->public.sides;
    double horizon = s->goal == MCV_BOUND_PEAK ? PEAK_HORIZON : HORIZON;
    /* The ends of the cube are the least and greatest uniform numbers. */
    for (size_t i = 0; i < s->public.dimension; i++)
        sides[i] = s->routine == MCV_IMPORTANCE
                       ? (struct mcv_side){DBL_EPSILON / 2, 1 - DBL_EPSILON / 2}
                       : (struct mcv_side){fmax(program->box_low[i], -horizon), fmin(program->box_high[i], horizon)};
    for (size_t i = 0; i < program->unknown_count && s->routine != MCV_IMPORTANCE; i++)
        for (size_t k = 0; k < program->unknowns[i].free_length; k++)
            s->integer[program->unknowns[i].free_first + k] = program->unknowns[i].integer;
    s->public.count = 1;
    struct judged whole = judge(s, sides);
    if (whole.box.uncovered && !(s->wants & MCV_WANT_FACTOR) &&
        !(s->factor_bounder = mcv_bounder_new(program, s->routine, MCV_WANT_FACTOR, err)))
        return -1;
    return settle(s, 0, whole, err);
}

struct mcv_partition *mcv_partition_new(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                        enum mcv_partition_goal goal, struct mcv_error *err)
{
    struct state *s = mcv_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    size_t dimension = routine == MCV_IMPORTANCE ? program->value_count : program->free_count;
    *s = (struct state){{dimension},
                        program,
                        routine,
                        wants & ~(unsigned)MCV_WANT_GRADIENT,
                        goal,
                        .log_heaviest = -INFINITY,
                        .log_trimmed = -INFINITY,
                        .trimmed_from = INFINITY};
    mcv_rng_init(&s->rng, 0, 0, 0, 0);
    if (!(s->bounder = mcv_bounder_new(program, routine, wants, err)) ||
        !(s->integer = mcv_pool_alloc(&s->pool, dimension, sizeof *s->integer, err)) ||
        !(s->intervals = mcv_pool_alloc(&s->pool, dimension, sizeof *s->intervals, err)) ||
        !(s->trial = mcv_pool_alloc(&s->pool, dimension, sizeof *s->trial, err)) || make_room(s, err) ||
        add_whole_range(s, err)) {
        mcv_partition_free(&s->public);
        return NULL;
    }
    s->public.cut_cost = 2 * dimension * (mcv_bounder_cost(s->bounder) + dimension);
    return &s->public;
}

void mcv_partition_free(struct mcv_partition *partition)
{
    struct state *s = (struct state *)partition;
    if (!s)
        return;
    for (int kind = 0; kind < QUEUES; kind++)
        free(s->queues[kind].heap.entries);
    mcv_bounder_free(s->bounder);
    mcv_bounder_free(s->factor_bounder);
    mcv_machine_free(s->machine);
    mcv_pool_release(&s->pool);
    free(partition->boxes);
    free(partition->sides);
    free(s);
}
