#include "table/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "table/names.h"

/* Files with the same columns. */
struct stack {
    size_t first_column, width;
    struct mcv_place *places;
    size_t length, capacity;
};

/* What a column needs beside its public part. */
struct store {
    size_t stack, capacity;
    struct mcv_names levels;
    /* Until the first text: each number as written, and a NUL, since it may become a level. */
    struct mcv_text spellings;
    bool like_labels;
};

struct whole_table {
    struct mcv_table table;
    struct mcv_pool pool;
    struct mcv_names names;
    struct store *stores;
    struct stack *stacks;
    size_t stack_count, column_capacity, store_capacity;
};

static int add_stack(struct whole_table *whole, const char *const *names, size_t width, struct mcv_error *err)
{
    struct mcv_table *table = &whole->table;
    if (MCV_RESERVE(table->columns, whole->column_capacity, table->column_count + width, err) ||
        MCV_RESERVE(whole->stores, whole->store_capacity, table->column_count + width, err))
        return -1;
    whole->stacks[whole->stack_count] = (struct stack){table->column_count, width};
    for (size_t i = 0; i < width; i++) {
        ssize_t column = mcv_names_add(&whole->names, names[i], &whole->pool, err);
        if (column < 0)
            return -1;
        whole->stores[column] = (struct store){whole->stack_count};
        table->columns[table->column_count++] = (struct mcv_column){whole->names.items[column]};
    }
    whole->stack_count++;
    return 0;
}

/* The stack that a file with these columns joins or starts. */
static struct stack *find_stack(struct whole_table *whole, const struct mcv_reader *reader, const char *file,
                                struct mcv_error *err)
{
    size_t width;
    const char *const *names = mcv_reader_names(reader, &width);
    ssize_t shared = -1;
    for (size_t i = 0; i < width && shared < 0; i++)
        shared = mcv_names_find(&whole->names, names[i]);
    if (shared < 0)
        return add_stack(whole, names, width, err) ? NULL : &whole->stacks[whole->stack_count - 1];
    struct stack *stack = &whole->stacks[whole->stores[shared].stack];
    bool same = stack->width == width;
    for (size_t i = 0; i < width && same; i++)
        same = mcv_reader_find(reader, whole->names.items[stack->first_column + i]) >= 0;
    if (same)
        return stack;
    mcv_error_set(err, MCV_BAD_INPUT,
                  "%s: shares the column '%s' with an earlier file, but not all of them: files must have the same "
                  "columns, or none in common",
                  file, whole->names.items[shared]);
    return NULL;
}

static int set_level(struct whole_table *whole, size_t index, size_t row, const char *text, struct mcv_error *err)
{
    struct mcv_column *column = &whole->table.columns[index];
    struct mcv_names *levels = &whole->stores[index].levels;
    ssize_t level = mcv_names_add(levels, text, &whole->pool, err);
    column->values[row] = (double)level + 1;
    column->levels = levels->items;
    column->level_count = levels->count;
    return level < 0 ? -1 : 0;
}

static int turn_to_text(struct whole_table *whole, size_t index, enum mcv_value_kind kind, struct mcv_error *err)
{
    struct mcv_column *column = &whole->table.columns[index];
    const char *spelling = whole->stores[index].spellings.data;
    column->first_text = column->length;
    column->objection = mcv_value_objection(kind);
    for (size_t row = 0; row < column->length; row++) {
        if (isnan(column->values[row]))
            continue;
        if (set_level(whole, index, row, spelling, err))
            return -1;
        spelling += strlen(spelling) + 1;
    }
    return 0;
}

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while ((unsigned)(text[count] - '0') < 10)
        count++;
    return count;
}

/* Whether the number would lose something if it were written as a number. */
static bool is_like_label(const char *text)
{
    size_t lead = count_digits(text += *text == '-');
    if (!text[lead])
        return lead > 15 || (lead > 1 && *text == '0');
    if (text[lead] == '.' && !text[lead + 1 + count_digits(text + lead + 1)])
        return false;
    return text[strspn(text, "0123456789+-eE.,' inf\u2212\u00a0\u202f")] || (lead && text[lead] == '-') ||
           (lead < 3 && text[lead] == '.' && strchr(text + lead + 1, '.'));
}

static int add_cell(struct whole_table *whole, size_t index, struct mcv_reader *reader, size_t position,
                    struct mcv_error *err)
{
    struct mcv_column *column = &whole->table.columns[index];
    struct store *store = &whole->stores[index];
    if (column->length == store->capacity && MCV_RESERVE(column->values, store->capacity, column->length + 1, err))
        return -1;
    const char *text = mcv_reader_text(reader, position);
    column->values[column->length] = NAN;
    if (text && !column->objection) {
        enum mcv_value_kind kind = mcv_reader_value(reader, position, &column->values[column->length]);
        if (kind == MCV_VALUE_NUMBER)
            mcv_text_append(&store->spellings, text, strlen(text) + 1);
        else if (turn_to_text(whole, index, kind, err))
            return -1;
        store->like_labels = store->like_labels || is_like_label(text);
        if (store->spellings.failed)
            return mcv_fail_memory(err);
    }
    if (text && column->objection && set_level(whole, index, column->length, text, err))
        return -1;
    column->length++;
    return 0;
}

