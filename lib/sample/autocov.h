/* The effective size of a set of Markov chains, for the mean of one quantity: Geyer's (1992) initial monotone sequence
 * over autocorrelations pooled as in Vehtari et al. (2021). Chains may differ in length. */
#pragma once
#include <stddef.h>

#include "base/error.h"

/* A stretch of an array that is one chain. */
struct mcv_span {
    size_t first, length;
};

/* What a set of chains shows of one quantity. NaN if it is constant or not finite. */
struct mcv_mixing {
    double effective_size, rhat;
};

/* Spans hold at least 2 draws each. `draws` is left centred on each span's mean. */
double mcv_chains_rhat(double *draws, const struct mcv_span *spans, size_t span_count);
int mcv_chains_mixing(double *draws, const struct mcv_span *spans, size_t span_count, struct mcv_mixing *mixing,
                      struct mcv_error *err) MCV_MUST_USE;
