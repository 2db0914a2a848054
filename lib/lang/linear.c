#include "lang/linear.h"

#include <stdlib.h>
#include <string.h>

#include "lang/execute_kernel.h"

enum { MIN_ROWS = 24, MAX_TERMS = 256, MAX_COLUMNS = 400, MAX_VISITS = 2000, BLOCK_ROWS = 256, MAX_SPLIT_DEPTH = 8 };

/* Constant columns, each row scaled by `weights`, times the vector `coefficients`. */
struct term {
    const struct mcv_node *columns; /* a vector or a matrix; or NULL for ones, or with `groups` for indicators */
    const uint32_t *groups;
    const struct mcv_node *weights;
    struct mcv_node *coefficients;
};

struct combination {
    struct mcv_graph *g;
    size_t rows, width, dense_width, visits;
    bool has_matrix;
    struct term terms[MAX_TERMS];
    size_t count;
};

static bool add_term(struct combination *c, struct term term)
{
    for (struct term *known = c->terms; known < c->terms + c->count; known++) {
        if (known->columns == term.columns && known->groups == term.groups && known->weights == term.weights) {
            known->coefficients = mcv_binary(c->g, MCV_OP_ADD, known->coefficients, term.coefficients);
            return true;
        }
    }
    c->width += term.coefficients->length;
    c->dense_width += term.groups ? 1 : term.coefficients->length;
    if (c->count == MAX_TERMS || c->width > MAX_COLUMNS)
        return false;
    c->terms[c->count++] = term;
    return true;
}

static bool is_finite(const struct mcv_node *constant)
{
    return !constant->range.invalid && fabs(constant->range.low) < 1e100 && fabs(constant->range.high) < 1e100;
}

/* Adds node * scale * weights, where scale is a scalar and weights are constant. False if that is not linear. */
static bool collect(struct combination *c, struct mcv_node *node, struct mcv_node *scale, struct mcv_node *weights)
{
    struct mcv_graph *g = c->g;
    if (++c->visits > MAX_VISITS || !is_finite(weights))
        return false;
    if (node->length == 1)
        return add_term(c, (struct term){NULL, NULL, weights, mcv_binary(g, MCV_OP_MUL, scale, node)});
    if (node->values)
        return is_finite(node) && add_term(c, (struct term){node, NULL, weights, scale});
    if (!node->operand_count)
        return false;
    struct mcv_node *a = node->operands[0], *b = node->operands[node->operand_count - 1];
    if (node->op == MCV_OP_MUL && b->length > 1 && (a->length == 1 || a->values)) {
        a = b;
        b = node->operands[0];
    }
    switch (node->op) {
    case MCV_OP_SPREAD:
        return collect(c, a, scale, weights);
    case MCV_OP_NEG:
        return collect(c, a, mcv_unary(g, MCV_OP_NEG, scale), weights);
    case MCV_OP_ADD:
    case MCV_OP_SUB:
        return collect(c, a, scale, weights) &&
               collect(c, b, node->op == MCV_OP_ADD ? scale : mcv_unary(g, MCV_OP_NEG, scale), weights);
    case MCV_OP_MUL:
    case MCV_OP_DIV:
        if (b->length == 1)
            return collect(c, a, mcv_binary(g, node->op, scale, b), weights);
        return b->values && collect(c, a, scale, mcv_binary(g, node->op, weights, b));
    case MCV_OP_MATRIX:
        c->has_matrix = true;
        return is_finite(a) && add_term(c, (struct term){a, NULL, weights, mcv_binary(g, MCV_OP_MUL, b, scale)});
    case MCV_OP_GATHER:
        return node->detail &&
               add_term(c, (struct term){NULL, node->detail, weights, mcv_binary(g, MCV_OP_MUL, a, scale)});
    default:
        return false;
    }
}

/* Writes `count` rows of every column, from row `first`, with the columns `stride` apart. */
static void fill_rows(const struct combination *c, size_t first, size_t count, double *to, size_t stride)
{
    for (const struct term *term = c->terms; term < c->terms + c->count; term++) {
        for (size_t j = 0; j < term->coefficients->length; j++, to += stride) {
            for (size_t i = 0; i < count; i++) {
                double entry = term->columns ? term->columns->values[j * c->rows + first + i]
                                             : !term->groups || term->groups[first + i] == j;
                to[i] = entry * mcv_node_value(term->weights, first + i);
            }
        }
    }
}

