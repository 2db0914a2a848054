/* pixfeat: apply a filter from the dictionary, or one of the user's own. */
#include <stdlib.h>

#include "base/cli.h"
#include "table/writer.h"
#include "vision/own_filter.h"
#include "vision/response.h"

struct request {
    struct mcv_responder responder;
    struct mcv_batch batch;
    const char *kernel;
    struct mcv_weights weights;
};

static int run(struct mcv_cli *cli, struct request *request, struct mcv_text *header, struct mcv_error *err)
{
    struct mcv_responder *responder = &request->responder;
    struct mcv_batch *batch = &request->batch;
    const char *kernel = request->kernel;
    if (!kernel && !cli->operand_count)
        return mcv_fail(err, MCV_BAD_USAGE, "name a filter, such as gradient:2; --list shows them");
    if (kernel ? mcv_weights_read(&request->weights, &cli->job, kernel, err) ||
                     mcv_filters_add_own(&responder->filters, &request->weights, err)
               : mcv_filters_add(&responder->filters, cli->operands[0], err))
        return -1;
    if (responder->filters.count > 1 && batch->options.output_dir)
        return mcv_fail(err, MCV_BAD_USAGE, "--output-dir holds one result for each image, so it takes one filter");
    mcv_responder_header(responder, header);
    if (header->failed || !(responder->workspaces = mcv_workspaces_new(cli->job.threads, err)))
        return mcv_fail_memory(err);
    batch->header = responder->table ? header->data : NULL;
    batch->operands = cli->operands + !kernel;
    batch->operand_count = cli->operand_count - !kernel;
    return mcv_batch_run(&cli->job, batch, cli->output_path, err);
}

static int list(struct mcv_cli *cli, struct mcv_text *rows, struct mcv_error *err)
{
    mcv_dictionary_list(rows);
    return mcv_cli_output(cli, err) ? mcv_output_drain(cli->output, rows, err) : -1;
}

int main(int argc, char **argv)
{
    struct request request = {{.digits = 7}, {.process = mcv_respond_item}};
    struct mcv_responder *responder = request.batch.context = &request.responder;
    bool listing = false;
    int deep = 0;
    const struct mcv_option options[] = {
        MCV_OPT_FLAG("list", 0, &listing, "list the dictionary"),
        MCV_OPT_STRING("kernel", 0, &request.kernel, "FILE", "use this table of weights, in place of FILTER"),
        MCV_OPT_REAL("range", 0, &responder->range, 1e-9, 1e9, "R",
                     "the response that is white (default: the largest)"),
        MCV_OPT_CHOICE("depth", 0, &deep, "8|16", "bits a pixel (default 8)"),
        MCV_OPT_FLAG("table", 0, &responder->table, "write a row for each pixel, with a column for each filter"),
        MCV_DIGITS_OPTION(&responder->digits),
        MCV_BATCH_OPTIONS(&request.batch.options),
        {0},
    };
    const struct mcv_tool tool = {"pixfeat", "FILTER[,FILTER...] [IMAGE|FOLDER...]",
                                  "Write a filter's response at each pixel, as a grey PNG or a table.",
                                  MCV_CLI_THREADS | MCV_CLI_SHARD, options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    struct mcv_text text = {0};
    mcv_cli_parse(&cli, &tool, argc, argv);
    responder->deep = deep;
    if (listing)
        list(&cli, &text, &err);
    else
        run(&cli, &request, &text, &err);
    free(text.data);
    free(responder->filters.items);
    free(request.weights.values);
    mcv_workspaces_free(responder->workspaces);
    return mcv_cli_finish(&cli, &err);
}
