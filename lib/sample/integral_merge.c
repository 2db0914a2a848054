/* Shares are weighted by their evaluations: weights from their own errors would favour those that missed some mass. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/integral_table.h"
#include "table/names.h"
#include "table/writer.h"

enum { NAME, ESTIMATE, STDERR, EVALS, FIXED_COLUMNS };

struct merger {
    struct mcv_job *job;
    struct mcv_pool pool;
    size_t width, columns[FIXED_COLUMNS];
    struct mcv_text key; /* a row's other cells, and then its name */
    struct mcv_names keys;
    struct mcv_names seen; /* whole rows */
    struct pooled {
        double value, error, evaluations;
        bool logarithm;
    } * rows;
    size_t capacity;
};

static void pool(struct pooled *into, double value, double error, double evaluations)
{
    double share = evaluations / (into->evaluations + evaluations);
    if (into->evaluations == 0) {
        into->value = value;
    } else if (into->logarithm && fmax(value, into->value) > -INFINITY) {
        double top = fmax(value, into->value), part = share * exp(value - top);
        double total = part + (1 - share) * exp(into->value - top);
        into->value = top + log(total);
        share = part / total;
    } else if (value != into->value) {
        into->value += share * (value - into->value);
    }
    into->error = hypot(share < 1 ? (1 - share) * into->error : 0, share > 0 ? share * error : 0);
    into->evaluations += evaluations;
}

/* The same points, counted twice, would shrink the error. Exact sums repeat by right. Extends the key. */
static int is_repeat(struct merger *m, const double *numbers, struct mcv_error *err)
{
    size_t known = m->seen.count;
    if (!(numbers[STDERR] > 1e-12 * fabs(numbers[ESTIMATE]) && isfinite(numbers[STDERR])))
        return 0;
    mcv_integral_cells(&m->key, numbers[ESTIMATE], numbers[STDERR], numbers[EVALS], 0);
    if (m->key.failed)
        return mcv_fail_memory(err);
    return mcv_names_add(&m->seen, m->key.data, &m->pool, err) < 0 ? -1 : m->seen.count == known;
}

static bool is_fixed(const struct merger *m, size_t column)
{
    for (int k = 0; k < FIXED_COLUMNS; k++)
        if (m->columns[k] == column)
            return true;
    return false;
}

static int add_row(struct merger *m, struct mcv_reader *reader, struct mcv_error *err)
{
    double numbers[FIXED_COLUMNS];
    mcv_text_clear(&m->key);
    for (size_t k = 0; k < m->width; k++)
        if (!is_fixed(m, k))
            mcv_cell_text(&m->key, mcv_reader_text(reader, k));
    mcv_cell_text(&m->key, mcv_reader_text(reader, m->columns[NAME]));
    for (int k = ESTIMATE; k < FIXED_COLUMNS; k++)
        if (mcv_reader_number(reader, m->columns[k], &numbers[k], err))
            return -1;
    struct mcv_place place = mcv_reader_place(reader);
    if (!(numbers[EVALS] > 0))
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: evals is not a positive number", place.file,
                        (unsigned long long)place.line);
    size_t known = m->keys.count;
    ssize_t row = m->key.failed ? mcv_fail_memory(err) : mcv_names_add(&m->keys, m->key.data, &m->pool, err);
    if (row < 0 || MCV_RESERVE(m->rows, m->capacity, m->keys.count, err))
        return -1;
    const char *name = mcv_reader_text(reader, m->columns[NAME]);
    if (m->keys.count > known)
        m->rows[row] = (struct pooled){.logarithm = name && strcmp(name, "log_integral") == 0};
    int repeated = is_repeat(m, numbers, err);
    if (repeated > 0)
        mcv_note(m->job, MCV_NOTE_WARNING,
                 "%s:%llu: repeats an earlier result, so it counts once; runs with one seed need --shard", place.file,
                 (unsigned long long)place.line);
    if (!repeated)
        pool(&m->rows[row], numbers[ESTIMATE], numbers[STDERR], numbers[EVALS]);
    return repeated < 0 ? -1 : 0;
}

/* From the right, since the constants of --each come first and may have the same names. */
static int find_columns(struct merger *m, struct mcv_reader *reader, struct mcv_text *header, struct mcv_error *err)
{
    static const char *const fixed[] = {"name", "estimate", "stderr", "evals"};
    const char *const *names = mcv_reader_names(reader, &m->width);
    for (int k = 0; k < FIXED_COLUMNS; k++) {
        size_t after = m->width;
        while (after && mcv_find_column(names + after - 1, 1, fixed[k]) < 0)
            after--;
        if (!after)
            return mcv_fail(err, MCV_BAD_INPUT, "%s: not a table of integrals: it has no column '%s'",
                            mcv_reader_place(reader).file, fixed[k]);
        m->columns[k] = after - 1;
    }
    for (size_t k = 0; k < m->width; k++)
        if (!is_fixed(m, k))
            mcv_cell_text(header, names[k]);
    mcv_text_string(header, MCV_INTEGRAL_HEADER);
    return 0;
}

static int merge(struct merger *m, struct mcv_reader *reader, struct mcv_text *rows, int digits, struct mcv_error *err)
{
    if (find_columns(m, reader, rows, err))
        return -1;
    for (int more; (more = mcv_reader_next(reader, err));)
        if (more < 0 || add_row(m, reader, err))
            return -1;
    for (size_t i = 0; m->rows && i < m->keys.count; i++) {
        mcv_text_string(rows, m->keys.items[i]);
        mcv_integral_cells(rows, m->rows[i].value, m->rows[i].error, m->rows[i].evaluations, digits);
    }
    return 0;
}

int mcv_integrals_merge(struct mcv_job *job, const struct mcv_integral_request *request, struct mcv_output *output,
                        struct mcv_error *err)
{
    struct merger m = {job};
    struct mcv_text rows = {0};
    struct mcv_reader *reader =
        mcv_reader_open(job, request->operands, request->operand_count, &request->arguments.format, err);
    int status = !reader || merge(&m, reader, &rows, request->digits, err) ? -1 : mcv_output_drain(output, &rows, err);
    mcv_reader_free(reader);
    mcv_names_release(&m.keys);
    mcv_names_release(&m.seen);
    mcv_pool_release(&m.pool);
    free(m.key.data);
    free(m.rows);
    free(rows.data);
    return status;
}
