#include "lang/formula.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

#include "lang/linear.h"
#include "lang/parser.h"

static struct mcv_node *length_of(struct mcv_graph *g, struct mcv_node *a)
{
    return mcv_number(g, (double)a->length);
}

static struct mcv_node *product_of(struct mcv_graph *g, struct mcv_node *a)
{
    return mcv_reduce(g, MCV_OP_PRODUCT, a);
}

static struct mcv_node *largest_of(struct mcv_graph *g, struct mcv_node *a)
{
    return mcv_reduce(g, MCV_OP_LARGEST, a);
}

/* Functions that are made of the operations. */
static const struct derived {
    const char *name;
    size_t arity;
    const char *formula;
    struct mcv_node *(*build)(struct mcv_graph *g, struct mcv_node *a);
} derived[] = {
    {">", 2, "b < a"},
    {">=", 2, "b <= a"},
    {"!=", 2, "!(a == b)"},
    {"||", 2, "!(!a && !b)"},
    {"sum", 1, NULL, mcv_sum},
    {"prod", 1, NULL, product_of},
    {"len", 1, NULL, length_of},
    {"cumsum", 1, NULL, mcv_cumsum},
    {"max", 1, NULL, largest_of},
    {"min", 1, "-max(-a)"},
    {"mean", 1, "sum(a) / len(a)"},
    {"sd", 1, "sqrt(sum((a - mean(a))^2) / (len(a) - 1))"},
    {"dot", 2, "sum(a * b)"},
    {"logsumexp", 1, "max(a) + log(sum(exp(a - max(max(a), -1e308))))"},
    {"softmax", 1, "exp(a - logsumexp(a))"},
    {"pow", 2, "a^b"},
    {"hypot", 2, "sqrt(a^2 + b^2)"},
    {"sign", 1, "(a > 0) - (a < 0)"},
    {"ceil", 1, "-floor(-a)"},
    {"round", 1, "sign(a) * floor(abs(a) + 0.49999999999999994)"},
    {"log2", 1, "log(a) / log(2)"},
    {"log10", 1, "log(a) / log(10)"},
    {"log1p_exp", 1, "logsumexp(a, 0)"},
    {"logit", 1, "log(a) - log1p(-a)"},
    {"inv_logit", 1, "logistic(a)"},
    {"atanh", 1, "(log1p(a) - log1p(-a)) / 2"},
    {"Phi", 1, "erfc(a * -sqrt(0.5)) / 2"},
    {"tgamma", 1, "(a < 0 && floor(a) % 2 ? -1 : 1) * exp(lgamma(a))"},
    /* log(a (a + 1) ... (a + b - 1) / a^b), by Stirling's series where the lgammas would cancel */
    {"_log_rising", 2, "_below(a, 1e7) ? lgamma(a + b) - lgamma(a) - b * log(a) : (a + b - 0.5) * log1p(b / a) - b"},
    {"lbeta", 2, "lgamma(a) + lgamma(b) - lgamma(a + b)"},
    {"lchoose", 2, "lgamma(a + 1) - lgamma(b + 1) - lgamma(a - b + 1)"},
};

static enum mcv_op find_operation(const char *name)
{
    int op = 0;
    while (op < MCV_ELEMENTWISE_COUNT &&
           (*mcv_operations[op].name != *name || strcmp(mcv_operations[op].name, name) != 0))
        op++;
    return op;
}

struct mcv_node *mcv_function(struct mcv_graph *g, const char *name, struct mcv_node **arguments, size_t count)
{
    enum mcv_op op = find_operation(name);
    size_t arity = mcv_op_is_elementwise(op) ? mcv_operations[op].arity : 0;
    if (arity && arity == count)
        return mcv_apply(g, op, arguments);
    if (count > 2 && (op == MCV_OP_MIN || op == MCV_OP_MAX || op == MCV_OP_LOGSUMEXP)) {
        struct mcv_node *result = arguments[0];
        for (size_t k = 1; k < count; k++)
            result = mcv_binary(g, op, result, arguments[k]);
        return result;
    }
    for (const struct derived *f = derived; f < derived + MCV_COUNT(derived); f++) {
        if (strcmp(f->name, name) != 0)
            continue;
        arity = f->arity;
        if (arity == count)
            return f->build ? f->build(g, arguments[0])
                            : mcv_formula(g, f->formula, arguments[0], arguments[count - 1]);
    }
    if (!arity)
        return NULL;
    return mcv_graph_fail(g, MCV_BAD_USAGE, "%s takes %zu argument%s, not %zu", name, arity, arity == 1 ? "" : "s",
                          count);
}

