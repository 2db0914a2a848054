/* Everything that pixfeat makes of one image. */
#pragma once
#include "image/batch.h"
#include "vision/dictionary.h"
#include "vision/tiles.h"

struct mcv_responder {
    struct mcv_filters filters;
    struct mcv_workspace *workspaces;
    bool table, deep;
    double range; /* the response that is white; 0 for the largest in each image */
    int digits;
};

/* A batch's `process`. */
int mcv_respond_item(void *responder, struct mcv_batch_item *item, struct mcv_error *err);

/* These append the header of the table of responses, and the dictionary as a table. */
void mcv_responder_header(const struct mcv_responder *responder, struct mcv_text *rows);
void mcv_dictionary_list(struct mcv_text *rows);
