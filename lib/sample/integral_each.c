/* An integral for each row of a table. Quick ones cannot use threads themselves, so then the rows run side by side. */
#include <stdlib.h>

#include "base/parallel.h"
#include "sample/integral_table.h"
#include "table/writer.h"

/* Evaluations of the first row, below which the rows count as quick. */
enum { QUICK = 2000000 };

struct row {
    struct mcv_job job;   /* the same but for its seed */
    struct mcv_pool pool; /* holds the constants */
    struct mcv_integral_request request;
    struct mcv_integral_rows text;
    struct mcv_place place;
    struct mcv_error verdict;
};

struct each {
    struct mcv_job *job;
    const struct mcv_integral_request *request;
    struct mcv_reader *reader;
    struct mcv_output *output;
    struct mcv_text header; /* held back, so that a bad program writes nothing */
    struct row *rows;       /* one for each worker */
    uint64_t taken, untrusted;
};

static int read_constants(struct mcv_reader *reader, struct row *row, struct mcv_error *err)
{
    struct mcv_program_arguments *arguments = &row->request.arguments;
    const char *const *names = mcv_reader_names(reader, &arguments->constant_count);
    struct mcv_constant *constants = mcv_pool_alloc(&row->pool, arguments->constant_count, sizeof *constants, err);
    if (!(arguments->constants = constants))
        return -1;
    mcv_text_clear(&row->text.prefix);
    for (size_t k = 0; k < arguments->constant_count; k++) {
        struct mcv_error not_a_number;
        constants[k].name = names[k];
        bool is_text = mcv_reader_number(reader, k, &constants[k].number, &not_a_number);
        const char *text = mcv_reader_text(reader, k);
        mcv_cell_text(&row->text.prefix, text);
        if (is_text && text && !(constants[k].text = mcv_pool_adopt(&row->pool, mcv_strdup(text, err), err)))
            return -1;
    }
    return 0;
}

static int take(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)block;
    struct each *e = context;
    struct row *row = &e->rows[worker];
    int more = mcv_reader_next(e->reader, err);
    if (more <= 0)
        return more ? -1 : MCV_STOP;
    mcv_pool_release(&row->pool);
    row->request = *e->request;
    row->place = mcv_reader_place(e->reader);
    row->job.seed = e->job->seed + e->taken++ * 0x9e3779b97f4a7c15;
    return read_constants(e->reader, row, err);
}

/* A row that is not to be trusted does not stop the others. */
static int work(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)block;
    struct row *row = &((struct each *)context)->rows[worker];
    struct mcv_error *verdict = &row->verdict;
    verdict->status = MCV_OK;
    if (!mcv_integral_compute(&row->job, &row->request, mcv_integral_add_rows, &row->text, verdict))
        return 0;
    mcv_fail(verdict, verdict->status, "%s:%llu: %s", row->place.file, (unsigned long long)row->place.line,
             verdict->message);
    *err = *verdict;
    return verdict->status == MCV_UNTRUSTED ? 0 : -1;
}

static int deliver(void *context, size_t block, int worker, struct mcv_error *err)
{
    struct each *e = context;
    struct row *row = &e->rows[worker];
    if (row->verdict.status) {
        mcv_note(e->job, MCV_NOTE_WARNING, "%s", row->verdict.message);
        e->untrusted++;
    }
    mcv_progress(e->job, "rows", (double)block + 1, 0);
    return mcv_output_drain(e->output, &e->header, err) ? -1 : mcv_output_drain(e->output, &row->text.rows, err);
}

static int run(struct each *e, struct mcv_error *err)
{
    static const struct mcv_pipeline stages = {take, work, deliver};
    size_t count;
    const char *const *names = mcv_reader_names(e->reader, &count);
    for (size_t k = 0; k < count; k++)
        mcv_cell_text(&e->header, names[k]);
    mcv_text_string(&e->header, MCV_INTEGRAL_HEADER);
    int failed = mcv_parallel_ordered(1, 1, &stages, e, err);
    int threads = e->rows->text.evaluations < QUICK ? e->job->threads : 1;
    if (failed || (e->taken && mcv_parallel_ordered(threads, SIZE_MAX, &stages, e, err)) ||
        mcv_output_drain(e->output, &e->header, err))
        return -1;
    return e->untrusted ? mcv_fail(err, MCV_UNTRUSTED, "the results for %llu of the rows are not to be trusted",
                                   (unsigned long long)e->untrusted)
                        : 0;
}

int mcv_integrals_each(struct mcv_job *job, const struct mcv_integral_request *request, struct mcv_output *output,
                       struct mcv_error *err)
{
    struct each e = {job, request, mcv_reader_open(job, &request->each, 1, &request->arguments.format, err), output};
    e.rows = e.reader ? mcv_alloc(job->threads, sizeof *e.rows, err) : NULL;
    for (int i = 0; e.rows && i < job->threads; i++)
        e.rows[i] = (struct row){mcv_job_part(job), .text.digits = request->digits};
    int status = e.rows ? run(&e, err) : -1;
    for (int i = 0; e.rows && i < job->threads; i++) {
        mcv_pool_release(&e.rows[i].pool);
        free(e.rows[i].text.prefix.data);
        free(e.rows[i].text.rows.data);
    }
    free(e.rows);
    free(e.header.data);
    mcv_reader_free(e.reader);
    return status;
}
