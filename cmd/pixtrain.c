/* pixtrain: learn a model for edgeprob or pixlabel. */
#include <stdlib.h>
#include <sys/stat.h>

#include "base/cli.h"
#include "vision/builtin.h"
#include "vision/folds.h"
#include "vision/lookup.h"
#include "vision/net.h"
#include "vision/train.h"

static const char *const methods[] = {"auto", "hist", "boost", "net"};

struct request {
    struct mcv_dataset_options data;
    struct mcv_training training;
    int method, folds;
    bool edges, recalibrate;
    const char *from, *dump;
};

/* --dump takes either kind of model. */
static int dump(struct mcv_cli *cli, const struct request *request, struct mcv_error *err)
{
    const struct mcv_builtin *builtin = request->edges ? NULL : mcv_builtin_find(mcv_label_models, request->dump);
    if (!builtin)
        builtin = mcv_builtin_find(mcv_edge_models, request->dump);
    struct mcv_model *model = builtin
                                  ? mcv_model_decode(builtin->bytes, builtin->end - builtin->bytes, builtin->name, err)
                                  : mcv_model_read(&cli->job, request->dump, err);
    struct mcv_text rows = {0};
    if (model)
        model->learner->dump(model->predictor, model, &rows);
    int result = model && mcv_cli_output(cli, err) ? mcv_output_drain(cli->output, &rows, err) : -1;
    free(rows.data);
    mcv_model_free(model);
    return result;
}

static int check_usage(const struct mcv_cli *cli, const struct request *request, struct mcv_error *err)
{
    const struct mcv_dataset_options *data = &request->data;
    if (!cli->operand_count || cli->operand_count % 2)
        return mcv_fail(err, MCV_BAD_USAGE, "the operands are IMAGES TRUTH, each a folder or a file");
    if (data->class_files.count > 1 && data->class_files.count != cli->operand_count / 2)
        return mcv_fail(err, MCV_BAD_USAGE, "give --classes once, or once for each IMAGES TRUTH");
    if (request->edges && (data->class_files.count || data->ignore))
        return mcv_fail(err, MCV_BAD_USAGE, "--classes and --ignore are for labels, not --edges");
    if (request->recalibrate && (!request->edges || !request->from || request->folds))
        return mcv_fail(err, MCV_BAD_USAGE, "--recalibrate needs --edges and --from, and goes without --folds");
    if (request->training.keep_calibration && (!request->edges || !request->from || request->recalibrate))
        return mcv_fail(err, MCV_BAD_USAGE,
                        "--keep-calibration needs --edges and --from, and goes without --recalibrate");
    if (data->group && !request->folds)
        return mcv_fail(err, MCV_BAD_USAGE, "--group is for --folds");
    if (request->folds && cli->output_path && mcv_is_standard_stream(cli->output_path))
        return mcv_fail(err, MCV_BAD_USAGE,
                        "with --folds, standard output holds the scores: name a file for the model");
    if (data->size && data->shrink)
        return mcv_fail(err, MCV_BAD_USAGE, "give --size or --shrink, not both");
    return 0;
}

static const struct mcv_learner *choose_learner(const struct request *request, struct mcv_error *err)
{
    const struct mcv_training *training = &request->training;
    const struct mcv_learner *learner = mcv_learner_find(request->method ? methods[request->method] : "net");
    if (!request->method &&
        (training->filters || training->rounds || (training->from && training->from->learner != learner)))
        learner = &mcv_boost_learner;
    if (training->rounds && learner != &mcv_boost_learner)
        mcv_fail(err, MCV_BAD_USAGE, "--rounds is for --method boost");
    else if (training->filters && learner->load != mcv_lookup_load)
        mcv_fail(err, MCV_BAD_USAGE, "--filters is for --method hist or boost");
    else if (mcv_net_settings_given(&training->net) && learner != &mcv_net_learner)
        mcv_fail(err, MCV_BAD_USAGE,
                 "--steps, --capacity, --scales, --mirror, --favour and checkpoints are for --method net");
    else if (training->net.checkpoint && request->folds)
        mcv_fail(err, MCV_BAD_USAGE, "--folds trains several nets, so it keeps no --checkpoint");
    return err->status ? NULL : learner;
}

static int open_model_file(struct mcv_cli *cli, struct mcv_error *err)
{
    if (!mcv_cli_output(cli, err))
        return -1;
    if (mcv_output_is_terminal(cli->output))
        return mcv_fail(err, MCV_BAD_USAGE, "a model is not written to a terminal: name a file with -o");
    return 0;
}

/* An output that is a pipe or a device has no place beside it for a checkpoint. */
static bool writes_plain_file(const struct mcv_cli *cli)
{
    struct stat status;
    return !mcv_is_standard_stream(cli->output_path) && (lstat(cli->output_path, &status) || S_ISREG(status.st_mode));
}

static int save(struct mcv_cli *cli, const struct mcv_model *model, struct mcv_error *err)
{
    struct mcv_text bytes = {0};
    mcv_model_encode(model, &bytes);
    int result = mcv_output_drain(cli->output, &bytes, err);
    free(bytes.data);
    return result;
}

static int write_model(struct mcv_cli *cli, const struct mcv_learner *learner, const struct mcv_dataset *data,
                       const struct mcv_training *training, struct mcv_error *err)
{
    struct mcv_training settings = *training;
    char *checkpoint = NULL;
    settings.net.any_seed = !cli->seeded;
    if (!settings.net.checkpoint && writes_plain_file(cli) &&
        !(settings.net.checkpoint = checkpoint = mcv_format(err, "%s.checkpoint", cli->output_path)))
        return -1;
    struct mcv_model *model = mcv_train(&cli->job, learner, data, &settings, err);
    free(checkpoint);
    int result = model ? save(cli, model, err) : -1;
    mcv_model_free(model);
    return result;
}

