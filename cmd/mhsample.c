/* mhsample: Markov chain draws from a density. */
#include <stdlib.h>

#include "base/cli.h"
#include "sample/mcmc.h"
#include "sample/nuts_kernel.h"
#include "table/writer.h"

int main(int argc, char **argv)
{
    struct mcv_mcmc_options mcmc = {.draws = 1000, .warmup = 1000, .chains = 4, .max_depth = 10};
    struct mcv_program_arguments arguments = {0};
    struct mcv_argument_list inits = {0};
    bool maximise = false, complete = false;
    const struct mcv_option options[] = {
        MCV_OPT_COUNT("draws", 'n', &mcmc.draws, 1, 1e12, "COUNT", "draws from each chain (default 1000)"),
        MCV_OPT_INT("chains", 0, &mcmc.chains, 1, 1e4, "N", "the number of chains (default 4)"),
        MCV_OPT_COUNT("warmup", 0, &mcmc.warmup, 0, 1e9, "COUNT", "iterations of tuning in each chain (default 1000)"),
        MCV_OPT_COUNT("thin", 0, &mcmc.thin, 1, 1e6, "N", "iterations for each draw (default: chosen in warm-up)"),
        MCV_OPT_CHOICE("method", 0, &mcmc.method, "auto|mh|hmc|nuts", "how to move (default auto)"),
        MCV_OPT_LIST("init", 0, &inits, "VALUES", "start at NAME=VALUE,... or at the rows of a table"),
        MCV_OPT_FLAG("maximize", 0, &maximise, "find the point of greatest density instead"),
        MCV_OPT_STRING("exec", 0, &mcmc.command, "CMD",
                       "add the log density with which CMD answers each line of unknowns"),
        MCV_OPT_REAL("accept", 0, &mcmc.acceptance, 0.1, 0.9999, "P",
                     "tune Hamiltonian steps for this acceptance rate"),
        MCV_OPT_INT("max-depth", 0, &mcmc.max_depth, 1, MCV_NUTS_MAX_DEPTH, "N",
                    "take at most 2^N steps in a trajectory (default 10)"),
        MCV_OPT_INT("leapfrog", 0, &mcmc.leapfrog_steps, 1, 1e6, "N",
                    "take N steps in each trajectory of --method hmc"),
        MCV_PROGRAM_OPTIONS(&arguments),
        MCV_DIGITS_OPTION(&mcmc.digits),
        {0},
    };
    const struct mcv_tool tool = {"mhsample", "[PROGRAM] [x=LO:HI | c=VALUE | TABLE]...",
                                  "Draw from a density with Markov chains, or find its maximum.",
                                  MCV_CLI_THREADS | MCV_CLI_SEED | MCV_CLI_SHARD, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    struct mcv_program *program = NULL;
    mcv_cli_parse(&cli, &tool, argc, argv);
    if (mcmc.leapfrog_steps && mcmc.method != MCV_MCMC_HMC)
        mcv_error_set(&err, MCV_BAD_USAGE, "--leapfrog needs --method hmc");
    else
        program = mcv_program_load(&cli.job, &arguments, cli.operands, cli.operand_count,
                                   mcmc.command ? MCV_FOR_EXTERNAL : MCV_FOR_SAMPLING, &err);
    if (!program || mcv_starts_read(&mcmc.starts, program, &inits, mcmc.chains, &cli.job, &err) ||
        !mcv_cli_output(&cli, &err))
        goto done;
    if (program->has_proposal && (maximise || mcmc.method >= MCV_MCMC_HMC))
        mcv_note(&cli.job, MCV_NOTE_WARNING, "this method does not use `propose`%s",
                 maximise ? "" : " for real unknowns");
    if ((maximise ? mcv_mcmc_maximise : mcv_mcmc_sample)(program, &mcmc, &cli.job, cli.output, &complete, &err) &&
        !complete)
        mcv_cli_discard_output(&cli);
done:
    free(mcmc.starts.values);
    free(inits.items);
    mcv_program_free(program);
    mcv_program_arguments_release(&arguments);
    return mcv_cli_finish(&cli, &err);
}
