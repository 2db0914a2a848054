#include "graph/spread.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLE_SIZE = 8192, LEAST_TO_TRIM = 200, LEAST_FOR_A_GRAIN = 8 };

struct values {
    const double *items, *weights;
    size_t count;
    bool logarithmic;
};

static inline double weight_of(const struct values *values, size_t i)
{
    double value = values->items[i];
    bool shown = value <= DBL_MAX && (values->logarithmic ? value > 0 : value >= -DBL_MAX);
    return !shown ? 0 : values->weights ? values->weights[i] : 1;
}

/* Returns the total weight. */
static double measure(struct mcv_spread *spread, const struct values *values)
{
    double total = 0, squares = 0, least = INFINITY, most = -INFINITY;
    bool whole = true;
    for (size_t i = 0; i < values->count; i++) {
        double weight = weight_of(values, i), value = values->items[i];
        if (weight <= 0) {
            spread->unfit += !isnan(value) && (!values->weights || values->weights[i] > 0);
            continue;
        }
        spread->count++;
        total += weight;
        squares += weight * weight;
        least = MCV_MIN(least, value);
        most = MCV_MAX(most, value);
        whole = whole && fabs(value) < 1e15 && value == (double)(int64_t)value;
    }
    *spread = (struct mcv_spread){
        spread->count,         squares > 0 ? total * total / squares : 1, least, most, least, most, .whole = whole,
        .unfit = spread->unfit};
    return total;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* Takes one value from each equal slice of the total weight, at a place that varies so that no period is followed. */
static size_t draw_sample(const struct values *values, double total, double *sample, size_t size)
{
    double slice = total / (double)size, next = slice / 2, sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < values->count; i++)
        for (sum += weight_of(values, i); sum > next && count < size;) {
            sample[count++] = values->items[i];
            next = ((double)count + fmod((double)count * 0.6180339887498949, 1)) * slice;
        }
    qsort(sample, count, sizeof *sample, compare_numbers);
    return count;
}

static double find_grain(const double *sample, size_t count, bool whole)
{
    double grain = INFINITY;
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (sample[i] > sample[i - 1])
            grain = fmin(grain, sample[i] - sample[i - 1]), distinct++;
    bool regular = distinct >= LEAST_FOR_A_GRAIN && distinct < count;
    for (size_t i = 1; regular && i < count; i++)
        regular = fabs(remainder((sample[i] - sample[i - 1]) / grain, 1)) < 1e-6;
    return regular ? grain : whole;
}

/* Where a few far values would squeeze the rest into a corner, the axis shows the rest. The sample is in the units of
 * the axis. */
static void trim(struct mcv_spread *spread, const struct values *values, const double *sample, size_t count)
{
    double least = values->logarithmic ? log10(spread->least) : spread->least;
    double most = values->logarithmic ? log10(spread->most) : spread->most;
    double low = sample[count / 100], high = sample[count - 1 - count / 100], core = high - low;
    if (!(core > 0) || (spread->count < LEAST_TO_TRIM && !values->weights))
        return;
    double reach = values->weights ? 0.3 * core : 2 * core, margin = 0.1 * core;
    if (least < low - reach)
        low = values->weights ? fmax(sample[0], low - 2 * core) - margin : low - margin;
    else
        low = least;
    if (most > high + reach)
        high = values->weights ? fmin(sample[count - 1], high + 2 * core) + margin : high + margin;
    else
        high = most;
    if (low > least)
        spread->low = values->logarithmic ? pow(10, low) : spread->whole ? floor(low) : low;
    if (high < most)
        spread->high = values->logarithmic ? pow(10, high) : spread->whole ? ceil(high) : high;
}

static double weight_outside(const struct mcv_spread *spread, const struct values *values)
{
    double sum = 0;
    if (spread->low > spread->least || spread->high < spread->most)
        for (size_t i = 0; i < values->count; i++)
            if (values->items[i] < spread->low || values->items[i] > spread->high)
                sum += weight_of(values, i);
    return sum;
}

const struct mcv_spread *mcv_spread_of(struct mcv_sheet *sheet, struct mcv_field *field, bool logarithmic,
                                       struct mcv_error *err)
{
    if (field->spreads[logarithmic])
        return field->spreads[logarithmic];
    struct mcv_spread *spread = mcv_pool_alloc(&sheet->pool, 1, sizeof *spread, err);
    double *sample = spread ? mcv_alloc_raw(SAMPLE_SIZE, sizeof *sample, err) : NULL;
    if (!sample)
        return NULL;
    struct values values = {field->values, sheet->weights, sheet->row_count, logarithmic};
    double total = measure(spread, &values);
    size_t size = sheet->weights ? SAMPLE_SIZE : MCV_MIN(spread->count, (size_t)SAMPLE_SIZE);
    size_t count = spread->count ? draw_sample(&values, total, sample, size) : 0;
    if (count && field->type != MCV_FIELD_TEXT) {
        spread->grain = logarithmic ? 0 : find_grain(sample, count, spread->whole);
        for (size_t i = 0; logarithmic && i < count; i++)
            sample[i] = log10(sample[i]);
        spread->quarter = INFINITY;
        for (size_t i = 0, reach = (count + 2) / 4; i + reach < count; i++)
            spread->quarter = fmin(spread->quarter, sample[i + reach] - sample[i]);
        trim(spread, &values, sample, count);
        spread->outside = weight_outside(spread, &values) / total;
    }
    free(sample);
    return field->spreads[logarithmic] = spread;
}
