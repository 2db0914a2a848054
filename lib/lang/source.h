/* The text of a program, which may come in pieces, and messages that point into it. */
#pragma once
#include "base/error.h"
#include "base/memory.h"

struct mcv_source_piece {
    const char *name; /* a file's name, "program" or "operand" */
    const char *text;
};

struct mcv_source {
    struct mcv_source_piece *pieces;
    size_t count, capacity;
};

/* Adds a copy of the text in `pool`, and returns it. The copy has LF for every line ending and, outside quotes, plain
 * signs for typographic ones. Keeps the pointer to the name. */
const char *mcv_source_add(struct mcv_source *source, const char *name, const char *text, struct mcv_pool *pool,
                           struct mcv_error *err) MCV_MUST_USE;

/* Turns the cause in `err` into "name:line: cause", followed by that line and a caret under `at`, which points into the
 * text of a piece. Leaves it alone if `at` points elsewhere. */
void mcv_source_locate(const struct mcv_source *source, const char *at, struct mcv_error *err);
