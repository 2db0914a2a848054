/* mcstat: summarise and check samples. */
#include <stdlib.h>
#include <string.h>

#include "base/cli.h"
#include "sample/diagnose.h"
#include "table/writer.h"

/* Each use replaces the list before it. */
static int set_levels(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    ((struct mcv_percentages *)option->target)->count = 0;
    return mcv_option_set_percentages(option, value, err);
}

static void add_summary(struct mcv_text *rows, const struct mcv_summary *summary, size_t level_count, int digits)
{
    mcv_cell_number(rows, summary->mean, digits);
    mcv_cell_number(rows, summary->sd, digits);
    mcv_cell_number(rows, summary->mcse, digits);
    for (size_t i = 0; i < level_count; i++)
        mcv_cell_number(rows, summary->quantiles[i], digits);
    mcv_cell_number(rows, summary->bulk_size, digits);
    mcv_cell_number(rows, summary->tail_size, digits);
    mcv_cell_number(rows, summary->rhat, digits);
    mcv_row_end(rows);
}

static int write_summaries(struct mcv_cli *cli, const struct mcv_draws *draws, const struct mcv_summary *summaries,
                           const struct mcv_percentages *levels, int digits, struct mcv_error *err)
{
    struct mcv_text rows = {0};
    mcv_text_string(&rows, "variable\tmean\tsd\tmcse\t");
    for (size_t i = 0; i < levels->count; i++)
        mcv_text_printf(&rows, "q%.10g\t", levels->items[i]);
    mcv_text_string(&rows, "ess_bulk\tess_tail\trhat\n");
    for (size_t i = 0; i < draws->variable_count; i++) {
        if (summaries[i].missing)
            mcv_note(&cli->job, MCV_NOTE_WARNING, "%s is missing in %zu of %zu rows, which are left out for it",
                     draws->names[i], summaries[i].missing, draws->count);
        mcv_cell_text(&rows, draws->names[i]);
        add_summary(&rows, &summaries[i], levels->count, digits);
    }
    int result = mcv_cli_output(cli, err) ? mcv_output_drain(cli->output, &rows, err) : -1;
    free(rows.data);
    return result;
}

int main(int argc, char **argv)
{
    struct mcv_table_format format = {0};
    struct mcv_percentages levels = {{5, 50, 95}, 3};
    bool all = false;
    int digits = 0;
    const struct mcv_option options[] = {
        {"quantiles", 0, set_levels, &levels, "LIST", "report these percentiles (default 5,50,95)",
         .most = MCV_MAX_QUANTILES},
        MCV_OPT_FLAG("all", 'a', &all, "include the sampler's own columns, such as .logp"),
        MCV_DIGITS_OPTION(&digits),
        MCV_TABLE_OPTIONS(&format),
        {0},
    };
    const struct mcv_tool tool = {"mcstat", "[FILE...]", "Summarise samples, and check that their chains have mixed.",
                                  MCV_CLI_THREADS, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    struct mcv_draws draws = {0};
    struct mcv_summary *summaries = NULL;
    mcv_cli_parse(&cli, &tool, argc, argv);
    double chances[MCV_MAX_QUANTILES];
    for (size_t i = 0; i < levels.count; i++)
        chances[i] = levels.items[i] / 100;
    if (mcv_draws_read(&draws, &cli.job, cli.operands, cli.operand_count, &format, all, &err) ||
        !(summaries = mcv_summarise(&draws, chances, levels.count, cli.job.threads, &err)) ||
        write_summaries(&cli, &draws, summaries, &levels, digits, &err))
        goto done;
    if (mcv_summaries_check(&draws, summaries, &cli.job, &err))
        mcv_error_set(&err, err.status, "%s; %s", err.message,
                      draws.log_weights ? "draw more, or from a proposal nearer the target"
                                        : "do not trust these figures: run longer chains, or reparametrise the model");
done:
    free(summaries);
    mcv_draws_release(&draws);
    return mcv_cli_finish(&cli, &err);
}
