#include "lang/distribution.h"

#include <string.h>

const struct mcv_distribution *mcv_distribution_find(const char *name, size_t length)
{
    for (const struct mcv_distribution *d = mcv_distributions; d->name; d++)
        if (strncmp(d->name, name, length) == 0 && !d->name[length])
            return d;
    return NULL;
}

static struct mcv_node *guard(struct mcv_graph *g, const struct mcv_law *law, size_t k)
{
    static const struct {
        const char *test, *words;
    } domains[] = {
        [MCV_POSITIVE] = {"a > 0", "be positive"},
        [MCV_NONNEGATIVE] = {"a >= 0", "not be negative"},
        [MCV_CHANCE] = {"a >= 0 && a <= 1", "be from 0 to 1"},
        [MCV_WHOLE_COUNT] = {"a >= 0 && a == floor(a)", "be a whole number, not negative"},
        [MCV_CHANCES] = {"a >= 0 && abs(sum(a) - 1) < 1e-6", "not be negative, and must sum to 1"},
        [MCV_ABOVE_FIRST] = {"a >= b", "not be below its lower end"},
    };
    struct mcv_node *value = law->parameters[k];
    enum mcv_domain domain = law->distribution->parameters[k].domain;
    if (domain == MCV_REAL)
        return value;
    /* What depends on unknowns may reach 0 by underflow, which is no fault of the program. Nor is a
     * step of no width between two rows that have the same time. */
    bool may_vanish = value->uses & (g->in_next ? MCV_USES_UNKNOWN | MCV_USES_ROW : MCV_USES_UNKNOWN);
    enum mcv_domain tested = domain == MCV_POSITIVE && may_vanish ? MCV_NONNEGATIVE : domain;
    struct mcv_node *test = mcv_formula(g, domains[tested].test, value, law->parameters[0]);
    if (mcv_node_is(test, 1))
        return value;
    return mcv_require(g, value, test,
                       mcv_graph_format(g, "the %s of %s must %s", law->distribution->parameters[k].name,
                                        law->distribution->name, domains[domain].words));
}

struct mcv_law mcv_law_make(struct mcv_graph *g, const struct mcv_distribution *distribution,
                            struct mcv_node **parameters, size_t count)
{
    struct mcv_law law = {distribution, {&g->broken, &g->broken, &g->broken}, .at = g->at};
    const char *names = "";
    while (law.count < 3 && distribution->parameters[law.count].name)
        law.count++;
    if (count != law.count) {
        for (size_t k = 0; k < law.count; k++)
            names = mcv_graph_format(g, "%s%s%s", names, k ? ", " : "", distribution->parameters[k].name);
        mcv_graph_fail(g, MCV_BAD_USAGE, "%s has %zu parameter%s (%s), not %zu", distribution->name, law.count,
                       law.count == 1 ? "" : "s", names, count);
        return law;
    }
    for (size_t k = 0; k < count; k++) {
        law.parameters[k] = parameters[k];
        law.parameters[k] = guard(g, &law, k);
    }
    return law;
}

size_t mcv_law_length(struct mcv_graph *g, const struct mcv_law *law)
{
    unsigned traits = law->distribution->traits;
    return traits & MCV_VECTOR_PARAMETER && !(traits & MCV_ON_SIMPLEX)
               ? 1
               : mcv_common_length(g, law->parameters, law->count);
}

static struct mcv_node *evaluate(struct mcv_graph *g, const struct mcv_law *law, const char *text,
                                 struct mcv_scope scope)
{
    scope.a = law->parameters[0];
    scope.b = law->parameters[1];
    scope.c = law->parameters[2];
    g->at = law->at;
    return mcv_formula_in(g, text, &scope);
}

struct mcv_node *mcv_law_low(struct mcv_graph *g, const struct mcv_law *law)
{
    const char *low = law->distribution->low;
    return low ? evaluate(g, law, low, (struct mcv_scope){0}) : mcv_number(g, -INFINITY);
}

