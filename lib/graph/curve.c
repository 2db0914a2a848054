#include "graph/curve.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "lang/machine.h"

enum { LANES = 64, AREA_POINTS = 4096, TAIL_STRETCHES = 24 };

struct mcv_curve {
    struct mcv_program_arguments arguments;
    const char *operands[2];
    char *range;
    struct mcv_program *program;
    struct mcv_machine *machine;
};

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

bool mcv_formula_has_name(const char *formula, const char *name)
{
    for (const char *word = formula; *word; word += MCV_MAX(name_length(word), 1)) {
        size_t length = name_length(word);
        if (length && length == strlen(name) && !memcmp(word, name, length) && !isdigit((unsigned char)*word) &&
            word[length] != '(')
            return true;
    }
    return false;
}

struct mcv_curve *mcv_curve_new(struct mcv_job *job, const char *formula, const char *column, struct mcv_error *err)
{
    struct mcv_curve *curve = mcv_alloc(1, sizeof *curve, err);
    if (!curve)
        return NULL;
    curve->operands[0] = formula;
    curve->operands[1] = curve->range =
        mcv_format(err, "%s=-inf:inf", mcv_formula_has_name(formula, column) ? column : "x");
    if (curve->range)
        curve->program = mcv_program_load(job, &curve->arguments, curve->operands, 2, MCV_FOR_SAMPLING, err);
    if (curve->program && curve->program->value_count > 1)
        mcv_error_set(err, MCV_BAD_USAGE, "--curve takes a formula in one variable");
    else if (curve->program)
        curve->machine = mcv_machine_new(curve->program, MCV_AT_VALUES, MCV_WANT_FACTOR, LANES, err);
    if (curve->machine)
        return curve;
    mcv_curve_free(curve);
    return NULL;
}

void mcv_curve_free(struct mcv_curve *curve)
{
    if (!curve)
        return;
    mcv_machine_free(curve->machine);
    mcv_program_free(curve->program);
    free(curve->range);
    free(curve);
}

void mcv_curve_evaluate(struct mcv_curve *curve, const double *x, size_t count, double *y)
{
    struct mcv_machine *machine = curve->machine;
    for (size_t first = 0; first < count; first += LANES) {
        for (size_t lane = 0; lane < LANES; lane++)
            machine->point[lane] = x[MCV_MIN(first + lane, count - 1)];
        mcv_machine_run(machine, NULL);
        for (size_t lane = 0; lane < LANES && first + lane < count; lane++)
            y[first + lane] = machine->factor[lane] * exp(machine->log_density[lane]);
    }
}

double mcv_curve_area(struct mcv_curve *curve, double low, double high, bool whole)
{
    double x[AREA_POINTS], y[AREA_POINTS], widths[AREA_POINTS], area = 0;
    double stride = ceil((floor(high) - ceil(low) + 1) / AREA_POINTS);
    for (size_t i = 0; i < AREA_POINTS; i++) {
        /* The points crowd toward the ends, where a density may have a pole. */
        double angle = M_PI * ((double)i + 0.5) / AREA_POINTS, half = high / 2 - low / 2;
        x[i] = whole ? ceil(low) + (double)i * stride : low + half * (1 - cos(angle));
        widths[i] = whole ? stride * (x[i] <= high) : half * sin(angle) * M_PI / AREA_POINTS;
    }
    mcv_curve_evaluate(curve, x, AREA_POINTS, y);
    for (size_t i = 0; i < AREA_POINTS; i++)
        area += isnan(y[i]) || widths[i] == 0 ? 0 : y[i] * widths[i];
    return area;
}

bool mcv_curve_is_density(struct mcv_curve *curve, double low, double high, bool whole)
{
    double area = mcv_curve_area(curve, low, high, whole), reach = high - low;
    for (int i = 0; i < TAIL_STRETCHES && area < 2; i++) {
        area += mcv_curve_area(curve, low - reach, low, whole) + mcv_curve_area(curve, high, high + reach, whole);
        low -= reach, high += reach, reach *= 2;
    }
    return fabs(area - 1) < 0.01;
}
