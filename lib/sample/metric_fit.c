/* With gradients, the fitted covariance is the geometric mean of the draws' covariance and the inverse of the
 * gradients'. That minimises the Fisher divergence from a standard normal, and is exact for a normal target from any
 * size + 1 points, however little the chain has explored. Without gradients it is the covariance of the draws. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/linear.h"
#include "sample/linear_kernel.h"
#include "sample/metric.h"

struct fit {
    struct mcv_metric *metric;
    const struct mcv_metric_evidence *evidence;
    const struct mcv_linear_kernels *linear;
    size_t joint_count, rank; /* of the subspace searched */
    double *basis;            /* of it, orthonormal */
    double *of_draws, *of_gradients, *roots, *projections;
};

/* Centres the rows, and gives each column's mean and standard deviation. */
static void centre_rows(double *rows, size_t count, const struct mcv_metric *metric, double *means, double *deviations)
{
    size_t size = metric->size, stride = metric->stride;
    memset(deviations, 0, size * sizeof(double));
    for (const double *row = rows; row < rows + count * stride; row += stride)
#pragma omp simd
        for (size_t i = 0; i < size; i++)
            deviations[i] += row[i] - rows[i];
    for (size_t i = 0; i < size; i++) {
        means[i] = rows[i] + deviations[i] / count;
        deviations[i] = 0;
    }
    for (double *row = rows; row < rows + count * stride; row += stride)
#pragma omp simd
        for (size_t i = 0; i < size; i++) {
            row[i] -= means[i];
            deviations[i] += row[i] * row[i];
        }
    for (size_t i = 0; i < size; i++)
        deviations[i] = sqrt(deviations[i] / (count - 1));
}

static void scale_rows(double *rows, size_t count, const struct mcv_metric *metric, const double *factors)
{
    for (double *row = rows; row < rows + count * metric->stride; row += metric->stride)
#pragma omp simd
        for (size_t i = 0; i < metric->size; i++)
            row[i] *= factors[i];
}

/* Fits the centre and scales, and leaves the evidence in their units, with zeros where it is not joint. */
static void fit_diagonal(struct fit *fit, double *scratch)
{
    struct mcv_metric *metric = fit->metric;
    const struct mcv_metric_evidence *evidence = fit->evidence;
    double *of_draws = scratch, *of_gradients = scratch + metric->stride;
    if (evidence->gradients)
        centre_rows(evidence->gradients, evidence->count, metric, of_draws, of_gradients);
    centre_rows(evidence->draws, evidence->count, metric, metric->centre, of_draws);
    for (size_t i = 0; i < metric->size; i++) {
        bool informed = evidence->joint[i] && of_gradients[i] > 0 && isnormal(of_draws[i] / of_gradients[i]);
        double scale = informed ? sqrt(of_draws[i] / of_gradients[i]) : of_draws[i];
        /* Where the log density is nearly straight, its gradient says little. */
        if (isnormal(scale))
            metric->scales[i] = fmin(scale, 1e3 * of_draws[i]);
        bool joint = evidence->joint[i] && isnormal(scale) && (informed || !evidence->gradients);
        fit->joint_count += joint;
        of_draws[i] = joint ? 1 / metric->scales[i] : 0;
        of_gradients[i] = joint ? metric->scales[i] : 0;
    }
    scale_rows(evidence->draws, evidence->count, metric, of_draws);
    if (evidence->gradients)
        scale_rows(evidence->gradients, evidence->count, metric, of_gradients);
}

/* Returns false if little of the vector is left. */
static bool orthonormalise(const struct fit *fit, double *vector, size_t earlier)
{
    size_t size = fit->metric->size, stride = fit->metric->stride;
    double before = fit->linear->dot(vector, vector, size);
    for (int pass = 0; pass < 2; pass++)
        for (const double *other = fit->basis; other < fit->basis + earlier * stride; other += stride)
            fit->linear->add_scaled(vector, -fit->linear->dot(vector, other, size), other, size);
    double after = fit->linear->dot(vector, vector, size), factor = 1 / sqrt(after);
    for (size_t i = 0; i < size; i++)
        vector[i] *= factor;
    return after > 1e-20 * before && isnormal(after);
}

/* Where the target is already standard normal, a draw and its gradient cancel. So the leading principal directions of
 * their sums are the ones that the scales do not explain. One round of subspace iteration finds them. */
static void find_subspace(struct fit *fit, double *sums)
{
    const struct mcv_metric_evidence *evidence = fit->evidence;
    size_t size = fit->metric->size, stride = fit->metric->stride, found = 0;
    memcpy(sums, evidence->draws, evidence->count * stride * sizeof *sums);
    if (evidence->gradients)
        fit->linear->add_scaled(sums, 1, evidence->gradients, evidence->count * stride);
    double *seed = sums + evidence->count * stride;
    for (size_t k = 0; k < fit->rank; k++) {
        double *vector = fit->basis + found * stride;
        memcpy(seed, sums + k * evidence->count / fit->rank * stride, size * sizeof *seed);
        if (!orthonormalise(fit, seed, found))
            continue;
        memset(vector, 0, size * sizeof *vector);
        for (const double *row = sums; row < seed; row += stride)
            fit->linear->add_scaled(vector, fit->linear->dot(row, seed, size), row, size);
        found += orthonormalise(fit, vector, found);
    }
    fit->rank = found;
}

