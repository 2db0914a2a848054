/* Points of an image, drawn in proportion to its brightness. */
#pragma once
#include "base/file.h"

/* Writes the table x, y, .pixel. */
int mcv_image_draw(struct mcv_job *job, const char *path, uint64_t draws, int digits, struct mcv_output *output,
                   struct mcv_error *err) MCV_MUST_USE;
