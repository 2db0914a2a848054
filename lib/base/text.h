/* A growing buffer of bytes, kept NUL-terminated. Lack of memory is remembered, to be checked once at the end. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Starts zeroed. Release `data` with free(). */
struct mcv_text {
    char *data;
    size_t length, capacity;
    bool failed;
};

char *mcv_text_grow(struct mcv_text *text, size_t size);

/* Where up to `size` more bytes may be written, or NULL. Follow with mcv_text_advance. */
static inline char *mcv_text_room(struct mcv_text *text, size_t size)
{
    return text->capacity - text->length > size ? text->data + text->length : mcv_text_grow(text, size);
}

static inline void mcv_text_advance(struct mcv_text *text, size_t size)
{
    text->data[text->length += size] = '\0';
}

static inline void mcv_text_char(struct mcv_text *text, char c)
{
    char *room = mcv_text_room(text, 1);
    if (room) {
        *room = c;
        mcv_text_advance(text, 1);
    }
}

void mcv_text_clear(struct mcv_text *text);
void mcv_text_append(struct mcv_text *text, const void *bytes, size_t size);
void mcv_text_string(struct mcv_text *text, const char *string);
void mcv_text_printf(struct mcv_text *text, const char *format, ...) MCV_PRINTF(2, 3);
/* With `digits` significant digits, or if that is 0 as few as read back exactly. NaN is NA. */
void mcv_text_number(struct mcv_text *text, double value, int digits);
