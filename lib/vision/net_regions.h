/* The regions that drawings of edges enclose. */
#pragma once
#include "base/memory.h"
#include "vision/dataset.h"

/* A byte for each pixel: its region's number, counted round below 64. A picture without one has larger values.
 * The pool owns the result. */
const uint8_t *mcv_net_regions(const struct mcv_example *example, struct mcv_pool *pool,
                               struct mcv_error *err) MCV_MUST_USE;
