#include "table/plain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "table/totals.h"

struct batch {
    struct mcv_plain_rows *rows;
    const char *cuts[MCV_MAX_READERS + 1];
};

/* Returns the cell's end, or NULL. */
static const char *scan_number(const char *cell, const char *limit, char decimal_mark, double *value)
{
    *value = NAN;
    if (cell[0] == 'N' && cell[1] == 'A')
        return cell + 2;
    const char *end = mcv_scan_double(cell, limit, value);
    if (end == cell || isnan(*value) || (decimal_mark != '.' && memchr(cell, '.', end - cell)))
        return NULL;
    if (decimal_mark != ',' || *end != ',')
        return end;
    char copy[MCV_NUMBER_SIZE];
    size_t length = MCV_MIN(sizeof copy, (size_t)(limit - cell));
    if ((size_t)(end - cell) >= length)
        return NULL;
    memcpy(copy, cell, length);
    copy[end - cell] = '.';
    return cell + (mcv_scan_double(copy, copy + length, value) - copy);
}

/* Not one that could make its line a comment or a total, or that hides behind a blank or a byte-order mark. */
static bool is_plain_label(const char *begin, const char *end)
{
    return end > begin && (unsigned char)*begin >= '0' && *begin != '`' && *begin != '\xef' && *begin != '\xc2' &&
           end[-1] != ' ' && end[-1] != '\xa0' && !mcv_total_word(begin, end);
}

/* Returns the cell's end, or NULL. */
static const char *scan_text(const char *cell, char separator, bool first)
{
    bool quoted = *cell == '"';
    const char *end = cell += quoted;
    while ((unsigned char)*end >= ' ' && *end != '"' && (quoted || *end != separator))
        end++;
    if (quoted != (*end == '"') || (end == cell && separator == MCV_SEPARATOR_BLANKS) ||
        (first && !is_plain_label(cell, end)))
        return NULL;
    return end + quoted;
}

/* Returns the line's newline, or NULL if it is not plain. */
static const char *scan_line(const char *c, const char *limit, struct mcv_plain_form form, double *values)
{
    bool blanks = form.separator == MCV_SEPARATOR_BLANKS;
    for (size_t k = 0;; k++, c++) {
        while (*c == ' ' || (blanks && *c == '\t'))
            c++;
        const char *end;
        if (form.votes && form.votes[k] < 0) {
            values[k] = NAN;
            end = scan_text(c, form.separator, !k);
        } else {
            end = scan_number(c, limit, form.decimal_mark, &values[k]);
        }
        if (!(c = end))
            return NULL;
        if (k + 1 == form.width)
            break;
        if (*c != form.separator && !(blanks && *c == '\t'))
            return NULL;
    }
    while (*c != '\n' && (*c == ' ' || *c == form.separator))
        c++;
    return *c == '\n' ? c : NULL;
}

static int scan_part(void *context, size_t index, int worker, struct mcv_error *err)
{
    (void)worker;
    const struct batch *batch = context;
    struct mcv_plain_part *part = &batch->rows->parts[index];
    const struct mcv_plain_form form = batch->rows->form;
    const char *start = batch->cuts[0], *limit = batch->cuts[index + 1];
    size_t count = 0, room = 0;
    for (const char *line = batch->cuts[index], *end; line < limit; line = end + 1) {
        if (count == room) {
            if (MCV_RESERVE(part->lines, part->line_capacity, count + 1, err) ||
                MCV_RESERVE(part->values, part->value_capacity, (count + 1) * form.width, err))
                return -1;
            room = MCV_MIN(part->line_capacity, part->value_capacity / form.width);
        }
        if ((end = scan_line(line, limit, form, part->values + count * form.width)))
            part->lines[count++] = (struct mcv_plain_line){line - start, end - start};
        else
            end = rawmemchr(line, '\n');
    }
    part->count = count;
    return 0;
}

int mcv_plain_rows_read(struct mcv_plain_rows *rows, struct mcv_lines *lines, struct mcv_plain_form form,
                        struct mcv_error *err)
{
    enum { WORTH_A_THREAD = 1 << 17 };
    ssize_t size = mcv_lines_hold(lines, err);
    if (size < 0)
        return -1;
    struct batch batch = {rows, {lines->buffer + lines->next}};
    int parts = MCV_MIN(mcv_lines_readers(lines), MCV_MAX(size / WORTH_A_THREAD, 1));
    for (int k = 1; k <= parts; k++)
        batch.cuts[k] = size ? (char *)rawmemchr(*batch.cuts + size * k / parts - 1, '\n') + 1 : *batch.cuts;
    rows->form = form;
    rows->start = mcv_lines_place(lines);
    rows->end = rows->start + size;
    rows->part = rows->row = 0;
    rows->part_count = parts;
    return mcv_parallel_for(parts, parts, scan_part, &batch, err);
}

void mcv_plain_rows_release(struct mcv_plain_rows *rows)
{
    for (size_t i = 0; i < MCV_MAX_READERS; i++) {
        free(rows->parts[i].lines);
        free(rows->parts[i].values);
    }
}
