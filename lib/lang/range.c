#include "lang/range.h"

#include <float.h>
#include <string.h>

/* A sum whose terms a machine may add in any order, with or without fused multiplication. */
struct total {
    struct mcv_interval sum;
    double low_size, high_size, terms;
};

static void total_add(struct total *total, struct mcv_interval term, double times)
{
    bool invalid = total->sum.invalid || term.invalid;
    total->sum = mcv_interval_add(total->sum, MCV_SPAN(term.low * times, term.high * times));
    total->sum.invalid = invalid;
    total->low_size += fabs(term.low) * times;
    total->high_size += fabs(term.high) * times;
    total->terms += times;
}

static struct mcv_interval total_bound(const struct total *total, bool whole)
{
    struct mcv_interval sum = total->sum;
    double error = (total->terms + 1) * DBL_EPSILON;
    if (whole && total->low_size + total->high_size < 0x1p53)
        return sum;
    if (isfinite(sum.low))
        sum.low -= error * total->low_size;
    if (isfinite(sum.high))
        sum.high += error * total->high_size;
    return sum;
}

static struct mcv_interval binary(enum mcv_op op, struct mcv_interval a, struct mcv_interval b)
{
    return mcv_operation_bound(op, a, b, b);
}

static struct mcv_interval sum_of_copies(struct mcv_interval term, size_t count, bool whole)
{
    struct total total = {0};
    total_add(&total, term, (double)count);
    return total_bound(&total, whole);
}

/* Only the sign survives. */
static struct mcv_interval by_sign(struct mcv_interval a, struct mcv_interval b)
{
    return (struct mcv_interval){a.low >= 0 && b.low >= 0 ? 0 : -INFINITY, INFINITY, a.invalid || b.invalid};
}

static struct mcv_interval joined_range(const struct mcv_node *node)
{
    const size_t *starts = node->detail;
    struct mcv_interval range = node->operands[0]->range;
    size_t end = 0;
    bool tiled = true;
    for (size_t k = 0; k < node->operand_count; k++) {
        range = mcv_interval_hull(range, node->operands[k]->range);
        tiled &= starts[k] == end;
        end += node->operands[k]->length;
    }
    return tiled && end == node->length ? range : by_sign(range, range);
}

static bool may_miss(struct mcv_interval index, bool whole, size_t length)
{
    return index.invalid || !whole || index.low < 1 || index.high > (double)length;
}

struct mcv_interval mcv_node_range(const struct mcv_node *node)
{
    struct mcv_node *const *in = node->operands;
    struct mcv_interval a = in[0]->range, b = in[node->operand_count > 1]->range;
    if (mcv_op_is_elementwise(node->op))
        return mcv_operation_bound(node->op, a, b, in[node->operand_count - 1]->range);
    switch (node->op) {
    case MCV_OP_SUM:
        return sum_of_copies(a, in[0]->length, in[0]->whole);
    case MCV_OP_PRODUCT:
        return by_sign(a, a);
    case MCV_OP_LARGEST:
    case MCV_OP_SLICE:
        return a;
    case MCV_OP_JOIN:
        return joined_range(node);
    case MCV_OP_GATHER:
        a.invalid |= may_miss(b, in[1]->whole, in[0]->length);
        return a;
    case MCV_OP_PIXEL: {
        struct mcv_interval range = mcv_interval_hull(((const struct mcv_raster *)node->detail)->range, MCV_SPAN(0, 0));
        range.invalid = a.invalid || b.invalid;
        return range;
    }
    default:
        return by_sign(a, b);
    }
}

static struct mcv_interval element(const struct mcv_node *node, const struct mcv_interval *const *in, size_t k,
                                   size_t i)
{
    k = MCV_MIN(k, node->operand_count - 1);
    return in[k][node->operands[k]->length > 1 ? i : 0];
}

static struct mcv_interval reduced(const struct mcv_node *node, const struct mcv_interval *a)
{
    size_t count = node->operands[0]->length;
    if (node->op == MCV_OP_SUM) {
        struct total total = {0};
        for (size_t i = 0; i < count; i++)
            total_add(&total, a[i], 1);
        return total_bound(&total, node->whole);
    }
    struct mcv_interval result = a[0];
    for (size_t i = 1; i < count; i++)
        result = binary(node->op == MCV_OP_PRODUCT ? MCV_OP_MUL : MCV_OP_MAX, result, a[i]);
    bool exact = node->op == MCV_OP_LARGEST || (node->whole && mcv_interval_abs(result).high < 0x1p53);
    return exact ? result : mcv_interval_widen(result, (double)count * DBL_EPSILON);
}

