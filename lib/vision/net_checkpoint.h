/* The state of a net's training, saved so that an interrupted run can go on to the very same result. */
#pragma once
#include "base/job.h"
#include "vision/dataset.h"

struct mcv_checkpoint {
    const char *path;     /* NULL keeps none */
    uint32_t fingerprint; /* of all that decides the result, but for the seed */
    uint64_t seed;
    uint32_t step; /* how many are done */
    struct {
        float *values;
        size_t count;
    } arrays[2];
    bool written; /* the file is this run's */
};

/* These add to the fingerprint. */
void mcv_checkpoint_mark(struct mcv_checkpoint *checkpoint, const void *bytes, size_t size);
void mcv_checkpoint_mark_data(struct mcv_checkpoint *checkpoint, const struct mcv_dataset *data);

/* Takes the step and the arrays from the file, if there is one, and with `any_seed` the seed too. A file of another run
 * is refused, since it would be replaced. */
int mcv_checkpoint_resume(struct mcv_job *job, struct mcv_checkpoint *checkpoint, bool any_seed,
                          struct mcv_error *err) MCV_MUST_USE;
int mcv_checkpoint_save(struct mcv_job *job, struct mcv_checkpoint *checkpoint, struct mcv_error *err) MCV_MUST_USE;
void mcv_checkpoint_remove(const struct mcv_checkpoint *checkpoint);
