/* pixlabel: the class of each pixel. */
#include <stdlib.h>

#include "base/cli.h"
#include "table/writer.h"
#include "vision/builtin.h"
#include "vision/labeller.h"
#include "vision/potts.h"

struct request {
    struct mcv_labeller labeller;
    struct mcv_batch batch;
    const char *model, *edge_model;
    bool edges, list_classes, list_models;
};

static int check_usage(const struct request *request, struct mcv_error *err)
{
    const struct mcv_labeller *labeller = &request->labeller;
    if (labeller->probability && (labeller->overlay || labeller->areas || labeller->draws || labeller->potts > 0))
        return mcv_fail(err, MCV_BAD_USAGE,
                        "--prob makes no labels, so it goes without --overlay, --areas, --potts and -n");
    if (labeller->deep && !labeller->probability)
        return mcv_fail(err, MCV_BAD_USAGE, "--depth is for --prob");
    if (labeller->overlay && labeller->areas && !request->batch.options.output_dir)
        return mcv_fail(err, MCV_BAD_USAGE, "with --areas, --overlay needs --output-dir for its pictures");
    return 0;
}

static int label(struct mcv_cli *cli, struct request *request, struct mcv_text *text, struct mcv_error *err)
{
    const struct mcv_labeller *labeller = &request->labeller;
    struct mcv_batch *batch = &request->batch;
    if (request->list_classes) {
        mcv_labeller_list(labeller, text);
        return mcv_cli_output(cli, err) ? mcv_output_drain(cli->output, text, err) : -1;
    }
    if (labeller->areas) {
        mcv_labeller_header(labeller, text);
        batch->header = text->data;
        batch->rows_of_resumed = !labeller->overlay && labeller->draws <= 1;
        batch->mode = MCV_READ_LABELS;
    }
    batch->operands = cli->operands;
    batch->operand_count = cli->operand_count;
    return text->failed ? mcv_fail_memory(err) : mcv_batch_run(&cli->job, batch, cli->output_path, err);
}

static void run(struct mcv_cli *cli, struct request *request, struct mcv_error *err)
{
    struct mcv_labeller *labeller = &request->labeller;
    struct mcv_text text = {0};
    struct mcv_model *model = mcv_model_open(&cli->job, mcv_label_models, request->model, MCV_LABELS, err),
                     *edges = NULL;
    if (model && (request->edges || request->edge_model))
        edges = mcv_model_open(&cli->job, mcv_edge_models, request->edge_model, MCV_EDGES, err);
    labeller->model = model;
    labeller->edge_model = edges;
    labeller->seed = cli->job.seed;
    if (!err->status && !mcv_labeller_prepare(labeller, err) &&
        (labeller->workspaces = mcv_workspaces_new(cli->job.threads, err)))
        label(cli, request, &text, err);
    mcv_workspaces_free(labeller->workspaces);
    mcv_model_free(edges);
    mcv_model_free(model);
    free(text.data);
}

int main(int argc, char **argv)
{
    struct request request = {{.edge_threshold = 0.25, .sweeps = 10}, {.process = mcv_label_item}};
    struct mcv_labeller *labeller = request.batch.context = &request.labeller;
    int deep = 0;
    const struct mcv_option options[] = {
        MCV_OPT_STRING("model", 'm', &request.model, "NAME-OR-FILE", "a built-in model, or a file from pixtrain"),
        MCV_OPT_FLAG("models", 0, &request.list_models, "list the built-in models"),
        MCV_OPT_FLAG("list", 0, &request.list_classes, "list the model's classes"),
        MCV_OPT_FLAG("overlay", 0, &labeller->overlay, "tint the image with the classes' colours"),
        MCV_OPT_STRING("prob", 0, &labeller->probability, "CLASS", "write this class's probability, as grey"),
        MCV_OPT_CHOICE("depth", 0, &deep, "8|16", "bits a pixel for --prob (default 8)"),
        MCV_OPT_FLAG("areas", 0, &labeller->areas, "write a table of each class's share of each image"),
        MCV_DIGITS_OPTION(&labeller->digits),
        MCV_OPT_FLAG("edges", 0, &request.edges, "add edge as the last class"),
        MCV_OPT_STRING("edge-model", 0, &request.edge_model, "NAME-OR-FILE", "the same, with this model of edgeprob's"),
        MCV_OPT_REAL("threshold", 0, &labeller->edge_threshold, 0, 1, "P",
                     "an edge's least probability (default 0.25)"),
        MCV_OPT_REAL("potts", 0, &labeller->potts, 0, MCV_MAX_STRENGTH, "B", "a prior that neighbours agree; try 2"),
        MCV_OPT_COUNT("draws", 'n', &labeller->draws, 1, 1e6, "COUNT", "draw label maps from the posterior"),
        MCV_OPT_INT("sweeps", 0, &labeller->sweeps, 1, 1e6, "N", "Gibbs sweeps between draws (default 10)"),
        MCV_BATCH_OPTIONS(&request.batch.options),
        {0},
    };
    const struct mcv_tool tool = {"pixlabel", "[IMAGE|FOLDER...]", "Write the class of each pixel, as a palette PNG.",
                                  MCV_CLI_THREADS | MCV_CLI_SEED | MCV_CLI_SHARD, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    mcv_cli_parse(&cli, &tool, argc, argv);
    labeller->deep = deep;
    if (request.list_models)
        mcv_builtins_list(&cli.job, mcv_label_models, cli.output_path, &err);
    else if (!check_usage(&request, &err))
        run(&cli, &request, &err);
    return mcv_cli_finish(&cli, &err);
}
