/* Which values a set of truth holds. */
#pragma once
#include "image/image.h"
#include "vision/class_list.h"
#include "vision/pairs.h"

/* The key of white in a 1-bit file, which may stand for 1 or for 255. */
enum { MCV_WHITE_BIT = 1 << 16 };

/* One way in which the files store something. */
struct mcv_tally {
    int32_t value;  /* a grey value or palette index; MCV_NO_KEY for a colour that is not grey */
    int32_t colour; /* how it looks */
    bool indexed, rgb;
    bool solid; /* somewhere it is several pixels thick both ways, as no fringe is */
    uint64_t pixels;
    const char *file; /* the first that has it */
};

struct mcv_census {
    struct mcv_tally tallies[MCV_MAX_KEYS];
    int count;
    struct mcv_classes named; /* from the first label map of ours, if any */
};

/* `census` starts zeroed. */
int mcv_census_take(struct mcv_census *census, struct mcv_job *job, const struct mcv_pairs *pairs,
                    struct mcv_error *err) MCV_MUST_USE;

/* The pixel's `value` and `colour`. False if it is transparent. */
bool mcv_truth_keys(const struct mcv_image *truth, size_t pixel, struct mcv_tally *keys);
/* The end of the run of equal pixels that starts at `pixel`. */
size_t mcv_run_end(const struct mcv_image *image, size_t pixel);
