#include "api/mcvision.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "sample/integral_table.h"

static int check(const struct mcv_settings *settings, struct mcv_error *err)
{
    if (!(settings->tolerance >= 0 && settings->absolute_tolerance >= 0))
        return mcv_fail(err, MCV_BAD_USAGE, "a tolerance is negative, or not a number");
    if (settings->threads < 0 || settings->threads > MCV_MAX_THREADS)
        return mcv_fail(err, MCV_BAD_USAGE, "threads is not from 0 to %d", MCV_MAX_THREADS);
    if (settings->most_evaluations > (uint64_t)MCV_MOST_EVALUATIONS)
        return mcv_fail(err, MCV_BAD_USAGE, "most_evaluations is above %g", MCV_MOST_EVALUATIONS);
    return 0;
}

/* Returns the program's constants, for the caller to free. */
static struct mcv_constant *constants_of(const struct mcv_parameter *parameters, size_t *count, struct mcv_error *err)
{
    for (*count = 0; parameters && parameters[*count].name;)
        ++*count;
    struct mcv_constant *constants = mcv_alloc(*count, sizeof *constants, err);
    for (size_t k = 0; constants && k < *count; k++)
        constants[k] = (struct mcv_constant){parameters[k].name, .number = parameters[k].value};
    return constants;
}

static int fill(void *context, const struct mcv_program *program, const struct mcv_integral *result,
                struct mcv_error *err)
{
    struct mcv_answer *answer = context;
    struct mcv_estimate plain = mcv_integral_plain(result), logarithm = mcv_integral_log(result);
    *answer = (struct mcv_answer){plain.value, plain.error, logarithm.value, logarithm.error, result->evaluations};
    if (program->out_count && !(answer->outs = mcv_alloc(program->out_count, sizeof *answer->outs, err)))
        return -1;
    for (size_t k = 0; k < program->out_count; k++) {
        char *name = mcv_strdup(program->names[program->value_count + k], err);
        if (!name)
            return -1;
        answer->outs[answer->out_count++] = (struct mcv_mean){name, result->outs[k].value, result->outs[k].error};
    }
    return 0;
}

int mcv_integral_of(const char *program, const struct mcv_settings *settings, struct mcv_answer *answer,
                    struct mcv_error *err)
{
    static const struct mcv_settings defaults;
    static const struct mcv_option expression = {"expression", 'e'};
    settings = settings ? settings : &defaults;
    *answer = (struct mcv_answer){0};
    *err = (struct mcv_error){MCV_OK};
    struct mcv_integral_request request = {{.pieces = {&(struct mcv_argument){&expression, program}, 1}},
                                           settings->operands,
                                           .settings = MCV_INTEGRATION_DEFAULTS};
    while (request.operands && request.operands[request.operand_count])
        request.operand_count++;
    request.settings.cap = settings->most_evaluations;
    request.settings.absolute_tolerance = settings->absolute_tolerance;
    if (settings->tolerance > 0 || settings->absolute_tolerance > 0)
        request.settings.tolerance = settings->tolerance;
    struct mcv_constant *constants =
        check(settings, err) ? NULL : constants_of(settings->parameters, &request.arguments.constant_count, err);
    if (!(request.arguments.constants = constants))
        return -1;

    struct mcv_job job = MCV_JOB_DEFAULTS;
    job.seed = settings->seed;
    job.threads = settings->threads ? settings->threads : mcv_processor_count();
    int status = mcv_integral_compute(&job, &request, fill, answer, err);
    mcv_job_release(&job);
    free(constants);
    return status;
}

void mcv_answer_release(struct mcv_answer *answer)
{
    for (size_t k = 0; k < answer->out_count; k++)
        free(answer->outs[k].name);
    free(answer->outs);
    answer->outs = NULL;
    answer->out_count = 0;
}

const char *mcv_version(void)
{
    return MCV_VERSION;
}
