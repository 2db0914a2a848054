#include "lang/source.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* How much of a long line is shown on each side of the caret. */
enum { CONTEXT = 70 };

int mcv_source_add(struct mcv_source *source, const char *name, const char *text, struct mcv_error *err)
{
    if (MCV_RESERVE(source->pieces, source->capacity, source->count + 1, err))
        return -1;
    source->pieces[source->count++] = (struct mcv_source_piece){name, text};
    return 0;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static void point_at(const struct mcv_source_piece *piece, const char *at, struct mcv_error *err)
{
    size_t line = 1;
    const char *start = piece->text;
    for (const char *c = piece->text; c < at; c++) {
        if (*c == '\n') {
            line++;
            start = c + 1;
        }
    }
    if (at - start > CONTEXT)
        for (start = at - CONTEXT; start < at && continues_character(*start);)
            start++;
    const char *end = at + MCV_MIN(strcspn(at, "\r\n"), CONTEXT);
    while (end > at && continues_character(*end))
        end--;
    char margin[CONTEXT + 1] = {0}, *next = margin;
    for (const char *c = start; c < at; c++)
        if (!continues_character(*c))
            *next++ = *c == '\t' ? '\t' : ' ';
    mcv_fail(err, err->status, "%s:%zu: %s\n  %.*s\n  %s^", piece->name, line, err->message, (int)(end - start), start,
             margin);
}

void mcv_source_locate(const struct mcv_source *source, const char *at, struct mcv_error *err)
{
    for (size_t i = 0; i < source->count; i++) {
        if ((uintptr_t)at - (uintptr_t)source->pieces[i].text <= strlen(source->pieces[i].text)) {
            point_at(&source->pieces[i], at, err);
            return;
        }
    }
}
