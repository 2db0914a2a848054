/* A log density computed by the user's own program, which answers each line of numbers with one number. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct mcv_external;

/* Runs `command`, which must outlast the result, with the shell. */
struct mcv_external *mcv_external_start(const char *command, struct mcv_error *err) MCV_MUST_USE;
/* Closes the program's input, and waits briefly for it to end before ending it. Accepts NULL. */
void mcv_external_stop(struct mcv_external *external);

/* The answer is finite or -inf. If `lenient`, nan and inf count as -inf. */
int mcv_external_ask(struct mcv_external *external, const double *values, size_t count, bool lenient, double *answer,
                     struct mcv_error *err) MCV_MUST_USE;
