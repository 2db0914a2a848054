/* Reading images, one at a time: PNG, JPEG, PNM and TIFF, known by content, from files, folders and pipes. */
#pragma once
#include "base/job.h"
#include "base/text.h"
#include "image/image.h"
#include "image/paths.h"

enum mcv_read_mode {
    MCV_READ_PICTURE, /* colours; what is transparent shows mid-grey, against which both black and white stand out */
    MCV_READ_LABELS,  /* the same, but a label map of ours keeps its indices */
    MCV_READ_MAP,     /* as MCV_READ_LABELS, but what is transparent is black */
    MCV_READ_VALUES,  /* the numbers in the file: any palette's indices, 1-bit grey as 0 and 1, opacity apart */
};

/* The first image of a file; NULL or "-" is standard input. */
struct mcv_image *mcv_image_read(struct mcv_job *job, const char *path, enum mcv_read_mode mode,
                                 struct mcv_error *err) MCV_MUST_USE;

struct mcv_source;

/* Every image of every file in the list, which must outlive the source. */
struct mcv_source *mcv_source_open(struct mcv_job *job, const struct mcv_paths *paths, enum mcv_read_mode mode,
                                   struct mcv_error *err) MCV_MUST_USE;
void mcv_source_free(struct mcv_source *source);

/* Returns 1 and an image for the caller to free, 0 at the end, or -1. On a pipe it waits for no byte past the image. */
int mcv_source_next(struct mcv_source *source, struct mcv_image **image, struct mcv_error *err) MCV_MUST_USE;
/* The last image's file, and its number there if the file holds several: for messages. */
const char *mcv_source_name(const struct mcv_source *source);
