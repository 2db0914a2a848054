#include "lang/operation.h"

#include <float.h>

#include "lang/special.h"

const struct mcv_operation mcv_operations[MCV_ELEMENTWISE_COUNT] = {
#define VECTOR(id, name, arity, traits, value, bound, ...) {name, arity, traits, {__VA_ARGS__}},
#define SCALAR VECTOR
#include "lang/operations.def.h"
#undef VECTOR
};

static struct mcv_interval bound_choice(struct mcv_interval test, struct mcv_interval yes, struct mcv_interval no)
{
    test = mcv_interval_nonzero(test);
    return test.low ? yes : test.high ? mcv_interval_hull(yes, no) : no;
}

static double logistic(double x)
{
    return x < -708 ? 0 : 1 / (1 + exp(-x));
}

static struct mcv_interval bound_logistic(struct mcv_interval a)
{
    struct mcv_interval result = mcv_interval_widen(MCV_SPAN(logistic(a.low), logistic(a.high)), 16 * DBL_EPSILON);
    return MCV_SPAN(result.low, fmin(result.high, 1));
}

static struct mcv_interval bound_bessel(double (*rising)(double), struct mcv_interval a)
{
    return mcv_interval_widen(MCV_SPAN(rising(a.low) - 1e-14, rising(a.high) + 1e-14), 1e-13);
}

/* Or falls: on a domain from `first` to `last`, with values from `least` to `most`. */
#define RISES(function, first, last, least, most)                                                                      \
    mcv_interval_monotonic(function, a, MCV_SPAN(first, last), MCV_SPAN(least, most))

static struct mcv_interval own_bound(enum mcv_op op, struct mcv_interval a, struct mcv_interval b,
                                     struct mcv_interval c)
{
    // NOLINTBEGIN(bugprone-branch-clone): operations may share a bound
    switch (op) {
#define VECTOR(id, name, arity, traits, value, bound, ...)                                                             \
    case MCV_OP_##id:                                                                                                  \
        return bound;
#include "lang/operations.def.h"
    default:
        return MCV_ANYTHING;
    }
    // NOLINTEND(bugprone-branch-clone)
}

static bool is_zero(struct mcv_interval a)
{
    return !a.invalid && mcv_interval_is(a, 0);
}

struct mcv_interval mcv_operation_bound(enum mcv_op op, struct mcv_interval a, struct mcv_interval b,
                                        struct mcv_interval c)
{
    struct mcv_interval result = own_bound(op, a, b, c);
    size_t arity = mcv_operations[op].arity;
    if (op == MCV_OP_CHOOSE || (op == MCV_OP_AND && mcv_interval_is(a, 0)))
        result.invalid |= a.invalid;
    else if (op == MCV_OP_TIMES && (is_zero(a) || is_zero(b)))
        result = MCV_SPAN(0, 0);
    else if (op != MCV_OP_MISSING)
        result.invalid |= a.invalid || (arity > 1 && b.invalid) || (arity > 2 && c.invalid);
    return result;
}
