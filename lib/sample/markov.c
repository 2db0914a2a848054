/* The stationary distribution comes from the elimination of Grassmann, Taksar and Heyman (1985). It never subtracts,
 * so small probabilities keep their relative precision. */
#include "sample/markov.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "sample/linear_kernel.h"
#include "table/writer.h"

enum { BLOCK = MCV_PRODUCT_DEPTH };

struct elimination {
    double *matrix;
    size_t size, stride;
    size_t first; /* of the block of states that is being removed */
};

static double sum_of(const double *x, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += x[i];
    return sum;
}

static void divide(double *x, size_t count, double divisor)
{
    for (size_t i = 0; i < count; i++)
        x[i] /= divisor;
}

/* Sends on what a row gives to the block's states below `end`, as far as column `limit`. Returns whether any. */
static bool reroute(const struct elimination *e, size_t row, size_t end, size_t limit)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    double *cells = e->matrix + row * e->stride;
    bool any = false;
    for (size_t k = e->first; k < end; k++)
        if (cells[k] > 0) {
            linear->add_scaled(cells + k + 1, cells[k], e->matrix + k * e->stride + k + 1, limit - k - 1);
            any = true;
        }
    return any;
}

static int reroute_later_rows(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker, (void)err;
    const struct elimination *e = context;
    size_t end = e->first + BLOCK, top = end + block * BLOCK, rows = MCV_MIN(BLOCK, e->stride - top);
    bool any = false;
    for (size_t row = top; row < top + rows; row++)
        any |= reroute(e, row, end, end);
    double *cells = e->matrix + top * e->stride;
    if (any)
        MCV_KERNELS(mcv_linear_kernels)
            ->add_product(cells + end, cells + e->first, e->matrix + e->first * e->stride + end, rows, BLOCK,
                          e->stride - end, e->stride);
    return 0;
}

/* Removes the states in turn. Each one's diagonal is left holding its chance of moving to a later state. */
static int eliminate(struct elimination *e, int threads, struct mcv_error *err)
{
    for (e->first = 0; e->first < e->size; e->first += BLOCK) {
        size_t end = MCV_MIN(e->first + BLOCK, e->size);
        for (size_t k = e->first; k < end; k++) {
            double *diagonal = e->matrix + k * e->stride + k;
            reroute(e, k, k, e->size);
            *diagonal = fmax(sum_of(diagonal + 1, e->size - k - 1), DBL_MIN);
            divide(diagonal + 1, e->size - k - 1, *diagonal);
        }
        if (mcv_parallel_for(threads, (e->size - end + BLOCK - 1) / BLOCK, reroute_later_rows, e, err))
            return -1;
    }
    return 0;
}

/* Puts the states back from the last, scaling down as it goes so that nothing overflows. */
static void substitute(const struct elimination *e, double *mass)
{
    memset(mass, 0, e->size * sizeof *mass);
    for (size_t k = e->size; k-- > 0;) {
        const double *row = e->matrix + k * e->stride;
        mass[k] = k + 1 == e->size ? 1 : mass[k] / row[k];
        if (mass[k] > 2)
            divide(mass, e->size, ldexp(1, ilogb(mass[k])));
        MCV_KERNELS(mcv_linear_kernels)->add_scaled(mass, mass[k], row, k);
    }
    divide(mass, e->size, sum_of(mass, e->size));
}

/* Leaves the distribution of the class's members in `mass`. */
static int solve_class(struct mcv_markov *chain, const size_t *members, size_t size, bool keep, double *mass,
                       int threads, struct mcv_error *err)
{
    bool in_place = !keep && size == chain->size;
    size_t stride = in_place ? chain->stride : mcv_markov_stride(size);
    double *copy = in_place ? NULL : mcv_alloc(stride, stride * sizeof *copy, err);
    if (!in_place && !copy)
        return -1;
    for (size_t i = 0; copy && i < size; i++)
        for (size_t k = 0; k < size; k++)
            copy[i * stride + k] = chain->matrix[members[i] * chain->stride + members[k]];
    struct elimination e = {copy ? copy : chain->matrix, size, stride};
    int result = eliminate(&e, threads, err);
    substitute(&e, mass);
    free(copy);
    return result;
}

double *mcv_markov_stationary(struct mcv_markov *chain, const struct mcv_markov_classes *classes, bool keep,
                              int threads, struct mcv_error *err)
{
    double *stationary = mcv_alloc(2 * chain->size, sizeof *stationary, err);
    size_t *members = mcv_alloc(chain->size, sizeof *members, err);
    bool failed = !stationary || !members;
    for (size_t group = 0; group < classes->closed_count && !failed; group++) {
        size_t size = 0;
        double *mass = stationary + chain->size;
        for (size_t i = 0; i < chain->size; i++)
            if (classes->of_state[i] == group)
                members[size++] = i;
        failed = solve_class(chain, members, size, keep, mass, threads, err);
        for (size_t i = 0; i < size; i++)
            stationary[members[i]] = mass[i] / (double)classes->closed_count;
    }
    free(members);
    if (!failed)
        return stationary;
    free(stationary);
    return NULL;
}

