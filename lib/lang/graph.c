#include "lang/graph.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lang/instruction.h"
#include "lang/range.h"
#include "lang/simplify.h"

void mcv_graph_init(struct mcv_graph *g)
{
    static const double ones[2 * MCV_ALIGNMENT / sizeof(double)] = {1};
    *g = (struct mcv_graph){
        .broken = {MCV_OP_CONSTANT, .length = 1, .values = ones, .range = MCV_SPAN(1, 1), .whole = true}};
}

void mcv_graph_release(struct mcv_graph *g)
{
    free(g->buckets);
    mcv_pool_release(&g->pool);
}

struct mcv_node *mcv_graph_fail(struct mcv_graph *g, enum mcv_status status, const char *format, ...)
{
    if (!mcv_graph_failed(g)) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(g->err.message, sizeof g->err.message, format, arguments);
        va_end(arguments);
        g->err.status = status;
        g->failed_at = g->at;
    }
    return &g->broken;
}

void *mcv_graph_alloc(struct mcv_graph *g, size_t count, size_t size)
{
    return mcv_graph_failed(g) ? NULL : mcv_pool_alloc(&g->pool, count, size, &g->err);
}

const char *mcv_graph_format(struct mcv_graph *g, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = mcv_graph_alloc(g, size, 1);
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static uint64_t hash(const struct mcv_node *node)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t h = ((node->offset ^ node->offset >> 32) * odd + node->length) * odd + node->op;
    for (size_t k = 0; k < node->operand_count; k++)
        h = (h ^ h >> 29) * odd + (uintptr_t)node->operands[k];
    return h * odd >> 32;
}

static bool same(const struct mcv_node *a, const struct mcv_node *b)
{
    if (a->op != b->op || a->length != b->length || a->offset != b->offset || a->operand_count != b->operand_count)
        return false;
    if (a->op == MCV_OP_POINT)
        return a->range.low == b->range.low && a->range.high == b->range.high && a->whole == b->whole;
    for (size_t k = 0; k < a->operand_count; k++)
        if (a->operands[k] != b->operands[k])
            return false;
    return a->op != MCV_OP_JOIN || memcmp(a->detail, b->detail, a->operand_count * sizeof(size_t)) == 0;
}

static void insert(struct mcv_graph *g, struct mcv_node *node)
{
    struct mcv_node **bucket = &g->buckets[hash(node) & (g->bucket_count - 1)];
    node->next_in_bucket = *bucket;
    *bucket = node;
}

static int grow_buckets(struct mcv_graph *g)
{
    size_t old_count = g->bucket_count, count = old_count ? 4 * old_count : 256;
    struct mcv_node **old = g->buckets, **buckets = mcv_alloc(count, sizeof *buckets, &g->err);
    if (!buckets)
        return -1;
    g->buckets = buckets;
    g->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct mcv_node *node = old[i], *next; node; node = next) {
            next = node->next_in_bucket;
            insert(g, node);
        }
    }
    free(old);
    return 0;
}

static bool all_whole(const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fabs(values[i]) < 0x1p52 && values[i] != (double)(int64_t)values[i])
            return false;
    return true;
}

static bool gives_whole(const struct mcv_node *node)
{
    bool elementwise = mcv_op_is_elementwise(node->op);
    unsigned traits = elementwise ? mcv_operations[node->op].traits : node->op == MCV_OP_PIXEL ? 0 : MCV_WHOLE;
    bool whole = traits & MCV_WHOLE;
    for (size_t k = 0; k < node->operand_count; k++)
        whole &= node->operands[k]->whole;
    return whole || traits & MCV_ALWAYS_WHOLE;
}

static void fold(struct mcv_graph *g, struct mcv_node *node)
{
    if (node->op == MCV_OP_SLICE) {
        node->values = node->operands[0]->values + node->offset;
        return;
    }
    struct mcv_operand few[3],
        *in = node->operand_count <= 3 ? few : mcv_graph_alloc(g, node->operand_count, sizeof *in);
    double *out = mcv_graph_alloc(g, node->length, sizeof *out);
    if (!in || !out)
        return;
    for (size_t k = 0; k < node->operand_count; k++)
        in[k] = mcv_operand_of(node->operands[k]->values, node->operands[k]->length, 1);
    struct mcv_instruction instruction = mcv_instruction_of(node, 1, in, out);
    instruction.run(&instruction, NULL);
    node->values = out;
}

