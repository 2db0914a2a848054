/* What hist and boost both learn: scores that are a sum of table entries. Each filter's response is cut into levels. A
 * table is indexed by one filter's level, or by the answers to a few tests of levels, which makes it a decision tree
 * whose nodes at one depth all ask the same question. */
#pragma once
#include "base/memory.h"
#include "vision/dictionary.h"
#include "vision/learner.h"
#include "vision/lookup_kernel.h"

extern const struct mcv_learner mcv_hist_learner, mcv_boost_learner;

enum { MCV_MAX_TERMS = 100000 };

/* Starts zeroed, but for `outputs`. */
struct mcv_lookup {
    int outputs;
    float blur; /* the scale of a Gaussian that smooths the scores, or 0 */
    struct mcv_filters filters;
    struct mcv_input {
        struct mcv_levels levels;
        float importance; /* hist: the exponent of its likelihood; boost: the loss that its tests removed */
    } inputs[MCV_MAX_FILTERS];
    float bias[MCV_MAX_CLASSES];
    struct mcv_term *terms;
    size_t term_count, term_capacity;
    struct mcv_pool pool;
};

/* Adds a term with a table of zeros, and returns it until the next is added. */
struct mcv_term *mcv_lookup_add_term(struct mcv_lookup *lookup, int depth, struct mcv_error *err) MCV_MUST_USE;
/* Filters that no term reads are left out. */
void mcv_lookup_encode(const struct mcv_lookup *lookup, struct mcv_text *weights);
/* The response at which a level starts. */
double mcv_level_start(struct mcv_levels levels, int level);

/* The parts of a struct mcv_learner. */
void *mcv_lookup_load(const struct mcv_model *model, struct mcv_reach *reach, struct mcv_error *err);
void mcv_lookup_free(void *predictor);
size_t mcv_lookup_scratch_size(const void *predictor, int width, int height, int threads);
void mcv_lookup_predict(const void *predictor, const struct mcv_picture *picture, float *scores, void *scratch,
                        int threads);
