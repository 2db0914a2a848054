#include "image/tiff_library.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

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
