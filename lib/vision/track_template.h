/* A correlation filter the size of the object, which learns to answer 1 on the object and 0 around it. */
#pragma once
#include "base/random.h"
#include "vision/track_patch.h"

struct mcv_template;

/* It covers `grid` and learns from patches of `window`. All sides are odd. */
struct mcv_template *mcv_template_new(struct mcv_grid grid, struct mcv_grid window, struct mcv_error *err) MCV_MUST_USE;
void mcv_template_free(struct mcv_template *template);

/* The object is in the middle of the patch, which is spoilt. `rate`, up to 1, says how far to trust it, and `focus`
 * says the same of each of the template's cells. */
void mcv_template_learn(struct mcv_template *template, struct mcv_patch *patch, const float *focus, float rate,
                        struct mcv_rng *rng);
/* The answer at every place where the template lies wholly within the patch, row by row. */
void mcv_template_score(const struct mcv_template *template, const struct mcv_patch *patch, float *scores);
