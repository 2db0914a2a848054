#include "vision/net_survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { MAX_ANCHORS = 1 << 15 };

static int class_at(const struct mcv_dataset *data, const struct mcv_example *example, size_t pixel)
{
    return data->task == MCV_EDGES ? example->truth[pixel] > 0 : example->truth[pixel];
}

static void count_pixels(struct mcv_survey *survey, const struct mcv_dataset *data)
{
    double sums[3] = {0}, squares[3] = {0};
    for (const struct mcv_example *example = data->examples; example < data->examples + data->count; example++) {
        const struct mcv_picture *picture = &example->picture;
        size_t pixels = (size_t)picture->width * picture->height;
        for (size_t i = 0; i < pixels; i++) {
            for (int c = 0; c < 3; c++) {
                double sample = picture->rgb[3 * i + c];
                sums[c] += sample;
                squares[c] += sample * sample;
            }
            int k = class_at(data, example, i);
            if (k != MCV_UNLABELLED) {
                survey->of_class[k].pixels++;
                survey->labelled++;
            }
        }
        survey->pixels += pixels;
        survey->widest = MCV_MAX(survey->widest, picture->width);
        survey->tallest = MCV_MAX(survey->tallest, picture->height);
    }
    for (int c = 0; c < 3; c++) {
        double mean = sums[c] / (double)survey->pixels, variance = squares[c] / (double)survey->pixels - mean * mean;
        survey->mean[c] = (float)(mean / UINT16_MAX);
        survey->sd[c] = (float)fmax(sqrt(fmax(variance, 0)) / UINT16_MAX, 1.0 / 255);
    }
}

static void choose_anchors(struct mcv_survey *survey, const struct mcv_dataset *data)
{
    uint64_t credit[MCV_MAX_CLASSES] = {0};
    for (uint32_t e = 0; e < data->count; e++) {
        const struct mcv_example *example = &data->examples[e];
        size_t width = example->picture.width, pixels = width * example->picture.height;
        for (size_t i = 0; i < pixels; i++) {
            int k = class_at(data, example, i);
            if (k == MCV_UNLABELLED)
                continue;
            struct mcv_surveyed_class *entry = &survey->of_class[k];
            credit[k] += MCV_MIN(entry->pixels, MAX_ANCHORS);
            if (credit[k] >= entry->pixels) {
                credit[k] -= entry->pixels;
                entry->anchors[entry->anchor_count++] = (struct mcv_anchor){e, i % width, i / width};
            }
        }
    }
}

/* Sums over a class's brightness. (dx^2 - dy^2, 2 dx dy) points along its grain, and (dx, dy) along its shading. */
struct grain {
    double count, dx, dy, upright, slanted, energy;
};

static double brightness(const struct mcv_picture *picture, uint32_t x, uint32_t y)
{
    const uint16_t *rgb = picture->rgb + 3 * ((size_t)y * picture->width + x);
    return rgb[0] + rgb[1] + rgb[2];
}

static struct grain grain_of(const struct mcv_surveyed_class *entry, const struct mcv_dataset *data)
{
    struct grain sum = {0};
    for (const struct mcv_anchor *at = entry->anchors; at < entry->anchors + entry->anchor_count; at++) {
        const struct mcv_picture *picture = &data->examples[at->example].picture;
        uint32_t x = at->x - 1, y = at->y - 1, right = at->x + 1, below = at->y + 1;
        if (!at->x || !at->y || right >= (uint32_t)picture->width || below >= (uint32_t)picture->height)
            continue;
        double falling = brightness(picture, right, below) - brightness(picture, x, y);
        double rising = brightness(picture, right, y) - brightness(picture, x, below);
        double dx = falling + rising, dy = falling - rising;
        sum.count++;
        sum.dx += dx;
        sum.dy += dy;
        sum.upright += dx * dx - dy * dy;
        sum.slanted += 2 * dx * dy;
        sum.energy += dx * dx + dy * dy;
    }
    return sum;
}

static void find_symmetries(struct mcv_survey *survey, const struct mcv_dataset *data)
{
    static const double marked = 0.25;
    survey->turnable = survey->mirrorable = true;
    for (int k = 0; data->task == MCV_LABELS && k < survey->classes; k++) {
        struct grain grain = grain_of(&survey->of_class[k], data);
        double shaded = sqrt(grain.energy * (0.01 * grain.count + 10)); /* a tenth of the rms slope, beyond chance */
        survey->turnable &=
            hypot(grain.upright, grain.slanted) <= marked * grain.energy && hypot(grain.dx, grain.dy) <= shaded;
        survey->mirrorable &= fabs(grain.slanted) <= marked * grain.energy && fabs(grain.dx) <= shaded;
    }
}

int mcv_survey_take(struct mcv_survey *survey, const struct mcv_dataset *data, struct mcv_error *err)
{
    *survey = (struct mcv_survey){.classes = data->task == MCV_EDGES ? 2 : data->classes.count};
    count_pixels(survey, data);
    if (!survey->labelled)
        return mcv_fail(err, MCV_BAD_INPUT, "no pixel of the truth is labelled");
    for (struct mcv_surveyed_class *entry = survey->of_class; entry < survey->of_class + survey->classes; entry++) {
        entry->anchors = mcv_alloc_raw(MCV_MIN(entry->pixels, MAX_ANCHORS), sizeof *entry->anchors, err);
        if (!entry->anchors)
            return -1;
    }
    choose_anchors(survey, data);
    find_symmetries(survey, data);
    return 0;
}

void mcv_survey_release(struct mcv_survey *survey)
{
    for (int k = 0; k < survey->classes; k++)
        free(survey->of_class[k].anchors);
}

struct mcv_anchor mcv_survey_draw(const struct mcv_survey *survey, double power, struct mcv_rng *rng)
{
    const struct mcv_surveyed_class *chosen = survey->of_class;
    double total = 0;
    for (int k = 0; k < survey->classes; k++) {
        double weight = survey->of_class[k].pixels ? pow((double)survey->of_class[k].pixels, power) : 0;
        total += weight;
        if (mcv_rng_uniform(rng) * total < weight)
            chosen = &survey->of_class[k];
    }
    return chosen->anchors[mcv_rng_below(rng, chosen->anchor_count)];
}
