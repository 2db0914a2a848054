/* The particle filter of Gordon, Salmond and Smith (1993), for a program's hidden state. */
#pragma once
#include "lang/program.h"
#include "sample/resample.h"

/* All that one step hands to the next. */
struct mcv_particles {
    size_t count, stride;
    size_t columns; /* the program's values, then its outs */
    double *values; /* column c of particle i is at [c * stride + i] */
    struct mcv_weights weights;
    uint32_t *families; /* where states are constant: particles of one family share them. Else NULL. */
    uint64_t step;      /* the rows seen */
    double log_likelihood;
};

int mcv_particles_clone(struct mcv_particles *clone, const struct mcv_particles *particles,
                        struct mcv_error *err) MCV_MUST_USE;
void mcv_particles_release(struct mcv_particles *particles);

struct mcv_filter_settings {
    size_t count;
    enum mcv_resampling scheme;
    double threshold; /* resample when the effective size is below this share of the count */
};

struct mcv_filter {
    const struct mcv_program *program;
    int threads; /* as many as are worth using */
    int active;  /* those that the last step used */
    struct mcv_particles particles;
    struct mcv_weighted_moments *moments; /* of each column */
    double noise;                         /* the worst state's Monte Carlo variance, over its variance */
    const uint32_t *parents;              /* in the step before; NULL if this one did not resample */
    struct mcv_filter_space *space;
};

struct mcv_filter *mcv_filter_new(const struct mcv_job *job, const struct mcv_program *program,
                                  const struct mcv_filter_settings *settings, struct mcv_error *err) MCV_MUST_USE;
void mcv_filter_free(struct mcv_filter *filter);

/* Takes in a row, laid out as for a machine. A row that no particle allows fails as MCV_UNTRUSTED. Messages leave the
 * row for the caller to name. */
int mcv_filter_step(struct mcv_filter *filter, const double *row, struct mcv_error *err) MCV_MUST_USE;
/* Goes back to a clone of its particles. The same rows then give the same steps again. */
void mcv_filter_rewind(struct mcv_filter *filter, const struct mcv_particles *particles);
