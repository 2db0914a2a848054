#include "lang/gradient.h"

#include <stdlib.h>

#include "lang/formula.h"
#include "lang/schedule.h"

/* scalar * vector. Kept apart, the scalars of a chain are multiplied once and not for each element. */
struct scaled {
    struct mcv_node *scalar, *vector;
};

/* The derivative of the result by one node: a part that covers it all, plus pieces that came through slices. */
struct adjoint {
    struct scaled whole;
    struct mcv_node **pieces;
    size_t *offsets;
    size_t count, piece_capacity, offset_capacity;
};

struct sweep {
    struct mcv_graph *g;
    struct adjoint *adjoints;
};

/* In the chain rule zero must beat NaN, which a branch that was not taken may hold. */
static struct mcv_node *times(struct mcv_graph *g, struct mcv_node *a, struct mcv_node *b)
{
    return mcv_binary(g, MCV_OP_TIMES, a, b);
}

static struct mcv_node *flatten(struct mcv_graph *g, struct scaled a, size_t length)
{
    return mcv_spread(g, times(g, a.vector, a.scalar), length);
}

static struct scaled multiply(struct mcv_graph *g, struct scaled a, struct mcv_node *by)
{
    for (int peeled = 0; peeled < 4 && by->length > 1 && by->operand_count && !by->values; peeled++) {
        struct mcv_node *first = by->operands[0], *last = by->operands[by->operand_count - 1];
        if (by->op == MCV_OP_NEG)
            a.scalar = mcv_unary(g, MCV_OP_NEG, a.scalar);
        else if (by->op == MCV_OP_MUL && last->length == 1)
            a.scalar = times(g, a.scalar, last);
        else if (by->op != MCV_OP_SPREAD)
            break;
        by = first;
    }
    struct mcv_node **part = by->length == 1 ? &a.scalar : &a.vector;
    *part = times(g, *part, by);
    return a;
}

static bool matters(const struct mcv_node *node)
{
    return node->uses & MCV_USES_UNKNOWN && !node->whole;
}

/* `amount` has `length` elements; a scalar that served them all gets their sum. */
static void add(const struct sweep *sweep, const struct mcv_node *to, struct scaled amount, size_t length)
{
    struct mcv_graph *g = sweep->g;
    if (!matters(to))
        return;
    if (to->length == 1) {
        struct mcv_node *sum = mcv_reduce(g, MCV_OP_SUM, mcv_spread(g, amount.vector, length));
        amount = (struct scaled){times(g, amount.scalar, sum), mcv_number(g, 1)};
    }
    struct scaled *whole = &sweep->adjoints[to->slot].whole;
    if (!whole->scalar)
        *whole = amount;
    else if (whole->vector == amount.vector)
        whole->scalar = mcv_binary(g, MCV_OP_ADD, whole->scalar, amount.scalar);
    else
        *whole = (struct scaled){mcv_number(g, 1), mcv_binary(g, MCV_OP_ADD, flatten(g, *whole, to->length),
                                                              flatten(g, amount, to->length))};
}

static void add_piece(struct mcv_graph *g, struct adjoint *to, struct mcv_node *piece, size_t offset)
{
    if (mcv_graph_failed(g) || MCV_RESERVE(to->pieces, to->piece_capacity, to->count + 1, &g->err) ||
        MCV_RESERVE(to->offsets, to->offset_capacity, to->count + 1, &g->err))
        return;
    to->pieces[to->count] = piece;
    to->offsets[to->count++] = offset;
}

/* Its scalar is NULL if nothing arrived. */
static struct scaled settle(struct mcv_graph *g, struct adjoint *adjoint, size_t length)
{
    struct scaled total = adjoint->whole;
    if (adjoint->count) {
        if (total.scalar)
            add_piece(g, adjoint, flatten(g, total, length), 0);
        total =
            (struct scaled){mcv_number(g, 1), mcv_join(g, adjoint->pieces, adjoint->offsets, adjoint->count, length)};
    }
    free(adjoint->pieces);
    free(adjoint->offsets);
    return total;
}

