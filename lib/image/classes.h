/* The names and colours of the classes in a label map. */
#pragma once
#include <stdint.h>

/* Indices run from 0 to 254. */
enum { MCV_MAX_CLASSES = 255, MCV_UNLABELLED = 255, MCV_CLASS_NAME_SIZE = 64 };

struct mcv_classes {
    int count;
    uint32_t colours[256];                /* 0xRRGGBB */
    char names[256][MCV_CLASS_NAME_SIZE]; /* without line breaks */
};

/* The index of the class with this name, or -1. */
int mcv_classes_find(const struct mcv_classes *classes, const char *name);
/* A colour for a class that was given none, unlike those of nearby indices. */
uint32_t mcv_class_colour(int index);
