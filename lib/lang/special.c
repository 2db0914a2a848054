/* Series, continued fractions and asymptotic expansions from the NIST Digital Library of Mathematical Functions,
 * chapters 5, 8 and 10. */
#include "lang/special.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MAX_TERMS = 1000000 };

double mcv_lgamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

double mcv_digamma(double x)
{
    if (x <= 0)
        return x == floor(x) ? NAN : mcv_digamma(1 - x) - M_PI / tan(M_PI * x);
    double shifted = 0;
    while (x < 12) {
        shifted -= 1 / x;
        x++;
    }
    double w = 1 / (x * x);
    return shifted + log(x) - 0.5 / x -
           w * (1. / 12 - w * (1. / 120 - w * (1. / 252 - w * (1. / 240 - w * (1. / 132 - w * 691 / 32760)))));
}

/* Lentz's evaluation of b0 + a1 / (b1 + a2 / (b2 + ...)). */
struct fraction {
    double value, upper, lower;
};

static double off_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

static struct fraction fraction_start(double b0)
{
    return (struct fraction){off_zero(b0), off_zero(b0), 0};
}

/* Returns true once terms no longer matter. */
static bool fraction_extend(struct fraction *f, double a, double b)
{
    f->lower = 1 / off_zero(b + a * f->lower);
    f->upper = off_zero(b + a / f->upper);
    f->value *= f->upper * f->lower;
    return !(fabs(f->upper * f->lower - 1) > 2 * DBL_EPSILON);
}

static double incomplete_gamma(double a, double x, bool upper)
{
    if (!(a > 0) || isnan(x))
        return NAN;
    if (x <= 0 || isinf(a))
        return upper;
    if (isinf(x))
        return !upper;
    double scale = exp(a * log(x) - x - mcv_lgamma(a));
    if (x < a + 1) {
        double term = 1 / a, sum = term;
        for (int n = 1; n < MAX_TERMS && term > sum * DBL_EPSILON; n++)
            sum += term *= x / (a + n);
        return upper ? 1 - scale * sum : scale * sum;
    }
    struct fraction f = fraction_start(x + 1 - a);
    for (int n = 1; n < MAX_TERMS && !fraction_extend(&f, n * (a - n), x + 1 - a + 2 * n);)
        n++;
    return upper ? scale / f.value : 1 - scale / f.value;
}

double mcv_gamma_p(double a, double x)
{
    return incomplete_gamma(a, x, false);
}

double mcv_gamma_q(double a, double x)
{
    return incomplete_gamma(a, x, true);
}

/* Converges quickly for x below the mean. */
static double beta_lower_tail(double a, double b, double x)
{
    struct fraction f = fraction_start(1);
    for (int n = 0; n < MAX_TERMS; n++) {
        double m = n;
        fraction_extend(&f, -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1);
        if (fraction_extend(&f, (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2)), 1))
            break;
    }
    return exp(a * log(x) + b * log1p(-x) + mcv_lgamma(a + b) - mcv_lgamma(a) - mcv_lgamma(b)) / (a * f.value);
}

double mcv_beta_p(double a, double b, double x)
{
    if (!(a >= 0 && b >= 0) || isnan(x))
        return NAN;
    if (a == 0 || isinf(b))
        return 1;
    if (b == 0 || isinf(a) || x <= 0)
        return 0;
    if (x >= 1)
        return 1;
    return x < (a + 1) / (a + b + 2) ? beta_lower_tail(a, b, x) : 1 - beta_lower_tail(b, a, 1 - x);
}

static double polynomial7(const double *c, double x)
{
    return ((((((c[7] * x + c[6]) * x + c[5]) * x + c[4]) * x + c[3]) * x + c[2]) * x + c[1]) * x + c[0];
}

/* Wichura's rational approximations (Applied Statistics 37, 1988), for the middle, the tails and the far tails. */
double mcv_normal_quantile(double p)
{
    static const double c[3][2][8] = {
        {{3.387132872796366608, 133.14166789178437745, 1971.5909503065514427, 13731.693765509461125,
          45921.953931549871457, 67265.770927008700853, 33430.575583588128105, 2509.0809287301226727},
         {1, 42.313330701600911252, 687.1870074920579083, 5394.1960214247511077, 21213.794301586595867,
          39307.89580009271061, 28729.085735721942674, 5226.495278852545925}},
        {{1.42343711074968357734, 4.6303378461565452959, 5.7694972214606914055, 3.64784832476320460504,
          1.27045825245236838258, 0.24178072517745061177, 0.0227238449892691845833, 7.7454501427834140764e-4},
         {1, 2.05319162663775882187, 1.6763848301838038494, 0.68976733498510000455, 0.14810397642748007459,
          0.0151986665636164571966, 5.475938084995344946e-4, 1.05075007164441684324e-9}},
        {{6.6579046435011037772, 5.4637849111641143699, 1.7848265399172913358, 0.29656057182850489123,
          0.026532189526576123093, 0.0012426609473880784386, 2.71155556874348757815e-5, 2.01033439929228813265e-7},
         {1, 0.59983220655588793769, 0.13692988092273580531, 0.0148753612908506148525, 7.868691311456132591e-4,
          1.8463183175100546818e-5, 1.4215117583164458887e-7, 2.04426310338993978564e-15}},
    };
    double offset = p - 0.5;
    if (fabs(offset) <= 0.425) {
        double r = 0.180625 - offset * offset;
        return offset * polynomial7(c[0][0], r) / polynomial7(c[0][1], r);
    }
    double r = sqrt(-log(offset < 0 ? p : 1 - p));
    if (isinf(r))
        return copysign(r, offset);
    int region = r <= 5 ? 1 : 2;
    r -= region == 1 ? 1.6 : 5;
    return copysign(polynomial7(c[region][0], r) / polynomial7(c[region][1], r), offset);
}

enum { BESSEL_SERIES_END = 20 };

/* I(order, x), divided by exp(x) / sqrt(2 pi x) beyond the end of the series. */
static double bessel(int order, double x)
{
    bool series = x < BESSEL_SERIES_END;
    double term = series && order ? x / 2 : 1, sum = term;
    for (int k = 1; k < 2 * BESSEL_SERIES_END && fabs(term) > sum * DBL_EPSILON; k++) {
        term *= series ? x * x / (4 * k * (k + order)) : ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x);
        sum += term;
    }
    return sum;
}

double mcv_log_bessel0(double x)
{
    x = fabs(x);
    return !isfinite(x) ? x : log(bessel(0, x)) + (x < BESSEL_SERIES_END ? 0 : x - log(2 * M_PI * x) / 2);
}

double mcv_bessel_ratio(double x)
{
    return isnan(x) ? x : copysign(bessel(1, fabs(x)) / bessel(0, fabs(x)), x);
}
