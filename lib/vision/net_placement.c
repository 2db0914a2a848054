#include "vision/net_placement.h"

#include "vision/net_relight.h"

/* Along one axis: the crop's centre, such that it holds the anchor and as little as it can from beyond the border. */
static double choose_centre(uint32_t anchor, double span, int size, struct mcv_rng *rng)
{
    double centre = anchor + 0.9 * span * (mcv_rng_uniform(rng) - 0.5);
    double near = (span - 1) / 2, far = size - 1 - near;
    return fmin(fmax(centre, fmin(near, far)), fmax(near, far));
}

struct mcv_placement mcv_place_crop(const struct mcv_net_plan *plan, const struct mcv_example *example, uint32_t x,
                                    uint32_t y, struct mcv_rng *rng)
{
    const struct mcv_net_variation *variation = &plan->variation;
    /* Interpolation softens a picture, so some crops keep to whole pixels. */
    bool exact = mcv_rng_uniform(rng) < 0.2, turned = mcv_rng_uniform(rng) < variation->turned;
    double angle = mcv_rng_within(rng, turned ? M_PI : 0.12), step = 1, stretch = 1;
    if (exact) {
        angle = round(angle / M_PI_2) * M_PI_2;
    } else {
        step = pow(variation->zoom, mcv_rng_within(rng, 1));
        stretch = pow(fmin(variation->zoom, 1.4), mcv_rng_within(rng, 0.3));
    }
    double step_x = step * stretch, step_y = step / stretch;
    double centre[] = {choose_centre(x, step_x * plan->crop_width, example->picture.width, rng),
                       choose_centre(y, step_y * plan->crop_height, example->picture.height, rng)};
    if (variation->mirrored && mcv_rng_below(rng, 2))
        step_x = -step_x;
    struct mcv_placement p = {example, (float)step,
                              .across = {(float)(step_x * cos(angle)), (float)(step_x * sin(angle))},
                              .down = {(float)(-step_y * sin(angle)), (float)(step_y * cos(angle))}};
    for (int axis = 0; axis < 2; axis++) {
        double origin =
            centre[axis] - (plan->crop_width - 1) / 2.0 * p.across[axis] - (plan->crop_height - 1) / 2.0 * p.down[axis];
        p.origin[axis] = (float)(exact ? round(origin) : origin);
    }
    return p;
}
