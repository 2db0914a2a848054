/* A file as lines, with any line ending. A line runs on through the newlines inside a quoted cell. */
#pragma once
#include <stddef.h>
#include <sys/types.h>

#include "base/job.h"

enum { MCV_MAX_LINE = 1 << 26, MCV_MAX_READERS = 16 };

/* Stand-ins for a separator. */
enum {
    MCV_SEPARATOR_NONE = '\n',
    MCV_SEPARATOR_BLANKS = ' ',
    MCV_SEPARATOR_GAPS = '\r', /* runs of two blanks or more, or of tabs */
};

static inline bool mcv_separator_is_blank(char separator)
{
    return separator == MCV_SEPARATOR_BLANKS || separator == MCV_SEPARATOR_GAPS;
}

struct mcv_line {
    char *begin, *end; /* valid until the next line is read; *end may be overwritten */
    uint64_t number;
};

struct mcv_lines {
    struct mcv_job *job;
    const char *name;
    int fd;
    char separator; /* says where a quote may open; 0 until it is known */
    char *buffer;   /* what it holds is followed by a NUL */
    size_t capacity, next, filled;
    uint64_t count, dropped; /* the lines taken, and the bytes before the buffer */
    bool regular, ended, after_return, has_quotes;
    bool looking_ahead; /* while set, lines stay in the buffer, so that `next` and `count` may be set back */
};

/* `path` must outlast the lines. Close them whether or not this fails. */
int mcv_lines_open(struct mcv_lines *lines, struct mcv_job *job, const char *path, struct mcv_error *err) MCV_MUST_USE;
void mcv_lines_close(struct mcv_lines *lines);

/* Returns 1, 0 at the end, or -1. */
int mcv_lines_next(struct mcv_lines *lines, struct mcv_line *line, struct mcv_error *err) MCV_MUST_USE;
/* Waits for a newline or the end. Returns how many bytes of whole lines are at hand, or -1. */
ssize_t mcv_lines_hold(struct mcv_lines *lines, struct mcv_error *err) MCV_MUST_USE;
/* How many threads may share what is held. */
int mcv_lines_readers(const struct mcv_lines *lines);

/* Where the next line starts. */
static inline uint64_t mcv_lines_place(const struct mcv_lines *lines)
{
    return lines->dropped + lines->next;
}

/* Takes a line that is at hand, and runs over `spanned` lines of the file. */
static inline struct mcv_line mcv_lines_take(struct mcv_lines *lines, size_t length, size_t spanned)
{
    struct mcv_line line = {lines->buffer + lines->next, lines->buffer + lines->next + length, lines->count + 1};
    lines->next += length + (lines->next + length < lines->filled);
    lines->count += spanned;
    return line;
}

/* Records bad input as "name:number: cause", and is -1. */
#define mcv_lines_fail(lines, number, err, format, ...)                                                                \
    mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: " format, (lines)->name, (unsigned long long)(number), ##__VA_ARGS__)
#define mcv_lines_note(lines, number, level, format, ...)                                                              \
    mcv_note((lines)->job, level, "%s:%llu: " format, (lines)->name, (unsigned long long)(number), ##__VA_ARGS__)

/* Whether more input, or its end, is at hand or arrives within that time. */
bool mcv_lines_ready(const struct mcv_lines *lines, int milliseconds);
/* Whether the line starts with #, other than as the cells "#" and "#N/A" and a spreadsheet's "#REF!" do; or is
 * a code fence, or a rule between the rows of a typed table. */
bool mcv_line_is_comment(const char *begin, const char *end);
