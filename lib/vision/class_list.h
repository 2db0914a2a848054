/* The file that --classes names: lines of VALUE NAME [COLOUR]. */
#pragma once
#include "base/job.h"
#include "image/classes.h"
#include "vision/class_line.h"

enum { MCV_MAX_KEYS = 1024 };

struct mcv_class_list {
    struct mcv_class_line {
        int32_t value, colour; /* keys; the colour may be MCV_NO_KEY */
        int class;             /* or MCV_UNLABELLED */
    } lines[MCV_MAX_KEYS];
    int count;
};

/* Names that `classes` lacks are added to it. */
int mcv_class_list_read(struct mcv_class_list *list, struct mcv_job *job, const char *path, struct mcv_classes *classes,
                        struct mcv_error *err) MCV_MUST_USE;
/* The index of the class, which is added if it is new; or -1. `colour` is a key, or MCV_NO_KEY to choose one. */
int mcv_classes_add(struct mcv_classes *classes, const char *name, int32_t colour, struct mcv_error *err) MCV_MUST_USE;
