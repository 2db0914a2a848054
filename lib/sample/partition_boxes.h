/* What the files of the partition share. */
#pragma once
#include "base/heap.h"
#include "base/memory.h"
#include "lang/bounder.h"
#include "lang/special.h"
#include "sample/partition.h"

#define MCV_BOX_HORIZON 1e300 /* infinite ranges end here */
#define MCV_BOX_FINEST 1e-300 /* and a pole at zero is approached this closely */
#define MCV_BOX_FAR 0x1p24
#define MCV_BOX_NEGLIGIBLE (-40.0) /* the logarithm of a share */

enum { MCV_BOX_QUEUES = 4 };

struct mcv_box_queue {
    struct mcv_heap heap; /* of boxes, by minus their priority */
    size_t capacity;
};

struct mcv_boxes {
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
    struct mcv_box_queue queues[MCV_BOX_QUEUES];
    double log_heaviest; /* the most mass proven in one box */
    double log_highest;  /* and the greatest size */

    /* See mcv_partition_trim. */
    double log_trimmed, trimmed_from; /* the mass that probes saw in dropped boxes, and the least reach of those */
    double margin, reach;             /* beyond which boxes may be dropped; infinite until the first trim */
};

struct mcv_judged {
    struct mcv_box box;
    bool invalid;
};

struct mcv_cut {
    size_t axis;
    double at;
    struct mcv_judged halves[2];
};

/* From the origin, along the axis where that is greatest. */
static inline double mcv_boxes_distance(const struct mcv_boxes *s, const struct mcv_side *sides)
{
    double distance = 0;
    for (size_t i = 0; i < s->public.dimension; i++)
        distance = MCV_MAX(distance, MCV_MAX(sides[i].low, -sides[i].high));
    return distance;
}

static inline double mcv_boxes_log_volume(const struct mcv_boxes *s, const struct mcv_side *sides)
{
    double sum = 0;
    for (size_t i = 0; i < s->public.dimension; i++)
        sum += log(sides[i].high - sides[i].low);
    return sum;
}

/* Whether some side is narrower than this, or than this share of its distance from zero. */
static inline bool mcv_boxes_is_narrower(const struct mcv_boxes *s, const struct mcv_side *sides, double width)
{
    for (size_t i = 0; i < s->public.dimension; i++)
        if (sides[i].high - sides[i].low < width * MCV_MAX(1, fabs(sides[i].low)))
            return true;
    return false;
}

static inline double mcv_box_log_gap(const struct mcv_box *box)
{
    if (!isfinite(box->log_upper))
        return box->log_upper;
    return box->log_volume + box->log_upper + log(-expm1(box->log_lower - box->log_upper));
}

/* partition_cut.c */

/* Where to cut a side. With `pole`, the cut is much nearer to an end that is zero. */
double mcv_side_cut(struct mcv_side side, bool pole, double distance);
/* The same for a side of this box, or NaN if that is as narrow as it can be. */
double mcv_boxes_cut_at(const struct mcv_boxes *s, const struct mcv_side *sides, size_t axis, bool pole);
/* The cut that tightens the bounds most. If none does much, the axes take turns. `at` is NaN if there is none. */
struct mcv_cut mcv_boxes_choose_cut(struct mcv_boxes *s, const struct mcv_box *box, const struct mcv_side *sides);

/* partition_judge.c */

struct mcv_judged mcv_boxes_judge(struct mcv_boxes *s, const struct mcv_side *sides);
/* The greatest size at a few points, or NaN if none has a value. Only if `strict` does a domain error fail. */
int mcv_boxes_probe(struct mcv_boxes *s, const struct mcv_side *sides, bool strict, double *greatest,
                    struct mcv_error *err) MCV_MUST_USE;
/* Whether the box is a sliver in which rounding decides the size, as it does for (1 - cos(x)) / x^2 near zero: even at
 * single points the bounds reach down to nothing. Then it gives the greatest upper bound at those points. */
bool mcv_boxes_is_noise(struct mcv_boxes *s, const struct mcv_box *box, const struct mcv_side *sides,
                        double *log_upper);

/* partition_total.c */

/* Empties a box that mcv_partition_trim would. */
int mcv_boxes_trim_one(struct mcv_boxes *s, size_t index, struct mcv_error *err) MCV_MUST_USE;
/* Drops the empty boxes, and brings the sums over the others up to date. */
int mcv_boxes_total(struct mcv_boxes *s, struct mcv_error *err) MCV_MUST_USE;
