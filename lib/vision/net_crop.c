#include "vision/net_crop.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "vision/net_input.h"
#include "vision/net_relight.h"

enum { BLUR_RADIUS = 3, BLUR_TAPS = 2 * BLUR_RADIUS + 1 };

/* Pixel (x, y) of a crop shows the point origin + x across + y down of a picture, whose pixels have whole coordinates.
 */
struct placement {
    const struct mcv_example *example;
    float origin[2], across[2], down[2];
};

/* Along one axis: the crop's centre, such that it holds the anchor and as little as it can from beyond the border. */
static double choose_centre(uint32_t anchor, double span, int size, struct mcv_rng *rng)
{
    double centre = anchor + 0.9 * span * (mcv_rng_uniform(rng) - 0.5);
    double near = (span - 1) / 2, far = size - 1 - near;
    return fmin(fmax(centre, fmin(near, far)), fmax(near, far));
}

static struct placement place(const struct mcv_net_cropper *cropper, struct mcv_rng *rng)
{
    const struct mcv_net_plan *plan = cropper->plan;
    const struct mcv_net_variation *variation = &plan->variation;
    struct mcv_anchor anchor = mcv_survey_draw(cropper->survey, plan->class_power, rng);
    const struct mcv_example *example = &cropper->data->examples[anchor.example];

    /* Interpolation softens a picture, so some crops keep to whole pixels. */
    bool exact = mcv_rng_uniform(rng) < 0.25, turned = mcv_rng_uniform(rng) < variation->turned;
    double angle = mcv_rng_within(rng, turned ? M_PI : 0.12), step = 1, stretch = 1;
    if (exact) {
        angle = round(angle / M_PI_2) * M_PI_2;
    } else {
        step = pow(variation->zoom, mcv_rng_within(rng, 1));
        stretch = pow(variation->zoom, mcv_rng_within(rng, 0.3));
    }
    double step_x = step * stretch, step_y = step / stretch;
    double centre[] = {choose_centre(anchor.x, step_x * plan->crop_width, example->picture.width, rng),
                       choose_centre(anchor.y, step_y * plan->crop_height, example->picture.height, rng)};
    if (variation->mirrored && mcv_rng_below(rng, 2))
        step_x = -step_x;
    struct placement p = {example, .across = {(float)(step_x * cos(angle)), (float)(step_x * sin(angle))},
                          .down = {(float)(-step_y * sin(angle)), (float)(step_y * cos(angle))}};
    for (int axis = 0; axis < 2; axis++) {
        double origin =
            centre[axis] - (plan->crop_width - 1) / 2.0 * p.across[axis] - (plan->crop_height - 1) / 2.0 * p.down[axis];
        p.origin[axis] = (float)(exact ? round(origin) : origin);
    }
    return p;
}

/* Beyond its border, a picture goes on as its reflection. */
static inline float reflect(float at, int size)
{
    float last = (float)(size - 1);
    if (at >= 0 && at <= last)
        return at;
    return size == 1 ? 0 : last - fabsf(fmodf(fabsf(at), 2 * last) - last);
}

/* A point among four pixels of a picture. */
struct spot {
    size_t pixel, right, below; /* the top left one, and the steps to the others */
    float x, y;                 /* from 0 to 1 */
};

static inline struct spot spot_at(const struct placement *p, int x, int y)
{
    const int width = p->example->picture.width, height = p->example->picture.height;
    float u = reflect(p->origin[0] + (float)y * p->down[0] + (float)x * p->across[0], width);
    float v = reflect(p->origin[1] + (float)y * p->down[1] + (float)x * p->across[1], height);
    int left = (int)u, top = (int)v;
    return (struct spot){(size_t)top * width + left, left + 1 < width, top + 1 < height ? width : 0, u - (float)left,
                         v - (float)top};
}

#define INTERPOLATE(read, spot)                                                                                        \
    ((1 - (spot).y) * ((1 - (spot).x) * read((spot).pixel) + (spot).x * read((spot).pixel + (spot).right)) +           \
     (spot).y * ((1 - (spot).x) * read((spot).pixel + (spot).below) +                                                  \
                 (spot).x * read((spot).pixel + (spot).below + (spot).right)))

static void sample_colours(const struct placement *p, int width, int height, mcv_colour *colours)
{
    const uint16_t *rgb = p->example->picture.rgb;
#define COLOUR(i) __builtin_convertvector((whole_colour){rgb[3 * (i)], rgb[3 * (i) + 1], rgb[3 * (i) + 2]}, mcv_colour)
    typedef int32_t whole_colour __attribute__((vector_size(sizeof(mcv_colour))));
    for (int y = -1; y < height - 1; y++)
        for (int x = -1; x < width - 1; x++) {
            struct spot spot = spot_at(p, x, y);
            *colours++ = INTERPOLATE(COLOUR, spot) * (1.0F / UINT16_MAX);
        }
}

