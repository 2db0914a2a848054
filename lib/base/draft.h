/* A file that is being written, and that takes its place only when it is whole. Failures leave their cause in errno. */
#pragma once
#include <stdbool.h>
#include <sys/stat.h>

#include "base/error.h"

struct mcv_draft {
    int fd;
    char *target;          /* with links followed */
    char *hidden;          /* its name on the way there */
    bool named;            /* where the file system allows, not before it is whole: then even SIGKILL leaves nothing */
    _Atomic(char *) *slot; /* where a signal handler finds `hidden` */
};

/* `existing` describes the file that will be replaced, if any: the new one takes its owner and permissions.
 * Release the draft even after a failure. */
int mcv_draft_open(struct mcv_draft *draft, const char *path, const struct stat *existing) MCV_MUST_USE;
int mcv_draft_commit(struct mcv_draft *draft) MCV_MUST_USE;
/* Removes the file, unless it was committed. */
void mcv_draft_release(struct mcv_draft *draft);

/* Removes the file of every open draft. For a process that is ending, also from a signal handler. */
void mcv_drafts_remove(void);
