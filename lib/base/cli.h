/* The start and end of a tool: common options, messages, progress, signals and the exit status.
 * This is the only part of the library that prints or exits. */
#pragma once
#include "base/file.h"
#include "base/job.h"
#include "base/option.h"

/* Common options that only some tools have. All have --help, --version, --output, --quiet and --verbose. */
enum { MCV_CLI_THREADS = 1, MCV_CLI_SEED = 2, MCV_CLI_SHARD = 4 };

struct mcv_tool {
    const char *name;
    const char *operands; /* for the usage line */
    const char *summary;
    unsigned common;
    const struct mcv_option *options; /* ends with {0} */
};

struct mcv_cli {
    struct mcv_job job; /* first, so that its callbacks can find the rest */
    const struct mcv_tool *tool;
    const char *const *operands;
    size_t operand_count;
    const char *output_path;   /* NULL for standard output */
    struct mcv_output *output; /* once mcv_cli_output has opened it */
    bool quiet, verbose, seeded, skipped_input, progress_shown;
    double next_progress;
};

/* Exits after --help, --version or bad usage. */
void mcv_cli_parse(struct mcv_cli *cli, const struct mcv_tool *tool, int argc, char **argv);

/* The run's output, opened on first use and owned by `cli`. */
struct mcv_output *mcv_cli_output(struct mcv_cli *cli, struct mcv_error *err) MCV_MUST_USE;
/* For results known to be wrong: status 3 would otherwise keep them. */
void mcv_cli_discard_output(struct mcv_cli *cli);

/* Commits the output if the status is 0 or 3 and discards it if not, reports `err`, and returns the exit status. */
int mcv_cli_finish(struct mcv_cli *cli, struct mcv_error *err);
