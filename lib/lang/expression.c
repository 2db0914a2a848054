#include "lang/expression.h"

#include <string.h>

#include "image/image.h"
#include "lang/data.h"
#include "lang/labels.h"
#include "lang/lexer.h"
#include "lang/logsplit.h"
#include "lang/picture.h"
#include "lang/scan.h"
#include "lang/variable.h"

static struct mcv_value of(struct mcv_node *node)
{
    return (struct mcv_value){node};
}

static bool is(const struct mcv_syntax *syntax, const char *text)
{
    return strcmp(syntax->text, text) == 0;
}

static struct mcv_node *fail_unknown(struct mcv_graph *g, const char *what, const struct mcv_suggestion *near,
                                     const char *otherwise)
{
    if (near->best)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "unknown %s '%s'; did you mean '%s'?", what, near->typed, near->best);
    return mcv_graph_fail(g, MCV_BAD_USAGE, "unknown %s '%s'%s", what, near->typed, otherwise);
}

static struct mcv_node *fail_name(struct mcv_model *model, const char *name)
{
    struct mcv_suggestion near = {name};
    const char *columns = "";
    /* Any short name is close to any other. */
    for (size_t i = 0; strlen(name) > 1 && i < model->names.count; i++)
        mcv_suggest(&near, model->names.items[i]);
    for (size_t i = 0; i < model->column_count; i++) {
        if (strlen(name) > 1)
            mcv_suggest(&near, model->column_names[i]);
        if (i <= 8)
            columns = mcv_graph_format(model->graph, "%s%s%.40s", columns, i ? ", " : "; the columns are ",
                                       i < 8 ? model->column_names[i] : "...");
    }
    if (near.best && mcv_next_token(near.best).length != strlen(near.best))
        near.best = mcv_graph_format(model->graph, "`%s`", near.best);
    if (strcmp(name, "e") == 0)
        near.best = "exp(1)";
    if (!*columns)
        columns = mcv_graph_format(model->graph, ": give it a range such as %s=0:1, a value, or a table", name);
    return fail_unknown(model->graph, "name", &near, columns);
}

struct mcv_value mcv_bind(struct mcv_model *model, struct mcv_binding *binding)
{
    struct mcv_graph *g = model->graph;
    if (binding->state == MCV_BINDING)
        return of(
            mcv_graph_fail(g, MCV_BAD_USAGE, "'%s' is defined in terms of itself", binding->statement->target->text));
    if (binding->state == MCV_UNBOUND) {
        struct mcv_node *prev = model->prev;
        model->prev = NULL;
        binding->state = MCV_BINDING;
        binding->value = binding->variable ? mcv_variable_declare(model, binding->variable)
                                           : mcv_evaluate(model, binding->statement->formula);
        binding->state = MCV_BOUND;
        model->prev = prev;
    }
    return binding->value;
}

/* A column is looked up once, so that its uses share their nodes. */
static bool find_data(struct mcv_model *model, const char *name, struct mcv_value *value)
{
    struct mcv_graph *g = model->graph;
    ssize_t number = mcv_names_find(&model->data_names, name);
    if (number >= 0) {
        *value = model->data_values[number];
        return true;
    }
    if (!mcv_data_find(model, name, value))
        return false;
    if (!mcv_graph_failed(g) &&
        !MCV_RESERVE(model->data_values, model->data_capacity, model->data_names.count + 1, &g->err) &&
        (number = mcv_names_add(&model->data_names, name, &g->pool, &g->err)) >= 0)
        model->data_values[number] = *value;
    return true;
}

static struct mcv_value clock_value(struct mcv_model *model, size_t place)
{
    return of(
        mcv_node_make(model->graph, &(struct mcv_node){MCV_OP_ROW, MCV_USES_ROW, 1, place, .range = MCV_ANYTHING}));
}

static struct mcv_value row_constant(struct mcv_graph *g, const struct mcv_statement *s)
{
    if (s->formula->kind == MCV_SYNTAX_STRING)
        return (struct mcv_value){.string = s->formula->text, .cell_of = s->target->text};
    if (isnan(s->formula->number))
        return of(mcv_graph_fail(g, MCV_BAD_INPUT, "column %s: the value is missing", s->target->text));
    return (struct mcv_value){mcv_number(g, s->formula->number), .cell_of = s->target->text};
}

