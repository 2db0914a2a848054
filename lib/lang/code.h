/* A routine's graph as instructions on buffers. */
#pragma once
#include "lang/execute_kernel.h"
#include "lang/routine.h"

struct mcv_code {
    struct mcv_pool pool;
    struct mcv_instruction *instructions;
    size_t count;
    size_t lanes;
    double *ports[MCV_PORT_COUNT];
    bool draws;
    double cost; /* see struct mcv_machine */

    /* Only if traced: every value, kept after the run. */
    struct mcv_traced {
        const struct mcv_node *node;
        struct mcv_operand value;
        const size_t *operands; /* their places in this list; NULL for a constant */
    } * trace;
    size_t traced_ports[MCV_PORT_COUNT];
};

struct mcv_code_request {
    struct mcv_node *const *ports; /* MCV_PORT_COUNT of them */
    size_t lanes;
    const double *point, *row;
    bool shared_row;
    bool traced;
};

/* Under the lock `mcv_graph`. A failure is left in the graph. Release the code's pool when done. */
void mcv_code_assemble(struct mcv_graph *g, const struct mcv_code_request *request, struct mcv_code *code);

static inline void mcv_code_run(const struct mcv_code *code, struct mcv_rng *rng)
{
    for (const struct mcv_instruction *i = code->instructions, *end = i + code->count; i < end; i++)
        i->run(i, rng);
}
