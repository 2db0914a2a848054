#include "sample/adapt.h"

#include <math.h>
#include <string.h>

#include "sample/knots.h"
#include "sample/linear_kernel.h"

static int make_room(struct mcv_adapter *a, size_t count, struct mcv_error *err)
{
    size_t size = a->sweep->region.size;
    if (count <= a->record.capacity)
        return 0;
    mcv_pool_release(&a->pool);
    a->record.capacity = 0;
    count = mcv_round_up(count, 8) + 8;
    size_t turned = size <= MCV_MAX_TURNED ? size : 0;
    a->record.x = mcv_pool_adopt(
        &a->pool, mcv_alloc_raw((size + 5) * count + 2 * size + turned * turned, sizeof(double), err), err);
    if (!a->record.x ||
        !(a->record.bins = mcv_pool_adopt(&a->pool, mcv_alloc_raw(size * count, sizeof(uint16_t), err), err)))
        return -1;
    a->record.capacity = count;
    a->record.log_weights = a->record.x + size * count;
    a->weights = a->record.log_weights + count;
    return 0;
}

/* One patch's points. */
struct sample {
    const struct mcv_adapter *adapter;
    size_t first, count;
    double *weights, *spare;
    double total, effective, log_total;
};

/* Sets the weights to the recorded ones raised to `power`. */
static void temper(struct sample *s, double power)
{
    const struct mcv_cubature_kernels *kernels = MCV_KERNELS(mcv_cubature_kernels);
    const double *log_weights = s->adapter->record.log_weights + s->first;
    size_t padded = mcv_round_up(s->count, 8);
    double *ones = s->spare + s->adapter->record.capacity;
    for (size_t k = 0; k < padded; k++) {
        s->weights[k] = ones[k] = 1;
        s->spare[k] = k < s->count ? power * log_weights[k] : -INFINITY;
    }
    double exponent = kernels->weigh(s->weights, ones, s->spare, padded);
    struct mcv_weighted_sums sums = kernels->sums(s->weights, NULL, padded);
    s->total = sums.sum;
    s->effective = sums.sum > 0 ? sums.sum * sums.sum / sums.squares : 0;
    s->log_total = log(sums.sum) + exponent * M_LN2;
}

static void refit_knots(const struct sample *s, struct mcv_patch *patch, size_t size)
{
    const struct mcv_record *record = &s->adapter->record;
    /* The noise of all axes together should add little variance. */
    size_t axes = patch->kind == MCV_ROUND ? 1 : size;
    double parts = (double)mcv_bins(size), reach = fmin(fmax(6 * parts * (double)axes / s->effective, 1), parts / 6);
    double kept = fmin(0.01 / (double)axes + 60 * sqrt((double)axes) / s->effective, 1);
    /* Squares lead to the least variance, but only even weights give them steadily. */
    bool squared = s->effective > 0.12 * (double)s->count;
    for (size_t i = 0; i < axes; i++) {
        const uint16_t *bins = record->bins + i * record->capacity + s->first;
        double masses[MCV_MAX_BINS] = {0};
        for (size_t k = 0; k < s->count; k++)
            masses[bins[k]] += s->weights[k] * (squared ? s->weights[k] : 1);
        mcv_axis_refit(&patch->axes[i], masses, mcv_bins(size), (size_t)reach, kept, squared);
    }
}

/* Leaves the recorded points centred and scaled. */
static void refit_place(const struct sample *s, struct mcv_patch *patch, const struct mcv_region *region, bool turn)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    const struct mcv_record *record = &s->adapter->record;
    size_t size = region->size;
    double *centre = s->spare + 3 * record->capacity, *sd = centre + size, *shape = sd + size;
    if (s->effective < (turn ? 2 * (double)size + 6 : 6))
        return;
    for (size_t k = 0; k < s->count; k++)
        s->spare[k] = sqrt(s->weights[k] / s->total);
    for (size_t i = 0; i < size; i++) {
        double *x = record->x + i * record->capacity + s->first;
        centre[i] = linear->dot(x, s->weights, s->count) / s->total;
        for (size_t k = 0; k < s->count; k++)
            x[k] = (x[k] - centre[i]) * s->spare[k];
        /* Too wide costs little, and too narrow much. */
        sd[i] = sqrt(linear->dot(x, x, s->count)) * (1 + 1 / sqrt(s->effective));
        if (!(sd[i] > 0 && sd[i] < INFINITY))
            return;
        for (size_t j = 0; turn && j <= i; j++)
            shape[i * size + j] = shape[j * size + i] =
                linear->dot(x, record->x + j * record->capacity + s->first, s->count) / (sd[i] * sd[j]) *
                pow(1 + 1 / sqrt(s->effective), 2);
    }
    if (turn)
        mcv_patch_turn(patch, size, centre, sd, shape, false);
    else
        mcv_patch_place(patch, region, centre, sd);
}

