#include "sample/cover.h"

#include <math.h>
#include <string.h>

#include "lang/special.h"
#include "sample/linear_kernel.h"

/* A tailed axis of this scale is nearly linear over the bulk of a bell of sd 1. */
static const double bell_scale = 4;

double mcv_region_inside(const struct mcv_region *region, size_t i)
{
    double low = region->low[i], high = region->high[i], share = 0.3 + 0.4 * fmod(0.618034 * (double)(i + 1), 1);
    if (isfinite(high - low))
        return low + share * (high - low);
    return isfinite(low) ? low + share * (1 + fabs(low)) : isfinite(high) ? high - share * (1 + fabs(high)) : share;
}

static double tailed_t(double z)
{
    return fabs(z) > 1e100 ? copysign(1, z) : z / (0.5 + sqrt(0.25 + z * z));
}

static void set_axis(struct mcv_axis *axis, double centre, double scale, double low, double high)
{
    *axis = (struct mcv_axis){centre, scale, true, 1, axis->knots};
    axis->knots[0] = tailed_t((low - centre) / scale);
    axis->knots[1] = axis->knots[2] = tailed_t((high - centre) / scale);
}

static void set_even(struct mcv_axis *axis, double low, double high)
{
    *axis = (struct mcv_axis){low, high - low, false, 1, axis->knots};
    axis->knots[0] = 0;
    axis->knots[1] = axis->knots[2] = 1;
}

static void add_up_scales(struct mcv_patch *patch, size_t size)
{
    patch->log_scale = 0;
    for (size_t i = 0; i < size; i++)
        patch->log_scale += log(patch->axes[i].scale);
}

struct mcv_patch *mcv_cover_add(struct mcv_cover *cover, struct mcv_error *err)
{
    size_t size = cover->region.size, turned = size <= MCV_MAX_TURNED ? size : 0;
    struct mcv_patch *patch = &cover->patches[cover->count];
    struct mcv_axis *axes = mcv_pool_alloc(&cover->pool, size, sizeof *axes, err);
    size_t doubles = size * (mcv_bins(size) + 2) + turned * (1 + 2 * turned);
    double *memory = axes ? mcv_pool_adopt(&cover->pool, mcv_alloc_raw(doubles, sizeof *memory, err), err) : NULL;
    if (!memory)
        return NULL;
    memset(memory, 0, turned * (1 + 2 * turned) * sizeof *memory);
    *patch = (struct mcv_patch){axes, MCV_UPRIGHT, memory, memory + turned, memory + turned * (1 + turned)};
    for (size_t i = 0; i < size; i++) {
        double low = cover->region.low[i], high = cover->region.high[i];
        axes[i].knots = memory + turned * (1 + 2 * turned) + i * (mcv_bins(size) + 2);
        double centre = fmin(fmax(0, low), high);
        if (isfinite(high - low))
            set_even(&axes[i], low, high);
        else
            set_axis(&axes[i], centre, fmax(2, fabs(centre)), low, high);
    }
    add_up_scales(patch, size);
    cover->count++;
    return patch;
}

int mcv_cover_copy(struct mcv_cover *to, const struct mcv_cover *from, struct mcv_error *err)
{
    size_t size = from->region.size;
    mcv_pool_release(&to->pool);
    *to = (struct mcv_cover){from->region};
    for (const struct mcv_patch *source = from->patches; source < from->patches + from->count; source++) {
        struct mcv_patch *patch = mcv_cover_add(to, err);
        if (!patch)
            return -1;
        if (source->kind != MCV_UPRIGHT)
            memcpy(patch->origin, source->origin, size * (1 + 2 * size) * sizeof(double));
        for (size_t i = 0; i < size; i++) {
            double *knots =
                memcpy(patch->axes[i].knots, source->axes[i].knots, (source->axes[i].bins + 2) * sizeof *knots);
            patch->axes[i] = source->axes[i];
            patch->axes[i].knots = knots;
        }
        patch->kind = source->kind;
        patch->log_scale = source->log_scale;
        patch->log_mass = source->log_mass;
        patch->halvings = source->halvings;
    }
    return 0;
}

double mcv_cover_heaviest(const struct mcv_cover *cover)
{
    double heaviest = -INFINITY;
    for (size_t c = 0; c < cover->count; c++)
        heaviest = fmax(heaviest, cover->patches[c].log_mass);
    return heaviest;
}

void mcv_cover_balance(struct mcv_cover *cover)
{
    double heaviest = mcv_cover_heaviest(cover);
    for (struct mcv_patch *p = cover->patches; p < cover->patches + cover->count; p++)
        p->halvings = p->log_mass == heaviest ? 0 : (int)fmin((heaviest - p->log_mass) / M_LN2 + 0.3, MCV_MAX_HALVINGS);
}

