/* What the libFuzzer targets share. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A file in memory. Starts zeroed. */
struct fuzz_file {
    int fd;
    char path[32];
};

/* Replaces what the file holds, and returns its path. */
static inline const char *fuzz_file_fill(struct fuzz_file *file, const void *bytes, size_t size)
{
    if (!*file->path)
        snprintf(file->path, sizeof file->path, "/dev/fd/%d", file->fd = memfd_create("fuzz", 0));
    if (ftruncate(file->fd, 0) || pwrite(file->fd, bytes, size, 0) != (ssize_t)size)
        abort();
    return file->path;
}
