#include "graph/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

/* Where the value is, or belongs, in the ascending list. */
static size_t find_place(const double *sorted, size_t count, double value)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sorted[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Lists the distinct numbers in order, and returns how many; or most + 1 if there are more. */
static size_t list_distinct(const double *values, size_t row_count, double *sorted, size_t most)
{
    size_t count = 0;
    for (size_t row = 0; row < row_count; row++) {
        if (isnan(values[row]) || (row && values[row] == values[row - 1]))
            continue;
        size_t place = find_place(sorted, count, values[row]);
        if (place < count && sorted[place] == values[row])
            continue;
        if (count == most)
            return most + 1;
        memmove(sorted + place + 1, sorted + place, (count++ - place) * sizeof *sorted);
        sorted[place] = values[row];
    }
    return count;
}

size_t mcv_field_variety(const struct mcv_sheet *sheet, struct mcv_field *field)
{
    double sorted[MCV_FEW_VALUES];
    if (!field->variety)
        field->variety = list_distinct(field->values, sheet->row_count, sorted, MCV_FEW_VALUES);
    return field->variety;
}

const char *mcv_field_spell(const struct mcv_field *field, double value, int digits, struct mcv_pool *pool,
                            struct mcv_error *err)
{
    if (isnan(value))
        return "NA";
    if (field->type == MCV_FIELD_TEXT)
        return field->levels.items[(size_t)value];
    struct mcv_text text = {0};
    struct tm date;
    char spelled[64];
    if (field->type != MCV_FIELD_NUMBERS && fabs(value) < 1e12 && gmtime_r(&(time_t){(time_t)value}, &date)) {
        strftime(spelled, sizeof spelled,
                 field->type == MCV_FIELD_TIMES ? "%T"
                 : fmod(value, 86400)           ? "%F %T"
                                                : "%F",
                 &date);
        mcv_text_string(&text, spelled);
    } else if ((value == rint(value) || (digits && fabs(value) >= pow(10, digits - 1))) && fabs(value) < 1e15) {
        mcv_text_printf(&text, "%.0f", value + 0.0);
    } else {
        mcv_text_number(&text, value, digits);
    }
    if (!text.failed)
        return mcv_pool_adopt(pool, text.data, err);
    free(text.data);
    mcv_fail_memory(err);
    return NULL;
}

const struct mcv_groups *mcv_groups_of(struct mcv_sheet *sheet, struct mcv_field *field, struct mcv_error *err)
{
    if (field->groups)
        return field->groups;
    struct mcv_pool *pool = &sheet->pool;
    size_t most = MCV_MIN(sheet->row_count, (size_t)MCV_MAX_GROUPS);
    struct mcv_groups *groups = mcv_pool_alloc(pool, 1, sizeof *groups, err);
    if (!groups || !(groups->values = mcv_pool_alloc(pool, most + 1, sizeof *groups->values, err)))
        return NULL;
    size_t known = groups->count = list_distinct(field->values, sheet->row_count, groups->values, most);
    if (known > most) {
        mcv_error_set(err, MCV_BAD_INPUT, "%s: column %s has more than the limit of %d distinct values", sheet->source,
                      field->name, MCV_MAX_GROUPS);
        return NULL;
    }
    if (!(groups->codes = mcv_pool_alloc(pool, sheet->row_count, sizeof *groups->codes, err)) ||
        !(groups->names = mcv_pool_alloc(pool, known + 1, sizeof *groups->names, err)))
        return NULL;
    groups->values[known] = NAN;
    for (size_t row = 0; row < sheet->row_count; row++) {
        double value = field->values[row];
        groups->codes[row] = isnan(value) ? known : find_place(groups->values, known, value);
        groups->count = MCV_MAX(groups->count, groups->codes[row] + (size_t)1);
    }
    for (size_t i = 0; i < groups->count; i++)
        if (!(groups->names[i] = mcv_field_spell(field, groups->values[i], 12, pool, err)))
            return NULL;
    return field->groups = groups;
}

struct mcv_rows *mcv_rows_split(struct mcv_rows rows, const struct mcv_groups *groups, struct mcv_pool *pool,
                                struct mcv_error *err)
{
    struct mcv_rows *parts = mcv_pool_alloc(pool, groups->count, sizeof *parts, err);
    if (!parts)
        return NULL;
    bool runs = true; /* each group's rows lie together */
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = mcv_row_at(rows, i);
        struct mcv_rows *part = &parts[groups->codes[row]];
        if (!part->count)
            part->first = row;
        runs &= row == part->first + part->count++;
    }
    if (runs)
        return parts;
    uint32_t *index = mcv_pool_alloc(pool, rows.count, sizeof *index, err);
    if (!index)
        return NULL;
    for (size_t group = 0, start = 0; group < groups->count; group++) {
        size_t count = parts[group].count;
        parts[group] = (struct mcv_rows){index + start, start};
        start += count;
    }
    for (size_t i = 0; i < rows.count; i++) {
        struct mcv_rows *part = &parts[groups->codes[mcv_row_at(rows, i)]];
        index[part->first + part->count++] = mcv_row_at(rows, i);
    }
    return parts;
}

const double *mcv_rows_gather(struct mcv_rows rows, const double *values, struct mcv_pool *pool, struct mcv_error *err)
{
    if (!rows.index)
        return values + rows.first;
    double *gathered = mcv_pool_alloc(pool, rows.count, sizeof *gathered, err);
    for (size_t i = 0; gathered && i < rows.count; i++)
        gathered[i] = values[rows.index[i]];
    return gathered;
}

static int compare_rows(const void *a, const void *b, void *context)
{
    const double *keys = context;
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    if (keys[first] != keys[second])
        return keys[first] < keys[second] ? -1 : 1;
    return (first > second) - (first < second);
}

int mcv_rows_sort(struct mcv_rows *rows, const double *keys, struct mcv_pool *pool, struct mcv_error *err)
{
    size_t sorted = 1, count = 0;
    while (sorted < rows->count && keys[mcv_row_at(*rows, sorted - 1)] <= keys[mcv_row_at(*rows, sorted)])
        sorted++;
    if (sorted >= rows->count)
        return 0;
    uint32_t *index = mcv_pool_alloc(pool, rows->count, sizeof *index, err);
    if (!index)
        return -1;
    for (size_t i = 0; i < rows->count; i++)
        if (!isnan(keys[mcv_row_at(*rows, i)]))
            index[count++] = mcv_row_at(*rows, i);
    qsort_r(index, count, sizeof *index, compare_rows, (void *)keys);
    *rows = (struct mcv_rows){index, 0, count};
    return 0;
}
