/* One line of a list of classes, as typed or as a spreadsheet saves it. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "table/cells.h"

#define MCV_CLASS_FORM "VALUE NAME [#RRGGBB]"

/* A value in truth is a number up to 65535, or this plus a colour. */
enum { MCV_COLOUR_KEY = 1 << 24, MCV_NO_KEY = -1 };

/* A number or #RRGGBB as a key, or MCV_NO_KEY. */
int32_t mcv_key_parse(const char *text);

/* What earlier lines have shown. Starts zeroed. Release `cells.items` with free(). */
struct mcv_class_layout {
    bool past_titles;
    char separator; /* if a header has named the columns; else 0 */
    size_t columns[3];
    struct mcv_cells cells;
};

struct mcv_class_entry {
    int32_t value, colour; /* keys; the colour may be MCV_NO_KEY */
    const char *name;      /* within the line */
};

/* Changes the text. Returns 1, 0 for a line without a class, or -1 after writing only the cause. */
int mcv_class_line_read(struct mcv_class_layout *layout, char *text, struct mcv_class_entry *entry,
                        struct mcv_error *err) MCV_MUST_USE;
