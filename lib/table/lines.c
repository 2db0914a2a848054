#include "table/lines.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* Bytes read at a time: at first, and then for each thread. */
enum { FIRST_PIECE = 1 << 16, PIECE = 1 << 18 };

int mcv_lines_open(struct mcv_lines *lines, struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct stat status;
    *lines = (struct mcv_lines){job, mcv_input_name(path), .fd = mcv_input_open(job, path, err)};
    if (lines->fd < 0)
        return -1;
    lines->regular = !fstat(lines->fd, &status) && S_ISREG(status.st_mode);
    return MCV_RESERVE(lines->buffer, lines->capacity, 2 * FIRST_PIECE, err);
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
    if (first && size >= 4 && (!memcmp(bytes, "PK\3\4", 4) || !memcmp(bytes, "\xd0\xcf\x11\xe0", 4)))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the file is a workbook or an archive: save it as CSV", lines->name);
    if (first && !memcmp(bytes, "\x1f\x8b", 2))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the file is compressed: pipe it through zcat", lines->name);
    const char *nul = memchr(bytes, 0, size);
    if (!nul)
        return 0;
    uint64_t line = lines->count + 1;
    for (const char *c = lines->buffer + lines->next; c < nul; c++)
        line += *c == '\n';
    return mcv_lines_fail(lines, line, err, "a NUL byte: this is not a table of text");
}

/* Turns CR LF and CR into LF, and returns the new size. */
static size_t unify_endings(struct mcv_lines *lines, char *bytes, size_t size)
{
    char *to = bytes, *end = bytes + size;
    for (char *from = bytes; from < end;) {
        from += lines->after_return && *from == '\n';
        char *stop = memchr(from, '\r', end - from);
        size_t length = (stop ? stop : end) - from;
        if (to != from)
            memmove(to, from, length);
        to += length;
        from += length;
        if ((lines->after_return = stop))
            *to++ = '\n', from++;
    }
    return to - bytes;
}

int mcv_lines_readers(const struct mcv_lines *lines)
{
    return MCV_MIN(lines->job->threads, MCV_MAX_READERS);
}

static int fill(struct mcv_lines *lines, struct mcv_error *err)
{
    if (!lines->looking_ahead && lines->next) {
        lines->dropped += lines->next;
        lines->filled -= lines->next;
        memmove(lines->buffer, lines->buffer + lines->next, lines->filled);
        lines->next = 0;
    }
    size_t piece = lines->dropped < 2 * FIRST_PIECE ? FIRST_PIECE : PIECE * mcv_lines_readers(lines);
    if (MCV_RESERVE(lines->buffer, lines->capacity, lines->filled + piece + 1, err))
        return -1;
    char *fresh = lines->buffer + lines->filled;
    ssize_t size = TEMP_FAILURE_RETRY(read(lines->fd, fresh, piece));
    if (size < 0)
        return mcv_fail_errno(err, lines->name);
    if (require_text(lines, fresh, size, err))
        return -1;
    lines->ended = size == 0;
    lines->has_quotes = lines->has_quotes || memchr(fresh, '"', size);
    lines->filled += unify_endings(lines, fresh, size);
    lines->buffer[lines->filled] = '\0';
    return 0;
}

/* Such as |---|:--:| and ----+----. Dashes alone could be a missing value, unless they are many. */
static bool is_rule(const char *begin, const char *end)
{
    const char *c = begin;
    while (c < end && strchr("-=+|: ", *c))
        c++;
    return c == end && end - begin > 4 && (memmem(begin, end - begin, "--", 2) || *begin == '=');
}

bool mcv_line_is_comment(const char *begin, const char *end)
{
    while (begin < end && *begin == ' ')
        begin++;
    if (begin == end || *begin != '#')
        return (end - begin >= 3 && !memcmp(begin, "```", 3)) || is_rule(begin, end);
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
        } else if (*c != ' ' || mcv_separator_is_blank(separator)) {
            may_open = *c == separator || *c == '\t' || *c == ' ' || (!separator && (*c == ',' || *c == ';'));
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
            return mcv_lines_fail(lines, lines->count + 1, err, "%s the limit of %d MiB",
                                  quoted ? "a quote is not closed within" : "the line is longer than",
                                  MCV_MAX_LINE >> 20);
        if (newline || lines->ended)
            return 0;
        if (fill(lines, err))
            return -1;
    }
}

ssize_t mcv_lines_hold(struct mcv_lines *lines, struct mcv_error *err)
{
    size_t length = 0;
    if (find_newline(lines, &length, false, err))
        return -1;
    const char *begin = lines->buffer + lines->next, *last = memrchr(begin, '\n', lines->filled - lines->next);
    return last ? last + 1 - begin : 0;
}

int mcv_lines_next(struct mcv_lines *lines, struct mcv_line *line, struct mcv_error *err)
{
    size_t length = 0, spanned = 1;
    for (bool quoted = false;; length++, spanned++) {
        size_t from = length;
        if (find_newline(lines, &length, quoted, err))
            return -1;
        char *begin = lines->buffer + lines->next, *end = begin + length;
        begin = from ? begin + from : skip_byte_order_mark(begin, end);
        if (!(quoted = lines->has_quotes && ends_in_quotes(lines->separator, begin, end, quoted)))
            break;
        if (lines->next + length == lines->filled)
            return mcv_lines_fail(lines, lines->count + 1, err, "a quote is never closed");
    }
    if (lines->next == lines->filled)
        return 0;
    *line = mcv_lines_take(lines, length, spanned);
    line->begin = skip_byte_order_mark(line->begin, line->end);
    return 1;
}

bool mcv_lines_ready(const struct mcv_lines *lines, int milliseconds)
{
    return lines->regular || lines->ended || lines->next < lines->filled ||
           poll(&(struct pollfd){.fd = lines->fd, .events = POLLIN}, 1, milliseconds) != 0;
}
