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
    b->cost += MCV_MAX(node->length, node->op == MCV_OP_SLICE ? 0 : node->operands[0]->length);
    return 0;
}

static int build(struct mcv_bounder *b, const struct mcv_model *model, enum mcv_routine routine, unsigned wants,
                 struct mcv_error *err)
{
    struct mcv_routine_graph graph = mcv_routine_build(model, routine, wants);
    struct mcv_node *roots[] = {graph.ports[MCV_PORT_LOG_DENSITY],
                                wants & MCV_WANT_FACTOR ? graph.ports[MCV_PORT_FACTOR] : mcv_number(model->graph, 1)};
    struct mcv_schedule order = mcv_schedule(model->graph, roots, 2, MCV_USES_ANYTHING);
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
    }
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

struct mcv_bounds mcv_bounder_run(struct mcv_bounder *bounder, const struct mcv_interval *box)
{
    memcpy(bounder->box, box, bounder->point_length * sizeof *box);
    for (const struct step *step = bounder->steps; step < bounder->steps + bounder->count; step++)
        mcv_node_bounds(step->node, step->in, step->out);
    return (struct mcv_bounds){*bounder->log_density, *bounder->factor};
}
