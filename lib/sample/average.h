/* The mean of a program over the rows of a table, in constant memory. */
#pragma once
#include "lang/program.h"
#include "sample/tally.h"

/* Honours weights, and allows for autocorrelation within chains. The result's integral is the mean of the integrand,
 * and its outs are means weighted by that too. With status MCV_UNTRUSTED the result is filled in all the same. */
int mcv_average(struct mcv_job *job, const struct mcv_program *program, struct mcv_integral *result,
                struct mcv_error *err) MCV_MUST_USE;
