/* How a column's numbers are spread: what an axis should show of them, and how finely to bin them. */
#pragma once
#include "graph/sheet.h"

/* Only finite values count, and on a logarithmic axis only positive ones. */
struct mcv_spread {
    size_t count;
    double effective; /* the number of equally weighted values that would say as much */
    double least, most;
    double low, high; /* the same, without a far and thin tail */
    double outside;   /* the share of the weight that this leaves out */
    double quarter;   /* the shortest stretch that holds a quarter of the weight; in decades if logarithmic */
    double grain;     /* if the values are whole or rounded, the step between them; else 0 */
    bool whole;
    size_t unfit; /* values that are not missing, and yet do not count */
};

/* Honours the sheet's weights. The sheet owns the result. */
const struct mcv_spread *mcv_spread_of(struct mcv_sheet *sheet, struct mcv_field *field, bool logarithmic,
                                       struct mcv_error *err) MCV_MUST_USE;
