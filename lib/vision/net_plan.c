#include "vision/net_plan.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "vision/net_batch.h"
#include "vision/net_layered.h"

/* Scenes need a wide view, and the rest fine detail. */
static const struct mcv_net_shape scene_shapes[] = {
    [MCV_NET_SMALL] = {.cell = 4, .levels = 5, .level = {{16, 0, 0}, {16, 1, 1}, {32, 1, 1}, {48, 1, 1}, {48, 2, 0}}},
    [MCV_NET_MEDIUM] = {.cell = 4, .levels = 5, .level = {{16, 0, 0}, {32, 1, 1}, {48, 2, 1}, {64, 2, 1}, {64, 2, 0}}},
    [MCV_NET_LARGE] = {.cell = 2, .levels = 5, .level = {{16, 0, 1}, {32, 1, 1}, {64, 2, 1}, {64, 2, 1}, {64, 2, 0}}},
};
static const struct mcv_net_shape detail_shapes[] = {
    [MCV_NET_SMALL] = {.cell = 1, .levels = 3, .level = {{16, 1, 1}, {32, 1, 1}, {32, 2, 0}}},
    [MCV_NET_MEDIUM] = {.cell = 1, .levels = 4, .level = {{16, 1, 1}, {32, 2, 1}, {48, 2, 1}, {64, 2, 0}}},
    [MCV_NET_LARGE] = {.cell = 1, .levels = 4, .level = {{16, 1, 1}, {32, 2, 1}, {64, 4, 1}, {64, 4, 0}}},
};

static bool shows_scenes(const struct mcv_dataset *data, const struct mcv_survey *survey, const struct mcv_net *parent)
{
    return data->task == MCV_LABELS && data->view.row &&
           (parent ? parent->shape.cell > 1 : !mcv_shows_layers(survey, data));
}

static struct mcv_net_shape choose_shape(const struct mcv_dataset *data, const struct mcv_survey *survey, int capacity,
                                         bool scenes, const struct mcv_net *parent)
{
    if (capacity == MCV_NET_AUTO)
        capacity = survey->labelled < 200000 ? MCV_NET_SMALL : MCV_NET_MEDIUM;
    struct mcv_net_shape shape = scenes ? scene_shapes[capacity] : detail_shapes[capacity];
    shape.colours = data->view.grey ? 1 : 3;
    shape.sees_row = data->view.row;
    if (parent)
        shape = parent->shape;
    shape.classes = survey->classes;
    if (data->task == MCV_EDGES)
        shape.cell = 1;
    else
        shape.two_scales = shape.by_crests = false;
    return shape;
}

/* Small crops give more steps, and large ones more context, which a net that has already learned can use. */
static int choose_crop(const struct mcv_dataset *data, bool scenes, const struct mcv_net *parent)
{
    if (data->task == MCV_EDGES)
        return parent ? 320 : 192;
    if (scenes)
        return parent ? 256 : 224;
    return 128;
}

/* Roughly the seconds that a step takes on one AVX2 core. It comes from counts, not a clock, so that a seed repeats. */
static double step_cost(const struct mcv_net_plan *plan)
{
    struct mcv_net net;
    mcv_net_lay_out(&net, &plan->shape);
    double per_pixel = 25 + 2.0 * plan->shape.classes / (plan->shape.cell * plan->shape.cell);
    for (const struct mcv_layer *layer = net.layers; layer < net.layers + net.layer_count; layer++) {
        double products = (double)layer->weight_count / (layer->kind == MCV_LAYER_SPATIAL ? 4 : 1);
        per_pixel += (0.07 * products + 2.0 * layer->outputs) / (4 << 2 * layer->level);
    }
    return 1e-9 *
           (per_pixel * MCV_NET_BATCH * plan->crop_width * plan->crop_height + 12.0 * (double)net.parameter_count);
}

/* Enough to see each pixel so often that little more is learned, but no more than fit in the time. A net that
 * adapts to other scenes does so at a low rate, and needs longer. */
static int choose_steps(const struct mcv_net_plan *plan, const struct mcv_survey *survey, bool adapts_to_scenes)
{
    static const double seconds = 140, least = 300;
    const double sightings = adapts_to_scenes ? 400 : 200;
    double material = sqrt((double)survey->pixels * (double)survey->labelled); /* scribbles are soon learned by heart */
    double enough = sightings * material / (MCV_NET_BATCH * plan->crop_width * plan->crop_height);
    return (int)fmin(fmax(enough, least), ceil(seconds / step_cost(plan)));
}

/* Rare classes count for more, or the net would do well by never naming them. */
static void weigh_classes(struct mcv_net_plan *plan, const struct mcv_dataset *data, const struct mcv_survey *survey,
                          bool scenes)
{
    plan->class_power = data->task == MCV_EDGES ? 1 : 0.5F;
    for (int k = 0; k < survey->classes; k++) {
        double share = (double)survey->of_class[k].pixels / (double)survey->labelled;
        plan->class_weights[k] =
            data->task == MCV_EDGES ? (k ? 4 : 1) : (float)pow(fmax(share, 1e-4), scenes ? -0.35 : -0.25);
    }
}

/* A wide zoom teaches a new net more, and a narrower one fits it to the pictures as they are. Scribbles are not pasted,
 * since their outlines would give their class away. */
static struct mcv_net_variation choose_variation(const struct mcv_dataset *data, const struct mcv_survey *survey,
                                                 bool scenes, const struct mcv_net *parent)
{
    if (data->task == MCV_EDGES)
        return (struct mcv_net_variation){parent ? 1.5F : 2, data->view.row ? 0 : 0.6F, parent ? 0.25F : 0.5F, true,
                                          .photograph = true};
    if (scenes)
        return (struct mcv_net_variation){1.4F, 0, survey->labelled > survey->pixels / 2 ? 0.6F : 0, true,
                                          .photograph = true};
    return (struct mcv_net_variation){1.2F, survey->turnable && !data->view.row, 0, survey->mirrorable};
}

void mcv_net_plan(struct mcv_net_plan *plan, const struct mcv_dataset *data, const struct mcv_survey *survey,
                  const struct mcv_net_settings *settings, const struct mcv_net *parent)
{
    const bool scenes = shows_scenes(data, survey, parent);
    memset(plan, 0, sizeof *plan);
    plan->shape = choose_shape(data, survey, settings->capacity, scenes, parent);
    const int crop = choose_crop(data, scenes, parent);
    plan->shape.mirrors |= settings->mirror;
    if (settings->scales)
        plan->shape.two_scales = plan->shape.by_crests = settings->scales == 2;
    plan->crop_width = mcv_net_fit(&plan->shape, MCV_MIN(crop, survey->widest));
    plan->crop_height = mcv_net_fit(&plan->shape, MCV_MIN(crop, survey->tallest));
    plan->steps = settings->steps ? settings->steps : choose_steps(plan, survey, parent && scenes);
    plan->rate = (float)((parent ? 0.004 : 0.016) * fmin(1, pow(3000.0 / plan->steps, 0.25)));
    plan->decay = 0.05F;
    plan->variation = choose_variation(data, survey, scenes, parent);
    plan->shape.mirrors &= plan->variation.mirrored; /* else the mirror image may show other classes */
    weigh_classes(plan, data, survey, scenes);
}

float mcv_net_rate(const struct mcv_net_plan *plan, int step)
{
    float rising = (float)(step + 1) / fminf(100, 0.1F * (float)plan->steps);
    float falling = 1 - (float)step / (float)plan->steps;
    return plan->rate * fminf(rising, falling);
}
