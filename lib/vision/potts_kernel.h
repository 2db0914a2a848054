/* The inner loops of the Potts model. */
#pragma once
#include "vision/potts.h"

enum { MCV_CLASS_GROUP = 8, MCV_DRAWS = 32 };

/* One row or column. A line beside it that does not exist is 0 away. */
struct mcv_potts_line {
    size_t first;
    int length;
    ptrdiff_t along, before, after;
};

struct mcv_potts_kernels {
    void (*set_costs)(const struct mcv_potts *field, const struct mcv_score_row *row);
    /* Viterbi's recursion, with the lines on either side held fixed: for each place, whole groups of the least cost of
     * the line up to there, ending in each class, less the least of those. Returns by how much the best line beats the
     * present one. */
    int64_t (*total_costs)(const struct mcv_potts *field, struct mcv_potts_line line, int32_t bond, int32_t *totals);
    /* Draws up to MCV_DRAWS pixels of a row given their neighbours: every other one, from `x`. */
    void (*draw)(const struct mcv_potts *field, int x, int y, const double uniforms[MCV_DRAWS]);
};

MCV_KERNELS_DECLARE(struct mcv_potts_kernels, mcv_potts_kernels);
