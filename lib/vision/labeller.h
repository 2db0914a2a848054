/* Everything that pixlabel makes of one image. */
#pragma once
#include "image/batch.h"
#include "vision/predict.h"

struct mcv_labeller {
    const struct mcv_model *model;
    const struct mcv_model *edge_model; /* if not NULL, its edges are the last class */
    double edge_threshold;
    double potts;
    uint64_t draws, seed; /* no draws gives the most probable map */
    int sweeps;           /* between draws */
    bool overlay, areas;
    const char *probability; /* the name or index of a class whose probability is wanted, or NULL */
    bool deep;
    int digits;
    struct mcv_workspace *workspaces;

    /* From mcv_labeller_prepare. */
    struct mcv_classes classes;
    int probable_class;
};

int mcv_labeller_prepare(struct mcv_labeller *labeller, struct mcv_error *err) MCV_MUST_USE;

/* A batch's `process`. */
int mcv_label_item(void *labeller, struct mcv_batch_item *item, struct mcv_error *err);

/* These append the table of classes, and the header of the table of areas. */
void mcv_labeller_list(const struct mcv_labeller *labeller, struct mcv_text *rows);
void mcv_labeller_header(const struct mcv_labeller *labeller, struct mcv_text *rows);
