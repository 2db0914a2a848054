#include "sample/mcmc_start.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/charconv.h"
#include "base/suggest.h"
#include "table/column_name.h"
#include "table/table.h"

enum { NEAR_TRIES = 20, SHORT_TRIES = 200 };

/* The nanoseconds that looking for a start may take. */
#define SEARCH_EFFORT 3e8

/* Sets one element, or all those of a vector, in every row. */
static int assign(struct mcv_starts *starts, const struct mcv_program *program, const char *name, double value,
                  struct mcv_error *err)
{
    struct mcv_suggestion suggestion = {name};
    bool found = false;
    for (const struct mcv_unknown *u = program->unknowns; u < program->unknowns + program->unknown_count; u++) {
        mcv_suggest(&suggestion, u->name);
        for (size_t i = u->first; i < u->first + u->length; i++) {
            if (strcmp(name, u->name) != 0 && strcmp(name, program->names[i]) != 0)
                continue;
            if (u->integer && value != floor(value))
                return mcv_fail(err, MCV_BAD_USAGE, "--init: %s is an integer, so it cannot be %g", name, value);
            for (size_t row = 0; row < starts->count; row++)
                starts->values[row * program->value_count + i] = value;
            found = true;
        }
    }
    if (!found && suggestion.best)
        return mcv_fail(err, MCV_BAD_USAGE, "--init: %s is not an unknown; did you mean %s?", name, suggestion.best);
    return found ? 0 : mcv_fail(err, MCV_BAD_USAGE, "--init: %s is not an unknown", name);
}

static int read_assignments(struct mcv_starts *starts, const struct mcv_program *program, const char *text,
                            struct mcv_error *err)
{
    while (*(text += strspn(text, ", "))) {
        const char *equals = strchr(text, '='), *number = equals ? equals + 1 + strspn(equals + 1, " ") : text;
        double value = NAN;
        const char *end = mcv_scan_double(number, number + strlen(number), &value);
        if (!equals || !isfinite(value) || !strchr(", ", *end))
            return mcv_fail(err, MCV_BAD_USAGE, "--init: '%s' is not NAME=NUMBER", text);
        while (equals > text && equals[-1] == ' ')
            equals--;
        char *name = mcv_format(err, "%.*s", (int)(equals - text), text);
        int result = name ? assign(starts, program, name, value, err) : -1;
        free(name);
        if (result)
            return -1;
        text = end;
    }
    return 0;
}

/* Keeps the last rows, as the later draws of an earlier run are the better. */
static int read_rows(struct mcv_starts *starts, const struct mcv_program *program, struct mcv_reader *reader,
                     struct mcv_error *err)
{
    size_t rows = 0, used = 0, width = program->value_count, name_count;
    const char *const *names = mcv_reader_names(reader, &name_count);
    ptrdiff_t *columns = mcv_alloc(width, sizeof *columns, err);
    int got = columns ? 1 : -1;
    for (size_t i = 0; columns && i < width; i++) {
        bool in_place = i < name_count && strcmp(names[i], program->names[i]) == 0;
        used += (columns[i] = in_place ? (ptrdiff_t)i : mcv_find_column(names, name_count, program->names[i])) >= 0;
    }
    for (; got > 0 && (got = mcv_reader_next(reader, err)) > 0; rows++)
        for (size_t i = 0; i < width && got > 0; i++)
            if (columns[i] >= 0 &&
                mcv_reader_number(reader, columns[i], &starts->values[rows % starts->count * width + i], err))
                got = -1;
    free(columns);
    if (!got && !(used && rows))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: has no value for any unknown", mcv_reader_place(reader).file);
    starts->count = MCV_MIN(starts->count, rows);
    return got;
}

int mcv_starts_read(struct mcv_starts *starts, const struct mcv_program *program,
                    const struct mcv_argument_list *arguments, size_t wanted, struct mcv_job *job,
                    struct mcv_error *err)
{
    *starts = (struct mcv_starts){0};
    if (!arguments->count)
        return 0;
    if (!(starts->values = mcv_alloc(wanted, program->value_count * sizeof(double), err)))
        return -1;
    starts->count = wanted;
    for (size_t i = 0; i < wanted * program->value_count; i++)
        starts->values[i] = NAN;
    int result = 0;
    for (size_t i = 0; i < arguments->count && !result; i++) {
        const char *text = arguments->items[i].value;
        if (strchr(text, '=') && access(text, F_OK) != 0) {
            result = read_assignments(starts, program, text, err);
        } else {
            struct mcv_reader *reader = mcv_reader_open(job, &text, 1, &(struct mcv_table_format){0}, err);
            result = reader ? read_rows(starts, program, reader, err) : -1;
            mcv_reader_free(reader);
        }
    }
    return result;
}

