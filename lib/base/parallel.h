/* Work in numbered blocks, on threads. Results must depend on the block alone, never on the worker that ran it. */
#pragma once
#include <stddef.h>

#include "base/error.h"

enum { MCV_MAX_THREADS = 1024 };

/* `worker`, below the number of threads, picks scratch space. Returns 0, or -1 with `err` filled. */
typedef int mcv_task(void *context, size_t block, int worker, struct mcv_error *err);

/* The processors that this process may use, or what OMP_NUM_THREADS and OMP_THREAD_LIMIT allow. */
int mcv_processor_count(void);

/* Runs blocks 0 to count - 1, in any order. After a failure no later one starts, and the earliest is the one reported.
 * Inside another parallel call it runs on the calling thread, as worker 0. */
int mcv_parallel_for(int threads, size_t count, mcv_task *task, void *context, struct mcv_error *err) MCV_MUST_USE;

/* A stream of blocks, each of which passes through three stages on one worker. */
struct mcv_pipeline {
    mcv_task *take;    /* one at a time and in order; may be NULL */
    mcv_task *work;    /* in parallel */
    mcv_task *deliver; /* one at a time and in order */
};

/* `take` returns this when there is no such block; `deliver`, when it wants none after this one. */
enum { MCV_STOP = 1 };

/* Runs up to `count` blocks (SIZE_MAX for no limit). Every block before a failed one is delivered. */
int mcv_parallel_ordered(int threads, size_t count, const struct mcv_pipeline *stages, void *context,
                         struct mcv_error *err) MCV_MUST_USE;
