/* An envelope: a function that is easy to draw from, and nowhere below the density. It is a step function over boxes,
 * either of the unknowns themselves or of the uniform numbers from which a proposal draws them. */
#pragma once
#include "sample/alias.h"
#include "sample/partition.h"

struct mcv_envelope {
    const struct mcv_program *program;
    enum mcv_routine routine;
    size_t dimension, count;
    double *log_heights;
    struct mcv_extent {
        double low, width, last;
    } * extents; /* `dimension` for each step */
    struct mcv_alias *alias;
    double log_mass;
};

/* Over the covered boxes. If there are none, `count` is 0 and nothing can be drawn. */
struct mcv_envelope *mcv_envelope_of_boxes(const struct mcv_program *program, enum mcv_routine routine,
                                           const struct mcv_partition *partition, struct mcv_error *err) MCV_MUST_USE;
/* M times the proposal. */
struct mcv_envelope *mcv_envelope_of_proposal(const struct mcv_program *program, double log_m,
                                              struct mcv_error *err) MCV_MUST_USE;
void mcv_envelope_free(struct mcv_envelope *envelope);

enum { MCV_MAX_TRIALS = 256 };

/* A block of trial points, for one thread. */
struct mcv_trials {
    struct mcv_machine *machine; /* holds them, and the density there */
    double log_heights[MCV_MAX_TRIALS];
};

/* `wants` is what the machine computes beside the density. Release it with mcv_machine_free. */
int mcv_trials_init(struct mcv_trials *trials, const struct mcv_envelope *envelope, unsigned wants,
                    struct mcv_error *err) MCV_MUST_USE;
int mcv_trials_draw(struct mcv_trials *trials, const struct mcv_envelope *envelope, struct mcv_rng *rng,
                    struct mcv_error *err) MCV_MUST_USE;

/* The density over the envelope. */
static inline double mcv_trial_log_ratio(const struct mcv_trials *trials, size_t lane)
{
    return trials->machine->log_density[lane] - trials->log_heights[lane];
}
