#include "lang/statement.h"

#include <stdlib.h>
#include <string.h>

#include "lang/data.h"
#include "lang/expression.h"
#include "lang/layout.h"
#include "lang/linear.h"
#include "lang/variable.h"

static bool defines(const struct mcv_statement *s)
{
    return s->kind == MCV_STATEMENT_VAR || s->kind == MCV_STATEMENT_DEFINE || s->kind == MCV_STATEMENT_OUT;
}

static struct mcv_binding *binding_of(const struct mcv_model *model, const struct mcv_statement *s)
{
    ssize_t number = mcv_names_find(&model->names, s->target->text);
    return number < 0 ? NULL : &model->bindings[number];
}

/* `out x = x` reports what x already is: an unknown, a definition or a column. */
static bool only_reports(const struct mcv_statement *s)
{
    return s->kind == MCV_STATEMENT_OUT && s->formula->kind == MCV_SYNTAX_NAME &&
           strcmp(s->formula->text, s->target->text) == 0;
}

static void declare_name(struct mcv_model *model, const struct mcv_statement *s)
{
    struct mcv_graph *g = model->graph;
    ssize_t number = mcv_names_add(&model->names, s->target->text, &g->pool, &g->err);
    if (number < 0)
        return;
    struct mcv_binding *binding = &model->bindings[number];
    const struct mcv_statement *earlier = binding->statement;
    /* Operands come last, and a constant among them overrides the program's. */
    bool overrides =
        earlier && s->from_operand && s->kind == MCV_STATEMENT_DEFINE && earlier->kind != MCV_STATEMENT_VAR;
    g->at = s->target->at;
    if (earlier && !overrides)
        mcv_graph_fail(g, MCV_BAD_USAGE, "'%s' is defined twice", s->target->text);
    binding->statement = s;
    if (s->kind == MCV_STATEMENT_VAR) {
        size_t i = model->program.unknown_count++;
        binding->variable = &model->variables[i];
        *binding->variable = (struct mcv_variable){&model->unknowns[i], s};
    }
}

/* Keeps the elements of a column that are there, and the parameters that go with them. False if none is. */
static bool drop_missing(struct mcv_graph *g, struct mcv_value *observed, struct mcv_law *law)
{
    const struct mcv_node *x = observed->node;
    double *present = mcv_graph_alloc(g, x->length, sizeof *present);
    size_t count = 0;
    for (size_t i = 0; present && i < x->length; i++)
        if (!isnan(x->values[i]))
            present[count++] = (double)i + 1;
    if (!count)
        return false;
    struct mcv_node *index = mcv_constants(g, present, count);
    for (size_t k = 0; k < law->count && !(law->distribution->traits & MCV_VECTOR_PARAMETER); k++)
        if (law->parameters[k]->length > 1)
            law->parameters[k] = mcv_gather(g, law->parameters[k], index);
    observed->node = mcv_gather(g, observed->node, index);
    observed->rows = observed->rows ? mcv_gather(g, observed->rows, index) : index;
    return true;
}

static void refuse_impossible(struct mcv_model *model, struct mcv_value observed, const struct mcv_law *law,
                              const struct mcv_node *possible)
{
    struct mcv_graph *g = model->graph;
    for (size_t i = 0; i < MCV_MAX(possible->length, observed.node->length); i++) {
        if (!isinf(mcv_node_value(observed.node, i)) && (!possible->values || mcv_node_value(possible, i) != 0))
            continue;
        const char *problem = mcv_graph_format(g, "%.15g is not a possible value of this %s",
                                               mcv_node_value(observed.node, i), law->distribution->name);
        if (observed.is_data)
            mcv_data_fail(model, observed, observed.node->length > 1 ? i : 0, problem);
        else
            mcv_graph_fail(g, MCV_BAD_USAGE, "%s", problem);
        return;
    }
}

