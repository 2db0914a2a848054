#include "table/totals.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

int mcv_totals_start(struct mcv_totals *totals, size_t width, struct mcv_error *err)
{
    if (MCV_RESERVE(totals->tallies, totals->capacity, 2 * width, err))
        return -1;
    totals->width = width;
    memset(totals->tallies, 0, 2 * width * sizeof *totals->tallies);
    return 0;
}

static bool is_total_word(const char *begin, const char *end)
{
    static const char words[][12] = {"total",  "totals", "subtotal",   "sum",   "mean",   "average", "avg",
                                     "summe",  "gesamt", "mittelwert", "somme", "totaux", "moyenne", "totale",
                                     "totaal", "suma",   "Итого",      "合计",  "合計"};
    size_t length = end - begin;
    for (size_t i = 0; length >= 3 && length < sizeof *words && i < MCV_COUNT(words); i++)
        if (!((*words[i] ^ *begin) & ~0x20) && !words[i][length] && !strncasecmp(words[i], begin, length))
            return true;
    return false;
}

bool mcv_names_a_total(const char *begin, const char *end)
{
    end -= end > begin && end[-1] == ':';
    const char *first = memchr(begin, ' ', end - begin);
    if (!first)
        return is_total_word(begin, end);
    return is_total_word(begin, first) || is_total_word((char *)memrchr(begin, ' ', end - begin) + 1, end);
}

/* The cells may have been rounded for show. */
static bool sums_up(struct mcv_tally tally, double value)
{
    double slack = 0.002 * fabs(value);
    return tally.count > 0 && (fabs(tally.sum - value) <= slack || fabs(tally.sum / tally.count - value) <= slack);
}

static struct mcv_tally whole_tally(const struct mcv_totals *totals, size_t column)
{
    struct mcv_tally recent = totals->tallies[column], earlier = totals->tallies[totals->width + column];
    return (struct mcv_tally){recent.sum + earlier.sum, recent.count + earlier.count};
}

enum mcv_total_verdict mcv_totals_judge(struct mcv_totals *totals, const struct mcv_cell *label, const double *values)
{
    size_t numbers = 0, summing = 0, telling = 0;
    for (size_t i = 0; i < totals->width; i++) {
        struct mcv_tally whole = whole_tally(totals, i);
        bool sums = sums_up(totals->tallies[i], values[i]) || sums_up(whole, values[i]);
        numbers += !isnan(values[i]);
        summing += sums;
        telling += sums && whole.count > 1 && values[i] != 0;
    }
    /* A label in small letters is as likely to name a variable, so there every number must agree. */
    bool heading = !islower((unsigned char)*label->begin);
    if (!telling || (heading ? 2 * summing < numbers : summing < numbers))
        return heading ? MCV_TOTAL_BY_NAME_ONLY : MCV_NOT_A_TOTAL;
    for (size_t i = 0; i < totals->width; i++) {
        totals->tallies[totals->width + i] = whole_tally(totals, i);
        totals->tallies[i] = (struct mcv_tally){0};
    }
    return MCV_TOTAL;
}
