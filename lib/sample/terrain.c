#include "sample/terrain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/linear_kernel.h"

/* The gradient is left in the machine. */
double mcv_terrain_height(struct mcv_terrain *t, const double *x)
{
    struct mcv_machine *m = t->machine;
    for (size_t i = 0; i < t->region->size; i++)
        if (!(x[i] > t->region->low[i] && x[i] < t->region->high[i]))
            return -INFINITY;
    memcpy(m->point, x, t->region->size * sizeof *x);
    mcv_machine_run(m, NULL);
    t->sweep->evaluations++;
    t->failed = t->failed || mcv_machine_settle(m, 1, t->err);
    double height = *m->log_density + log(fabs(*m->factor));
    return !t->failed && height < INFINITY ? height : -INFINITY;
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

/* Sets the current point, and `sd` to the map's slopes. Returns the log Jacobian, and leaves its gradient. */
static double move_to(struct mcv_terrain *t, const double *z, double *gradient)
{
    double log_jacobian = 0;
    for (size_t i = 0; i < t->region->size; i++) {
        t->x[i] = from_line(t->region, i, z[i], &t->sd[i], &gradient[i]);
        log_jacobian += log(fabs(t->sd[i]));
    }
    return log_jacobian;
}

static double height_on_line(void *context, const double *z, double *gradient)
{
    struct mcv_terrain *t = context;
    double log_jacobian = move_to(t, z, gradient), height = mcv_terrain_height(t, t->x);
    for (size_t i = 0; i < t->region->size && height > -INFINITY; i++)
        gradient[i] += isfinite(t->machine->gradient[i] * t->sd[i]) ? t->machine->gradient[i] * t->sd[i] : 0;
    return height > -INFINITY ? height + log_jacobian : height;
}

/* The Jacobian would pull a climb off a level ledge beside an edge, so that stays where it is. */
double mcv_terrain_climb(struct mcv_terrain *t)
{
    for (size_t i = 0; i < t->region->size; i++)
        t->start[i] = t->z[i] = to_line(t->region, i, t->x[i]);
    double first = height_on_line(t, t->z, t->gradient), steepness = 0;
    for (size_t i = 0; i < t->region->size; i++) {
        first -= log(fabs(t->sd[i]));
        steepness += fabs(t->machine->gradient[i] * t->sd[i]);
    }
    if (first > -INFINITY)
        mcv_ascend(&t->ascent, t->z, t->gradient, 1e-5, 60 + 20 * t->region->size);
    move_to(t, t->z, t->gradient);
    double height = mcv_terrain_height(t, t->x);
    if (!(steepness < 0.1 && height < first - 1.5))
        return height;
    move_to(t, t->start, t->gradient);
    return mcv_terrain_height(t, t->x);
}

/* How far along axis i the integrand stays within two sds' fall of `height`. */
static double reach(struct mcv_terrain *t, size_t i, double height, double step)
{
    double centre = t->x[i], inside = 0, outside = INFINITY, fall = 0;
    bool walled = false;
    for (int tries = 0; tries < 200 && outside > 1.2 * inside && fall < 1.5 && fabs(step) < 1e150; tries++) {
        t->x[i] = centre + step;
        double there = mcv_terrain_height(t, t->x);
        bool in_region = t->x[i] > t->region->low[i] && t->x[i] < t->region->high[i];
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
    t->x[i] = centre;
    t->walled |= walled;
    return fall > 1 && !walled ? inside * sqrt(2 / fall) : inside; /* exact for a Gaussian */
}

/* A climb that ends at a wall says little of the width, so the point is then moved to the middle along each axis. */
void mcv_terrain_measure(struct mcv_terrain *t, double height)
{
    t->walled = false;
    for (int round = 0; round < (t->walled ? 4 : 1); round++) {
        double guess = 0.3;
        for (size_t i = 0; i < t->region->size; i++) {
            double up = reach(t, i, height, guess), down = reach(t, i, height, -fmax(up, 1e-3 * guess));
            t->sd[i] = fmax((up + down) / 4, fmax(fabs(t->x[i]) * 1e-14, 1e-200));
            t->x[i] += t->walled ? (up - down) / 2 : 0;
            guess = 2 * t->sd[i];
        }
    }
}

double mcv_terrain_slant(struct mcv_terrain *t)
{
    size_t size = t->region->size;
    double *h = t->shape, slant = 0;
    for (size_t i = 0; i < size; i++) {
        double centre = t->x[i], step = 1e-4 * t->sd[i];
        for (int side = 0; side < 2; side++) {
            t->x[i] = centre + (side ? step : -step);
            bool inside = mcv_terrain_height(t, t->x) > -INFINITY;
            t->x[i] = centre;
            if (!inside)
                return NAN;
            for (size_t j = 0; j < size; j++)
                h[i * size + j] =
                    side ? (h[i * size + j] - t->machine->gradient[j]) * t->sd[j] / 2e-4 : t->machine->gradient[j];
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

/* Newton's step from the origin of a round patch, since the climb's Jacobian has pulled that off the peak. */
static double polish(struct mcv_terrain *t, struct mcv_patch *patch)
{
    size_t size = t->region->size;
    double height = mcv_terrain_height(t, patch->origin);
    for (size_t k = 0; k < size; k++) {
        t->z[k] = 0;
        for (size_t i = 0; i < size; i++)
            t->z[k] += patch->matrix[i * size + k] * t->machine->gradient[i];
    }
    for (size_t i = 0; i < size; i++)
        t->x[i] = patch->origin[i] + MCV_KERNELS(mcv_linear_kernels)->dot(patch->matrix + i * size, t->z, size);
    double there = mcv_terrain_height(t, t->x);
    if (there > height)
        memcpy(patch->origin, t->x, size * sizeof *t->x);
    return fmax(there, height);
}

/* Whether the integrand falls off much as the patch's bell does, along each of its axes. */
static bool fits(struct mcv_terrain *t, const struct mcv_patch *patch, double height)
{
    size_t size = t->region->size;
    for (size_t k = 0; k < 2 * size; k++) {
        for (size_t i = 0; i < size; i++)
            t->x[i] = patch->origin[i] + patch->matrix[i * size + k / 2] * (k % 2 ? 2 : -2);
        double fall = height - mcv_terrain_height(t, t->x);
        if (!(fall > 0.5 && fall < 6))
            return false;
    }
    return true;
}

bool mcv_terrain_fits_round(struct mcv_terrain *t, struct mcv_patch *patch)
{
    return fits(t, patch, polish(t, patch));
}

int mcv_terrain_init(struct mcv_terrain *t, struct mcv_sweep *sweep, struct mcv_error *err)
{
    size_t size = sweep->region.size, padded = mcv_round_up(size, 8), turned = size <= MCV_MAX_TURNED ? size : 0;
    double *memory = mcv_alloc((MCV_ASCENT_VECTORS + 5) * padded + turned * turned, sizeof *memory, err);
    *t = (struct mcv_terrain){sweep, &sweep->region, .err = err, .ascent = {size, height_on_line, NULL, t, memory}};
    if (!memory)
        return -1;
    t->x = memory + MCV_ASCENT_VECTORS * padded;
    t->z = t->x + padded;
    t->gradient = t->z + padded;
    t->sd = t->gradient + padded;
    t->start = t->sd + padded;
    t->shape = t->start + padded;
    t->machine = mcv_machine_new(sweep->program, MCV_AT_BOX, MCV_WANT_FACTOR | MCV_WANT_GRADIENT, 1, err);
    return t->machine ? 0 : -1;
}

void mcv_terrain_release(struct mcv_terrain *t)
{
    mcv_machine_free(t->machine);
    free(t->ascent.scratch);
}
