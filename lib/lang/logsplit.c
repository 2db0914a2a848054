#include "lang/logsplit.h"

#include <stdlib.h>

#include "lang/formula.h"
#include "lang/linear.h"

/* A product of more elements than this might leave the range of doubles. */
enum { LONG_PRODUCT = 24, SHORT_SUM = 32, MAX_DEPTH = 1200 };

static struct mcv_split split(struct mcv_graph *g, struct mcv_node *node, int depth);

static bool is_plain(struct mcv_split a)
{
    return mcv_node_is(a.log, 0);
}

static bool is_unsigned(struct mcv_split a)
{
    return a.factor->range.low >= 0;
}

static struct mcv_node *log_of_size(struct mcv_graph *g, struct mcv_split a)
{
    return mcv_formula(g, "log(abs(a)) + b", a.factor, a.log);
}

static struct mcv_split only_log(struct mcv_graph *g, struct mcv_node *log)
{
    return (struct mcv_split){mcv_number(g, 1), log};
}

static struct mcv_split product(struct mcv_graph *g, struct mcv_split a, size_t length)
{
    if (length > LONG_PRODUCT)
        a = (struct mcv_split){is_unsigned(a) ? mcv_number(g, 1) : mcv_formula(g, "sign(a)", a.factor),
                               log_of_size(g, a)};
    return (struct mcv_split){mcv_reduce(g, MCV_OP_PRODUCT, mcv_spread(g, a.factor, length)),
                              mcv_sum_terms(g, mcv_spread(g, a.log, length))};
}

/* Taken a pair at a time, a few terms keep tight bounds. */
static struct mcv_node *log_of_sum(struct mcv_graph *g, struct mcv_node *logs)
{
    if (logs->length > SHORT_SUM)
        return mcv_formula(g, "logsumexp(a)", logs);
    struct mcv_node *sum = mcv_slice(g, logs, 0, 1);
    for (size_t i = 1; i < logs->length; i++)
        sum = mcv_binary(g, MCV_OP_LOGSUMEXP, sum, mcv_slice(g, logs, i, 1));
    return sum;
}

/* A factor of NULL leaves the node as it is. */
static struct mcv_split by_rule(struct mcv_graph *g, struct mcv_node *node, int depth)
{
    struct mcv_node **in = node->operands;
    struct mcv_split a, b, none = {0};
    switch (node->op) {
    case MCV_OP_EXP:
        return only_log(g, in[0]);
    case MCV_OP_LOGISTIC:
        return only_log(g, mcv_unary(g, MCV_OP_LOG, node));
    case MCV_OP_SPREAD:
        return split(g, in[0], depth);
    case MCV_OP_MUL:
    case MCV_OP_TIMES:
    case MCV_OP_DIV:
        a = split(g, in[0], depth), b = split(g, in[1], depth);
        return (struct mcv_split){mcv_binary(g, node->op, a.factor, b.factor),
                                  mcv_binary(g, node->op == MCV_OP_DIV ? MCV_OP_SUB : MCV_OP_ADD, a.log, b.log)};
    case MCV_OP_NEG:
    case MCV_OP_ABS:
    case MCV_OP_SQUARE:
    case MCV_OP_SQRT:
        a = split(g, in[0], depth);
        double power = node->op == MCV_OP_SQUARE ? 2 : node->op == MCV_OP_SQRT ? 0.5 : 1;
        return (struct mcv_split){mcv_unary(g, node->op, a.factor),
                                  mcv_binary(g, MCV_OP_MUL, a.log, mcv_number(g, power))};
    case MCV_OP_POW:
        a = split(g, in[0], depth);
        if (is_unsigned(a) && !node->values)
            return only_log(g, mcv_binary(g, MCV_OP_TIMES, log_of_size(g, a), in[1]));
        return (struct mcv_split){mcv_binary(g, MCV_OP_POW, a.factor, in[1]),
                                  mcv_binary(g, MCV_OP_TIMES, a.log, in[1])};
    case MCV_OP_CHOOSE:
        a = split(g, in[1], depth), b = split(g, in[2], depth);
        return is_plain(a) && is_plain(b)
                   ? none
                   : (struct mcv_split){mcv_choose(g, in[0], a.factor, b.factor), mcv_choose(g, in[0], a.log, b.log)};
    case MCV_OP_ADD:
        a = split(g, in[0], depth), b = split(g, in[1], depth);
        return (is_plain(a) && is_plain(b)) || !is_unsigned(a) || !is_unsigned(b)
                   ? none
                   : only_log(g, mcv_binary(g, MCV_OP_LOGSUMEXP, log_of_size(g, a), log_of_size(g, b)));
    case MCV_OP_SUM:
        a = split(g, in[0], depth);
        return is_plain(a) || !is_unsigned(a)
                   ? none
                   : only_log(g, log_of_sum(g, mcv_spread(g, log_of_size(g, a), in[0]->length)));
    case MCV_OP_PRODUCT:
        return product(g, split(g, in[0], depth), in[0]->length);
    default:
        return none;
    }
}

static struct mcv_split split(struct mcv_graph *g, struct mcv_node *node, int depth)
{
    if (node->split[0])
        return (struct mcv_split){node->split[0], node->split[1]};
    double size = node->values && !node->range.invalid ? mcv_interval_abs(node->range).high : NAN;
    bool moderate = size > 1e-50 && size < 1e50;
    struct mcv_split result = {0};
    g->at = node->at;
    if (!moderate && depth < MAX_DEPTH)
        result = by_rule(g, node, depth + 1);
    if (!result.factor && !moderate && size > 0 && isfinite(size))
        result = (struct mcv_split){mcv_binary(g, MCV_OP_DIV, node, mcv_number(g, size)), mcv_number(g, log(size))};
    if (!result.factor)
        result = (struct mcv_split){node, mcv_number(g, 0)};
    node->split[0] = result.factor;
    node->split[1] = result.log;
    return result;
}

static bool is_link(const struct mcv_node *node)
{
    return !node->split[0] && !node->values &&
           (node->op == MCV_OP_MUL || node->op == MCV_OP_TIMES || node->op == MCV_OP_DIV || node->op == MCV_OP_ADD);
}

/* A long product or sum is split from its far end, so that it never comes to the limit of depth. */
static void split_chain(struct mcv_graph *g, struct mcv_node *node)
{
    struct mcv_node **links = NULL;
    size_t count = 0, capacity = 0;
    for (; is_link(node) && !MCV_RESERVE(links, capacity, count + 1, &g->err); node = node->operands[0])
        links[count++] = node;
    while (count)
        split(g, links[--count], 0);
    free(links);
}

struct mcv_split mcv_split(struct mcv_graph *g, struct mcv_node *node)
{
    const char *at = g->at;
    split_chain(g, node);
    struct mcv_split result = split(g, node, 0);
    g->at = at;
    return result;
}

struct mcv_node *mcv_split_log(struct mcv_graph *g, struct mcv_node *node)
{
    struct mcv_split parts = node->values ? (struct mcv_split){node, mcv_number(g, 0)} : mcv_split(g, node);
    if (is_plain(parts) || !is_unsigned(parts) || parts.factor->range.invalid)
        return mcv_unary(g, MCV_OP_LOG, node);
    return mcv_spread(g, log_of_size(g, parts), node->length);
}
