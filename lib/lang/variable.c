#include "lang/variable.h"

#include <string.h>

#include "lang/data.h"
#include "lang/expression.h"
#include "lang/linear.h"

enum { MAX_SUMMED_RANGE = 1000000 };

struct mcv_node *mcv_refuse_noise(struct mcv_graph *g, struct mcv_node *node)
{
    if (node->uses & MCV_USES_NOISE)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "this reads an _rng function, which only `out` and `next` may do");
    return node;
}

static size_t declared_length(struct mcv_model *model, struct mcv_variable *v)
{
    if (!v->statement->size)
        return 1;
    struct mcv_value value = mcv_evaluate(model, v->statement->size);
    const struct mcv_node *size = mcv_data_numbers(model, value, false);
    if (!size->values || size->length > 1 || !size->whole ||
        !(*size->values >= 1 && *size->values <= MCV_MAX_UNKNOWNS)) {
        mcv_graph_fail(model->graph, MCV_BAD_USAGE, "a size is a constant whole number from 1 to %d", MCV_MAX_UNKNOWNS);
        return 1;
    }
    v->labels = value.labels;
    return (size_t)*size->values;
}

void mcv_variable_check_length(struct mcv_graph *g, const struct mcv_variable *v, size_t length)
{
    if (length > 1 && length != v->unknown->length)
        mcv_graph_fail(g, MCV_BAD_USAGE, "this has %zu elements, but %s has %zu", length, v->unknown->name,
                       v->unknown->length);
}

static struct mcv_node *range_end(struct mcv_model *model, const struct mcv_variable *v,
                                  const struct mcv_syntax *syntax, double otherwise)
{
    struct mcv_graph *g = model->graph;
    if (!syntax)
        return mcv_number(g, otherwise);
    struct mcv_node *end = mcv_refuse_noise(g, mcv_evaluate_numbers(model, syntax));
    mcv_variable_check_length(g, v, end->length);
    if (end->values && end->range.invalid)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "this end of the range is not a number");
    if (end->values && v->statement->integer && !end->whole)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "the ends of .. must be whole numbers");
    if (end->values && end->range.low != end->range.high && !isfinite(end->range.high - end->range.low))
        return mcv_graph_fail(g, MCV_BAD_USAGE, "this end must be infinite for all elements or for none");
    return end;
}

static void check_order(struct mcv_graph *g, struct mcv_variable *v, const char *fault)
{
    const char *between = v->unknown->integer ? ".." : ":";
    if (!v->low->values || !v->high->values) {
        if (!mcv_is_open_end(v->low) && !mcv_is_open_end(v->high))
            v->high = mcv_require(g, v->high, mcv_formula(g, "a <= b", v->low, v->high),
                                  mcv_graph_format(g, "the range of %s is reversed", v->unknown->name));
        return;
    }
    for (size_t i = 0; i < MCV_MAX(v->low->length, v->high->length) && !mcv_graph_failed(g); i++) {
        double low = mcv_node_value(v->low, i), high = mcv_node_value(v->high, i);
        if (low > high || (low == high && (!v->unknown->integer || isinf(low))))
            mcv_graph_fail(g, MCV_BAD_USAGE, "the range %.15g%s%.15g of %s %s", low, between, high, v->unknown->name,
                           fault        ? fault
                           : low > high ? "is reversed"
                                        : "is empty");
    }
}

static void read_range(struct mcv_model *model, struct mcv_variable *v)
{
    const struct mcv_statement *s = v->statement;
    bool simplex = v->unknown->constraint == MCV_SIMPLEX;
    v->low = range_end(model, v, s->low, simplex ? 0 : -INFINITY);
    v->high = range_end(model, v, s->high, simplex ? 1 : INFINITY);
    model->graph->at = s->low ? s->low->at : s->at;
    check_order(model->graph, v, NULL);
}

static void read_circular_prior(struct mcv_graph *g, struct mcv_variable *v)
{
    if (mcv_is_open_end(v->low) && mcv_is_open_end(v->high)) {
        v->low = mcv_formula(g, "a - pi", v->prior.parameters[0]);
        v->high = mcv_formula(g, "a + pi", v->prior.parameters[0]);
    } else if (!mcv_node_is(mcv_formula(g, "abs(b - a - 2 * pi) < 1e-4", v->low, v->high), 1)) {
        mcv_graph_fail(g, MCV_BAD_USAGE, "with this prior the range must be one whole turn, such as 0:2*pi");
    }
}

/* Narrows the range to the prior's support. */
static void read_prior(struct mcv_model *model, struct mcv_variable *v)
{
    struct mcv_graph *g = model->graph;
    struct mcv_unknown *unknown = v->unknown;
    v->prior = mcv_evaluate_law(model, v->statement->distribution);
    unknown->has_prior = true;
    unsigned traits = v->prior.distribution->traits;
    for (size_t k = 0; k < v->prior.count; k++)
        mcv_refuse_noise(g, v->prior.parameters[k]);
    mcv_variable_check_length(g, v, mcv_law_length(g, &v->prior));
    if (traits & MCV_ON_SIMPLEX) {
        if (v->statement->low || unknown->constraint == MCV_ORDERED)
            mcv_graph_fail(g, MCV_BAD_USAGE, "this prior is for a simplex");
        unknown->constraint = MCV_SIMPLEX;
    }
    if (traits & MCV_CIRCULAR) {
        read_circular_prior(g, v);
        return;
    }
    struct mcv_node *low = mcv_law_low(g, &v->prior), *high = mcv_law_high(g, &v->prior);
    if (traits & MCV_DISCRETE) {
        unknown->integer = true;
        v->low = mcv_formula(g, "ceil(a)", v->low);
        v->high = mcv_formula(g, "floor(a)", v->high);
    }
    v->low = mcv_is_open_end(v->low) ? low : mcv_binary(g, MCV_OP_MAX, v->low, low);
    v->high = mcv_is_open_end(v->high) ? high : mcv_binary(g, MCV_OP_MIN, v->high, high);
    v->cut = unknown->constraint != MCV_SIMPLEX &&
             ((v->low != low && !mcv_node_is(mcv_formula(g, "a == b", v->low, low), 1)) ||
              (v->high != high && !mcv_node_is(mcv_formula(g, "a == b", v->high, high), 1)));
    if (v->low->values && v->high->values)
        check_order(g, v, "is all that its range and its prior have in common, and is empty");
}

