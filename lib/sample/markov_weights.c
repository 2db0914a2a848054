#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sample/markov.h"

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

/* A row or a column of weights, in the order of the states unless it has their names above or beside it. */
static int take_weights(const struct mcv_markov *chain, struct mcv_reader *reader, double *weights, size_t *count,
                        struct mcv_error *err)
{
    size_t width;
    const char *const *names = mcv_reader_names(reader, &width);
    int got;
    while ((got = mcv_reader_next(reader, err)) > 0) {
        const char *label = mcv_reader_text(reader, 0);
        ssize_t state = label ? mcv_names_find(&chain->states, label) : -1;
        bool labelled = width == 2 && (chain->size != 2 || *count || strcmp(names[0], "state") == 0 ||
                                       mcv_reader_value(reader, 0, &(double){0}) == MCV_VALUE_TEXT);
        struct mcv_place place = mcv_reader_place(reader);
        if (labelled && state < 0)
            return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: there is no state '%s'", place.file,
                            (unsigned long long)place.line, label ? label : "");
        for (size_t column = labelled; column < width; column++, ++*count) {
            if (!labelled)
                state = width > 1 ? mcv_names_find(&chain->states, names[column]) : -1;
            size_t at = state >= 0 ? (size_t)state : *count;
            if (at < chain->size && mcv_reader_number(reader, column, &weights[at], err))
                return -1;
        }
    }
    return got;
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
        struct mcv_reader *reader = mcv_reader_open(job, &text, 1, &(struct mcv_table_format){.fractions = true}, err);
        count = 0;
        int result = reader ? take_weights(chain, reader, weights, &count, err) : -1;
        mcv_reader_free(reader);
        if (result)
            return -1;
    }
    double sum = 0;
    for (size_t i = 0; i < chain->size; i++)
        sum += weights[i] >= 0 ? weights[i] : NAN;
    if (count != chain->size)
        return mcv_fail(err, blame, "%.80s: %zu weights for %zu states", text, count, chain->size);
    if (!(sum > 0 && sum < INFINITY))
        return mcv_fail(err, blame, "%.80s: weights must be finite, not negative and not all zero", text);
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