const double *mcv_starts_row(const struct mcv_starts *starts, const struct mcv_program *program, size_t chain)
{
    return starts->count ? starts->values + chain % starts->count * program->value_count : NULL;
}

static double scatter_integer(const struct mcv_coordinate *coordinate, double offset, double u)
{
    if (coordinate->bounds == 2)
        return coordinate->low + floor(u * (coordinate->high - coordinate->low + 1));
    if (coordinate->bounds == 1)
        return isfinite(coordinate->low) ? coordinate->low + round(fabs(offset))
                                         : coordinate->high - round(fabs(offset));
    return round(offset);
}

void mcv_scatter(const struct mcv_target *target, double reach, struct mcv_rng *rng, double *x)
{
    for (size_t i = 0; i < target->size; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        double u = mcv_rng_uniform(rng), side = 2 * u - 1;
        if (coordinate->integer)
            x[i] = scatter_integer(coordinate, reach * side, u);
        else if (!coordinate->bounds || reach <= 2)
            x[i] = reach * side;
        else /* the coordinate is a logarithm or a logit */
            x[i] = coordinate->bounds == 1 ? (1.3 + log(reach)) * side : log(u / (1 - u));
    }
}

/* Beyond the first tries the reach is anything from 0.01 up, and half of the points hug the diagonal, where conditions
 * on every element of a vector are most easily met. */
static void scatter_widely(const struct mcv_target *target, size_t tries, struct mcv_rng *rng, double *x)
{
    double widest = tries < 5 * SHORT_TRIES ? 1e3 : tries % 4 < 2 ? 1e5 : 1e12;
    double reach = tries < NEAR_TRIES ? 2 : 0.01 * pow(100 * widest, mcv_rng_uniform(rng));
    mcv_scatter(target, reach, rng, x);
    if (tries < NEAR_TRIES || tries % 2)
        return;
    double u = mcv_rng_uniform(rng), shrink = pow(mcv_rng_uniform(rng), 3);
    for (size_t i = 0; i < target->size; i++) {
        const struct mcv_coordinate *coordinate = &target->coordinates[i];
        double common = (coordinate->bounds ? fmin(reach, 1.3 + fabs(log(reach))) : reach) * (2 * u - 1);
        x[i] = coordinate->integer ? scatter_integer(coordinate, reach * u, u) : common + shrink * x[i];
    }
}

/* Returns false if the values are then out of range. */
static bool impose(struct mcv_target *target, const double *given, double *values, double *x)
{
    const double *drawn = mcv_target_values(target, x);
    for (size_t i = 0; drawn && i < target->program->value_count; i++)
        values[i] = isnan(given[i]) ? drawn[i] : given[i];
    const double *coordinates = drawn ? mcv_target_coordinates(target, values) : NULL;
    if (coordinates)
        memcpy(x, coordinates, target->size * sizeof *x);
    return coordinates;
}

int mcv_find_start(struct mcv_target *target, const double *given, const struct mcv_point *fallback,
                   struct mcv_rng *rng, struct mcv_point *point, struct mcv_error *err)
{
    double *values = mcv_alloc(target->program->value_count, sizeof *values, err);
    if (!values)
        return -1;
    size_t limit = SHORT_TRIES + (fallback ? 0 : (size_t)(SEARCH_EFFORT / (target->cost + 100 + 20.0 * target->size)));
    *point = (struct mcv_point){point->x, point->gradient, -INFINITY};
    for (size_t tries = 0; tries < limit && point->log_density == -INFINITY && !target->failure.status; tries++) {
        target->lenient = tries >= NEAR_TRIES;
        scatter_widely(target, tries, rng, point->x);
        if (!given || impose(target, given, values, point->x))
            point->log_density = mcv_target_density(target, point->x);
    }
    target->lenient = false;
    free(values);
    if (point->log_density == -INFINITY && fallback)
        mcv_point_copy(point, fallback, target);
    if (mcv_target_check(target, err))
        return -1;
    if (point->log_density > -INFINITY)
        return 0;
    if (given)
        return mcv_fail(err, MCV_BAD_USAGE,
                        "--init: these values are not inside their ranges, or the density is zero there");
    return mcv_fail(err, MCV_UNTRUSTED,
                    "the density is zero at all %zu points tried: narrow the ranges, or give a start with --init",
                    limit);
}
