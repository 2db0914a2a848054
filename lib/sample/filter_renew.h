/* Keeping constant states alive. Resampling only ever drops their values, so on a long series one would be left. */
#pragma once
#include "sample/filter.h"

/* Whether the program has real states that no noise reaches. */
bool mcv_renewal_needed(const struct mcv_program *program);

struct mcv_renewal;

struct mcv_renewal *mcv_renewal_new(const struct mcv_program *program, size_t count,
                                    struct mcv_error *err) MCV_MUST_USE;
void mcv_renewal_free(struct mcv_renewal *renewal);

/* Hands the families on from the parents, and says whether too few are left. */
bool mcv_renewal_due(struct mcv_renewal *renewal, uint32_t *families, const uint32_t *parents);
/* Moves those states of equally weighted particles a little, and makes each particle a family. */
void mcv_renew(struct mcv_renewal *renewal, struct mcv_particles *particles, struct mcv_rng *rng);
