#include "graph/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static struct mcv_field *add_field(struct mcv_sheet *sheet, const char *name, struct mcv_error *err)
{
    struct mcv_field *field = mcv_pool_alloc(&sheet->pool, 1, sizeof *field, err);
    if (!field || MCV_RESERVE(sheet->fields, sheet->field_capacity, sheet->field_count + 1, err))
        return NULL;
    field->name = name;
    return sheet->fields[sheet->field_count++] = field;
}

static int take_column(struct mcv_sheet *sheet, struct mcv_column *column, struct mcv_error *err)
{
    struct mcv_field *field = add_field(sheet, column->name, err);
    if (!field)
        return -1;
    field->type = column->levels  ? MCV_FIELD_TEXT
                  : column->dated ? MCV_FIELD_DATES
                  : column->timed ? MCV_FIELD_TIMES
                                  : MCV_FIELD_NUMBERS;
    field->values = column->values;
    column->values = NULL;
    field->levels.items = column->levels;
    field->levels.count = column->level_count;
    field->objection = column->mostly_text ? NULL : column->objection;
    for (size_t row = 0; row < sheet->row_count; row++)
        field->missing += isnan(field->values[row]) != 0;
    for (size_t row = 0; column->levels && row < sheet->row_count; row++)
        field->values[row]--;
    return 0;
}

static int derive_files(struct mcv_sheet *sheet, size_t count, struct mcv_error *err)
{
    struct mcv_field *field = mcv_sheet_derive(sheet, ".file", err);
    if (!field || !(field->levels.items = mcv_pool_alloc(&sheet->pool, count, sizeof *field->levels.items, err)))
        return -1;
    field->type = MCV_FIELD_TEXT;
    for (size_t row = 0; row < sheet->row_count; row++) {
        const char *file = mcv_table_place(sheet->table, 0, row).file;
        if (!row || file != field->levels.items[field->levels.count - 1])
            field->levels.items[field->levels.count++] = file;
        field->values[row] = (double)field->levels.count - 1;
    }
    return 0;
}

static int derive_weights(struct mcv_sheet *sheet, const double *logs, struct mcv_error *err)
{
    struct mcv_field *field = mcv_sheet_derive(sheet, "weight", err);
    if (!field)
        return -1;
    double largest = -INFINITY;
    for (size_t row = 0; row < sheet->row_count; row++)
        largest = MCV_MAX(largest, logs[row]);
    if (isinf(largest))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: every row has a weight of zero", sheet->source);
    for (size_t row = 0; row < sheet->row_count; row++)
        field->values[row] = logs[row] - largest > -700 ? exp(logs[row] - largest) : 0;
    sheet->weights = field->values;
    return 0;
}

static int derive_chains(struct mcv_sheet *sheet, struct mcv_error *err)
{
    const struct mcv_table *table = sheet->table;
    if (!(sheet->chains = mcv_sheet_derive(sheet, "chain", err)))
        return -1;
    for (size_t row = 0, chain = 0; row < sheet->row_count; row++) {
        chain += chain < table->chain_count && table->chain_starts[chain] == row;
        sheet->chains->values[row] = (double)chain;
    }
    return 0;
}

int mcv_sheet_read(struct mcv_sheet *sheet, struct mcv_job *job, const char *const *paths, size_t count,
                   const struct mcv_table_format *format, struct mcv_error *err)
{
    struct mcv_table *table = sheet->table = mcv_table_read_samples(job, paths, count, format, true, err);
    if (!table)
        return -1;
    sheet->source = mcv_input_name(count ? *paths : NULL);
    sheet->row_count = table->row_count;
    const double *log_weights = table->log_weights ? table->log_weights->values : NULL;
    if (count > 1 && derive_files(sheet, count, err))
        return -1;
    for (size_t i = 0; i < table->column_count; i++)
        if (take_column(sheet, &table->columns[i], err))
            return -1;
    return (log_weights && derive_weights(sheet, log_weights, err)) || (table->chained && derive_chains(sheet, err))
               ? -1
               : 0;
}

void mcv_sheet_release(struct mcv_sheet *sheet)
{
    for (size_t i = 0; i < sheet->field_count; i++)
        free(sheet->fields[i]->values);
    mcv_table_free(sheet->table);
    free(sheet->fields);
    mcv_pool_release(&sheet->pool);
    *sheet = (struct mcv_sheet){0};
}

struct mcv_field *mcv_sheet_find(const struct mcv_sheet *sheet, const char *name)
{
    for (size_t i = 0; i < sheet->field_count; i++)
        if (!strcmp(sheet->fields[i]->name, name) && (!sheet->fields[i]->derived || *name == '.'))
            return sheet->fields[i];
    return NULL;
}

struct mcv_field *mcv_sheet_derive(struct mcv_sheet *sheet, const char *name, struct mcv_error *err)
{
    struct mcv_field *field = add_field(sheet, name, err);
    if (!field || !(field->values = mcv_alloc_raw(sheet->row_count, sizeof *field->values, err)))
        return NULL;
    field->derived = true;
    return field;
}

struct mcv_field *mcv_sheet_row_numbers(struct mcv_sheet *sheet, struct mcv_error *err)
{
    struct mcv_field *field = mcv_sheet_find(sheet, ".row");
    if (!field && (field = mcv_sheet_derive(sheet, ".row", err)))
        for (size_t row = 0; row < sheet->row_count; row++)
            field->values[row] = (double)row + 1;
    return field;
}