double mcv_cover_shares(const struct mcv_cover *cover)
{
    double total = 0;
    for (size_t c = 0; c < cover->count; c++)
        total += 1.0 / (1 << cover->patches[c].halvings);
    return total;
}

static void set_bell(struct mcv_axis *axis, size_t bins, double centre, double sd, double low, double high)
{
    set_axis(axis, centre, bell_scale * sd, low, high);
    double first = erfc((centre - low) / sd * M_SQRT1_2) / 2, last = erfc((centre - high) / sd * M_SQRT1_2) / 2;
    axis->bins = bins;
    axis->knots[bins] = axis->knots[bins + 1] = axis->knots[1];
    /* The end bins reach out to the ends of the range, so they are left less of the bell than the others. */
    for (size_t k = 1; k < bins; k++)
        axis->knots[k] = tailed_t(mcv_normal_quantile(first + (last - first) * (k - 0.9) / (bins - 1.8)) / bell_scale);
}

void mcv_patch_place(struct mcv_patch *patch, const struct mcv_region *region, const double *centre, const double *sd)
{
    patch->kind = MCV_UPRIGHT;
    for (size_t i = 0; i < region->size; i++)
        set_bell(&patch->axes[i], mcv_bins(region->size), fmin(fmax(centre[i], region->low[i]), region->high[i]), sd[i],
                 region->low[i], region->high[i]);
    add_up_scales(patch, region->size);
}

void mcv_patch_turn(struct mcv_patch *patch, size_t size, const double *centre, const double *sd, double *shape,
                    bool inverted)
{
    const struct mcv_linear_kernels *linear = MCV_KERNELS(mcv_linear_kernels);
    /* Once orthogonal, the rows of a symmetric matrix are its eigenvectors times their eigenvalues. */
    for (size_t i = 0; i < size; i++)
        shape[i * size + i] += 1e-11;
    double worst = 1;
    for (int sweep = 0; sweep < 60 && worst > 1e-26; sweep++) {
        worst = 0;
        for (size_t i = 0; i < size; i++)
            for (size_t j = 0; j < i; j++)
                worst = fmax(worst, linear->rotate_apart(shape + i * size, shape + j * size, size));
    }
    if (!(worst < 1e-20))
        return; /* its matrix and inverse would disagree */
    patch->kind = MCV_TURNED;
    for (size_t k = 0; k < size; k++) {
        const double *row = shape + k * size;
        double eigenvalue = sqrt(linear->dot(row, row, size));
        set_bell(&patch->axes[k], mcv_bins(size), 0, pow(eigenvalue, inverted ? -0.5 : 0.5), -INFINITY, INFINITY);
        for (size_t i = 0; i < size; i++) {
            patch->matrix[i * size + k] = row[i] / eigenvalue * sd[i];
            patch->inverse[k * size + i] = row[i] / eigenvalue / sd[i];
        }
    }
    add_up_scales(patch, size);
    for (size_t i = 0; i < size; i++) {
        patch->origin[i] = centre[i];
        patch->log_scale += log(sd[i]);
    }
}

void mcv_patch_round(struct mcv_patch *patch, size_t size)
{
    double n = (double)size, scale = 1.5 * sqrt(n);
    for (size_t k = 0; k < size; k++) {
        double sd = patch->axes[k].scale / bell_scale;
        for (size_t i = 0; i < size; i++) {
            patch->matrix[i * size + k] *= sd;
            patch->inverse[k * size + i] /= sd;
        }
    }
    patch->kind = MCV_ROUND;
    patch->log_scale += log(scale) - n * log(bell_scale) + M_LN2 + n / 2 * log(M_PI) - mcv_lgamma(n / 2);
    /* With no knots the weights are smooth along the radius, which suits Sobol points. */
    set_axis(patch->axes, 0, scale, 0, INFINITY);
}

void mcv_patch_cone(struct mcv_patch *patch, const struct mcv_region *region, const double *units, double centre,
                    double sd)
{
    size_t size = region->size;
    patch->kind = MCV_CONE;
    set_bell(patch->axes, mcv_bins(size), centre, sd, 0, INFINITY);
    patch->log_scale = log(patch->axes->scale) - mcv_lgamma((double)size);
    memset(patch->matrix, 0, size * size * sizeof *patch->matrix);
    for (size_t i = 0; i < size; i++) {
        patch->origin[i] = units[i] > 0 ? region->low[i] : region->high[i];
        patch->matrix[i * size + i] = units[i];
        patch->log_scale += log(fabs(units[i]));
        if (i > 0)
            set_even(&patch->axes[i], 0, 1);
    }
}
