/* Non-maximum suppression: a pixel stays if it is no lower than its neighbours across the ridge. */
#pragma once
#include "image/image.h"

/* Works in place on 16-bit grey. With `as_published` the values that stay are those that papers score since Dollar and
 * Zitnick (2013): lightly blurred, and faded over five pixels at the frame. */
int mcv_keep_crests(struct mcv_image *map, bool as_published, struct mcv_error *err) MCV_MUST_USE;
