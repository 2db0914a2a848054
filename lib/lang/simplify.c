#include "lang/simplify.h"

enum { MAX_EXPANDED_POWER = 16 };

static struct mcv_node *operand_if(struct mcv_node *node, enum mcv_op op)
{
    return node->op == op ? node->operands[0] : NULL;
}

static struct mcv_node *negate(struct mcv_graph *g, struct mcv_node *a)
{
    return mcv_unary(g, MCV_OP_NEG, a);
}

static struct mcv_node *whole_power(struct mcv_graph *g, struct mcv_node *a, int n)
{
    if (n <= 1)
        return n ? a : mcv_number(g, 1);
    struct mcv_node *even = mcv_unary(g, MCV_OP_SQUARE, whole_power(g, a, n / 2));
    return n % 2 ? mcv_binary(g, MCV_OP_MUL, even, a) : even;
}

/* Multiplying takes a tenth of the time of pow. */
static struct mcv_node *power(struct mcv_graph *g, struct mcv_node *a, const struct mcv_node *b)
{
    double size = fabs(b->range.low);
    if (a->values || !mcv_node_is(b, b->range.low) || size > MAX_EXPANDED_POWER || 2 * size != floor(2 * size))
        return NULL;
    struct mcv_node *result = whole_power(g, a, (int)size);
    if (size != floor(size))
        result = mcv_binary(g, MCV_OP_MUL, result, mcv_unary(g, MCV_OP_SQRT, a));
    return b->range.low < 0 ? mcv_binary(g, MCV_OP_DIV, mcv_number(g, 1), result) : result;
}

static struct mcv_node *product(struct mcv_graph *g, enum mcv_op op, struct mcv_node *a, struct mcv_node *b)
{
    if (a->values && !b->values)
        return mcv_binary(g, op, b, a);
    if (mcv_node_is(b, 1))
        return a;
    if (mcv_node_is(b, -1))
        return negate(g, a);
    if (mcv_node_is(b, 0) && (op == MCV_OP_TIMES || !a->range.invalid))
        return mcv_number(g, 0);
    if (a == b)
        return mcv_unary(g, MCV_OP_SQUARE, a);
    if (a->op == MCV_OP_NEG && b->values && !a->values)
        return mcv_binary(g, op, a->operands[0], negate(g, b));
    if (op == MCV_OP_TIMES && b->values && !mcv_interval_holds(b->range, 0) && isfinite(b->range.high - b->range.low))
        return mcv_binary(g, MCV_OP_MUL, a, b);
    return NULL;
}

static struct mcv_node *quotient(struct mcv_graph *g, struct mcv_node *a, struct mcv_node *b)
{
    int exponent;
    /* The product may differ in the last place, which shows only in whole numbers and data. */
    bool inexact = a->uses & (MCV_USES_UNKNOWN | MCV_USES_NOISE) && !a->whole && isnormal(1 / b->range.low);
    if (mcv_node_is(b, b->range.low) && (inexact || (fabs(frexp(b->range.low, &exponent)) == 0.5 && exponent > -1000)))
        return mcv_binary(g, MCV_OP_MUL, a, mcv_number(g, 1 / b->range.low));
    if (b->op == MCV_OP_EXP)
        return mcv_binary(g, MCV_OP_MUL, a, mcv_unary(g, MCV_OP_EXP, negate(g, b->operands[0])));
    return NULL;
}

static struct mcv_node *minus_log1p_exp(struct mcv_graph *g, struct mcv_node *a)
{
    return negate(g, mcv_binary(g, MCV_OP_LOGSUMEXP, a, mcv_number(g, 0)));
}

static struct mcv_node *logarithm(struct mcv_graph *g, struct mcv_node *a)
{
    if (a->op == MCV_OP_LOGISTIC)
        return minus_log1p_exp(g, negate(g, a->operands[0]));
    if (a->op == MCV_OP_SUB && mcv_node_is(a->operands[0], 1) && a->operands[1]->op == MCV_OP_LOGISTIC)
        return minus_log1p_exp(g, a->operands[1]->operands[0]);
    return operand_if(a, MCV_OP_EXP);
}

static struct mcv_node *logarithm_1p(struct mcv_graph *g, struct mcv_node *a)
{
    if (a->op == MCV_OP_EXP)
        return mcv_binary(g, MCV_OP_LOGSUMEXP, a->operands[0], mcv_number(g, 0));
    if (a->op == MCV_OP_NEG && a->operands[0]->op == MCV_OP_LOGISTIC)
        return minus_log1p_exp(g, a->operands[0]->operands[0]);
    return NULL;
}

static bool surely(const struct mcv_node *test, bool outcome)
{
    return !test->range.invalid && mcv_interval_is(mcv_interval_nonzero(test->range), outcome);
}

