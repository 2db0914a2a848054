#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void mcv_error_set(struct mcv_error *err, enum mcv_status status, const char *format, ...)
{
    struct mcv_error written = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *err = written;
}

void mcv_error_from_errno(struct mcv_error *err, const char *path)
{
    mcv_error_set(err, MCV_BAD_INPUT, "%s: %s", path, strerror(errno));
}
