#include "sample/peaks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/ascent.h"
#include "sample/dive.h"
#include "sample/linear_kernel.h"

enum { STARTS_PER_PEAK = 12, DIVES = 4, MAX_STARTS = 200 };

struct search {
    struct mcv_sweep *sweep;
    const struct mcv_region *region;
    double log_size;
    struct mcv_cover *found;
    bool too_many;
    bool walled; /* the point being measured is cut off by a region where the integrand is zero */
    double walled_heights[MCV_MAX_PATCHES]; /* of the patches at such points; NaN for the others */
    struct mcv_machine *machine;
    struct mcv_error *err;
    bool failed;
    struct mcv_ascent ascent;
    double *x, *z, *gradient, *sd, *shape;
    struct mcv_block block;
};

/* Of log |f|. The gradient is left in the machine. */
static double height_at(struct search *s, const double *x)
{
    struct mcv_machine *m = s->machine;
    for (size_t i = 0; i < s->region->size; i++)
        if (!(x[i] > s->region->low[i] && x[i] < s->region->high[i]))
            return -INFINITY;
    memcpy(m->point, x, s->region->size * sizeof *x);
    mcv_machine_run(m, NULL);
    s->sweep->evaluations++;
    s->failed = s->failed || mcv_machine_settle(m, 1, s->err);
    double height = *m->log_density + log(fabs(*m->factor));
    return !s->failed && height < INFINITY ? height : -INFINITY;
}

/* Climbing is done on the whole line, with the Jacobian, which keeps peaks off the edges and off poles. */
static double from_line(const struct mcv_region *region, size_t i, double z, double *slope, double *pull)
{
    double low = region->low[i], high = region->high[i];
    if (isfinite(high - low)) {
        double share = 1 / (1 + exp(-z));
        *slope = (high - low) * share * (1 - share);
        *pull = 1 - 2 * share;
        return low + (high - low) * share;
    }
    *pull = isfinite(low) || isfinite(high);
    *slope = isfinite(low) ? exp(z) : isfinite(high) ? -exp(z) : 1;
    return isfinite(low) ? low + *slope : isfinite(high) ? high + *slope : z;
}

static double to_line(const struct mcv_region *region, size_t i, double x)
{
    double low = region->low[i], high = region->high[i];
    if (isfinite(high - low))
        return log((x - low) / (high - x));
    return isfinite(low) ? log(x - low) : isfinite(high) ? log(high - x) : x;
}

static double height_on_line(void *context, const double *z, double *gradient)
{
    struct search *s = context;
    double log_jacobian = 0;
    for (size_t i = 0; i < s->region->size; i++) {
        s->x[i] = from_line(s->region, i, z[i], &s->sd[i], &gradient[i]);
        log_jacobian += log(fabs(s->sd[i]));
    }
    double height = height_at(s, s->x);
    for (size_t i = 0; i < s->region->size && height > -INFINITY; i++)
        gradient[i] += isfinite(s->machine->gradient[i] * s->sd[i]) ? s->machine->gradient[i] * s->sd[i] : 0;
    return height > -INFINITY ? height + log_jacobian : height;
}

/* How far along axis i the integrand stays within two sds' fall of `height`. */
static double reach(struct search *s, size_t i, double height, double step)
{
    double centre = s->x[i], inside = 0, outside = INFINITY, fall = 0;
    bool walled = false;
    for (int tries = 0; tries < 200 && outside > 1.2 * inside && fall < 1.5 && fabs(step) < 1e150; tries++) {
        s->x[i] = centre + step;
        double there = height_at(s, s->x);
        bool in_region = s->x[i] > s->region->low[i] && s->x[i] < s->region->high[i];
        if (there <= height - 2)
            walled = there == -INFINITY && in_region;
        if (there > height - 2)
            inside = fabs(step), fall = height - there;
        else
            outside = fabs(step);
        step = copysign(isinf(outside) ? inside * 4 : inside ? sqrt(inside * outside) : outside / 4, step);
        if (centre + step == centre)
            break;
    }
    s->x[i] = centre;
    s->walled |= walled;
    return fall > 1 && !walled ? inside * sqrt(2 / fall) : inside; /* exact for a Gaussian */
}

