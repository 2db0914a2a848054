/* Label maps under a Potts prior. A map's probability is proportional to the product of each pixel's probability of its
 * class, times exp(strength) for every two pixels, side by side or one above the other, that agree. */
#pragma once
#include "vision/predict.h"

enum { MCV_MAX_STRENGTH = 50, MCV_COST_UNIT = 256 };

struct mcv_potts {
    int width, height, classes;
    double strength;
    uint16_t *costs; /* for each pixel and class: how far its log probability is below the best, in 256ths; a vector
                        more may be read */
    uint8_t *labels; /* the current map, which the caller owns */
};

/* What two neighbours that agree take off the cost, with the strength halved so many times. */
static inline int32_t mcv_potts_bond(const struct mcv_potts *potts, int halvings)
{
    return (int32_t)(potts->strength * MCV_COST_UNIT / (1 << halvings) + 0.5);
}

/* An mcv_score_sink that fills the costs, and sets each label to the most probable class. */
void mcv_potts_take_row(void *potts, const struct mcv_score_row *row);

/* Climbs to a map that no change within one row or one column makes more probable. */
int mcv_potts_smooth(struct mcv_potts *potts, int threads, struct mcv_error *err) MCV_MUST_USE;

/* Gibbs sampling: sweeps `first` to `first` + `count` - 1 of the chain that `seed` and `key` name. */
int mcv_potts_sweep(struct mcv_potts *potts, int threads, uint64_t seed, uint64_t key, uint64_t first, uint64_t count,
                    struct mcv_error *err) MCV_MUST_USE;
