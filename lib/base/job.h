/* What one run of a tool shares with the library: its seed, threads and share, and a way to reach the user. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum mcv_note_level {
    MCV_NOTE_DETAIL,  /* shown with --verbose */
    MCV_NOTE_WARNING, /* hidden by --quiet */
    MCV_NOTE_SKIPPED, /* a bad file was left out of a batch: always shown, and the run ends with status 1 */
};

struct mcv_job {
    uint64_t seed;
    int threads;
    int shard, shards; /* this is share number `shard`, from 0, of `shards` */

    /* Either may be NULL. They are called from any thread, one call at a time. */
    void (*note)(struct mcv_job *job, enum mcv_note_level level, const char *message);
    void (*progress)(struct mcv_job *job, const char *what, double done, double total);

    void *inputs;          /* the files that no output may replace: see file.h */
    struct mcv_job *whole; /* of which this is a part, or NULL */
};

#define MCV_JOB_DEFAULTS ((struct mcv_job){.seed = 1, .threads = 1, .shards = 1})

void mcv_job_release(struct mcv_job *job);

/* A job that may be given its own seed. Its notes and inputs are those of `whole`, and it shows no progress. */
struct mcv_job mcv_job_part(struct mcv_job *whole);

static inline struct mcv_job *mcv_job_whole(struct mcv_job *job)
{
    return job->whole ? job->whole : job;
}

void mcv_note(struct mcv_job *job, enum mcv_note_level level, const char *format, ...) MCV_PRINTF(3, 4);
/* `what` names the unit, such as "draws". `total` is 0 if unknown. Cheap enough to call every 100 microseconds. */
void mcv_progress(struct mcv_job *job, const char *what, double done, double total);

/* This share's part of `count` items is first <= i < first + the result. */
uint64_t mcv_job_share(const struct mcv_job *job, uint64_t count, uint64_t *first);
