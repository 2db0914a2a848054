#include "sample/target.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum task { DENSITY, GRADIENT, TERMS, VALUES, COORDINATES, REPORT, PROPOSAL };

/* What a round trip to another process is taken to cost, in nanoseconds. */
#define EXTERNAL_COST 5e4

static struct mcv_machine *machine_for(struct mcv_target *target, enum task task)
{
    const struct {
        enum mcv_routine routine;
        unsigned wants;
    } kinds[] = {
        [DENSITY] = {target->routine, MCV_WANT_DENSITY},
        [GRADIENT] = {target->routine, MCV_WANT_GRADIENT},
        [TERMS] = {MCV_AT_TERM, MCV_WANT_GRADIENT},
        [VALUES] = {MCV_AT_FREE, MCV_WANT_VALUES},
        [COORDINATES] = {MCV_TO_FREE, MCV_WANT_VALUES},
        [REPORT] = {MCV_AT_VALUES, MCV_WANT_DENSITY | MCV_WANT_OUTS},
        [PROPOSAL] = {MCV_PROPOSE, MCV_WANT_DENSITY | MCV_WANT_VALUES},
    };
    return target->machines[task] =
               mcv_machine_new(target->program, kinds[task].routine, kinds[task].wants, 1, &target->failure);
}

/* Returns NULL after a failure. */
static struct mcv_machine *run(struct mcv_target *target, enum task task, const double *point, struct mcv_rng *rng)
{
    struct mcv_machine *machine = target->machines[task];
    if (target->failure.status || (!machine && !(machine = machine_for(target, task))))
        return NULL;
    memcpy(machine->point, point, (task > VALUES ? target->program->value_count : target->size) * sizeof *point);
    if (task == TERMS)
        machine->point[target->size] = (double)target->term;
    mcv_machine_run(machine, rng);
    bool checked = task >= REPORT || (task < VALUES && isnan(*machine->log_density));
    return checked && !target->lenient && mcv_machine_settle(machine, 1, &target->failure) ? NULL : machine;
}

static void describe_coordinates(struct mcv_target *target)
{
    const struct mcv_program *program = target->program;
    for (const struct mcv_unknown *u = program->unknowns; u < program->unknowns + program->unknown_count; u++)
        for (size_t i = 0; i < u->free_length; i++) {
            double low = program->low[u->first + i], high = program->high[u->first + i];
            bool smooth = !u->integer && !u->jumps && !target->command;
            /* All but the first of an ordered vector are gaps, and other bounds may depend on unknowns. */
            int bounds = isfinite(low) + isfinite(high);
            if (!bounds && u->constraint == MCV_ORDERED && i)
                bounds = 1;
            target->coordinates[u->free_first + i] =
                (struct mcv_coordinate){u, program->names[u->first + i], u->integer, smooth, bounds, low, high};
            target->smooth_count += smooth;
            target->integer_count += u->integer;
        }
}

struct mcv_target *mcv_target_new(const struct mcv_program *program, const char *command, bool jacobian,
                                  struct mcv_error *err)
{
    struct mcv_target *target = mcv_alloc(1, sizeof *target, err);
    if (!target)
        return NULL;
    *target = (struct mcv_target){program, program->free_count, mcv_round_up(MCV_MAX(program->free_count, 1), 8),
                                  .command = command, .routine = jacobian ? MCV_AT_FREE : MCV_AT_FREE_PLAIN};
    target->coordinates = mcv_pool_alloc(&target->pool, target->stride, sizeof *target->coordinates, err);
    const struct mcv_machine *machine = machine_for(target, GRADIENT);
    if (mcv_target_check(target, err) || !machine || !target->coordinates ||
        (command && !(target->external = mcv_external_start(command, err)))) {
        mcv_target_free(target);
        return NULL;
    }
    describe_coordinates(target);
    target->cost = machine->cost + (command ? EXTERNAL_COST : 0);
    return target;
}

void mcv_target_free(struct mcv_target *target)
{
    if (!target)
        return;
    for (size_t i = 0; i < MCV_COUNT(target->machines); i++)
        mcv_machine_free(target->machines[i]);
    mcv_external_stop(target->external);
    mcv_pool_release(&target->pool);
    free(target);
}

int mcv_target_check(const struct mcv_target *target, struct mcv_error *err)
{
    return target->failure.status ? mcv_fail(err, target->failure.status, "%s", target->failure.message) : 0;
}

double *mcv_target_vectors(const struct mcv_target *target, size_t count, struct mcv_pool *pool, struct mcv_error *err)
{
    return mcv_pool_alloc(pool, count, target->stride * sizeof(double), err);
}

int mcv_point_init(struct mcv_point *point, const struct mcv_target *target, struct mcv_pool *pool,
                   struct mcv_error *err)
{
    double *vectors = mcv_target_vectors(target, 2, pool, err);
    if (!vectors)
        return -1;
    *point = (struct mcv_point){vectors, vectors + target->stride, -INFINITY};
    return 0;
}

void mcv_point_copy(struct mcv_point *to, const struct mcv_point *from, const struct mcv_target *target)
{
    memcpy(to->x, from->x, target->size * sizeof(double));
    if (from->has_gradient)
        memcpy(to->gradient, from->gradient, target->size * sizeof(double));
    to->log_density = from->log_density;
    to->has_gradient = from->has_gradient;
}

