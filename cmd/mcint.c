/* mcint: integrate a formula, or average it over samples. */
#include <math.h>

#include "base/cli.h"
#include "sample/integral_table.h"
#include "table/writer.h"

int main(int argc, char **argv)
{
    struct mcv_integral_request request = {.settings = MCV_INTEGRATION_DEFAULTS};
    struct mcv_integration *settings = &request.settings;
    double tolerance = NAN;
    bool merge = false;
    const struct mcv_option options[] = {
        MCV_PROGRAM_OPTIONS(&request.arguments),
        MCV_OPT_CHOICE("method", 0, &settings->method, "auto|plain|vegas|qmc|grid", "how to place the points"),
        MCV_OPT_REAL("tol", 0, &tolerance, 0, 1, "X", "stop at this relative error (default 2e-4; 0 uses all of -n)"),
        MCV_OPT_REAL("abs-tol", 0, &settings->absolute_tolerance, 0, INFINITY, "X", "stop at this absolute error"),
        MCV_OPT_COUNT("count", 'n', &settings->cap, 1, MCV_MOST_EVALUATIONS, "COUNT",
                      "evaluate at most this many points"),
        MCV_OPT_STRING("each", 0, &request.each, "TABLE", "run once for each row, with its columns as constants"),
        MCV_OPT_FLAG("merge", 0, &merge, "pool the results in the operands, which are files"),
        MCV_DIGITS_OPTION(&request.digits),
        {0},
    };
    const struct mcv_tool tool = {"mcint", "PROGRAM [NAME=LO:HI | NAME=VALUE | TABLE]...",
                                  "Integrate a formula over ranges, or average it over the rows of a table.",
                                  MCV_CLI_SEED | MCV_CLI_THREADS | MCV_CLI_SHARD, options};
    struct mcv_cli cli;
    mcv_cli_parse(&cli, &tool, argc, argv);
    request.operands = cli.operands;
    request.operand_count = cli.operand_count;
    if (!isnan(tolerance) || settings->absolute_tolerance > 0)
        settings->tolerance = isnan(tolerance) ? 0 : tolerance;

    struct mcv_error err = {0};
    struct mcv_output *output = mcv_cli_output(&cli, &err);
    if (output)
        (merge          ? mcv_integrals_merge
         : request.each ? mcv_integrals_each
                        : mcv_integrals_write)(&cli.job, &request, output, &err);
    mcv_program_arguments_release(&request.arguments);
    return mcv_cli_finish(&cli, &err);
}