static void joined(const struct mcv_node *node, const struct mcv_interval *const *in, struct mcv_interval *out)
{
    const size_t *starts = node->detail;
    memset(out, 0, node->length * sizeof *out);
    for (size_t k = 0; k < node->operand_count; k++)
        for (size_t i = 0; i < node->operands[k]->length; i++)
            out[starts[k] + i] = binary(MCV_OP_ADD, out[starts[k] + i], in[k][i]);
}

static struct mcv_interval gathered(const struct mcv_node *node, const struct mcv_interval *a,
                                    struct mcv_interval index)
{
    double length = (double)node->operands[0]->length;
    size_t first = (size_t)fmin(fmax(index.low, 1), length), last = (size_t)fmin(fmax(index.high, 1), length);
    struct mcv_interval result = a[first - 1];
    for (size_t i = first; i < last; i++)
        result = mcv_interval_hull(result, a[i]);
    result.invalid |= may_miss(index, node->operands[1]->whole, node->operands[0]->length);
    return result;
}

static struct mcv_interval matrix_row(const struct mcv_node *node, const struct mcv_interval *b, size_t i)
{
    struct total total = {0};
    for (size_t j = 0; j < node->operands[1]->length; j++) {
        double entry = node->operands[0]->values[j * node->length + i];
        total_add(&total, binary(MCV_OP_MUL, MCV_SPAN(entry, entry), b[j]), 1);
    }
    return total_bound(&total, node->whole);
}

static struct mcv_interval recurred(const struct mcv_node *node, struct mcv_interval a, struct mcv_interval before,
                                    struct mcv_interval b)
{
    struct total total = {0};
    total_add(&total, binary(MCV_OP_MUL, a, before), 1);
    total_add(&total, b, 1);
    return total_bound(&total, node->whole);
}

static struct mcv_interval pixels(const struct mcv_raster *raster, struct mcv_interval x, struct mcv_interval y)
{
    double width = (double)raster->width, height = (double)raster->height;
    bool leaves = x.low < 0 || y.low < 0 || x.high >= width || y.high >= height;
    struct mcv_interval result = leaves ? MCV_SPAN(0, 0) : MCV_SPAN(INFINITY, -INFINITY);
    result.invalid = x.invalid || y.invalid;
    if (x.high < 0 || y.high < 0 || x.low >= width || y.low >= height)
        return result;
    size_t left = (size_t)fmax(x.low, 0), right = (size_t)fmin(x.high, width - 1);
    for (size_t row = (size_t)fmax(y.low, 0); row <= (size_t)fmin(y.high, height - 1); row++) {
        for (size_t column = left; column <= right; column++) {
            double value = raster->values[row * raster->width + column];
            result.low = MCV_MIN(value, result.low);
            result.high = MCV_MAX(value, result.high);
        }
        if (result.low <= raster->range.low && result.high >= raster->range.high)
            break;
    }
    return result;
}

static struct mcv_interval element_bound(const struct mcv_node *node, const struct mcv_interval *const *in,
                                         const struct mcv_interval *out, size_t i)
{
    switch (node->op) {
    case MCV_OP_SUM:
    case MCV_OP_PRODUCT:
    case MCV_OP_LARGEST:
        return reduced(node, in[0]);
    case MCV_OP_SLICE:
        return in[0][node->offset + i];
    case MCV_OP_GATHER:
        return gathered(node, in[0], in[1][i]);
    case MCV_OP_MATRIX:
        return matrix_row(node, in[1], i);
    case MCV_OP_RECUR:
        return i ? recurred(node, element(node, in, 0, i), out[i - 1], element(node, in, 1, i)) : in[1][0];
    case MCV_OP_PIXEL:
        return pixels(node->detail, element(node, in, 0, i), element(node, in, 1, i));
    default:
        return node->range; /* these arise only in gradients */
    }
}

void mcv_node_bounds(const struct mcv_node *node, const struct mcv_interval *const *in, struct mcv_interval *out)
{
    if (node->op == MCV_OP_JOIN) {
        joined(node, in, out);
    } else if (mcv_op_is_elementwise(node->op)) {
        for (size_t i = 0; i < node->length; i++)
            out[i] = mcv_operation_bound(node->op, element(node, in, 0, i), element(node, in, 1, i),
                                         element(node, in, 2, i));
    } else {
        for (size_t i = 0; i < node->length; i++)
            out[i] = element_bound(node, in, out, i);
    }
}
