/* Integrals and means of formulas, as mcint(1) computes them, for other programs. See libmcvision(3).
 * Build with `pkg-config --cflags --libs mcvision`. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

#ifdef __cplusplus
extern "C" {
#endif

struct mcv_parameter {
    const char *name;
    double value;
};

/* A member that is zero takes its default. */
struct mcv_settings {
    const char *const *operands;            /* ranges such as "x=0:pi", and tables' file names; ends with NULL */
    const struct mcv_parameter *parameters; /* constants of the program; ends with a NULL name */
    double tolerance, absolute_tolerance;   /* either is enough; with neither, the first is 2e-4 */
    uint64_t most_evaluations;              /* default: a few seconds' worth */
    uint64_t seed;                          /* the same seed gives the same answer */
    int threads;                            /* default: every processor */
};

struct mcv_mean {
    char *name;
    double value, error;
};

/* Each error is a standard error. */
struct mcv_answer {
    double value, error;
    double log_value, log_error; /* right even where the value underflows */
    uint64_t evaluations;
    struct mcv_mean *outs; /* the mean of each element of the program's `out` definitions */
    size_t out_count;
};

/* Integrates a program of mcvision-programs(5), or if it has no unknowns averages it over a table. `settings` may be
 * NULL. Returns 0, or -1 with `err` filled; with status MCV_UNTRUSTED the answer is filled too. */
int mcv_integral_of(const char *program, const struct mcv_settings *settings, struct mcv_answer *answer,
                    struct mcv_error *err);

/* Frees the outs. It may follow any call of mcv_integral_of. */
void mcv_answer_release(struct mcv_answer *answer);

/* Such as "1.2.3". */
const char *mcv_version(void);

#ifdef __cplusplus
}
#endif