/* The scores go to standard output, and -o names a model that is then trained on all the images. */
static int validate(struct mcv_cli *cli, const struct mcv_learner *learner, const struct mcv_dataset *data,
                    const struct request *request, struct mcv_error *err)
{
    struct mcv_text rows = {0};
    int result = mcv_cross_validate(&cli->job, learner, data, &request->training, request->folds, &rows, err);
    if (!result)
        result = rows.failed ? mcv_fail_memory(err) : mcv_output_save(&cli->job, NULL, rows.data, rows.length, err);
    free(rows.data);
    return result;
}

static int learn(struct mcv_cli *cli, const struct mcv_learner *learner, const struct mcv_dataset *data,
                 const struct request *request, struct mcv_error *err)
{
    bool wants_model = !request->folds || cli->output_path;
    if ((wants_model && open_model_file(cli, err)) || (request->folds && validate(cli, learner, data, request, err)))
        return -1;
    return wants_model ? write_model(cli, learner, data, &request->training, err) : 0;
}

static int recalibrate(struct mcv_cli *cli, struct mcv_model *model, const struct mcv_dataset *data,
                       struct mcv_error *err)
{
    model->view = data->view;
    return open_model_file(cli, err) || mcv_calibrate(&cli->job, model, data, err) ? -1 : save(cli, model, err);
}

static void train(struct mcv_cli *cli, struct request *request, struct mcv_error *err)
{
    struct mcv_dataset_options *options = &request->data;
    struct mcv_model *parent = NULL;
    struct mcv_dataset *data = NULL;
    options->task = request->edges ? MCV_EDGES : MCV_LABELS;
    options->operands = cli->operands;
    options->sources = (int)cli->operand_count / 2;
    if (request->from) {
        const struct mcv_builtin *builtins = request->edges ? mcv_edge_models : mcv_label_models;
        if (!(request->training.from = parent = mcv_model_open(&cli->job, builtins, request->from, options->task, err)))
            return;
        options->view = &parent->view;
    }
    const struct mcv_learner *learner = choose_learner(request, err);
    options->may_enlarge = parent && learner == &mcv_net_learner;
    if (learner)
        data = mcv_dataset_load(&cli->job, options, err);
    if (data && parent)
        mcv_inherit_names(&cli->job, data, parent);
    if (data && parent && request->recalibrate)
        recalibrate(cli, parent, data, err);
    else if (data)
        learn(cli, learner, data, request, err);
    mcv_dataset_free(data);
    mcv_model_free(parent);
}

int main(int argc, char **argv)
{
    struct request request = {0};
    struct mcv_dataset_options *data = &request.data;
    const struct mcv_option options[] = {
        MCV_OPT_FLAG("edges", 0, &request.edges, "learn edges, for edgeprob, and not labels"),
        MCV_OPT_CHOICE("method", 0, &request.method, "auto|hist|boost|net", "how to learn"),
        MCV_OPT_LIST("classes", 0, &data->class_files, "FILE", "lines of VALUE NAME [COLOUR]; once, or for each set"),
        MCV_OPT_STRING("ignore", 0, &data->ignore, "VALUE", "the value or #RRGGBB of unlabelled pixels"),
        MCV_OPT_STRING("from", 0, &request.from, "MODEL", "adapt this model"),
        MCV_OPT_FLAG("recalibrate", 0, &request.recalibrate, "with --edges --from: only fit its probabilities"),
        MCV_OPT_FLAG("keep-calibration", 0, &request.training.keep_calibration,
                     "with --edges --from: do not fit them again"),
        MCV_OPT_INT("folds", 0, &request.folds, 2, 1e6, "K", "cross-validate, and write the scores"),
        MCV_OPT_STRING("group", 0, &data->group, "REGEX", "images whose stems match alike stay in one fold"),
        MCV_OPT_INT("size", 0, &data->size, 8, MCV_MAX_VIEW_SIZE, "N", "scale every image to about N x N pixels"),
        MCV_OPT_INT("shrink", 0, &data->shrink, 1, MCV_MAX_SHRINK, "N", "make images N times smaller; 1 keeps them"),
        MCV_OPT_CHOICE("row", 0, &data->row, "auto|yes|no", "use a pixel's height in the image"),
        MCV_OPT_STRING("filters", 0, &request.training.filters, "LIST", "hist and boost: filters from pixfeat --list"),
        MCV_OPT_INT("rounds", 0, &request.training.rounds, 1, 10000, "N", "boost: the number of trees (default 300)"),
        MCV_NET_OPTIONS(&request.training.net),
        MCV_OPT_STRING("dump", 0, &request.dump, "MODEL", "write what a model has learned, as a table"),
        {0},
    };
    const struct mcv_tool tool = {"pixtrain", "IMAGES TRUTH [IMAGES TRUTH]...",
                                  "Learn a model for pixlabel or edgeprob from images and their truth.",
                                  MCV_CLI_THREADS | MCV_CLI_SEED, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    mcv_cli_parse(&cli, &tool, argc, argv);
    if (request.dump && cli.operand_count)
        mcv_fail(&err, MCV_BAD_USAGE, "--dump takes no operands");
    else if (request.dump)
        dump(&cli, &request, &err);
    else if (!check_usage(&cli, &request, &err))
        train(&cli, &request, &err);
    free(data->class_files.items);
    free(request.training.net.favours.items);
    return mcv_cli_finish(&cli, &err);
}
