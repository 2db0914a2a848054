/* Sums over the boxes, and estimates of the mass that they leave out. */
#include <string.h>

#include "sample/partition_boxes.h"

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
static int add_probed(struct mcv_boxes *s, const struct mcv_side *sides, double log_least, double *log_sum,
                      struct mcv_error *err)
{
    double greatest;
    if (mcv_boxes_probe(s, sides, false, &greatest, err))
        return -1;
    *log_sum = mcv_log_add(*log_sum, mcv_boxes_log_volume(s, sides) +
                                         (greatest < INFINITY ? fmax(greatest, log_least) : log_least));
    return 0;
}

/* What lies past the horizon is taken to be as much as lies in the last octave before it. */
static int add_beyond(struct mcv_boxes *s, const struct mcv_side *sides, struct mcv_error *err)
{
    for (size_t i = 0; i < s->public.dimension; i++)
        for (int sign = -1; sign <= 1; sign += 2) {
            if ((sign < 0 ? sides[i].low : sides[i].high) != sign * MCV_BOX_HORIZON)
                continue;
            memcpy(s->trial, sides, s->public.dimension * sizeof *sides);
            *(sign < 0 ? &s->trial[i].high : &s->trial[i].low) = sign * MCV_BOX_HORIZON / 2;
            if (add_probed(s, s->trial, -INFINITY, &s->public.log_uncovered, err))
                return -1;
        }
    return 0;
}

/* The distance of the farthest box that is proven to hold this mass. */
static double reach_of_mass(const struct mcv_boxes *s, double log_mass)
{
    double reach = 0;
    for (size_t i = 0; i < s->public.count; i++)
        if (s->public.boxes[i].log_volume + s->public.boxes[i].log_lower >= log_mass)
            reach = fmax(reach, mcv_boxes_distance(s, mcv_partition_sides(&s->public, i)));
    return reach;
}

int mcv_boxes_total(struct mcv_boxes *s, struct mcv_error *err)
{
    struct mcv_partition *p = &s->public;
    drop_empty_boxes(p);
    p->log_lower = p->log_upper = p->log_slivers = -INFINITY;
    p->log_uncovered = s->log_trimmed;
    p->wide_poles = 0;
    for (const struct mcv_box *box = p->boxes; box < p->boxes + p->count; box++)
        if (!box->uncovered) {
            p->log_lower = mcv_log_add(p->log_lower, box->log_volume + box->log_lower);
            p->log_upper = mcv_log_add(p->log_upper, box->log_volume + box->log_upper);
        }
    for (size_t i = 0; i < p->count; i++) {
        const struct mcv_box *box = &p->boxes[i];
        const struct mcv_side *sides = mcv_partition_sides(p, i);
        if (box->log_upper == INFINITY) {
            bool near = mcv_boxes_distance(s, sides) < MCV_BOX_FAR;
            p->wide_poles += near && !mcv_boxes_is_narrower(s, sides, 1e-6);
            if (add_probed(s, sides, near ? s->log_highest : -INFINITY, &p->log_uncovered, err))
                return -1;
        } else if (box->uncovered) {
            double log_size = box->noisy ? fmin(box->log_upper, s->log_highest) : box->log_upper;
            p->log_uncovered = mcv_log_add(p->log_uncovered, box->log_volume + log_size);
            p->log_slivers = mcv_log_add(p->log_slivers, box->log_volume + log_size);
        } else if (box->log_volume + box->log_upper > p->log_lower + MCV_BOX_NEGLIGIBLE && add_beyond(s, sides, err)) {
            return -1;
        }
    }
    /* Mass that has since turned up near a trimmed tail may well go on into it. */
    if (s->trimmed_from < INFINITY && 100 * reach_of_mass(s, p->log_lower - 14) > s->trimmed_from)
        p->log_uncovered = INFINITY;
    return 0;
}

/* A distant mode has an upper bound like that of a near one, and is left for refinement to find, unless it would be
 * remote indeed. */
static bool is_remote(const struct mcv_boxes *s, const struct mcv_box *box, const struct mcv_side *sides)
{
    double absurd = 1000 + 2 * fabs(s->public.log_lower);
    return mcv_boxes_distance(s, sides) >= (box->log_upper >= absurd ? s->reach : s->reach * MCV_BOX_FAR * MCV_BOX_FAR);
}

int mcv_boxes_trim_one(struct mcv_boxes *s, size_t index, struct mcv_error *err)
{
    struct mcv_box *box = &s->public.boxes[index];
    const struct mcv_side *sides = mcv_partition_sides(&s->public, index);
    double least = s->public.log_lower + MCV_BOX_NEGLIGIBLE, probed = -INFINITY;
    if (s->reach == INFINITY || box->log_volume + box->log_upper <= least || !is_remote(s, box, sides))
        return 0;
    if (add_probed(s, sides, -INFINITY, &probed, err))
        return -1;
    if (probed <= least) {
        s->log_trimmed = mcv_log_add(s->log_trimmed, probed);
        s->trimmed_from = fmin(s->trimmed_from, s->reach);
        s->public.trimmed_margin = fmin(s->public.trimmed_margin, s->margin);
        box->log_upper = -INFINITY;
    }
    return 0;
}

int mcv_partition_trim(struct mcv_partition *partition, double margin, struct mcv_error *err)
{
    struct mcv_boxes *s = (struct mcv_boxes *)partition;
    s->margin = margin;
    if (partition->log_lower > -INFINITY)
        s->reach = margin * fmax(16, reach_of_mass(s, partition->log_lower + MCV_BOX_NEGLIGIBLE));
    for (size_t i = 0; i < partition->count; i++)
        if (mcv_boxes_trim_one(s, i, err))
            return -1;
    return mcv_boxes_total(s, err);
}

double mcv_partition_uncovered(const struct mcv_partition *partition, double log_mass)
{
    return partition->log_uncovered == -INFINITY ? 0 : 1 / (1 + exp(log_mass - partition->log_uncovered));
}
