#include "base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/charconv.h"
#include "base/memory.h"

char *mcv_text_grow(struct mcv_text *text, size_t size)
{
    struct mcv_error ignored;
    if (MCV_RESERVE(text->data, text->capacity, text->length + size + 1, &ignored)) {
        text->failed = true;
        return NULL;
    }
    return text->data + text->length;
}

void mcv_text_clear(struct mcv_text *text)
{
    text->length = 0;
    if (text->data)
        text->data[0] = '\0';
}

void mcv_text_append(struct mcv_text *text, const void *bytes, size_t size)
{
    char *room = mcv_text_room(text, size);
    if (!room)
        return;
    if (size)
        memcpy(room, bytes, size);
    mcv_text_advance(text, size);
}

void mcv_text_string(struct mcv_text *text, const char *string)
{
    mcv_text_append(text, string, strlen(string));
}

void mcv_text_printf(struct mcv_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = mcv_text_room(text, size);
    if (!room)
        return;
    va_start(arguments, format);
    vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
    mcv_text_advance(text, size);
}

void mcv_text_number(struct mcv_text *text, double value, int digits)
{
    if (isnan(value)) {
        mcv_text_string(text, "NA");
        return;
    }
    char *room = mcv_text_room(text, MCV_NUMBER_SIZE);
    if (!room)
        return;
    /* Counts and indices stay whole, whatever the rounding: 1000000, not 1e+06. */
    bool whole = fabs(value) < 1e15 && value == (double)(int64_t)value;
    mcv_text_advance(text,
                     (whole ? mcv_print_integer(room, (int64_t)value) : mcv_print_double(room, value, digits)) - room);
}
