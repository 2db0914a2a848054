/* What a way of learning provides. Each is a row of the table in learner.c. */
#pragma once
#include "base/job.h"
#include "base/text.h"
#include "vision/model.h"
#include "vision/net_settings.h"

/* The user's choices. Zero means the learner's own default. */
struct mcv_training {
    const struct mcv_model *from; /* to start from; its classes may differ from the data's, so match them by name */
    bool keep_calibration;        /* of that model */
    const char *filters;          /* hist and boost: names from the dictionary, with commas between */
    int rounds;                   /* boost */
    struct mcv_net_settings net;
};

struct mcv_learner {
    const char *name;

    /* Appends what it learned to `weights`, in a form that is the same on every machine: see bytes.h. `model` has
     * all but its weights and calibration. */
    int (*train)(struct mcv_job *job, const struct mcv_model *model, const struct mcv_dataset *data,
                 const struct mcv_training *settings, struct mcv_text *weights, struct mcv_error *err);

    /* Checks model->weights, which outlive the result but have no alignment, and makes ready to predict. On failure
     * it writes only the cause. */
    void *(*load)(const struct mcv_model *model, struct mcv_reach *reach, struct mcv_error *err);
    void (*free)(void *predictor);

    /* The bytes of scratch space that a picture of this size needs. */
    size_t (*scratch_size)(const void *predictor, int width, int height, int threads);
    /* Writes mcv_model_outputs planes, one after another, of ceil(width / stride) x ceil(height / stride) scores: for
     * labels the log probability of each class, plus any constant; for edges the log odds. The picture has any size
     * from 1x1. A pixel further than the margin from a tile's cut sides must get the same bits as in the whole image.
     * Runs on several threads at once, each with its own scratch space, which is aligned and holds leftovers.
     * `threads` is 1 unless its reach says that it shares them. */
    void (*predict)(const void *predictor, const struct mcv_picture *picture, float *scores, void *scratch,
                    int threads);

    /* Appends a table, with its header, of what was learned. */
    void (*dump)(const void *predictor, const struct mcv_model *model, struct mcv_text *rows);
};

/* NULL if there is none of that name. */
const struct mcv_learner *mcv_learner_find(const char *name);
