#include "base/cli.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "base/draft.h"
#include "base/isa.h"
#include "base/memory.h"
#include "base/parallel.h"

enum { MAX_OPTIONS = 64, HELP_COLUMN = 28 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* By default an OpenMP thread that waits for another spins for milliseconds, which on a busy machine can cost twenty
 * times the work. Only the environment changes that, and libgomp reads it in a constructor, so this one runs first. */
__attribute__((constructor(101))) static void shorten_spinning(void)
{
    if (!getenv("OMP_WAIT_POLICY")) {
        setenv("GOMP_SPINCOUNT", "3000", false);
        setenv("KMP_BLOCKTIME", "1", false);
    }
}

static void clear_progress(struct mcv_cli *cli)
{
    if (cli->progress_shown)
        fputs("\r\033[K", stderr);
    cli->progress_shown = false;
}

static void show_progress(struct mcv_job *job, const char *what, double done, double total)
{
    struct mcv_cli *cli = (struct mcv_cli *)job;
    double now = seconds();
    if (now < cli->next_progress)
        return;
    cli->next_progress = now + 0.2;
    cli->progress_shown = true;
    if (total > 0)
        fprintf(stderr, "\r%s: %.0f of %.0f %s (%.0f%%)\033[K", cli->tool->name, done, total, what, 100 * done / total);
    else
        fprintf(stderr, "\r%s: %.0f %s\033[K", cli->tool->name, done, what);
}

static void say(struct mcv_cli *cli, const char *message)
{
    clear_progress(cli);
    fprintf(stderr, "%s: %s\n", cli->tool->name, message);
}

static void show_note(struct mcv_job *job, enum mcv_note_level level, const char *message)
{
    struct mcv_cli *cli = (struct mcv_cli *)job;
    cli->skipped_input |= level == MCV_NOTE_SKIPPED;
    if (level == MCV_NOTE_SKIPPED || (level == MCV_NOTE_WARNING ? !cli->quiet : cli->verbose))
        say(cli, message);
}

static void die_tidily(int number)
{
    mcv_drafts_remove();
    raise(number); /* the handler has been reset */
}

static void handle_signals(void)
{
    static const int fatal[] = {SIGPIPE, SIGHUP, SIGINT, SIGTERM};
    struct sigaction tidy = {.sa_handler = die_tidily, .sa_flags = SA_RESETHAND}, inherited;
    /* A signal that the caller ignores stays ignored, as nohup needs; but a closed pipe always ends the tool. */
    for (size_t i = 0; i < MCV_COUNT(fatal); i++)
        if (fatal[i] == SIGPIPE || (!sigaction(fatal[i], NULL, &inherited) && inherited.sa_handler != SIG_IGN))
            sigaction(fatal[i], &tidy, NULL);
    signal(SIGXFSZ, SIG_IGN);  /* so that it is a write error like any other */
    atexit(mcv_drafts_remove); /* OpenMP exits if it cannot start a thread */
}

/* If the caller has closed a standard stream, the first file to be opened would take its place, and messages could end
 * up in a result. What stands in for it here fails as it would. */
static void occupy_closed_streams(void)
{
    struct pollfd streams[] = {{STDIN_FILENO}, {STDOUT_FILENO}, {STDERR_FILENO}};
    poll(streams, MCV_COUNT(streams), 0);
    for (size_t i = 0; i < MCV_COUNT(streams); i++)
        if (streams[i].revents & POLLNVAL)
            open("/dev/null", i == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static int set_seed(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    struct mcv_cli *cli = option->target;
    char *end;
    errno = 0;
    cli->job.seed = strtoull(value, &end, 10);
    cli->seeded = true;
    if (*value < '0' || *value > '9' || *end || errno)
        return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not a whole number from 0 to 2^64 - 1", value);
    return 0;
}

static int set_shard(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    struct mcv_job *job = option->target;
    char *end;
    long shard = strtol(value, &end, 10), shards = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > shards || shards > INT32_MAX)
        return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not K/N with K from 1 to N", value);
    job->shard = (int)shard - 1;
    job->shards = (int)shards;
    return 0;
}

static void print_help(const struct mcv_tool *tool, const struct mcv_option *const *options, size_t count)
{
    printf("usage: %s [OPTION...] %s\n%s\n\n", tool->name, tool->operands, tool->summary);
    for (size_t k = 0; k < count; k++) {
        const struct mcv_option *option = options[k];
        int width =
            option->letter ? printf("  -%c, --%s", option->letter, option->name) : printf("      --%s", option->name);
        if (option->argument)
            width += printf(" %s", option->argument);
        if (width > HELP_COLUMN - 2) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
    printf("\nThe manual has more, with examples: man %s\n", tool->name);
}

static _Noreturn void exit_after_printing(struct mcv_cli *cli)
{
    struct mcv_error err = {0};
    if (fflush(stdout))
        mcv_fail_errno(&err, "standard output");
    exit(mcv_cli_finish(cli, &err));
}

static void choose_seed(struct mcv_cli *cli)
{
    uint64_t *seed = &cli->job.seed;
    if (!cli->seeded && getrandom(seed, sizeof *seed, 0) != sizeof *seed)
        *seed = (uint64_t)(seconds() * 1e9) ^ (uint64_t)getpid() << 40;
    mcv_note(&cli->job, MCV_NOTE_DETAIL, "seed %" PRIu64, *seed);
}

void mcv_cli_parse(struct mcv_cli *cli, const struct mcv_tool *tool, int argc, char **argv)
{
    bool help = false, version = false;
    *cli = (struct mcv_cli){.job = MCV_JOB_DEFAULTS, .tool = tool};
    cli->job.threads = mcv_processor_count();
    cli->job.note = show_note;
    const struct {
        unsigned needs;
        struct mcv_option option;
    } common[] = {
        {MCV_CLI_SEED, {"seed", 's', set_seed, cli, "N", "make the run repeatable"}},
        {MCV_CLI_THREADS, MCV_OPT_INT("threads", 'j', &cli->job.threads, 1, MCV_MAX_THREADS, "N",
                                      "use N threads (default: every processor)")},
        {MCV_CLI_SHARD, {"shard", 0, set_shard, &cli->job, "K/N", "do the K-th of N shares of the job"}},
        {0, MCV_OPT_STRING("output", 'o', &cli->output_path, "FILE", "write to FILE, whole or not at all")},
        {0, MCV_OPT_FLAG("quiet", 'q', &cli->quiet, "show no progress or warnings")},
        {0, MCV_OPT_FLAG("verbose", 'v', &cli->verbose, "say what is being done")},
        {0, MCV_OPT_FLAG("help", 'h', &help, "show this help")},
        {0, MCV_OPT_FLAG("version", 'V', &version, "show the version")},
    };
    const struct mcv_option *options[MAX_OPTIONS];
    size_t count = 0;
    for (const struct mcv_option *option = tool->options; option->name; option++) {
        assert(count + MCV_COUNT(common) < MAX_OPTIONS);
        options[count++] = option;
    }
    for (size_t k = 0; k < MCV_COUNT(common); k++)
        if ((tool->common & common[k].needs) == common[k].needs)
            options[count++] = &common[k].option;

    struct mcv_error err = {0};
    int first = mcv_options_apply(options, count, argc, argv, &err);
    if (err.status == MCV_BAD_USAGE)
        mcv_fail(&err, err.status, "%s\nTry '%s --help'.", err.message, tool->name);
    if (first < 0)
        exit(mcv_cli_finish(cli, &err));
    handle_signals();
    occupy_closed_streams();
    if (help)
        print_help(tool, options, count);
    else if (version)
        printf("%s (mcvision) %s\n", tool->name, MCV_VERSION);
    if (help || version)
        exit_after_printing(cli);

    cli->operands = (const char *const *)argv + first;
    cli->operand_count = argc - first;
    if (!cli->quiet && isatty(STDERR_FILENO)) {
        cli->job.progress = show_progress;
        cli->next_progress = seconds() + 1;
    }
    if (tool->common & MCV_CLI_SEED)
        choose_seed(cli);
    if (tool->common & MCV_CLI_THREADS)
        mcv_note(&cli->job, MCV_NOTE_DETAIL, "threads %d, instruction set %s", cli->job.threads,
                 mcv_isa_name(mcv_isa()));
}

struct mcv_output *mcv_cli_output(struct mcv_cli *cli, struct mcv_error *err)
{
    if (!cli->output)
        cli->output = mcv_output_open(&cli->job, cli->output_path, err);
    return cli->output;
}

void mcv_cli_discard_output(struct mcv_cli *cli)
{
    mcv_output_abandon(cli->output);
    cli->output = NULL;
}

int mcv_cli_finish(struct mcv_cli *cli, struct mcv_error *err)
{
    clear_progress(cli);
    if (err->status)
        say(cli, err->message);
    if (err->status != MCV_OK && err->status != MCV_UNTRUSTED)
        mcv_cli_discard_output(cli);
    if (cli->output && mcv_output_commit(cli->output, err))
        say(cli, err->message);
    cli->output = NULL;
    mcv_job_release(&cli->job);
    return (int)(err->status || !cli->skipped_input ? err->status : MCV_BAD_INPUT);
}