static void fill_input(const struct mcv_net *net, const struct placement *p, const mcv_colour *colours,
                       const struct mcv_tensor *input)
{
    const mcv_colour mean = {net->mean[0], net->mean[1], net->mean[2]},
                     gain = {net->gain[0], net->gain[1], net->gain[2]};
    const int channels = input->channels, height = p->example->picture.height;
    const bool sees_row = net->shape.sees_row;
    float *to = input->data;
    for (int y = -1; y < input->height - 1; y++)
        for (int x = -1; x < input->width - 1; x++, to += channels) {
            mcv_colour standard = (*colours++ - mean) * gain;
            to[0] = standard[0];
            if (channels >= 3) {
                to[1] = standard[1];
                to[2] = standard[2];
            }
            if (sees_row)
                to[channels - 1] =
                    mcv_net_row_input(p->origin[1] + (float)y * p->down[1] + (float)x * p->across[1] + 0.5F, height);
        }
}

static void fill_label_targets(const struct mcv_net_plan *plan, const struct placement *p, size_t stride,
                               float *targets)
{
    const int halvings = plan->shape.cell / 2;
    for (int y = 0; y < plan->crop_height; y++) {
        float *row = targets + (y >> halvings) * stride * plan->shape.classes;
        for (int x = 0; x < plan->crop_width; x++) {
            struct spot spot = spot_at(p, x, y);
            int k = p->example->truth[spot.pixel + (spot.x > 0.5F) * spot.right + (spot.y > 0.5F) * spot.below];
            if (k != MCV_UNLABELLED)
                row[k * stride + (x >> halvings)] += plan->class_weights[k];
        }
    }
}

static void blur(const float *taps, const float *from, size_t step, size_t count, float *to)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
#pragma GCC unroll 7
        for (int t = 0; t < BLUR_TAPS; t++)
            sum += taps[t] * from[i + t * step];
        to[i] = sum;
    }
}

/* People draw one boundary a pixel or two apart, so their drawings are blurred. */
static void fill_edge_targets(const struct mcv_net_plan *plan, const struct placement *p, size_t stride, float *targets,
                              float *scratch)
{
    const float sigma = 0.8F;
    const int width = plan->crop_width + 2 * BLUR_RADIUS, height = plan->crop_height + 2 * BLUR_RADIUS;
    float taps[BLUR_TAPS], total = 0, *drawn = scratch, *line = scratch + width * height;
    for (int t = 0; t < BLUR_TAPS; t++)
        total += taps[t] = expf(-0.5F * powf((float)(t - BLUR_RADIUS) / sigma, 2));
    for (int t = 0; t < BLUR_TAPS; t++)
        taps[t] /= total;
    /* An enlarged line is wider, but should count no more. */
    const float scale = sqrtf(fabsf(p->across[0] * p->down[1] - p->across[1] * p->down[0])) / UINT8_MAX;
#define MARKED(i) (float)p->example->truth[i]
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            struct spot spot = spot_at(p, x - BLUR_RADIUS, y - BLUR_RADIUS);
            drawn[y * width + x] = scale * INTERPOLATE(MARKED, spot);
        }
    for (int y = 0; y < plan->crop_height; y++, targets += 2 * stride) {
        blur(taps, drawn + y * width, width, width, line);
        blur(taps, line, 1, plan->crop_width, targets);
        for (int x = 0; x < plan->crop_width; x++) {
            float share = MCV_MIN(targets[x], 1);
            targets[x] = plan->class_weights[0] * (1 - share);
            targets[stride + x] = plan->class_weights[1] * share;
        }
    }
}

size_t mcv_net_target_count(const struct mcv_net_plan *plan, const struct mcv_net_pass *pass)
{
    return pass->row_stride * plan->shape.classes * (plan->crop_height / plan->shape.cell);
}

size_t mcv_net_crop_scratch(const struct mcv_net_plan *plan)
{
    return sizeof(mcv_colour) / sizeof(float) * (plan->crop_width + 2) * (plan->crop_height + 2);
}

double mcv_net_crop(const struct mcv_net_cropper *cropper, struct mcv_rng *rng, struct mcv_net_pass *pass,
                    float *targets, float *scratch)
{
    const struct mcv_net_plan *plan = cropper->plan;
    const struct placement placement = place(cropper, rng);
    const struct mcv_crop_colours colours = {(mcv_colour *)scratch, pass->input.width, pass->input.height};
    sample_colours(&placement, colours.width, colours.height, colours.pixels);
    if (plan->variation.photograph)
        mcv_relight_photograph(&colours, plan->shape.colours == 1, rng);
    else
        mcv_relight_slightly(&colours, cropper->survey->mean[1], cropper->survey->sd[1], rng);
    fill_input(pass->net, &placement, colours.pixels, &pass->input);

    const size_t count = mcv_net_target_count(plan, pass);
    memset(targets, 0, count * sizeof *targets);
    if (cropper->data->task == MCV_EDGES)
        fill_edge_targets(plan, &placement, pass->row_stride, targets, scratch);
    else
        fill_label_targets(plan, &placement, pass->row_stride, targets);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += targets[i];
    return sum;
}
