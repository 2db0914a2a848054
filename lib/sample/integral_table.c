#include "sample/integral_table.h"

#include <math.h>
#include <stdlib.h>

#include "sample/average.h"
#include "table/writer.h"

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

static void add_row(struct mcv_integral_rows *w, const char *name, struct mcv_estimate e, const struct mcv_integral *r)
{
    mcv_text_append(&w->rows, w->prefix.data, w->prefix.length);
    w->rows.failed |= w->prefix.failed;
    mcv_cell_text(&w->rows, name);
    mcv_integral_cells(&w->rows, e.value, e.error, (double)r->evaluations, w->digits);
}

int mcv_integral_add_rows(void *context, const struct mcv_program *program, const struct mcv_integral *r,
                          struct mcv_error *err)
{
    struct mcv_integral_rows *w = context;
    struct mcv_estimate plain = mcv_integral_plain(r);
    add_row(w, "integral", plain, r);
    if (program->is_model || (r->integral.value > 0 && !(plain.value > 1e-290 && plain.value < 1e290)))
        add_row(w, "log_integral", mcv_integral_log(r), r);
    for (size_t k = 0; k < program->out_count; k++)
        add_row(w, program->names[program->value_count + k], r->outs[k], r);
    w->evaluations = r->evaluations;
    return w->rows.failed ? mcv_fail_memory(err) : 0;
}

int mcv_integrals_write(struct mcv_job *job, const struct mcv_integral_request *request, struct mcv_output *output,
                        struct mcv_error *err)
{
    struct mcv_integral_rows w = {.digits = request->digits};
    mcv_text_string(&w.rows, MCV_INTEGRAL_HEADER);
    int status = mcv_integral_compute(job, request, mcv_integral_add_rows, &w, err);
    if ((!status || err->status == MCV_UNTRUSTED) && mcv_output_drain(output, &w.rows, err))
        status = -1;
    free(w.rows.data);
    return status;
}
