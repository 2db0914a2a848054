/* Writing PNG. */
#pragma once
#include "base/file.h"
#include "image/image.h"

/* Appends the image to `bytes`. One with a palette becomes a label map, which carries the names of its classes. */
int mcv_png_encode(const struct mcv_image *image, struct mcv_text *bytes, struct mcv_error *err) MCV_MUST_USE;
/* Fails, as bad usage, if the output is a terminal. */
int mcv_png_check_output(const struct mcv_output *output, struct mcv_error *err) MCV_MUST_USE;
