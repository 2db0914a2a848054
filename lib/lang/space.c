#include "lang/space.h"

#include "lang/schedule.h"
#include "lang/variable.h"

struct ends {
    struct mcv_node *low, *high;
    bool has_low, has_high;
};

static struct ends ends_of(struct mcv_node *low, struct mcv_node *high)
{
    return (struct ends){low, high, !mcv_is_open_end(low), !mcv_is_open_end(high)};
}

static struct ends value_ends(struct mcv_graph *g, const struct mcv_variable *v)
{
    return ends_of(mcv_substituted(g, v->low), mcv_substituted(g, v->high));
}

/* Its box coordinates are its values. */
static bool is_plain(const struct mcv_variable *v)
{
    return !v->unknown->constraint && v->low->values && v->high->values;
}

struct mcv_interval mcv_value_range(const struct mcv_variable *v, size_t i)
{
    struct mcv_interval range = MCV_SPAN(v->low->values ? mcv_node_value(v->low, i) : v->low->range.low,
                                         v->high->values ? mcv_node_value(v->high, i) : v->high->range.high);
    return v->unknown->integer ? MCV_SPAN(ceil(range.low), floor(range.high)) : range;
}

struct mcv_interval mcv_box_range(const struct mcv_variable *v, size_t i)
{
    struct mcv_interval range = mcv_value_range(v, i);
    range.high += v->unknown->integer;
    if (is_plain(v) || v->unknown->integer)
        return range;
    struct ends ends = ends_of(v->low, v->high);
    if (ends.has_low && ends.has_high)
        return MCV_UNIT;
    return ends.has_low || ends.has_high || i > 0 ? MCV_NOT_NEGATIVE : MCV_ANYTHING;
}

static struct mcv_node *total(struct mcv_graph *g, struct mcv_node *terms, size_t length)
{
    return mcv_reduce(g, MCV_OP_SUM, mcv_spread(g, terms, length));
}

static struct mcv_node *rest(struct mcv_graph *g, struct mcv_node *vector)
{
    return mcv_slice(g, vector, 1, vector->length - 1);
}

static struct mcv_node *pair(struct mcv_graph *g, struct mcv_node *first, struct mcv_node *second)
{
    return mcv_join(g, (struct mcv_node *[]){first, second}, NULL, 2, 0);
}

static struct mcv_mapped onto(struct mcv_graph *g, struct mcv_node *free, struct ends ends)
{
    if (ends.has_low && ends.has_high)
        return (struct mcv_mapped){
            mcv_formula(g, "a + (b - a) * logistic(c)", ends.low, ends.high, free),
            total(g, mcv_formula(g, "log(b - a) + (c - 2 * log1p_exp(c))", ends.low, ends.high, free), free->length)};
    if (!ends.has_low && !ends.has_high)
        return (struct mcv_mapped){free, mcv_number(g, 0)};
    return (struct mcv_mapped){mcv_formula(g, ends.has_low ? "a + exp(c)" : "b - exp(c)", ends.low, ends.high, free),
                               total(g, free, free->length)};
}

static struct mcv_node *back_from(struct mcv_graph *g, struct mcv_node *value, struct ends ends)
{
    const char *inverse = ends.has_low
                              ? ends.has_high ? "log(max(c - a, 0)) - log(max(b - c, 0))" : "log(max(c - a, 0))"
                          : ends.has_high ? "log(max(b - c, 0))"
                                          : "c";
    return mcv_formula(g, inverse, ends.low, ends.high, value);
}

/* Each coordinate is the share that its piece takes of what is left of a stick. */
static struct mcv_mapped break_stick(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *shares,
                                     struct ends ends)
{
    struct mcv_node *log_left = mcv_formula(g, "cumsum(log1p(-a))", shares);
    struct mcv_node *log_before = mcv_shift(g, mcv_number(g, 0), log_left);
    struct mcv_node *log_jacobian = total(g, log_before, shares->length);
    if (v->unknown->constraint == MCV_ORDERED)
        return (struct mcv_mapped){
            mcv_formula(g, "a - (b - a) * expm1(c)", ends.low, ends.high, log_left),
            mcv_formula(g, "a + b", log_jacobian,
                        total(g, mcv_formula(g, "log(b - a)", ends.low, ends.high), shares->length))};
    struct mcv_node *logs =
        pair(g, mcv_formula(g, "log(a) + b", shares, log_before), mcv_slice(g, log_left, shares->length - 1, 1));
    return (struct mcv_mapped){mcv_unary(g, MCV_OP_EXP, logs), log_jacobian};
}

