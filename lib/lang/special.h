/* Special functions that the C library lacks. Outside their domains they give NaN. */
#pragma once
#include <math.h>

/* log(exp(a) + exp(b)) */
static inline double mcv_log_add(double a, double b)
{
    double most = a > b ? a : b, least = a < b ? a : b;
    return least - most > -40 ? most + log1p(exp(least - most)) : most;
}

/* lgamma, without its write to a global. */
double mcv_lgamma(double x);
double mcv_digamma(double x);

/* The regularised incomplete gamma function P(a, x), and 1 - P. Below 0, x counts as 0. */
double mcv_gamma_p(double a, double x);
double mcv_gamma_q(double a, double x);
/* The regularised incomplete beta function. Outside 0 to 1, x counts as the nearer end. */
double mcv_beta_p(double a, double b, double x);

double mcv_normal_quantile(double p);

/* Of the modified Bessel functions: log I0(x), and I1(x) / I0(x). */
double mcv_log_bessel0(double x);
double mcv_bessel_ratio(double x);
