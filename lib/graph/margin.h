/* The columns that say how uncertain another is, known by their names. */
#pragma once
#include "graph/groups.h"
#include "graph/plan.h"

enum { MCV_MAX_MARGINS = 4 };

/* Either two ends, or an error of which twice lies on each side. */
struct mcv_margin {
    const struct mcv_field *low, *high, *error;
    char name[96];
};

/* Whether the second column, which follows the first, is such a one. */
bool mcv_is_margin_of(const struct mcv_field *field, const struct mcv_field *other);
/* Lists them from the widest, and returns how many there are. */
size_t mcv_margins_of(const struct mcv_sheet *sheet, const struct mcv_plan *plan, const struct mcv_field *field,
                      struct mcv_margin margins[MCV_MAX_MARGINS]);
/* The ends at these rows, where the field has the values `centres`. */
int mcv_margin_ends(const struct mcv_margin *margin, struct mcv_rows rows, const double *centres, const double **low,
                    const double **high, struct mcv_pool *pool, struct mcv_error *err) MCV_MUST_USE;
