#include "lang/routine.h"

#include <stdlib.h>

#include "lang/draw.h"
#include "lang/gradient.h"
#include "lang/linear.h"
#include "lang/logsplit.h"
#include "lang/mixture.h"
#include "lang/schedule.h"
#include "lang/space.h"

/* A routine gives each unknown a replacement, and then reads the model's formulas through those. */
struct builder {
    const struct mcv_model *model;
    struct mcv_graph *g;
    size_t count; /* of unknowns */
    unsigned wants;
    struct mcv_node *log_extra; /* priors, Jacobians and proposal ratios */
    struct mcv_node *inside;    /* where it is 0, so is the density, whatever else the formulas give */
    struct mcv_node **scratch;  /* one for each unknown */
    struct mcv_routine_graph result;
};

static void add(struct builder *b, struct mcv_node *log_term)
{
    b->log_extra = mcv_binary(b->g, MCV_OP_ADD, b->log_extra, log_term);
}

static void demand_range(struct builder *b, const struct mcv_variable *v, struct mcv_node *value)
{
    b->inside = mcv_binary(b->g, MCV_OP_AND, b->inside, mcv_value_in_range(b->g, v, value));
}

static struct mcv_node *point(struct builder *b, size_t first, size_t length, struct mcv_interval range, bool whole)
{
    b->result.point_length = MCV_MAX(b->result.point_length, first + length);
    return mcv_node_make(
        b->g, &(struct mcv_node){MCV_OP_POINT, MCV_USES_UNKNOWN, length, first, .range = range, .whole = whole});
}

/* The values at `first` in the point. */
static struct mcv_node *values_at(struct builder *b, const struct mcv_variable *v, size_t first)
{
    return point(b, first + v->unknown->first, v->unknown->length, MCV_ANYTHING, v->unknown->integer);
}

static void replace_by_point(struct builder *b)
{
    for (const struct mcv_variable *v = b->model->variables; v < b->model->variables + b->count; v++)
        v->node->replacement = values_at(b, v, 0);
}

static void replace_by_scratch(struct builder *b)
{
    for (size_t i = 0; i < b->count; i++)
        b->model->variables[i].node->replacement = b->scratch[i];
}

static struct mcv_node *join_scratch(struct builder *b)
{
    return b->count ? mcv_join(b->g, b->scratch, NULL, b->count, 0) : NULL;
}

static struct mcv_node *join_replacements(struct builder *b)
{
    for (size_t i = 0; i < b->count; i++)
        b->scratch[i] = b->model->variables[i].node->replacement;
    return join_scratch(b);
}

static void at_point(struct builder *b, enum mcv_routine routine)
{
    for (size_t i = 0; i < b->count; i++) {
        const struct mcv_variable *v = b->model->ordered[i];
        const struct mcv_unknown *u = v->unknown;
        struct mcv_mapped mapped = {NULL, mcv_number(b->g, 0)};
        b->g->at = v->statement->target->at;
        if (routine == MCV_AT_VALUES) {
            mapped.value = values_at(b, v, 0);
        } else if (routine != MCV_AT_BOX && routine != MCV_OVER_PROPOSAL) {
            mapped = mcv_free_to_value(b->g, v, point(b, u->free_first, u->free_length, MCV_ANYTHING, u->integer));
        } else {
            struct mcv_interval range = mcv_box_range(v, 0);
            for (size_t k = 1; k < u->free_length; k++)
                range = mcv_interval_hull(range, mcv_box_range(v, k));
            mapped = mcv_box_to_value(b->g, v, point(b, u->free_first, u->free_length, range, false));
        }
        if (routine == MCV_AT_VALUES || u->integer)
            demand_range(b, v, mapped.value);
        v->node->replacement = mapped.value;
        if (routine == MCV_AT_FREE_PLAIN || routine == MCV_OVER_PROPOSAL)
            mapped.log_jacobian = mcv_number(b->g, 0);
        add(b, mcv_binary(b->g, MCV_OP_ADD, mapped.log_jacobian, mcv_substituted(b->g, v->log_prior)));
    }
}

/* Fails unless the unknowns that a proposal reads have been drawn. */
static void check_drawn(struct mcv_graph *g, const struct mcv_variable *v)
{
    struct mcv_schedule order = mcv_schedule(g, v->proposal.parameters, v->proposal.count, MCV_USES_UNKNOWN);
    g->at = v->proposal.at;
    for (size_t i = 0; i < order.count; i++)
        if (order.nodes[i]->op == MCV_OP_PLACEHOLDER && !order.nodes[i]->replacement)
            mcv_graph_fail(g, MCV_BAD_USAGE,
                           "here draws are independent, so a proposal can read only unknowns that are "
                           "declared before its own; mhsample takes proposals that step from a point");
    free(order.nodes);
}

