/* Moves between regions. From x, region i is drawn by its share r_i(x) and region j by its weight w_j. The reals go
 * through i's standard coordinates z to j's, and the integers shift by the difference of the centres. With t the
 * Student density and V a region's volume, the Hastings ratio is r_j(x') w_i V_j t(z) / (r_i(x) w_j V_i t(z')). */
#include <math.h>

#include "sample/mcmc_chain.h"

enum { FREEDOM = 8 };

static double log_student(double squares, size_t size)
{
    return -0.5 * (FREEDOM + size) * log1p(squares / FREEDOM);
}

static double real_squares(const struct mcv_target *target, const double *z)
{
    double squares = 0;
    for (size_t i = 0; i < target->size; i++)
        squares += target->coordinates[i].integer ? 0 : z[i] * z[i];
    return squares;
}

/* The integers' scales take no part in the map. */
static double log_real_volume(const struct mcv_target *target, const struct mcv_region *region)
{
    double log_volume = region->log_volume;
    for (size_t i = 0; target->integer_count && i < target->size; i++)
        log_volume -= target->coordinates[i].integer ? log(region->shape.scales[i]) : 0;
    return log_volume;
}

size_t mcv_chain_share_out(struct mcv_chain *chain, const double *x)
{
    size_t size = chain->target->size, best = 0;
    double *shares = chain->shares, *z = chain->scratch, sum = 0;
    for (size_t k = 0; k < chain->region_count; k++) {
        double squares = 0;
        mcv_metric_standardise(&chain->regions[k].shape, x, z);
        for (size_t i = 0; i < size; i++)
            squares += z[i] * z[i];
        shares[k] = log_student(squares < 1e300 ? squares : 1e300, size) - chain->regions[k].log_volume;
        best = shares[k] > shares[best] ? k : best;
    }
    double largest = shares[best];
    for (size_t k = 0; k < chain->region_count; k++) {
        sum += shares[k] = shares[k] - largest > -50 ? chain->regions[k].weight * exp(shares[k] - largest) : 0;
    }
    for (size_t k = 0; k < chain->region_count; k++) {
        shares[k] /= sum;
    }
    for (size_t k = 0; k < chain->region_count; k++)
        best = shares[k] > shares[best] ? k : best;
    return best;
}

size_t mcv_chain_draw_region(struct mcv_chain *chain)
{
    size_t k = 0;
    for (double left = mcv_rng_uniform(&chain->rng); k + 1 < chain->region_count && (left -= chain->shares[k]) > 0;)
        k++;
    return k;
}

static void draw_student(struct mcv_chain *chain, double *z)
{
    double product = 1; /* minus twice its logarithm is chi-squared */
    for (int k = 0; k < FREEDOM / 2; k++)
        product *= mcv_rng_uniform(&chain->rng);
    double scale = sqrt(FREEDOM / (-2 * log(product)));
    for (size_t i = 0; i < chain->target->size; i++)
        z[i] = scale * mcv_rng_normal(&chain->rng);
}

void mcv_chain_jump(struct mcv_chain *chain, bool afresh)
{
    struct mcv_target *target = chain->target;
    struct mcv_point *point = &chain->point;
    for (size_t k = 0; k < chain->region_count; k++)
        chain->shares[k] = chain->regions[k].weight;
    const struct mcv_region *to = &chain->regions[mcv_chain_draw_region(chain)];
    chain->region = mcv_chain_share_out(chain, point->x);
    const struct mcv_region *from = &chain->regions[mcv_chain_draw_region(chain)];
    if (from == to && !afresh)
        return;
    double log_ratio = log(from->weight / (to->weight * chain->shares[from - chain->regions])) +
                       log_real_volume(target, to) - log_real_volume(target, from);
    double *x = chain->trial.x;
    mcv_metric_standardise(&from->shape, point->x, x);
    if (afresh) {
        log_ratio += log_student(real_squares(target, x), target->size - target->integer_count);
        draw_student(chain, x);
        log_ratio -= log_student(real_squares(target, x), target->size - target->integer_count);
    }
    mcv_metric_place(&to->shape, x, x);
    for (size_t i = 0; target->integer_count && i < target->size; i++)
        if (target->coordinates[i].integer)
            x[i] = point->x[i] + round(to->shape.centre[i]) - round(from->shape.centre[i]);
    double log_density = mcv_target_density(target, x), needed = log(mcv_rng_uniform(&chain->rng));
    log_ratio += log_density - point->log_density;
    if (!(log_ratio > needed)) /* the share that is still to come can only lower it */
        return;
    size_t region = mcv_chain_share_out(chain, x);
    if (!(log_ratio + log(chain->shares[to - chain->regions]) > needed))
        return;
    chain->trial.log_density = log_density;
    chain->trial.has_gradient = false;
    mcv_point_copy(point, &chain->trial, target);
    chain->region = region;
}
