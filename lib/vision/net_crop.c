#include "vision/net_crop.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "vision/net_input.h"
#include "vision/net_placement.h"
#include "vision/net_regions.h"
#include "vision/net_relight.h"

enum { BLUR_RADIUS = 3, BLUR_TAPS = 2 * BLUR_RADIUS + 1, OUTLINE = 2, MARGIN = BLUR_RADIUS + OUTLINE };

/* What lies on a crop: one picture and, where the mask is 1, regions of a second. */
struct collage {
    struct mcv_placement layers[2];
    const uint8_t *mask; /* at pixel (0, 0); it goes on for MARGIN pixels beyond the crop */
    ptrdiff_t stride;
};

static inline const struct mcv_placement *layer_at(const struct collage *collage, int x, int y)
{
    return &collage->layers[collage->mask[y * collage->stride + x]];
}

int mcv_net_cropper_prepare(struct mcv_net_cropper *cropper, struct mcv_pool *pool, struct mcv_error *err)
{
    const struct mcv_dataset *data = cropper->data;
    if (!(cropper->regions = mcv_pool_alloc(pool, data->count, sizeof *cropper->regions, err)))
        return -1;
    for (size_t i = 0; i < data->count; i++) {
        const struct mcv_example *example = &data->examples[i];
        cropper->regions[i] = data->task == MCV_EDGES ? mcv_net_regions(example, pool, err) : example->truth;
        if (!cropper->regions[i])
            return -1;
    }
    return 0;
}

static struct mcv_placement place(const struct mcv_net_cropper *cropper, struct mcv_rng *rng)
{
    struct mcv_anchor anchor = mcv_survey_draw(cropper->survey, cropper->plan->class_power, rng);
    return mcv_place_crop(cropper->plan, &cropper->data->examples[anchor.example], anchor.x, anchor.y, rng);
}

/* Half of the second picture's regions are pasted (Olsson et al. 2021), so that a net cannot know a thing by its
 * surroundings alone. */
static struct collage compose(const struct mcv_net_cropper *cropper, uint8_t *mask, struct mcv_rng *rng)
{
    const int width = cropper->plan->crop_width, height = cropper->plan->crop_height, stride = width + 2 * MARGIN;
    struct collage collage = {{place(cropper, rng)}, mask + MARGIN * stride + MARGIN, stride};
    if (mcv_rng_uniform(rng) >= cropper->plan->variation.pasted) {
        memset(mask, 0, (size_t)stride * (height + 2 * MARGIN));
        return collage;
    }
    const struct mcv_placement top = collage.layers[1] = place(cropper, rng);
    const uint8_t *regions = cropper->regions[top.example - cropper->data->examples];
    const uint64_t chosen = mcv_rng_bits(rng);
    for (int y = -MARGIN; y < height + MARGIN; y++)
        for (int x = -MARGIN; x < width + MARGIN; x++) {
            int region = regions[mcv_nearest_pixel(mcv_spot_at(&top, x, y))];
            *mask++ = region != MCV_UNLABELLED && chosen >> region % 64 & 1;
        }
    return collage;
}

#define INTERPOLATE(read, spot)                                                                                        \
    ((1 - (spot).y) * ((1 - (spot).x) * read((spot).pixel) + (spot).x * read((spot).pixel + (spot).right)) +           \
     (spot).y * ((1 - (spot).x) * read((spot).pixel + (spot).below) +                                                  \
                 (spot).x * read((spot).pixel + (spot).below + (spot).right)))

static void sample_colours(const struct collage *collage, int width, int height, mcv_colour *colours)
{
#define COLOUR(i) __builtin_convertvector((whole_colour){rgb[3 * (i)], rgb[3 * (i) + 1], rgb[3 * (i) + 2]}, mcv_colour)
    typedef int32_t whole_colour __attribute__((vector_size(sizeof(mcv_colour))));
    for (int y = -1; y < height - 1; y++)
        for (int x = -1; x < width - 1; x++) {
            const struct mcv_placement *p = layer_at(collage, x, y);
            const uint16_t *rgb = p->example->picture.rgb;
            struct mcv_spot spot = mcv_spot_at(p, x, y);
            *colours++ = INTERPOLATE(COLOUR, spot) * (1.0F / UINT16_MAX);
        }
}

