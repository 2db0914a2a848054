#include "table/table.h"

#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "table/samples.h"

/* How many cells of a file are kept as written, in case their columns hold labels. */
enum { SPELLED_DATA = 1 << 20, SPELLED_SAMPLES = 1 << 14, LEAST_SPELLED_ROWS = 100 };

/* Files with the same columns. */
struct stack {
    size_t first_column, width, length;
    struct run { /* of rows on consecutive lines */
        size_t first_row;
        struct mcv_place place;
    } * runs;
    size_t run_count, run_capacity;
};

struct whole_table {
    struct mcv_table table;
    struct mcv_pool pool;
    struct mcv_names names;
    struct mcv_column_store *stores;
    struct stack *stacks;
    size_t stack_count, column_capacity, store_capacity, chain_capacity;
    bool of_samples, all;
    struct mcv_samples samples;
};

/* One file while it is read. */
struct source {
    struct mcv_reader *reader;
    const char *file;
    struct stack *stack;
    struct link {
        size_t column, position;
    } * links; /* the columns that are wanted */
    size_t link_count;
};

static struct stack *stack_of(const struct whole_table *whole, size_t column)
{
    struct stack *stack = whole->stacks;
    while (column >= stack->first_column + stack->width)
        stack++;
    return stack;
}

static struct stack *add_stack(struct whole_table *whole, const char *const *names, size_t width, struct mcv_error *err)
{
    struct mcv_table *table = &whole->table;
    if (MCV_RESERVE(table->columns, whole->column_capacity, table->column_count + width, err) ||
        MCV_RESERVE(whole->stores, whole->store_capacity, table->column_count + width, err))
        return NULL;
    size_t spelled =
        MCV_MAX((whole->of_samples ? SPELLED_SAMPLES : SPELLED_DATA) / MCV_MAX(width, 1), LEAST_SPELLED_ROWS);
    whole->stacks[whole->stack_count] = (struct stack){table->column_count, width};
    for (size_t i = 0; i < width; i++) {
        ssize_t column = mcv_names_add(&whole->names, names[i], &whole->pool, err);
        if (column < 0)
            return NULL;
        whole->stores[column] = (struct mcv_column_store){spelled, !whole->of_samples};
        table->columns[table->column_count++] = (struct mcv_column){whole->names.items[column]};
    }
    return &whole->stacks[whole->stack_count++];
}

/* The stack that the file joins or starts. */
static struct stack *find_stack(struct whole_table *whole, const struct source *source, struct mcv_error *err)
{
    size_t width;
    const char *const *names = mcv_reader_names(source->reader, &width);
    ssize_t shared = -1;
    for (size_t i = 0; i < width && shared < 0; i++)
        shared = mcv_names_find(&whole->names, names[i]);
    if (shared < 0)
        return add_stack(whole, names, width, err);
    struct stack *stack = stack_of(whole, shared);
    bool same = stack->width == width;
    for (size_t i = 0; i < width && same; i++)
        same = mcv_reader_find(source->reader, whole->names.items[stack->first_column + i]) >= 0;
    if (same)
        return stack;
    mcv_error_set(err, MCV_BAD_INPUT,
                  "%s: shares the column '%s' with an earlier file, but not all of them: files must have the same "
                  "columns, or none in common",
                  source->file, whole->names.items[shared]);
    return NULL;
}

static int link_columns(struct whole_table *whole, struct source *source, struct mcv_error *err)
{
    const struct stack *stack = source->stack;
    if (!(source->links = mcv_alloc(stack->width, sizeof *source->links, err)))
        return -1;
    for (size_t column = stack->first_column; column < stack->first_column + stack->width; column++) {
        const char *name = whole->names.items[column];
        ssize_t position = mcv_reader_find(source->reader, name);
        bool weights = whole->of_samples && position == whole->samples.weight_column;
        if (weights)
            whole->table.log_weights = &whole->table.columns[column];
        if (whole->all || weights || !mcv_samples_is_bookkeeping(name))
            source->links[source->link_count++] = (struct link){column, position};
    }
    return 0;
}

static int follow_chains(struct whole_table *whole, const struct source *source, struct mcv_error *err)
{
    struct mcv_table *table = &whole->table;
    struct stack *stack = source->stack;
    if (whole->samples.starts_chain) {
        if (MCV_RESERVE(table->chain_starts, whole->chain_capacity, table->chain_count + 1, err))
            return -1;
        table->chain_starts[table->chain_count++] = stack->length;
    }
    if (whole->samples.ends_warmup) {
        stack->length = table->chain_starts[table->chain_count - 1];
        while (stack->run_count && stack->runs[stack->run_count - 1].first_row >= stack->length)
            stack->run_count--;
        for (const struct link *link = source->links; link < source->links + source->link_count; link++)
            mcv_column_truncate(&table->columns[link->column], &whole->stores[link->column], stack->length);
    }
    if (stack->length < (size_t)MCV_MAX_SAMPLE_ROWS)
        return 0;
    return mcv_fail(err, MCV_BAD_INPUT, "%s: more than the limit of %g rows", source->file, MCV_MAX_SAMPLE_ROWS);
}

