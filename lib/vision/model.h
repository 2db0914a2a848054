/* Models and their files, which mcvision-models(5) describes. */
#pragma once
#include "base/job.h"
#include "base/text.h"
#include "vision/dataset.h"
#include "vision/tiles.h"

enum { MCV_CALIBRATION_KNOTS = 97, MCV_KNOTS_PER_UNIT = 4 };

struct mcv_model {
    enum mcv_task_kind task;
    const struct mcv_learner *learner;
    struct mcv_view view;
    struct mcv_classes classes;   /* none for edges */
    bool absent[MCV_MAX_CLASSES]; /* a class that had no examples, and is never predicted whatever its score */
    /* Edges: the probability at scores of -12, -11.75, ... 12. It never falls. */
    float calibration[MCV_CALIBRATION_KNOTS];
    const uint8_t *weights; /* the learner's own */
    size_t weights_size;

    void *predictor; /* from the learner's `load` */
    struct mcv_reach reach;
    void *storage; /* the file, unless it is built in */
};

/* The number of scores that a pixel has. */
static inline int mcv_model_outputs(const struct mcv_model *model)
{
    return model->task == MCV_EDGES ? 1 : model->classes.count;
}

/* `bytes` must outlive the model. `name` is for messages. */
struct mcv_model *mcv_model_decode(const void *bytes, size_t size, const char *name,
                                   struct mcv_error *err) MCV_MUST_USE;
/* The same, but takes over the bytes, also on failure. */
struct mcv_model *mcv_model_adopt(struct mcv_text *bytes, const char *name, struct mcv_error *err) MCV_MUST_USE;
struct mcv_model *mcv_model_read(struct mcv_job *job, const char *path, struct mcv_error *err) MCV_MUST_USE;
void mcv_model_free(struct mcv_model *model);

/* Appends the model's file to `bytes`. */
void mcv_model_encode(const struct mcv_model *model, struct mcv_text *bytes);
