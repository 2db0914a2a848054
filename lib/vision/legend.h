/* What the values in a set of truth mean. pixtrain(1) gives the rules. */
#pragma once
#include "vision/census.h"

struct mcv_legend {
    bool by_colour;
    bool numbered; /* the classes have only their indices for names */
    struct mcv_meaning {
        int32_t key;
        int class; /* or MCV_UNLABELLED */
    } meanings[MCV_MAX_KEYS];
    int count;
};

/* Reads all the truth, to see what it holds. `class_file` and `ignore` may be NULL. `legend` starts zeroed, and classes
 * that `classes` lacks are added to it. */
int mcv_legend_make(struct mcv_legend *legend, struct mcv_job *job, const struct mcv_pairs *pairs,
                    const char *class_file, const char *ignore, struct mcv_classes *classes,
                    struct mcv_error *err) MCV_MUST_USE;

/* The class that a key stands for, MCV_UNLABELLED, or -1 if the truth does not hold it. */
int mcv_legend_class(const struct mcv_legend *legend, int32_t key);
/* Writes the class of each pixel of truth that was read with MCV_READ_VALUES. */
void mcv_legend_apply(const struct mcv_legend *legend, const struct mcv_image *truth, uint8_t *classes);
