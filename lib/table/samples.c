#include "table/samples.h"

#include <math.h>
#include <string.h>

void mcv_samples_resume(struct mcv_samples *samples, const struct mcv_reader *reader)
{
    size_t count;
    const char *const *names = mcv_reader_names(reader, &count);
    samples->weight_column = mcv_find_column(names, count, ".log_weight");
    samples->chain_column = mcv_find_column(names, count, ".chain");
    samples->iteration_column = mcv_find_column(names, count, ".iteration");
    samples->weighted = samples->weight_column >= 0;
    samples->chained =
        samples->chain_column >= 0 || samples->iteration_column >= 0 || mcv_find_column(names, count, "lp__") >= 0;
}

void mcv_samples_start(struct mcv_samples *samples, const struct mcv_reader *reader)
{
    *samples = (struct mcv_samples){0};
    mcv_samples_resume(samples, reader);
}

/* Leaves the value alone if there is no such column. */
static int read_cell(struct mcv_reader *reader, ssize_t column, double *value, struct mcv_error *err)
{
    if (column < 0)
        return 0;
    if (mcv_reader_number(reader, column, value, err))
        return -1;
    if (*value < INFINITY)
        return 0;
    size_t count;
    struct mcv_place place = mcv_reader_place(reader);
    return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: %s is %s", place.file, (unsigned long long)place.line,
                    mcv_reader_names(reader, &count)[column], isnan(*value) ? "missing" : "infinite");
}

int mcv_samples_next(struct mcv_samples *samples, struct mcv_reader *reader, struct mcv_error *err)
{
    int got = mcv_reader_next(reader, err);
    if (got <= 0)
        return got;
    if (!samples->chained && !samples->weighted) { /* the common case, kept quick */
        samples->starts_chain = mcv_reader_restarted(reader);
        return 1;
    }
    double chain = samples->chain, iteration = samples->iteration;
    if (read_cell(reader, samples->weight_column, &samples->log_weight, err) ||
        read_cell(reader, samples->chain_column, &samples->chain, err) ||
        read_cell(reader, samples->iteration_column, &samples->iteration, err))
        return -1;
    bool restarted = samples->iteration_column >= 0 ? samples->iteration <= iteration : mcv_reader_restarted(reader);
    samples->starts_chain = !samples->started || samples->chain != chain || restarted;
    samples->ends_warmup = samples->chained && strcmp(mcv_reader_comment(reader), "# Adaptation terminated") == 0;
    samples->started = true;
    return 1;
}

bool mcv_samples_is_bookkeeping(const char *name)
{
    size_t length = strlen(name);
    return *name == '.' || (length > 2 && strcmp(name + length - 2, "__") == 0);
}
