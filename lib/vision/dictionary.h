/* The dictionary of filters, and their names: KIND:SCALE, then a channel or an angle or both. Model files hold these
 * names, so what one computes never changes. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

enum mcv_channel { MCV_LUMA, MCV_RED, MCV_BLUE, MCV_TEXTURE, MCV_CHANNELS };
enum { MCV_FILTER_NAME_SIZE = 48, MCV_MAX_FILTERS = 1024 };
enum { MCV_CHROMA = 1 << MCV_RED | 1 << MCV_BLUE, MCV_COLOUR = 1 << MCV_LUMA | MCV_CHROMA };

#define MCV_TEXTURE_SCALE 0.7F

struct mcv_bank;

/* Weights that are laid over the image as they are written, centred on each pixel. */
struct mcv_weights {
    int width, height;
    float *values;
};

struct mcv_filter {
    char name[MCV_FILTER_NAME_SIZE];
    const struct mcv_filter_kind *kind;
    float scale;
    float angle;                       /* in radians, clockwise from the x axis; NaN if none was given */
    unsigned channels;                 /* a bit for each */
    const struct mcv_weights *weights; /* for a filter of the user's own */
};

struct mcv_filter_kind {
    const char *name;
    /* Leaves the response in bank->result. */
    void (*apply)(struct mcv_bank *bank, const struct mcv_filter *filter);
    int variant;             /* for kinds that share `apply` */
    float most_scale, reach; /* the response depends on pixels up to `reach` scales away, and a few more */
    unsigned channels;       /* the default; if that is several, it takes several, and if none, none */
    unsigned signed_in;      /* the channels in which the response may be negative */
    bool angled, disc;       /* a disc reads up to one scale past the picture */
    const char *summary;
};

/* Ends with {0}. */
extern const struct mcv_filter_kind mcv_filter_kinds[];
extern const struct mcv_filter_kind mcv_own_filter_kind;

/* Starts zeroed. Release `items` with free(). */
struct mcv_filters {
    struct mcv_filter *items;
    size_t count, capacity;
};

/* Adds names with commas between. A scale or word of the form A/B/C stands for a filter with each. */
int mcv_filters_add(struct mcv_filters *filters, const char *list, struct mcv_error *err) MCV_MUST_USE;
/* Adds a filter of luma with these weights, which must outlive it. */
int mcv_filters_add_own(struct mcv_filters *filters, const struct mcv_weights *weights,
                        struct mcv_error *err) MCV_MUST_USE;
bool mcv_filter_is_signed(const struct mcv_filter *filter);
/* The word for a set of channels, or NULL. */
const char *mcv_channels_name(unsigned channels);
/* No response depends on a pixel further away. */
int mcv_filters_margin(const struct mcv_filters *filters);

static inline int mcv_gaussian_radius(float scale)
{
    return (int)(3 * scale + 0.999F);
}