static void through_elements(const struct sweep *sweep, struct mcv_node *node, struct scaled adjoint)
{
    struct mcv_node **in = node->operands;
    struct mcv_scope scope = {in[0], in[node->operand_count > 1], in[node->operand_count - 1], .r = node};
    for (size_t k = 0; k < node->operand_count; k++) {
        const char *rule = mcv_operations[node->op].derivatives[k];
        if (rule && matters(in[k]))
            add(sweep, in[k], multiply(sweep->g, adjoint, mcv_formula_in(sweep->g, rule, &scope)), node->length);
    }
}

static void pass_back(const struct sweep *sweep, struct mcv_node *node, struct scaled adjoint)
{
    struct mcv_graph *g = sweep->g;
    struct mcv_node *a = node->operands[0], *b = node->operands[node->operand_count - 1];
    struct mcv_node *vector = mcv_spread(g, adjoint.vector, node->length);
    switch (node->op) {
    case MCV_OP_SUM:
        add(sweep, a, adjoint, a->length);
        break;
    case MCV_OP_PRODUCT:
        add(sweep, a, multiply(g, multiply(g, adjoint, node), mcv_formula(g, "1 / a", a)), a->length);
        break;
    case MCV_OP_LARGEST:
        add(sweep, a, multiply(g, adjoint, mcv_formula(g, "(a == b) * (1 / sum(a == b))", a, node)), a->length);
        break;
    case MCV_OP_SLICE:
        add_piece(g, &sweep->adjoints[a->slot], flatten(g, adjoint, node->length), node->offset);
        break;
    case MCV_OP_JOIN:
        for (size_t k = 0; k < node->operand_count; k++) {
            const struct mcv_node *piece = node->operands[k];
            adjoint.vector = mcv_slice(g, vector, ((const size_t *)node->detail)[k], piece->length);
            add(sweep, piece, adjoint, piece->length);
        }
        break;
    case MCV_OP_GATHER:
        adjoint.vector = mcv_vector_op(g, MCV_OP_SCATTER, a->length, adjoint.vector, b);
        add(sweep, a, adjoint, a->length);
        break;
    case MCV_OP_MATRIX:
        adjoint.vector = mcv_vector_op(g, MCV_OP_MATRIX_TRANSPOSED, b->length, a, vector);
        add(sweep, b, adjoint, b->length);
        break;
    case MCV_OP_RECUR:
        adjoint.vector = mcv_vector_op(g, MCV_OP_RECUR_BACKWARD, node->length, a, vector);
        add(sweep, b, adjoint, node->length);
        if (matters(a))
            add(sweep, a, multiply(g, adjoint, mcv_shift(g, mcv_number(g, 0), node)), node->length);
        break;
    default:
        if (mcv_op_is_elementwise(node->op))
            through_elements(sweep, node, adjoint);
    }
}

struct mcv_node *mcv_gradient(struct mcv_graph *g, struct mcv_node *scalar, size_t length)
{
    struct mcv_schedule order = mcv_schedule(g, &scalar, 1, MCV_USES_UNKNOWN);
    struct sweep sweep = {g, order.count ? mcv_alloc(order.count, sizeof *sweep.adjoints, &g->err) : NULL};
    struct adjoint point = {{mcv_number(g, 0), mcv_number(g, 1)}};
    if (sweep.adjoints) {
        add(&sweep, scalar, (struct scaled){mcv_number(g, 1), mcv_number(g, 1)}, 1);
        for (size_t i = order.count; i-- > 0;) {
            struct mcv_node *node = order.nodes[i];
            struct scaled adjoint = settle(g, &sweep.adjoints[i], node->length);
            if (adjoint.scalar && node->op == MCV_OP_POINT)
                add_piece(g, &point, flatten(g, adjoint, node->length), node->offset);
            else if (adjoint.scalar && node->operand_count)
                pass_back(&sweep, node, adjoint);
        }
    }
    free(sweep.adjoints);
    free(order.nodes);
    if (point.count)
        point.whole.scalar = NULL;
    return flatten(g, settle(g, &point, length), length);
}