static void refit_cone(const struct sample *s, struct mcv_patch *patch, const struct mcv_region *region, bool scaled)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    const struct mcv_record *record = &s->adapter->record;
    double *sums = memset(s->spare, 0, s->count * sizeof *sums), *units = s->spare + 3 * record->capacity;
    double shift = 0, squares = 0;
    for (size_t i = 0; i < region->size; i++) {
        const double *x = record->x + i * record->capacity + s->first;
        double mean = linear->dot(x, s->weights, s->count) / s->total;
        double corner = mean - region->low[i] < region->high[i] - mean ? region->low[i] : region->high[i];
        units[i] = scaled ? mean - corner : copysign(1, mean - corner);
        linear->add_scaled(sums, 1 / units[i], x, s->count);
        shift += corner / units[i];
    }
    double centre = linear->dot(sums, s->weights, s->count) / s->total;
    for (size_t k = 0; k < s->count; k++)
        squares += s->weights[k] * (sums[k] - centre) * (sums[k] - centre);
    double sd = sqrt(squares / s->total) * (1 + 1 / sqrt(s->effective));
    if (s->effective >= 6 && sd > 0 && sd < INFINITY && centre > shift)
        mcv_patch_cone(patch, region, units, centre - shift, sd);
}

/* Returns whether it had to temper. */
static bool refit_patch(struct sample *s, struct mcv_patch *patch, const struct mcv_region *region,
                        enum mcv_refit refit)
{
    double hits = 0, power = 1;
    for (size_t k = 0; k < s->count; k++)
        hits += s->adapter->record.log_weights[s->first + k] > -INFINITY;
    double wanted = fmin(fmin(hits / 2, (double)s->count / 8), 40 + 12 * (double)region->size);
    for (int tries = 0; tries < 60 && s->effective < wanted; tries++)
        temper(s, power *= power > 0.1 ? 0.6 : 0.3);
    if (refit == MCV_REFIT_KNOTS)
        refit_knots(s, patch, region->size);
    else if (refit == MCV_REFIT_CONE || refit == MCV_REFIT_SCALED_CONE)
        refit_cone(s, patch, region, refit == MCV_REFIT_SCALED_CONE);
    else
        refit_place(s, patch, region, patch->kind != MCV_UPRIGHT || refit == MCV_REFIT_TURN);
    return power < 1 || hits < 30;
}

int mcv_adapt(struct mcv_adapter *a, struct mcv_cover *cover, uint64_t count, enum mcv_refit refit,
              struct mcv_trial *trial, struct mcv_error *err)
{
    struct mcv_tally tally = {-INFINITY};
    struct mcv_pass pass = {cover, NULL, MCV_SOBOL_POINTS, ++a->sweep->streams, 0, count, 0, 1, &tally, &a->record};
    /* A light patch needs as many points to be fitted as a heavy one. */
    for (size_t c = 0; c < cover->count && refit != MCV_REFIT_NOTHING; c++)
        cover->patches[c].halvings = MCV_MIN(cover->patches[c].halvings, 1);
    if (make_room(a, count * cover->count, err) || mcv_sweep_run(a->sweep, &pass, err))
        return -1;
    *trial =
        (struct mcv_trial){log(tally.size / tally.count) + tally.exponent * M_LN2,
                           tally.size > 0 ? tally.squares * tally.count / (tally.size * tally.size) - 1 : INFINITY};
    for (size_t c = 0; c < cover->count && refit != MCV_REFIT_NOTHING; c++) {
        struct sample s = {a, a->record.starts[c], a->record.starts[c + 1] - a->record.starts[c], a->weights,
                           a->weights + a->record.capacity};
        temper(&s, 1);
        cover->patches[c].log_mass = s.log_total - log(tally.count);
        trial->tempered |= s.total == 0 || refit_patch(&s, &cover->patches[c], &cover->region, refit);
    }
    mcv_cover_balance(cover);
    return 0;
}
