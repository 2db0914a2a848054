/* Stratified sampling over the boxes of a partition: every box gets points, and the looser its bounds the more. */
#pragma once
#include "sample/cover.h"
#include "sample/partition.h"
#include "sample/sobol.h"

/* One round gives each box a power of two of the points, and later rounds go on along each box's own Sobol sequence. */
struct mcv_strata {
    const struct mcv_partition *partition;
    uint64_t points; /* in a round */
    size_t count;
    struct mcv_stratum {
        size_t box;
        uint64_t first, points;
        double log_spacing;
    } * strata; /* release with free() */
};

/* With `by_mass`, boxes where the integrand is level get their share too, as outs need. */
int mcv_strata_deal(struct mcv_strata *strata, const struct mcv_partition *partition, bool by_mass,
                    struct mcv_error *err) MCV_MUST_USE;

/* A pass of `count` points from `first`, both whole rounds, takes all of one box's before the next's. This fills the
 * block with those from number `index` on. `digits` are those of the first `lanes` points of each axis. */
void mcv_strata_fill(const struct mcv_strata *strata, const struct mcv_sobol_axis *axes, const uint64_t *digits,
                     uint64_t first, uint64_t count, uint64_t index, const struct mcv_block *block);
