/* Pairing detected pixels with drawn ones: as many pairs as possible and, among such pairings, the least total
 * distance. Detections come and go as a threshold falls, and each change costs one search for an augmenting path. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

struct mcv_link {
    int32_t detection, drawn;
    int32_t distance; /* below 2^20 */
};

struct mcv_matching;

/* No detection is present at first. */
struct mcv_matching *mcv_matching_new(int detections, int drawn, const struct mcv_link *links, size_t count,
                                      struct mcv_error *err) MCV_MUST_USE;
void mcv_matching_free(struct mcv_matching *matching);

/* Removes the first `going` of these detections, which are present, and adds the next `coming`, which are absent. */
void mcv_matching_change(struct mcv_matching *matching, const int32_t *detections, size_t going, size_t coming);
/* The detection that a drawn pixel is paired with, or -1. */
int mcv_matching_partner(const struct mcv_matching *matching, int drawn);
