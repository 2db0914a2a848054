/* mcchain: analyse or build a finite Markov chain. */
#include <stdlib.h>

#include "base/cli.h"
#include "sample/markov.h"
#include "table/writer.h"

#define UNSET UINT64_MAX

struct request {
    uint64_t steps, simulate;
    const char *start, *target;
    bool check;
    int digits;
    struct mcv_table_format format;
};

static void add_distribution(struct mcv_text *rows, const struct mcv_markov *chain, const double *weights, int digits)
{
    mcv_text_string(rows, "state\tprobability\n");
    for (size_t i = 0; i < chain->size; i++) {
        mcv_cell_text(rows, chain->states.items[i]);
        mcv_cell_number(rows, weights[i], digits);
        mcv_row_end(rows);
    }
}

static const char *yes_no(bool truth)
{
    return truth ? "yes" : "no";
}

static int analyse(struct mcv_cli *cli, const struct request *request, struct mcv_markov *chain, struct mcv_text *rows,
                   struct mcv_error *err)
{
    struct mcv_markov_classes classes;
    double *stationary = NULL;
    int result = -1;
    if (mcv_markov_classify(chain, &classes, err) ||
        !(stationary = mcv_markov_stationary(chain, &classes, request->check, cli->job.threads, err)))
        goto done;
    if (request->check)
        mcv_text_printf(rows,
                        "property\tvalue\nstates\t%zu\nirreducible\t%s\nperiod\t%zu\ndetailed_balance\t%s\n"
                        "classes\t%zu\nclosed_classes\t%zu\n",
                        chain->size, yes_no(classes.count == 1), classes.period,
                        yes_no(mcv_markov_is_balanced(chain, stationary)), classes.count, classes.closed_count);
    else
        add_distribution(rows, chain, stationary, request->digits);
    result = mcv_output_drain(cli->output, rows, err);
    if (!result && !request->check && classes.closed_count > 1)
        result = mcv_fail(err, MCV_UNTRUSTED,
                          "the stationary distribution is not unique: the chain has %zu closed classes, and the one "
                          "written gives each an equal share; use --steps and --start to follow one start",
                          classes.closed_count);
done:
    free(classes.of_state);
    free(stationary);
    return result;
}

static int follow(struct mcv_cli *cli, const struct request *request, struct mcv_markov *chain, struct mcv_text *rows,
                  struct mcv_error *err)
{
    double *start =
        mcv_markov_read_distribution(chain, &cli->job, request->start ? request->start : *chain->states.items, err);
    int result = start ? 0 : -1;
    if (start && request->simulate != UNSET) {
        result = mcv_markov_simulate(chain, start, request->simulate, &cli->job, cli->output, err);
    } else if (start && !(result = mcv_markov_advance(chain, start, request->steps, cli->job.threads, err))) {
        add_distribution(rows, chain, start, request->digits);
        result = mcv_output_drain(cli->output, rows, err);
    }
    free(start);
    return result;
}

static int write_matrix(struct mcv_output *output, const struct mcv_markov *chain, int digits, struct mcv_text *rows,
                        struct mcv_error *err)
{
    mcv_cell_text(rows, "state");
    for (size_t i = 0; i < chain->size; i++)
        mcv_cell_text(rows, chain->states.items[i]);
    mcv_row_end(rows);
    for (size_t i = 0; i < chain->size; i++) {
        mcv_cell_text(rows, chain->states.items[i]);
        for (size_t k = 0; k < chain->size; k++)
            mcv_cell_number(rows, chain->matrix[i * chain->stride + k], digits);
        mcv_row_end(rows);
        if (mcv_output_drain(output, rows, err))
            return -1;
    }
    return 0;
}

static int answer(struct mcv_cli *cli, const struct request *request, struct mcv_markov *chain, struct mcv_text *rows,
                  struct mcv_error *err)
{
    if (request->target) {
        double *target = mcv_markov_read_distribution(chain, &cli->job, request->target, err);
        if (!target)
            return -1;
        mcv_markov_metropolise(chain, target);
        free(target);
    }
    if (!mcv_cli_output(cli, err))
        return -1;
    if (request->steps != UNSET || request->simulate != UNSET)
        return follow(cli, request, chain, rows, err);
    if (request->target && !request->check)
        return write_matrix(cli->output, chain, request->digits, rows, err);
    return analyse(cli, request, chain, rows, err);
}

static int check_usage(const struct mcv_cli *cli, const struct request *request, struct mcv_error *err)
{
    int followings = (request->steps != UNSET) + (request->simulate != UNSET);
    if (cli->operand_count > 1)
        return mcv_fail(err, MCV_BAD_USAGE, "give one matrix, not %zu", cli->operand_count);
    if (followings + request->check > 1)
        return mcv_fail(err, MCV_BAD_USAGE, "give only one of --steps, --simulate and --check");
    if (request->start && !followings)
        return mcv_fail(err, MCV_BAD_USAGE, "--start needs --steps or --simulate");
    return 0;
}

int main(int argc, char **argv)
{
    struct request request = {UNSET, UNSET, .format.fractions = true};
    const struct mcv_option options[] = {
        MCV_OPT_COUNT("steps", 0, &request.steps, 0, 9e15, "N", "write the distribution after N steps"),
        MCV_OPT_COUNT("simulate", 0, &request.simulate, 1, 1e15, "N", "write a random path of N states"),
        MCV_OPT_STRING("start", 0, &request.start, "V", "start from a state, or a list or table of weights"),
        MCV_OPT_FLAG("check", 0, &request.check, "test irreducibility, the period and detailed balance"),
        MCV_OPT_STRING("metropolis", 0, &request.target, "TARGET",
                       "take the matrix as proposals, and build the kernel for these weights"),
        MCV_DIGITS_OPTION(&request.digits),
        MCV_TABLE_OPTIONS(&request.format),
        {0},
    };
    const struct mcv_tool tool = {"mcchain", "[MATRIX]",
                                  "Find the stationary distribution of a finite Markov chain, follow it, or build one.",
                                  MCV_CLI_THREADS | MCV_CLI_SEED, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    struct mcv_text rows = {0};
    struct mcv_markov *chain = NULL;
    mcv_cli_parse(&cli, &tool, argc, argv);
    if (!check_usage(&cli, &request, &err) &&
        (chain = mcv_markov_read(&cli.job, cli.operand_count ? *cli.operands : "-", &request.format, &err)))
        answer(&cli, &request, chain, &rows, &err);
    mcv_markov_free(chain);
    free(rows.data);
    return mcv_cli_finish(&cli, &err);
}
