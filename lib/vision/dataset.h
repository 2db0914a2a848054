/* A training set: pictures, and what is true of each pixel. */
#pragma once
#include "vision/picture.h"

enum mcv_task_kind { MCV_LABELS, MCV_EDGES };

struct mcv_example {
    const char *name;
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
};
