#include "lang/bounder.h"

#include <stdlib.h>
#include <string.h>

#include "lang/range.h"
#include "lang/routine.h"
#include "lang/schedule.h"

struct mcv_bounder {
    struct mcv_pool pool;
    struct step {
        const struct mcv_node *node;
        const struct mcv_interval **in;
        struct mcv_interval *out;
    } * steps;
    size_t count, cost, point_length;
    struct mcv_interval *box;
    const struct mcv_interval *log_density, *factor;

    /* With a gradient, whose steps follow the density's. */
    const struct mcv_interval *gradient;
    size_t density_steps;
    size_t chances, tries, gains;
};

static bool is_matrix(const struct mcv_node *user, size_t operand)
{
    return user->op == MCV_OP_MATRIX && operand == 0;
}

/* Constants get their intervals when first read, so that a matrix needs none. */
static const struct mcv_interval *intervals_of(struct mcv_bounder *b, struct mcv_interval **known,
                                               const struct mcv_node *node, struct mcv_error *err)
{
    struct mcv_interval **own = &known[node->slot];
    if (!*own && (*own = mcv_pool_alloc(&b->pool, node->length, sizeof **own, err)))
        for (size_t i = 0; i < node->length; i++)
            (*own)[i] = node->values ? mcv_interval_of(&node->values[i], 1) : node->range;
    return *own;
}

static int add_step(struct mcv_bounder *b, struct mcv_interval **known, const struct mcv_node *node,
                    struct mcv_error *err)
{
    struct step *step = &b->steps[b->count++];
    *step = (struct step){node, mcv_pool_alloc(&b->pool, node->operand_count, sizeof *step->in, err)};
    if (!step->in || !intervals_of(b, known, node, err))
        return -1;
    step->out = known[node->slot];
    for (size_t k = 0; k < node->operand_count; k++)
        if (!is_matrix(node, k) && !(step->in[k] = intervals_of(b, known, node->operands[k], err)))
            return -1;
    return 0;
}

static int build(struct mcv_bounder *b, const struct mcv_model *model, enum mcv_routine routine, unsigned wants,
                 struct mcv_error *err)
{
    struct mcv_routine_graph graph = mcv_routine_build(model, routine, wants);
    struct mcv_node *roots[] = {graph.ports[MCV_PORT_LOG_DENSITY],
                                wants & MCV_WANT_FACTOR ? graph.ports[MCV_PORT_FACTOR] : mcv_number(model->graph, 1),
                                graph.ports[MCV_PORT_GRADIENT]};
    struct mcv_schedule order = mcv_schedule(model->graph, roots, roots[2] ? 3 : 2, MCV_USES_ANYTHING);
    struct mcv_interval **known;
    int result = -1;
    b->point_length = graph.point_length;
    if (mcv_model_take_failure(model, err) || !(known = mcv_pool_alloc(&b->pool, order.count, sizeof *known, err)) ||
        !(b->steps = mcv_pool_alloc(&b->pool, order.count, sizeof *b->steps, err)) ||
        !(b->box = mcv_pool_alloc(&b->pool, b->point_length, sizeof *b->box, err)))
        goto done;
    for (size_t i = 0; i < order.count; i++) {
        const struct mcv_node *node = order.nodes[i];
        if (node->op == MCV_OP_POINT)
            known[i] = b->box + node->offset;
        else if (node->uses && node->operand_count && add_step(b, known, node, err))
            goto done;
        if (node == roots[0] || (node == roots[1] && node->uses))
            b->density_steps = b->count;
    }
    for (size_t i = 0; i < b->density_steps; i++) {
        const struct mcv_node *node = b->steps[i].node;
        b->cost += MCV_MAX(node->length, node->op == MCV_OP_SLICE ? 0 : node->operands[0]->length);
    }
    if (roots[2] && !(b->gradient = intervals_of(b, known, roots[2], err)))
        goto done;
    if ((b->log_density = intervals_of(b, known, roots[0], err)) && (b->factor = intervals_of(b, known, roots[1], err)))
        result = 0;
done:
    free(order.nodes);
    return result;
}

struct mcv_bounder *mcv_bounder_new(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                    struct mcv_error *err)
{
    struct mcv_bounder *bounder = mcv_alloc(1, sizeof *bounder, err);
    if (!bounder)
        return NULL;
    int result;
#pragma omp critical(mcv_graph)
    result = build(bounder, mcv_model_of(program), routine, wants, err);
    if (result) {
        mcv_bounder_free(bounder);
        return NULL;
    }
    return bounder;
}

