#include "sample/integral_table.h"

#include <math.h>
#include <stdlib.h>

#include "sample/average.h"
#include "table/writer.h"

struct writer {
    struct mcv_job *job;
    struct mcv_integral_request request; /* with the constants of the current row */
    struct mcv_text rows;
    struct mcv_text prefix; /* the cells of the current row of constants */
};

void mcv_integral_cells(struct mcv_text *rows, double value, double error, double evaluations, int digits)
{
    mcv_cell_number(rows, value, digits);
    mcv_cell_number(rows, error, digits);
    mcv_cell_number(rows, evaluations, 0);
    mcv_row_end(rows);
}

int mcv_integral_compute(struct mcv_job *job, const struct mcv_integral_request *request, mcv_integral_taker *take,
                         void *context, struct mcv_error *err)
{
    struct mcv_program *program =
        mcv_program_load(job, &request->arguments, request->operands, request->operand_count, MCV_FOR_INTEGRAL, err);
    struct mcv_integral result = {.outs = program ? mcv_alloc(program->out_count, sizeof *result.outs, err) : NULL};
    int status = -1;
    if (program && program->reader && job->shards > 1) {
        mcv_fail(err, MCV_BAD_USAGE,
                 "--shard is for integrals; for a mean, give each run its own rows and use --merge");
    } else if (result.outs) {
        status = program->reader ? mcv_average(job, program, &result, err)
                                 : mcv_integrate(job, program, &request->settings, &result, err);
        if ((!status || err->status == MCV_UNTRUSTED) && take(context, program, &result, err))
            status = -1;
    }
    free(result.outs);
    mcv_program_free(program);
    return status;
}

static void add_row(struct writer *w, const char *name, struct mcv_estimate e, const struct mcv_integral *r)
{
    mcv_text_append(&w->rows, w->prefix.data, w->prefix.length);
    w->rows.failed |= w->prefix.failed;
    mcv_cell_text(&w->rows, name);
    mcv_integral_cells(&w->rows, e.value, e.error, (double)r->evaluations, w->request.digits);
}

static int add_result(void *context, const struct mcv_program *program, const struct mcv_integral *r,
                      struct mcv_error *err)
{
    struct writer *w = context;
    struct mcv_estimate plain = mcv_integral_plain(r);
    add_row(w, "integral", plain, r);
    if (program->is_model || (r->integral.value > 0 && !(plain.value > 1e-290 && plain.value < 1e290)))
        add_row(w, "log_integral", mcv_integral_log(r), r);
    for (size_t k = 0; k < program->out_count; k++)
        add_row(w, program->names[program->value_count + k], r->outs[k], r);
    return w->rows.failed ? mcv_fail_memory(err) : 0;
}

static void read_constants(struct writer *w, struct mcv_reader *reader, struct mcv_constant *constants)
{
    size_t count;
    const char *const *names = mcv_reader_names(reader, &count);
    mcv_text_clear(&w->prefix);
    for (size_t k = 0; k < count; k++) {
        struct mcv_error not_a_number;
        constants[k] = (struct mcv_constant){names[k]};
        const char *text = mcv_reader_text(reader, k);
        mcv_cell_text(&w->prefix, text);
        if (mcv_reader_number(reader, k, &constants[k].number, &not_a_number))
            constants[k].text = mcv_reader_text(reader, k);
    }
}

/* A row that is not to be trusted does not stop the others. */
static int compute_each(struct writer *w, struct mcv_reader *reader, struct mcv_constant *constants,
                        struct mcv_output *output, struct mcv_error *err)
{
    uint64_t seed = w->job->seed, row = 0;
    size_t untrusted = 0;
    for (int more; (more = mcv_reader_next(reader, err));) {
        if (more < 0)
            return -1;
        read_constants(w, reader, constants);
        struct mcv_place place = mcv_reader_place(reader);
        struct mcv_error own;
        w->job->seed = seed + row++ * 0x9e3779b97f4a7c15;
        if (mcv_integral_compute(w->job, &w->request, add_result, w, &own)) {
            if (own.status != MCV_UNTRUSTED)
                return mcv_fail(err, own.status, "%s:%llu: %s", place.file, (unsigned long long)place.line,
                                own.message);
            mcv_note(w->job, MCV_NOTE_WARNING, "%s:%llu: %s", place.file, (unsigned long long)place.line, own.message);
            untrusted++;
        }
        if (mcv_output_drain(output, &w->rows, err))
            return -1;
    }
    w->job->seed = seed;
    return untrusted ? mcv_fail(err, MCV_UNTRUSTED, "the results for %zu of the rows are not to be trusted", untrusted)
                     : 0;
}

int mcv_integrals_write(struct mcv_job *job, const struct mcv_integral_request *request, struct mcv_output *output,
                        struct mcv_error *err)
{
    struct writer w = {job, *request};
    struct mcv_program_arguments *arguments = &w.request.arguments;
    struct mcv_reader *reader = NULL;
    struct mcv_constant *constants = NULL;
    int status = -1;
    if (request->each) {
        if (!(reader = mcv_reader_open(job, &request->each, 1, &arguments->format, err)))
            goto done;
        const char *const *names = mcv_reader_names(reader, &arguments->constant_count);
        for (size_t k = 0; k < arguments->constant_count; k++)
            mcv_cell_text(&w.rows, names[k]);
        if (!(arguments->constants = constants = mcv_alloc(arguments->constant_count, sizeof *constants, err)))
            goto done;
    }
    mcv_text_string(&w.rows, "name\testimate\tstderr\tevals\n");
    status = reader ? compute_each(&w, reader, constants, output, err)
                    : mcv_integral_compute(job, request, add_result, &w, err);
    if ((!status || err->status == MCV_UNTRUSTED) && mcv_output_drain(output, &w.rows, err))
        status = -1;
done:
    mcv_reader_free(reader);
    free(constants);
    free(w.prefix.data);
    free(w.rows.data);
    return status;
}