/* A climb that ends at a wall says little of the width, so the point is then moved to the middle along each axis. */
static void measure(struct search *s, double height)
{
    s->walled = false;
    for (int round = 0; round < (s->walled ? 4 : 1); round++) {
        double guess = 0.3;
        for (size_t i = 0; i < s->region->size; i++) {
            double up = reach(s, i, height, guess), down = reach(s, i, height, -fmax(up, 1e-3 * guess));
            s->sd[i] = fmax((up + down) / 4, fmax(fabs(s->x[i]) * 1e-14, 1e-200));
            s->x[i] += s->walled ? (up - down) / 2 : 0;
            guess = 2 * s->sd[i];
        }
    }
}

static double centre_of(const struct mcv_patch *patch, size_t i)
{
    return patch->kind == MCV_UPRIGHT ? patch->axes[i].centre : patch->origin[i];
}

/* Climbs stop at many places along one wall. Returns the walled patch that no gap parts from here, or the count. */
static size_t along_same_wall(struct search *s, double height)
{
    size_t c = 0;
    for (; c < s->found->count; c++) {
        bool joined = s->walled && !isnan(s->walled_heights[c]);
        for (int step = 1; step < 4 && joined; step++) {
            for (size_t i = 0; i < s->region->size; i++)
                s->z[i] = s->x[i] + (centre_of(&s->found->patches[c], i) - s->x[i]) * step / 4;
            joined = height_at(s, s->z) > fmin(height, s->walled_heights[c]) - 3;
        }
        if (joined)
            break;
    }
    return c;
}

/* Fills `shape` with minus the second derivatives, in units of sd. Returns the greatest correlation in them, or NaN if
 * the peak is no bell. */
static double slant_here(struct search *s)
{
    size_t size = s->region->size;
    double *h = s->shape, slant = 0;
    for (size_t i = 0; i < size; i++) {
        double centre = s->x[i], step = 1e-4 * s->sd[i];
        for (int side = 0; side < 2; side++) {
            s->x[i] = centre + (side ? step : -step);
            bool inside = height_at(s, s->x) > -INFINITY;
            s->x[i] = centre;
            if (!inside)
                return NAN;
            for (size_t j = 0; j < size; j++)
                h[i * size + j] =
                    side ? (h[i * size + j] - s->machine->gradient[j]) * s->sd[j] / 2e-4 : s->machine->gradient[j];
        }
        if (!(h[i * size + i] > 0.2 && h[i * size + i] < 5))
            return NAN;
        for (size_t j = 0; j < i; j++) {
            h[i * size + j] = h[j * size + i] = (h[i * size + j] + h[j * size + i]) / 2;
            slant = fmax(slant, fabs(h[i * size + j]) / sqrt(h[i * size + i] * h[j * size + j]));
        }
    }
    return slant < 1 ? slant : NAN;
}

/* For log_density_here. Release block.x with free(). */
static int make_block(struct search *s, struct mcv_error *err)
{
    size_t size = s->region->size;
    double *x = mcv_alloc(8 * (2 * size + 6), sizeof *x, err);
    if (!x)
        return -1;
    s->block = (struct mcv_block){8, 8, x, x + 8 * size, x + 8 * (size + 1), x + 8 * (size + 2)};
    return 0;
}

static double log_density_here(struct search *s, const struct mcv_patch *patch)
{
    for (size_t i = 0; i < s->region->size * 8; i++)
        s->block.x[i] = s->x[i / 8];
    mcv_patch_log_spacing(patch, s->region->size, &s->block, s->block.log_jacobian);
    return -*s->block.log_jacobian;
}

/* Puts patch c on the point that has been measured, and returns its log mass. */
static double place(struct search *s, size_t c, double height)
{
    struct mcv_patch *patch = &s->found->patches[c];
    size_t size = s->region->size;
    mcv_patch_place(patch, s->region, s->x, s->sd);
    if (size > 1 && size <= MCV_MAX_TURNED && !s->walled && slant_here(s) > 0.4)
        mcv_patch_turn(patch, size, s->x, s->sd, s->shape, true);
    s->walled_heights[c] = s->walled ? height : NAN;
    return patch->log_mass = height - log_density_here(s, patch);
}

