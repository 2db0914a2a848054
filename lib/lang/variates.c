#include "lang/variates.h"

#include <math.h>

/* Marsaglia and Tsang (2000). */
double mcv_draw_gamma(struct mcv_rng *rng, double shape)
{
    if (!(shape > 0) || isinf(shape))
        return NAN;
    double boost = shape < 1 ? pow(mcv_rng_uniform(rng), 1 / shape) : 1;
    double d = shape + (shape < 1) - 1. / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        double z = mcv_rng_normal(rng), root = 1 + c * z, v = root * root * root, u = mcv_rng_uniform(rng);
        if (v > 0 && (u < 1 - 0.0331 * z * z * z * z || log(u) < z * z / 2 + d * (1 - v + log(v))))
            return d * v * boost;
    }
}

/* Below this mean a count is found by walking up its distribution. Above it, the problem is cut down by drawing one
 * order statistic (Ahrens and Dieter 1974; Devroye 1986, chapter X), which takes log log steps. */
enum { SMALL_MEAN = 30 };

double mcv_draw_binomial(struct mcv_rng *rng, double trials, double chance)
{
    if (!(trials >= 0 && chance >= 0 && chance <= 1) || isinf(trials))
        return NAN;
    if (chance > 0.5)
        return trials - mcv_draw_binomial(rng, trials, 1 - chance);
    if (trials * chance > SMALL_MEAN) {
        double rank = floor(trials * chance), below = mcv_draw_gamma(rng, rank);
        double at = below / (below + mcv_draw_gamma(rng, trials + 1 - rank));
        return at <= chance ? rank + mcv_draw_binomial(rng, trials - rank, (chance - at) / (1 - at))
                            : mcv_draw_binomial(rng, rank - 1, chance / at);
    }
    double count = 0, mass = exp(trials * log1p(-chance)), odds = chance / (1 - chance), left = mcv_rng_uniform(rng);
    while (left > mass && count < trials && mass > 0) {
        left -= mass;
        mass *= odds * (trials - count) / (count + 1);
        count++;
    }
    return count;
}

double mcv_draw_poisson(struct mcv_rng *rng, double mean)
{
    if (!(mean >= 0) || isinf(mean))
        return NAN;
    if (mean > SMALL_MEAN) {
        double rank = floor(mean), arrival = mcv_draw_gamma(rng, rank);
        return arrival < mean ? rank + mcv_draw_poisson(rng, mean - arrival)
                              : mcv_draw_binomial(rng, rank - 1, mean / arrival);
    }
    double count = 0, mass = exp(-mean), left = mcv_rng_uniform(rng);
    while (left > mass && mass > 0) {
        left -= mass;
        mass *= mean / ++count;
    }
    return count;
}

/* Best and Fisher (1979), with normal and uniform limits where their constants lose precision. */
double mcv_draw_von_mises(struct mcv_rng *rng, double concentration)
{
    if (!(concentration >= 0))
        return NAN;
    if (concentration < 1e-8)
        return M_PI * (2 * mcv_rng_uniform(rng) - 1);
    if (concentration > 1e6)
        return mcv_rng_normal(rng) / sqrt(concentration);
    double half = 0.5 / concentration, r = half + sqrt(1 + half * half);
    for (;;) {
        double z = cos(M_PI * mcv_rng_uniform(rng)), f = (1 + r * z) / (r + z), c = concentration * (r - f);
        double u = mcv_rng_uniform(rng);
        if (u < c * (2 - c) || log(c / u) + 1 >= c)
            return copysign(acos(fmax(-1, fmin(f, 1))), mcv_rng_uniform(rng) - 0.5);
    }
}
