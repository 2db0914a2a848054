/* Telling the totals and means that spreadsheets put under their data from rows of data. */
#pragma once
#include "table/cells.h"

/* Starts zeroed. */
struct mcv_totals {
    size_t width, capacity;
    struct mcv_tally {
        double sum, count;
    } * tallies; /* of each column since the last total; then of each before that */
};

enum mcv_total_verdict {
    MCV_NOT_A_TOTAL,
    MCV_TOTAL,
    MCV_TOTAL_BY_NAME_ONLY, /* its numbers are not those of the rows above */
};

/* Forgets all rows. Release `tallies` with free(). */
int mcv_totals_start(struct mcv_totals *totals, size_t width, struct mcv_error *err) MCV_MUST_USE;

/* `values` are NaN where a cell is no number. */
static inline void mcv_totals_add(struct mcv_totals *totals, const double *values)
{
    for (size_t i = 0; i < totals->width; i++)
        if (values[i] == values[i])
            totals->tallies[i] = (struct mcv_tally){totals->tallies[i].sum + values[i], totals->tallies[i].count + 1};
}

/* Whether the first or last word of the text is one such as Total, Sum or Mean. */
bool mcv_names_a_total(const char *begin, const char *end);

/* Judges a row with such a label by its numbers. */
enum mcv_total_verdict mcv_totals_judge(struct mcv_totals *totals, const struct mcv_cell *label, const double *values);
