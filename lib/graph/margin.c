#include "graph/margin.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/charconv.h"

enum { MOST_QUANTILES = 128 };

enum role { NO_ROLE, ERROR, LOW, HIGH, QUANTILE, OTHER };

/* What follows NAME_ in the other's name; or all of it, since "mean" may be followed by a plain "sd". */
static const char *suffix_of(const struct mcv_field *field, const struct mcv_field *other)
{
    size_t length = strlen(field->name);
    bool prefixed = !strncmp(other->name, field->name, length) && other->name[length] == '_';
    return other->name + (prefixed ? length + 1 : 0);
}

static enum role role_of(const struct mcv_field *field, const struct mcv_field *other, double *percent)
{
    static const struct {
        const char *suffix;
        enum role role;
    } roles[] = {{"sd", ERROR},  {"se", ERROR}, {"stderr", ERROR}, {"sem", ERROR},  {"lo", LOW},
                 {"lower", LOW}, {"hi", HIGH},  {"upper", HIGH},   {"mcse", OTHER}, {"evals", OTHER}};
    const char *suffix = suffix_of(field, other), *end = suffix + strlen(suffix);
    if (other->type != MCV_FIELD_NUMBERS || other->objection)
        return NO_ROLE;
    for (size_t i = 0; i < MCV_COUNT(roles); i++)
        if (!strcmp(suffix, roles[i].suffix))
            return roles[i].role;
    /* A bare q1 may well be the answer to a first question. */
    bool summary = suffix != other->name || !strcmp(field->name, "mean");
    return summary && *suffix == 'q' && suffix[1] && mcv_scan_double(suffix + 1, end, percent) == end ? QUANTILE
                                                                                                      : NO_ROLE;
}

bool mcv_is_margin_of(const struct mcv_field *field, const struct mcv_field *other)
{
    double percent;
    enum role role = role_of(field, other, &percent);
    /* A bare sd may be a sampled parameter, so it counts only after a word for an estimate. */
    bool summary = !strcmp(field->name, "mean") || !strcmp(field->name, "estimate");
    return role && (summary || suffix_of(field, other) != other->name || strcmp(other->name, "sd") != 0);
}

static size_t given_margin(const struct mcv_plan *plan, struct mcv_margin *margin)
{
    *margin = (struct mcv_margin){plan->low, plan->high, plan->low ? NULL : plan->error};
    if (plan->low)
        snprintf(margin->name, sizeof margin->name, "%.40s to %.40s", plan->low->name, plan->high->name);
    else if (plan->error)
        snprintf(margin->name, sizeof margin->name, "\u00b1 2 %.80s", plan->error->name);
    return 1;
}

struct quantile {
    const struct mcv_field *field;
    double percent;
};

static size_t pair_quantiles(const struct quantile *sorted, size_t count, struct mcv_margin *margins)
{
    size_t pairs = MCV_MIN(count / 2, (size_t)MCV_MAX_MARGINS);
    for (size_t i = 0; i < pairs; i++) {
        const struct quantile *low = &sorted[i], *high = &sorted[count - 1 - i];
        margins[i] = (struct mcv_margin){low->field, high->field};
        snprintf(margins[i].name, sizeof margins[i].name, "%g\u2013%g%%", low->percent, high->percent);
    }
    return pairs;
}

size_t mcv_margins_of(const struct mcv_sheet *sheet, const struct mcv_plan *plan, const struct mcv_field *field,
                      struct mcv_margin margins[MCV_MAX_MARGINS])
{
    if (plan->certain)
        return 0;
    if (field == plan->ys[0] && (plan->low || plan->error))
        return given_margin(plan, margins);
    struct quantile quantiles[MOST_QUANTILES];
    struct mcv_field *found[OTHER + 1] = {0};
    size_t count = 0, position = 0;
    while (sheet->fields[position++] != field)
        ;
    for (bool adjoining = true; position < sheet->field_count && count < MOST_QUANTILES; position++) {
        struct mcv_field *other = sheet->fields[position];
        bool margin = mcv_is_margin_of(field, other);
        adjoining &= margin;
        if (!margin || (!adjoining && suffix_of(field, other) == other->name) || sheet->chains || sheet->weights)
            continue;
        double percent = 0;
        enum role role = role_of(field, other, &percent);
        found[role] = other;
        size_t place = count;
        for (; role == QUANTILE && place && quantiles[place - 1].percent > percent; place--)
            quantiles[place] = quantiles[place - 1];
        if (role == QUANTILE)
            quantiles[place] = (struct quantile){other, percent}, count++;
    }
    if (count > 1)
        return pair_quantiles(quantiles, count, margins);
    if (found[LOW] && found[HIGH])
        return given_margin(&(struct mcv_plan){.low = found[LOW], .high = found[HIGH]}, margins);
    if (!found[ERROR])
        return 0;
    margins[0] = (struct mcv_margin){.error = found[ERROR]};
    snprintf(margins[0].name, sizeof margins[0].name, "\u00b1 2 %s", suffix_of(field, found[ERROR]));
    return 1;
}

int mcv_margin_ends(const struct mcv_margin *margin, struct mcv_rows rows, const double *centres, const double **low,
                    const double **high, struct mcv_pool *pool, struct mcv_error *err)
{
    if (!margin->error)
        return (*low = mcv_rows_gather(rows, margin->low->values, pool, err)) &&
                       (*high = mcv_rows_gather(rows, margin->high->values, pool, err))
                   ? 0
                   : -1;
    double *ends = mcv_pool_alloc(pool, 2 * rows.count, sizeof *ends, err);
    if (!ends)
        return -1;
    for (size_t i = 0; i < rows.count; i++) {
        double reach = 2 * fabs(margin->error->values[mcv_row_at(rows, i)]);
        ends[i] = centres[i] - reach;
        ends[rows.count + i] = centres[i] + reach;
    }
    *low = ends, *high = ends + rows.count;
    return 0;
}
