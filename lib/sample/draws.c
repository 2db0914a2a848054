#include "sample/draws.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "table/table.h"

static int take_variables(struct mcv_draws *draws, struct mcv_table *table, struct mcv_job *job, struct mcv_error *err)
{
    const char **names = mcv_pool_alloc(&draws->pool, table->column_count, sizeof *names, err);
    if (!(draws->names = names) ||
        !(draws->variables = mcv_pool_alloc(&draws->pool, table->column_count, sizeof *draws->variables, err)))
        return -1;
    for (struct mcv_column *column = table->columns; column < table->columns + table->column_count; column++) {
        if (column->mostly_text)
            mcv_note(job, MCV_NOTE_WARNING, "column %s holds text, so it is left out", column->name);
        else if (column->objection)
            return mcv_fail(err, MCV_BAD_INPUT, "%s", column->objection);
        if (column->mostly_text || !column->length)
            continue;
        if (!(names[draws->variable_count] = mcv_pool_adopt(&draws->pool, mcv_strdup(column->name, err), err)))
            return -1;
        draws->variables[draws->variable_count++] = column->values;
        column->values = NULL;
    }
    return 0;
}

static int take_chains_and_weights(struct mcv_draws *draws, const struct mcv_table *table, bool all,
                                   struct mcv_error *err)
{
    draws->count = table->row_count;
    if (!(draws->chains = mcv_alloc(table->chain_count, sizeof *draws->chains, err)))
        return -1;
    draws->chain_count = table->chain_count;
    for (size_t i = table->chain_count, end = table->row_count; i-- > 0; end = table->chain_starts[i])
        draws->chains[i] = (struct mcv_span){table->chain_starts[i], end - table->chain_starts[i]};
    if (!table->log_weights)
        return 0;
    if (!(draws->log_weights = mcv_alloc_raw(draws->count, sizeof(double), err)))
        return -1;
    memcpy(draws->log_weights, table->log_weights->values, draws->count * sizeof(double));
    if (!all)
        table->log_weights->length = 0; /* so that it is no variable */
    return 0;
}

int mcv_draws_read(struct mcv_draws *draws, struct mcv_job *job, const char *const *paths, size_t path_count,
                   const struct mcv_table_format *format, bool all, struct mcv_error *err)
{
    struct mcv_table *table = mcv_table_read_samples(job, paths, path_count, format, all, err);
    int result =
        !table || take_chains_and_weights(draws, table, all, err) ? -1 : take_variables(draws, table, job, err);
    mcv_table_free(table);
    if (!result && !draws->variable_count)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: the table has no column of numbers",
                        mcv_input_name(path_count ? *paths : NULL));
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
