#include "lang/layout.h"

#include <stdlib.h>

#include "lang/schedule.h"
#include "lang/space.h"
#include "lang/variable.h"

static const char **name_elements(struct mcv_graph *g, const char **names, const char *name, struct mcv_value value,
                                  bool is_vector)
{
    for (size_t i = 0; i < value.node->length; i++) {
        if (!is_vector)
            *names++ = name;
        else if (value.labels && value.labels->count == value.node->length)
            *names++ = mcv_graph_format(g, "%s[%s]", name, value.labels->items[i]);
        else
            *names++ = mcv_graph_format(g, "%s[%zu]", name, i + 1);
    }
    return names;
}

static void name_all(struct mcv_model *model)
{
    struct mcv_program *program = &model->program;
    const char **names = mcv_graph_alloc(model->graph, program->value_count + program->out_count, sizeof *names);
    if (!(program->names = names))
        return;
    for (const struct mcv_variable *v = model->variables; v < model->variables + program->unknown_count; v++)
        names = name_elements(model->graph, names, v->unknown->name, (struct mcv_value){v->node, .labels = v->labels},
                              v->statement->size != NULL);
    for (const struct mcv_report *r = model->reports; r < model->reports + model->report_count; r++)
        names = name_elements(model->graph, names, r->name, r->value, r->value.node->length > 1);
}

static void bound_all(struct mcv_model *model)
{
    struct mcv_program *program = &model->program;
    double *bounds[4];
    for (int k = 0; k < 4; k++)
        if (!(bounds[k] = mcv_graph_alloc(model->graph, program->value_count, sizeof(double))))
            return;
    for (const struct mcv_variable *v = model->variables; v < model->variables + program->unknown_count; v++) {
        for (size_t i = 0; i < v->unknown->length; i++) {
            struct mcv_interval range = mcv_value_range(v, i);
            bounds[0][v->unknown->first + i] = range.low;
            bounds[1][v->unknown->first + i] = range.high;
        }
        for (size_t i = 0; i < v->unknown->free_length; i++) {
            struct mcv_interval range = mcv_box_range(v, i);
            bounds[2][v->unknown->free_first + i] = range.low;
            bounds[3][v->unknown->free_first + i] = range.high;
        }
    }
    program->low = bounds[0];
    program->high = bounds[1];
    program->box_low = bounds[2];
    program->box_high = bounds[3];
}

static bool jumps_with(const struct mcv_node *node, size_t operand)
{
    if (mcv_op_is_elementwise(node->op))
        return mcv_operations[node->op].traits & MCV_JUMPS ||
               (node->op == MCV_OP_CHOOSE && operand == 0 && !node->operands[0]->whole);
    return node->op == MCV_OP_PIXEL;
}

/* Finds the unknowns that reach the density through a jump, and the longest vector. */
static void survey(struct mcv_model *model)
{
    struct mcv_graph *g = model->graph;
    size_t count = model->program.unknown_count;
    struct mcv_node **roots = mcv_graph_alloc(g, count + 2, sizeof *roots);
    if (!roots)
        return;
    roots[count] = model->log_terms;
    roots[count + 1] = model->factor;
    for (size_t i = 0; i < count; i++)
        roots[i] = model->variables[i].log_prior;
    struct mcv_schedule order = mcv_schedule(g, roots, count + 2, MCV_USES_ANYTHING);
    enum { UNSEEN, SMOOTH, JUMPS } *reach = mcv_graph_alloc(g, order.count, sizeof *reach);
    for (size_t i = 0; reach && i < count + 2; i++)
        reach[roots[i]->slot] = SMOOTH;
    model->widest = MCV_MAX(model->program.value_count, model->program.out_count);
    model->widest = MCV_MAX(model->widest, model->filtering ? 0 : model->program.row_size / 16);
    for (size_t i = order.count; reach && i-- > 0;) {
        const struct mcv_node *node = order.nodes[i];
        if (node->uses & (MCV_USES_UNKNOWN | MCV_USES_ROW))
            model->widest = MCV_MAX(model->widest, node->length);
        /* The test of a requirement only ever raises an error. */
        size_t used = !node->uses || !reach[i] ? 0 : node->op == MCV_OP_REQUIRE ? 1 : node->operand_count;
        for (size_t k = 0; k < used; k++) {
            size_t slot = node->operands[k]->slot;
            reach[slot] = MCV_MAX(reach[slot], jumps_with(node, k) ? JUMPS : reach[i]);
        }
    }
    for (const struct mcv_variable *v = model->variables; reach && v < model->variables + count; v++)
        v->unknown->jumps = !v->unknown->integer && v->node->visit == g->visit && reach[v->node->slot] == JUMPS;
    free(order.nodes);
}

static bool has_jump(struct mcv_graph *g, struct mcv_node *root)
{
    struct mcv_schedule order = mcv_schedule(g, &root, 1, MCV_USES_UNKNOWN);
    bool found = false;
    for (size_t i = 0; i < order.count; i++)
        found |= order.nodes[i]->uses && order.nodes[i]->operand_count && jumps_with(order.nodes[i], 0);
    free(order.nodes);
    return found;
}

void mcv_model_lay_out(struct mcv_model *model)
{
    struct mcv_graph *g = model->graph;
    struct mcv_program *program = &model->program;
    program->unknowns = model->unknowns;
    for (struct mcv_unknown *u = model->unknowns; u < model->unknowns + program->unknown_count; u++) {
        u->first = program->value_count;
        u->free_first = program->free_count;
        program->value_count += u->length;
        program->free_count += u->free_length;
    }
    struct mcv_node **outs = mcv_graph_alloc(g, model->report_count, sizeof *outs);
    if (outs && model->report_count) {
        for (size_t k = 0; k < model->report_count; k++)
            outs[k] = model->reports[k].value.node;
        model->outs = mcv_join(g, outs, NULL, model->report_count, 0);
        program->out_count = model->outs->length;
        program->has_noise = model->outs->uses & MCV_USES_NOISE;
        program->outs_jump = has_jump(g, model->outs);
    }
    if (program->value_count + program->out_count > MCV_MAX_UNKNOWNS)
        mcv_graph_fail(g, MCV_BAD_USAGE, "the unknowns and outs are past the limit of %d elements", MCV_MAX_UNKNOWNS);
    name_all(model);
    bound_all(model);
    survey(model);
}
