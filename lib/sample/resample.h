/* Drawing particles in proportion to their weights. The schemes are those compared by Douc, Cappe and Moulines (2005).
 */
#pragma once
#include "base/random.h"
#include "sample/weights.h"

enum mcv_resampling { MCV_SYSTEMATIC, MCV_STRATIFIED, MCV_RESIDUAL, MCV_MULTINOMIAL };
#define MCV_RESAMPLING_NAMES "systematic|stratified|residual|multinomial"

enum { MCV_MAX_PARTICLES = 1000000000 };

struct mcv_resampler;

struct mcv_resampler *mcv_resampler_new(size_t count, enum mcv_resampling scheme, struct mcv_error *err) MCV_MUST_USE;
void mcv_resampler_free(struct mcv_resampler *resampler);

/* The parent of each new particle, in rising order and valid until the next call. `key` names the random streams. */
const uint32_t *mcv_resample(struct mcv_resampler *resampler, const struct mcv_weights *weights, uint64_t key,
                             int threads);
