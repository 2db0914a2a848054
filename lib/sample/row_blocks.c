#include "sample/row_blocks.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"

struct run {
    struct mcv_job *job;
    const struct mcv_row_blocks *blocks;
    const char *header;
    struct mcv_output *output;
    uint64_t draws;
    struct mcv_text *rows; /* for each worker */
};

static int make_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    const struct run *run = context;
    const struct mcv_row_blocks *blocks = run->blocks;
    /* A copy, since neighbours in the array share a cache line. */
    struct mcv_text rows = run->rows[worker];
    struct mcv_rng rng;
    mcv_rng_init(&rng, run->job->seed, 0, (uint64_t)run->job->shard, block);
    if (!block)
        mcv_text_string(&rows, run->header);
    size_t draws = MCV_MIN(blocks->per_block, run->draws - block * blocks->per_block);
    int result = blocks->make(blocks->context, worker, &rng, draws, &rows, err);
    run->rows[worker] = rows;
    return result;
}

static int write_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    const struct run *run = context;
    if (run->blocks->written)
        run->blocks->written(run->blocks->context, worker);
    mcv_progress(run->job, "draws", (double)(block * run->blocks->per_block), (double)run->draws);
    return mcv_output_drain(run->output, &run->rows[worker], err);
}

int mcv_row_blocks_write(struct mcv_job *job, const struct mcv_row_blocks *blocks, const char *header,
                         struct mcv_output *output, struct mcv_error *err)
{
    static const struct mcv_pipeline stages = {NULL, make_block, write_block};
    uint64_t first;
    struct run run = {job, blocks, header, output, mcv_job_share(job, blocks->draws, &first)};
    if (!(run.rows = mcv_alloc((size_t)job->threads, sizeof *run.rows, err)))
        return -1;
    size_t count = run.draws ? (run.draws - 1) / blocks->per_block + 1 : 1;
    int result = mcv_parallel_ordered((int)MCV_MIN((size_t)job->threads, count), count, &stages, &run, err);
    for (int i = 0; i < job->threads; i++)
        free(run.rows[i].data);
    free(run.rows);
    return result;
}