/* Of a continuous prior on whole numbers. */
static struct mcv_node *summed_mass(struct mcv_graph *g, const struct mcv_variable *v)
{
    double first = ceil(v->low->range.low), count = floor(v->high->range.high) - first + 1;
    if (!v->low->values || !v->high->values || v->low->length * v->high->length * mcv_law_length(g, &v->prior) > 1 ||
        !(count >= 1 && count <= MAX_SUMMED_RANGE))
        return mcv_graph_fail(g, MCV_BAD_USAGE,
                              "a continuous prior on whole numbers needs one constant range of "
                              "at most %d of them",
                              MAX_SUMMED_RANGE);
    struct mcv_node *counting = mcv_cumsum(g, mcv_spread(g, mcv_number(g, 1), (size_t)count));
    struct mcv_node *points = mcv_binary(g, MCV_OP_ADD, counting, mcv_number(g, first - 1));
    return mcv_formula(g, "sum(exp(a))", mcv_law_log_density_within(g, &v->prior, points));
}

static struct mcv_node *prior_mass(struct mcv_graph *g, struct mcv_variable *v)
{
    if (v->unknown->integer && !(v->prior.distribution->traits & MCV_DISCRETE))
        return summed_mass(g, v);
    if (!v->cut)
        return mcv_number(g, 1);
    struct mcv_node *before = mcv_binary(g, MCV_OP_SUB, v->low, mcv_number(g, v->unknown->integer));
    struct mcv_node *below = mcv_law_chance(g, &v->prior, before, false);
    /* Of the two ways, the one that does not subtract numbers near 1. */
    struct mcv_node *upward = mcv_formula(g, "a - b", mcv_law_chance(g, &v->prior, v->high, false), below);
    struct mcv_node *downward = mcv_formula(g, "a - b", mcv_law_chance(g, &v->prior, before, true),
                                            mcv_law_chance(g, &v->prior, v->high, true));
    struct mcv_node *mass = mcv_formula(g, "max(0, _below(a, 0.5) ? b : c)", below, upward, downward);
    if (mass->values && mass->range.low == 0)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "this prior has no mass in the range of %s", v->unknown->name);
    return mass;
}

static void weigh_prior(struct mcv_graph *g, struct mcv_variable *v)
{
    size_t length = v->unknown->length;
    v->prior_mass = prior_mass(g, v);
    struct mcv_node *terms = mcv_sum_terms(g, mcv_law_log_density_within(g, &v->prior, v->node));
    v->log_prior = mcv_formula(g, "a - sum(log(max(b, 1e-300)))", terms, mcv_spread(g, v->prior_mass, length));
    /* Of equal priors, one ordering in n! is in range. */
    if (v->unknown->constraint == MCV_ORDERED && mcv_law_length(g, &v->prior) == 1)
        v->log_prior = mcv_formula(g, "a + lgamma(b + 1)", v->log_prior, mcv_number(g, (double)length));
}

struct mcv_value mcv_variable_declare(struct mcv_model *model, struct mcv_variable *v)
{
    struct mcv_graph *g = model->graph;
    const struct mcv_statement *s = v->statement;
    struct mcv_unknown *unknown = v->unknown;
    *unknown = (struct mcv_unknown){s->target->text, .integer = s->integer};
    unknown->length = declared_length(model, v);
    if (s->shape)
        unknown->constraint = strcmp(s->shape->text, "simplex") == 0 ? MCV_SIMPLEX : MCV_ORDERED;
    read_range(model, v);
    if (s->distribution)
        read_prior(model, v);
    g->at = s->target->at;
    if (unknown->constraint && (unknown->length < 2 || unknown->integer || v->low->length > 1 || v->high->length > 1))
        mcv_graph_fail(g, MCV_BAD_USAGE,
                       "an ordered or simplex unknown is a vector of reals with one range, as in "
                       "var p[3] in simplex");
    unknown->free_length = unknown->length - (unknown->constraint == MCV_SIMPLEX);

    /* A filter's state may leave the range of its prior. */
    struct mcv_interval range = model->filtering ? MCV_ANYTHING : MCV_SPAN(v->low->range.low, v->high->range.high);
    v->node = mcv_placeholder(g, MCV_USES_UNKNOWN, unknown->length, range, unknown->integer);
    v->log_prior = mcv_number(g, 0);
    if (s->distribution)
        weigh_prior(g, v);
    model->ordered[model->ordered_count++] = v;
    return (struct mcv_value){v->node, .labels = v->labels};
}
