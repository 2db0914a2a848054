/* A training set: pictures, and what is true of each pixel. */
#pragma once
#include "base/option.h"
#include "vision/legend.h"
#include "vision/picture.h"

enum mcv_task_kind { MCV_LABELS, MCV_EDGES };

struct mcv_example {
    const struct mcv_pair *files;
    int source; /* which pair of operands it came from, from 0 */
    int group;  /* related images have the same, and stay in one fold */
    struct mcv_picture picture;
    /* A byte per pixel. Labels: the class, or MCV_UNLABELLED. Edges: 255 times the share of drawings that mark it. */
    uint8_t *truth;
    /* Edges only: 255 times the share of drawings that mark the pixel or one of its eight neighbours. */
    uint8_t *nearby;
};

struct mcv_dataset {
    enum mcv_task_kind task;
    struct mcv_view view;
    struct mcv_classes classes;             /* none for edges */
    uint64_t class_pixels[MCV_MAX_CLASSES]; /* may be 0 */
    struct mcv_example *examples;
    size_t count;
    int sources;
    struct mcv_origin {
        struct mcv_pairs pairs;
        struct mcv_legend legend;
    } * origins; /* one for each source */
};

enum mcv_switch { MCV_AUTO, MCV_YES, MCV_NO };

struct mcv_dataset_options {
    enum mcv_task_kind task;
    const char *const *operands; /* IMAGES TRUTH, for each source */
    int sources;
    struct mcv_argument_list class_files; /* none, one for all, or one for each source */
    const char *ignore;
    const char *group;           /* a regular expression: stems in which it finds the same text are related */
    const struct mcv_view *view; /* to keep, or NULL to choose one from the data */
    bool may_enlarge;            /* the size of that view may grow, up to twice, if the classes are too thin for it */
    int size, shrink;            /* 0 to choose */
    int row;                     /* an enum mcv_switch */
};

struct mcv_dataset *mcv_dataset_load(struct mcv_job *job, const struct mcv_dataset_options *options,
                                     struct mcv_error *err) MCV_MUST_USE;
void mcv_dataset_free(struct mcv_dataset *data);
/* Sets class_pixels from the examples. */
void mcv_dataset_count(struct mcv_dataset *data);