/* Fails if the density may be positive for an unknown in `gap`, which its proposal never reaches. */
static void check_gap(struct builder *b, const struct mcv_variable *v, struct mcv_interval gap)
{
    struct mcv_graph *g = b->g;
    if (gap.low > gap.high)
        return;
    struct mcv_node *drawn = v->node->replacement;
    v->node->replacement = mcv_placeholder(g, MCV_USES_UNKNOWN, v->unknown->length, gap, v->unknown->integer);
    struct mcv_node *density = mcv_substituted(g, mcv_formula(g, "a * exp(b)", b->model->factor, b->model->log_terms));
    v->node->replacement = drawn;
    g->at = v->proposal.at;
    if (density->range.low != 0 || density->range.high != 0)
        mcv_graph_fail(g, MCV_BAD_USAGE,
                       "this proposal never gives %s from %.6g to %.6g, where the density may be "
                       "positive: widen the proposal, or narrow the range",
                       v->unknown->name, gap.low, gap.high);
}

static void check_cover(struct builder *b, const struct mcv_variable *v)
{
    const struct mcv_node *low = mcv_law_low(b->g, &v->proposal), *high = mcv_law_high(b->g, &v->proposal);
    double step = v->unknown->integer;
    if (low->values && low->length == 1 && v->low->range.low < *low->values)
        check_gap(b, v, MCV_SPAN(v->low->range.low, fmin(*low->values - step, *low->values - 1e-300)));
    if (high->values && high->length == 1 && v->high->range.high > *high->values)
        check_gap(b, v, MCV_SPAN(fmax(*high->values + step, nextafter(*high->values, INFINITY)), v->high->range.high));
}

static void independent(struct builder *b, bool importance)
{
    struct mcv_graph *g = b->g;
    for (size_t i = 0; i < b->count; i++) {
        const struct mcv_variable *v = b->model->ordered[i];
        bool proposed = importance && v->unknown->has_proposal;
        struct mcv_node *uniform = importance ? point(b, v->unknown->first, v->unknown->length, MCV_UNIT, false) : NULL;
        if (proposed) {
            check_drawn(g, v);
            check_cover(b, v);
        }
        struct mcv_draw draw = proposed ? mcv_draw_proposal(g, v, uniform) : mcv_draw_prior(g, v, uniform);
        if (draw.may_miss)
            demand_range(b, v, draw.value);
        /* As a filter's prior, a flat density is a uniform one. */
        if (importance || v->unknown->has_prior)
            add(b, draw.log_weight);
        else if (v->unknown->constraint == MCV_ORDERED)
            add(b, mcv_formula(g, "lgamma(len(a) + 1)", draw.value));
    }
}

static struct mcv_node *log_density_under(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x)
{
    struct mcv_law now = mcv_law_substituted(g, law);
    return mcv_sum_terms(g, mcv_law_log_density(g, &now, x));
}

static struct mcv_node *draw_from(struct mcv_graph *g, const struct mcv_variable *v, const struct mcv_law *law)
{
    struct mcv_law now = mcv_law_substituted(g, law);
    return mcv_law_draw(g, &now, v->unknown->length, mcv_draw_serial(v));
}

/* Returns the draw, and takes its density off the weight. */
static struct mcv_node *propose(struct builder *b, const struct mcv_variable *v)
{
    struct mcv_node *drawn = draw_from(b->g, v, &v->proposal);
    add(b, mcv_unary(b->g, MCV_OP_NEG, log_density_under(b->g, &v->proposal, drawn)));
    return drawn;
}

static void over_proposal(struct builder *b)
{
    at_point(b, MCV_OVER_PROPOSAL);
    for (const struct mcv_variable *v = b->model->variables; v < b->model->variables + b->count; v++)
        add(b, mcv_unary(b->g, MCV_OP_NEG, log_density_under(b->g, &v->proposal, v->node->replacement)));
}

static void hastings(struct builder *b)
{
    const struct mcv_variable *variables = b->model->variables;
    replace_by_point(b);
    for (size_t i = 0; i < b->count; i++)
        b->scratch[i] = variables[i].unknown->has_proposal ? propose(b, &variables[i]) : variables[i].node->replacement;
    replace_by_scratch(b);
    for (size_t i = 0; i < b->count; i++) {
        const struct mcv_variable *v = b->model->ordered[i];
        demand_range(b, v, v->node->replacement);
        if (v->unknown->has_proposal)
            add(b, log_density_under(b->g, &v->proposal, values_at(b, v, 0)));
    }
}

static struct mcv_node *state_after(struct builder *b, const struct mcv_variable *v, enum mcv_routine routine)
{
    struct mcv_graph *g = b->g;
    if (v->next_value)
        return mcv_spread(g, mcv_substituted(g, v->next_value), v->unknown->length);
    if (!v->next.distribution)
        return v->node->replacement;
    if (routine != MCV_STEP || !v->unknown->has_proposal)
        return draw_from(g, v, &v->next);
    struct mcv_node *drawn = propose(b, v), *log_next = log_density_under(g, &v->next, drawn);
    b->inside = mcv_formula(g, "a && b > -inf", b->inside, log_next);
    add(b, log_next);
    return drawn;
}

