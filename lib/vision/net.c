#include "vision/net.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/net_file.h"
#include "vision/net_input.h"
#include "vision/net_pass.h"
#include "vision/net_train.h"

/* For edges the net has two classes, of which the second is the edge. */
struct predictor {
    struct mcv_net *net;
    bool edges;
};

static void release(void *predictor)
{
    if (predictor)
        mcv_net_free(((struct predictor *)predictor)->net);
    free(predictor);
}

static void *load(const struct mcv_model *model, struct mcv_reach *reach, struct mcv_error *err)
{
    struct predictor *predictor = mcv_alloc(1, sizeof *predictor, err);
    if (!predictor)
        return NULL;
    struct mcv_net *net = mcv_net_decode(model, err);
    if (!net) {
        free(predictor);
        return NULL;
    }
    *predictor = (struct predictor){net, model->task == MCV_EDGES};
    *reach = (struct mcv_reach){mcv_net_reach(net), mcv_net_alignment(net), net->shape.cell, net->shape.two_scales};
    return predictor;
}

/* A mirror image is aligned from its right side, which must lie alike in a tile and in the whole picture. One that is
 * no wider than the reach is never cut, nor part of another. */
static int pass_width(const struct mcv_net *net, int width)
{
    return net->shape.mirrors && width > mcv_net_reach(net) ? (int)mcv_round_up(width, mcv_net_alignment(net)) : width;
}

static size_t scratch_size(const void *context, int width, int height)
{
    const struct predictor *predictor = context;
    return mcv_net_pass_size(predictor->net, pass_width(predictor->net, width), height) * sizeof(float);
}

/* Runs the net and sets the planes of scores or, for the mirror image, averages with what they hold. */
static void run_pass(const struct predictor *predictor, struct mcv_net_pass *pass, size_t width, size_t height,
                     bool mirrored, float *scores)
{
    const struct mcv_net_shape *shape = &predictor->net->shape;
    const size_t last = (pass->input.width - 2) / shape->cell - 1;
    mcv_net_forward(pass);
    for (size_t y = 0; y < height; y++) {
        mcv_net_score_row(pass, (int)y);
        if (predictor->edges) {
#pragma omp simd
            for (size_t x = 0; x <= last; x++)
                pass->rows[x] = pass->rows[pass->row_stride + x] - pass->rows[x];
        }
        for (int k = 0; k < (predictor->edges ? 1 : shape->classes); k++) {
            const float *from = pass->rows + k * pass->row_stride;
            float *to = scores + (k * height + y) * width;
            if (mirrored)
                for (size_t x = 0; x < width; x++)
                    to[x] = 0.5F * (to[x] + from[last - x]);
            else
                memcpy(to, from, width * sizeof *to);
        }
    }
}

static void predict(const void *context, const struct mcv_picture *picture, float *scores, void *scratch)
{
    const struct predictor *predictor = context;
    const struct mcv_net *net = predictor->net;
    const size_t width = (picture->width - 1) / net->shape.cell + 1,
                 height = (picture->height - 1) / net->shape.cell + 1;
    struct mcv_net_pass pass;
    mcv_net_pass_init(&pass, net, pass_width(net, picture->width), picture->height, scratch);
    mcv_net_input_from_picture(net, picture, &pass.input);
    run_pass(predictor, &pass, width, height, false, scores);
    if (net->shape.mirrors) {
        mcv_net_input_mirror(&pass.input);
        run_pass(predictor, &pass, width, height, true, scores);
    }
}

static double root_mean_square(const float *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)values[i] * values[i];
    return count ? sqrt(sum / (double)count) : NAN;
}

static void dump(const void *predictor, const struct mcv_model *model, struct mcv_text *rows)
{
    static const char *const kinds[] = {[MCV_LAYER_STEM] = "conv4x4",
                                        [MCV_LAYER_SPATIAL] = "conv3x3",
                                        [MCV_LAYER_POINT] = "conv1x1",
                                        [MCV_LAYER_POOL] = "pool",
                                        [MCV_LAYER_ENLARGE] = "enlarge"};
    const struct mcv_net *net = ((const struct predictor *)predictor)->net;
    (void)model;
    mcv_text_string(rows, "layer\tkind\tstride\tinputs\toutputs\tadds\tweights\trms\n");
    for (int i = 0; i < net->layer_count; i++) {
        const struct mcv_layer *layer = &net->layers[i];
        mcv_text_printf(rows, "%d\t%s\t%d\t%d\t%d\t", i + 1, kinds[layer->kind], 2 << layer->level, layer->inputs,
                        layer->outputs);
        mcv_text_number(rows, layer->addend == MCV_NO_LAYER ? NAN : layer->addend + 1.0, 0);
        mcv_text_printf(rows, "\t%zu\t", layer->weight_count);
        mcv_text_number(rows, root_mean_square(net->parameters + layer->at, layer->weight_count), 4);
        mcv_text_char(rows, '\n');
    }
}

const struct mcv_learner mcv_net_learner = {.name = "net",
                                            .train = mcv_net_train,
                                            .load = load,
                                            .free = release,
                                            .scratch_size = scratch_size,
                                            .predict = predict,
                                            .dump = dump};
