/* A program as a graph of operations on vectors. Equal nodes are shared, constants are folded, and every node knows
 * bounds on its value. A scalar is a vector of length 1, and stands for any length beside a longer one. */
#pragma once
#include <stdint.h>

#include "base/memory.h"
#include "lang/operation.h"

enum { MCV_MAX_NODES = 5000000, MCV_MAX_LENGTH = 100000000 };

/* What a node depends on. */
enum { MCV_USES_UNKNOWN = 1, MCV_USES_ROW = 2, MCV_USES_NOISE = 4, MCV_USES_PREV = 8, MCV_USES_ANYTHING = 15 };

struct mcv_node {
    enum mcv_op op;
    unsigned uses;
    size_t length;
    uint64_t offset; /* see enum mcv_op */
    const void *detail;
    size_t operand_count;
    struct mcv_node **operands;

    const double *values; /* if it is constant */
    struct mcv_interval range;
    bool whole;     /* every element is a whole number */
    const char *at; /* where in the source it first arose */

    /* For whichever pass is running. */
    unsigned visit;
    size_t slot;
    struct mcv_node *replacement;
    struct mcv_node *split[2];

    struct mcv_node *next_in_bucket;
};

/* Builders do not fail one by one. After a failure, which is in `err`, they return `broken`, a harmless scalar. */
struct mcv_graph {
    struct mcv_pool pool;
    struct mcv_error err;
    const char *at;        /* the place in the source that is being built, or that failed */
    const char *failed_at; /* what `at` was at the failure */

    struct mcv_node broken;
    struct mcv_node **buckets;
    size_t bucket_count, node_count;
    uint64_t serial;
    bool in_next; /* a `next` statement is being read */
    unsigned visit;
    struct mcv_parsed_formula *formulas;
};

void mcv_graph_init(struct mcv_graph *g);
void mcv_graph_release(struct mcv_graph *g);

static inline bool mcv_graph_failed(const struct mcv_graph *g)
{
    return g->err.status != MCV_OK;
}

/* Records the first failure, at g->at. Returns `broken`. */
struct mcv_node *mcv_graph_fail(struct mcv_graph *g, enum mcv_status status, const char *format, ...) MCV_PRINTF(3, 4);
/* From the graph's pool; NULL after recording the failure. */
void *mcv_graph_alloc(struct mcv_graph *g, size_t count, size_t size);
const char *mcv_graph_format(struct mcv_graph *g, const char *format, ...) MCV_PRINTF(2, 3);

/* The node that `wanted` describes by its op, length, offset, detail and operands, or a simpler equal one.
 * A leaf also gives its uses, range and whole. */
struct mcv_node *mcv_node_make(struct mcv_graph *g, const struct mcv_node *wanted);

struct mcv_node *mcv_number(struct mcv_graph *g, double value);
/* Keeps `values`, which must be padded as by mcv_alloc. NULL gives `broken`. */
struct mcv_node *mcv_constants(struct mcv_graph *g, const double *values, size_t length);
struct mcv_node *mcv_placeholder(struct mcv_graph *g, unsigned uses, size_t length, struct mcv_interval range,
                                 bool whole);

/* An elementwise operation. Operands of unequal length are a failure. */
struct mcv_node *mcv_apply(struct mcv_graph *g, enum mcv_op op, struct mcv_node **operands);
struct mcv_node *mcv_unary(struct mcv_graph *g, enum mcv_op op, struct mcv_node *a);
struct mcv_node *mcv_binary(struct mcv_graph *g, enum mcv_op op, struct mcv_node *a, struct mcv_node *b);
struct mcv_node *mcv_choose(struct mcv_graph *g, struct mcv_node *test, struct mcv_node *yes, struct mcv_node *no);
struct mcv_node *mcv_require(struct mcv_graph *g, struct mcv_node *a, struct mcv_node *test, const char *message);
/* The length that these have together, or 1 after a failure. */
size_t mcv_common_length(struct mcv_graph *g, struct mcv_node *const *nodes, size_t count);

/* An operation on whole vectors; `b` may be NULL. */
struct mcv_node *mcv_vector_op(struct mcv_graph *g, enum mcv_op op, size_t length, struct mcv_node *a,
                               struct mcv_node *b);
struct mcv_node *mcv_reduce(struct mcv_graph *g, enum mcv_op op, struct mcv_node *a);
struct mcv_node *mcv_spread(struct mcv_graph *g, struct mcv_node *a, size_t length);
struct mcv_node *mcv_slice(struct mcv_graph *g, struct mcv_node *a, size_t offset, size_t length);
struct mcv_node *mcv_gather(struct mcv_graph *g, struct mcv_node *a, struct mcv_node *index);
/* With no `offsets` the pieces follow one another, and `length` is ignored. */
struct mcv_node *mcv_join(struct mcv_graph *g, struct mcv_node **pieces, const size_t *offsets, size_t count,
                          size_t length);
/* `first`, then all of `a` but its last element. */
struct mcv_node *mcv_shift(struct mcv_graph *g, struct mcv_node *first, struct mcv_node *a);
struct mcv_node *mcv_cumsum(struct mcv_graph *g, struct mcv_node *a);

static inline bool mcv_node_is(const struct mcv_node *node, double value)
{
    return node->values && mcv_interval_is(node->range, value);
}

/* Element i of a constant. */
static inline double mcv_node_value(const struct mcv_node *node, size_t i)
{
    return node->values[node->length > 1 ? i : 0];
}

static inline bool mcv_op_is_elementwise(enum mcv_op op)
{
    return op < MCV_ELEMENTWISE_COUNT;
}

static inline bool mcv_op_is_random(enum mcv_op op)
{
    return mcv_op_is_elementwise(op) ? mcv_operations[op].traits & MCV_RANDOM
                                     : op == MCV_OP_UNIFORM || op == MCV_OP_NORMAL;
}
