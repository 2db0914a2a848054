#include "graph/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "table/samples.h"

/* A column that starts with more numbers than its share of these cannot turn out to be one of names. */
enum { ALL_SPELLINGS = 50000, LEAST_SPELLINGS = 64 };

/* A field while it is read. */
struct column {
    struct mcv_field *field;
    size_t length, capacity, numbers, texts, most_spellings;
    struct mcv_text spellings; /* of the first numbers, each followed by a NUL, in case they become levels */
    size_t stack;              /* the first of the columns that share its files */
    bool doubtful;
};

struct reading {
    struct mcv_sheet *sheet;
    struct mcv_names names;
    struct column *columns, weights, chains, files;
    size_t column_capacity, chain_count;
    bool side_by_side;
};

static struct mcv_field *add_field(struct mcv_sheet *sheet, const char *name, struct mcv_error *err)
{
    struct mcv_field *field = mcv_pool_alloc(&sheet->pool, 1, sizeof *field, err);
    if (!field || MCV_RESERVE(sheet->fields, sheet->field_capacity, sheet->field_count + 1, err))
        return NULL;
    field->name = name;
    return sheet->fields[sheet->field_count++] = field;
}

static inline int append(struct column *column, double value, struct mcv_error *err)
{
    if (column->length == column->capacity &&
        MCV_RESERVE(column->field->values, column->capacity, column->length + 1, err))
        return -1;
    column->field->values[column->length++] = value;
    return 0;
}

static int append_level(struct mcv_sheet *sheet, struct column *column, const char *text, struct mcv_error *err)
{
    ssize_t level = mcv_names_add(&column->field->levels, text, &sheet->pool, err);
    return level < 0 ? -1 : append(column, (double)level, err);
}

static int turn_to_text(struct mcv_sheet *sheet, struct column *column, struct mcv_error *err)
{
    const char *spelling = column->spellings.data;
    size_t length = column->length;
    column->field->type = MCV_FIELD_TEXT;
    for (column->length = 0; column->length < length;) {
        if (isnan(column->field->values[column->length])) {
            column->length++;
            continue;
        }
        if (append_level(sheet, column, spelling, err))
            return -1;
        spelling += strlen(spelling) + 1;
    }
    return 0;
}

static enum mcv_field_type type_of_number(const char *text)
{
    struct mcv_habits habits = {0};
    const char *end = text + strlen(text);
    double value;
    if (mcv_number_read(text, end, &habits, &value) != MCV_VALUE_TEXT ||
        mcv_date_read(text, end, &habits, &value) == MCV_VALUE_TEXT)
        return MCV_FIELD_NUMBERS;
    return text[strspn(text, "0123456789")] == ':' ? MCV_FIELD_TIMES : MCV_FIELD_DATES;
}

static int add_early_number(struct column *column, const char *text, double value, struct mcv_error *err)
{
    if (column->numbers == 1)
        column->field->type = type_of_number(text);
    mcv_text_append(&column->spellings, text, strlen(text) + 1);
    return column->spellings.failed ? mcv_fail_memory(err) : append(column, value, err);
}

static int add_text(struct mcv_sheet *sheet, struct column *column, struct mcv_reader *reader, size_t position,
                    struct mcv_error *err)
{
    struct mcv_field *field = column->field;
    struct mcv_error objection;
    double value;
    if (!column->texts++ && mcv_reader_number(reader, position, &value, &objection)) {
        column->doubtful = mcv_reader_value(reader, position, &value) > MCV_VALUE_TEXT;
        if (!(field->objection = mcv_pool_adopt(&sheet->pool, mcv_strdup(objection.message, err), err)) ||
            (column->numbers <= column->most_spellings && turn_to_text(sheet, column, err)))
            return -1;
    }
    return field->type == MCV_FIELD_TEXT ? append_level(sheet, column, mcv_reader_text(reader, position), err)
                                         : append(column, NAN, err);
}

