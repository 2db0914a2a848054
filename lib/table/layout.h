/* Working out a table's separator, header and habits from its first lines. */
#pragma once
#include "base/text.h"
#include "table/lines.h"
#include "table/reader.h"
#include "table/value.h"

struct mcv_layout {
    char separator;
    size_t width;
    bool has_header;
    bool starts_with_text; /* the first column holds text, so a row might start with # */
    struct mcv_habits habits;
    struct mcv_text titles; /* the lines above the header, each between newlines; release with free() */
};

/* Leaves `lines` at the header, or at the first row if there is none. */
int mcv_layout_find(struct mcv_layout *layout, struct mcv_lines *lines, const struct mcv_table_format *format,
                    struct mcv_error *err) MCV_MUST_USE;
