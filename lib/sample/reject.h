/* Rejection and importance sampling from a program's density. */
#pragma once
#include "base/file.h"
#include "sample/envelope_search.h"

/* Writes the table. On failure, `complete` says whether it is whole and worth keeping all the same. */
int mcv_reject(struct mcv_job *job, struct mcv_program *program, const struct mcv_rejection *settings,
               struct mcv_output *output, bool *complete, struct mcv_error *err) MCV_MUST_USE;
