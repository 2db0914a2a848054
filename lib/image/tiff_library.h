/* libtiff brings a dozen other libraries, which would double every tool's start-up, so it is loaded on first use. */
#pragma once
#include <stdbool.h>
#include <tiffio.h>

#include "base/error.h"

// clang-format off
#define MCV_LIBTIFF_FUNCTIONS(X) \
    X(ClientOpen) X(Close) X(GetField) X(GetFieldDefaulted) X(LastDirectory) X(ReadDirectory) X(CurrentDirOffset) \
    X(IsTiled) X(ComputeTile) X(ComputeStrip) X(ReadEncodedTile) X(ReadEncodedStrip) \
    X(ReadRGBAImageOriented) X(SetErrorHandler) X(SetWarningHandler)
// clang-format on
#define MCV_LIBTIFF_POINTER(name) __typeof__(TIFF##name) *name; // NOLINT(bugprone-macro-parentheses)

struct mcv_libtiff {
    MCV_LIBTIFF_FUNCTIONS(MCV_LIBTIFF_POINTER)
};

/* NULL if it cannot be loaded. */
const struct mcv_libtiff *mcv_libtiff_load(struct mcv_error *err) MCV_MUST_USE;

/* A regular file, which seems to libtiff to begin with the page at `start`, unless that is 0. Its own way of going to a
 * page walks through all the others, so a stack would take quadratic time. */
struct mcv_tiff_view {
    int fd;
    uint64_t start, position;
};

/* The view must outlive the result, which is NULL on failure. */
TIFF *mcv_libtiff_open(const struct mcv_libtiff *lib, struct mcv_tiff_view *view);

/* Forgets this thread's complaints. */
void mcv_libtiff_reset(void);
/* Whether libtiff has since made up pixels, or dropped a tag that it could not read or store: it takes neither for
 * an error. */
bool mcv_libtiff_lost_data(void);
/* Fails with its last complaint. */
int mcv_libtiff_fail(struct mcv_error *err);
