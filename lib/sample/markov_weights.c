#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "sample/markov.h"
#include "table/table.h"

/* Returns how many numbers the list has, or 0 if it is not one. Stores at most `size`. */
static size_t scan_list(const char *text, double *weights, size_t size)
{
    static const char between[] = ",; \t\n[]";
    struct mcv_habits habits = {.decimal_point = true, .fractions = true};
    size_t count = 0;
    for (double weight; *(text += strspn(text, between)); count++) {
        const char *stop = text + strcspn(text, between);
        if (mcv_number_read(text, stop, &habits, &weight) != MCV_VALUE_NUMBER)
            return 0;
        if (count < size)
            weights[count] = weight;
        text = stop;
    }
    return count;
}

static const char *label_at(const struct mcv_column *column, size_t row, struct mcv_text *spare)
{
    if (column->levels && !isnan(column->values[row]))
        return column->levels[(size_t)column->values[row] - 1];
    if (column->spellings && column->spellings[row])
        return column->spellings[row];
    mcv_text_clear(spare);
    mcv_text_number(spare, column->values[row], 0);
    return spare->data;
}

/* The column of the states' names, or -1: one called state, else the first of text, else the first of two. */
static ssize_t find_labels(const struct mcv_table *table)
{
    ssize_t found = -1;
    for (size_t i = table->column_count; i-- > 0;) {
        if (strcasecmp(table->columns[i].name, "state") == 0)
            return (ssize_t)i;
        found = table->columns[i].mostly_text ? (ssize_t)i : found;
    }
    return found < 0 && table->column_count == 2 && table->row_count > 1 ? 0 : found;
}

/* The state that a cell's weight is for: the one named beside or above it, else the next in order. */
static ssize_t state_for(const struct mcv_markov *chain, const struct mcv_table *table, size_t column, size_t row,
                         size_t count, struct mcv_error *err)
{
    ssize_t labels = table->row_count > 1 ? find_labels(table) : -1, state;
    if (labels < 0) {
        state = table->row_count == 1 ? mcv_names_find(&chain->states, table->columns[column].name) : -1;
        return state < 0 ? (ssize_t)count : state;
    }
    struct mcv_text spare = {0};
    const char *label = label_at(&table->columns[labels], row, &spare);
    struct mcv_place place = mcv_table_place(table, labels, row);
    if (spare.failed)
        state = mcv_fail_memory(err);
    else if ((state = mcv_names_find(&chain->states, label)) < 0)
        mcv_error_set(err, MCV_BAD_INPUT, "%s:%llu: there is no state '%s'", place.file, (unsigned long long)place.line,
                      label);
    free(spare.data);
    return state;
}

/* A row or a column of weights. Other text is passed over. */
static int take_weights(const struct mcv_markov *chain, const struct mcv_table *table, double *weights, size_t *count,
                        struct mcv_error *err)
{
    ssize_t labels = find_labels(table);
    for (size_t k = 0; k < table->column_count; k++) {
        const struct mcv_column *column = &table->columns[k];
        if ((ssize_t)k == labels || column->mostly_text)
            continue;
        if (column->objection)
            return mcv_fail(err, MCV_BAD_INPUT, "%s", column->objection);
        for (size_t row = 0; row < column->length; row++, ++*count) {
            ssize_t state = state_for(chain, table, k, row, *count, err);
            if (state < 0)
                return -1;
            if ((size_t)state < chain->size)
                weights[state] = column->values[row];
        }
    }
    return 0;
}

static int fill_weights(const struct mcv_markov *chain, struct mcv_job *job, const char *text, double *weights,
                        struct mcv_error *err)
{
    ssize_t state = mcv_names_find(&chain->states, text);
    if (state >= 0) {
        weights[state] = 1;
        return 0;
    }
    size_t count = scan_list(text, weights, chain->size);
    if (count <= 1 && access(text, F_OK) && !mcv_is_standard_stream(text))
        return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not a state, a list of %zu weights or a file", text, chain->size);
    enum mcv_status blame = count > 1 ? MCV_BAD_USAGE : MCV_BAD_INPUT;
    if (count <= 1) {
        struct mcv_table *table = mcv_table_read(job, &text, 1, &(struct mcv_table_format){.fractions = true}, err);
        count = 0;
        for (size_t i = 0; i < chain->size; i++)
            weights[i] = NAN; /* so that a state that is named twice leaves another without a weight */
        int result = table ? take_weights(chain, table, weights, &count, err) : -1;
        mcv_table_free(table);
        if (result)
            return -1;
    }
    double sum = 0;
    for (size_t i = 0; i < chain->size; i++)
        sum += weights[i] >= 0 ? weights[i] : NAN;
    if (count != chain->size)
        return mcv_fail(err, blame, "%.80s: %zu weights for %zu states", text, count, chain->size);
    if (!(sum > 0 && sum < INFINITY))
        return mcv_fail(err, blame,
                        "%.80s: each state needs a weight that is finite and not negative, and not all may be zero",
                        text);
    for (size_t i = 0; i < chain->size; i++)
        weights[i] /= sum;
    return 0;
}

double *mcv_markov_read_distribution(const struct mcv_markov *chain, struct mcv_job *job, const char *text,
                                     struct mcv_error *err)
{
    double *weights = mcv_alloc(chain->stride, sizeof *weights, err);
    if (weights && !fill_weights(chain, job, text, weights, err))
        return weights;
    free(weights);
    return NULL;
}
