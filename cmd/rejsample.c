/* rejsample: exact, independent draws from a density. */
#include <float.h>

#include "base/cli.h"
#include "sample/image_draw.h"
#include "sample/reject.h"
#include "table/writer.h"

static void draw_from_image(struct mcv_cli *cli, const char *path, const struct mcv_rejection *settings,
                            struct mcv_error *err)
{
    if (settings->m || settings->all || settings->weights)
        mcv_error_set(err, MCV_BAD_USAGE, "-M, --all and --weights need a program");
    else if (mcv_input_protect(&cli->job, path, err) || !mcv_cli_output(cli, err) ||
             mcv_image_draw(&cli->job, path, settings->draws, settings->digits, cli->output, err))
        mcv_cli_discard_output(cli);
}

static void draw_from_program(struct mcv_cli *cli, const struct mcv_program_arguments *arguments,
                              const struct mcv_rejection *settings, struct mcv_error *err)
{
    struct mcv_program *program =
        mcv_program_load(&cli->job, arguments, cli->operands, cli->operand_count, MCV_FOR_SAMPLING, err);
    bool complete;
    if (program && mcv_cli_output(cli, err) && mcv_reject(&cli->job, program, settings, cli->output, &complete, err) &&
        !complete)
        mcv_cli_discard_output(cli);
    mcv_program_free(program);
}

int main(int argc, char **argv)
{
    struct mcv_program_arguments arguments = {0};
    struct mcv_rejection settings = {.draws = 1000};
    const struct mcv_option options[] = {
        MCV_OPT_COUNT("draws", 'n', &settings.draws, 0, 1e15, "COUNT", "make COUNT draws (default 1000)"),
        MCV_OPT_REAL("bound", 'M', &settings.m, DBL_MIN, DBL_MAX, "M", "assert that P <= M Q, for the proposal Q"),
        MCV_OPT_FLAG("all", 'a', &settings.all, "keep rejected trials too, and add .accepted"),
        MCV_OPT_FLAG("weights", 'w', &settings.weights, "reject nothing, and add .log_weight"),
        MCV_DIGITS_OPTION(&settings.digits),
        MCV_PROGRAM_OPTIONS(&arguments),
        {0},
    };
    const struct mcv_tool tool = {
        "rejsample", "PROGRAM [OPERAND...]",
        "Make exact, independent draws from a density, or with only --image FILE from an image.",
        MCV_CLI_THREADS | MCV_CLI_SEED | MCV_CLI_SHARD, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    mcv_cli_parse(&cli, &tool, argc, argv);
    if (settings.weights && (settings.all || settings.m))
        mcv_error_set(&err, MCV_BAD_USAGE, "--weights rejects nothing, so it goes with neither --all nor -M");
    else if (arguments.images.count == 1 && !arguments.pieces.count && !cli.operand_count)
        draw_from_image(&cli, arguments.images.items[0].value, &settings, &err);
    else
        draw_from_program(&cli, &arguments, &settings, &err);
    mcv_program_arguments_release(&arguments);
    return mcv_cli_finish(&cli, &err);
}
