/* The file of a user's own filter: a table of numbers, with an odd count of rows and of columns. */
#pragma once
#include "base/job.h"
#include "vision/dictionary.h"

/* Release own->values with free(), also after a failure. */
int mcv_weights_read(struct mcv_weights *own, struct mcv_job *job, const char *path,
                     struct mcv_error *err) MCV_MUST_USE;