size_t mcv_target_count_terms(struct mcv_target *target)
{
    if (target->command || target->failure.status || (!target->machines[TERMS] && !machine_for(target, TERMS)))
        return 0;
    return target->machines[TERMS]->term_count;
}

const double *mcv_target_values(struct mcv_target *target, const double *x)
{
    const struct mcv_machine *machine = run(target, VALUES, x, NULL);
    return machine ? machine->values : NULL;
}

const double *mcv_target_coordinates(struct mcv_target *target, const double *values)
{
    const struct mcv_machine *machine = run(target, COORDINATES, values, NULL);
    for (size_t i = 0; machine && i < target->size; i++)
        if (!isfinite(machine->values[i]))
            return NULL;
    return machine ? machine->values : NULL;
}

/* An infinite density is a pole that rounding has landed on, which has no mass. */
static double density_of(const struct mcv_machine *machine)
{
    return machine && *machine->log_density < INFINITY ? *machine->log_density : -INFINITY;
}

static double ask_external(struct mcv_target *target, const double *values)
{
    double answer;
    if (!values || mcv_external_ask(target->external, values, target->program->value_count, target->lenient, &answer,
                                    &target->failure))
        return -INFINITY;
    return answer;
}

/* The user's program might fail where rounding has reached the end of a range, and a search stays well clear of that.
 */
static bool is_too_extreme(const struct mcv_target *target, const double *x)
{
    for (size_t i = 0; i < target->size; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        int bounds = coordinate->integer ? 0 : coordinate->bounds;
        double end = isfinite(coordinate->low) && (bounds == 1 || x[i] < 0) ? coordinate->low : coordinate->high;
        double limit = target->lenient ? 20 : end == 0 || (bounds == 1 && x[i] > 0) ? 300 : 30;
        if (!(fabs(x[i]) < (bounds ? limit : 1e150)))
            return true;
    }
    return false;
}

double mcv_target_density(struct mcv_target *target, const double *x)
{
    target->evaluations++;
    double log_density = density_of(run(target, DENSITY, x, NULL));
    if (target->external && log_density > -INFINITY)
        log_density += is_too_extreme(target, x) ? -INFINITY : ask_external(target, mcv_target_values(target, x));
    return log_density;
}

/* The step is wide because many programs print only six digits. `x` is the gradient machine's copy. */
static double differentiate(struct mcv_target *target, double *x, double *gradient)
{
    double log_density = mcv_target_density(target, x);
    for (size_t i = 0; i < target->size; i++) {
        double middle = x[i], step = 1e-3 + 1e-9 * fabs(middle);
        gradient[i] = 0;
        if (target->coordinates[i].integer || log_density == -INFINITY)
            continue;
        x[i] = middle + step;
        double above = mcv_target_density(target, x);
        x[i] = middle - step;
        gradient[i] = (above - mcv_target_density(target, x)) / (2 * step);
        x[i] = middle;
    }
    return log_density;
}

double mcv_target_gradient(struct mcv_target *target, const double *x, double *gradient)
{
    struct mcv_machine *machine = run(target, target->term ? TERMS : GRADIENT, x, NULL);
    target->evaluations++;
    if (!machine)
        return -INFINITY;
    double log_density =
        target->external ? differentiate(target, machine->point, machine->gradient) : density_of(machine);
    const double *computed = machine->gradient;
#pragma omp simd
    for (size_t i = 0; i < target->size; i++)
        gradient[i] = fabs(computed[i]) < INFINITY ? computed[i] : 0;
    return log_density;
}

void mcv_target_complete(struct mcv_target *target, struct mcv_point *point)
{
    if (!point->has_gradient)
        point->log_density = mcv_target_gradient(target, point->x, point->gradient);
    point->has_gradient = true;
}

static double density_at_values(struct mcv_target *target, const double *values, struct mcv_rng *rng)
{
    const struct mcv_machine *machine = values ? run(target, REPORT, values, rng) : NULL;
    double log_density = machine ? *machine->log_density : -INFINITY;
    target->evaluations++;
    return log_density + (target->external && log_density > -INFINITY ? ask_external(target, values) : 0);
}

void mcv_target_report(struct mcv_target *target, const double *x, struct mcv_rng *rng, double *row)
{
    const struct mcv_program *program = target->program;
    const double *values = mcv_target_values(target, x);
    row[program->value_count + program->out_count] = density_at_values(target, values, rng);
    if (target->failure.status)
        return;
    memcpy(row, values, program->value_count * sizeof *row);
    if (program->out_count)
        memcpy(row + program->value_count, target->machines[REPORT]->outs, program->out_count * sizeof *row);
}

bool mcv_target_propose(struct mcv_target *target, struct mcv_point *point, struct mcv_rng *rng)
{
    const double *values = mcv_target_values(target, point->x);
    const struct mcv_machine *proposal = values ? run(target, PROPOSAL, values, rng) : NULL;
    if (!proposal || !(*proposal->log_density > -INFINITY))
        return false;
    double log_ratio = *proposal->log_density - density_at_values(target, values, rng);
    log_ratio += density_at_values(target, proposal->values, rng);
    const double *x = log(mcv_rng_uniform(rng)) < log_ratio ? mcv_target_coordinates(target, proposal->values) : NULL;
    double log_density = x ? mcv_target_density(target, x) : -INFINITY;
    if (!x || log_density == -INFINITY)
        return false;
    memcpy(point->x, x, target->size * sizeof *x);
    point->log_density = log_density;
    point->has_gradient = false;
    return true;
}
