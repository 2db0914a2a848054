#include "lang/interval.h"

#include <float.h>

#include "base/memory.h"
#include "lang/special.h"

/* libmvec errs by up to 4 units in the last place, and libm by 2. */
static const double library_error = 8 * DBL_EPSILON;

/* An end that came out as NaN says nothing. */
static struct mcv_interval span(double low, double high)
{
    return MCV_SPAN(isnan(low) ? -INFINITY : low, isnan(high) ? INFINITY : high);
}

static struct mcv_interval between(double a, double b)
{
    return isnan(a) || isnan(b) ? MCV_ANYTHING : MCV_SPAN(MCV_MIN(a, b), MCV_MAX(a, b));
}

static struct mcv_interval clamp(struct mcv_interval a, struct mcv_interval range)
{
    a.low = MCV_MIN(MCV_MAX(a.low, range.low), range.high);
    a.high = MCV_MAX(MCV_MIN(a.high, range.high), range.low);
    return a;
}

static struct mcv_interval pad(struct mcv_interval a, double by)
{
    return span(a.low - by, a.high + by);
}

struct mcv_interval mcv_interval_of(const double *values, size_t count)
{
    struct mcv_interval a = MCV_SPAN(INFINITY, -INFINITY);
    for (size_t i = 0; i < count; i++) {
        a.low = MCV_MIN(values[i], a.low);
        a.high = MCV_MAX(values[i], a.high);
        a.invalid |= isnan(values[i]);
    }
    return a.low <= a.high ? a : (struct mcv_interval){-INFINITY, INFINITY, true};
}

struct mcv_interval mcv_interval_hull(struct mcv_interval a, struct mcv_interval b)
{
    return (struct mcv_interval){MCV_MIN(a.low, b.low), MCV_MAX(a.high, b.high), a.invalid || b.invalid};
}

struct mcv_interval mcv_interval_widen(struct mcv_interval a, double fraction)
{
    a.low *= a.low > 0 ? 1 - fraction : 1 + fraction;
    a.high *= a.high > 0 ? 1 + fraction : 1 - fraction;
    return a;
}

struct mcv_interval mcv_interval_add(struct mcv_interval a, struct mcv_interval b)
{
    /* Nothing added to -inf gives a number above it: so a density that is zero stays zero. */
    if (a.high == -INFINITY || b.high == -INFINITY)
        return MCV_SPAN(-INFINITY, -INFINITY);
    return span(a.low + b.low, a.high + b.high);
}

struct mcv_interval mcv_interval_negate(struct mcv_interval a)
{
    return MCV_SPAN(-a.high, -a.low);
}

static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

struct mcv_interval mcv_interval_multiply(struct mcv_interval a, struct mcv_interval b)
{
    return mcv_interval_hull(between(times(a.low, b.low), times(a.low, b.high)),
                             between(times(a.high, b.low), times(a.high, b.high)));
}

struct mcv_interval mcv_interval_divide(struct mcv_interval a, struct mcv_interval b)
{
    if (b.low < 0 && b.high > 0)
        return MCV_ANYTHING;
    if (b.low < 0)
        return mcv_interval_negate(mcv_interval_divide(a, mcv_interval_negate(b)));
    double near = fabs(b.low), far = fabs(b.high);
    struct mcv_interval result = span(a.low / (a.low < 0 ? near : far), a.high / (a.high > 0 ? near : far));
    return clamp(result, MCV_SPAN(a.low >= 0 ? 0 : -INFINITY, a.high <= 0 ? 0 : INFINITY));
}

struct mcv_interval mcv_interval_modulo(struct mcv_interval a, struct mcv_interval b)
{
    struct mcv_interval any = {MCV_MIN(b.low, 0), MCV_MAX(b.high, 0), mcv_interval_holds(b, 0)};
    double turns = floor(a.low / b.low);
    if (b.low != b.high || !isfinite(turns) || turns != floor(a.high / b.low))
        return any;
    struct mcv_interval rest = span(a.low - turns * b.low, a.high - turns * b.low);
    bool exact = a.low == floor(a.low) && a.high == a.low && b.low == floor(b.low) && fabs(a.low) < 0x1p52;
    return clamp(exact ? rest : pad(rest, fabs(turns * b.low) * 2 * DBL_EPSILON), any);
}

struct mcv_interval mcv_interval_abs(struct mcv_interval a)
{
    return MCV_SPAN(MCV_MAX(MCV_MAX(a.low, -a.high), 0), MCV_MAX(-a.low, a.high));
}

static struct mcv_interval power_of_size(struct mcv_interval size, struct mcv_interval b)
{
    struct mcv_interval result = mcv_interval_hull(between(pow(size.low, b.low), pow(size.low, b.high)),
                                                   between(pow(size.high, b.low), pow(size.high, b.high)));
    return clamp(pad(mcv_interval_widen(result, library_error), size.high > 0 ? DBL_TRUE_MIN : 0), MCV_NOT_NEGATIVE);
}