static void step(struct builder *b, enum mcv_routine routine)
{
    replace_by_point(b);
    b->result.shown = join_replacements(b);
    for (size_t i = 0; i < b->count; i++)
        b->scratch[i] = state_after(b, &b->model->variables[i], routine);
    replace_by_scratch(b);
}

static struct mcv_node *one_term(struct builder *b, struct mcv_node *log_density)
{
    size_t free_count = b->model->program.free_count;
    struct mcv_node *terms = mcv_mixture_terms(b->g, log_density, free_count);
    b->result.term_count = terms ? terms->length : 0;
    struct mcv_node *number = point(b, free_count, 1, MCV_SPAN(1, MCV_MAX(b->result.term_count, 1)), true);
    return terms ? mcv_gather(b->g, terms, number) : mcv_number(b->g, 0);
}

static void finish_density(struct builder *b, enum mcv_routine routine)
{
    struct mcv_graph *g = b->g;
    const struct mcv_model *model = b->model;
    struct mcv_split density = {mcv_number(g, 1), mcv_number(g, 0)};
    if (routine != MCV_PROPOSE) {
        density = mcv_split(g, model->factor);
        g->at = model->factor_at;
        if (!(b->wants & MCV_WANT_FACTOR) && density.factor->range.low < 0)
            density.factor =
                mcv_require(g, density.factor, mcv_formula(g, "a >= 0", density.factor), "the density is negative");
        density.log = mcv_substituted(g, mcv_binary(g, MCV_OP_ADD, density.log, model->log_terms));
        density.factor = mcv_substituted(g, density.factor);
    }
    struct mcv_node *log = mcv_binary(g, MCV_OP_ADD, density.log, b->log_extra), *factor = density.factor;
    /* A factor of zero settles the matter, so that it can guard the rest. */
    if (log->range.invalid && mcv_interval_holds(factor->range, 0))
        b->inside = mcv_binary(g, MCV_OP_AND, b->inside, factor);
    struct mcv_node *log_size = mcv_formula(g, "a ? b + log(abs(c)) : -inf", b->inside, log, factor);
    if (routine == MCV_AT_TERM)
        log_size = one_term(b, log_size);
    if (b->wants & MCV_WANT_FACTOR) {
        b->result.ports[MCV_PORT_FACTOR] = mcv_formula(g, "a ? b : 0", b->inside, factor);
        b->result.ports[MCV_PORT_LOG_DENSITY] = mcv_formula(g, "a ? b : -inf", b->inside, log);
    } else {
        b->result.ports[MCV_PORT_LOG_DENSITY] = log_size;
    }
    if (b->wants & MCV_WANT_GRADIENT)
        b->result.ports[MCV_PORT_GRADIENT] = mcv_gradient(g, log_size, b->result.point_length);
}

static void replace_unknowns(struct builder *b, enum mcv_routine routine)
{
    switch (routine) {
    case MCV_AT_VALUES:
    case MCV_AT_FREE:
    case MCV_AT_FREE_PLAIN:
    case MCV_AT_TERM:
    case MCV_AT_BOX:
        at_point(b, routine);
        break;
    case MCV_TO_FREE:
        replace_by_point(b);
        break;
    case MCV_OVER_PROPOSAL:
        over_proposal(b);
        break;
    case MCV_PROPOSE:
        hastings(b);
        break;
    case MCV_IMPORTANCE:
    case MCV_FIRST:
        independent(b, routine == MCV_IMPORTANCE);
        break;
    default:
        step(b, routine);
    }
}

struct mcv_routine_graph mcv_routine_build(const struct mcv_model *model, enum mcv_routine routine, unsigned wants)
{
    struct mcv_graph *g = model->graph;
    struct builder b = {model, g, model->program.unknown_count, wants, mcv_number(g, 0), mcv_number(g, 1)};
    b.scratch = mcv_graph_alloc(g, b.count, sizeof *b.scratch);
    if (!b.scratch)
        return b.result;
    for (size_t i = 0; i < b.count; i++)
        model->variables[i].node->replacement = NULL;
    replace_unknowns(&b, routine);
    if (mcv_graph_failed(g))
        return b.result;
    struct mcv_node *values = join_replacements(&b);
    if (!b.result.shown)
        b.result.shown = values;
    if (routine == MCV_TO_FREE) {
        for (size_t i = 0; i < b.count; i++)
            b.scratch[i] = mcv_value_to_free(g, &model->variables[i], b.scratch[i]);
        values = join_scratch(&b);
    }
    if (wants & MCV_WANT_VALUES)
        b.result.ports[MCV_PORT_VALUES] = values;
    if (wants & MCV_WANT_OUTS && model->outs)
        b.result.ports[MCV_PORT_OUTS] = mcv_substituted(g, model->outs);
    if (wants & (MCV_WANT_DENSITY | MCV_WANT_FACTOR | MCV_WANT_GRADIENT))
        finish_density(&b, routine);
    return b.result;
}
