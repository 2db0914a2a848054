/* Everything that pixfeat makes of one image. */
#pragma once
#include "image/batch.h"
#include "vision/dictionary.h"

/* A filter of the user's own: weights laid over the image as they are written, centred on each pixel. */
struct mcv_own_filter {
    int width, height;
    float *values; /* release with free() */
};

struct mcv_responder {
    struct mcv_filters filters;
    struct mcv_own_filter own; /* used if there are no filters */
    bool table, deep;
    double range; /* the response that is white; 0 for the largest in each image */
    int digits;
};

/* Reads a table of numbers, with an odd count of rows and of columns. */
int mcv_own_filter_read(struct mcv_own_filter *own, struct mcv_job *job, const char *path,
                        struct mcv_error *err) MCV_MUST_USE;

/* A batch's `process`. */
int mcv_respond_item(void *responder, struct mcv_batch_item *item, struct mcv_error *err);

/* These append the header of the table of responses, and the dictionary as a table. */
void mcv_responder_header(const struct mcv_responder *responder, struct mcv_text *rows);
void mcv_dictionary_list(struct mcv_text *rows);
