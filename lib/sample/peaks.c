#include "sample/peaks.h"

#include <math.h>
#include <stdlib.h>

#include "sample/dive.h"
#include "sample/terrain.h"

enum { STARTS_PER_PEAK = 12, DIVES = 4, MAX_STARTS = 200 };

struct search {
    struct mcv_terrain here;
    double log_size;
    struct mcv_cover *found;
    bool too_many;
    double walled_heights[MCV_MAX_PATCHES]; /* of the patches at walled points; NaN for the others */
    struct mcv_block block;
};

static double centre_of(const struct mcv_patch *patch, size_t i)
{
    return patch->kind == MCV_UPRIGHT ? patch->axes[i].centre : patch->origin[i];
}

/* Climbs stop at many places along one wall. Returns the walled patch that no gap parts from here, or the count. */
static size_t along_same_wall(struct search *s, double height)
{
    size_t c = 0;
    for (; c < s->found->count; c++) {
        bool joined = s->here.walled && !isnan(s->walled_heights[c]);
        for (int step = 1; step < 4 && joined; step++) {
            for (size_t i = 0; i < s->here.region->size; i++)
                s->here.z[i] = s->here.x[i] + (centre_of(&s->found->patches[c], i) - s->here.x[i]) * step / 4;
            joined = mcv_terrain_height(&s->here, s->here.z) > fmin(height, s->walled_heights[c]) - 3;
        }
        if (joined)
            break;
    }
    return c;
}

/* For log_density_at. Release its x with free(). */
static int make_block(struct mcv_block *block, size_t size, struct mcv_error *err)
{
    double *x = mcv_alloc(8 * (2 * size + 6), sizeof *x, err);
    if (!x)
        return -1;
    *block = (struct mcv_block){8, 8, x, x + 8 * size, x + 8 * (size + 1), x + 8 * (size + 2)};
    return 0;
}

static double log_density_at(const struct mcv_block *block, const struct mcv_region *region, const double *x,
                             const struct mcv_patch *patch)
{
    for (size_t i = 0; i < region->size * 8; i++)
        block->x[i] = x[i / 8];
    mcv_patch_log_spacing(patch, region->size, block, block->log_jacobian);
    return -*block->log_jacobian;
}

/* Puts patch c on the point that has been measured, and returns its log mass. */
static double place(struct search *s, size_t c, double height)
{
    struct mcv_patch *patch = &s->found->patches[c];
    size_t size = s->here.region->size;
    mcv_patch_place(patch, s->here.region, s->here.x, s->here.sd);
    if (size > 1 && size <= MCV_MAX_TURNED && !s->here.walled && mcv_terrain_slant(&s->here) > 0.4)
        mcv_patch_turn(patch, size, s->here.x, s->here.sd, s->here.shape, true);
    s->walled_heights[c] = s->here.walled ? height : NAN;
    return patch->log_mass = height - log_density_at(&s->block, s->here.region, s->here.x, patch);
}

/* Climbs from the current point. Returns 1 for a new peak, 0 for none, or -1. */
static int visit(struct search *s)
{
    double height = mcv_terrain_climb(&s->here), heaviest = fmax(s->log_size, mcv_cover_heaviest(s->found));
    if (height == -INFINITY)
        return s->here.failed ? -1 : 0;
    for (const struct mcv_patch *p = s->found->patches; p < s->found->patches + s->found->count; p++)
        if (p->log_mass + log_density_at(&s->block, s->here.region, s->here.x, p) > height - 2)
            return 0;
    mcv_terrain_measure(&s->here, height);
    size_t same = along_same_wall(s, height);
    if (same < s->found->count) {
        if (height > s->walled_heights[same])
            place(s, same, height);
        return s->here.failed ? -1 : 0;
    }

    if (s->found->count == MCV_MAX_PATCHES) {
        s->too_many = true;
        return 0;
    }
    if (!mcv_cover_add(s->found, s->here.err))
        return -1;
    if (!(place(s, s->found->count - 1, height) > heaviest - 25)) {
        s->found->count--;
        return s->here.failed ? -1 : 0;
    }

    return s->here.failed ? -1 : 1;
}