const char *mcv_function_name(size_t i)
{
    if (i < MCV_ELEMENTWISE_COUNT)
        return mcv_operations[i].name;
    return i - MCV_ELEMENTWISE_COUNT < MCV_COUNT(derived) ? derived[i - MCV_ELEMENTWISE_COUNT].name : NULL;
}

void mcv_suggest_function(struct mcv_suggestion *suggestion)
{
    if (strcmp(suggestion->typed, "ln") == 0 || strcmp(suggestion->typed, "gamma") == 0) {
        suggestion->best = *suggestion->typed == 'l' ? "log" : "tgamma";
        return;
    }
    const char *name;
    for (size_t i = 0; (name = mcv_function_name(i)); i++)
        if (isalpha((unsigned char)*name))
            mcv_suggest(suggestion, name);
}

static struct mcv_node *named(struct mcv_graph *g, const char *name, const struct mcv_scope *scope)
{
    if (name[1])
        return mcv_number(g, strcmp(name, "pi") == 0 ? M_PI : INFINITY);
    return *name == 'a'   ? scope->a
           : *name == 'b' ? scope->b
           : *name == 'c' ? scope->c
           : *name == 'x' ? scope->x
                          : scope->r;
}

/* For each of `uniform`, the number of the chance into whose share it falls. */
static struct mcv_node *category(struct mcv_graph *g, struct mcv_node *chances, struct mcv_node *uniform)
{
    struct mcv_node *ends = mcv_cumsum(g, chances), *number = mcv_spread(g, mcv_number(g, 1), uniform->length);
    for (size_t k = 0; k + 1 < chances->length; k++)
        number = mcv_formula(g, "a + (b < c)", number, mcv_slice(g, ends, k, 1), uniform);
    return number;
}

static struct mcv_node *evaluate(struct mcv_graph *g, const struct mcv_syntax *syntax, const struct mcv_scope *scope)
{
    if (syntax->kind == MCV_SYNTAX_NUMBER)
        return mcv_number(g, syntax->number);
    if (syntax->kind == MCV_SYNTAX_NAME)
        return named(g, syntax->text, scope);
    struct mcv_node *arguments[3] = {0};
    size_t count = 0;
    for (const struct mcv_syntax *argument = syntax->first; argument; argument = argument->next)
        arguments[count++] = evaluate(g, argument, scope);
    if (count == 2 && *syntax->text == '[')
        return mcv_gather(g, arguments[0], arguments[1]);
    if (count == 2 && strcmp(syntax->text, "_category") == 0)
        return category(g, arguments[0], arguments[1]);
    bool uniform = strcmp(syntax->text, "_uniform") == 0;
    enum mcv_op op = count ? find_operation(syntax->text) : uniform ? MCV_OP_UNIFORM : MCV_OP_NORMAL;
    if (mcv_op_is_random(op))
        return mcv_node_make(g, &(struct mcv_node){op, MCV_USES_NOISE, scope->draws, scope->serial, NULL, count,
                                                   arguments, .range = uniform ? MCV_UNIT : MCV_ANYTHING});
    struct mcv_node *result = mcv_function(g, syntax->text, arguments, count);
    assert(result);
    return result;
}

struct mcv_parsed_formula {
    const char *text;
    const struct mcv_syntax *syntax;
    struct mcv_parsed_formula *next;
};

struct mcv_node *mcv_formula_in(struct mcv_graph *g, const char *text, const struct mcv_scope *scope)
{
    struct mcv_parsed_formula *parsed = g->formulas;
    while (parsed && parsed->text != text)
        parsed = parsed->next;
    if (!parsed && (parsed = mcv_graph_alloc(g, 1, sizeof *parsed))) {
        *parsed = (struct mcv_parsed_formula){text, mcv_parse_formula(&(struct mcv_parser){&g->pool, &g->err}, text),
                                              g->formulas};
        g->formulas = parsed;
    }
    return !parsed || mcv_graph_failed(g) ? &g->broken : evaluate(g, parsed->syntax, scope);
}