/* The Cholesky factor of the rows' covariance within the subspace. */
static bool factor_covariance(const struct fit *fit, const double *rows, double *factor)
{
    size_t count = fit->evidence->count, stride = fit->metric->stride, rank = fit->rank;
    for (size_t row = 0; row < count; row++)
        for (size_t k = 0; k < rank; k++)
            fit->projections[k * count + row] = fit->linear->dot(rows + row * stride, fit->basis + k * stride, stride);
    for (size_t i = 0; i < rank; i++) {
        for (size_t k = i; k < rank; k++)
            factor[i * rank + k] =
                fit->linear->dot(fit->projections + i * count, fit->projections + k * count, count) / (count - 1);
        factor[i * rank + i] *= 1 + 1e-13;
    }
    return mcv_cholesky(factor, rank);
}

/* Leaves in `roots` a B for which B'B is the fitted covariance. With Q'Q and R'R those of the draws and gradients, the
 * geometric mean is inv(R) sqrt(R Q'Q R') inv(R)'. */
static bool find_roots(const struct fit *fit)
{
    size_t rank = fit->rank;
    if (!fit->evidence->gradients)
        return factor_covariance(fit, fit->evidence->draws, fit->roots);
    if (!factor_covariance(fit, fit->evidence->draws, fit->of_draws) ||
        !factor_covariance(fit, fit->evidence->gradients, fit->of_gradients))
        return false;
    for (size_t i = 0; i < rank; i++)
        for (size_t k = 0; k < rank; k++)
            fit->roots[i * rank + k] = fit->linear->dot(fit->of_draws + i * rank, fit->of_gradients + k * rank, rank);
    mcv_orthogonalise_rows(fit->roots, rank);
    for (double *row = fit->roots; row < fit->roots + rank * rank; row += rank) {
        double factor = pow(fit->linear->dot(row, row, rank), -0.25);
        for (size_t k = 0; k < rank; k++)
            row[k] *= factor;
        mcv_back_substitute(fit->of_gradients, rank, row);
    }
    return true;
}

/* A direction must stand out from the noise, and save more steps than it adds work. */
static int keep_directions(const struct fit *fit, struct mcv_error *err)
{
    struct mcv_metric *metric = fit->metric;
    size_t rank = fit->rank, count = fit->evidence->count;
    double least = 1.2 * fmax(1, pow(fit->joint_count / 40.0, 1 / 6.0));
    if (!fit->evidence->gradients)
        least = fmax(least, 1 + 2.5 * sqrt((double)fit->joint_count / count));
    if (!(metric->directions = mcv_alloc(rank, (metric->stride + 1) * sizeof(double), err)))
        return -1;
    metric->stretches = metric->directions + rank * metric->stride;
    mcv_orthogonalise_rows(fit->roots, rank);
    for (const double *row = fit->roots; row < fit->roots + rank * rank; row += rank) {
        double stretch = sqrt(fit->linear->dot(row, row, rank));
        if (!isnormal(stretch) || (stretch < least && stretch > 1 / least))
            continue;
        for (size_t k = 0; k < rank; k++)
            fit->linear->add_scaled(metric->directions + metric->rank * metric->stride, row[k] / stretch,
                                    fit->basis + k * metric->stride, metric->size);
        metric->stretches[metric->rank++] = fmin(fmax(stretch, 1e-6), 1e6);
    }
    return 0;
}

static int fit_directions(struct fit *fit, const double *joint, struct mcv_pool *pool, struct mcv_error *err)
{
    size_t count = fit->evidence->count, stride = fit->metric->stride, rank = fit->rank;
    fit->basis = mcv_pool_alloc(pool, rank, stride * sizeof(double), err);
    fit->roots = mcv_pool_alloc(pool, rank, (3 * rank + count) * sizeof(double), err);
    if (!fit->basis || !fit->roots)
        return -1;
    fit->of_draws = fit->roots + rank * rank;
    fit->of_gradients = fit->of_draws + rank * rank;
    fit->projections = fit->of_gradients + rank * rank;
    if (rank < fit->joint_count) {
        double *sums = mcv_pool_alloc(pool, count + 1, stride * sizeof *sums, err);
        if (!sums)
            return -1;
        find_subspace(fit, sums);
    } else {
        for (size_t i = 0, k = 0; k < rank; i++)
            if (joint[i] != 0)
                fit->basis[k++ * stride + i] = 1;
    }
    return fit->rank && find_roots(fit) ? keep_directions(fit, err) : 0;
}

int mcv_metric_fit(struct mcv_metric *metric, const struct mcv_metric_evidence *evidence, struct mcv_error *err)
{
    struct fit fit = {metric, evidence, MCV_KERNELS(mcv_linear_kernels)};
    struct mcv_pool pool = {0};
    double *scratch = mcv_pool_alloc(&pool, 2 * metric->stride, sizeof *scratch, err);
    int result = scratch ? 0 : -1;
    if (scratch && evidence->count > 2) {
        fit_diagonal(&fit, scratch);
        free(metric->directions);
        metric->directions = NULL;
        metric->rank = 0;
        /* The rotations take about 8 rank^3 nanoseconds, and the projections rank * count * size. */
        double affordable = fmin(cbrt(evidence->effort / 8), evidence->effort / (evidence->count * metric->size));
        fit.rank = MCV_MIN(fit.joint_count, (size_t)fmin(evidence->count / 2.0, affordable));
        if (fit.joint_count > 1 && fit.rank)
            result = fit_directions(&fit, scratch, &pool, err);
    }
    mcv_pool_release(&pool);
    return result;
}