static struct mcv_node *observe(struct mcv_model *model, const struct mcv_statement *s)
{
    struct mcv_graph *g = model->graph;
    struct mcv_value observed = mcv_evaluate(model, s->target);
    observed.node = mcv_data_numbers(model, observed, true);
    struct mcv_law law = mcv_evaluate_law(model, s->distribution);
    size_t length = mcv_law_length(g, &law);
    if (length > 1 && observed.node->length > 1 && length != observed.node->length)
        mcv_graph_fail(g, MCV_BAD_USAGE, "vectors of unequal length: %zu left of ~ and %zu right of it",
                       observed.node->length, length);
    bool has_gaps = observed.is_data && observed.node->range.invalid;
    if (mcv_graph_failed(g) || (has_gaps && observed.node->values && !drop_missing(g, &observed, &law)))
        return mcv_number(g, 0);
    if (observed.node->values)
        refuse_impossible(model, observed, &law, mcv_law_supports(g, &law, observed.node));
    struct mcv_node *terms = mcv_law_log_density(g, &law, observed.node);
    if (has_gaps && !observed.node->values)
        terms = mcv_formula(g, "_missing(a) ? 0 : b", observed.node, terms);
    return mcv_sum_terms(g, terms);
}

static struct mcv_node *scalar(struct mcv_model *model, const struct mcv_statement *s, const char *reduction)
{
    struct mcv_node *node = mcv_evaluate_numbers(model, s->formula);
    if (node->length > 1)
        return mcv_graph_fail(model->graph, MCV_BAD_USAGE, "this is a vector of %zu elements: write %s(...) around it",
                              node->length, reduction);
    return node;
}

static void add_to_density(struct mcv_model *model, const struct mcv_statement *s)
{
    struct mcv_graph *g = model->graph;
    bool bare = s->kind == MCV_STATEMENT_FACTOR;
    struct mcv_node *term = s->distribution ? observe(model, s) : scalar(model, s, bare ? "prod" : "sum");
    struct mcv_node **total = bare ? &model->factor : &model->log_terms;
    g->at = s->at;
    /* A factor of zero guards the others. */
    enum mcv_op product = (*total)->range.invalid || term->range.invalid ? MCV_OP_TIMES : MCV_OP_MUL;
    *total = mcv_binary(g, bare ? product : MCV_OP_ADD, *total, mcv_refuse_noise(g, term));
    if (bare && !model->factor_at)
        model->factor_at = s->at;
    model->program.has_density = true;
}

static void read_move(struct mcv_model *model, const struct mcv_statement *s, struct mcv_variable *v,
                      struct mcv_law *law)
{
    struct mcv_graph *g = model->graph;
    size_t length;
    if (s->distribution) {
        *law = mcv_evaluate_law(model, s->distribution);
        length = mcv_law_length(g, law);
        bool discrete = law->distribution->traits & MCV_DISCRETE;
        if (discrete != v->unknown->integer && (!discrete || s->kind == MCV_STATEMENT_PROPOSE))
            mcv_graph_fail(g, MCV_BAD_USAGE, "%s is %s, but %s gives %s", v->unknown->name,
                           discrete ? "real" : "an integer", law->distribution->name, discrete ? "integers" : "reals");
        for (size_t k = 0; k < law->count && s->kind == MCV_STATEMENT_PROPOSE; k++)
            mcv_refuse_noise(g, law->parameters[k]);
    } else {
        v->next_value = mcv_evaluate_numbers(model, s->formula);
        length = v->next_value->length;
    }
    mcv_variable_check_length(g, v, length);
}

