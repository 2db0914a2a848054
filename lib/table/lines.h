/* A file as lines, with any line ending. A line runs on through the newlines inside a quoted cell. */
#pragma once
#include <stddef.h>

#include "base/job.h"

enum { MCV_MAX_LINE = 1 << 26 };

/* Stand-ins for a separator. */
enum { MCV_SEPARATOR_UNKNOWN = 0, MCV_SEPARATOR_NONE = '\n', MCV_SEPARATOR_BLANKS = ' ' };

struct mcv_line {
    char *begin, *end; /* valid until the next line is read; *end may be overwritten */
    uint64_t number;
};

struct mcv_lines {
    const char *name;
    int fd;
    char separator; /* says where a quote may open */
    char *buffer;
    size_t capacity, next, filled;
    uint64_t count;
    bool regular, ended, after_return, has_quotes;
    bool looking_ahead; /* while set, lines stay in the buffer, so that `next` and `count` may be set back */
};

/* `path` must outlast the lines. Close them whether or not this fails. */
int mcv_lines_open(struct mcv_lines *lines, struct mcv_job *job, const char *path, struct mcv_error *err) MCV_MUST_USE;
void mcv_lines_close(struct mcv_lines *lines);

/* Returns 1, 0 at the end, or -1. */
int mcv_lines_next(struct mcv_lines *lines, struct mcv_line *line, struct mcv_error *err) MCV_MUST_USE;
/* Whether more input, or its end, is at hand or arrives within that time. */
bool mcv_lines_ready(const struct mcv_lines *lines, int milliseconds);
/* Whether the line starts with #, other than as the cells "#" and "#N/A" and a spreadsheet's "#REF!" do. */
bool mcv_line_is_comment(const char *begin, const char *end);
