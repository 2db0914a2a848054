#include "sample/metric.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/nuts_kernel.h"

int mcv_metric_init(struct mcv_metric *metric, size_t size, size_t stride, struct mcv_error *err)
{
    *metric = (struct mcv_metric){size, stride};
    if (!(metric->centre = mcv_alloc(2 * stride, sizeof(double), err)))
        return -1;
    metric->scales = metric->centre + stride;
    for (size_t i = 0; i < size; i++)
        metric->scales[i] = 1;
    return 0;
}

int mcv_metric_copy(struct mcv_metric *to, const struct mcv_metric *from, struct mcv_error *err)
{
    mcv_metric_release(to);
    if (mcv_metric_init(to, from->size, from->stride, err))
        return -1;
    memcpy(to->centre, from->centre, 2 * from->stride * sizeof(double));
    if (!from->rank)
        return 0;
    if (!(to->directions = mcv_alloc(from->rank, (from->stride + 1) * sizeof(double), err)))
        return -1;
    to->rank = from->rank;
    to->stretches = mempcpy(to->directions, from->directions, from->rank * from->stride * sizeof(double));
    memcpy(to->stretches, from->stretches, from->rank * sizeof(double));
    return 0;
}

void mcv_metric_release(struct mcv_metric *metric)
{
    free(metric->centre);
    free(metric->directions);
    metric->centre = metric->scales = metric->directions = metric->stretches = NULL;
    metric->rank = 0;
}

static void scale(const struct mcv_metric *metric, double *v)
{
    for (size_t i = 0; i < metric->size; i++)
        v[i] *= metric->scales[i];
}

void mcv_metric_apply(const struct mcv_metric *metric, double *v)
{
    MCV_KERNELS(mcv_nuts_kernels)->stretch(metric, v, false);
    scale(metric, v);
}

void mcv_metric_apply_transpose(const struct mcv_metric *metric, double *v)
{
    scale(metric, v);
    MCV_KERNELS(mcv_nuts_kernels)->stretch(metric, v, false);
}

void mcv_metric_place(const struct mcv_metric *metric, const double *z, double *x)
{
    memmove(x, z, metric->size * sizeof *x);
    mcv_metric_apply(metric, x);
    for (size_t i = 0; i < metric->size; i++)
        x[i] += metric->centre[i];
}

void mcv_metric_standardise(const struct mcv_metric *metric, const double *x, double *z)
{
    for (size_t i = 0; i < metric->size; i++)
        z[i] = (x[i] - metric->centre[i]) / metric->scales[i];
    if (metric->rank)
        MCV_KERNELS(mcv_nuts_kernels)->stretch(metric, z, true);
}

double mcv_metric_log_determinant(const struct mcv_metric *metric)
{
    double sum = 0;
    for (size_t i = 0; i < metric->size; i++)
        sum += log(metric->scales[i]);
    for (size_t i = 0; i < metric->rank; i++)
        sum += log(metric->stretches[i]);
    return sum;
}
