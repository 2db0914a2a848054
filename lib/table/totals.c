#include "table/totals.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

int mcv_totals_start(struct mcv_totals *totals, size_t width, struct mcv_error *err)
{
    if (MCV_RESERVE(totals->tallies, totals->capacity, 2 * width, err))
        return -1;
    totals->width = width;
    totals->in_footer = false;
    memset(totals->tallies, 0, 2 * width * sizeof *totals->tallies);
    return 0;
}

static enum mcv_total_word kind_of_word(const char *begin, const char *end)
{
    /* By length in bytes, since every label of a table is looked up. */
    // clang-format off
    static const struct {
        const char *word;
        enum mcv_total_word kind;
    } words[][8] = {
        [1] = {{"n", MCV_WORD_STATISTIC}},
        [2] = {{"sd", MCV_WORD_STATISTIC}, {"se", MCV_WORD_STATISTIC}},
        [3] = {{"sum", MCV_WORD_SUM}, {"avg", MCV_WORD_MEAN}, {"min", MCV_WORD_STATISTIC}, {"max", MCV_WORD_STATISTIC},
               {"std", MCV_WORD_STATISTIC}},
        [4] = {{"mean", MCV_WORD_MEAN}},
        [5] = {{"total", MCV_WORD_SUM}, {"summe", MCV_WORD_SUM}, {"somme", MCV_WORD_SUM}, {"count", MCV_WORD_STATISTIC},
               {"stdev", MCV_WORD_STATISTIC}},
        [6] = {{"totals", MCV_WORD_SUM}, {"gesamt", MCV_WORD_SUM}, {"totale", MCV_WORD_SUM}, {"totaal", MCV_WORD_SUM},
               {"合计", MCV_WORD_SUM}, {"合計", MCV_WORD_SUM}, {"median", MCV_WORD_STATISTIC}},
        [7] = {{"average", MCV_WORD_MEAN}, {"moyenne", MCV_WORD_MEAN}, {"minimum", MCV_WORD_STATISTIC},
               {"maximum", MCV_WORD_STATISTIC}},
        [8] = {{"subtotal", MCV_WORD_SUM}, {"variance", MCV_WORD_STATISTIC}},
        [10] = {{"Итого", MCV_WORD_SUM}, {"mittelwert", MCV_WORD_MEAN}},
    };
    // clang-format on
    size_t length = end - begin;
    for (size_t i = 0; length < MCV_COUNT(words) && (unsigned char)*begin > '9' && words[length][i].word; i++)
        if (!((*words[length][i].word ^ *begin) & ~0x20) && !strncasecmp(words[length][i].word, begin, length))
            return words[length][i].kind;
    return MCV_NO_TOTAL;
}

enum mcv_total_word mcv_total_word(const char *begin, const char *end)
{
    end -= end > begin && end[-1] == ':';
    const char *blank = memchr(begin, ' ', end - begin);
    enum mcv_total_word first = kind_of_word(begin, blank ? blank : end);
    return first || !blank ? first : kind_of_word((char *)memrchr(begin, ' ', end - begin) + 1, end);
}

/* The cells may have been rounded for show. */
static bool comes_to(struct mcv_tally tally, enum mcv_total_word word, double value)
{
    return tally.count > 0 &&
           fabs(tally.sum / (word == MCV_WORD_MEAN ? tally.count : 1) - value) <= 0.002 * fabs(value);
}

static struct mcv_tally whole_tally(const struct mcv_totals *totals, size_t column)
{
    struct mcv_tally recent = totals->tallies[column], earlier = totals->tallies[totals->width + column];
    return (struct mcv_tally){recent.sum + earlier.sum, recent.count + earlier.count};
}

bool mcv_totals_agree(const struct mcv_totals *totals, enum mcv_total_word word, const double *values, bool strict)
{
    size_t numbers = 0, agreeing = 0, telling = 0;
    for (size_t i = 0; i < totals->width; i++) {
        struct mcv_tally whole = whole_tally(totals, i);
        bool agrees = comes_to(totals->tallies[i], word, values[i]) || comes_to(whole, word, values[i]);
        numbers += !isnan(values[i]);
        agreeing += agrees || (!strict && comes_to(whole, MCV_WORD_MEAN, values[i]));
        telling += agrees && whole.count > 1 && values[i] != 0;
    }
    return telling && (strict ? 1 : 2) * agreeing >= numbers;
}

void mcv_totals_close(struct mcv_totals *totals)
{
    for (size_t i = 0; i < totals->width; i++) {
        totals->tallies[totals->width + i] = whole_tally(totals, i);
        totals->tallies[i] = (struct mcv_tally){0};
    }
    totals->in_footer = true;
}
