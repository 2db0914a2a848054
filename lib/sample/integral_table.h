/* Tables of integrals: one, one for each row of a table, or those of shares pooled. */
#pragma once
#include "base/file.h"
#include "sample/integrate.h"

struct mcv_integral_request {
    struct mcv_program_arguments arguments;
    const char *const *operands;
    size_t operand_count;
    struct mcv_integration settings;
    const char *each; /* a table of constants, or NULL */
    int digits;
};

/* Takes a result, which lasts only for the call. */
typedef int mcv_integral_taker(void *context, const struct mcv_program *program, const struct mcv_integral *result,
                               struct mcv_error *err);

/* One integral or mean, whatever `each` is. The result is handed over with status MCV_UNTRUSTED too. */
int mcv_integral_compute(struct mcv_job *job, const struct mcv_integral_request *request, mcv_integral_taker *take,
                         void *context, struct mcv_error *err) MCV_MUST_USE;

/* These write a table. */
int mcv_integrals_write(struct mcv_job *job, const struct mcv_integral_request *request, struct mcv_output *output,
                        struct mcv_error *err);
int mcv_integrals_each(struct mcv_job *job, const struct mcv_integral_request *request, struct mcv_output *output,
                       struct mcv_error *err);
/* The operands are tables that the two above made. */
int mcv_integrals_merge(struct mcv_job *job, const struct mcv_integral_request *request, struct mcv_output *output,
                        struct mcv_error *err);

#define MCV_INTEGRAL_HEADER "name\testimate\tstderr\tevals\n"

struct mcv_integral_rows {
    struct mcv_text rows;
    struct mcv_text prefix; /* cells to put in front of each row */
    int digits;
    uint64_t evaluations; /* of the last result */
};

/* Its context is a struct mcv_integral_rows. */
mcv_integral_taker mcv_integral_add_rows;

/* Ends a row with the estimate, its error and the evaluations. */
void mcv_integral_cells(struct mcv_text *rows, double value, double error, double evaluations, int digits);
