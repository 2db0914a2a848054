#include "table/column.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while ((unsigned)(text[count] - '0') < 10)
        count++;
    return count;
}

/* Whether the cell would lose something if it were written as a number. */
static bool is_like_label(const char *text)
{
    size_t lead = count_digits(text += *text == '-');
    if (!text[lead])
        return lead > 15 || (lead > 1 && *text == '0');
    if (text[lead] == '.' && !text[lead + 1 + count_digits(text + lead + 1)])
        return false;
    return text[strspn(text, "0123456789+-eE.,' inf\u2212\u00a0\u202f")] || (lead && text[lead] == '-') ||
           (lead < 3 && text[lead] == '.' && strchr(text + lead + 1, '.'));
}

static void note_kind(struct mcv_column *column, const char *text)
{
    const char *end = strchr(text, '\0');
    if (mcv_number_read(text, end, &(struct mcv_habits){0}, &(double){0}) != MCV_VALUE_TEXT ||
        mcv_date_read(text, end, &(struct mcv_habits){0}, &(double){0}) == MCV_VALUE_TEXT)
        return;
    column->timed = text[count_digits(text)] == ':';
    column->dated = !column->timed;
}

static int set_level(struct mcv_column *column, struct mcv_column_store *store, size_t row, const char *text,
                     struct mcv_pool *pool, struct mcv_error *err)
{
    ssize_t level = mcv_names_add(&store->levels, text, pool, err);
    column->values[row] = (double)level + 1;
    column->levels = store->levels.items;
    column->level_count = store->levels.count;
    return level < 0 ? -1 : 0;
}

/* Numbers whose spelling was not kept are written anew. */
static int turn_to_levels(struct mcv_column *column, struct mcv_column_store *store, struct mcv_pool *pool,
                          struct mcv_error *err)
{
    struct mcv_text *spellings = &store->spellings;
    for (size_t row = 0, at = 0; row < column->length; row++) {
        if (isnan(column->values[row]))
            continue;
        if (at >= spellings->length) {
            mcv_text_clear(spellings);
            mcv_text_number(spellings, column->values[row], 0);
            at = 0;
        }
        if (spellings->failed ? mcv_fail_memory(err) : set_level(column, store, row, spellings->data + at, pool, err))
            return -1;
        at += strlen(spellings->data + at) + 1;
    }
    return 0;
}

static int add_text(struct mcv_column *column, struct mcv_column_store *store, struct mcv_reader *reader,
                    size_t position, struct mcv_pool *pool, struct mcv_error *err)
{
    struct mcv_error objection;
    bool levelled = column->levels || store->for_labels || !store->settled;
    if (!store->texts++ && mcv_reader_number(reader, position, &(double){0}, &objection)) {
        column->first_text = column->length - 1;
        if (!(column->objection = mcv_pool_adopt(pool, mcv_strdup(objection.message, err), err)) ||
            (levelled && turn_to_levels(column, store, pool, err)))
            return -1;
    }
    store->settled &= !levelled;
    return levelled ? set_level(column, store, column->length - 1, mcv_reader_text(reader, position), pool, err) : 0;
}

static int keep_spelling(struct mcv_column *column, struct mcv_column_store *store, const char *text,
                         struct mcv_error *err)
{
    if (!store->spellings.length)
        note_kind(column, text);
    mcv_text_append(&store->spellings, text, strlen(text) + 1);
    store->like_labels = store->like_labels || (store->for_labels && is_like_label(text));
    store->settled = !store->like_labels && store->numbers >= store->spelled_rows;
    return store->spellings.failed ? mcv_fail_memory(err) : 0;
}

int mcv_column_add_cell(struct mcv_column *column, struct mcv_column_store *store, struct mcv_reader *reader,
                        size_t position, struct mcv_pool *pool, struct mcv_error *err)
{
    /* Trying a cell as a date is slow, and is not needed once a column is plainly one of names. */
    bool plainly_text = store->texts > store->numbers + 1000;
    double value = NAN;
    enum mcv_value_kind kind = !plainly_text                       ? mcv_reader_value(reader, position, &value)
                               : mcv_reader_text(reader, position) ? MCV_VALUE_TEXT
                                                                   : MCV_VALUE_MISSING;
    if (mcv_column_append(column, store, value, err))
        return -1;
    store->doubtful |= kind > MCV_VALUE_TEXT;
    if (kind != MCV_VALUE_NUMBER)
        return kind == MCV_VALUE_MISSING ? 0 : add_text(column, store, reader, position, pool, err);
    store->numbers++;
    if (store->settled)
        return 0;
    const char *text = mcv_reader_text(reader, position);
    return column->levels ? set_level(column, store, column->length - 1, text, pool, err)
                          : keep_spelling(column, store, text, err);
}

void mcv_column_truncate(struct mcv_column *column, struct mcv_column_store *store, size_t length)
{
    size_t kept = 0;
    for (size_t row = 0; row < length && kept < store->spellings.length; row++)
        kept += isnan(column->values[row]) ? 0 : strlen(store->spellings.data + kept) + 1;
    store->spellings.length = MCV_MIN(kept, store->spellings.length);
    column->length = length;
}

int mcv_column_finish(struct mcv_column *column, struct mcv_column_store *store, struct mcv_pool *pool,
                      struct mcv_error *err)
{
    column->mostly_text = column->levels && store->texts > store->numbers && !store->doubtful;
    if (!store->like_labels || column->levels) {
        free(store->spellings.data);
        store->spellings = (struct mcv_text){0};
    } else if (!(column->spellings = mcv_pool_alloc(pool, column->length, sizeof *column->spellings, err))) {
        return -1;
    }
    for (size_t row = 0, at = 0; at < store->spellings.length; row++)
        if (!isnan(column->values[row]))
            at += strlen(column->spellings[row] = store->spellings.data + at) + 1;
    if (MCV_RESERVE(column->values, store->capacity, column->length + MCV_ALIGNMENT / sizeof(double), err))
        return -1;
    memset(column->values + column->length, 0, MCV_ALIGNMENT);
    return 0;
}

void mcv_column_release(struct mcv_column *column, struct mcv_column_store *store)
{
    free(column->values);
    free(store->spellings.data);
    mcv_names_release(&store->levels);
}
