#include "sample/poles.h"

#include <float.h>
#include <math.h>

/* Each axis is probed from BASES points, toward both ends, at two depths. */
enum { BASES = 2, PROBES = 4 * BASES, MOST_AXES = 256 };
static const double depths[2] = {1e-6, 1e-9}, least_order = 0.1;

/* The point that is `depth` of the way back from an end to x; toward infinity, as much farther out. */
static double toward(double end, double x, double depth)
{
    return isfinite(end) ? end + (x - end) * depth : x + copysign(1 + fabs(x), end) / depth;
}

/* The a for which the mapped integrand grows as depth^-a, from the probes at both depths; NaN if it has no value. */
static double order_of(const struct mcv_machine *m, size_t lane, double end)
{
    double rise = m->log_density[lane + 1] - m->log_density[lane] + log(fabs(m->factor[lane + 1] / m->factor[lane]));
    return isfinite(rise) ? rise / log(depths[0] / depths[1]) + (isfinite(end) ? 0 : 2) : NAN;
}

static bool choose_bases(const struct mcv_record *record, size_t *bases)
{
    size_t found = 0;
    for (size_t k = 0; k < record->starts[1] && found < BASES; k++)
        if (record->log_weights[k] > -INFINITY)
            bases[found++] = k;
    return found == BASES;
}

/* Runs the probes of `count` axes from `first`. Those of one axis are by end, then base, then depth. */
static const struct mcv_machine *probe(const struct mcv_adapter *a, const size_t *bases, size_t first, size_t count)
{
    const struct mcv_region *region = &a->sweep->region;
    struct mcv_machine *m = mcv_sweep_machine(a->sweep);
    struct mcv_rng rng;
    for (size_t i = 0; i < region->size; i++)
        for (size_t k = 0; k < m->lanes; k++) {
            double x = a->record.x[i * a->record.capacity + bases[k / 2 % BASES]];
            double end = k / (2 * BASES) % 2 ? region->high[i] : region->low[i];
            m->point[i * m->lanes + k] = first + k / PROBES == i ? toward(end, x, depths[k % 2]) : x;
        }
    mcv_sweep_rng(a->sweep, &rng);
    mcv_machine_run(m, &rng);
    a->sweep->evaluations += count * PROBES;
    return m;
}

int mcv_poles_find(const struct mcv_adapter *a, double negligible, struct mcv_error *err)
{
    struct mcv_sweep *sweep = a->sweep;
    size_t size = sweep->region.size, at_once = sweep->lanes / PROBES, bases[BASES];
    if (size > MOST_AXES || !choose_bases(&a->record, bases))
        return 0;
    const struct mcv_machine *m = NULL;
    for (size_t face = 0; face < 2 * size; face++) {
        size_t i = face / 2, lane = face % (2 * at_once) * 2 * BASES;
        if (lane == 0)
            m = probe(a, bases, i, MCV_MIN(at_once, size - i));
        double end = face % 2 ? sweep->region.high[i] : sweep->region.low[i];
        double order = fmax(order_of(m, lane, end), order_of(m, lane + 2, end));
        if (!(order > least_order && pow(DBL_EPSILON * fmax(isfinite(end) ? fabs(end) : 1, 1), 1 - order) < negligible))
            continue;
        if (!sweep->bends && !(sweep->bends = mcv_pool_alloc(&sweep->pool, 2 * size, sizeof *sweep->bends, err)))
            return -1;
        sweep->bends[face] = order / (1 - order);
    }
    return 0;
}
