/* Cuts training examples for a net: random parts of the pictures, moved, turned, pasted together and relit. */
#pragma once
#include "base/memory.h"
#include "vision/net_pass.h"
#include "vision/net_plan.h"

struct mcv_net_cropper {
    const struct mcv_dataset *data;
    const struct mcv_survey *survey;
    const struct mcv_net_plan *plan;
    const uint8_t **regions; /* for each example, a number for each pixel */
};

/* Sets the regions, whose memory the pool owns. */
int mcv_net_cropper_prepare(struct mcv_net_cropper *cropper, struct mcv_pool *pool, struct mcv_error *err) MCV_MUST_USE;

/* The floats of scratch space for making a crop. */
size_t mcv_net_crop_scratch(const struct mcv_net_plan *plan);

/* Fills the input of a pass of the plan's crop size, and the targets for mcv_net_score_gradient. Returns their sum. */
double mcv_net_crop(const struct mcv_net_cropper *cropper, struct mcv_rng *rng, struct mcv_net_pass *pass,
                    float *targets, float *scratch);