void mcv_bounder_free(struct mcv_bounder *bounder)
{
    if (bounder)
        mcv_pool_release(&bounder->pool);
    free(bounder);
}

size_t mcv_bounder_cost(const struct mcv_bounder *bounder)
{
    return bounder->cost + 1;
}

static void run_steps(const struct mcv_bounder *b, size_t first, size_t end)
{
    for (const struct step *step = b->steps + first; step < b->steps + end; step++)
        mcv_node_bounds(step->node, step->in, step->out);
}

/* Whether the gradient may miss a change in this step, within the box that was just run. */
static bool may_jump(const struct step *step)
{
    const struct mcv_node *node = step->node;
    if (node->op == MCV_OP_CHOOSE) {
        for (size_t i = 0; i < node->operands[0]->length; i++)
            if (mcv_interval_holds(step->in[0][i], 0) && step->in[0][i].low != step->in[0][i].high)
                return true;
        return false;
    }
    bool stepped = mcv_op_is_elementwise(node->op) && mcv_operations[node->op].traits & MCV_JUMPS;
    if (stepped || node->whole || node->op == MCV_OP_PIXEL || node->op == MCV_OP_ATAN2)
        for (size_t i = 0; i < node->length; i++)
            if (step->out[i].low != step->out[i].high)
                return true;
    return false;
}

/* Beside larger numbers than these, a slope that underflows may matter. */
static bool is_moderate(const struct mcv_interval *intervals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(intervals[i].low > -1e70 && intervals[i].high < 1e70) && intervals[i].low != intervals[i].high)
            return false;
    return true;
}

static bool find_slopes(const struct mcv_bounder *b)
{
    if (!is_moderate(b->box, b->point_length))
        return false;
    for (size_t i = 0; i < b->density_steps; i++)
        if (may_jump(&b->steps[i]) || !is_moderate(b->steps[i].out, b->steps[i].node->length))
            return false;
    run_steps(b, b->density_steps, b->count);
    for (size_t i = b->density_steps; i < b->count; i++)
        if (!is_moderate(b->steps[i].out, b->steps[i].node->length))
            return false;
    for (size_t i = 0; i < b->point_length; i++)
        if (!isfinite(b->gradient[i].high - b->gradient[i].low))
            return false;
    return true;
}

/* A bound on `sign` times the log density: its value at one point, plus the most that the slopes could add. The point
 * is Baumann's (1988), which makes that least; it is a corner where the density only rises or falls. */
static double mean_value_bound(const struct mcv_bounder *b, const struct mcv_interval *box, double sign)
{
    double rise = 0;
    for (size_t i = 0; i < b->point_length; i++) {
        struct mcv_interval slope = sign > 0 ? b->gradient[i] : mcv_interval_negate(b->gradient[i]);
        double up = fmax(slope.high, 0), down = fmax(-slope.low, 0), low = box[i].low, high = box[i].high;
        double at = down == 0 ? high : fmin(low + up / (up + down) * (high - low), high);
        rise += fmax(up * (high - at), down * (at - low));
        b->box[i] = MCV_SPAN(at, at);
    }
    run_steps(b, 0, b->density_steps);
    double value = sign > 0 ? b->log_density->high : -b->log_density->low;
    return isfinite(value) && !b->log_density->invalid ? value + rise + 1e-12 * fabs(value) : INFINITY;
}

static void tighten(struct mcv_bounder *b, const struct mcv_interval *box, struct mcv_interval *bounds)
{
    double width = bounds->high - bounds->low;
    if (bounds->invalid || !(width > 0.1) || !isfinite(width))
        return;
    /* Where no terms cancel the slopes never help, so they are then seldom tried. */
    if (b->tries > 16 * (b->gains + 4) && b->chances++ % 61)
        return;
    b->tries++;
    if (!find_slopes(b))
        return;
    /* The theorem is about the exact function, and a machine's values are rounded. */
    double margin = 1e-6 * (1 + width);
    bounds->high = fmin(bounds->high, mean_value_bound(b, box, 1) + margin);
    bounds->low = fmax(bounds->low, -mean_value_bound(b, box, -1) - margin);
    b->gains += bounds->high - bounds->low < 0.7 * width;
}

struct mcv_bounds mcv_bounder_run(struct mcv_bounder *bounder, const struct mcv_interval *box)
{
    memcpy(bounder->box, box, bounder->point_length * sizeof *box);
    run_steps(bounder, 0, bounder->density_steps);
    struct mcv_bounds bounds = {*bounder->log_density, *bounder->factor};
    if (bounder->gradient)
        tighten(bounder, box, &bounds.log_density);
    return bounds;
}
