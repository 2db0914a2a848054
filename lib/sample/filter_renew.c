/* Liu and West's kernel (2001): each particle is drawn towards the mean and given fresh noise, so that the mean and
 * covariance of all states stay as they were. Only constant states move, given the others. They move in free
 * coordinates, where they cannot leave their ranges and are nearer to normal. Groups of particles with a gap between
 * them are renewed apart, which keeps separate modes apart. */
#include "sample/filter_renew.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lang/machine.h"
#include "sample/points.h"

enum { GAP_BINS = 64, MOST_SPLITS = 8, LANES = 64 };

struct mcv_renewal {
    const struct mcv_program *program;
    size_t count;
    bool *moving; /* for each value */
    struct mcv_machine *to_free, *from_free;
    double *free;      /* [free coordinate][particle] */
    size_t size, held; /* the coordinates: `held` values, then free ones that move */
    size_t *places;    /* of each, among the values or the free ones */
    uint32_t *members, *inherited;
    double *points, *shares, *mean, *factor;
    struct mcv_pool pool;

    /* For the current call. */
    struct mcv_particles *particles;
    struct mcv_rng *rng;
};

static bool has_noise(const struct mcv_program *program)
{
    for (size_t i = 0; i < program->unknown_count; i++)
        if (program->unknowns[i].dynamics == MCV_NEXT_DRAWN || program->unknowns[i].dynamics == MCV_NEXT_SIMULATED)
            return true;
    return false;
}

/* Computed states get their noise from others, unless the program has none at all. */
static bool moves(const struct mcv_unknown *unknown, bool noisy)
{
    return !unknown->integer && (unknown->dynamics == MCV_STATIC || !noisy);
}

bool mcv_renewal_needed(const struct mcv_program *program)
{
    bool noisy = has_noise(program);
    for (size_t i = 0; i < program->unknown_count; i++)
        if (moves(&program->unknowns[i], noisy))
            return true;
    return false;
}

static void list_coordinates(struct mcv_renewal *r)
{
    const struct mcv_unknown *first = r->program->unknowns, *end = first + r->program->unknown_count;
    bool noisy = has_noise(r->program);
    for (const struct mcv_unknown *unknown = first; unknown < end; unknown++)
        for (size_t k = unknown->first; k < unknown->first + unknown->length; k++)
            if (!(r->moving[k] = moves(unknown, noisy)))
                r->places[r->size++] = k;
    r->held = r->size;
    for (const struct mcv_unknown *unknown = first; unknown < end; unknown++)
        for (size_t k = 0; moves(unknown, noisy) && k < unknown->free_length; k++)
            r->places[r->size++] = unknown->free_first + k;
}

struct mcv_renewal *mcv_renewal_new(const struct mcv_program *program, size_t count, struct mcv_error *err)
{
    size_t size = program->value_count;
    struct mcv_renewal *r = mcv_alloc(1, sizeof *r, err);
    if (!r)
        return NULL;
    *r = (struct mcv_renewal){program, count};
    if ((r->to_free = mcv_machine_new(program, MCV_TO_FREE, MCV_WANT_VALUES, LANES, err)) &&
        (r->from_free = mcv_machine_new(program, MCV_AT_FREE, MCV_WANT_VALUES, LANES, err)) &&
        (r->moving = mcv_pool_alloc(&r->pool, size, sizeof *r->moving, err)) &&
        (r->free = mcv_pool_alloc(&r->pool, count * program->free_count, sizeof(double), err)) &&
        (r->places = mcv_pool_alloc(&r->pool, size, sizeof *r->places, err)) &&
        (r->members = mcv_pool_alloc(&r->pool, count, sizeof *r->members, err)) &&
        (r->inherited = mcv_pool_alloc(&r->pool, count, sizeof *r->inherited, err)) &&
        (r->points = mcv_pool_alloc(&r->pool, count * size, sizeof(double), err)) &&
        (r->shares = mcv_pool_alloc(&r->pool, count, sizeof(double), err)) &&
        (r->mean = mcv_pool_alloc(&r->pool, size, sizeof(double), err)) &&
        (r->factor = mcv_pool_alloc(&r->pool, size * size, sizeof(double), err))) {
        list_coordinates(r);
        return r;
    }
    mcv_renewal_free(r);
    return NULL;
}

void mcv_renewal_free(struct mcv_renewal *renewal)
{
    if (!renewal)
        return;
    mcv_machine_free(renewal->to_free);
    mcv_machine_free(renewal->from_free);
    mcv_pool_release(&renewal->pool);
    free(renewal);
}

bool mcv_renewal_due(struct mcv_renewal *renewal, uint32_t *families, const uint32_t *parents)
{
    /* Parents come in order, so a family stays together. The first n odd numbers sum to n squared. */
    uint64_t squares = 0, odd = 1;
    uint32_t last = UINT32_MAX;
    for (size_t i = 0; i < renewal->count; i++) {
        uint32_t family = renewal->inherited[i] = families[parents[i]];
        odd = family == last ? odd + 2 : 1;
        squares += odd;
        last = family;
    }
    memcpy(families, renewal->inherited, renewal->count * sizeof *families);
    return squares > 5 * renewal->count; /* a particle's family has five members, on average */
}

static double *coordinate(const struct mcv_renewal *r, size_t k)
{
    return k < r->held ? r->particles->values + r->places[k] * r->particles->stride : r->free + r->places[k] * r->count;
}