/* Householder reflections fold a block of rows into the triangle, which is stored by columns. */
static void absorb_rows(double *triangle, size_t width, double *block, size_t rows)
{
    const struct mcv_execute_kernels *kernels = MCV_KERNELS(mcv_execute_kernels);
    for (size_t j = 0; j < width; j++) {
        const double *below = block + j * BLOCK_ROWS;
        double *diagonal = &triangle[j * width + j], squares = kernels->dot(below, below, rows);
        if (squares < 1e-290)
            continue;
        double norm = copysign(sqrt(*diagonal * *diagonal + squares), *diagonal), lead = *diagonal + norm;
        *diagonal = -norm;
        for (size_t k = j + 1; k < width; k++) {
            double *other = block + k * BLOCK_ROWS, *top = &triangle[k * width + j];
            double amount = (lead * *top + kernels->dot(below, other, rows)) / (norm * lead);
            *top -= amount * lead;
            kernels->add_scaled(other, -amount, below, rows);
        }
    }
}

static void add_column_sums(double *sums, size_t width, double *block, size_t rows)
{
    for (size_t j = 0; j < width; j++)
        for (size_t i = 0; i < rows; i++)
            sums[j] += block[j * BLOCK_ROWS + i];
}

/* Condenses the columns to `height` rows, and multiplies those by the coefficients. */
static struct mcv_node *condense(const struct combination *c, size_t height,
                                 void (*absorb)(double *, size_t, double *, size_t))
{
    struct mcv_graph *g = c->g;
    double *small = mcv_graph_alloc(g, height * c->width, sizeof *small);
    double *block = small ? mcv_alloc_raw(BLOCK_ROWS * c->width, sizeof *block, &g->err) : NULL;
    if (!block)
        return &g->broken;
    for (size_t first = 0; first < c->rows; first += BLOCK_ROWS) {
        size_t count = MCV_MIN(c->rows - first, BLOCK_ROWS);
        fill_rows(c, first, count, block, BLOCK_ROWS);
        absorb(small, c->width, block, count);
    }
    free(block);
    struct mcv_node *pieces[MAX_TERMS];
    for (size_t k = 0; k < c->count; k++)
        pieces[k] = c->terms[k].coefficients;
    return mcv_vector_op(g, MCV_OP_MATRIX, height, mcv_constants(g, small, height * c->width),
                         mcv_join(g, pieces, NULL, c->count, 0));
}

struct mcv_node *mcv_sum(struct mcv_graph *g, struct mcv_node *a)
{
    if (a->values || a->length < MIN_ROWS)
        return mcv_reduce(g, MCV_OP_SUM, a);
    struct combination c = {g, a->length};
    struct mcv_node *one = mcv_number(g, 1);
    bool squares = a->op == MCV_OP_SQUARE;
    if (collect(&c, squares ? a->operands[0] : a, one, one)) {
        if (squares && 2 * c.width <= c.rows && c.width * c.width <= c.rows * (c.dense_width + 4))
            a = mcv_unary(g, MCV_OP_SQUARE, condense(&c, c.width, absorb_rows));
        else if (!squares && c.has_matrix)
            a = condense(&c, 1, add_column_sums);
    }
    return mcv_reduce(g, MCV_OP_SUM, a);
}

/* `count` is the number of elements that a scalar stands for. */
static struct mcv_node *sum_terms(struct mcv_graph *g, struct mcv_node *node, size_t count, int depth)
{
    if (node->length == 1 || node->values || !node->operand_count || depth > MAX_SPLIT_DEPTH)
        return mcv_sum(g, mcv_spread(g, node, count));
    struct mcv_node *a = node->operands[0], *b = node->operands[node->operand_count - 1];
    bool scales = node->op == MCV_OP_MUL || node->op == MCV_OP_TIMES;
    if (node->op == MCV_OP_ADD || node->op == MCV_OP_SUB)
        return mcv_binary(g, node->op, sum_terms(g, a, count, depth + 1), sum_terms(g, b, count, depth + 1));
    if (node->op == MCV_OP_NEG)
        return mcv_unary(g, MCV_OP_NEG, sum_terms(g, a, count, depth + 1));
    /* What is scaled may be a difference of large numbers, so it is not split further. */
    if (scales && (a->length == 1 || b->length == 1))
        return mcv_binary(g, node->op,
                          sum_terms(g, a->length == 1 ? b : a, count, MAX_SPLIT_DEPTH + (a->op != MCV_OP_SQUARE)),
                          a->length == 1 ? a : b);
    if (node->op == MCV_OP_SQUARE && a->op == MCV_OP_MUL && a->operands[1]->length == 1)
        return mcv_binary(g, MCV_OP_MUL, mcv_sum(g, mcv_unary(g, MCV_OP_SQUARE, a->operands[0])),
                          mcv_unary(g, MCV_OP_SQUARE, a->operands[1]));
    return mcv_sum(g, node);
}

struct mcv_node *mcv_sum_terms(struct mcv_graph *g, struct mcv_node *a)
{
    return sum_terms(g, a, a->length, 0);
}
