/* Reading ahead, on threads, the lines that hold nothing but numbers and names in their plainest form. Most lines of
 * most large tables do. Any other line is left for the reader's full rules. */
#pragma once
#include "table/lines.h"

struct mcv_plain_form {
    size_t width;
    char separator, decimal_mark;
    const int *votes; /* below 0 for each column of text; NULL if there is none */
};

/* One thread's lines. Their places count from the `start` of the batch. */
struct mcv_plain_part {
    struct mcv_plain_line {
        uint32_t begin, end;
    } * lines;
    double *values; /* `width` for each line; NaN where missing, and for text */
    size_t count, line_capacity, value_capacity;
};

/* Starts zeroed. */
struct mcv_plain_rows {
    struct mcv_plain_form form;
    uint64_t start, end; /* the stretch of the file that has been read ahead */
    size_t part, part_count, row;
    struct mcv_plain_part parts[MCV_MAX_READERS];
};

/* Replaces the batch with the whole lines at hand, waiting for one if there is none. */
int mcv_plain_rows_read(struct mcv_plain_rows *rows, struct mcv_lines *lines, struct mcv_plain_form form,
                        struct mcv_error *err) MCV_MUST_USE;
void mcv_plain_rows_release(struct mcv_plain_rows *rows);

/* If the next line is plain, takes it and returns its numbers, which last until the next batch. Otherwise NULL. */
static inline const double *mcv_plain_rows_take(struct mcv_plain_rows *rows, struct mcv_lines *lines,
                                                struct mcv_line *line)
{
    uint64_t place = mcv_lines_place(lines) - rows->start;
    for (; rows->part < rows->part_count; rows->part++, rows->row = 0) {
        const struct mcv_plain_part *part = &rows->parts[rows->part];
        for (; rows->row < part->count; rows->row++) {
            struct mcv_plain_line next = part->lines[rows->row];
            if (next.begin > place)
                return NULL;
            if (next.begin < place) /* it was inside a quoted cell */
                continue;
            *line = mcv_lines_take(lines, next.end - next.begin, 1);
            return part->values + rows->row++ * rows->form.width;
        }
    }
    return NULL;
}
