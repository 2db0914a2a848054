#include "sample/draws.h"

#include <stdlib.h>

#include "table/samples.h"

struct gathered_column {
    double *values;
    size_t capacity;
    bool wanted, has_number;
    char *complaint; /* about text that came before any number, in case a number follows */
};

struct gathering {
    struct mcv_reader *reader;
    struct mcv_samples samples;
    struct gathered_column *columns, weights;
    size_t width, chain_capacity;
};

static int store(struct gathered_column *column, size_t row, double value, struct mcv_error *err)
{
    if (row == column->capacity && MCV_RESERVE(column->values, column->capacity, row + 1, err))
        return -1;
    column->values[row] = value;
    return 0;
}

/* A column may be all text or all numbers. */
static int gather_cell(struct gathering *gathering, size_t index, size_t row, struct mcv_error *err)
{
    struct gathered_column *column = &gathering->columns[index];
    double value;
    enum mcv_value_kind kind = mcv_reader_value(gathering->reader, index, &value);
    if (kind > MCV_VALUE_TEXT || (kind == MCV_VALUE_TEXT && column->has_number))
        return mcv_reader_number(gathering->reader, index, &value, err);
    if (kind == MCV_VALUE_NUMBER && column->complaint)
        return mcv_fail(err, MCV_BAD_INPUT, "%s", column->complaint);
    struct mcv_error objection;
    if (kind == MCV_VALUE_TEXT && !column->complaint &&
        mcv_reader_number(gathering->reader, index, &value, &objection) &&
        !(column->complaint = mcv_strdup(objection.message, err)))
        return -1;
    column->has_number |= kind == MCV_VALUE_NUMBER;
    return store(column, row, value, err);
}

static int gather_row(struct gathering *gathering, struct mcv_draws *draws, struct mcv_error *err)
{
    const struct mcv_samples *samples = &gathering->samples;
    if (samples->starts_chain) {
        if (MCV_RESERVE(draws->chains, gathering->chain_capacity, draws->chain_count + 1, err))
            return -1;
        draws->chains[draws->chain_count++] = (struct mcv_span){draws->count};
    }
    struct mcv_span *chain = &draws->chains[draws->chain_count - 1];
    if (samples->ends_warmup)
        draws->count = chain->first;
    if (draws->count >= MCV_MAX_DRAWS)
        return mcv_fail(err, MCV_BAD_INPUT, "more than the limit of %g draws", MCV_MAX_DRAWS);
    const double *numbers = mcv_reader_numbers(gathering->reader);
    for (size_t i = 0; i < gathering->width; i++) {
        struct gathered_column *column = &gathering->columns[i];
        if (column->wanted && (numbers && column->has_number ? store(column, draws->count, numbers[i], err)
                                                             : gather_cell(gathering, i, draws->count, err)))
            return -1;
    }
    if (samples->weighted && store(&gathering->weights, draws->count, samples->log_weight, err))
        return -1;
    chain->length = ++draws->count - chain->first;
    return 0;
}

static int hand_over(struct gathering *gathering, struct mcv_draws *draws, struct mcv_job *job, struct mcv_error *err)
{
    const char *const *names = mcv_reader_names(gathering->reader, &gathering->width);
    const char **kept = mcv_pool_alloc(&draws->pool, gathering->width, sizeof *kept, err);
    draws->variables = mcv_pool_alloc(&draws->pool, gathering->width, sizeof *draws->variables, err);
    draws->names = kept;
    if (!kept || !draws->variables)
        return -1;
    for (size_t i = 0; i < gathering->width; i++) {
        struct gathered_column *column = &gathering->columns[i];
        if (column->complaint)
            mcv_note(job, MCV_NOTE_WARNING, "column %s holds text, so it is left out", names[i]);
        if (!column->wanted || column->complaint)
            continue;
        if (!(kept[draws->variable_count] = mcv_pool_adopt(&draws->pool, mcv_strdup(names[i], err), err)))
            return -1;
        draws->variables[draws->variable_count++] = column->values;
        column->values = NULL;
    }
    const char *file = mcv_reader_place(gathering->reader).file;
    if (!draws->count || !draws->variable_count)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the table has no %s", file,
                        draws->count ? "column of numbers" : "rows");
    return 0;
}

int mcv_draws_read(struct mcv_draws *draws, struct mcv_job *job, const char *const *paths, size_t path_count,
                   const struct mcv_table_format *format, bool all, struct mcv_error *err)
{
    struct gathering gathering = {.reader = mcv_reader_open(job, paths, path_count, format, err)};
    if (!gathering.reader)
        return -1;
    const char *const *names = mcv_reader_names(gathering.reader, &gathering.width);
    int result = -1;
    if (!(gathering.columns = mcv_pool_alloc(&draws->pool, gathering.width, sizeof *gathering.columns, err)))
        goto done;
    for (size_t i = 0; i < gathering.width; i++)
        gathering.columns[i].wanted = all || !mcv_samples_is_bookkeeping(names[i]);
    mcv_samples_start(&gathering.samples, gathering.reader);
    while ((result = mcv_samples_next(&gathering.samples, gathering.reader, err)) > 0)
        if ((result = gather_row(&gathering, draws, err)))
            break;
    draws->log_weights = gathering.weights.values;
    if (!result)
        result = hand_over(&gathering, draws, job, err);
    for (size_t i = 0; i < gathering.width; i++) {
        free(gathering.columns[i].values);
        free(gathering.columns[i].complaint);
    }
done:
    mcv_reader_free(gathering.reader);
    return result;
}

void mcv_draws_release(struct mcv_draws *draws)
{
    for (size_t i = 0; i < draws->variable_count; i++)
        free(draws->variables[i]);
    free(draws->log_weights);
    free(draws->chains);
    mcv_pool_release(&draws->pool);
    *draws = (struct mcv_draws){0};
}
