#include "lang/draw.h"

#include "lang/linear.h"
#include "lang/schedule.h"
#include "lang/space.h"
#include "lang/variable.h"

struct mcv_law mcv_law_substituted(struct mcv_graph *g, const struct mcv_law *law)
{
    struct mcv_law result = *law;
    mcv_substitute(g, result.parameters, result.count);
    return result;
}

uint64_t mcv_draw_serial(const struct mcv_variable *v)
{
    return v->node->offset;
}

static struct mcv_node *uniform_or_noise(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *uniform)
{
    return uniform ? uniform : mcv_formula(g, "_uniform()", .draws = v->unknown->length, .serial = mcv_draw_serial(v));
}

/* `log_drawn` is the log density of what was drawn from. */
static struct mcv_draw weigh(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *value,
                             struct mcv_node *log_drawn)
{
    v->node->replacement = value;
    return (struct mcv_draw){value, mcv_formula(g, "a - b", mcv_substituted(g, v->log_prior), log_drawn), true};
}

static struct mcv_node *draw_law(struct mcv_graph *g, const struct mcv_variable *v, const struct mcv_law *law,
                                 struct mcv_node *uniform)
{
    if (uniform && law->distribution->quantile)
        return mcv_law_quantile(g, law, uniform, mcv_formula(g, "1 - a", uniform));
    struct mcv_node *value = mcv_law_draw(g, law, v->unknown->length, mcv_draw_serial(v));
    if (law->distribution->traits & MCV_CIRCULAR && !mcv_is_open_end(v->low))
        value = mcv_formula(g, "b + (a - b) % (2 * pi)", value, mcv_substituted(g, v->low));
    return value;
}

struct mcv_draw mcv_draw_proposal(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *uniform)
{
    struct mcv_law law = mcv_law_substituted(g, &v->proposal);
    struct mcv_node *value = draw_law(g, v, &law, uniform);
    return weigh(g, v, value, mcv_sum_terms(g, mcv_law_log_density_within(g, &law, value)));
}

static struct mcv_draw draw_flat(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *uniform)
{
    size_t length = v->unknown->length;
    g->at = v->statement->target->at;
    if (mcv_is_open_end(v->low) || mcv_is_open_end(v->high))
        mcv_graph_fail(g, MCV_BAD_USAGE, "%s cannot be drawn: give it a prior, or a finite range", v->unknown->name);
    uniform = uniform_or_noise(g, v, uniform);
    if (v->unknown->constraint == MCV_SIMPLEX)
        return weigh(g, v, mcv_formula(g, "log(a) / sum(log(a))", uniform), mcv_formula(g, "lgamma(len(a))", uniform));
    struct mcv_node *low = mcv_substituted(g, v->low), *high = mcv_substituted(g, v->high);
    struct mcv_node *width = mcv_formula(g, "b - a + c", low, high, mcv_number(g, v->unknown->integer));
    struct mcv_node *value =
        mcv_formula(g, v->unknown->integer ? "floor(a + b * c)" : "a + b * c", low, width, uniform);
    return weigh(g, v, value, mcv_formula(g, "-sum(log(a))", mcv_spread(g, width, length)));
}

static struct mcv_node *draw_cut(struct mcv_graph *g, const struct mcv_variable *v, const struct mcv_law *law,
                                 struct mcv_node *uniform)
{
    struct mcv_node *low = mcv_substituted(g, v->low), *high = mcv_substituted(g, v->high);
    struct mcv_node *mass = mcv_substituted(g, v->prior_mass);
    struct mcv_node *before = mcv_binary(g, MCV_OP_SUB, low, mcv_number(g, v->unknown->integer));
    struct mcv_node *chance = mcv_formula(g, "a + b * c", mcv_law_chance(g, law, before, false), uniform, mass);
    struct mcv_node *rest = mcv_formula(g, "a + (1 - b) * c", mcv_law_chance(g, law, high, true), uniform, mass);
    return mcv_formula(g, "min(max(a, b), c)", mcv_law_quantile(g, law, chance, rest), low, high);
}

struct mcv_draw mcv_draw_prior(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *uniform)
{
    const struct mcv_distribution *d = v->prior.distribution;
    if (!d || v->unknown->integer != !!(d->traits & MCV_DISCRETE) ||
        (v->unknown->constraint == MCV_SIMPLEX && !(d->traits & MCV_ON_SIMPLEX)))
        return draw_flat(g, v, uniform);
    struct mcv_law law = mcv_law_substituted(g, &v->prior);
    bool inverts = v->cut && d->quantile;
    struct mcv_node *value =
        inverts ? draw_cut(g, v, &law, uniform_or_noise(g, v, uniform)) : draw_law(g, v, &law, uniform);
    struct mcv_draw draw = {value, mcv_number(g, 0), v->cut && !inverts};
    size_t length = v->unknown->length;
    v->node->replacement = value;
    if (draw.may_miss)
        draw.log_weight = mcv_formula(g, "-sum(log(a))", mcv_spread(g, mcv_substituted(g, v->prior_mass), length));
    if (v->unknown->constraint == MCV_ORDERED) {
        draw.may_miss = true;
        if (mcv_law_length(g, &law) == 1)
            draw.log_weight = mcv_formula(g, "a + lgamma(len(b) + 1)", draw.log_weight, value);
    }
    return draw;
}
