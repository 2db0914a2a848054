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

/* The only image of a file, or the first of a pipe; NULL or "-" is standard input. */
struct mcv_image *mcv_image_read(struct mcv_job *job, const char *path, enum mcv_read_mode mode,
                                 struct mcv_error *err) MCV_MUST_USE;

/* Where each image of a file starts, if it holds several. Starts zeroed. Release `starts` with free(). */
struct mcv_stack {
    uint64_t *starts;
    size_t count, capacity;
};

/* The count is 0 for a single image, and for what is not a regular file, which is left unread. */
int mcv_stack_index(struct mcv_stack *stack, struct mcv_job *job, const char *path, struct mcv_error *err) MCV_MUST_USE;
/* The image at one of those starts; with NULL, as mcv_image_read. */
struct mcv_image *mcv_image_read_from(struct mcv_job *job, const char *path, const uint64_t *start,
                                      enum mcv_read_mode mode, struct mcv_error *err) MCV_MUST_USE;

struct mcv_source;

/* Every image of every file in the list, which must outlive the source. */
struct mcv_source *mcv_source_open(struct mcv_job *job, const struct mcv_paths *paths, enum mcv_read_mode mode,
                                   struct mcv_error *err) MCV_MUST_USE;
void mcv_source_free(struct mcv_source *source);

/* Returns 1 and an image for the caller to free, 0 at the end, or -1. On a pipe it waits for no byte past the image. */
int mcv_source_next(struct mcv_source *source, struct mcv_image **image, struct mcv_error *err) MCV_MUST_USE;
/* The last image's file, and its number there if the file holds several: for messages. */
const char *mcv_source_name(const struct mcv_source *source);

/* The two halves of mcv_source_next, for callers that decode on several threads. Starts zeroed. */
struct mcv_packet {
    struct mcv_text name; /* as mcv_source_name */
    size_t file;          /* its place in the list */
    size_t number;        /* from 1 in a pipe or a file of several images; 0 for a file's only image */
    uint64_t start;       /* for mcv_stack_index */
    struct mcv_text bytes;
    struct mcv_image *image; /* formats that cost little to decode, or cannot be cut out, come decoded */
};

/* Returns as mcv_source_next. After a failure the packet says which file it was, and the next call goes on to the
 * following file. */
int mcv_source_take(struct mcv_source *source, struct mcv_packet *packet, struct mcv_error *err) MCV_MUST_USE;
/* Once for each packet taken. The caller frees the result. */
struct mcv_image *mcv_packet_decode(struct mcv_packet *packet, enum mcv_read_mode mode,
                                    struct mcv_error *err) MCV_MUST_USE;
void mcv_packet_release(struct mcv_packet *packet);