static struct mcv_value name(struct mcv_model *model, const struct mcv_syntax *syntax)
{
    struct mcv_value value;
    ssize_t number = mcv_names_find(&model->names, syntax->text);
    if (model->prev && !syntax->quoted && is(syntax, "prev"))
        return of(model->prev);
    if (syntax->quoted && (number < 0 || model->bindings[number].state == MCV_BINDING) &&
        find_data(model, syntax->text, &value))
        return value;
    if (number < 0 && model->has_row_constants) { /* the constants of a row are columns, which match in any case */
        number = mcv_find_column(model->names.items, model->names.count, syntax->text);
        number = number >= 0 && model->bindings[number].statement->from_row ? number : -1;
    }
    if (number >= 0) {
        const struct mcv_statement *s = model->bindings[number].statement;
        if (s->from_row)
            return row_constant(model->graph, s);
        model->bindings[number].used = true;
        return mcv_bind(model, &model->bindings[number]);
    }
    if (is(syntax, "pi") || is(syntax, "inf"))
        return of(mcv_number(model->graph, is(syntax, "pi") ? M_PI : INFINITY));
    if (model->filtering && (is(syntax, "t") || is(syntax, "dt")))
        return clock_value(model, is(syntax, "t") ? MCV_ROW_T : MCV_ROW_DT);
    return find_data(model, syntax->text, &value) ? value : of(fail_name(model, syntax->text));
}

/* The arguments of a call, an operator or a vector. */
struct arguments {
    struct mcv_value *values;
    struct mcv_node **nodes;
    size_t count;
    struct mcv_value few_values[2];
    struct mcv_node *few_nodes[2];
};

/* `first`, unless NULL, is the value of the first. False after a failure. */
static bool evaluate_arguments(struct mcv_model *model, const struct mcv_syntax *syntax, const struct mcv_value *first,
                               struct arguments *arguments)
{
    struct mcv_graph *g = model->graph;
    bool few = syntax->count <= MCV_COUNT(arguments->few_values);
    arguments->count = 0;
    arguments->values = few ? arguments->few_values : mcv_graph_alloc(g, syntax->count, sizeof *arguments->values);
    arguments->nodes = few ? arguments->few_nodes : mcv_graph_alloc(g, syntax->count, sizeof *arguments->nodes);
    if (!arguments->values || !arguments->nodes)
        return false;
    for (const struct mcv_syntax *argument = syntax->first; argument; argument = argument->next)
        arguments->values[arguments->count++] =
            first && argument == syntax->first ? *first : mcv_evaluate(model, argument);
    g->at = syntax->at;
    return !mcv_graph_failed(g);
}

static void make_numbers(struct mcv_model *model, const struct mcv_syntax *syntax, struct arguments *arguments)
{
    size_t k = 0;
    for (const struct mcv_syntax *argument = syntax->first; argument; argument = argument->next, k++) {
        model->graph->at = argument->at;
        arguments->nodes[k] = mcv_data_numbers(model, arguments->values[k], false);
    }
    model->graph->at = syntax->at;
}

struct mcv_law mcv_evaluate_law(struct mcv_model *model, const struct mcv_syntax *call)
{
    struct arguments arguments = {0};
    const struct mcv_distribution *distribution = mcv_distribution_find(call->text, strlen(call->text));
    model->graph->at = call->at;
    if (!distribution) {
        struct mcv_suggestion near = {call->text};
        for (distribution = mcv_distributions; distribution->name; distribution++)
            mcv_suggest(&near, distribution->name);
        fail_unknown(model->graph, "distribution", &near, "; mcvision-programs(5) lists them");
        distribution = mcv_distributions;
    }
    if (evaluate_arguments(model, call, NULL, &arguments))
        make_numbers(model, call, &arguments);
    else
        arguments.count = 0;
    return mcv_law_make(model->graph, distribution, arguments.nodes, arguments.count);
}

static const char *const law_suffixes[] = {"_pdf", "_logpdf", "_cdf", "_rng"};

