/* Formulas, alone or over other marks. */
#include <math.h>

#include "graph/build.h"
#include "graph/curve.h"

enum { CURVE_POINTS = 1001, MOST_WHOLE_POINTS = 400 };

/* A density is drawn as it is. Any other formula is taken to be a multiple of one. */
static double fit_factor(const struct mcv_build *b, struct mcv_curve *curve, const struct mcv_curve_fit *fit)
{
    if (b->request->unscaled || mcv_curve_is_density(curve, fit->low, fit->high, fit->whole))
        return 1;
    double factor = fit->share / mcv_curve_area(curve, fit->low, fit->high, fit->whole);
    return factor > 0 && isfinite(factor) ? factor : 1;
}

static size_t place_points(const struct mcv_axis *axis, bool whole, double *x)
{
    if (whole && axis->high - axis->low < MOST_WHOLE_POINTS) {
        size_t count = 0;
        while (ceil(axis->low) + (double)count <= axis->high)
            x[count] = ceil(axis->low) + (double)count, count++;
        return count;
    }
    for (size_t i = 0; i < CURVE_POINTS; i++) {
        double share = (double)i / (CURVE_POINTS - 1);
        x[i] = axis->scale == MCV_SCALE_LOG ? exp(log(axis->low) * (1 - share) + log(axis->high) * share)
                                            : axis->low * (1 - share) + axis->high * share;
        x[i] = whole ? rint(x[i]) : x[i];
    }
    return CURVE_POINTS;
}

/* Widens the axis for the curve, but not so far that a pole would flatten what else is there. */
static void make_room(struct mcv_axis *axis, const double *y, size_t count)
{
    struct mcv_axis wider = *axis;
    wider.settled = false;
    mcv_axis_include(&wider, y, count);
    double reach = !(axis->low < axis->high) ? INFINITY : axis->scale == MCV_SCALE_LOG ? 0 : axis->high - axis->low;
    axis->low = reach == INFINITY ? wider.low : fmax(wider.low, axis->low - (axis->tight_low ? 0 : reach));
    axis->high = reach == INFINITY ? wider.high : fmin(wider.high, axis->high + reach);
}

static int add_curve(struct mcv_build *b, struct mcv_panel *panel, struct mcv_curve *curve, size_t number,
                     const struct mcv_curve_fit *fit)
{
    static const size_t colours[] = {0, 5, 2, 3, 1, 4, 6, 7, 8, 9, 10, 11};
    bool across = fit && fit->across, alone = b->plan.kind == MCV_CHART_CURVE;
    struct mcv_axis *along = across ? &panel->y : &panel->x, *up = across ? &panel->x : &panel->y, range = *along;
    const struct mcv_axis_request *asked = across ? &b->request->y_axis : &b->request->x_axis;
    range.low = asked->has_low ? asked->low : range.low;
    range.high = asked->has_high ? asked->high : range.high;
    if (!(range.low < range.high))
        range = mcv_axis_framed(&range);
    double *x = mcv_build_alloc(b, 2 * (size_t)CURVE_POINTS, sizeof *x);
    if (!x)
        return -1;
    double *y = x + CURVE_POINTS, factor = fit ? fit_factor(b, curve, fit) : 1;
    size_t count = place_points(&range, fit && fit->whole, x), finite = 0;
    mcv_curve_evaluate(curve, x, count, y);
    for (size_t i = 0; i < count; i++) {
        y[i] *= !fit ? 1 : factor * fit->height * (along->scale == MCV_SCALE_LOG ? x[i] * M_LN10 : 1);
        finite += isfinite(y[i]) != 0;
    }
    const char *formula = b->request->curves.items[number].value;
    if (!finite)
        return mcv_fail(b->err, MCV_BAD_USAGE, "the curve %s has no value from %g to %g", formula, range.low,
                        range.high);
    struct mcv_layer line = {MCV_MARK_LINE,
                             fabs(factor - 1) > 0.02 ? mcv_build_text(b, "%s, scaled", formula) : formula,
                             count,
                             x,
                             y,
                             .colour = number || alone ? mcv_group_colour(colours[number], b->chart->dark)
                                                       : mcv_ink_colour(b->chart->dark),
                             .across = across,
                             .dashed = number % 2 && !alone};
    if (!alone)
        make_room(up, y, count);
    along->settled = true, up->settled = !alone;
    if (!line.name || mcv_build_add(b, panel, &line))
        return -1;
    line.mark = MCV_MARK_POINTS, line.solid = true;
    return fit && fit->whole && count <= 100 ? mcv_build_add(b, panel, &line) : 0;
}

/* Among several histograms, a formula in one of their variables is for that one alone. */
static bool is_for_another(const struct mcv_plan *plan, const char *formula, const char *variable)
{
    for (size_t i = 0; i < plan->y_count && !mcv_formula_has_name(formula, variable); i++)
        if (mcv_formula_has_name(formula, plan->ys[i]->name))
            return plan->apart;
    return false;
}

int mcv_add_curves(struct mcv_build *b, struct mcv_panel *panel, const char *variable, const struct mcv_curve_fit *fit)
{
    for (size_t i = 0; i < b->request->curves.count; i++) {
        const char *formula = b->request->curves.items[i].value;
        if (fit && is_for_another(&b->plan, formula, variable))
            continue;
        struct mcv_curve *curve = mcv_curve_new(b->job, formula, variable, b->err);
        int result = curve ? add_curve(b, panel, curve, i, fit) : -1;
        mcv_curve_free(curve);
        if (result)
            return -1;
    }
    return 0;
}

int mcv_build_curve(struct mcv_build *b, struct mcv_rows rows)
{
    (void)rows;
    const struct mcv_chart_request *request = b->request;
    if (!request->curves.count || !request->x_axis.has_low || !request->x_axis.has_high)
        return mcv_fail(b->err, MCV_BAD_USAGE, "--kind curve needs --curve FORMULA and --xrange LO:HI");
    struct mcv_panel *panel = mcv_build_panel(b, NULL, NULL);
    if (!panel)
        return -1;
    mcv_build_tile(b, 1);
    panel->x.label = request->x ? request->x : "x";
    return mcv_add_curves(b, panel, panel->x.label, NULL);
}
