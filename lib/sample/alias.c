#include "sample/alias.h"

#include <stdbool.h>

#include "base/memory.h"

static size_t next_slot(const struct mcv_alias *table, size_t count, size_t from, bool full)
{
    while (from < count && (table[from].keep >= 1) != full)
        from++;
    return from;
}

struct mcv_alias *mcv_alias_new(const double *weights, size_t count, struct mcv_error *err)
{
    struct mcv_alias *table = mcv_alloc_raw(count, sizeof *table, err);
    if (!table)
        return NULL;
    double sum = 0;
    size_t heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i];
        heaviest = weights[i] > weights[heaviest] ? i : heaviest;
    }
    /* What rounding leaves over goes to the heaviest item, never to one without weight. */
    for (size_t i = 0; i < count; i++)
        table[i] = (struct mcv_alias){weights[i] / sum * (double)count, heaviest};
    size_t scanned = next_slot(table, count, 0, false), donor = next_slot(table, count, 0, true);
    for (size_t needy = scanned; needy < count && donor < count;) {
        size_t giver = donor;
        table[needy].other = giver;
        table[giver].keep -= 1 - table[needy].keep;
        bool drained = table[giver].keep < 1;
        if (drained)
            donor = next_slot(table, count, donor + 1, true);
        if (drained && giver < scanned)
            needy = giver;
        else
            needy = scanned = next_slot(table, count, scanned + 1, false);
    }
    return table;
}