static bool heads_family(const struct mcv_renewal *r, uint32_t particle)
{
    return particle == 0 || r->particles->families[particle] != r->particles->families[particle - 1];
}

/* Looks for a gap in the values that is too wide for chance, given the families on its thinner side. */
static bool find_gap(const struct mcv_renewal *r, const double *values, const uint32_t *members, size_t count,
                     double *middle)
{
    double low = INFINITY, high = -INFINITY, best = 0.25;
    for (size_t i = 0; i < count; i++) {
        low = MCV_MIN(low, values[members[i]]);
        high = MCV_MAX(high, values[members[i]]);
    }
    double width = (high - low) / (GAP_BINS - 1);
    if (!isnormal(width))
        return false;
    size_t bins[GAP_BINS] = {0}, total = 0, below = 0;
    for (size_t i = 0; i < count; i++) {
        bins[(int)((values[members[i]] - low) / width)] += heads_family(r, members[i]);
        total += heads_family(r, members[i]);
    }
    bool found = false;
    for (int b = 0, empty = 0; b < GAP_BINS; below += bins[b++]) {
        empty = bins[b] ? 0 : empty + 1;
        double evidence = sqrt((double)MCV_MIN(below, total - below)) * empty / GAP_BINS;
        if (evidence > best) {
            best = evidence;
            *middle = low + (b + 1 - empty / 2.0) * width;
            found = true;
        }
    }
    return found;
}

static void shake(struct mcv_renewal *r, const uint32_t *members, size_t count)
{
    size_t families = 0;
    for (size_t i = 0; i < count; i++) {
        r->shares[i] = 1 / (double)count;
        families += heads_family(r, members[i]);
    }
    for (size_t k = 0; k < r->size; k++)
        for (size_t i = 0; i < count; i++)
            r->points[k * count + i] = coordinate(r, k)[members[i]];
    mcv_points_whiten(r->points, r->size, count, r->shares, r->mean, r->factor);
    /* Silverman's rule of thumb. */
    double noise = fmin(pow((double)families, -1 / (double)(r->size - r->held + 4)), 1);
    double kept = sqrt(1 - noise * noise), *normals = r->shares;
    for (size_t k = r->held; k < r->size; k++) {
        double *white = r->points + k * count, *to = coordinate(r, k);
        mcv_rng_fill_normal(r->rng, normals, count);
        for (size_t i = 0; i < count; i++) {
            double sum = r->mean[k];
            white[i] = kept * white[i] + noise * normals[i];
            for (size_t j = 0; j <= k; j++)
                sum += r->factor[k * r->size + j] * r->points[j * count + i];
            to[members[i]] = sum;
        }
    }
}

static void renew_group(struct mcv_renewal *r, uint32_t *members, size_t count, int splits)
{
    for (size_t k = r->held; splits < MOST_SPLITS && k < r->size; k++) {
        double middle;
        if (find_gap(r, coordinate(r, k), members, count, &middle)) {
            size_t below = mcv_points_split(coordinate(r, k), middle, members, count);
            renew_group(r, members, below, splits + 1);
            renew_group(r, members + below, count - below, splits + 1);
            return;
        }
    }
    if (count > 1)
        shake(r, members, count);
}

static void run(struct mcv_machine *machine, const double *from, size_t columns, size_t stride, size_t size)
{
    for (size_t c = 0; c < columns; c++)
        memcpy(machine->point + c * LANES, from + c * stride, size * sizeof *from);
    mcv_machine_run(machine, NULL);
}

/* A particle at the very end of a range has no free coordinates, and stays as it is. */
static bool is_free(const struct mcv_renewal *r, size_t particle)
{
    for (size_t k = r->held; k < r->size; k++)
        if (!isfinite(coordinate(r, k)[particle]))
            return false;
    return true;
}

static void to_free(struct mcv_renewal *r)
{
    for (size_t first = 0; first < r->count; first += LANES) {
        size_t size = MCV_MIN(r->count - first, LANES);
        run(r->to_free, r->particles->values + first, r->program->value_count, r->particles->stride, size);
        for (size_t c = 0; c < r->program->free_count; c++)
            memcpy(r->free + c * r->count + first, r->to_free->values + c * LANES, size * sizeof(double));
    }
}

static void from_free(struct mcv_renewal *r)
{
    for (size_t first = 0; first < r->count; first += LANES) {
        size_t size = MCV_MIN(r->count - first, LANES);
        run(r->from_free, r->free + first, r->program->free_count, r->count, size);
        for (size_t i = 0; i < size; i++) {
            const double *values = r->from_free->values + i;
            bool sound = is_free(r, first + i);
            for (size_t c = 0; c < r->program->value_count; c++)
                sound &= !r->moving[c] || isfinite(values[c * LANES]);
            for (size_t c = 0; sound && c < r->program->value_count; c++)
                if (r->moving[c])
                    r->particles->values[c * r->particles->stride + first + i] = values[c * LANES];
        }
    }
}

void mcv_renew(struct mcv_renewal *renewal, struct mcv_particles *particles, struct mcv_rng *rng)
{
    size_t members = 0;
    renewal->particles = particles;
    renewal->rng = rng;
    to_free(renewal);
    for (size_t i = 0; i < particles->count; i++)
        if (is_free(renewal, i))
            renewal->members[members++] = (uint32_t)i;
    renew_group(renewal, renewal->members, members, 0);
    from_free(renewal);
    for (size_t i = 0; i < particles->count; i++)
        particles->families[i] = (uint32_t)i;
}
