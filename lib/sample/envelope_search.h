/* Finding an envelope for a program, and refusing to draw where the draws would be wrong or would never come. */
#pragma once
#include "sample/envelope.h"

struct mcv_rejection {
    uint64_t draws; /* of the whole job */
    double m;       /* the user's bound on P / Q, or 0 */
    bool all;       /* keep rejected draws */
    bool weights;   /* weigh draws and reject none */
    int digits;
};

/* Also estimates the share of trials that will be accepted. Nothing here depends on the seed. */
struct mcv_envelope *mcv_envelope_search(struct mcv_job *job, struct mcv_program *program,
                                         const struct mcv_rejection *settings, double *acceptance,
                                         struct mcv_error *err) MCV_MUST_USE;

/* How far the logarithm of P / (M Q) may pass 0 through rounding. */
#define MCV_RATIO_SLACK 1e-9

/* Reports that P / Q was seen to reach exp(log_ratio). */
int mcv_fail_low_m(struct mcv_error *err, double m, double log_ratio);
