#include "vision/net_layered.h"

#include <math.h>

#include "base/memory.h"

enum { THIN = 10, MOST_SPOTS = 1024, FEATURES = 4 };

struct spot {
    int class;
    uint32_t example;
    float features[FEATURES];
};

/* Whether some class is, on average, less than THIN pixels across or down. Unlabelled pixels end no run. */
static bool has_thin_class(const struct mcv_survey *survey, const struct mcv_dataset *data)
{
    uint64_t ends[MCV_MAX_CLASSES][2] = {{0}};
    for (const struct mcv_example *example = data->examples; example < data->examples + data->count; example++)
        for (int down = 0; down < 2; down++) {
            size_t width = example->picture.width, step = down ? width : 1;
            for (size_t i = step; i < width * example->picture.height; i++) {
                int a = example->truth[i - step], b = example->truth[i];
                if (a != b && a != MCV_UNLABELLED && b != MCV_UNLABELLED) {
                    ends[a][down]++;
                    ends[b][down]++;
                }
            }
        }
    for (int k = 0; k < survey->classes; k++)
        if (2 * survey->of_class[k].pixels < THIN * MCV_MAX(ends[k][0], ends[k][1]))
            return true;
    return false;
}

/* Colour in sds, averaged with the pixels on each side; and height on a like scale. */
static struct spot spot_at(const struct mcv_survey *survey, const struct mcv_dataset *data, int class,
                           struct mcv_anchor at)
{
    const struct mcv_picture *picture = &data->examples[at.example].picture;
    struct spot spot = {class, at.example, {[3] = 4 * (float)at.y / (float)picture->height}};
    for (int x = (int)at.x - 1; x <= (int)at.x + 1; x++) {
        size_t pixel = (size_t)at.y * picture->width + MCV_MIN(MCV_MAX(x, 0), picture->width - 1);
        for (int c = 0; c < 3; c++)
            spot.features[c] += (float)picture->rgb[3 * pixel + c] / (3 * UINT16_MAX * survey->sd[c]);
    }
    return spot;
}

static int nearest_class(const struct spot *spots, size_t count, const struct spot *own)
{
    float least = INFINITY;
    int class = -1;
    for (const struct spot *other = spots; other < spots + count; other++) {
        float squares = 0;
        for (int f = 0; f < FEATURES; f++)
            squares += (other->features[f] - own->features[f]) * (other->features[f] - own->features[f]);
        if (other->example != own->example && squares < least) {
            least = squares;
            class = other->class;
        }
    }
    return class;
}

/* Whether the nearest spot in another image mostly has the right class. In photographs, a third to two thirds do. */
static bool colour_and_height_tell(const struct mcv_survey *survey, const struct mcv_dataset *data)
{
    struct spot spots[MOST_SPOTS];
    size_t count = 0, right = 0;
    for (int k = 0; k < survey->classes; k++) {
        const struct mcv_surveyed_class *entry = &survey->of_class[k];
        size_t wanted = MCV_MIN((size_t)(MOST_SPOTS / survey->classes), entry->anchor_count);
        for (size_t i = 0; i < wanted; i++)
            spots[count++] = spot_at(survey, data, k, entry->anchors[i * entry->anchor_count / wanted]);
    }
    for (size_t i = 0; i < count; i++)
        right += nearest_class(spots, count, &spots[i]) == spots[i].class;
    return 10 * right > 7 * count;
}

bool mcv_shows_layers(const struct mcv_survey *survey, const struct mcv_dataset *data)
{
    return colour_and_height_tell(survey, data) && has_thin_class(survey, data);
}
