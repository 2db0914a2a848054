#include "lang/machine.h"

#include <stdlib.h>

#include "lang/explain.h"

struct engine {
    struct mcv_machine machine; /* first, so that one leads to the other */
    const struct mcv_model *model;
    struct mcv_routine_graph graph;
    struct mcv_code code;
    /* The same without reuse of buffers, and with the values to show in place of the gradient. Made on first need. */
    struct mcv_code traced;
    struct mcv_rng rng_before; /* so that the traced run repeats the draws */
};

size_t mcv_machine_best_lanes(const struct mcv_program *program)
{
    size_t lanes = 256;
    while (lanes > 8 && lanes * mcv_model_of(program)->widest > 1024)
        lanes /= 2;
    return lanes;
}

static void assemble(struct engine *e, struct mcv_node *const *ports, struct mcv_code *code)
{
    struct mcv_code_request request = {ports,          e->machine.lanes,    e->machine.point,
                                       e->machine.row, e->model->filtering, code == &e->traced};
    mcv_code_assemble(e->model->graph, &request, code);
}

static int build(struct engine *e, enum mcv_routine routine, unsigned wants, struct mcv_error *err)
{
    struct mcv_machine *m = &e->machine;
    e->graph = mcv_routine_build(e->model, routine, wants);
    if (mcv_model_take_failure(e->model, err) ||
        !(m->point = mcv_alloc(e->graph.point_length * m->lanes, sizeof *m->point, err)) ||
        !(m->row = mcv_alloc(e->model->program.row_size * m->lanes, sizeof *m->row, err)))
        return -1;
    assemble(e, e->graph.ports, &e->code);
    return mcv_model_take_failure(e->model, err);
}

struct mcv_machine *mcv_machine_new(const struct mcv_program *program, enum mcv_routine routine, unsigned wants,
                                    size_t lanes, struct mcv_error *err)
{
    struct engine *e = mcv_alloc(1, sizeof *e, err);
    if (!e)
        return NULL;
    struct mcv_machine *m = &e->machine;
    m->lanes = lanes;
    e->model = mcv_model_of(program);
    int result;
#pragma omp critical(mcv_graph)
    result = build(e, routine, wants, err);
    if (result) {
        mcv_machine_free(m);
        return NULL;
    }
    m->term_count = e->graph.term_count;
    m->cost = e->code.cost;
    m->log_density = e->code.ports[MCV_PORT_LOG_DENSITY];
    m->factor = e->code.ports[MCV_PORT_FACTOR];
    m->gradient = e->code.ports[MCV_PORT_GRADIENT];
    m->values = e->code.ports[MCV_PORT_VALUES];
    m->outs = e->code.ports[MCV_PORT_OUTS];
    return m;
}

void mcv_machine_free(struct mcv_machine *machine)
{
    struct engine *e = (struct engine *)machine;
    if (!e)
        return;
    mcv_pool_release(&e->code.pool);
    mcv_pool_release(&e->traced.pool);
    free(machine->point);
    free(machine->row);
    free(e);
}

void mcv_machine_run(struct mcv_machine *machine, struct mcv_rng *rng)
{
    struct engine *e = (struct engine *)machine;
    if (e->code.draws)
        e->rng_before = *rng;
    mcv_code_run(&e->code, rng);
}

static int run_traced(struct engine *e, struct mcv_error *err)
{
    if (!e->traced.trace) {
        struct mcv_routine_graph graph = e->graph;
        graph.ports[MCV_PORT_GRADIENT] = graph.shown;
        int result;
#pragma omp critical(mcv_graph)
        {
            assemble(e, graph.ports, &e->traced);
            result = mcv_model_take_failure(e->model, err);
        }
        if (result)
            return -1;
    }
    mcv_code_run(&e->traced, &e->rng_before);
    return 0;
}

static void make_zero(struct engine *e, size_t lane)
{
    struct mcv_machine *m = &e->machine;
    m->log_density[lane] = -INFINITY;
    if (m->factor)
        m->factor[lane] = 0;
    for (size_t i = 0; m->gradient && i < e->graph.point_length; i++)
        m->gradient[i * m->lanes + lane] = 0;
}

static int settle_lane(struct engine *e, size_t lane, struct mcv_error *err)
{
    struct mcv_machine *m = &e->machine;
    /* A mean over rows has no density to be zero. */
    bool may_vanish = e->model->program.unknown_count > 0;
    for (int port = 0; port < MCV_PORT_GRADIENT; port++) {
        double *values = e->code.ports[port];
        if (port >= MCV_PORT_VALUES && may_vanish && m->log_density &&
            (m->log_density[lane] == -INFINITY || (m->factor && m->factor[lane] == 0)))
            break;
        for (size_t i = 0; values && i < e->graph.ports[port]->length; i++) {
            if (!isnan(values[i * m->lanes + lane]))
                continue;
            struct mcv_cause cause = mcv_explain(&e->traced, port, i, lane);
            const double *shown = e->traced.ports[MCV_PORT_GRADIENT];
            if (cause.kind != MCV_CAUSE_OVERFLOW || port >= MCV_PORT_VALUES || !may_vanish || !cause.node->uses)
                return mcv_fail_cause(e->model, &cause, shown ? shown + lane : NULL, m->lanes, err);
            make_zero(e, lane);
        }
    }
    return 0;
}

int mcv_machine_settle(struct mcv_machine *machine, size_t count, struct mcv_error *err)
{
    struct engine *e = (struct engine *)machine;
    bool (*any_nan)(const double *, size_t) = MCV_KERNELS(mcv_execute_kernels)->any_nan;
    bool found = false;
    for (int port = 0; port < MCV_PORT_GRADIENT; port++)
        if (e->code.ports[port])
            found |= any_nan(e->code.ports[port], (e->graph.ports[port]->length - 1) * machine->lanes + count);
    if (!found)
        return 0;
    if (run_traced(e, err))
        return -1;
    for (size_t lane = 0; lane < count; lane++)
        if (settle_lane(e, lane, err))
            return -1;
    return 0;
}