static int add_place(struct stack *stack, struct mcv_place place, struct mcv_error *err)
{
    const struct run *last = stack->run_count ? &stack->runs[stack->run_count - 1] : NULL;
    size_t row = stack->length++;
    if (last && last->place.file == place.file && last->place.line + (row - last->first_row) == place.line)
        return 0;
    if (MCV_RESERVE(stack->runs, stack->run_capacity, stack->run_count + 1, err))
        return -1;
    stack->runs[stack->run_count++] = (struct run){row, place};
    return 0;
}

static int add_row(struct whole_table *whole, const struct source *source, struct mcv_error *err)
{
    if ((whole->of_samples && follow_chains(whole, source, err)) ||
        add_place(source->stack, (struct mcv_place){source->file, mcv_reader_place(source->reader).line}, err))
        return -1;
    const double *numbers = mcv_reader_numbers(source->reader);
    for (const struct link *link = source->links; link < source->links + source->link_count; link++) {
        struct mcv_column *column = &whole->table.columns[link->column];
        struct mcv_column_store *store = &whole->stores[link->column];
        if (numbers && store->settled
                ? mcv_column_append(column, store, numbers[link->position], err)
                : mcv_column_add_cell(column, store, source->reader, link->position, &whole->pool, err))
            return -1;
    }
    return 0;
}

static int start_samples(struct whole_table *whole, const struct source *source, struct mcv_error *err)
{
    mcv_samples_resume(&whole->samples, source->reader);
    whole->table.chained |= whole->samples.chained;
    if (whole->stack_count > 1 && (whole->table.chained || whole->table.log_weights || whole->samples.weighted))
        return mcv_fail(err, MCV_BAD_INPUT,
                        "%s: samples with weights or chains cannot lie beside another file's columns", source->file);
    return 0;
}

static int add_file(struct whole_table *whole, struct source *source, struct mcv_error *err)
{
    if (!(source->stack = find_stack(whole, source, err)) || (whole->of_samples && start_samples(whole, source, err)) ||
        link_columns(whole, source, err))
        return -1;
    int got;
    while ((got = whole->of_samples ? mcv_samples_next(&whole->samples, source->reader, err)
                                    : mcv_reader_next(source->reader, err)) > 0)
        if (add_row(whole, source, err))
            return -1;
    whole->table.row_count = MCV_MAX(whole->table.row_count, source->stack->length);
    return got;
}

static int finish(struct whole_table *whole, const char *first_file, struct mcv_error *err)
{
    struct mcv_table *table = &whole->table;
    if (whole->of_samples && !table->row_count)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the table has no rows", first_file);
    if (whole->stack_count > 1)
        table->chain_count = MCV_MIN(table->chain_count, 1);
    for (size_t i = 0; i < table->column_count; i++) {
        struct mcv_column *column = &table->columns[i];
        bool filled = whole->of_samples && (whole->all || !mcv_samples_is_bookkeeping(column->name));
        while (filled && column->length < table->row_count)
            if (mcv_column_append(column, &whole->stores[i], NAN, err))
                return -1;
        if (mcv_column_finish(column, &whole->stores[i], &whole->pool, err))
            return -1;
    }
    return 0;
}

static struct mcv_table *read_files(struct mcv_job *job, const char *const *paths, size_t count,
                                    const struct mcv_table_format *format, struct whole_table settings,
                                    struct mcv_error *err)
{
    static const char *const standard_input[] = {"-"};
    if (!count)
        paths = standard_input, count = 1;
    struct whole_table *whole = mcv_alloc(1, sizeof *whole, err);
    if (!whole)
        return NULL;
    *whole = settings;
    bool failed = !(whole->stacks = mcv_pool_alloc(&whole->pool, count, sizeof *whole->stacks, err));
    for (size_t i = 0; i < count && !failed; i++) {
        struct source source = {mcv_reader_open(job, &paths[i], 1, format, err)};
        failed = !source.reader ||
                 !(source.file = mcv_pool_adopt(&whole->pool, mcv_strdup(mcv_input_name(paths[i]), err), err)) ||
                 add_file(whole, &source, err);
        mcv_reader_free(source.reader);
        free(source.links);
    }
    if (!failed && !finish(whole, mcv_input_name(*paths), err))
        return &whole->table;
    mcv_table_free(&whole->table);
    return NULL;
}

struct mcv_table *mcv_table_read(struct mcv_job *job, const char *const *paths, size_t count,
                                 const struct mcv_table_format *format, struct mcv_error *err)
{
    return read_files(job, paths, count, format, (struct whole_table){.all = true}, err);
}

struct mcv_table *mcv_table_read_samples(struct mcv_job *job, const char *const *paths, size_t count,
                                         const struct mcv_table_format *format, bool all, struct mcv_error *err)
{
    return read_files(job, paths, count, format, (struct whole_table){.of_samples = true, .all = all}, err);
}

void mcv_table_free(struct mcv_table *table)
{
    struct whole_table *whole = (struct whole_table *)table;
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        mcv_column_release(&table->columns[i], &whole->stores[i]);
    for (size_t i = 0; i < whole->stack_count; i++)
        free(whole->stacks[i].runs);
    free(table->columns);
    free(table->chain_starts);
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
    const struct stack *stack = stack_of((const struct whole_table *)table, column);
    const struct run *run = stack->runs;
    for (size_t count = stack->run_count; count > 1; count -= count / 2)
        run += run[count / 2].first_row <= row ? count / 2 : 0;
    return (struct mcv_place){run->place.file, run->place.line + (row - run->first_row)};
}