/* NAME_pdf and its like; NULL if it is none of them. */
static struct mcv_node *law_function(struct mcv_graph *g, const char *name, const struct arguments *arguments)
{
    enum { PDF, LOGPDF, CDF, RNG };
    const char *suffix = strrchr(name, '_');
    const struct mcv_distribution *distribution = suffix ? mcv_distribution_find(name, suffix - name) : NULL;
    size_t kind = 0;
    while (distribution && kind <= RNG && strcmp(suffix, law_suffixes[kind]) != 0)
        kind++;
    if (!distribution || kind > RNG)
        return NULL;
    size_t first = kind != RNG && arguments->count;
    struct mcv_law law = mcv_law_make(g, distribution, arguments->nodes + first, arguments->count - first);
    if (mcv_graph_failed(g))
        return &g->broken;
    if (kind == RNG)
        return mcv_law_draw(g, &law, mcv_law_length(g, &law), ++g->serial);
    if (kind == CDF)
        return mcv_law_chance(g, &law, arguments->nodes[0], false);
    struct mcv_node *log_density = mcv_law_log_density(g, &law, arguments->nodes[0]);
    return kind == PDF ? mcv_unary(g, MCV_OP_EXP, log_density) : log_density;
}

static struct mcv_node *fail_function(struct mcv_graph *g, const char *name)
{
    struct mcv_suggestion near = {name};
    mcv_suggest_function(&near);
    for (const struct mcv_distribution *d = mcv_distributions; d->name; d++) {
        if (!near.best && strcmp(d->name, name) == 0)
            return mcv_graph_fail(g, MCV_BAD_USAGE, "%s is a distribution: put it right of ~, or write %s_pdf(x, ...)",
                                  name, name);
        for (size_t k = 0; k < MCV_COUNT(law_suffixes); k++)
            mcv_suggest(&near, mcv_graph_format(g, "%s%s", d->name, law_suffixes[k]));
    }
    return fail_unknown(g, "function", &near, "; a product needs its *");
}

static struct mcv_node *range(struct mcv_graph *g, const struct mcv_node *first, const struct mcv_node *last)
{
    if (!first->values || !last->values || first->length > 1 || last->length > 1 || !first->whole || !last->whole)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "the ends of .. must be whole numbers that depend on no unknown");
    double length = *last->values - *first->values + 1;
    if (length < 1)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "the range %.15g..%.15g is reversed", *first->values, *last->values);
    if (!(length <= MCV_MAX_LENGTH))
        return mcv_graph_fail(g, MCV_BAD_USAGE, "this range is past the limit of %d elements", MCV_MAX_LENGTH);
    double *values = mcv_graph_alloc(g, (size_t)length, sizeof *values);
    for (size_t i = 0; values && i < (size_t)length; i++)
        values[i] = *first->values + (double)i;
    return mcv_constants(g, values, (size_t)length);
}

static struct mcv_value scan(struct mcv_model *model, const struct mcv_syntax *syntax)
{
    struct mcv_graph *g = model->graph;
    if (syntax->count != 2)
        return of(mcv_graph_fail(g, MCV_BAD_USAGE, "scan takes a first element and a formula of prev"));
    struct mcv_node *outer = model->prev;
    model->prev = NULL;
    struct mcv_node *first = mcv_evaluate_numbers(model, syntax->first);
    model->prev = mcv_placeholder(g, MCV_USES_PREV, 1, MCV_ANYTHING, false);
    struct mcv_node *body = mcv_evaluate_numbers(model, syntax->first->next);
    model->prev = outer;
    g->at = syntax->at;
    return of(mcv_scan(g, first, body));
}

/* What does not simply take numbers. Its node is NULL if this is not one of those. */
static struct mcv_value special_form(struct mcv_model *model, const struct mcv_syntax *syntax,
                                     const struct arguments *arguments)
{
    const struct mcv_value *values = arguments->values;
    if (is(syntax, "[]"))
        return mcv_data_index(model, values[0], values[1]);
    if (is(syntax, "@"))
        return of(mcv_data_multiply(model, values[0], mcv_data_numbers(model, values[1], false)));
    if (is(syntax, "levels") && arguments->count)
        return mcv_labels_levels(model, values, arguments->count);
    if (is(syntax, "len") && arguments->count == 1 && values->node)
        return (struct mcv_value){
            mcv_number(model->graph, (double)values->node->length / (double)MCV_MAX(values->width, 1)),
            .labels = values->labels};
    if ((is(syntax, "==") || is(syntax, "!=")) &&
        (mcv_data_is_text(model, values[0]) || mcv_data_is_text(model, values[1]))) {
        struct mcv_node *equal = mcv_labels_equal(model, values[0], values[1]);
        return of(is(syntax, "==") ? equal : mcv_unary(model->graph, MCV_OP_NOT, equal));
    }
    return of(NULL);
}

