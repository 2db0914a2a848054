#include "sample/strata.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
                     uint64_t first, uint64_t count, uint64_t index, const struct mcv_block *block)
{
    const struct mcv_cubature_kernels *kernels = MCV_KERNELS(mcv_cubature_kernels);
    size_t lanes = block->lanes, size = s->partition->dimension;
    uint64_t before = first / s->points, rounds = count / s->points;
    const struct mcv_stratum *one = find(s, (index - first) / rounds);
    uint64_t taken = index - first - one->first * rounds;
    for (size_t k = 0, run; k < block->count; k += run) {
        const struct mcv_side *sides = mcv_partition_sides(s->partition, one->box);
        uint64_t number = before * one->points + taken, near = number & (lanes - 1);
        run = MCV_MIN(MCV_MIN(block->count - k, lanes - near), rounds * one->points - taken);
        /* The scratch has room for the vector that the kernel writes past a run's end. */
        for (size_t i = 0; i < size; i++)
            kernels->spread(digits + i * lanes + near,
                            mcv_sobol_digits(&axes[i], number - near) ^ mix(axes[i].shift + one->box), sides[i].low,
                            sides[i].high, block->scratch + i * (lanes + 8) + k, run);
        for (size_t j = k; j < k + run; j++) {
            block->jacobian[j] = 1;
            block->log_jacobian[j] = one->log_spacing;
        }
        if ((taken += run) == rounds * one->points) {
            one = one + 1 < s->strata + s->count ? one + 1 : s->strata;
            taken = 0;
        }
    }
    for (size_t i = 0; i < size; i++)
        memcpy(block->x + i * lanes, block->scratch + i * (lanes + 8), block->count * sizeof *block->x);
}
