#include "table/lines.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

enum { PIECE = 1 << 16 };

int mcv_lines_open(struct mcv_lines *lines, struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct stat status;
    *lines = (struct mcv_lines){.name = mcv_input_name(path), .fd = mcv_input_open(job, path, err)};
    if (lines->fd < 0)
        return -1;
    lines->regular = !fstat(lines->fd, &status) && S_ISREG(status.st_mode);
    return MCV_RESERVE(lines->buffer, lines->capacity, 2 * PIECE, err);
}

void mcv_lines_close(struct mcv_lines *lines)
{
    if (lines->name && lines->fd >= 0)
        close(lines->fd);
    free(lines->buffer);
    *lines = (struct mcv_lines){0};
}

static int require_text(const struct mcv_lines *lines, const char *bytes, size_t size, struct mcv_error *err)
{
    bool first = !lines->count && !lines->filled && size >= 2;
    if (first && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2) ||
                  (size >= 4 && ((bytes[0] && !bytes[1] && !bytes[3]) || (!bytes[0] && bytes[1] && !bytes[2])))))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the file is in UTF-16: save it as UTF-8", lines->name);
    const char *nul = memchr(bytes, 0, size);
    if (!nul)
        return 0;
    unsigned long long line = lines->count + 1;
    for (const char *c = lines->buffer + lines->next; c < nul; c++)
        line += *c == '\n';
    return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: a NUL byte: this is not a table of text (save a workbook as CSV)",
                    lines->name, line);
}

/* Turns CR LF and CR into LF, and returns the new size. */
static size_t unify_endings(struct mcv_lines *lines, char *bytes, size_t size)
{
    if (!lines->after_return && !memchr(bytes, '\r', size))
        return size;
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        char c = bytes[i];
        if (c != '\n' || !lines->after_return)
            bytes[kept++] = c == '\r' ? '\n' : c;
        lines->after_return = c == '\r';
    }
    return kept;
}

static int fill(struct mcv_lines *lines, struct mcv_error *err)
{
    if (!lines->looking_ahead && lines->next) {
        lines->filled -= lines->next;
        memmove(lines->buffer, lines->buffer + lines->next, lines->filled);
        lines->next = 0;
    }
    if (MCV_RESERVE(lines->buffer, lines->capacity, lines->filled + PIECE + 1, err))
        return -1;
    char *fresh = lines->buffer + lines->filled;
    ssize_t size = TEMP_FAILURE_RETRY(read(lines->fd, fresh, PIECE));
    if (size < 0)
        return mcv_fail_errno(err, lines->name);
    if (require_text(lines, fresh, size, err))
        return -1;
    lines->ended = size == 0;
    lines->has_quotes = lines->has_quotes || memchr(fresh, '"', size);
    lines->filled += unify_endings(lines, fresh, size);
    return 0;
}

bool mcv_line_is_comment(const char *begin, const char *end)
{
    while (begin < end && *begin == ' ')
        begin++;
    if (begin == end || *begin != '#')
        return false;
    const char *c = begin + 1;
    if (c < end && (*c == ',' || *c == ';'))
        return false;
    while (c < end && ((*c >= 'A' && *c <= 'Z') || *c == '/' || *c == '0'))
        c++;
    if (c - begin < 4)
        return true;
    return memcmp(begin, "#N/A", 4) != 0 && (c == end || (*c != '!' && *c != '?'));
}

static char *skip_byte_order_mark(char *begin, const char *end)
{
    return end - begin >= 3 && !memcmp(begin, "\xef\xbb\xbf", 3) ? begin + 3 : begin;
}

/* Whether this stretch of a line, which starts inside quotes or not, ends inside them. */
static bool ends_in_quotes(char separator, const char *begin, const char *end, bool quoted)
{
    if (!quoted && (!memchr(begin, '"', end - begin) || mcv_line_is_comment(begin, end)))
        return false;
    bool may_open = true;
    for (const char *c = begin; c < end; c++) {
        if (*c == '"' && (quoted || may_open)) {
            quoted = !quoted;
            may_open = true; /* a doubled quote closes and opens again */
        } else if (*c != ' ' || separator == MCV_SEPARATOR_BLANKS) {
            may_open = *c == separator || *c == '\t' || (!separator && (*c == ',' || *c == ';'));
        }
    }
    return quoted;
}

/* Moves `length` on to the next newline after the line's start, or to the end of the input. */
static int find_newline(struct mcv_lines *lines, size_t *length, bool quoted, struct mcv_error *err)
{
    for (;;) {
        char *begin = lines->buffer + lines->next;
        size_t held = lines->filled - lines->next;
        char *newline = memchr(begin + *length, '\n', held - *length);
        *length = newline ? (size_t)(newline - begin) : held;
        if (*length > MCV_MAX_LINE)
            return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: %s the limit of 64 MiB", lines->name, lines->count + 1ULL,
                            quoted ? "a quote is not closed within" : "the line is longer than");
        if (newline || lines->ended)
            return 0;
        if (fill(lines, err))
            return -1;
    }
}

int mcv_lines_next(struct mcv_lines *lines, struct mcv_line *line, struct mcv_error *err)
{
    size_t length = 0, spanned = 1;
    for (bool quoted = false;; length++, spanned++) {
        size_t from = length;
        if (find_newline(lines, &length, quoted, err))
            return -1;
        char *begin = lines->buffer + lines->next;
        line->end = begin + length;
        line->begin = skip_byte_order_mark(begin, line->end);
        quoted =
            lines->has_quotes && ends_in_quotes(lines->separator, from ? begin + from : line->begin, line->end, quoted);
        if (!quoted)
            break;
        if (lines->next + length == lines->filled)
            return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: a quote is never closed", lines->name, lines->count + 1ULL);
    }
    if (lines->next == lines->filled)
        return 0;
    lines->next = MCV_MIN(lines->next + length + 1, lines->filled);
    line->number = lines->count + 1;
    lines->count += spanned;
    return 1;
}

bool mcv_lines_ready(const struct mcv_lines *lines, int milliseconds)
{
    return lines->regular || lines->ended || lines->next < lines->filled ||
           poll(&(struct pollfd){.fd = lines->fd, .events = POLLIN}, 1, milliseconds) != 0;
}
