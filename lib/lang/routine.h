/* The graph of each routine in machine.h. */
#pragma once
#include "lang/machine.h"
#include "lang/model.h"

enum mcv_port {
    MCV_PORT_LOG_DENSITY,
    MCV_PORT_FACTOR,
    MCV_PORT_VALUES,
    MCV_PORT_OUTS,
    MCV_PORT_GRADIENT,
    MCV_PORT_COUNT
};

struct mcv_routine_graph {
    size_t point_length, term_count;
    struct mcv_node *ports[MCV_PORT_COUNT]; /* NULL where not wanted */
    struct mcv_node *shown;                 /* the values that a message about a point shows; may be NULL */
};

/* The model's graph is shared, so callers hold the lock `mcv_graph`. A failure is left in the graph. */
struct mcv_routine_graph mcv_routine_build(const struct mcv_model *model, enum mcv_routine routine, unsigned wants);
