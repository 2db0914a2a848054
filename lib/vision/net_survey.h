/* What a net's training needs to know of its data. For edges the classes are: no edge, and edge. */
#pragma once
#include "base/random.h"
#include "vision/dataset.h"

/* A labelled pixel. */
struct mcv_anchor {
    uint32_t example, x, y;
};

struct mcv_survey {
    int classes;
    uint64_t pixels, labelled;
    int widest, tallest;
    float mean[3], sd[3]; /* of each colour, on a scale of 0 to 1 */
    bool turnable;        /* no class has a grain or shading that would be lost if pictures were turned */
    bool mirrorable;
    struct mcv_surveyed_class {
        uint64_t pixels;
        struct mcv_anchor *anchors; /* an even sample of them */
        size_t anchor_count;
    } of_class[MCV_MAX_CLASSES];
};

/* The survey is to be released even on failure. */
int mcv_survey_take(struct mcv_survey *survey, const struct mcv_dataset *data, struct mcv_error *err) MCV_MUST_USE;
void mcv_survey_release(struct mcv_survey *survey);

/* A random labelled pixel. Each class is drawn in proportion to its pixels raised to `power`. */
struct mcv_anchor mcv_survey_draw(const struct mcv_survey *survey, double power, struct mcv_rng *rng);
