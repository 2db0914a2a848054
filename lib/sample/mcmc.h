/* Markov chain Monte Carlo on a program, and simulated annealing. */
#pragma once
#include "base/file.h"
#include "sample/mcmc_start.h"

/* In the order of --method. */
enum mcv_mcmc_method { MCV_MCMC_AUTO, MCV_MCMC_MH, MCV_MCMC_HMC, MCV_MCMC_NUTS };

struct mcv_mcmc_options {
    uint64_t draws, warmup; /* for each chain */
    int chains;
    int method;
    uint64_t thin;     /* iterations for each draw, or 0 to choose */
    double acceptance; /* that Hamiltonian steps are tuned for, or 0 to choose */
    int max_depth;
    int leapfrog_steps;  /* for plain HMC, or 0 to choose */
    const char *command; /* or NULL */
    struct mcv_starts starts;
    int digits;
};

/* The uses of random streams. */
enum { MCV_STREAM_SEARCH, MCV_STREAM_CHAIN, MCV_STREAM_ANNEAL, MCV_STREAM_REPORT };

/* Writes this share's chains, sets `complete`, and then fails with MCV_UNTRUSTED if they do not pass their check. */
int mcv_mcmc_sample(const struct mcv_program *program, const struct mcv_mcmc_options *options, struct mcv_job *job,
                    struct mcv_output *output, bool *complete, struct mcv_error *err) MCV_MUST_USE;
/* anneal.c. Writes the best point found. Each chain cools over as many sweeps as its warm-up and draws. */
int mcv_mcmc_maximise(const struct mcv_program *program, const struct mcv_mcmc_options *options, struct mcv_job *job,
                      struct mcv_output *output, bool *complete, struct mcv_error *err) MCV_MUST_USE;