static int add_rows(struct whole_table *whole, struct mcv_reader *reader, const char *path, struct mcv_error *err)
{
    const char *file = mcv_pool_adopt(&whole->pool, mcv_strdup(mcv_input_name(path), err), err);
    struct stack *stack = file ? find_stack(whole, reader, file, err) : NULL;
    size_t *positions = stack ? mcv_pool_alloc(&whole->pool, stack->width, sizeof *positions, err) : NULL;
    if (!positions)
        return -1;
    for (size_t i = 0; i < stack->width; i++)
        positions[i] = mcv_reader_find(reader, whole->names.items[stack->first_column + i]);
    int got;
    while ((got = mcv_reader_next(reader, err)) > 0) {
        if (MCV_RESERVE(stack->places, stack->capacity, stack->length + 1, err))
            return -1;
        stack->places[stack->length++] = (struct mcv_place){file, mcv_reader_place(reader).line};
        for (size_t i = 0; i < stack->width; i++)
            if (add_cell(whole, stack->first_column + i, reader, positions[i], err))
                return -1;
    }
    return got;
}

static int index_spellings(struct whole_table *whole, struct mcv_column *column, const char *spelling,
                           struct mcv_error *err)
{
    if (!(column->spellings = mcv_pool_alloc(&whole->pool, column->length, sizeof *column->spellings, err)))
        return -1;
    for (size_t row = 0; row < column->length; row++) {
        if (!isnan(column->values[row])) {
            column->spellings[row] = spelling;
            spelling += strlen(spelling) + 1;
        }
    }
    return 0;
}

/* Drops what only reading needed, and leaves a spare vector after the values, as mcv_alloc does. */
static int finish_columns(struct whole_table *whole, struct mcv_error *err)
{
    enum { SPARE = MCV_ALIGNMENT / sizeof(double) };
    for (size_t i = 0; i < whole->table.column_count; i++) {
        struct mcv_column *column = &whole->table.columns[i];
        struct mcv_text *spellings = &whole->stores[i].spellings;
        if (!whole->stores[i].like_labels || column->objection) {
            free(spellings->data);
            *spellings = (struct mcv_text){0};
        } else if (index_spellings(whole, column, spellings->data, err)) {
            return -1;
        }
        if (MCV_RESERVE(column->values, whole->stores[i].capacity, column->length + SPARE, err))
            return -1;
        memset(column->values + column->length, 0, MCV_ALIGNMENT);
    }
    return 0;
}

struct mcv_table *mcv_table_read(struct mcv_job *job, const char *const *paths, size_t count,
                                 const struct mcv_table_format *format, struct mcv_error *err)
{
    static const char *const standard_input[] = {"-"};
    if (!count)
        paths = standard_input, count = 1;
    struct whole_table *whole = mcv_alloc(1, sizeof *whole, err);
    if (!whole)
        return NULL;
    whole->stacks = mcv_pool_alloc(&whole->pool, count, sizeof *whole->stacks, err);
    bool failed = !whole->stacks;
    for (size_t i = 0; i < count && !failed; i++) {
        struct mcv_reader *reader = mcv_reader_open(job, &paths[i], 1, format, err);
        failed = !reader || add_rows(whole, reader, paths[i], err);
        mcv_reader_free(reader);
    }
    if (!failed && !finish_columns(whole, err))
        return &whole->table;
    mcv_table_free(&whole->table);
    return NULL;
}

void mcv_table_free(struct mcv_table *table)
{
    struct whole_table *whole = (struct whole_table *)table;
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].values);
        free(whole->stores[i].spellings.data);
        mcv_names_release(&whole->stores[i].levels);
    }
    for (size_t i = 0; whole->stacks && i < whole->stack_count; i++)
        free(whole->stacks[i].places);
    free(table->columns);
    free(whole->stores);
    mcv_names_release(&whole->names);
    mcv_pool_release(&whole->pool);
    free(whole);
}

ssize_t mcv_table_find(const struct mcv_table *table, const char *name)
{
    return mcv_names_find(&((const struct whole_table *)table)->names, name);
}

struct mcv_place mcv_table_place(const struct mcv_table *table, size_t column, size_t row)
{
    const struct whole_table *whole = (const struct whole_table *)table;
    return whole->stacks[whole->stores[column].stack].places[row];
}
