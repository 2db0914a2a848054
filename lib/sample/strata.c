#include "sample/strata.h"

#include <math.h>
#include <stdlib.h>

/* On average, beyond the one that each box has. */
enum { POINTS_PER_BOX = 2 };

static double need(const struct mcv_box *box, double log_total, bool by_mass)
{
    return exp(box->log_volume + box->log_upper - log_total) * (1 + by_mass - exp(box->log_lower - box->log_upper));
}

int mcv_strata_deal(struct mcv_strata *s, const struct mcv_partition *p, bool by_mass, struct mcv_error *err)
{
    free(s->strata);
    s->strata = mcv_alloc(p->count, sizeof *s->strata, err);
    s->partition = p;
    s->points = s->count = 0;
    if (!s->strata)
        return -1;
    double total = 1e-300;
    for (size_t b = 0; b < p->count; b++) {
        if (!p->boxes[b].uncovered && p->boxes[b].log_upper > -INFINITY) {
            s->strata[s->count++].box = b;
            total += need(&p->boxes[b], p->log_upper, by_mass);
        }
    }
    for (struct mcv_stratum *one = s->strata; one < s->strata + s->count; one++) {
        double wanted = need(&p->boxes[one->box], p->log_upper, by_mass) / total * POINTS_PER_BOX * (double)s->count;
        one->first = s->points;
        one->points = wanted >= 1 ? UINT64_C(1) << ilogb(1.4 * wanted) : 1;
        s->points += one->points;
    }
    double log_points = log((double)s->points);
    for (struct mcv_stratum *one = s->strata; one < s->strata + s->count; one++)
        one->log_spacing = p->boxes[one->box].log_volume + log_points - M_LN2 * __builtin_ctzll(one->points);
    return 0;
}

/* The boxes share a scrambling, so each is shifted by its own amount: the finaliser of SplitMix64. */
static uint64_t mix(uint64_t z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static const struct mcv_stratum *find(const struct mcv_strata *s, uint64_t place)
{
    const struct mcv_stratum *at = s->strata;
    for (size_t left = s->count; left > 1; left -= left / 2)
        at += at[left / 2].first <= place ? left / 2 : 0;
    return at;
}

void mcv_strata_fill(const struct mcv_strata *s, const struct mcv_sobol_axis *axes, const uint64_t *digits,
                     uint64_t index, const struct mcv_block *block)
{
    size_t lanes = block->lanes, size = s->partition->dimension;
    uint64_t round = index / s->points, place = index % s->points;
    const struct mcv_stratum *one = find(s, place);
    for (size_t k = 0; k < block->count; k++) {
        const struct mcv_side *sides = mcv_partition_sides(s->partition, one->box);
        uint64_t number = round * one->points + (place - one->first);
        for (size_t i = 0; i < size; i++) {
            uint64_t bits = digits[i * lanes + (number & (lanes - 1))] ^
                            mcv_sobol_digits(&axes[i], number & ~(lanes - 1)) ^ mix(axes[i].shift + one->box);
            double x =
                sides[i].low + (sides[i].high - sides[i].low) * (((double)(int64_t)(bits >> 12) + 0.5) * 0x1p-52);
            block->x[i * lanes + k] = x < sides[i].high ? x : sides[i].low;
        }
        block->jacobian[k] = 1;
        block->log_jacobian[k] = one->log_spacing;
        one += ++place == one->first + one->points;
        if (place == s->points) {
            one = s->strata;
            place = 0;
            round++;
        }
    }
}
