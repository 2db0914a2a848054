/* Finding points where an integrand may be large, however small the place, by branching on interval bounds. */
#pragma once
#include "sample/sweep.h"

struct mcv_diver;

struct mcv_diver *mcv_diver_new(struct mcv_sweep *sweep, struct mcv_error *err) MCV_MUST_USE;
void mcv_diver_free(struct mcv_diver *diver);

/* Takes the unexplored box that could hold the most, and keeps the half with the higher bound until the integrand is
 * nearly level. Returns 1 and a point; 0 if no box could hold exp(log_floor), or the effort is spent; or -1. */
int mcv_dive(struct mcv_diver *diver, double log_floor, double *x, struct mcv_error *err) MCV_MUST_USE;