/* Climbs from s->x. Returns 1 for a new peak, 0 for none, or -1. */
static int visit(struct search *s)
{
    size_t size = s->region->size;
    for (size_t i = 0; i < size; i++)
        s->z[i] = to_line(s->region, i, s->x[i]);
    if (height_on_line(s, s->z, s->gradient) > -INFINITY)
        mcv_ascend(&s->ascent, s->z, s->gradient, 1e-5, 60 + 20 * size);
    height_on_line(s, s->z, s->gradient);
    double height = height_at(s, s->x), heaviest = fmax(s->log_size, mcv_cover_heaviest(s->found));
    if (height == -INFINITY)
        return s->failed ? -1 : 0;
    for (const struct mcv_patch *p = s->found->patches; p < s->found->patches + s->found->count; p++)
        if (p->log_mass + log_density_here(s, p) > height - 2)
            return 0;
    measure(s, height);
    size_t same = along_same_wall(s, height);
    if (same < s->found->count) {
        if (height > s->walled_heights[same])
            place(s, same, height);
        return s->failed ? -1 : 0;
    }

    if (s->found->count == MCV_MAX_PATCHES) {
        s->too_many = true;
        return 0;
    }
    if (!mcv_cover_add(s->found, s->err))
        return -1;
    if (!(place(s, s->found->count - 1, height) > heaviest - 25)) {
        s->found->count--;
        return s->failed ? -1 : 0;
    }

    return s->failed ? -1 : 1;
}

/* Newton's step from the origin of a round patch, since the climb's Jacobian has pulled that off the peak. */
static double polish(struct search *s, struct mcv_patch *patch)
{
    size_t size = s->region->size;
    double height = height_at(s, patch->origin);
    for (size_t k = 0; k < size; k++) {
        s->z[k] = 0;
        for (size_t i = 0; i < size; i++)
            s->z[k] += patch->matrix[i * size + k] * s->machine->gradient[i];
    }
    for (size_t i = 0; i < size; i++)
        s->x[i] = patch->origin[i] + MCV_KERNELS(mcv_linear_kernels)->dot(patch->matrix + i * size, s->z, size);
    double there = height_at(s, s->x);
    if (there > height)
        memcpy(patch->origin, s->x, size * sizeof *s->x);
    return fmax(there, height);
}

/* Whether the integrand falls off much as the patch's bell does, along each of its axes. */
static bool fits(struct search *s, const struct mcv_patch *patch, double height)
{
    size_t size = s->region->size;
    for (size_t k = 0; k < 2 * size; k++) {
        for (size_t i = 0; i < size; i++)
            s->x[i] = patch->origin[i] + patch->matrix[i * size + k / 2] * (k % 2 ? 2 : -2);
        double fall = height - height_at(s, s->x);
        if (!(fall > 0.5 && fall < 6))
            return false;
    }
    return true;
}

static int make_round(struct search *s, struct mcv_cover *round)
{
    size_t size = s->region->size;
    for (size_t c = 0; c < s->found->count && size > 1 && size <= MCV_MAX_TURNED; c++) {
        for (size_t i = 0; i < size; i++)
            s->x[i] = centre_of(&s->found->patches[c], i);
        measure(s, height_at(s, s->x));
        if (s->walled || isnan(slant_here(s)))
            continue;
        struct mcv_patch *patch = mcv_cover_add(round, s->err);
        if (!patch)
            return -1;
        mcv_patch_turn(patch, size, s->x, s->sd, s->shape, true);
        patch->log_mass = s->found->patches[c].log_mass;
        if (patch->kind == MCV_TURNED)
            mcv_patch_round(patch, size);
        round->count -= patch->kind != MCV_ROUND || !fits(s, patch, polish(s, patch));
    }
    mcv_cover_balance(round);
    return s->failed ? -1 : 0;
}

static void drop_light_patches(struct mcv_cover *cover)
{
    double heaviest = mcv_cover_heaviest(cover);
    size_t kept = 0;
    for (size_t c = 0; c < cover->count; c++)
        if (cover->patches[c].log_mass > heaviest - 25)
            cover->patches[kept++] = cover->patches[c];
    cover->count = kept;
    mcv_cover_balance(cover);
}

