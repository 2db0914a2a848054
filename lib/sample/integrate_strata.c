/* Integration in few dimensions, over boxes whose bounds prove that nothing is missed. */
#include <math.h>
#include <stdlib.h>

#include "sample/quadrature.h"
#include "sample/strata.h"

enum { FIRST_CUTS = 200, MOST_CUTS = 60000, MOST_OPERATIONS = 10000000, MOST_POINT_POLES = 64 };
/* Bounds that exceed the integral by more than this leave room for a peak that the points miss. */
static const double tight_enough = 12;

/* Tails that stay loose nearer than this are left to the search for peaks. */
static const double trim_margin = 1e15;

static bool can_cut(const struct mcv_quadrature *q, const struct mcv_partition *p, size_t cuts)
{
    return cuts <= MOST_CUTS && cuts * p->cut_cost <= MOST_OPERATIONS && cuts * 64 <= mcv_quadrature_left(q);
}

/* Early steps are small while the bounds are apart, since no points are spent on those. */
static size_t more_cuts(const struct mcv_quadrature *q, const struct mcv_partition *p, size_t cuts)
{
    bool early = cuts <= 4 * FIRST_CUTS && p->log_upper > p->log_lower + 2;
    return cuts * (early || !can_cut(q, p, 4 * cuts) ? 2 : 4);
}

/* Whether four times the cuts, and the fewer points that those need, would cost less than going on as it is. */
static bool cutting_pays(const struct mcv_quadrature *q, const struct mcv_partition *p, size_t cuts)
{
    const double operation_cost = 40, placing_cost = 12; /* in nanoseconds */
    double round = (double)(q->pass.first * q->pass.replicates) * (q->sweep->cost + placing_cost);
    double going_on = round * pow(mcv_quadrature_excess(q, NULL), 1.5);
    return going_on > 3 * (double)(cuts * p->cut_cost) * operation_cost + 4 * round + going_on / 3;
}

/* Boxes close in on such a pole too slowly, and samples do better. Mass in slivers shows another, that diverges. */
static bool has_pole_along_curve(const struct mcv_partition *p, double log_most_lost)
{
    return p->wide_poles > MOST_POINT_POLES && p->log_slivers < log_most_lost;
}

/* Returns as mcv_integrate_stratified. */
static int refine_and_sample(struct mcv_quadrature *q, struct mcv_partition *p, struct mcv_strata *strata,
                             struct mcv_error *err)
{
    const struct mcv_integral *r = q->result;
    p->log_ignorable = log(q->settings.tolerance / 100);
    for (size_t cuts = FIRST_CUTS; can_cut(q, p, cuts); cuts = more_cuts(q, p, cuts)) {
        if (mcv_partition_refine(p, cuts, err) ||
            (cuts > 4 * FIRST_CUTS && mcv_partition_trim(p, trim_margin, err) < 0))
            return -1;
        /* Early on, bounds this far apart are not worth a point. */
        if (cuts <= 4 * FIRST_CUTS && p->log_upper > p->log_lower + 2 && can_cut(q, p, 4 * cuts))
            continue;
        if (mcv_strata_deal(strata, p, q->sweep->program->out_count, err))
            return -1;
        if (!strata->count)
            continue;
        q->uncovered = 0;
        mcv_quadrature_restart(q, NULL, strata, MCV_SOBOL_POINTS);
        if (mcv_quadrature_extend(q, strata->points, err))
            return -1;
        double log_size = log(r->integral.size) + r->exponent * M_LN2;
        double uncovered = mcv_partition_uncovered(p, log_size), allowed = fmax(q->settings.tolerance / 8, 1e-9);
        bool tight = p->log_upper < log_size + log(tight_enough), last = !can_cut(q, p, more_cuts(q, p, cuts));
        mcv_note(q->sweep->job, MCV_NOTE_DETAIL,
                 "%zu boxes: their bounds are %.2g times the integral, and leave out %.1g of it", strata->count,
                 exp(p->log_upper - log_size), uncovered);
        if (uncovered > mcv_quadrature_most_lost(q) && cuts > 4 * FIRST_CUTS &&
            has_pole_along_curve(p, log_size + log(mcv_quadrature_most_lost(q))))
            return 0;
        if (!tight || (!last && (uncovered > allowed || cutting_pays(q, p, cuts))))
            continue;
        if (uncovered > mcv_quadrature_most_lost(q)) {
            q->doubt = "the integral diverges, or converges too slowly at a pole or in a tail; check the formula and "
                       "the ranges, or change variables";
            q->result->integral.error = INFINITY;
            return 1;
        }
        q->uncovered = uncovered;
        q->result->integral.error += uncovered * r->integral.size;
        return mcv_quadrature_extend(q, UINT64_MAX, err) ? -1 : 1;
    }
    return 0;
}

int mcv_integrate_stratified(struct mcv_quadrature *q, struct mcv_error *err)
{
    struct mcv_partition *partition =
        mcv_partition_new(q->sweep->program, MCV_AT_BOX, MCV_WANT_FACTOR, MCV_BOUND_MASS, err);
    struct mcv_strata strata = {0};
    int result = partition ? refine_and_sample(q, partition, &strata, err) : -1;
    q->pass.strata = NULL;
    free(strata.strata);
    mcv_partition_free(partition);
    return result;
}
