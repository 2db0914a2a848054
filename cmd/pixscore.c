/* pixscore: score label maps or edge maps against truth. */
#include <math.h>
#include <stdlib.h>

#include "base/cli.h"
#include "table/writer.h"
#include "vision/score.h"

enum { PUBLISHED_THRESHOLDS = 99 };

struct request {
    struct mcv_scoring scoring;
    bool edges, curve, confusion;
    const char *class_file, *ignore;
    int digits;
    struct mcv_pairs pairs;
    struct mcv_legend legend;
    struct mcv_classes classes;
};

static int check_usage(const struct mcv_cli *cli, const struct request *request, struct mcv_error *err)
{
    if (cli->operand_count != 2)
        return mcv_fail(err, MCV_BAD_USAGE, "the operands are RESULTS TRUTH, each a folder or a file");
    if (request->edges && (request->class_file || request->ignore || request->confusion))
        return mcv_fail(err, MCV_BAD_USAGE, "--classes, --ignore and --confusion are for labels, not --edges");
    if (!request->edges && (request->curve || request->scoring.suppress || request->scoring.thresholds))
        return mcv_fail(err, MCV_BAD_USAGE, "--curve, --nms and --thresholds need --edges");
    return 0;
}

/* Where the truth only numbers its classes, results of ours can name them. */
static int borrow_names(struct mcv_job *job, struct request *request, struct mcv_error *err)
{
    const char *path = request->pairs.items->image.path;
    if (!request->legend.numbered || !mcv_is_regular_file(path))
        return 0;
    struct mcv_image *first = mcv_pair_image(job, request->pairs.items, MCV_READ_LABELS, err);
    if (!first)
        return -1;
    if (first->palette && first->palette->count >= request->classes.count)
        request->classes = *first->palette;
    mcv_image_free(first);
    return 0;
}

static int read_truth(struct mcv_cli *cli, struct request *request, struct mcv_error *err)
{
    const struct mcv_pairs *pairs = &request->pairs;
    if (mcv_pairs_find(&request->pairs, &cli->job, cli->operands[0], cli->operands[1], err))
        return -1;
    if (pairs->lone_truths && !mcv_is_regular_file(cli->operands[0]))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: has no result in %s (%zu of %zu have none)", pairs->lone_truth,
                        cli->operands[0], pairs->lone_truths, pairs->truths.count);
    if (pairs->lone_images)
        mcv_note(&cli->job, MCV_NOTE_WARNING, "results without truth are left out: %zu, such as %s", pairs->lone_images,
                 pairs->lone_image);
    if (request->edges)
        return 0;
    if (mcv_legend_make(&request->legend, &cli->job, pairs, request->class_file, request->ignore, &request->classes,
                        err))
        return -1;
    return borrow_names(&cli->job, request, err);
}

static int report(struct mcv_cli *cli, const struct request *request, const struct mcv_scores *scores,
                  struct mcv_error *err)
{
    double values[MCV_MEASURES];
    mcv_measures(scores, values);
    if (request->edges ? !scores->curve->drawn : isnan(values[0]))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: marks no pixel", cli->operands[1]);
    struct mcv_text rows = {0};
    (request->curve || request->confusion ? mcv_scores_detail : mcv_scores_summary)(scores, request->digits, &rows);
    int result = mcv_cli_output(cli, err) ? mcv_output_drain(cli->output, &rows, err) : -1;
    free(rows.data);
    return result;
}

static void score(struct mcv_cli *cli, struct request *request, struct mcv_error *err)
{
    struct mcv_scoring *scoring = &request->scoring;
    scoring->task = request->edges ? MCV_EDGES : MCV_LABELS;
    scoring->classes = &request->classes;
    scoring->listed = request->class_file;
    if (!scoring->thresholds)
        scoring->thresholds = PUBLISHED_THRESHOLDS;
    size_t count = request->pairs.count;
    struct mcv_case *cases = mcv_alloc(count, sizeof *cases, err);
    for (size_t i = 0; cases && i < count; i++)
        cases[i] = (struct mcv_case){&request->pairs.items[i], &request->legend};
    struct mcv_scores *scores = cases ? mcv_score(&cli->job, scoring, cases, count, err) : NULL;
    if (scores)
        report(cli, request, scores, err);
    free(scores);
    free(cases);
}

int main(int argc, char **argv)
{
    struct request request = {0};
    const struct mcv_option options[] = {
        MCV_OPT_STRING("classes", 0, &request.class_file, "FILE", "lines of VALUE NAME [COLOUR], as for pixtrain"),
        MCV_OPT_STRING("ignore", 0, &request.ignore, "VALUE", "the value or #RRGGBB of unlabelled pixels"),
        MCV_OPT_FLAG("confusion", 0, &request.confusion, "write the confusion matrix"),
        MCV_OPT_FLAG("edges", 0, &request.edges, "score edge maps, by the BSDS protocol"),
        MCV_OPT_FLAG("nms", 0, &request.scoring.suppress, "first keep only the crests, as thick maps need"),
        MCV_OPT_INT("thresholds", 't', &request.scoring.thresholds, 1, MCV_MAX_THRESHOLDS, "N",
                    "try N thresholds (default 99)"),
        MCV_OPT_FLAG("curve", 0, &request.curve, "write recall and precision at each threshold"),
        MCV_DIGITS_OPTION(&request.digits),
        {0},
    };
    const struct mcv_tool tool = {"pixscore", "RESULTS TRUTH", "Score label maps or edge maps against truth.",
                                  MCV_CLI_THREADS, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    mcv_cli_parse(&cli, &tool, argc, argv);
    if (!check_usage(&cli, &request, &err) && !read_truth(&cli, &request, &err))
        score(&cli, &request, &err);
    mcv_pairs_release(&request.pairs);
    return mcv_cli_finish(&cli, &err);
}
