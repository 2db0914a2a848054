/* Following a NaN back to where it arose. */
#pragma once
#include "lang/code.h"

struct mcv_cause {
    enum { MCV_CAUSE_OVERFLOW, MCV_CAUSE_DOMAIN, MCV_CAUSE_MISSING } kind; /* overflow includes 0 / 0 */
    const struct mcv_node *node;
    size_t element;
    double operands[3];
};

/* `code` is traced and has been run. */
struct mcv_cause mcv_explain(const struct mcv_code *code, enum mcv_port port, size_t element, size_t lane);

/* Fails with the cause, the point (`shown` has an element every `stride`, and may be NULL) and the place. */
int mcv_fail_cause(const struct mcv_model *model, const struct mcv_cause *cause, const double *shown, size_t stride,
                   struct mcv_error *err);
