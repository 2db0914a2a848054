#include "image/tiff_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY_NAME (TIFFLIB_VERSION >= 20221213 ? "libtiff.so.6" : "libtiff.so.5")
#define FIND(name) found = found && (functions.name = dlsym(library, "TIFF" #name));

static struct mcv_libtiff functions;
static char failure[256]; /* why it was not loaded */

/* libtiff's handlers are global. */
static _Thread_local char complaint[256];
static _Thread_local bool lost_data;

MCV_PRINTF(2, 0) static void on_error(const char *module, const char *format, va_list arguments)
{
    (void)module;
    vsnprintf(complaint, sizeof complaint, format, arguments);
}

/* Most warnings are about tags, but its JPEG and fax decoders also only warn of missing data. */
MCV_PRINTF(2, 0) static void on_warning(const char *module, const char *format, va_list arguments)
{
    char warning[sizeof complaint];
    (void)module;
    vsnprintf(warning, sizeof warning, format, arguments);
    if (strcasestr(warning, "premature")) {
        memcpy(complaint, warning, sizeof warning);
        lost_data = true;
    }
}

static void load(void)
{
    void *library = dlopen(LIBRARY_NAME, RTLD_NOW);
    bool found = library;
    MCV_LIBTIFF_FUNCTIONS(FIND)
    if (!found) {
        const char *cause = dlerror();
        snprintf(failure, sizeof failure, "%s", cause ? cause : "out of memory");
        return;
    }
    functions.SetErrorHandler(on_error);
    functions.SetWarningHandler(on_warning);
}

const struct mcv_libtiff *mcv_libtiff_load(struct mcv_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (*failure)
        mcv_fail(err, MCV_BAD_INPUT, "reading TIFF needs %s, which could not be loaded: %s", LIBRARY_NAME, failure);
    return *failure ? NULL : &functions;
}

/* The header ends with the first page's start, in 4 bytes or for BigTIFF in 8, in the file's byte order. */
static void redirect(const struct mcv_tiff_view *view, uint8_t *bytes, size_t count)
{
    uint8_t head[4];
    if (!view->start || view->position >= 2 * sizeof view->start ||
        pread(view->fd, head, sizeof head, 0) != sizeof head)
        return;
    size_t size = (head[2] | head[3]) == TIFF_VERSION_BIG ? 8 : 4;
    for (size_t i = 0; i < size; i++)
        if (size + i - view->position < count)
            bytes[size + i - view->position] = view->start >> 8 * (head[0] == 'I' ? i : size - 1 - i);
}

static tmsize_t read_view(thandle_t handle, void *to, tmsize_t count)
{
    struct mcv_tiff_view *view = handle;
    tmsize_t done = 0;
    for (ssize_t got; done < count; done += got)
        if ((got = pread(view->fd, (char *)to + done, count - done, (off_t)view->position + done)) <= 0)
            break;
    redirect(view, to, done);
    view->position += done;
    return done;
}

static toff_t measure_view(thandle_t handle)
{
    struct stat status;
    return fstat(((struct mcv_tiff_view *)handle)->fd, &status) ? 0 : status.st_size;
}

static toff_t seek_view(thandle_t handle, toff_t offset, int whence)
{
    struct mcv_tiff_view *view = handle;
    offset += whence == SEEK_SET ? 0 : whence == SEEK_CUR ? view->position : measure_view(handle);
    return offset > INT64_MAX / 2 ? (toff_t)-1 : (view->position = offset);
}

static int leave_view(thandle_t handle)
{
    (void)handle;
    return 0;
}

TIFF *mcv_libtiff_open(const struct mcv_libtiff *lib, struct mcv_tiff_view *view)
{
    /* It demands a function to write with, but never calls it. */
    return lib->ClientOpen("file", "rm", view, read_view, read_view, seek_view, leave_view, measure_view, NULL, NULL);
}

void mcv_libtiff_reset(void)
{
    *complaint = '\0';
    lost_data = false;
    errno = 0;
}

bool mcv_libtiff_lost_data(void)
{
    return lost_data || errno == ENOMEM || errno == EIO;
}

int mcv_libtiff_fail(struct mcv_error *err)
{
    if (errno == ENOMEM)
        return mcv_fail_memory(err);
    if (errno == EIO)
        return mcv_fail(err, MCV_BAD_INPUT, "%s", strerror(errno));
    return mcv_fail(err, MCV_BAD_INPUT, "truncated, damaged or unsupported TIFF%s%s", *complaint ? ": " : "",
                    complaint);
}
