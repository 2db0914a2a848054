/* The files that a command line names. */
#pragma once
#include "base/job.h"
#include "base/memory.h"

/* Starts zeroed. */
struct mcv_paths {
    struct mcv_path {
        const char *path; /* "-" is standard input */
        const char *stem; /* the name without its extension, after any folders below the operand */
    } * items;
    size_t count, capacity;
    struct mcv_pool pool;
    const char *excluded; /* a folder not to descend into, or NULL: the results of an earlier run are no inputs */
};

/* Adds the operands, then the lines of `files_from` unless that is NULL; if there are neither, standard input.
 * A folder gives the image files in and below it, in natural order. All are protected from the job's outputs. */
int mcv_paths_gather(struct mcv_paths *paths, struct mcv_job *job, const char *const *operands, size_t count,
                     const char *files_from, struct mcv_error *err) MCV_MUST_USE;
void mcv_paths_release(struct mcv_paths *paths);

/* Whether it can be read twice, which a pipe cannot. */
bool mcv_is_regular_file(const char *path);
bool mcv_is_same_file(const char *a, const char *b);

/* As strcmp, but runs of digits compare as numbers. */
int mcv_compare_naturally(const char *a, const char *b);
