/* Writing a table of independent draws, a block at a time, on threads and in constant memory. */
#pragma once
#include "base/file.h"
#include "base/random.h"

struct mcv_row_blocks {
    uint64_t draws; /* of the whole job, of which a shard makes its share */
    size_t per_block;
    /* Appends the rows of `draws` draws. Runs in parallel. */
    int (*make)(void *context, int worker, struct mcv_rng *rng, size_t draws, struct mcv_text *rows,
                struct mcv_error *err);
    /* Called in order, after a worker's block is written. May be NULL. */
    void (*written)(void *context, int worker);
    void *context;
};

/* The header goes out with the first block, so a run that fails there writes nothing. */
int mcv_row_blocks_write(struct mcv_job *job, const struct mcv_row_blocks *blocks, const char *header,
                         struct mcv_output *output, struct mcv_error *err) MCV_MUST_USE;
