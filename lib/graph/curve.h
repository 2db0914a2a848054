/* A formula in one variable, to be drawn. */
#pragma once
#include <stddef.h>

#include "base/job.h"

struct mcv_curve;

/* As a variable, and not as a function. */
bool mcv_formula_has_name(const char *formula, const char *name);

/* The variable is `column` if the formula has that name, and otherwise x. The formula must outlast the curve. */
struct mcv_curve *mcv_curve_new(struct mcv_job *job, const char *formula, const char *column,
                                struct mcv_error *err) MCV_MUST_USE;
void mcv_curve_free(struct mcv_curve *curve);

/* y is NaN where the formula has no value. */
void mcv_curve_evaluate(struct mcv_curve *curve, const double *x, size_t count, double *y);
/* The area under it from `low` to `high`; or if `whole`, its sum over the whole numbers there. */
double mcv_curve_area(struct mcv_curve *curve, double low, double high, bool whole);
/* Whether that is 1 over the whole line. Most of its detail is taken to lie between `low` and `high`. */
bool mcv_curve_is_density(struct mcv_curve *curve, double low, double high, bool whole);
