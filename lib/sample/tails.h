/* What a formula does toward infinite ends and ends at zero, where doubles fail it. It may overflow and so seem to end,
 * as x / (1 + x^2) does at 1e154; or rounding may give it a false pole, as it does (exp(x) - 1 - x) / x^2 at 1e-16. */
#pragma once
#include "lang/program.h"

/* Mass that no sample reaches. */
struct mcv_lost_tail {
    double share;     /* from 0 to 1, which is divergence */
    const char *name; /* of the unknown */
    bool of_out;      /* it is not the integrand's tail, but that of the integrand times an out */
};

/* Narrows the program's box to leave out false poles and tails, and finds the end that loses most. It looks along the
 * axes through one point of positive density: if the integral along such a line has no limit, neither has the whole. */
int mcv_tails_probe(struct mcv_program *program, bool with_outs, struct mcv_lost_tail *worst,
                    struct mcv_error *err) MCV_MUST_USE;