static int add_cell(struct mcv_sheet *sheet, struct column *column, struct mcv_reader *reader, size_t position,
                    struct mcv_error *err)
{
    /* Trying a cell as a date is slow, and is not needed once a column is plainly one of names. */
    if (column->texts > column->most_spellings && !column->numbers) {
        const char *text = mcv_reader_text(reader, position);
        return text ? append_level(sheet, column, text, err) : append(column, NAN, err);
    }
    double value;
    enum mcv_value_kind kind = mcv_reader_value(reader, position, &value);
    if (kind == MCV_VALUE_MISSING)
        return append(column, NAN, err);
    if (kind != MCV_VALUE_NUMBER)
        return add_text(sheet, column, reader, position, err);
    column->numbers++;
    if (column->field->type == MCV_FIELD_TEXT)
        return append_level(sheet, column, mcv_reader_text(reader, position), err);
    return column->numbers <= column->most_spellings
               ? add_early_number(column, mcv_reader_text(reader, position), value, err)
               : append(column, value, err);
}

static int add_cells(struct mcv_sheet *sheet, struct column **columns, size_t width, struct mcv_reader *reader,
                     struct mcv_error *err)
{
    const double *numbers = mcv_reader_numbers(reader);
    for (size_t i = 0; i < width; i++) {
        struct column *column = columns[i];
        bool quick = numbers && column->numbers > column->most_spellings && column->field->type != MCV_FIELD_TEXT;
        if (quick ? append(column, numbers[i], err) : add_cell(sheet, column, reader, i, err))
            return -1;
    }
    return 0;
}

static int add_columns(struct reading *reading, const char *const *names, size_t width, struct mcv_error *err)
{
    size_t first = reading->names.count;
    reading->side_by_side = first > 0;
    if (MCV_RESERVE(reading->columns, reading->column_capacity, first + width, err))
        return -1;
    for (size_t i = 0; i < width; i++) {
        struct column *column = &reading->columns[first + i];
        *column = (struct column){.most_spellings = MCV_MAX(ALL_SPELLINGS / width, LEAST_SPELLINGS), .stack = first};
        if (mcv_names_add(&reading->names, names[i], &reading->sheet->pool, err) < 0 ||
            !(column->field = add_field(reading->sheet, reading->names.items[first + i], err)))
            return -1;
    }
    return 0;
}

/* For each of the file's columns, the one that it continues or starts. */
static struct column **match_columns(struct reading *reading, const struct mcv_reader *reader, const char *file,
                                     struct mcv_error *err)
{
    size_t width, shared = 0, fellows = 0;
    const char *const *names = mcv_reader_names(reader, &width);
    for (size_t i = 0; i < width; i++)
        shared += mcv_names_find(&reading->names, names[i]) >= 0;
    struct column **matches = mcv_pool_alloc(&reading->sheet->pool, width, sizeof *matches, err);
    if (!matches || (!shared && add_columns(reading, names, width, err)))
        return NULL;
    bool same = !shared || shared == width;
    for (size_t i = 0; same && i < width; i++) {
        matches[i] = &reading->columns[mcv_names_find(&reading->names, names[i])];
        same = matches[i]->stack == matches[0]->stack;
    }
    for (size_t i = 0; same && i < reading->names.count; i++)
        fellows += reading->columns[i].stack == matches[0]->stack;
    if (fellows == width)
        return matches;
    mcv_error_set(err, MCV_BAD_INPUT,
                  "%s: shares some columns with an earlier file: files must have the same columns, or none in common",
                  file);
    return NULL;
}

static int start_derived(struct mcv_sheet *sheet, struct column *column, const char *name, struct mcv_error *err)
{
    if (!column->field && !(column->field = add_field(sheet, name, err)))
        return -1;
    column->field->derived = true;
    return 0;
}

/* Takes back the rows from `first` on. */
static void drop_warmup(struct reading *reading, struct column **matches, size_t width, size_t first)
{
    for (size_t i = 0; i < width; i++) {
        matches[i]->length = first;
        matches[i]->most_spellings = 0, matches[i]->numbers++; /* the spellings are stale */
    }
    reading->weights.length = MCV_MIN(reading->weights.length, first);
    reading->chains.length = first;
}

