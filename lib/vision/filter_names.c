#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "vision/dictionary.h"

#define LEAST_SCALE 0.3

static const struct {
    const char *name;
    unsigned channels;
} channel_names[] = {
    {"luma", 1 << MCV_LUMA}, {"red", 1 << MCV_RED},  {"blue", 1 << MCV_BLUE}, {"texture", 1 << MCV_TEXTURE},
    {"chroma", MCV_CHROMA},  {"colour", MCV_COLOUR}, {"color", MCV_COLOUR},
};

const char *mcv_channels_name(unsigned channels)
{
    for (size_t i = 0; i < MCV_COUNT(channel_names); i++)
        if (channel_names[i].channels == channels)
            return channel_names[i].name;
    return NULL;
}

static bool read_number(const char *word, double *number)
{
    const char *end = word + strlen(word);
    return *word && mcv_scan_double(word, end, number) == end && isfinite(*number);
}

static const struct mcv_filter_kind *find_kind(const char *name, struct mcv_error *err)
{
    struct mcv_suggestion suggestion = {name};
    for (const struct mcv_filter_kind *kind = mcv_filter_kinds; kind->name; kind++) {
        if (strcmp(kind->name, name) == 0)
            return kind;
        mcv_suggest(&suggestion, kind->name);
    }
    if (suggestion.best)
        mcv_fail(err, MCV_BAD_USAGE, "no such filter; did you mean '%s'?", suggestion.best);
    else
        mcv_fail(err, MCV_BAD_USAGE, "no such filter; pixfeat --list shows them");
    return NULL;
}

static int read_word(struct mcv_filter *filter, const char *word, struct mcv_error *err)
{
    double degrees;
    if (read_number(word, &degrees)) {
        filter->angle = (float)(fmod(degrees, 360) * M_PI / 180);
        return filter->kind->angled ? 0 : mcv_fail(err, MCV_BAD_USAGE, "it takes no angle");
    }
    for (size_t i = 0; i < MCV_COUNT(channel_names); i++)
        if (strcmp(channel_names[i].name, word) == 0) {
            filter->channels = channel_names[i].channels;
            if (__builtin_popcount(filter->channels) > __builtin_popcount(filter->kind->channels))
                return mcv_fail(err, MCV_BAD_USAGE, "it takes one channel: luma, red, blue or texture");
            return 0;
        }
    return mcv_fail(err, MCV_BAD_USAGE, "'%s' is no angle, nor luma, red, blue, texture, chroma or colour", word);
}

static int read_name(struct mcv_filter *filter, struct mcv_error *err)
{
    char words[MCV_FILTER_NAME_SIZE], *rest = memcpy(words, filter->name, sizeof words);
    const struct mcv_filter_kind *kind = filter->kind = find_kind(strsep(&rest, ":"), err);
    if (!kind)
        return -1;
    if (!kind->channels)
        return rest ? mcv_fail(err, MCV_BAD_USAGE, "it takes no scale") : 0;
    double scale = 2, least = kind->disc ? 2 : LEAST_SCALE;
    if (rest && (!read_number(strsep(&rest, ":"), &scale) || scale < least || scale > kind->most_scale))
        return mcv_fail(err, MCV_BAD_USAGE, "its scale comes first, and is from %g to %g", least, kind->most_scale);
    filter->scale = (float)scale;
    filter->angle = NAN;
    filter->channels = kind->channels;
    while (rest)
        if (read_word(filter, strsep(&rest, ":"), err))
            return -1;
    return 0;
}

static int append(struct mcv_filters *filters, const struct mcv_filter *filter, struct mcv_error *err)
{
    if (filters->count == MCV_MAX_FILTERS)
        return mcv_fail(err, MCV_BAD_USAGE, "more than the limit of %d filters", MCV_MAX_FILTERS);
    if (MCV_RESERVE(filters->items, filters->capacity, filters->count + 1, err))
        return -1;
    filters->items[filters->count++] = *filter;
    return 0;
}

/* `name` is the part that has been chosen so far, and `rest` the words still to expand, or NULL. */
static int expand(struct mcv_filters *filters, const char *name, const char *rest, struct mcv_error *err)
{
    struct mcv_filter filter = {0};
    if (!rest) {
        snprintf(filter.name, sizeof filter.name, "%s", name + 1);
        if (read_name(&filter, err))
            return mcv_fail(err, err->status, "filter '%s': %s", filter.name, err->message);
        return append(filters, &filter, err);
    }
    const char *end = rest + strcspn(rest, ":, ");
    for (int length; rest <= end; rest += length + 1) {
        length = (int)strcspn(rest, "/:, ");
        if (snprintf(filter.name, sizeof filter.name, "%s:%.*s", name, length, rest) >= (int)sizeof filter.name)
            return mcv_fail(err, MCV_BAD_USAGE, "filter '%s...': the name is too long", filter.name + 1);
        if (expand(filters, filter.name, *end == ':' ? end + 1 : NULL, err))
            return -1;
    }
    return 0;
}

int mcv_filters_add(struct mcv_filters *filters, const char *list, struct mcv_error *err)
{
    do {
        if (expand(filters, "", list, err))
            return -1;
        list += strcspn(list, ", ");
        list += strspn(list, ", ");
    } while (*list);
    return 0;
}

int mcv_filters_add_own(struct mcv_filters *filters, const struct mcv_weights *weights, struct mcv_error *err)
{
    int radius = MCV_MAX(weights->width, weights->height) / 2;
    return append(
        filters, &(struct mcv_filter){"kernel", &mcv_own_filter_kind, (float)radius, NAN, 1 << MCV_LUMA, weights}, err);
}

bool mcv_filter_is_signed(const struct mcv_filter *filter)
{
    for (int i = 0; filter->weights && i < filter->weights->width * filter->weights->height; i++)
        if (filter->weights->values[i] < 0)
            return true;
    return filter->channels & filter->kind->signed_in;
}

int mcv_filters_margin(const struct mcv_filters *filters)
{
    enum { ROUNDING_AND_STENCILS = 6 };
    int margin = 0;
    for (const struct mcv_filter *filter = filters->items; filter < filters->items + filters->count; filter++)
        margin = MCV_MAX(margin, (int)(filter->kind->reach * filter->scale));
    return margin + ROUNDING_AND_STENCILS + mcv_gaussian_radius(MCV_TEXTURE_SCALE) + 1;
}
