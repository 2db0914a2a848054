/* Cuts training examples for a net: random parts of the pictures, moved, turned and relit. */
#pragma once
#include "vision/net_pass.h"
#include "vision/net_plan.h"

struct mcv_net_cropper {
    const struct mcv_dataset *data;
    const struct mcv_survey *survey;
    const struct mcv_net_plan *plan;
};

/* The floats in a crop's targets, and in the scratch space for making one. */
size_t mcv_net_target_count(const struct mcv_net_plan *plan, const struct mcv_net_pass *pass);
size_t mcv_net_crop_scratch(const struct mcv_net_plan *plan);

/* Fills the input of a pass of the plan's crop size, and the targets for mcv_net_backward. Returns their sum. */
double mcv_net_crop(const struct mcv_net_cropper *cropper, struct mcv_rng *rng, struct mcv_net_pass *pass,
                    float *targets, float *scratch);
