#include "base/parallel.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/memory.h"

int mcv_processor_count(void)
{
    return MCV_MIN(MCV_MIN(omp_get_max_threads(), omp_get_thread_limit()), MCV_MAX_THREADS);
}

static int team_size(int threads, size_t count)
{
    return omp_in_parallel() ? 1 : (int)MCV_MIN((size_t)threads, MCV_MAX(count, 1));
}

int mcv_parallel_for(int threads, size_t count, mcv_task *task, void *context, struct mcv_error *err)
{
    threads = team_size(threads, count);
    if (threads == 1) {
        for (size_t block = 0; block < count; block++)
            if (task(context, block, 0, err))
                return -1;
        return 0;
    }
    /* A worker starts on the same stretch at every call, so that its data stay in its cache, and then helps others. */
    struct {
        _Alignas(MCV_ALIGNMENT) atomic_size_t next;
        size_t end;
    } stretches[MCV_MAX_THREADS];
    for (int k = 0; k < threads; k++) {
        atomic_init(&stretches[k].next, count * k / threads);
        stretches[k].end = count * (k + 1) / threads;
    }
    _Alignas(MCV_ALIGNMENT) atomic_size_t failed = count;
#pragma omp parallel num_threads(threads)
    {
        struct mcv_error own;
        int worker = omp_get_thread_num();
        for (int k = worker; k < worker + threads;) {
            size_t block = stretches[k % threads].next++;
            if (block >= stretches[k % threads].end || block >= failed) {
                k++;
            } else if (task(context, block, worker, &own)) {
#pragma omp critical(mcv_parallel_failure)
                if (block < failed) {
                    failed = block;
                    *err = own;
                }
            }
        }
    }
    return failed < count ? -1 : 0;
}

struct stream {
    const struct mcv_pipeline *stages;
    void *context;
    struct mcv_error *err;
    pthread_mutex_t taking, delivering;
    pthread_cond_t turn_passed;
    size_t next, count; /* under `taking` */
    atomic_size_t turn; /* the block to deliver next */
    atomic_bool stopped;
    int result;
};

/* Returns MCV_STOP when the stream has ended. */
static int take(struct stream *stream, size_t *block, int worker, struct mcv_error *err)
{
    int result = MCV_STOP;
    pthread_mutex_lock(&stream->taking);
    if (stream->next < stream->count && !stream->stopped) {
        *block = stream->next++;
        result = stream->stages->take ? stream->stages->take(stream->context, *block, worker, err) : 0;
        if (result)
            stream->count = 0;
    }
    pthread_mutex_unlock(&stream->taking);
    return result;
}

static void deliver(struct stream *stream, size_t block, int worker, int result, struct mcv_error *err)
{
    /* The turn usually comes sooner than a sleeping thread would wake. */
    for (int tries = 0; tries < 200 && stream->turn != block; tries++)
        sched_yield();
    pthread_mutex_lock(&stream->delivering);
    while (stream->turn != block)
        pthread_cond_wait(&stream->turn_passed, &stream->delivering);
    if (!stream->stopped) {
        if (!result)
            result = stream->stages->deliver(stream->context, block, worker, err);
        if (result < 0) {
            stream->result = -1;
            *stream->err = *err;
        }
        stream->stopped = result != 0;
    }
    stream->turn++;
    pthread_mutex_unlock(&stream->delivering);
    pthread_cond_broadcast(&stream->turn_passed);
}

static void serve(struct stream *stream, int worker)
{
    struct mcv_error own;
    size_t block = 0;
    for (int result; (result = take(stream, &block, worker, &own)) != MCV_STOP;) {
        if (!result)
            result = stream->stages->work(stream->context, block, worker, &own);
        deliver(stream, block, worker, result, &own);
    }
}

int mcv_parallel_ordered(int threads, size_t count, const struct mcv_pipeline *stages, void *context,
                         struct mcv_error *err)
{
    struct stream stream = {
        stages,        context, err, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
        .count = count};
    threads = team_size(threads, count);
    if (threads == 1) {
        serve(&stream, 0); /* outside any team, so that the stages may start their own */
        return stream.result;
    }
#pragma omp parallel num_threads(threads)
    serve(&stream, omp_get_thread_num());
    return stream.result;
}
