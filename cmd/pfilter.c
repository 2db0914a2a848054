/* pfilter: follow a hidden state through a table, or objects through video. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cli.h"
#include "sample/filter_series.h"
#include "table/writer.h"
#include "vision/track_video.h"

struct options {
    uint64_t count;
    int digits;

    struct mcv_program_arguments program;
    struct mcv_filter_report report;
    int scheme;
    double threshold;
    const char *particles;

    struct mcv_track_starts starts;
    const char *draw, *files_from;
};

static int check_mode(const struct options *o, struct mcv_error *err)
{
    bool for_tables = o->program.pieces.count || o->program.images.count || o->program.format.separator ||
                      o->program.format.skip || o->report.time || o->report.quantiles.count || o->report.smooth ||
                      o->scheme >= 0 || o->threshold >= 0 || o->particles;
    if (o->starts.count && for_tables)
        return mcv_fail(err, MCV_BAD_USAGE, "--track takes no program, and none of the options for tables");
    if (!o->starts.count && (o->draw || o->files_from))
        return mcv_fail(err, MCV_BAD_USAGE, "%s needs --track", o->draw ? "--draw" : "--files-from");
    return 0;
}

/* Whether two outputs, which need not exist yet, would have one name in one folder. */
static bool same_place(const char *a, const char *b)
{
    if (mcv_is_standard_stream(a) || mcv_is_standard_stream(b))
        return mcv_is_standard_stream(a) && mcv_is_standard_stream(b);
    const char *paths[] = {a, b};
    struct stat folders[2];
    for (int i = 0; i < 2; i++) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s.", (int)(basename(paths[i]) - paths[i]), paths[i]);
        if (stat(folder, &folders[i]))
            return false;
    }
    return folders[0].st_dev == folders[1].st_dev && folders[0].st_ino == folders[1].st_ino &&
           !strcmp(basename(a), basename(b)) && strcmp(a, "/dev/null") != 0;
}

/* Opens the rows' output, and the one that `option` names, if it was given. */
static int open_outputs(struct mcv_cli *cli, const char *option, const char *path, struct mcv_output **second,
                        struct mcv_error *err)
{
    if (path && same_place(path, cli->output_path))
        return mcv_fail(err, MCV_BAD_USAGE, "%s %s needs -o to send the rows elsewhere", option, path);
    return !mcv_cli_output(cli, err) || (path && !(*second = mcv_output_open(&cli->job, path, err))) ? -1 : 0;
}

static int filter_table(struct mcv_cli *cli, struct options *o, struct mcv_output **second, struct mcv_error *err)
{
    o->program.format.series = true;
    o->report.digits = o->digits;
    struct mcv_program *program =
        mcv_program_load(&cli->job, &o->program, cli->operands, cli->operand_count, MCV_FOR_FILTERING, err);
    int result = program ? open_outputs(cli, "--particles", o->particles, second, err) : -1;
    if (!result) {
        struct mcv_filter_settings settings = {o->count ? o->count : 10000, o->scheme < 0 ? MCV_SYSTEMATIC : o->scheme,
                                               o->threshold < 0 ? 0.5 : o->threshold};
        struct mcv_filtering filtering = {settings, o->report, cli->output, *second};
        result = mcv_filter_series(&cli->job, program, &filtering, err);
    }
    mcv_program_free(program);
    return result;
}

static int track_objects(struct mcv_cli *cli, const struct options *o, struct mcv_output **second,
                         struct mcv_error *err)
{
    struct mcv_paths frames = {0};
    int result = -1;
    if (!mcv_paths_gather(&frames, &cli->job, cli->operands, cli->operand_count, o->files_from, err) &&
        !open_outputs(cli, "--draw", o->draw, second, err)) {
        struct mcv_tracking tracking = {o->starts, o->count ? o->count : 1000, o->digits, cli->output, *second};
        result = mcv_track_video(&cli->job, &frames, &tracking, err);
    }
    mcv_paths_release(&frames);
    return result;
}

int main(int argc, char **argv)
{
    struct options o = {.scheme = -1, .threshold = -1};
    const struct mcv_option options[] = {
        MCV_OPT_COUNT("count", 'n', &o.count, 1, MCV_MAX_PARTICLES, "COUNT",
                      "use COUNT particles (10000; in video, 1000 for each object)"),
        MCV_PROGRAM_OPTIONS(&o.program),
        MCV_OPT_STRING("time", 0, &o.report.time, "COLUMN", "take t from COLUMN, and copy it to the output"),
        MCV_OPT_FLAG("smooth", 0, &o.report.smooth, "add estimates given all rows, once the input ends"),
        {"quantiles", 0, mcv_option_set_percentages, &o.report.quantiles, "P,...", "add quantiles, in per cent",
         .most = MCV_MAX_PERCENTAGES},
        MCV_OPT_STRING("particles", 0, &o.particles, "FILE", "write every step's particles to FILE"),
        MCV_OPT_CHOICE("resample", 0, &o.scheme, MCV_RESAMPLING_NAMES, "how to resample (systematic)"),
        MCV_OPT_REAL("threshold", 0, &o.threshold, 0, 1, "SHARE", "resample when .ess is below SHARE of COUNT (0.5)"),
        {"track", 0, mcv_option_set_track, &o.starts, "X,Y,W,H[@FRAME]", "follow the object in this box through video"},
        MCV_OPT_STRING("draw", 0, &o.draw, "FILE", "write the frames, with boxes and particles, as a PNG stream"),
        MCV_OPT_STRING("files-from", 0, &o.files_from, "LIST", "read the frames' file names from LIST"),
        MCV_DIGITS_OPTION(&o.digits),
        {0},
    };
    const struct mcv_tool tool = {"pfilter", "PROGRAM [OPERAND...]\n       pfilter [OPTION...] --track BOX [FRAMES...]",
                                  "Follow a hidden state through a table, or objects through video.",
                                  MCV_CLI_THREADS | MCV_CLI_SEED, options};
    struct mcv_cli cli;
    mcv_cli_parse(&cli, &tool, argc, argv);
    struct mcv_error err = {0};
    struct mcv_output *second = NULL;

    bool failed = check_mode(&o, &err) ||
                  (o.starts.count ? track_objects(&cli, &o, &second, &err) : filter_table(&cli, &o, &second, &err));
    if (failed && err.status != MCV_UNTRUSTED)
        mcv_output_abandon(second);
    else if (second && mcv_output_commit(second, &err))
        mcv_cli_discard_output(&cli);
    mcv_program_arguments_release(&o.program);
    free(o.starts.items);
    return mcv_cli_finish(&cli, &err);
}
