/* Failures. A function that can fail takes a struct mcv_error last, and returns -1 or NULL after filling it. */
#pragma once
#include "base/status.h"

#define MCV_MUST_USE __attribute__((warn_unused_result))
#define MCV_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* The arguments may include err->message, to add to what a callee wrote. */
void mcv_error_set(struct mcv_error *err, enum mcv_status status, const char *format, ...) MCV_PRINTF(3, 4);
/* "path: " and the text of errno, as bad input. */
void mcv_error_from_errno(struct mcv_error *err, const char *path);

/* These record a failure and are -1. They are macros so that static analysers see that value. */
#define mcv_fail(err, status, ...) (mcv_error_set(err, status, __VA_ARGS__), mcv_failed())
#define mcv_fail_errno(err, path) (mcv_error_from_errno(err, path), mcv_failed())
#define mcv_fail_memory(err) mcv_fail(err, MCV_BAD_INPUT, "out of memory")

static inline int mcv_failed(void)
{
    return -1;
}
