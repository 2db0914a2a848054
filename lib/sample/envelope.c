#include "sample/envelope.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static struct mcv_envelope *allocate(const struct mcv_program *program, enum mcv_routine routine, size_t dimension,
                                     size_t room, struct mcv_error *err)
{
    struct mcv_envelope *e = mcv_alloc(1, sizeof *e, err);
    if (!e)
        return NULL;
    *e = (struct mcv_envelope){program, routine, dimension};
    if ((e->log_heights = mcv_alloc_raw(room, sizeof *e->log_heights, err)) &&
        (e->extents = mcv_alloc_raw(room * dimension, sizeof *e->extents, err)))
        return e;
    mcv_envelope_free(e);
    return NULL;
}

static struct mcv_extent extent_of(double low, double high)
{
    return (struct mcv_extent){low, high - low, nextafter(high, low)};
}

struct mcv_envelope *mcv_envelope_of_boxes(const struct mcv_program *program, enum mcv_routine routine,
                                           const struct mcv_partition *partition, struct mcv_error *err)
{
    struct mcv_envelope *e = allocate(program, routine, partition->dimension, partition->count, err);
    double *shares = e ? mcv_alloc_raw(partition->count, sizeof *shares, err) : NULL;
    for (size_t i = 0; shares && i < partition->count; i++) {
        const struct mcv_box *box = &partition->boxes[i];
        const struct mcv_side *sides = mcv_partition_sides(partition, i);
        double share = exp(box->log_volume + box->log_upper - partition->log_upper);
        if (box->uncovered || !(share > 0))
            continue;
        for (size_t k = 0; k < e->dimension; k++)
            e->extents[e->count * e->dimension + k] = extent_of(sides[k].low, sides[k].high);
        e->log_heights[e->count] = box->log_upper;
        shares[e->count++] = share;
    }
    if (shares && (e->alias = mcv_alias_new(shares, e->count, err))) {
        e->log_mass = partition->log_upper;
    } else {
        mcv_envelope_free(e);
        e = NULL;
    }
    free(shares);
    return e;
}

struct mcv_envelope *mcv_envelope_of_proposal(const struct mcv_program *program, double log_m, struct mcv_error *err)
{
    struct mcv_envelope *e = allocate(program, MCV_IMPORTANCE, program->value_count, 1, err);
    if (!e || !(e->alias = mcv_alias_new(&(double){1}, 1, err))) {
        mcv_envelope_free(e);
        return NULL;
    }
    for (size_t k = 0; k < e->dimension; k++)
        e->extents[k] = extent_of(0, 1);
    e->log_heights[e->count++] = log_m;
    e->log_mass = log_m;
    return e;
}

void mcv_envelope_free(struct mcv_envelope *envelope)
{
    if (!envelope)
        return;
    free(envelope->log_heights);
    free(envelope->extents);
    free(envelope->alias);
    free(envelope);
}

int mcv_trials_init(struct mcv_trials *trials, const struct mcv_envelope *envelope, unsigned wants,
                    struct mcv_error *err)
{
    size_t lanes = MCV_MIN(mcv_machine_best_lanes(envelope->program), MCV_MAX_TRIALS);
    trials->machine = mcv_machine_new(envelope->program, envelope->routine, wants | MCV_WANT_DENSITY, lanes, err);
    return trials->machine ? 0 : -1;
}

int mcv_trials_draw(struct mcv_trials *trials, const struct mcv_envelope *envelope, struct mcv_rng *rng,
                    struct mcv_error *err)
{
    struct mcv_machine *machine = trials->machine;
    size_t lanes = machine->lanes, dimension = envelope->dimension;
    uint64_t bits[MCV_MAX_TRIALS];
    mcv_rng_fill_bits(rng, bits, lanes);
    mcv_rng_fill_uniform(rng, machine->point, lanes * dimension);
    for (size_t k = 0; k < lanes; k++) {
        size_t step = mcv_alias_pick(envelope->alias, envelope->count, bits[k]);
        trials->log_heights[k] = envelope->log_heights[step];
        for (size_t i = 0; i < dimension; i++) {
            const struct mcv_extent *extent = &envelope->extents[step * dimension + i];
            double *coordinate = &machine->point[i * lanes + k], placed = extent->low + extent->width * *coordinate;
            *coordinate = MCV_MIN(placed, extent->last);
        }
    }
    mcv_machine_run(machine, rng);
    return mcv_machine_settle(machine, lanes, err);
}
