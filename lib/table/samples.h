/* The bookkeeping columns of a table of samples: .log_weight, .chain and .iteration. */
#pragma once
#include "table/reader.h"

struct mcv_samples {
    bool weighted; /* there is a .log_weight */
    bool chained;  /* the rows are known to come from Markov chains */

    /* Of the current row. */
    double log_weight; /* 0 if unweighted; may be -inf */
    bool starts_chain; /* it is the first row, .chain changed, .iteration restarted, or else a new file began */
    bool ends_warmup;  /* the chain's rows before this one were warm-up, which CmdStan writes on request */

    ssize_t weight_column, chain_column, iteration_column;
    double chain, iteration;
    bool started;
};

void mcv_samples_start(struct mcv_samples *samples, const struct mcv_reader *reader);
/* Goes on in another reader, so that a chain may run from one file into the next. */
void mcv_samples_resume(struct mcv_samples *samples, const struct mcv_reader *reader);
/* In place of mcv_reader_next, and with the same results. */
int mcv_samples_next(struct mcv_samples *samples, struct mcv_reader *reader, struct mcv_error *err) MCV_MUST_USE;
/* Whether the column is a sampler's own, such as .logp or CmdStan's treedepth__, and not a variable. */
bool mcv_samples_is_bookkeeping(const char *name);
