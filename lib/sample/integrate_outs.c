/* Points follow the integrand, and so miss an out whose mean lies in a rare event, a long tail or a pole. Such an out
 * gets an integral of its own. */
#include <math.h>
#include <stdlib.h>

#include "sample/quadrature.h"

/* Such an integral may be this many times less exact than the program's. */
static const double leeway = 2;

/* Together they may take a quarter of the cap. */
static uint64_t allowance(const struct mcv_quadrature *q)
{
    return MCV_MIN(mcv_quadrature_left(q), q->settings.cap / 4);
}

bool mcv_outs_get_integrals(const struct mcv_quadrature *q)
{
    const struct mcv_program *program = q->sweep->program;
    return q->settings.method == MCV_INTEGRATE_AUTO && !q->exact && !program->has_noise && !program->has_proposal &&
           allowance(q) >= 8 * MCV_LEAST_POINTS * program->out_count;
}

static bool deserves_integral(const struct mcv_estimate *out)
{
    return out->error == 0 || out->ragged;
}

/* `whole` is the program's integral, and `own` that of the integrand times (out - centre). */
static struct mcv_estimate ratio(const struct mcv_integral *own, const struct mcv_integral *whole, double centre)
{
    double scale = own->exponent - whole->exponent, total = whole->integral.value;
    double shift = mcv_scaled(own->integral.value / total, scale);
    return (struct mcv_estimate){
        centre + shift, hypot(mcv_scaled(own->integral.error / total, scale), shift * whole->integral.error / total),
        fmax(mcv_scaled(own->integral.size / fabs(total), scale), fabs(centre))};
}

static int refine(const struct mcv_quadrature *q, size_t k, struct mcv_integration settings, struct mcv_error *err)
{
    const struct mcv_program *program = q->sweep->program;
    struct mcv_estimate *out = &q->result->outs[k];
    double centre = out->error == 0 ? out->value : 0;
    struct mcv_program *weighed;
    if (mcv_program_times_out(program, k, centre, &weighed, err))
        return -1;
    if (!weighed)
        return 0;
    struct mcv_integral own = {0};
    struct mcv_error fault = {0};
    bool failed = mcv_integrate(q->sweep->job, weighed, &settings, &own, &fault);
    free(weighed);
    q->result->evaluations += own.evaluations;
    if (failed && fault.status == MCV_BAD_INPUT)
        return mcv_fail(err, fault.status, "%s", fault.message);
    if (!(own.integral.size > 0)) /* it is constant, or has no value somewhere that has no mass */
        return 0;
    /* A rough answer will do where the first points saw nothing at all, or where it meets the first tolerance. */
    double allowed =
        out->error == 0 ? INFINITY : fmax(q->settings.tolerance * out->size, q->settings.absolute_tolerance);
    *out = ratio(&own, q->result, centre);
    if (!failed || out->error < allowed)
        return 0;
    return mcv_fail(err, MCV_UNTRUSTED, "for the mean of %s, %s", program->names[program->value_count + k],
                    fault.message);
}

int mcv_integrate_outs(const struct mcv_quadrature *q, struct mcv_error *err)
{
    const struct mcv_program *program = q->sweep->program;
    const struct mcv_integral *r = q->result;
    size_t wanted = 0;
    for (size_t k = 0; k < program->out_count; k++)
        wanted += deserves_integral(&r->outs[k]);
    if (!wanted || !mcv_outs_get_integrals(q))
        return 0;
    int shards = q->sweep->job->shards; /* mcv_integrate deals the settings among them once more */
    double absolute = q->settings.absolute_tolerance * fabs(mcv_integral_plain(r).value);
    struct mcv_integration settings = {MCV_INTEGRATE_AUTO, leeway * q->settings.tolerance / sqrt(shards),
                                       absolute / sqrt(shards), allowance(q) / wanted * shards};
    for (size_t k = 0; k < program->out_count; k++)
        if (deserves_integral(&r->outs[k]) && refine(q, k, settings, err))
            return -1;
    return 0;
}