static struct mcv_node *apply(struct mcv_model *model, const struct mcv_syntax *syntax,
                              const struct arguments *arguments)
{
    struct mcv_graph *g = model->graph;
    struct mcv_named_image *image = mcv_picture_find(model, syntax->text);
    if (syntax->kind == MCV_SYNTAX_VECTOR)
        return mcv_join(g, arguments->nodes, NULL, arguments->count, 0);
    if (is(syntax, ".."))
        return range(g, arguments->nodes[0], arguments->nodes[1]);
    if (image)
        return mcv_picture_pixel(model, image, arguments->nodes, arguments->count);
    if (is(syntax, "log") && arguments->count == 1)
        return mcv_split_log(g, arguments->nodes[0]);
    struct mcv_node *result =
        *syntax->text == '_' ? NULL : mcv_function(g, syntax->text, arguments->nodes, arguments->count);
    if (!result)
        result = law_function(g, syntax->text, arguments);
    return result ? result : fail_function(g, syntax->text);
}

static struct mcv_value compound(struct mcv_model *model, const struct mcv_syntax *syntax,
                                 const struct mcv_value *first)
{
    struct mcv_graph *g = model->graph;
    if (is(syntax, "scan"))
        return scan(model, syntax);
    if (is(syntax, "width") || is(syntax, "height")) {
        const struct mcv_named_image *named =
            syntax->count == 1 && syntax->first ? mcv_picture_find(model, syntax->first->text) : NULL;
        if (!named)
            return of(mcv_graph_fail(g, MCV_BAD_USAGE, "%s takes a name that --image gave", syntax->text));
        return of(mcv_number(g, is(syntax, "width") ? named->image->width : named->image->height));
    }
    struct arguments arguments = {0};
    if (!evaluate_arguments(model, syntax, first, &arguments))
        return of(&g->broken);
    struct mcv_value result = special_form(model, syntax, &arguments);
    if (result.node)
        return result;
    make_numbers(model, syntax, &arguments);
    result.node = apply(model, syntax, &arguments);
    for (size_t k = 0; k < arguments.count; k++) {
        const struct mcv_names *labels = arguments.values[k].labels;
        if (labels && labels->count == result.node->length && arguments.nodes[k]->length == labels->count)
            result.labels = labels;
    }
    return result;
}

/* A long sum is taken in a loop, so that the stack does not limit it. */
static struct mcv_value chain(struct mcv_model *model, const struct mcv_syntax *last)
{
    const struct mcv_syntax *link = last;
    while (link->first && link->first->sequel)
        link = link->first;
    struct mcv_value value = compound(model, link, NULL);
    while (link != last && !mcv_graph_failed(model->graph))
        value = compound(model, link = link->sequel, &value);
    return value;
}

struct mcv_value mcv_evaluate(struct mcv_model *model, const struct mcv_syntax *syntax)
{
    struct mcv_graph *g = model->graph;
    g->at = syntax->at;
    if (model->depth > 2 * MCV_MAX_NESTING)
        mcv_graph_fail(g, MCV_BAD_USAGE, "definitions are nested too deeply here: define each name before its use");
    if (mcv_graph_failed(g))
        return of(&g->broken);
    if (syntax->kind == MCV_SYNTAX_NUMBER)
        return of(mcv_number(g, syntax->number));
    if (syntax->kind == MCV_SYNTAX_STRING)
        return (struct mcv_value){.string = syntax->text};
    model->depth++;
    struct mcv_value value = syntax->kind == MCV_SYNTAX_NAME ? name(model, syntax) : chain(model, syntax);
    model->depth--;
    g->at = syntax->at;
    return mcv_graph_failed(g) ? of(&g->broken) : value;
}

struct mcv_node *mcv_evaluate_numbers(struct mcv_model *model, const struct mcv_syntax *syntax)
{
    return mcv_data_numbers(model, mcv_evaluate(model, syntax), false);
}
