#include "base/job.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

void mcv_job_release(struct mcv_job *job)
{
    tdestroy(job->inputs, free);
    job->inputs = NULL;
}

struct mcv_job mcv_job_part(struct mcv_job *whole)
{
    return (struct mcv_job){whole->seed, whole->threads, whole->shard, whole->shards, .whole = mcv_job_whole(whole)};
}

void mcv_note(struct mcv_job *job, enum mcv_note_level level, const char *format, ...)
{
    job = mcv_job_whole(job);
    if (!job->note)
        return;
    struct mcv_error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
#pragma omp critical(mcv_job_user)
    job->note(job, level, text.message);
}

void mcv_progress(struct mcv_job *job, const char *what, double done, double total)
{
    if (!job->progress)
        return;
#pragma omp critical(mcv_job_user)
    job->progress(job, what, done, total);
}

uint64_t mcv_job_share(const struct mcv_job *job, uint64_t count, uint64_t *first)
{
    uint64_t shard = job->shard, each = count / job->shards, extra = count % job->shards;
    *first = shard * each + MCV_MIN(shard, extra);
    return each + (shard < extra);
}