struct mcv_node *mcv_law_high(struct mcv_graph *g, const struct mcv_law *law)
{
    const char *high = law->distribution->high;
    return high ? evaluate(g, law, high, (struct mcv_scope){0}) : mcv_number(g, INFINITY);
}

struct mcv_node *mcv_law_supports(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x)
{
    const struct mcv_distribution *d = law->distribution;
    struct mcv_node *possible = mcv_number(g, 1);
    if (d->low)
        possible = mcv_formula(g, "a >= b", x, mcv_law_low(g, law));
    if (d->high)
        possible = mcv_formula(g, "a && b <= c", possible, x, mcv_law_high(g, law));
    if (d->traits & MCV_DISCRETE && !x->whole)
        possible = mcv_formula(g, "a && b == floor(b)", possible, x);
    if (d->traits & MCV_ON_SIMPLEX)
        possible = mcv_formula(g, "min(a) && abs(sum(b) - 1) < 1e-6", possible, x);
    return possible;
}

struct mcv_node *mcv_law_log_density_within(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x)
{
    bool on_simplex = law->distribution->traits & MCV_ON_SIMPLEX;
    g->at = law->at;
    if (on_simplex && x->length != mcv_law_length(g, law))
        return mcv_graph_fail(g, MCV_BAD_USAGE, "%s needs a weight for each of the %zu elements",
                              law->distribution->name, x->length);
    struct mcv_node *density = evaluate(g, law, law->distribution->log_density, (struct mcv_scope){.x = x});
    return on_simplex ? density : mcv_spread(g, density, mcv_common_length(g, (struct mcv_node *[]){density, x}, 2));
}

struct mcv_node *mcv_law_log_density(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x)
{
    return mcv_choose(g, mcv_law_supports(g, law, x), mcv_law_log_density_within(g, law, x), mcv_number(g, -INFINITY));
}

struct mcv_node *mcv_law_chance(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *x, bool above)
{
    const struct mcv_distribution *d = law->distribution;
    if (!d->cdf)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "%s has no distribution function, which _cdf and a cut prior need",
                              d->name);
    if (d->traits & MCV_DISCRETE)
        x = mcv_unary(g, MCV_OP_FLOOR, x);
    struct mcv_node *chance = evaluate(g, law, above && d->tail ? d->tail : d->cdf, (struct mcv_scope){.x = x});
    if (above && !d->tail)
        chance = mcv_formula(g, "1 - a", chance);
    struct mcv_node *before =
        d->low ? mcv_binary(g, d->traits & MCV_DISCRETE ? MCV_OP_LESS : MCV_OP_AT_MOST, x, mcv_law_low(g, law))
               : mcv_number(g, mcv_node_is(x, -INFINITY));
    struct mcv_node *after =
        d->high ? mcv_formula(g, "a >= b", x, mcv_law_high(g, law)) : mcv_number(g, mcv_node_is(x, INFINITY));
    return mcv_choose(g, before, mcv_number(g, above), mcv_choose(g, after, mcv_number(g, !above), chance));
}

struct mcv_node *mcv_law_quantile(struct mcv_graph *g, const struct mcv_law *law, struct mcv_node *chance,
                                  struct mcv_node *rest)
{
    return evaluate(g, law, law->distribution->quantile, (struct mcv_scope){.x = chance, .r = rest});
}

struct mcv_node *mcv_law_draw(struct mcv_graph *g, const struct mcv_law *law, size_t length, uint64_t serial)
{
    struct mcv_scope scope = {.draws = length, .serial = serial};
    size_t own = mcv_law_length(g, law);
    g->at = law->at;
    if (own > 1 && own != length)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "this gives %zu values where %zu are needed", own, length);
    if (law->distribution->draw)
        return evaluate(g, law, law->distribution->draw, scope);
    struct mcv_node *chance = evaluate(g, law, "_uniform()", scope);
    return mcv_law_quantile(g, law, chance, mcv_formula(g, "1 - a", chance));
}
