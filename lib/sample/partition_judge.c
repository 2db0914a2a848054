/* The size of the integrand in a box: bounds on it, and its values at a few points. */
#include "sample/partition_boxes.h"
#include "sample/size_bounds.h"

enum { PROBES = 8 };

static void run_bounder(struct mcv_boxes *s, struct mcv_judged *result)
{
    struct mcv_interval size = mcv_log_size_bounds(mcv_bounder_run(s->bounder, s->intervals));
    result->invalid = size.invalid;
    if (size.high == INFINITY && s->factor_bounder) {
        struct mcv_bounds apart = mcv_bounder_run(s->factor_bounder, s->intervals);
        if (mcv_overflows_in_tail(apart))
            size = MCV_SPAN(-INFINITY, mcv_log_size_bounds(apart).high);
    }
    result->box.log_lower = size.low;
    result->box.log_upper = size.high;
}

/* A pole that cannot be approached more closely is judged by the value beside it. */
static void step_off_pole(struct mcv_boxes *s, const struct mcv_side *sides, struct mcv_judged *result)
{
    for (int end = 0; end < 2 && result->box.log_upper == INFINITY; end++) {
        bool narrowest = false;
        for (size_t i = 0; i < s->public.dimension; i++)
            if (!s->integer[i] && isnan(mcv_boxes_cut_at(s, sides, i, true))) {
                s->intervals[i].low = s->intervals[i].high = end ? sides[i].low : sides[i].high;
                narrowest = true;
            }
        if (narrowest)
            run_bounder(s, result);
    }
}

struct mcv_judged mcv_boxes_judge(struct mcv_boxes *s, const struct mcv_side *sides)
{
    struct mcv_judged result = {.box.log_volume = mcv_boxes_log_volume(s, sides)};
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
        *(path & bit ? &side.low : &side.high) = mcv_side_cut(side, false, 0);
    return side.low + (path == 0 ? 1e-4 : path == PROBES - 1 ? 1 - 1e-4 : 0.381966) * (side.high - side.low);
}

int mcv_boxes_probe(struct mcv_boxes *s, const struct mcv_side *sides, bool strict, double *greatest,
                    struct mcv_error *err)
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

bool mcv_boxes_is_noise(struct mcv_boxes *s, const struct mcv_box *box, const struct mcv_side *sides, double *log_upper)
{
    if (box->log_lower > -INFINITY || s->log_highest == -INFINITY || box->log_upper < s->log_highest + 1 ||
        !mcv_boxes_is_narrower(s, sides, 1e-3))
        return false;
    double least = INFINITY;
    *log_upper = -INFINITY;
    for (size_t k = 0; k < PROBES; k++) {
        struct mcv_judged point;
        for (size_t i = 0; i < s->public.dimension; i++)
            s->intervals[i].low = s->intervals[i].high = probe_point(sides[i], i, k);
        run_bounder(s, &point);
        if (point.box.log_lower > -INFINITY)
            return false;
        least = fmin(least, point.box.log_upper);
        *log_upper = fmax(*log_upper, point.box.log_upper);
    }
    if (least > s->log_highest)
        return mcv_boxes_distance(s, sides) < MCV_BOX_FAR;
    /* Where another factor outweighs the noise in part of the box, it goes only if it hardly matters. */
    return least > -INFINITY && box->log_volume + fmin(*log_upper, s->log_highest) < s->log_heaviest - 25;
}
