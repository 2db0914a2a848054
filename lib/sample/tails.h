/* What a formula does toward the ends of its ranges and toward zero, where doubles fail it. It may overflow and so seem
 * to end, as x / (1 + x^2) does at 1e154. Rounding may hide a pole, as it does that of 1 / sin(x) at pi; or make one,
 * as it does for (exp(x) - 1 - x) / x^2 at 1e-16. */
#pragma once
#include "lang/program.h"

/* Mass that no sample reaches. */
struct mcv_lost_tail {
    double share;     /* from 0 to 1, which is divergence */
    const char *name; /* of the unknown */
};

/* Narrows the program's box to leave out false poles and tails, and finds the end that loses most. It looks along the
 * axes through one point of positive density: if the integral along such a line has no limit, neither has the whole. */
int mcv_tails_probe(struct mcv_program *program, struct mcv_lost_tail *worst, struct mcv_error *err) MCV_MUST_USE;
