/* A library to preload, which spoils one call of a program. With FAULT="KIND N" the N-th call of that kind, from 1:
 *
 *     memory              an allocation fails
 *     read                opening or reading a file fails with EIO
 *     write               making, writing, closing or naming a file fails with ENOSPC
 *     interrupt, kill     SIGINT or SIGKILL arrives before one of the calls that `write` spoils
 *
 * With N = 0 nothing is spoilt, and the number of such calls is written to the file FAULT_COUNT at exit.
 * With FAULT_NAMED set, the file system has no nameless files, as NFS has none. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum kind { NONE, MEMORY, READ, WRITE };

static enum kind chosen;
static int signal_number;
static long victim;
static atomic_long calls;

/* The function that this one hides. */
#define REAL(name)                                                                                                     \
    __extension__({                                                                                                    \
        static __typeof__(name) *real;                                                                                 \
        if (!real)                                                                                                     \
            *(void **)&real = dlsym(RTLD_NEXT, #name);                                                                 \
        real;                                                                                                          \
    })

__attribute__((constructor)) static void start(void)
{
    const char *fault = getenv("FAULT"), *space = fault ? strchr(fault, ' ') : NULL;
    if (!space)
        return;
    victim = strtol(space, NULL, 10);
    signal_number = *fault == 'i' ? SIGINT : *fault == 'k' ? SIGKILL : 0;
    chosen = *fault == 'm' ? MEMORY : *fault == 'r' ? READ : WRITE;
    unsetenv("FAULT"); /* spares the program's children */
}

__attribute__((destructor)) static void finish(void)
{
    const char *path = chosen && !victim ? getenv("FAULT_COUNT") : NULL;
    chosen = NONE;
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%ld\n", (long)calls);
        fclose(file);
    }
}

static bool spoils(enum kind kind)
{
    long call = kind == chosen ? ++calls : 0;
    if (call == 1)
        atexit(finish); /* before the program's destructors, in which a profiler may write */
    if (!call || call != victim)
        return false;
    if (signal_number)
        raise(signal_number);
    errno = kind == MEMORY ? ENOMEM : kind == READ ? EIO : ENOSPC;
    return !signal_number;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
void *malloc(size_t size)
{
    return spoils(MEMORY) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return spoils(MEMORY) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *block, size_t size)
{
    return size && spoils(MEMORY) ? NULL : REAL(realloc)(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return spoils(MEMORY) ? NULL : REAL(aligned_alloc)(alignment, size);
}

int open(const char *path, int flags, ...)
{
    bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = nameless || flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (nameless && getenv("FAULT_NAMED")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return spoils((flags & O_ACCMODE) == O_RDONLY ? READ : WRITE) ? -1 : REAL(open)(path, flags, mode);
}

ssize_t read(int fd, void *bytes, size_t size)
{
    return spoils(READ) ? -1 : REAL(read)(fd, bytes, size);
}

/* Each write is cut short too, as one to a filling disk is. */
ssize_t write(int fd, const void *bytes, size_t size)
{
    if (fd == STDERR_FILENO)
        return REAL(write)(fd, bytes, size);
    return spoils(WRITE) ? -1 : REAL(write)(fd, bytes, chosen == WRITE && calls % 2 ? size - size / 2 : size);
}

int close(int fd)
{
    bool spoilt = chosen == WRITE && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_WRONLY && spoils(WRITE);
    return REAL(close)(fd) || spoilt ? -1 : 0;
}

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) && spoils(WRITE) ? -1 : REAL(mkdir)(path, mode);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return spoils(WRITE) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int rename(const char *from, const char *to)
{
    return spoils(WRITE) ? -1 : REAL(rename)(from, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
