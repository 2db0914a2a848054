#include "lang/mixture.h"

#include <stdlib.h>

#include "lang/formula.h"
#include "lang/logsplit.h"
#include "lang/schedule.h"

enum { MOST_TERMS = 512 };

struct terms {
    struct mcv_node *items[MOST_TERMS];
    size_t count, length;
};

static void add_term(struct terms *terms, struct mcv_node *term)
{
    if (!(term->uses & MCV_USES_UNKNOWN) || term->op == MCV_OP_LOGSUMEXP || terms->length + term->length > MOST_TERMS)
        return;
    terms->items[terms->count++] = term;
    terms->length += term->length;
}

static bool is_sum(const struct mcv_node *node)
{
    return node->op == MCV_OP_ADD || node->op == MCV_OP_SUM;
}

static void add_summands(struct mcv_graph *g, struct terms *terms, struct mcv_node *sum, int *budget)
{
    for (size_t k = 0; k < sum->operand_count && --*budget > 0; k++) {
        struct mcv_node *summand = sum->operands[k];
        if (is_sum(summand)) {
            add_summands(g, terms, summand, budget);
        } else if (summand->range.low >= 0) {
            struct mcv_split split = mcv_split(g, summand);
            add_term(terms, mcv_formula(g, "log(abs(a)) + b", split.factor, split.log));
        }
    }
}

struct mcv_node *mcv_mixture_terms(struct mcv_graph *g, struct mcv_node *log_density, size_t longest)
{
    struct terms terms = {.count = 0};
    struct mcv_schedule order = mcv_schedule(g, &log_density, 1, MCV_USES_UNKNOWN);
    for (size_t i = 0; i < order.count; i++) {
        struct mcv_node *node = order.nodes[i], **in = node->operands;
        if (!(node->uses & MCV_USES_UNKNOWN) || node->length > longest)
            continue;
        /* With a constant beside it, a term is part of a logistic function or the like. */
        if ((node->op == MCV_OP_LOGSUMEXP || node->op == MCV_OP_MAX) && !mcv_node_is(in[0], 0) &&
            !mcv_node_is(in[1], 0)) {
            add_term(&terms, in[0]);
            add_term(&terms, in[1]);
        } else if (node->op == MCV_OP_LARGEST) {
            add_term(&terms, in[0]);
        } else if (node->op == MCV_OP_LOG && is_sum(in[0])) {
            add_summands(g, &terms, in[0], &(int){2 * MOST_TERMS});
        }
    }
    free(order.nodes);
    return terms.count ? mcv_join(g, terms.items, NULL, terms.count, 0) : NULL;
}
