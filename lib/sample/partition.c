#include "sample/partition.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "sample/partition_boxes.h"

#define PEAK_HORIZON 1e15

/* Boxes that are far out or have no upper bound may never tighten, so they wait apart and cannot starve the rest. */
enum { IS_FAR = 1, IS_UNBOUNDED = 2 };

static double looseness(const struct mcv_boxes *s, const struct mcv_box *box)
{
    return s->goal == MCV_BOUND_PEAK ? box->log_upper : mcv_box_log_gap(box);
}

static int enqueue(struct mcv_boxes *s, size_t index, struct mcv_error *err)
{
    const struct mcv_box *box = &s->public.boxes[index];
    bool unbounded = box->log_upper == INFINITY,
         far = mcv_boxes_distance(s, mcv_partition_sides(&s->public, index)) >= MCV_BOX_FAR;
    double priority = unbounded ? box->log_volume : looseness(s, box);
    if (priority == -INFINITY || box->log_lower == INFINITY || box->noisy)
        return 0;
    struct mcv_box_queue *q = &s->queues[unbounded * IS_UNBOUNDED + far * IS_FAR];
    if (MCV_RESERVE(q->heap.entries, q->capacity, q->heap.count + 1, err))
        return -1;
    mcv_heap_push(&q->heap, mcv_heap_key(-priority), index);
    return 0;
}

/* Stores a box whose sides are in place. One where every point overflows has no density. */
static int settle(struct mcv_boxes *s, size_t index, struct mcv_judged judged, struct mcv_error *err)
{
    const struct mcv_side *sides = mcv_partition_sides(&s->public, index);
    /* In a sliver or far out, an operation may fail through rounding alone. */
    bool strict =
        judged.invalid && !mcv_boxes_is_narrower(s, sides, 1e-6) && mcv_boxes_distance(s, sides) < MCV_BOX_FAR;
    bool unbounded = judged.box.log_upper == INFINITY;
    double greatest = 0, noise;
    if ((strict || unbounded) && mcv_boxes_probe(s, sides, strict, &greatest, err))
        return -1;
    if (unbounded && isnan(greatest))
        judged.box.log_upper = -INFINITY;
    if (s->goal == MCV_BOUND_MASS && mcv_boxes_is_noise(s, &judged.box, sides, &noise))
        judged.box = (struct mcv_box){judged.box.log_volume, -INFINITY, fmin(noise, DBL_MAX), true, true};
    if (!judged.box.uncovered) {
        s->log_heaviest = fmax(s->log_heaviest, judged.box.log_volume + judged.box.log_lower);
        s->log_highest = fmax(s->log_highest, judged.box.log_lower);
    }
    s->public.boxes[index] = judged.box;
    return mcv_boxes_trim_one(s, index, err) ? -1 : enqueue(s, index, err);
}

static int make_room(struct mcv_boxes *s, struct mcv_error *err)
{
    struct mcv_partition *p = &s->public;
    if (MCV_RESERVE(p->boxes, s->box_capacity, p->count + 1, err))
        return -1;
    return MCV_RESERVE(p->sides, s->side_capacity, (p->count + 1) * p->dimension, err);
}

static int split(struct mcv_boxes *s, size_t index, struct mcv_error *err)
{
    struct mcv_partition *p = &s->public;
    if (make_room(s, err))
        return -1;
    struct mcv_side *first = mcv_partition_sides(p, index), *second = mcv_partition_sides(p, p->count);
    struct mcv_cut cut = mcv_boxes_choose_cut(s, &p->boxes[index], first);
    if (isnan(cut.at))
        return 0;
    p->cuts++;
    first[cut.axis].cuts++;
    memcpy(second, first, p->dimension * sizeof *first);
    first[cut.axis].high = second[cut.axis].low = cut.at;
    return settle(s, index, cut.halves[0], err) || settle(s, p->count++, cut.halves[1], err) ? -1 : 0;
}

static bool deserves_turn(const struct mcv_boxes *s, int kind)
{
    const struct mcv_heap *q = &s->queues[kind].heap, *plain = &s->queues[0].heap;
    if (kind == IS_UNBOUNDED && s->public.log_uncovered < s->public.log_lower + s->public.log_ignorable)
        return false;
    return q->count && (kind != IS_FAR || !plain->count || q->entries->key <= plain->entries->key);
}