static struct mcv_node *by_algebra(struct mcv_graph *g, enum mcv_op op, struct mcv_node **in)
{
    struct mcv_node *a = in[0], *b = in[mcv_operations[op].arity > 1];
    switch (op) {
    case MCV_OP_ADD:
        if (b->op == MCV_OP_NEG)
            return mcv_binary(g, MCV_OP_SUB, a, b->operands[0]);
        if (a->op == MCV_OP_NEG)
            return mcv_binary(g, MCV_OP_SUB, b, a->operands[0]);
        return mcv_node_is(a, 0) ? b : mcv_node_is(b, 0) ? a : NULL;
    case MCV_OP_SUB:
        if (b->op == MCV_OP_NEG)
            return mcv_binary(g, MCV_OP_ADD, a, b->operands[0]);
        return mcv_node_is(b, 0) ? a : mcv_node_is(a, 0) ? negate(g, b) : NULL;
    case MCV_OP_MUL:
    case MCV_OP_TIMES:
        return product(g, op, a, b);
    case MCV_OP_DIV:
        return quotient(g, a, b);
    case MCV_OP_POW:
        return power(g, a, b);
    case MCV_OP_NEG:
    case MCV_OP_NOT:
        return op == MCV_OP_NEG || (a->op == op && a->operands[0]->whole && a->operands[0]->range.low >= 0 &&
                                    a->operands[0]->range.high <= 1)
                   ? operand_if(a, op)
                   : NULL;
    case MCV_OP_ABS:
        return a->range.low >= 0 ? a : NULL;
    case MCV_OP_FLOOR:
        return a->whole ? a : NULL;
    case MCV_OP_MIN:
    case MCV_OP_MAX:
        if (a->range.invalid || b->range.invalid || (a->range.high > b->range.low && b->range.high > a->range.low))
            return NULL;
        return (a->range.high <= b->range.low) == (op == MCV_OP_MIN) ? a : b;
    case MCV_OP_LOG:
        return logarithm(g, a);
    case MCV_OP_LOG1P:
        return logarithm_1p(g, a);
    case MCV_OP_AND:
        return surely(a, true) ? mcv_unary(g, MCV_OP_NOT, mcv_unary(g, MCV_OP_NOT, b)) : NULL;
    case MCV_OP_CHOOSE:
        return surely(a, true) ? b : surely(a, false) ? in[2] : NULL;
    case MCV_OP_REQUIRE:
        return surely(b, true) ? a : NULL;
    default:
        return NULL;
    }
}

/* A scalar that was spread is worked on as a scalar. */
static struct mcv_node *elementwise(struct mcv_graph *g, const struct mcv_node *wanted)
{
    struct mcv_node narrow = *wanted, *operands[3] = {0};
    bool changed = false;
    narrow.operands = operands;
    for (size_t k = 0; k < wanted->operand_count; k++) {
        struct mcv_node *scalar = operand_if(wanted->operands[k], MCV_OP_SPREAD);
        operands[k] = scalar ? scalar : wanted->operands[k];
        changed |= scalar != NULL;
    }
    if (wanted->op != MCV_OP_SPREAD)
        narrow.length = mcv_common_length(g, operands, wanted->operand_count);
    return changed ? mcv_node_make(g, &narrow) : by_algebra(g, wanted->op, wanted->operands);
}

static struct mcv_node *slice(struct mcv_graph *g, struct mcv_node *a, size_t offset, size_t length)
{
    if (length == a->length)
        return a;
    if (a->op == MCV_OP_SLICE)
        return mcv_slice(g, a->operands[0], a->offset + offset, length);
    if (a->op != MCV_OP_JOIN || a->values || a->operand_count > 64)
        return operand_if(a, MCV_OP_SPREAD);
    const size_t *starts = a->detail;
    size_t overlaps = 0, last = 0;
    for (size_t k = 0; k < a->operand_count; k++) {
        if (starts[k] < offset + length && offset < starts[k] + a->operands[k]->length) {
            overlaps++;
            last = k;
        }
    }
    if (overlaps != 1 || starts[last] > offset || starts[last] + a->operands[last]->length < offset + length)
        return NULL;
    return mcv_slice(g, a->operands[last], offset - starts[last], length);
}

/* Consecutive elements need no copy. */
static struct mcv_node *gather(struct mcv_graph *g, struct mcv_node *a, const struct mcv_node *index)
{
    if (!index->values || !index->whole || index->range.low < 1 || index->range.high > (double)a->length)
        return NULL;
    for (size_t i = 0; i < index->length; i++)
        if (index->values[i] != index->values[0] + (double)i)
            return NULL;
    return mcv_slice(g, a, (size_t)index->values[0] - 1, index->length);
}

static struct mcv_node *sum(struct mcv_graph *g, struct mcv_node *a)
{
    if (a->op == MCV_OP_SPREAD)
        return mcv_binary(g, MCV_OP_MUL, a->operands[0], mcv_number(g, (double)a->length));
    return a->op == MCV_OP_NEG ? negate(g, mcv_reduce(g, MCV_OP_SUM, a->operands[0])) : NULL;
}

struct mcv_node *mcv_simplify(struct mcv_graph *g, const struct mcv_node *wanted)
{
    if (!wanted->operand_count || mcv_op_is_random(wanted->op))
        return NULL;
    if (mcv_op_is_elementwise(wanted->op))
        return elementwise(g, wanted);
    struct mcv_node *a = wanted->operands[0];
    switch (wanted->op) {
    case MCV_OP_SUM:
        return a->length == 1 ? a : sum(g, a);
    case MCV_OP_PRODUCT:
    case MCV_OP_LARGEST:
        return a->length == 1 ? a : NULL;
    case MCV_OP_SLICE:
        return slice(g, a, wanted->offset, wanted->length);
    case MCV_OP_JOIN:
        return wanted->operand_count == 1 && a->length == wanted->length ? a : NULL;
    case MCV_OP_GATHER:
        return gather(g, a, wanted->operands[1]);
    default:
        return NULL;
    }
}
