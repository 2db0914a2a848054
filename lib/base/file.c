#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/memory.h"

struct identity {
    dev_t device;
    ino_t inode;
};

struct mcv_output {
    struct mcv_job *job;
    char *name;             /* as the user gave it */
    struct mcv_draft draft; /* only its descriptor, for what is written directly */
};

bool mcv_is_standard_stream(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

const char *mcv_input_name(const char *path)
{
    return mcv_is_standard_stream(path) ? "standard input" : path;
}

static int compare_identities(const void *left, const void *right)
{
    const struct identity *a = left, *b = right;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return (a->device > b->device) - (a->device < b->device);
}

int mcv_input_protect(struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct stat status;
    if ((mcv_is_standard_stream(path) ? fstat(STDIN_FILENO, &status) : stat(path, &status)) || !S_ISREG(status.st_mode))
        return 0;
    struct identity *identity = malloc(sizeof *identity), **stored;
    if (!identity)
        return mcv_fail_memory(err);
    *identity = (struct identity){status.st_dev, status.st_ino};
    bool kept;
#pragma omp critical(mcv_file_inputs)
    {
        stored = tsearch(identity, &mcv_job_whole(job)->inputs, compare_identities);
        kept = stored && *stored == identity;
    }
    if (!kept)
        free(identity);
    return stored ? 0 : mcv_fail_memory(err);
}

int mcv_input_open(struct mcv_job *job, const char *path, struct mcv_error *err)
{
    if (mcv_input_protect(job, path, err))
        return -1;
    int fd = mcv_is_standard_stream(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
    return fd < 0 ? mcv_fail_errno(err, mcv_input_name(path)) : fd;
}

int mcv_input_slurp(struct mcv_job *job, const char *path, size_t limit, struct mcv_text *text, struct mcv_error *err)
{
    enum { PIECE = 65536 };
    int fd = mcv_input_open(job, path, err), result = 0;
    if (fd < 0)
        return -1;
    for (size_t total = 0; !result;) {
        char *room = mcv_text_room(text, PIECE);
        ssize_t got = room ? TEMP_FAILURE_RETRY(read(fd, room, PIECE)) : -1;
        if (got < 0) {
            result = mcv_fail_errno(err, mcv_input_name(path));
            break;
        }
        mcv_text_advance(text, got);
        if (got == 0)
            break;
        if ((total += got) > limit)
            result =
                mcv_fail(err, MCV_BAD_INPUT, "%s: larger than the limit of %zu bytes", mcv_input_name(path), limit);
    }
    close(fd);
    return result;
}

static int refuse_input(const struct mcv_output *output, const struct stat *status, struct mcv_error *err)
{
    struct identity identity = {status->st_dev, status->st_ino};
    bool found;
#pragma omp critical(mcv_file_inputs)
    found = tfind(&identity, &output->job->inputs, compare_identities);
    return found ? mcv_fail(err, MCV_BAD_INPUT, "%s: is an input of this run, so it is not overwritten", output->name)
                 : 0;
}

static int open_draft(struct mcv_output *output, const struct stat *existing, struct mcv_error *err)
{
    return mcv_draft_open(&output->draft, output->name, existing) ? mcv_fail_errno(err, output->name) : 0;
}

static bool is_standard_output(const struct stat *status)
{
    struct stat standard;
    return !fstat(STDOUT_FILENO, &standard) && standard.st_dev == status->st_dev && standard.st_ino == status->st_ino;
}

static int open_descriptor(struct mcv_output *output, bool standard, struct mcv_error *err)
{
    struct stat status;
    if (standard ? fstat(STDOUT_FILENO, &status) : stat(output->name, &status))
        return errno == ENOENT && *output->name ? open_draft(output, NULL, err) : mcv_fail_errno(err, output->name);
    if (refuse_input(output, &status, err))
        return -1;
    if (is_standard_output(&status)) /* such as /dev/stdout, which the shell may have opened to append */
        output->draft.fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    else if (S_ISREG(status.st_mode))
        return open_draft(output, &status, err);
    else
        output->draft.fd = open(output->name, O_WRONLY | O_CLOEXEC);
    return output->draft.fd < 0 ? mcv_fail_errno(err, output->name) : 0;
}

struct mcv_output *mcv_output_open(struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct mcv_output *output = mcv_alloc(1, sizeof *output, err);
    if (!output)
        return NULL;
    bool standard = mcv_is_standard_stream(path);
    *output = (struct mcv_output){
        .job = mcv_job_whole(job), .draft.fd = -1, .name = mcv_strdup(standard ? "standard output" : path, err)};
    if (!output->name || open_descriptor(output, standard, err)) {
        mcv_output_abandon(output);
        return NULL;
    }
    return output;
}

bool mcv_output_is_terminal(const struct mcv_output *output)
{
    return isatty(output->draft.fd);
}

int mcv_output_write(struct mcv_output *output, const void *bytes, size_t size, struct mcv_error *err)
{
    for (const char *next = bytes; size > 0;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(output->draft.fd, next, size));
        if (written < 0 && errno == EAGAIN) { /* whoever shares the pipe has made it non-blocking */
            poll(&(struct pollfd){output->draft.fd, POLLOUT}, 1, -1);
            continue;
        }
        if (written < 0)
            return mcv_fail_errno(err, output->name);
        next += written;
        size -= written;
    }
    return 0;
}

int mcv_output_drain(struct mcv_output *output, struct mcv_text *text, struct mcv_error *err)
{
    if (text->failed)
        return mcv_fail_memory(err);
    int result = mcv_output_write(output, text->data, text->length, err);
    mcv_text_clear(text);
    return result;
}

int mcv_output_commit(struct mcv_output *output, struct mcv_error *err)
{
    struct mcv_draft *draft = &output->draft;
    struct stat status;
    int result;
    if (!draft->target) {
        result = close(draft->fd) ? mcv_fail_errno(err, output->name) : 0;
        draft->fd = -1;
    } else if (!stat(draft->target, &status) && refuse_input(output, &status, err)) {
        result = -1; /* it has been read since the output was opened */
    } else {
        result = mcv_draft_commit(draft) ? mcv_fail_errno(err, output->name) : 0;
    }
    mcv_output_abandon(output);
    return result;
}

void mcv_output_abandon(struct mcv_output *output)
{
    if (!output)
        return;
    mcv_draft_release(&output->draft);
    free(output->name);
    free(output);
}

int mcv_output_save(struct mcv_job *job, const char *path, const void *bytes, size_t size, struct mcv_error *err)
{
    struct mcv_output *output = mcv_output_open(job, path, err);
    if (!output || mcv_output_write(output, bytes, size, err)) {
        mcv_output_abandon(output);
        return -1;
    }
    return mcv_output_commit(output, err);
}
