/* Running one operation over many images, on threads and in constant memory. A bad file is reported and skipped. */
#pragma once
#include "base/file.h"
#include "base/option.h"
#include "image/source.h"

struct mcv_batch_options {
    const char *output_dir, *files_from;
    bool skip_existing;
};

// clang-format off
#define MCV_BATCH_OPTIONS(options) \
    MCV_OPT_STRING("output-dir", 'O', &(options)->output_dir, "DIR", "write each result to DIR/STEM.png"), \
    MCV_OPT_STRING("files-from", 0, &(options)->files_from, "LIST", "also read the images named in LIST, one a line"), \
    MCV_OPT_FLAG("skip-existing", 0, &(options)->skip_existing, "with -O, keep results that are already there")
// clang-format on

struct mcv_batch_item {
    const char *name;
    uint64_t key; /* the same for this image in any shard or batch: for naming random streams */
    struct mcv_image *image;
    bool resumed; /* the image is the result of an earlier run, and only rows are wanted */
    int worker;   /* below the job's number of threads */

    bool wants_png;
    struct mcv_text png, rows; /* the results */
};

struct mcv_batch {
    struct mcv_batch_options options;
    const char *const *operands;
    size_t operand_count;
    enum mcv_read_mode mode;
    /* Rows go to the output, under this, and PNGs only to the output folder. If NULL there are no rows. */
    const char *header;
    bool rows_of_resumed; /* rows can be made from an earlier result; if not, its image is done again for them */

    /* Called on several threads at once. On failure it writes only the cause. */
    int (*process)(void *context, struct mcv_batch_item *item, struct mcv_error *err);
    void *context;
};

/* For `process`: sends on the results so far, if nothing else could come before them. Pass a failure up. */
int mcv_batch_flush(struct mcv_batch_item *item, struct mcv_error *err) MCV_MUST_USE;

/* `output_path` is NULL for standard output. What the good files gave is kept, unless all were bad. */
int mcv_batch_run(struct mcv_job *job, const struct mcv_batch *batch, const char *output_path,
                  struct mcv_error *err) MCV_MUST_USE;
