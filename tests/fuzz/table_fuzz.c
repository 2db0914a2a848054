/* Any bytes as a table, as samples and as a Markov chain. The last byte picks the options. */
#include <math.h>

#include "input.h"
#include "sample/diagnose.h"
#include "sample/markov.h"
#include "table/row.h"
#include "table/table.h"

static void check_table(const struct mcv_table *table)
{
    for (size_t k = 0; table && k < table->column_count; k++) {
        const struct mcv_column *column = &table->columns[k];
        for (size_t row = 0; row < column->length; row++)
            if (!mcv_table_place(table, k, row).line ||
                (column->levels && (column->values[row] < 1 || column->values[row] > column->level_count)))
                abort();
    }
}

static void compare_cell(struct mcv_reader *quick, struct mcv_reader *slow, size_t column)
{
    double a, b;
    if (mcv_reader_value(quick, column, &a) == MCV_VALUE_NUMBER &&
        mcv_reader_value(slow, column, &b) == MCV_VALUE_NUMBER && a != b)
        abort();
    const char *first = mcv_reader_text(quick, column), *second = mcv_reader_text(slow, column);
    if (!first != !second || (first && strcmp(first, second) != 0))
        abort();
}

/* Reading plain rows ahead must give the rows that the full rules do. */
static void compare_readers(struct mcv_job *job, const char *path, const struct mcv_table_format *format)
{
    struct mcv_error err;
    struct mcv_reader *quick = mcv_reader_open(job, &path, 1, format, &err),
                      *slow = mcv_reader_open(job, &path, 1, format, &err);
    if (!quick || !slow)
        abort();
    slow->may_be_plain = false;
    for (int got = 1; got > 0;) {
        if ((got = mcv_reader_next(quick, &err)) != mcv_reader_next(slow, &err) ||
            (got > 0 && quick->line.number != slow->line.number))
            abort();
        for (size_t i = 0; got > 0 && i < quick->names.count; i++)
            compare_cell(quick, slow, i);
    }
    mcv_reader_free(quick);
    mcv_reader_free(slow);
}

static void summarise(struct mcv_job *job, const char *const *paths, size_t count,
                      const struct mcv_table_format *format)
{
    struct mcv_error err;
    struct mcv_draws draws = {0};
    if (!mcv_draws_read(&draws, job, paths, count, format, true, &err)) {
        struct mcv_summary *summaries = mcv_summarise(&draws, (double[]){0, 0.3, 1}, 3, 1, &err);
        if (!summaries || (mcv_summaries_check(&draws, summaries, job, &err) && err.status != MCV_UNTRUSTED))
            abort();
        free(summaries);
    }
    mcv_draws_release(&draws);
}

static void solve(struct mcv_job *job, const char *path, const struct mcv_table_format *format)
{
    struct mcv_error err;
    struct mcv_markov_classes classes = {0};
    struct mcv_markov *chain = mcv_markov_read(job, path, format, &err);
    if (!chain)
        return;
    double *stationary =
        mcv_markov_classify(chain, &classes, &err) ? NULL : mcv_markov_stationary(chain, &classes, false, 1, &err);
    double sum = 0;
    for (size_t i = 0; stationary && i < chain->size; i++)
        sum += stationary[i];
    if (!(fabs(sum - 1) < 1e-9))
        abort();
    free(mcv_markov_read_distribution(chain, job, path, &err));
    free(stationary);
    free(classes.of_state);
    mcv_markov_free(chain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct fuzz_file file;
    unsigned choice = size && data[size - 1] >= 0x80 ? data[--size] : 0;
    struct mcv_table_format format = {"\0\0\0\t,; |"[choice & 7], choice >> 3 & 1, choice >> 4 & 1, choice >> 6 & 1};
    const char *path = fuzz_file_fill(&file, data, size), *paths[] = {path, path};
    size_t count = 1 + (choice >> 5 & 1);
    struct mcv_job job = MCV_JOB_DEFAULTS;
    struct mcv_error err;
    struct mcv_table *table = mcv_table_read(&job, paths, count, &format, &err);
    if (table) {
        check_table(table);
        compare_readers(&job, path, &format);
        summarise(&job, paths, count, &format);
        solve(&job, path, &format);
    }
    mcv_table_free(table);
    mcv_job_release(&job);
    return 0;
}