static int add_rows(struct reading *reading, struct mcv_reader *reader, const char *file, struct mcv_error *err)
{
    struct mcv_sheet *sheet = reading->sheet;
    struct mcv_samples samples;
    size_t width, chain_start = 0;
    mcv_reader_names(reader, &width);
    mcv_samples_start(&samples, reader);
    struct column **matches = match_columns(reading, reader, file, err);
    if (!matches || (samples.weighted && start_derived(sheet, &reading->weights, "weight", err)) ||
        (samples.chained && start_derived(sheet, &reading->chains, "chain", err)))
        return -1;
    int got;
    while ((got = mcv_samples_next(&samples, reader, err)) > 0) {
        if (samples.starts_chain)
            reading->chain_count += samples.chained, chain_start = matches[0]->length;
        if (samples.ends_warmup)
            drop_warmup(reading, matches, width, chain_start);
        if (matches[0]->length >= MCV_MAX_SHEET_ROWS)
            return mcv_fail(err, MCV_BAD_INPUT, "%s: more than the limit of %g rows", file, MCV_MAX_SHEET_ROWS);
        if (add_cells(sheet, matches, width, reader, err))
            return -1;
        if ((samples.weighted && append(&reading->weights, samples.log_weight, err)) ||
            (samples.chained && append(&reading->chains, (double)reading->chain_count, err)))
            return -1;
    }
    while (!got && reading->files.field && reading->files.length < matches[0]->length)
        got = append_level(sheet, &reading->files, file, err);
    sheet->row_count = MCV_MAX(sheet->row_count, matches[0]->length);
    return got;
}

static int finish_column(struct mcv_sheet *sheet, struct column *column, struct mcv_error *err)
{
    struct mcv_field *field = column->field;
    if (!field)
        return 0;
    if (column->texts > column->numbers && !column->doubtful && field->type == MCV_FIELD_TEXT)
        field->objection = NULL;
    for (size_t row = 0; row < column->length; row++)
        field->missing += isnan(field->values[row]);
    while (column->length < sheet->row_count)
        if (append(column, NAN, err))
            return -1;
    return 0;
}

static int finish_weights(struct mcv_sheet *sheet, double *weights, struct mcv_error *err)
{
    double largest = -INFINITY;
    for (size_t row = 0; row < sheet->row_count; row++)
        largest = MCV_MAX(largest, weights[row]);
    if (isinf(largest))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: every row has a weight of zero", sheet->source);
    for (size_t row = 0; row < sheet->row_count; row++)
        weights[row] = weights[row] - largest > -700 ? exp(weights[row] - largest) : 0;
    sheet->weights = weights;
    return 0;
}

static int finish(struct reading *reading, struct mcv_error *err)
{
    struct mcv_sheet *sheet = reading->sheet;
    if (!sheet->row_count)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the table has no rows", sheet->source);
    if (reading->side_by_side && (reading->weights.field || reading->chains.field))
        return mcv_fail(err, MCV_BAD_INPUT, "samples with weights or chains cannot lie beside another file's columns");
    for (size_t i = 0; i < reading->names.count; i++)
        if (finish_column(sheet, &reading->columns[i], err))
            return -1;
    sheet->chains = reading->chains.field;
    if (finish_column(sheet, &reading->files, err))
        return -1;
    return reading->weights.field ? finish_weights(sheet, reading->weights.field->values, err) : 0;
}

int mcv_sheet_read(struct mcv_sheet *sheet, struct mcv_job *job, const char *const *paths, size_t count,
                   const struct mcv_table_format *format, struct mcv_error *err)
{
    static const char *const standard_input[] = {"-"};
    if (!count)
        paths = standard_input, count = 1;
    struct reading reading = {sheet};
    sheet->source = mcv_input_name(paths[0]);
    int result = count > 1 ? start_derived(sheet, &reading.files, ".file", err) : 0;
    if (reading.files.field)
        reading.files.field->type = MCV_FIELD_TEXT;
    for (size_t i = 0; i < count && !result; i++) {
        struct mcv_reader *reader = mcv_reader_open(job, &paths[i], 1, format, err);
        result = reader ? add_rows(&reading, reader, mcv_input_name(paths[i]), err) : -1;
        mcv_reader_free(reader);
    }
    if (!result)
        result = finish(&reading, err);
    for (size_t i = 0; i < reading.names.count; i++)
        free(reading.columns[i].spellings.data);
    free(reading.columns);
    mcv_names_release(&reading.names);
    return result;
}

void mcv_sheet_release(struct mcv_sheet *sheet)
{
    for (size_t i = 0; i < sheet->field_count; i++) {
        free(sheet->fields[i]->values);
        mcv_names_release(&sheet->fields[i]->levels);
    }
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
