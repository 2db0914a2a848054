#include "sample/tally.h"

#include <float.h>
#include <math.h>

double mcv_scaled(double value, double exponent)
{
    return ldexp(value, (int)fmin(fmax(exponent, -5000), 5000));
}

struct mcv_estimate mcv_integral_plain(const struct mcv_integral *r)
{
    return (struct mcv_estimate){mcv_scaled(r->integral.value, r->exponent),
                                 mcv_scaled(r->integral.error, r->exponent)};
}

struct mcv_estimate mcv_integral_log(const struct mcv_integral *r)
{
    return (struct mcv_estimate){log(r->integral.value) + r->exponent * M_LN2,
                                 r->integral.error / fabs(r->integral.value)};
}

struct mcv_tally *mcv_tallies_new(size_t count, size_t out_count, struct mcv_error *err)
{
    struct mcv_tally *tallies = mcv_alloc(count, sizeof *tallies + out_count * sizeof *tallies->outs, err);
    for (size_t i = 0; tallies && i < count; i++) {
        tallies[i].out_count = out_count;
        tallies[i].outs = (struct mcv_weighted_sums *)(tallies + count) + i * out_count;
        mcv_tally_clear(&tallies[i]);
    }
    return tallies;
}

void mcv_tally_clear(struct mcv_tally *tally)
{
    *tally = (struct mcv_tally){-INFINITY, .out_count = tally->out_count, .outs = tally->outs};
    for (size_t k = 0; k < tally->out_count; k++)
        tally->outs[k] = (struct mcv_weighted_sums){0, 0, 0, INFINITY, -INFINITY};
}

static void add_out(struct mcv_weighted_sums *into, struct mcv_weighted_sums from, double scale)
{
    into->sum += from.sum * scale;
    into->size += from.size * scale;
    into->squares += from.squares * scale;
    into->heaviest = MCV_MAX(into->heaviest, from.heaviest * scale);
    into->least = MCV_MIN(into->least, from.least);
    into->most = MCV_MAX(into->most, from.most);
}

/* Adds all but the outs, and returns the factor that brings those to the tally's units. */
static double add_weights(struct mcv_tally *into, const struct mcv_tally *from)
{
    into->count += from->count;
    if (from->exponent > into->exponent) {
        double shrink = mcv_scaled(1, into->exponent - from->exponent);
        into->exponent = from->exponent;
        into->sum *= shrink;
        into->size *= shrink;
        into->most *= shrink;
        into->squares *= shrink * shrink;
        for (size_t k = 0; k < into->out_count; k++) {
            into->outs[k].sum *= shrink;
            into->outs[k].size *= shrink;
            into->outs[k].heaviest *= shrink;
            into->outs[k].squares *= shrink;
        }
    }
    double scale = from->exponent == into->exponent ? 1 : mcv_scaled(1, from->exponent - into->exponent);
    into->sum += from->sum * scale;
    into->size += from->size * scale;
    into->most = MCV_MAX(into->most, from->most * scale);
    into->squares += from->squares * scale * scale;
    return scale;
}

void mcv_tally_merge(struct mcv_tally *into, const struct mcv_tally *from)
{
    double scale = add_weights(into, from);
    for (size_t k = 0; k < into->out_count; k++)
        add_out(&into->outs[k], from->outs[k], scale);
}

void mcv_tally_add(struct mcv_tally *tally, const double *weights, double exponent, const double *outs, size_t count,
                   size_t lanes)
{
    const struct mcv_cubature_kernels *kernels = MCV_KERNELS(mcv_cubature_kernels);
    struct mcv_weighted_sums sums = kernels->sums(weights, NULL, mcv_round_up(count, 8));
    double scale = add_weights(
        tally, &(struct mcv_tally){exponent, (double)count, sums.sum, sums.size, sums.squares, sums.heaviest});
    for (size_t k = 0; k < tally->out_count; k++)
        add_out(&tally->outs[k], kernels->sums(weights, outs + k * lanes, mcv_round_up(count, 8)), scale);
}

/* Of a total of `count` terms with this sum of squared deviations. It is the sd of Student's t, since the spread is
 * itself an estimate. */
static double error_of_total(double root_squares, size_t count)
{
    return count > 3 ? root_squares * sqrt((double)count / (double)(count - 3)) : INFINITY;
}

/* Where weights have a heavy tail, as at a pole, most runs lack the rare points that hold part of the total, and their
 * spread does not show it. The largest weight of each tally follows Frechet's law, whose shape gives that part. */
static double unseen_tail(const struct mcv_tally *tallies, size_t count, double exponent)
{
    const double euler = 0.5772, n = (double)count;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double log_most = log(tallies[i].most) + (tallies[i].exponent - exponent) * M_LN2;
        sum += log_most;
        squares += log_most * log_most;
    }
    if (count < 4 || !isfinite(squares))
        return 0;
    double shape = fmin(sqrt(fmax(squares - sum * sum / n, 0) / (n - 1) * 6) / M_PI, 0.9);
    double expected_most = exp(sum / n + shape * (log(n) - euler));
    return expected_most * 14 * shape * shape; /* fitted to the coverage of x^-a, and near 0 for bounded weights */
}

static struct mcv_estimate estimate_out(const struct mcv_tally *tallies, size_t count, const struct mcv_tally *all,
                                        size_t k)
{
    struct mcv_weighted_sums total = {0, 0, 0, INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++)
        add_out(&total, tallies[i].outs[k], mcv_scaled(1, tallies[i].exponent - all->exponent));
    if (total.least == total.most)
        return (struct mcv_estimate){total.least, 0, fabs(total.least)};
    double mean = total.sum / all->sum, spread = 0;
    for (size_t i = 0; i < count; i++)
        spread = hypot(spread,
                       mcv_scaled(tallies[i].outs[k].sum - mean * tallies[i].sum, tallies[i].exponent - all->exponent));
    double size = sqrt(total.squares / all->size);
    if (!(size > 1e-140 && size < INFINITY)) /* the squares have left the range of doubles */
        size = fmax(fabs(mean), fmax(-total.least, total.most) / 16);
    double step = fmin(total.heaviest, all->most * (total.most - total.least)) / fabs(all->sum);
    double mean_size = total.size / all->size;
    return (struct mcv_estimate){mean, error_of_total(spread, count) / fabs(all->sum), size, step,
                                 .ragged = size > 5 * mean_size || total.heaviest > 30 * all->most * mean_size};
}

void mcv_tallies_estimate(const struct mcv_tally *tallies, size_t count, struct mcv_integral *result)
{
    struct mcv_tally all = {-INFINITY};
    for (size_t i = 0; i < count; i++)
        add_weights(&all, &tallies[i]);
    if (all.size == 0)
        all.exponent = 0;
    double mean = all.sum / all.count, spread = 0;
    for (size_t i = 0; i < count; i++)
        spread =
            hypot(spread, mcv_scaled(tallies[i].sum, tallies[i].exponent - all.exponent) - mean * tallies[i].count);
    double error = hypot(error_of_total(spread, count), unseen_tail(tallies, count, all.exponent));
    double rounding = all.size * DBL_EPSILON * (4 + fabs(all.exponent));
    result->exponent = all.exponent;
    result->points = all.count;
    result->heaviest = all.most;
    result->integral = (struct mcv_estimate){mean, fmax(error, rounding) / all.count, all.size / all.count};
    result->effective_points = all.size > 0 ? all.size * all.size / all.squares : 0;
    for (size_t k = 0; result->outs && k < tallies->out_count; k++)
        result->outs[k] = estimate_out(tallies, count, &all, k);
}
