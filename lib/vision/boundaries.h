/* The BSDS benchmark on one image (Arbelaez, Maire, Fowlkes and Malik, 2011). At each threshold the map is pared to
 * lines, which are paired with each drawing's within 0.75% of the diagonal. */
#pragma once
#include "base/job.h"
#include "image/image.h"
#include "vision/pairs.h"

enum { MCV_MAX_THRESHOLDS = 255 };

struct mcv_edge_counts {
    uint64_t found, drawn;      /* over all drawings */
    uint64_t right, detections; /* a detection is right if it has a partner in any */
};

/* `map` is 16-bit grey. Fills counts[t] for the threshold (t + 1) / (thresholds + 1). */
int mcv_count_boundaries(struct mcv_job *job, const struct mcv_image *map, const struct mcv_pair *files, int thresholds,
                         struct mcv_edge_counts *counts, struct mcv_error *err) MCV_MUST_USE;