/* Constant indices are converted once. */
static const uint32_t *positions(struct mcv_graph *g, const struct mcv_node *index, size_t length)
{
    uint32_t *known = index->values ? mcv_graph_alloc(g, index->length, sizeof *known) : NULL;
    for (size_t i = 0; known && i < index->length; i++) {
        double at = index->values[i];
        if (!(at >= 1 && at <= (double)length && at == floor(at)))
            return NULL;
        known[i] = (uint32_t)at - 1;
    }
    return known;
}

static void describe(struct mcv_graph *g, struct mcv_node *node)
{
    if (node->operand_count) {
        node->uses = mcv_op_is_random(node->op) ? MCV_USES_NOISE : 0;
        for (size_t k = 0; k < node->operand_count; k++)
            node->uses |= node->operands[k]->uses;
        if (node->op == MCV_OP_GATHER || node->op == MCV_OP_SCATTER)
            node->detail =
                positions(g, node->operands[1], node->op == MCV_OP_GATHER ? node->operands[0]->length : node->length);
        node->values = NULL;
        if (!node->uses)
            fold(g, node);
    }
    if (node->values) {
        node->range = mcv_interval_of(node->values, node->length);
        node->whole = all_whole(node->values, node->length);
    } else if (node->operand_count) {
        node->range = mcv_node_range(node);
        node->whole = gives_whole(node);
    }
}

static void *copy(struct mcv_graph *g, const void *from, size_t count, size_t size)
{
    void *to = mcv_graph_alloc(g, count, size);
    return to ? memcpy(to, from, count * size) : NULL;
}

static struct mcv_node *intern(struct mcv_graph *g, const struct mcv_node *wanted)
{
    if (g->node_count >= g->bucket_count && grow_buckets(g))
        return &g->broken;
    for (struct mcv_node *node = g->buckets[hash(wanted) & (g->bucket_count - 1)]; node; node = node->next_in_bucket)
        if (same(node, wanted))
            return node;
    if (++g->node_count > MCV_MAX_NODES)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "the program needs more than the limit of %d operations",
                              MCV_MAX_NODES);
    size_t count = wanted->operand_count;
    struct mcv_node *node = mcv_graph_alloc(g, sizeof *node + count * sizeof *node->operands, 1);
    if (!node)
        return &g->broken;
    *node = (struct mcv_node){wanted->op,
                              wanted->uses,
                              wanted->length,
                              wanted->offset,
                              wanted->detail,
                              count,
                              (struct mcv_node **)(node + 1),
                              wanted->values,
                              wanted->range,
                              wanted->whole,
                              g->at};
    for (size_t k = 0; k < count; k++)
        node->operands[k] = wanted->operands[k];
    if (node->op == MCV_OP_JOIN)
        node->detail = copy(g, wanted->detail, count, sizeof(size_t));
    if (node->op == MCV_OP_CONSTANT && node->length == 1)
        node->values = copy(g, wanted->values, 1, sizeof(double));
    if (!mcv_graph_failed(g))
        describe(g, node);
    if (mcv_graph_failed(g))
        return &g->broken;
    insert(g, node);
    return node;
}

struct mcv_node *mcv_node_make(struct mcv_graph *g, const struct mcv_node *wanted)
{
    if (wanted->length > MCV_MAX_LENGTH && wanted->op != MCV_OP_CONSTANT)
        mcv_graph_fail(g, MCV_BAD_USAGE, "a vector of %zu elements is past the limit of %d", wanted->length,
                       MCV_MAX_LENGTH);
    if (mcv_graph_failed(g))
        return &g->broken;
    struct mcv_node *node = mcv_simplify(g, wanted);
    if (node)
        return mcv_spread(g, node, wanted->length);
    node = intern(g, wanted);
    /* A test that the ranges decide. */
    if (node->uses && node->operand_count && node->whole && mcv_interval_is(node->range, node->range.low))
        return mcv_spread(g, mcv_number(g, node->range.low), node->length);
    return node;
}

struct mcv_node *mcv_number(struct mcv_graph *g, double value)
{
    struct mcv_node wanted = {MCV_OP_CONSTANT, .length = 1, .values = &value};
    memcpy(&wanted.offset, &value, sizeof value);
    return mcv_node_make(g, &wanted);
}

struct mcv_node *mcv_constants(struct mcv_graph *g, const double *values, size_t length)
{
    if (!values)
        return &g->broken;
    if (length == 1)
        return mcv_number(g, *values);
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_CONSTANT, 0, length, (uintptr_t)values, .values = values});
}

struct mcv_node *mcv_placeholder(struct mcv_graph *g, unsigned uses, size_t length, struct mcv_interval range,
                                 bool whole)
{
    return mcv_node_make(
        g, &(struct mcv_node){MCV_OP_PLACEHOLDER, uses, length, ++g->serial, .range = range, .whole = whole});
}