int mcv_partition_refine(struct mcv_partition *partition, size_t cuts, struct mcv_error *err)
{
    struct mcv_boxes *s = (struct mcv_boxes *)partition;
    for (int kind = 0; kind < MCV_BOX_QUEUES; kind++)
        s->queues[kind].heap.count = 0;
    /* What passed for noise may not, now that more is known. */
    for (size_t i = 0; i < partition->count; i++)
        if (partition->boxes[i].noisy ? settle(s, i, mcv_boxes_judge(s, mcv_partition_sides(partition, i)), err)
                                      : enqueue(s, i, err))
            return -1;
    for (int kind = 0, idle = 0; partition->cuts < cuts && idle < MCV_BOX_QUEUES; kind = (kind + 1) % MCV_BOX_QUEUES) {
        idle = deserves_turn(s, kind) ? 0 : idle + 1;
        if (!idle && split(s, mcv_heap_pop(&s->queues[kind].heap).item, err))
            return -1;
    }
    return mcv_boxes_total(s, err);
}

static int add_whole_range(struct mcv_boxes *s, struct mcv_error *err)
{
    const struct mcv_program *program = s->program;
    struct mcv_side *sides = s->public.sides;
    double horizon = s->goal == MCV_BOUND_PEAK ? PEAK_HORIZON : MCV_BOX_HORIZON;
    /* The ends of the cube are the least and greatest uniform numbers. */
    for (size_t i = 0; i < s->public.dimension; i++)
        sides[i] = s->routine == MCV_IMPORTANCE
                       ? (struct mcv_side){DBL_EPSILON / 2, 1 - DBL_EPSILON / 2}
                       : (struct mcv_side){fmax(program->box_low[i], -horizon), fmin(program->box_high[i], horizon)};
    for (size_t i = 0; i < program->unknown_count && s->routine != MCV_IMPORTANCE; i++)
        for (size_t k = 0; k < program->unknowns[i].free_length; k++)
            s->integer[program->unknowns[i].free_first + k] = program->unknowns[i].integer;
    s->public.count = 1;
    struct mcv_judged whole = mcv_boxes_judge(s, sides);
    if (whole.box.uncovered && !(s->wants & MCV_WANT_FACTOR) &&
        !(s->factor_bounder = mcv_bounder_new(program, s->routine, MCV_WANT_FACTOR, err)))
        return -1;
    return settle(s, 0, whole, err);
}

struct mcv_partition *mcv_partition_new(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                        enum mcv_partition_goal goal, struct mcv_error *err)
{
    struct mcv_boxes *s = mcv_alloc(1, sizeof *s, err);
    if (!s)
        return NULL;
    size_t dimension = routine == MCV_IMPORTANCE ? program->value_count : program->free_count;
    *s = (struct mcv_boxes){{dimension, .trimmed_margin = INFINITY, .log_ignorable = -INFINITY},
                            program,
                            routine,
                            wants & ~(unsigned)MCV_WANT_GRADIENT,
                            goal,
                            .log_heaviest = -INFINITY,
                            .log_highest = -INFINITY,
                            .log_trimmed = -INFINITY,
                            .trimmed_from = INFINITY,
                            .reach = INFINITY};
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
    struct mcv_boxes *s = (struct mcv_boxes *)partition;
    if (!s)
        return;
    for (int kind = 0; kind < MCV_BOX_QUEUES; kind++)
        free(s->queues[kind].heap.entries);
    mcv_bounder_free(s->bounder);
    mcv_bounder_free(s->factor_bounder);
    mcv_machine_free(s->machine);
    mcv_pool_release(&s->pool);
    free(partition->boxes);
    free(partition->sides);
    free(s);
}

int mcv_partition_check_reach(const struct mcv_program *program, unsigned wants, double log_seen, struct mcv_error *err)
{
    enum { MOST_AXES = 3, CUTS_PER_AXIS = 256 };
    if (program->free_count > MOST_AXES)
        return 0;
    struct mcv_partition *p = mcv_partition_new(program, MCV_AT_BOX, wants, MCV_BOUND_MASS, err);
    int result = p ? mcv_partition_refine(p, CUTS_PER_AXIS * p->dimension, err) : -1;
    if (!result && p->log_lower > log_seen + 1e-3)
        result = mcv_fail(err, MCV_UNTRUSTED,
                          "the proposal all but misses %.2g%% or more of the mass; widen it, or leave it out",
                          -100 * expm1(log_seen - p->log_lower));
    mcv_partition_free(p);
    return result;
}
