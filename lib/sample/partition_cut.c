/* Where to cut a box, and along which axis. */
#include <string.h>

#include "sample/partition_boxes.h"

enum { DISTANT = 256 };

/* Halves a side, or its range of exponents if that is wide. Toward infinity and toward a pole at zero each cut squares
 * the last. In a box that is `distance` from the origin, a side is first cut on that scale. */
static double cut_positive(double low, double high, bool pole, double distance)
{
    if (distance >= 8 && low < distance && high > distance / 32)
        return high > 16 * distance ? distance : low + (high - low) / 2;
    if (low < 0.5 && high > 16)
        return 1;
    if (low == 0)
        return pole ? fmax(high * fmin(high, 1.0 / 16), MCV_BOX_FINEST) : high / 2;
    if (high > 16 * low)
        return fmin(sqrt(low) * sqrt(high), low < 1 ? INFINITY : 16 * low * low);
    return low + (high - low) / 2;
}

double mcv_side_cut(struct mcv_side side, bool pole, double distance)
{
    if (side.low < 0 && side.high > 0)
        return 0;
    return side.low < 0 ? -cut_positive(-side.high, -side.low, pole, distance)
                        : cut_positive(side.low, side.high, pole, distance);
}

double mcv_boxes_cut_at(const struct mcv_boxes *s, const struct mcv_side *sides, size_t axis, bool pole)
{
    struct mcv_side side = sides[axis];
    double cut = mcv_side_cut(side, pole, mcv_boxes_distance(s, sides));
    if (s->integer[axis])
        cut = fmax(floor(cut), side.low + 1);
    return side.low < cut && cut < side.high && (side.high > MCV_BOX_FINEST || side.low < -MCV_BOX_FINEST) ? cut : NAN;
}

static struct mcv_cut try_cut(struct mcv_boxes *s, const struct mcv_side *sides, size_t axis, double at)
{
    struct mcv_cut cut = {axis, at};
    memcpy(s->trial, sides, s->public.dimension * sizeof *sides);
    s->trial[axis].high = at;
    cut.halves[0] = mcv_boxes_judge(s, s->trial);
    s->trial[axis] = (struct mcv_side){at, sides[axis].high};
    cut.halves[1] = mcv_boxes_judge(s, s->trial);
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

static double excess_of(const struct mcv_boxes *s, const struct mcv_box *box)
{
    return fmax(box->log_volume + box->log_upper - s->log_heaviest, 0);
}

/* Less is better. */
static double score_of(const struct mcv_boxes *s, const struct mcv_box *box, const struct mcv_cut *cut)
{
    const struct mcv_box *first = &cut->halves[0].box, *second = &cut->halves[1].box;
    if (box->log_upper == INFINITY)
        return (first->log_upper == INFINITY) + (second->log_upper == INFINITY);
    /* Any cut changes so loose a bound manyfold. What counts is how much of the way down it comes. */
    double excess = excess_of(s, box);
    if (excess > 50 && excess < INFINITY)
        return 2 * log((excess_of(s, first) + excess_of(s, second)) / 2 / excess);
    /* A half that can be forgotten is progress, even if the other is as loose as the whole. */
    double before = mcv_box_log_gap(box), a = mcv_box_log_gap(first), b = mcv_box_log_gap(second);
    return fmax(mcv_log_add(a, b) - before, -2) - 0.2 * (MCV_MIN(a, b) - before < -5);
}

/* What counts against cutting a side again, so that the axes take turns. The cuts that only brought a side far out do
 * not count. Far out along a ridge no single cut gains much, so the turns are strict, unless a cut sheds a half. */
static double weariness(const struct mcv_boxes *s, const struct mcv_box *box, const struct mcv_side *sides,
                        const struct mcv_cut *cut)
{
    struct mcv_side side = sides[cut->axis];
    double distance = MCV_MAX(side.low, -side.high), cuts = side.cuts;
    if (distance >= 1)
        cuts = fmin(cuts, 3 + fmax(log2(distance / (side.high - side.low)), 0));
    if (box->log_upper == INFINITY)
        return 1e-4 * cuts;
    double lesser = fmin(mcv_box_log_gap(&cut->halves[0].box), mcv_box_log_gap(&cut->halves[1].box));
    bool sheds = lesser < fmin(s->log_heaviest, mcv_box_log_gap(box) - 50);
    bool strict = box->log_upper - box->log_lower < 50 || (mcv_boxes_distance(s, sides) >= DISTANT && !sheds);
    return (strict ? 0.25 : 0.02) * cuts;
}

struct mcv_cut mcv_boxes_choose_cut(struct mcv_boxes *s, const struct mcv_box *box, const struct mcv_side *sides)
{
    bool loose = box->log_upper - box->log_lower > 20;
    double best_score = INFINITY, distance = mcv_boxes_distance(s, sides);
    struct mcv_cut best = {.at = NAN};
    for (size_t axis = 0; axis < s->public.dimension; axis++) {
        double at = mcv_boxes_cut_at(s, sides, axis, loose);
        if (isnan(at))
            continue;
        struct mcv_cut cut = try_cut(s, sides, axis, at);
        if (s->public.dimension == 1)
            return cut;
        double score = score_of(s, box, &cut);
        score += weariness(s, box, sides, &cut) - urgency(sides[axis], loose, distance);
        if (isnan(best.at) || score < best_score) {
            best = cut;
            best_score = score;
        }
    }
    return best;
}
