#include "lang/source.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "table/typography.h"

/* How much of a long line is shown on each side of the caret. */
enum { CONTEXT = 70 };

static void copy_plainly(char *to, const char *from, const char *end)
{
    char open = 0;      /* the quote or # that is in force */
    bool curly = false; /* it was typographic, so its partner may be */
    for (size_t length; from < end; from += length) {
        const char *plain;
        length = mcv_plain_sign(from, end, &plain);
        if (*from == '\r')
            plain = from[1] == '\n' ? "" : "\n";
        else if (plain && open && !(curly && *plain == open))
            plain = NULL;
        char c = *(plain ? plain : from);
        if (c == '\n' || (c == open && open != '#'))
            open = 0;
        else if (!open && c && strchr("\"'`#", c))
            open = c, curly = plain;
        to = plain ? stpcpy(to, plain) : mempcpy(to, from, length);
    }
}

const char *mcv_source_add(struct mcv_source *source, const char *name, const char *text, struct mcv_pool *pool,
                           struct mcv_error *err)
{
    size_t length = strlen(text);
    char *copy = mcv_pool_alloc(pool, length + 1, 1, err);
    if (!copy || MCV_RESERVE(source->pieces, source->capacity, source->count + 1, err))
        return NULL;
    copy_plainly(copy, text, text + length);
    source->pieces[source->count++] = (struct mcv_source_piece){name, copy};
    return copy;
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
    const char *end = at + MCV_MIN(strcspn(at, "\n"), CONTEXT);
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