/* `propose` and `next`. */
static void move(struct mcv_model *model, const struct mcv_statement *s)
{
    struct mcv_graph *g = model->graph;
    const struct mcv_binding *binding = binding_of(model, s);
    struct mcv_variable *v = binding ? binding->variable : NULL;
    bool next = s->kind == MCV_STATEMENT_NEXT;
    g->at = s->target->at;
    if (next && !model->filtering)
        mcv_graph_fail(g, MCV_BAD_USAGE, "`next` is for pfilter");
    else if (!v)
        mcv_graph_fail(g, MCV_BAD_USAGE, "'%s' is not an unknown: declare it with var, or give it a range",
                       s->target->text);
    else if (next ? v->unknown->dynamics != MCV_STATIC : v->unknown->has_proposal)
        mcv_graph_fail(g, MCV_BAD_USAGE, "'%s' has two of these statements", s->target->text);
    if (!v || mcv_graph_failed(g))
        return;
    g->in_next = next;
    read_move(model, s, v, next ? &v->next : &v->proposal);
    g->in_next = false;
    if (!next)
        model->program.has_proposal = v->unknown->has_proposal = true;
    else if (s->distribution)
        v->unknown->dynamics = MCV_NEXT_DRAWN;
    else
        v->unknown->dynamics = v->next_value->uses & MCV_USES_NOISE ? MCV_NEXT_SIMULATED : MCV_NEXT_COMPUTED;
}

static void check_leftovers(struct mcv_model *model)
{
    for (size_t i = 0; i < model->names.count; i++) {
        const struct mcv_binding *binding = &model->bindings[i];
        const struct mcv_variable *v = binding->variable;
        if (binding->statement->from_operand && !binding->statement->from_row && !v && !binding->used)
            mcv_note(model->job, MCV_NOTE_WARNING, "the program does not use the constant %s", model->names.items[i]);
        if (model->filtering && v && v->unknown->has_proposal && v->unknown->dynamics != MCV_NEXT_DRAWN) {
            model->graph->at = v->proposal.at;
            mcv_graph_fail(model->graph, MCV_BAD_USAGE, "a proposal stands in for `next %s ~`, and there is none",
                           v->unknown->name);
        }
    }
}

static void report(struct mcv_model *model, const struct mcv_statement *s)
{
    struct mcv_binding *binding = binding_of(model, s);
    struct mcv_value value = only_reports(s) ? mcv_evaluate(model, s->formula) : mcv_bind(model, binding);
    if (binding)
        binding->used = true;
    if (binding && binding->variable && !model->integrating)
        return;
    model->graph->at = s->formula->at;
    value.node = mcv_data_numbers(model, value, false);
    model->reports[model->report_count++] = (struct mcv_report){s->target->text, value};
}

void mcv_model_build(struct mcv_model *model)
{
    struct mcv_graph *g = model->graph;
    size_t count = 0;
    for (const struct mcv_statement *s = model->statements; s; s = s->next, count++)
        model->program.is_model |=
            (s->distribution && s->kind != MCV_STATEMENT_PROPOSE) || s->kind == MCV_STATEMENT_LOGP;
    model->bindings = mcv_graph_alloc(g, count, sizeof *model->bindings);
    model->unknowns = mcv_graph_alloc(g, count, sizeof *model->unknowns);
    model->variables = mcv_graph_alloc(g, count, sizeof *model->variables);
    model->ordered = mcv_graph_alloc(g, count, sizeof *model->ordered);
    model->reports = mcv_graph_alloc(g, count, sizeof *model->reports);
    model->log_terms = mcv_number(g, 0);
    model->factor = mcv_number(g, 1);
    for (const struct mcv_statement *s = model->statements; s && !mcv_graph_failed(g); s = s->next)
        if (defines(s) && !only_reports(s))
            declare_name(model, s);
    for (const struct mcv_statement *s = model->statements; s && !mcv_graph_failed(g); s = s->next)
        if (defines(s) && !only_reports(s))
            mcv_bind(model, binding_of(model, s));
    for (const struct mcv_statement *s = model->statements; s && !mcv_graph_failed(g); s = s->next) {
        if (s->kind == MCV_STATEMENT_OUT)
            report(model, s);
        else if (s->kind == MCV_STATEMENT_PROPOSE || s->kind == MCV_STATEMENT_NEXT)
            move(model, s);
        else if (!defines(s))
            add_to_density(model, s);
    }
    if (!mcv_graph_failed(g))
        check_leftovers(model);
    if (!mcv_graph_failed(g))
        mcv_model_lay_out(model);
}
