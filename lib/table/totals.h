/* Telling the totals and means that spreadsheets put under their data from rows of data. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* Starts zeroed. */
struct mcv_totals {
    size_t width, capacity;
    struct mcv_tally {
        double sum, count;
    } * tallies;    /* of each column since the last total; then of each before that */
    bool in_footer; /* the last row was a total */
};

enum mcv_total_word {
    MCV_NO_TOTAL,
    MCV_WORD_STATISTIC, /* such as SD and Max */
    MCV_WORD_MEAN,
    MCV_WORD_SUM,
};

/* What the first or last word of a label says. */
enum mcv_total_word mcv_total_word(const char *begin, const char *end);

/* Forgets all rows. Release `tallies` with free(). */
int mcv_totals_start(struct mcv_totals *totals, size_t width, struct mcv_error *err) MCV_MUST_USE;

/* A row of data. `values` are NaN where a cell is no number. */
static inline void mcv_totals_add(struct mcv_totals *totals, const double *values)
{
    totals->in_footer = false;
    for (size_t i = 0; i < totals->width; i++)
        if (values[i] == values[i])
            totals->tallies[i] = (struct mcv_tally){totals->tallies[i].sum + values[i], totals->tallies[i].count + 1};
}

/* Whether half of the row's numbers, or with `strict` all, sum up the rows above as the word says. */
bool mcv_totals_agree(const struct mcv_totals *totals, enum mcv_total_word word, const double *values, bool strict);
/* A row has been taken for a total. */
void mcv_totals_close(struct mcv_totals *totals);
