/* The images of --image, as functions of a program. */
#pragma once
#include "lang/model.h"

/* NULL if there is no such image. */
struct mcv_named_image *mcv_picture_find(const struct mcv_model *model, const char *name);
/* NAME(x, y) or NAME(x, y, c) */
struct mcv_node *mcv_picture_pixel(struct mcv_model *model, struct mcv_named_image *image, struct mcv_node **arguments,
                                   size_t count);
