#include "base/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/parallel.h"

enum { MOST_LINKS = 40 };

/* Process-wide, because signals are. Whoever takes a name out of here owns it. */
static _Atomic(char *) hidden_names[MCV_MAX_THREADS + 16];

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* As the shell's > does, this writes through a link even if what it points to is yet to be made. */
static char *follow_links(const char *path)
{
    struct mcv_error ignored;
    char *at = strdup(path), next[PATH_MAX];
    ssize_t length;
    for (int links = 0; at && links < MOST_LINKS && (length = readlink(at, next, sizeof next)) > 0; links++) {
        char *link = at;
        at = mcv_format(&ignored, "%.*s%.*s", *next == '/' ? 0 : folder_length(link), link, (int)length, next);
        free(link);
    }
    return at;
}

/* The time tells apart the processes of machines that share a folder. */
static int choose_hidden_name(struct mcv_draft *draft)
{
    static atomic_uint serial;
    struct mcv_error ignored;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    draft->hidden = mcv_format(&ignored, "%.*s.mcvision-%d-%u-%ld", folder_length(draft->target), draft->target,
                               (int)getpid(), serial++, now.tv_nsec);
    for (size_t i = 0; draft->hidden && i < MCV_COUNT(hidden_names) && !draft->slot; i++) {
        char *vacant = NULL;
        if (atomic_compare_exchange_strong(&hidden_names[i], &vacant, draft->hidden))
            draft->slot = &hidden_names[i];
    }
    return draft->hidden ? 0 : -1;
}

/* A file with no name can be given one only through /proc. */
static int open_nameless(const char *target, mode_t mode)
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "%.*s.", folder_length(target), target) >= PATH_MAX ||
        access("/proc/self/fd", F_OK))
        return -1;
    return open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
}

int mcv_draft_open(struct mcv_draft *draft, const char *path, const struct stat *existing)
{
    mode_t mode = existing ? existing->st_mode & 0777 : 0666;
    *draft = (struct mcv_draft){-1};
    if ((existing && access(path, W_OK)) || !(draft->target = follow_links(path)) || choose_hidden_name(draft))
        return -1;
    if ((draft->fd = open_nameless(draft->target, mode)) < 0) {
        if ((draft->fd = open(draft->hidden, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) < 0)
            return -1;
        draft->named = true;
    }
    if (existing) { /* as far as the user and the file system allow */
        if (fchown(draft->fd, existing->st_uid, existing->st_gid) && fchown(draft->fd, -1, existing->st_gid))
            mode &= ~S_IRWXG | mode << 3; /* another group gets no more than anyone does */
        (void)fchmod(draft->fd, mode);
    }
    return 0;
}

int mcv_draft_commit(struct mcv_draft *draft)
{
    char source[32];
    int fd = draft->fd;
    snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
    if (!draft->named && linkat(AT_FDCWD, source, AT_FDCWD, draft->hidden, AT_SYMLINK_FOLLOW))
        return -1;
    draft->named = true;
    draft->fd = -1;
    if (close(fd) || rename(draft->hidden, draft->target))
        return -1;
    draft->named = false;
    return 0;
}

void mcv_draft_release(struct mcv_draft *draft)
{
    if (draft->fd >= 0)
        close(draft->fd);
    if (draft->named)
        unlink(draft->hidden);
    char *own = draft->hidden;
    if (!draft->slot || atomic_compare_exchange_strong(draft->slot, &own, NULL))
        free(draft->hidden);
    free(draft->target);
}

void mcv_drafts_remove(void)
{
    for (size_t i = 0; i < MCV_COUNT(hidden_names); i++) {
        const char *hidden = hidden_names[i] ? atomic_exchange(&hidden_names[i], NULL) : NULL;
        if (hidden)
            unlink(hidden);
    }
}
