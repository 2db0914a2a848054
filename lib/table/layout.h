/* Working out a table's separator, header and habits from its first lines. */
#pragma once
#include "base/text.h"
#include "table/reader.h"
#include "table/survey.h"

/* Starts zeroed. */
struct mcv_layout {
    char separator;
    size_t width;
    struct mcv_header_form header;
    int *votes; /* for each column: below 0 if it holds text, and above if numbers */
    struct mcv_habits habits;
    struct mcv_text titles; /* the lines about the header that are no rows, each followed by a NUL */
};

/* Leaves `lines` at the header, or at the first row if there is none. */
int mcv_layout_find(struct mcv_layout *layout, struct mcv_lines *lines, const struct mcv_table_format *format,
                    struct mcv_error *err) MCV_MUST_USE;
void mcv_layout_release(struct mcv_layout *layout);
