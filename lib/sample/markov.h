/* Finite Markov chains, as dense matrices whose rows are the states moved from. */
#pragma once
#include "base/file.h"
#include "base/memory.h"
#include "table/names.h"
#include "table/reader.h"

enum { MCV_MAX_STATES = 10000 };

struct mcv_markov {
    size_t size, stride;
    double *matrix; /* `stride` by `stride`, as mcv_markov_stride gives it, with zeros beyond `size` */
    struct mcv_names states;
    struct mcv_pool pool;
};

/* Rows are a whole and odd number of cache lines apart. */
static inline size_t mcv_markov_stride(size_t size)
{
    return mcv_round_up(size, 8) | 8;
}

/* markov_read.c */

struct mcv_markov *mcv_markov_read(struct mcv_job *job, const char *path, const struct mcv_table_format *format,
                                   struct mcv_error *err) MCV_MUST_USE;
void mcv_markov_free(struct mcv_markov *chain);

/* markov_weights.c */

/* A distribution over the states, for the caller to free. `text` is the name of a state, a list of weights, or a table
 * of weights. */
double *mcv_markov_read_distribution(const struct mcv_markov *chain, struct mcv_job *job, const char *text,
                                     struct mcv_error *err) MCV_MUST_USE;

/* markov_graph.c */

struct mcv_markov_classes {
    size_t *of_state; /* numbers the classes of states that reach each other; release with free() */
    size_t count;
    size_t closed_count; /* those that cannot be left come first */
    size_t period;       /* the least common multiple of the closed classes' periods */
};

int mcv_markov_classify(const struct mcv_markov *chain, struct mcv_markov_classes *classes,
                        struct mcv_error *err) MCV_MUST_USE;

/* markov.c */

/* A stationary distribution, for the caller to free. Each closed class gets an equal share. Unless `keep` is
 * set, it may use up the matrix. */
double *mcv_markov_stationary(struct mcv_markov *chain, const struct mcv_markov_classes *classes, bool keep,
                              int threads, struct mcv_error *err) MCV_MUST_USE;
/* Whether, in the stationary distribution, the flow between any two states is the same both ways. */
bool mcv_markov_is_balanced(const struct mcv_markov *chain, const double *stationary);
/* Moves the distribution on. Many steps are taken by squaring, which uses up the matrix. */
int mcv_markov_advance(struct mcv_markov *chain, double *distribution, uint64_t steps, int threads,
                       struct mcv_error *err) MCV_MUST_USE;
/* Turns a matrix of proposals into the Metropolis-Hastings kernel for the target. */
void mcv_markov_metropolise(struct mcv_markov *chain, const double *target);
/* Writes a table of `count` states, the first drawn from `start`. Uses up the matrix and `start`. */
int mcv_markov_simulate(struct mcv_markov *chain, double *start, uint64_t count, struct mcv_job *job,
                        struct mcv_output *output, struct mcv_error *err) MCV_MUST_USE;