static int make_round(struct search *s, struct mcv_cover *round)
{
    size_t size = s->here.region->size;
    for (size_t c = 0; c < s->found->count && size > 1 && size <= MCV_MAX_TURNED; c++) {
        for (size_t i = 0; i < size; i++)
            s->here.x[i] = centre_of(&s->found->patches[c], i);
        mcv_terrain_measure(&s->here, mcv_terrain_height(&s->here, s->here.x));
        if (s->here.walled || isnan(mcv_terrain_slant(&s->here)))
            continue;
        struct mcv_patch *patch = mcv_cover_add(round, s->here.err);
        if (!patch)
            return -1;
        mcv_patch_turn(patch, size, s->here.x, s->here.sd, s->here.shape, true);
        patch->log_mass = s->found->patches[c].log_mass;
        if (patch->kind == MCV_TURNED)
            mcv_patch_round(patch, size);
        round->count -= patch->kind != MCV_ROUND || !mcv_terrain_fits_round(&s->here, patch);
    }
    mcv_cover_balance(round);
    return s->here.failed ? -1 : 0;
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
    for (size_t i = 0; i < s->here.region->size && best != SIZE_MAX; i++)
        s->here.x[i] = record->x[i * record->capacity + best];
    return best != SIZE_MAX;
}

static int search(struct search *s, const struct mcv_record *record, struct mcv_diver *diver, uint64_t budget)
{
    uint64_t end = s->here.sweep->evaluations + budget;
    /* Each kind of start goes on for as long as it keeps finding peaks. */
    size_t next = 0, hits = 0;
    for (size_t k = 0; k < record->starts[1]; k++)
        hits += record->log_weights[k] > -INFINITY;
    for (size_t k = 0;
         k < STARTS_PER_PEAK * MCV_MAX(s->found->count, 1) && s->here.sweep->evaluations < end && !s->too_many; k++) {
        if (!start_from_record(s, record, &next, k % 3 ? 1 : 1 + hits / (MCV_MAX(k, 16) * 4)))
            break;
        if (visit(s) < 0)
            return -1;
    }
    for (size_t k = 0, wanted = DIVES; k < wanted && k < MAX_STARTS && s->here.sweep->evaluations < end; k++) {
        double heaviest = fmax(s->log_size, mcv_cover_heaviest(s->found));
        int found = mcv_dive(diver, heaviest - 12, s->here.x, s->here.err);
        if (found <= 0)
            return found;
        if ((found = visit(s)) < 0)
            return -1;
        /* Where the integrand is zero in places, many dives end just outside a wall. */
        wanted += found || s->here.walled || !s->found->count ? DIVES : 0;
    }
    return 0;
}

int mcv_peaks_find(struct mcv_adapter *adapter, double log_size, uint64_t budget, struct mcv_cover *found,
                   struct mcv_cover *round, struct mcv_error *err)
{
    struct search s = {.log_size = log_size, .found = found};
    struct mcv_diver *diver = mcv_diver_new(adapter->sweep, err);
    int result = -1;
    if (diver && !mcv_terrain_init(&s.here, adapter->sweep, err) && !make_block(&s.block, found->region.size, err)) {
        result = search(&s, &adapter->record, diver, budget) ? -1 : s.too_many;
        drop_light_patches(found);
        if (!result)
            result = make_round(&s, round);
    }
    mcv_terrain_release(&s.here);
    mcv_diver_free(diver);
    free(s.block.x);
    return result;
}

int mcv_peaks_heaviest(const struct mcv_cover *found, const struct mcv_cover *cover, double *log_weight,
                       struct mcv_error *err)
{
    size_t size = found->region.size;
    struct mcv_block block;
    double *x = mcv_alloc(size, sizeof *x, err);
    if (!x || make_block(&block, size, err)) {
        free(x);
        return -1;
    }
    *log_weight = -INFINITY;
    for (const struct mcv_patch *peak = found->patches; peak < found->patches + found->count; peak++) {
        for (size_t i = 0; i < size; i++)
            x[i] = centre_of(peak, i);
        double height = peak->log_mass + log_density_at(&block, &found->region, x, peak), log_density = -INFINITY;
        for (const struct mcv_patch *patch = cover->patches; patch < cover->patches + cover->count; patch++)
            log_density = fmax(log_density, log_density_at(&block, &found->region, x, patch) - patch->halvings * M_LN2);
        *log_weight = isnan(height - log_density) ? INFINITY : fmax(*log_weight, height - log_density);
    }
    free(block.x);
    free(x);
    return 0;
}