static void fill_input(const struct mcv_net *net, const struct collage *collage, const mcv_colour *colours,
                       const struct mcv_tensor *input)
{
    const mcv_colour mean = {net->mean[0], net->mean[1], net->mean[2]},
                     gain = {net->gain[0], net->gain[1], net->gain[2]};
    const int channels = input->channels;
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
            if (sees_row) {
                const struct mcv_placement *p = layer_at(collage, x, y);
                to[channels - 1] = mcv_net_row_input(mcv_place_along(p, 1, x, y) + 0.5F, p->example->picture.height);
            }
        }
}

/* Where a mirror image may show another class, what lies beyond the border has none. */
static void fill_label_targets(const struct mcv_net_plan *plan, const struct collage *collage, size_t stride,
                               float *targets)
{
    const int halvings = plan->shape.cell / 2;
    for (int y = 0; y < plan->crop_height; y++) {
        float *row = targets + (y >> halvings) * stride * plan->shape.classes;
        for (int x = 0; x < plan->crop_width; x++) {
            const struct mcv_placement *p = layer_at(collage, x, y);
            int k = p->example->truth[mcv_nearest_pixel(mcv_spot_at(p, x, y))];
            if (k != MCV_UNLABELLED && (plan->variation.mirrored || !mcv_is_reflection(p, x, y)))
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

/* A pasted region brings the lines round it, and an enlarged line is wider but should count no more. */
static inline float share_drawn(const struct collage *collage, int x, int y)
{
    const uint8_t *mask = collage->mask + y * collage->stride + x;
    const ptrdiff_t rows = OUTLINE * collage->stride;
    const struct mcv_placement *p = &collage->layers[*mask | mask[-OUTLINE] | mask[OUTLINE] | mask[-rows] | mask[rows]];
    const struct mcv_spot spot = mcv_spot_at(p, x, y);
#define MARKED(i) (float)p->example->truth[i]
    return p->step * (1.0F / UINT8_MAX) * INTERPOLATE(MARKED, spot);
}

/* People draw one boundary a pixel or two apart, so their drawings are blurred. */
static void fill_edge_targets(const struct mcv_net_plan *plan, const struct collage *collage, size_t stride,
                              float *targets, float *scratch)
{
    const float sigma = 0.8F;
    const int width = plan->crop_width + 2 * BLUR_RADIUS, height = plan->crop_height + 2 * BLUR_RADIUS;
    float taps[BLUR_TAPS], total = 0, *drawn = scratch, *line = scratch + width * height;
    for (int t = 0; t < BLUR_TAPS; t++)
        total += taps[t] = expf(-0.5F * powf((float)(t - BLUR_RADIUS) / sigma, 2));
    for (int t = 0; t < BLUR_TAPS; t++)
        taps[t] /= total;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            drawn[y * width + x] = share_drawn(collage, x - BLUR_RADIUS, y - BLUR_RADIUS);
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

static size_t colour_floats(const struct mcv_net_plan *plan)
{
    return sizeof(mcv_colour) / sizeof(float) * (plan->crop_width + 2) * (plan->crop_height + 2);
}

size_t mcv_net_crop_scratch(const struct mcv_net_plan *plan)
{
    size_t mask_bytes = (size_t)(plan->crop_width + 2 * MARGIN) * (plan->crop_height + 2 * MARGIN);
    return colour_floats(plan) + mask_bytes / sizeof(float) + 1;
}

double mcv_net_crop(const struct mcv_net_cropper *cropper, struct mcv_rng *rng, struct mcv_net_pass *pass,
                    float *targets, float *scratch)
{
    const struct mcv_net_plan *plan = cropper->plan;
    const struct collage collage = compose(cropper, (uint8_t *)(scratch + colour_floats(plan)), rng);
    const struct mcv_crop_colours colours = {(mcv_colour *)scratch, pass->input.width, pass->input.height};
    sample_colours(&collage, colours.width, colours.height, colours.pixels);
    if (plan->variation.photograph)
        mcv_relight_photograph(&colours, plan->shape.colours == 1, rng);
    else
        mcv_relight_slightly(&colours, cropper->survey->mean[1], cropper->survey->sd[1], rng);
    fill_input(pass->net, &collage, colours.pixels, &pass->input);

    const size_t count = mcv_net_target_count(pass);
    memset(targets, 0, count * sizeof *targets);
    if (cropper->data->task == MCV_EDGES)
        fill_edge_targets(plan, &collage, pass->row_stride, targets, scratch);
    else
        fill_label_targets(plan, &collage, pass->row_stride, targets);
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += targets[i];
    return sum;
}