struct mcv_interval mcv_interval_power(struct mcv_interval a, struct mcv_interval b)
{
    struct mcv_interval above = power_of_size(mcv_interval_abs(clamp(a, MCV_NOT_NEGATIVE)), b), result = above;
    if (a.low >= 0)
        return result;
    /* A negative number has whole powers only. */
    struct mcv_interval below = power_of_size(mcv_interval_abs(clamp(a, MCV_SPAN(-INFINITY, 0))), b);
    bool whole = b.low == b.high && b.low == floor(b.low);
    if (whole && fmod(b.low, 2) != 0)
        below = mcv_interval_negate(below);
    else if (!whole)
        below.low = -below.high;
    if (floor(b.high) >= b.low)
        result = a.high < 0 ? below : mcv_interval_hull(below, above);
    result.invalid = !whole;
    return result;
}

struct mcv_interval mcv_interval_truth(bool always, bool never)
{
    return MCV_SPAN(always, !never);
}

struct mcv_interval mcv_interval_nonzero(struct mcv_interval a)
{
    return mcv_interval_truth(!mcv_interval_holds(a, 0), a.low == 0 && a.high == 0);
}

struct mcv_interval mcv_interval_equal(struct mcv_interval a, struct mcv_interval b)
{
    return mcv_interval_truth(a.low == b.high && a.high == b.low, a.high < b.low || b.high < a.low);
}

struct mcv_interval mcv_interval_monotonic(double (*function)(double), struct mcv_interval a,
                                           struct mcv_interval domain, struct mcv_interval range)
{
    struct mcv_interval inside = clamp(a, domain);
    struct mcv_interval result = between(function(inside.low), function(inside.high));
    result = clamp(mcv_interval_widen(result, library_error), range);
    result.invalid = a.low < domain.low || a.high > domain.high;
    return result;
}

struct mcv_interval mcv_interval_exp(struct mcv_interval a)
{
    return mcv_interval_widen(MCV_SPAN(a.low < -708 ? 0 : exp(a.low), a.high < -708 ? 0 : exp(a.high)), library_error);
}

/* Whether `a` may hold start + k * period for a whole k. */
static bool meets(struct mcv_interval a, double start, double period)
{
    struct mcv_interval turns =
        mcv_interval_widen(MCV_SPAN((a.low - start) / period, (a.high - start) / period), 1e-14);
    return floor(turns.high + 1e-14) >= turns.low - 1e-14;
}

struct mcv_interval mcv_interval_wave(double (*function)(double), double crest, struct mcv_interval a)
{
    bool top = meets(a, crest, 2 * M_PI), bottom = meets(a, crest + M_PI, 2 * M_PI);
    if (top && bottom)
        return MCV_SPAN(-1, 1);
    struct mcv_interval ends = mcv_interval_monotonic(function, a, MCV_ANYTHING, MCV_SPAN(-1, 1));
    return MCV_SPAN(bottom ? -1 : ends.low, top ? 1 : ends.high);
}

struct mcv_interval mcv_interval_tan(struct mcv_interval a)
{
    return meets(a, M_PI_2, M_PI) ? MCV_ANYTHING : mcv_interval_monotonic(tan, a, MCV_ANYTHING, MCV_ANYTHING);
}

struct mcv_interval mcv_interval_atan2(struct mcv_interval y, struct mcv_interval x)
{
    struct mcv_interval angle = MCV_SPAN(-M_PI, M_PI);
    if (x.low > 0 || !mcv_interval_holds(y, 0))
        angle = mcv_interval_hull(between(atan2(y.low, x.low), atan2(y.low, x.high)),
                                  between(atan2(y.high, x.low), atan2(y.high, x.high)));
    return mcv_interval_widen(angle, library_error);
}

/* Moved by its own error, in the direction of `side`. */
static double logsumexp(double a, double b, double side)
{
    double larger = MCV_MAX(a, b);
    if (isinf(larger))
        return larger;
    double excess = log1p(exp(-fabs(a - b)));
    return larger + (excess * (1 + side * 4 * library_error) + side * 1e-307);
}

struct mcv_interval mcv_interval_logsumexp(struct mcv_interval a, struct mcv_interval b)
{
    return MCV_SPAN(fmax(logsumexp(a.low, b.low, -1), MCV_MAX(a.low, b.low)), logsumexp(a.high, b.high, 1));
}

struct mcv_interval mcv_interval_lgamma(struct mcv_interval a)
{
    const double lowest_at = 1.4616321449683623, lowest = -0.12148629053585;
    struct mcv_interval result = between(mcv_lgamma(a.low), mcv_lgamma(a.high));
    if (a.low < 0) /* convex between its poles */
        result = MCV_SPAN(-INFINITY, floor(a.high) >= a.low ? INFINITY : result.high);
    else if (mcv_interval_holds(a, lowest_at))
        result.low = lowest;
    return pad(mcv_interval_widen(result, library_error), library_error);
}

struct mcv_interval mcv_interval_digamma(struct mcv_interval a)
{
    if (a.low <= 0)
        return (struct mcv_interval){-INFINITY, INFINITY, floor(a.high) >= a.low};
    return pad(mcv_interval_widen(span(mcv_digamma(a.low), mcv_digamma(a.high)), library_error), 1e-13);
}

struct mcv_interval mcv_interval_probability(double least, double greatest, bool invalid)
{
    struct mcv_interval result = clamp(mcv_interval_widen(span(least, greatest), 1e-8), MCV_UNIT);
    result.invalid = invalid;
    return result;
}