/* The heaviest of the next `among` recorded points that have any weight. False if there is none left. */
static bool start_from_record(struct search *s, const struct mcv_record *record, size_t *next, size_t among)
{
    size_t best = SIZE_MAX;
    for (; *next < record->starts[1] && among; ++*next) {
        if (record->log_weights[*next] == -INFINITY)
            continue;
        among--;
        best = best == SIZE_MAX || record->log_weights[*next] > record->log_weights[best] ? *next : best;
    }
    for (size_t i = 0; i < s->region->size && best != SIZE_MAX; i++)
        s->x[i] = record->x[i * record->capacity + best];
    return best != SIZE_MAX;
}

static int search(struct search *s, const struct mcv_record *record, struct mcv_diver *diver, uint64_t budget)
{
    uint64_t end = s->sweep->evaluations + budget;
    /* Each kind of start goes on for as long as it keeps finding peaks. */
    size_t next = 0, hits = 0;
    for (size_t k = 0; k < record->starts[1]; k++)
        hits += record->log_weights[k] > -INFINITY;
    for (size_t k = 0; k < STARTS_PER_PEAK * MCV_MAX(s->found->count, 1) && s->sweep->evaluations < end && !s->too_many;
         k++) {
        if (!start_from_record(s, record, &next, k % 3 ? 1 : 1 + hits / (MCV_MAX(k, 16) * 4)))
            break;
        if (visit(s) < 0)
            return -1;
    }
    for (size_t k = 0, wanted = DIVES; k < wanted && k < MAX_STARTS && s->sweep->evaluations < end; k++) {
        double heaviest = fmax(s->log_size, mcv_cover_heaviest(s->found));
        int found = mcv_dive(diver, heaviest - 12, s->x, s->err);
        if (found <= 0)
            return found;
        if ((found = visit(s)) < 0)
            return -1;
        /* Where the integrand is zero in places, many dives end just outside a wall. */
        wanted += found || s->walled || !s->found->count ? DIVES : 0;
    }
    return 0;
}

int mcv_peaks_find(struct mcv_adapter *adapter, double log_size, uint64_t budget, struct mcv_cover *found,
                   struct mcv_cover *round, struct mcv_error *err)
{
    struct mcv_sweep *sweep = adapter->sweep;
    size_t size = sweep->region.size, padded = mcv_round_up(size, 8), turned = size <= MCV_MAX_TURNED ? size : 0;
    struct search s = {sweep, &sweep->region, log_size, found, .err = err};
    struct mcv_diver *diver = mcv_diver_new(sweep, err);
    double *memory = diver ? mcv_alloc((MCV_ASCENT_VECTORS + 4) * padded + turned * turned, sizeof *memory, err) : NULL;
    int result = -1;
    if (memory && !make_block(&s, err) &&
        (s.machine = mcv_machine_new(sweep->program, MCV_AT_BOX, MCV_WANT_FACTOR | MCV_WANT_GRADIENT, 1, err))) {
        s.ascent = (struct mcv_ascent){size, height_on_line, NULL, &s, memory};
        s.x = memory + MCV_ASCENT_VECTORS * padded;
        s.z = s.x + padded;
        s.gradient = s.z + padded;
        s.sd = s.gradient + padded;
        s.shape = s.sd + padded;
        result = search(&s, &adapter->record, diver, budget) ? -1 : s.too_many;
        drop_light_patches(found);
        if (!result)
            result = make_round(&s, round);
    }
    mcv_machine_free(s.machine);
    mcv_diver_free(diver);
    free(s.block.x);
    free(memory);
    return result;
}

int mcv_peaks_missed(const struct mcv_cover *found, const struct mcv_cover *cover, double log_size,
                     struct mcv_error *err)
{
    size_t size = found->region.size;
    struct search s = {.region = &found->region, .x = mcv_alloc(size, sizeof *s.x, err)};
    if (!s.x || make_block(&s, err)) {
        free(s.x);
        return -1;
    }
    bool missed = false;
    for (const struct mcv_patch *peak = found->patches; peak < found->patches + found->count; peak++) {
        for (size_t i = 0; i < size; i++)
            s.x[i] = centre_of(peak, i);
        double height = peak->log_mass + log_density_here(&s, peak), log_density = -INFINITY;
        for (const struct mcv_patch *patch = cover->patches; patch < cover->patches + cover->count; patch++)
            log_density = fmax(log_density, log_density_here(&s, patch) - patch->halvings * M_LN2);
        missed |= !(height - log_density < log_size + log(100));
    }
    free(s.block.x);
    free(s.x);
    return missed;
}