bool mcv_markov_is_balanced(const struct mcv_markov *chain, const double *stationary)
{
    for (size_t i = 0; i < chain->size; i++)
        for (size_t k = 0; k < i; k++) {
            double there = stationary[i] * chain->matrix[i * chain->stride + k];
            double back = stationary[k] * chain->matrix[k * chain->stride + i];
            if (fabs(there - back) > 1e-5 * fmax(there, back) + 1e-290)
                return false;
        }
    return true;
}

static void step(const struct mcv_markov *chain, double *distribution, double *next)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    memset(next, 0, chain->size * sizeof *next);
    for (size_t i = 0; i < chain->size; i++)
        if (distribution[i] > 0)
            linear->add_scaled(next, distribution[i], chain->matrix + i * chain->stride, chain->size);
    memcpy(distribution, next, chain->size * sizeof *next);
}

struct squaring {
    const struct mcv_markov *chain;
    double *square;
};

static int square_rows(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)worker, (void)err;
    const struct squaring *task = context;
    const double *matrix = task->chain->matrix;
    size_t size = task->chain->size, stride = task->chain->stride, top = block * BLOCK;
    size_t rows = MCV_MIN(BLOCK, stride - top);
    memset(task->square + top * stride, 0, rows * stride * sizeof(double));
    for (size_t k = 0; k < size; k += BLOCK)
        MCV_KERNELS(mcv_linear_kernels)
            ->add_product(task->square + top * stride, matrix + top * stride + k, matrix + k * stride, rows,
                          MCV_MIN(BLOCK, size - k), stride, stride);
    /* Rounding in the row sums would double with each squaring. */
    for (double *row = task->square + top * stride; top < size && rows--; top++, row += stride)
        divide(row, size, sum_of(row, size));
    return 0;
}

static bool nearly_equal(const double *a, const double *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fabs(a[i] - b[i]) > 1e-14 * a[i])
            return false;
    return true;
}

int mcv_markov_advance(struct mcv_markov *chain, double *distribution, uint64_t steps, int threads,
                       struct mcv_error *err)
{
    size_t cells = chain->stride * chain->stride;
    struct squaring task = {chain};
    double *next = mcv_pool_alloc(&chain->pool, chain->size, sizeof *next, err);
    if (!next)
        return -1;
    /* A squaring costs about as much as size / 8 steps, and saves half of them. */
    while (steps > chain->size / 4 + 16) {
        if (steps % 2)
            step(chain, distribution, next);
        if ((!task.square && !(task.square = mcv_pool_alloc(&chain->pool, cells, sizeof(double), err))) ||
            mcv_parallel_for(threads, (chain->stride + BLOCK - 1) / BLOCK, square_rows, &task, err))
            return -1;
        double *square = task.square;
        task.square = chain->matrix;
        chain->matrix = square;
        steps = nearly_equal(square, task.square, cells) ? 1 : steps / 2;
    }
    while (steps--)
        step(chain, distribution, next);
    return 0;
}

void mcv_markov_metropolise(struct mcv_markov *chain, const double *target)
{
    double *matrix = chain->matrix;
    size_t stride = chain->stride;
    for (size_t i = 0; i < chain->size; i++)
        for (size_t k = 0; k < chain->size; k++) {
            double *proposal = &matrix[i * stride + k], back = target[k] * matrix[k * stride + i];
            if (target[i] * *proposal > back) { /* the move back is then always accepted, and stays as it is */
                double accepted = back / target[i];
                matrix[i * stride + i] += *proposal - accepted;
                *proposal = accepted;
            }
        }
}

static void accumulate(double *weights, size_t count)
{
    for (size_t i = 1; i < count; i++)
        weights[i] += weights[i - 1];
}

static size_t draw_state(const double *cumulative, size_t count, struct mcv_rng *rng)
{
    double level = mcv_rng_uniform(rng) * cumulative[count - 1];
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += cumulative[low + count / 2 - 1] < level ? count / 2 : 0;
    return low;
}

int mcv_markov_simulate(struct mcv_markov *chain, double *start, uint64_t count, struct mcv_job *job,
                        struct mcv_output *output, struct mcv_error *err)
{
    struct mcv_rng rng;
    struct mcv_text rows = {0};
    int result = 0;
    mcv_rng_init(&rng, job->seed, 0, 0, 0);
    accumulate(start, chain->size);
    for (size_t i = 0; i < chain->size; i++)
        accumulate(chain->matrix + i * chain->stride, chain->size);
    mcv_text_string(&rows, "state\t.iteration\n");
    const double *cumulative = start;
    for (uint64_t done = 1; done <= count && !result; done++) {
        size_t state = draw_state(cumulative, chain->size, &rng);
        cumulative = chain->matrix + state * chain->stride;
        mcv_cell_text(&rows, chain->states.items[state]);
        mcv_cell_number(&rows, (double)done, 0);
        mcv_row_end(&rows);
        if (rows.length >= MCV_ROWS_BATCH || rows.failed || done == count) {
            result = mcv_output_drain(output, &rows, err);
            mcv_progress(job, "steps", (double)done, (double)count);
        }
    }
    free(rows.data);
    return result;
}