struct mcv_mapped mcv_box_to_value(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *box)
{
    struct mcv_node *zero = mcv_number(g, 0);
    if (v->unknown->integer)
        return (struct mcv_mapped){mcv_unary(g, MCV_OP_FLOOR, box), zero};
    if (is_plain(v))
        return (struct mcv_mapped){box, zero};
    struct ends ends = value_ends(g, v);
    if (ends.has_low && ends.has_high && v->unknown->constraint)
        return break_stick(g, v, box, ends);
    if (ends.has_low && ends.has_high)
        return (struct mcv_mapped){mcv_formula(g, "a + (b - a) * c", ends.low, ends.high, box),
                                   total(g, mcv_formula(g, "log(max(b - a, 0))", ends.low, ends.high), box->length)};
    /* The coordinates are the distance from the one end, or the gaps of an ordered vector. */
    const char *formula = !v->unknown->constraint ? ends.has_low ? "a + c" : "b - c"
                          : ends.has_low          ? "a + cumsum(c)"
                          : ends.has_high         ? "b - (sum(c) - cumsum(c) + c)"
                                                  : "cumsum(c)";
    return (struct mcv_mapped){mcv_formula(g, formula, ends.low, ends.high, box), zero};
}

/* Makes free coordinates of 0 the middle of a simplex, and an even spread of a bounded ordered vector. */
static struct mcv_node *stick_offsets(struct mcv_graph *g, size_t count)
{
    return mcv_formula(g, "log(len(a) + 1 - cumsum(a))", mcv_spread(g, mcv_number(g, 1), count));
}

static struct ends box_ends(struct mcv_graph *g, const struct mcv_variable *v, size_t i)
{
    struct mcv_interval range = mcv_box_range(v, i);
    return is_plain(v) ? ends_of(v->low, v->high) : ends_of(mcv_number(g, range.low), mcv_number(g, range.high));
}

struct mcv_mapped mcv_free_to_value(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *free)
{
    if (v->unknown->integer)
        return (struct mcv_mapped){free, mcv_number(g, 0)};
    struct ends ends = box_ends(g, v, 0);
    struct mcv_mapped box;
    if (v->unknown->constraint && !ends.has_low) {
        box = onto(g, rest(g, free), box_ends(g, v, 1));
        box.value = pair(g, mcv_slice(g, free, 0, 1), box.value);
    } else if (v->unknown->constraint && ends.has_high) {
        box = onto(g, mcv_formula(g, "a - b", free, stick_offsets(g, free->length)), ends);
    } else {
        box = onto(g, free, ends);
    }
    struct mcv_mapped value = mcv_box_to_value(g, v, box.value);
    value.log_jacobian = mcv_binary(g, MCV_OP_ADD, value.log_jacobian, box.log_jacobian);
    return value;
}

struct mcv_node *mcv_value_to_free(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *value)
{
    if (v->unknown->integer)
        return value;
    struct ends ends = value_ends(g, v);
    if (!v->unknown->constraint)
        return back_from(g, value, ends);
    size_t count = v->unknown->free_length;
    const char *log_gap = "log(max(a - b, 0))", *log_odds = "log(max(a, 0)) - log(max(b, 0)) + c";
    if (v->unknown->constraint == MCV_SIMPLEX) {
        struct mcv_node *left = mcv_vector_op(g, MCV_OP_RECUR_BACKWARD, count, mcv_number(g, 1), rest(g, value));
        return mcv_formula(g, log_odds, mcv_slice(g, value, 0, count), left, stick_offsets(g, count));
    }
    if (ends.has_low && ends.has_high)
        return mcv_formula(g, log_odds, mcv_formula(g, "a - b", value, mcv_shift(g, ends.low, value)),
                           mcv_formula(g, "a - b", ends.high, value), stick_offsets(g, count));
    if (ends.has_low)
        return mcv_formula(g, log_gap, value, mcv_shift(g, ends.low, value));
    if (ends.has_high)
        return mcv_formula(g, log_gap, pair(g, rest(g, value), ends.high), value);
    return pair(g, mcv_slice(g, value, 0, 1),
                mcv_formula(g, log_gap, rest(g, value), mcv_slice(g, value, 0, count - 1)));
}

struct mcv_node *mcv_value_in_range(struct mcv_graph *g, const struct mcv_variable *v, struct mcv_node *value)
{
    struct ends ends = value_ends(g, v);
    struct mcv_node *inside = mcv_number(g, 1);
    if (ends.has_low)
        inside = mcv_formula(g, "a >= b", value, ends.low);
    if (ends.has_high)
        inside = mcv_formula(g, "a && b <= c", inside, value, ends.high);
    if (v->unknown->integer && !value->whole)
        inside = mcv_formula(g, "a && b == floor(b)", inside, value);
    if (v->unknown->constraint == MCV_ORDERED)
        inside = mcv_formula(g, "a && b >= c", inside, value, mcv_shift(g, mcv_number(g, -INFINITY), value));
    if (v->unknown->constraint == MCV_SIMPLEX)
        inside = mcv_formula(g, "a && abs(sum(b) - 1) < 1e-6", inside, value);
    return mcv_node_is(inside, 1) ? mcv_number(g, 1) : mcv_reduce(g, MCV_OP_PRODUCT, inside);
}
