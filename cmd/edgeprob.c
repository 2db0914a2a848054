/* edgeprob: the probability of an edge at each pixel. */
#include "base/cli.h"
#include "image/batch.h"
#include "image/png_write.h"
#include "vision/builtin.h"
#include "vision/edge_map.h"

struct detector {
    struct mcv_model *model;
    struct mcv_edge_style style;
    struct mcv_workspace *workspaces;
};

static int detect(void *context, struct mcv_batch_item *item, struct mcv_error *err)
{
    const struct detector *detector = context;
    struct mcv_image *map =
        mcv_edge_map(detector->model, item->image, &detector->style, &detector->workspaces[item->worker], err);
    int result = map ? mcv_png_encode(map, &item->png, err) : -1;
    mcv_image_free(map);
    return result;
}

static int run(struct mcv_cli *cli, struct mcv_batch *batch, const char *model, struct mcv_error *err)
{
    struct detector *detector = batch->context;
    batch->operands = cli->operands;
    batch->operand_count = cli->operand_count;
    detector->model = mcv_model_open(&cli->job, mcv_edge_models, model, MCV_EDGES, err);
    detector->workspaces = detector->model ? mcv_workspaces_new(cli->job.threads, err) : NULL;
    int result = detector->workspaces ? mcv_batch_run(&cli->job, batch, cli->output_path, err) : -1;
    mcv_workspaces_free(detector->workspaces);
    mcv_model_free(detector->model);
    return result;
}

int main(int argc, char **argv)
{
    struct detector detector = {.style.threshold = -1};
    struct mcv_batch batch = {.process = detect, .context = &detector};
    const char *model = NULL;
    bool list_models = false;
    int deep = 0;
    const struct mcv_option options[] = {
        MCV_OPT_STRING("model", 'm', &model, "NAME-OR-FILE", "a built-in model, or a file from pixtrain --edges"),
        MCV_OPT_FLAG("models", 0, &list_models, "list the built-in models"),
        MCV_OPT_FLAG("thin", 0, &detector.style.thin, "keep only the crest of each ridge"),
        MCV_OPT_REAL("threshold", 0, &detector.style.threshold, 0, 1, "P", "white where the probability is P or more"),
        MCV_OPT_CHOICE("depth", 0, &deep, "8|16", "bits a pixel (default 8)"),
        MCV_BATCH_OPTIONS(&batch.options),
        {0},
    };
    const struct mcv_tool tool = {"edgeprob", "[IMAGE|FOLDER...]",
                                  "Write the probability of an edge at each pixel, as a grey PNG.",
                                  MCV_CLI_THREADS | MCV_CLI_SHARD, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    mcv_cli_parse(&cli, &tool, argc, argv);
    detector.style.deep = deep;
    if (list_models)
        mcv_builtins_list(&cli.job, mcv_edge_models, cli.output_path, &err);
    else
        run(&cli, &batch, model, &err);
    return mcv_cli_finish(&cli, &err);
}
