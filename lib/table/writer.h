/* Writing tables: cells gather in a struct mcv_text, which mcv_output_drain sends on. */
#pragma once
#include "base/option.h"
#include "base/text.h"

#define MCV_DIGITS_OPTION(digits) MCV_OPT_INT("digits", 0, digits, 1, 17, "N", "round numbers to N significant digits")

/* Bytes worth gathering before a write. */
enum { MCV_ROWS_BATCH = 1 << 16 };

/* Each cell is followed by a tab, and the end of a row turns the last one into a newline. */
static inline void mcv_cell_number(struct mcv_text *rows, double value, int digits)
{
    mcv_text_number(rows, value, digits);
    mcv_text_char(rows, '\t');
}

/* Quoted where a reader would otherwise split or mistake it. NULL is missing. */
void mcv_cell_text(struct mcv_text *rows, const char *text);

static inline void mcv_row_end(struct mcv_text *rows)
{
    if (rows->length)
        rows->data[rows->length - 1] = '\n';
}
