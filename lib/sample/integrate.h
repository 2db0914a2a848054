/* Integrals of programs, and the means of their outs. */
#pragma once
#include "lang/program.h"
#include "sample/tally.h"

enum mcv_integration_method {
    MCV_INTEGRATE_AUTO,
    MCV_INTEGRATE_PLAIN,
    MCV_INTEGRATE_VEGAS,
    MCV_INTEGRATE_QMC,
    MCV_INTEGRATE_GRID
};

struct mcv_integration {
    int method;
    double tolerance, absolute_tolerance; /* either is enough; with both 0 the whole cap is used */
    uint64_t cap;                         /* on evaluations; 0 for a few seconds' worth */
};

#define MCV_MOST_EVALUATIONS 1e14
#define MCV_INTEGRATION_DEFAULTS ((struct mcv_integration){.tolerance = 2e-4})

/* With status MCV_UNTRUSTED the result is filled in all the same. */
int mcv_integrate(struct mcv_job *job, struct mcv_program *program, const struct mcv_integration *settings,
                  struct mcv_integral *result, struct mcv_error *err) MCV_MUST_USE;
