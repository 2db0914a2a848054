#include "vision/net.h"

#include <math.h>
#include <stdlib.h>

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
    *reach = (struct mcv_reach){mcv_net_reach(net),    mcv_net_alignment(net), net->shape.cell,
                                net->shape.two_scales, net->shape.by_crests,   .shares_threads = true};
    return predictor;
}

/* A mirror image is aligned from its right side, which must lie alike in a tile and in the whole picture. One that is
 * no wider than the reach is never cut, nor part of another. */
static int pass_width(const struct mcv_net *net, int width)
{
    return net->shape.mirrors && width > mcv_net_reach(net) ? (int)mcv_round_up(width, mcv_net_alignment(net)) : width;
}

static size_t scratch_size(const void *context, int width, int height, int threads)
{
    const struct predictor *predictor = context;
    return mcv_net_pass_size(predictor->net, pass_width(predictor->net, width), height, threads) * sizeof(float);
}

struct prediction {
    struct mcv_net_pass pass;
    const struct mcv_picture *picture;
    bool edges, mirrored;
    float *scores;
    size_t width, height; /* in cells */
};

static void fill_input(void *context, int top, int bottom, int worker)
{
    (void)worker;
    const struct prediction *run = context;
    struct mcv_tensor band = mcv_tensor_rows(&run->pass.input, top, bottom);
    mcv_net_input_from_picture(run->pass.net, run->picture, run->mirrored, &band);
}

/* Sets a row of scores or, from the mirror image, averages with what it holds. */
static inline void take_row(const struct prediction *run, size_t side, int class, int y, bool edges, bool mirrored)
{
    const struct mcv_tensor *last = &run->pass.values[run->pass.net->layer_count - 1];
    const float *from = mcv_net_cells_at(last, (int)side, class, y);
    const size_t width = run->width, channels = last->channels, last_cell = last->width * side - 1;
    float *to = run->scores + (class * run->height + y) * width;
    for (size_t x = 0; x < width; x++) {
        size_t cell = mirrored ? last_cell - x : x, at = cell / side * channels + cell % side;
        float score = edges ? from[at + side * side] - from[at] : from[at];
        to[x] = mirrored ? 0.5F * (to[x] + score) : score;
    }
}

static void take_scores(void *context, int top, int bottom, int worker)
{
    (void)worker;
    const struct prediction *run = context;
    const struct mcv_net_shape *shape = &run->pass.net->shape;
    for (int y = top; y < bottom; y++)
        for (int k = 0; k < (run->edges ? 1 : shape->classes); k++)
            if (mcv_net_cells_per_pixel(shape) == 1)
                take_row(run, 1, k, y, run->edges, run->mirrored);
            else
                take_row(run, 2, k, y, run->edges, run->mirrored);
}

static void predict(const void *context, const struct mcv_picture *picture, float *scores, void *scratch, int threads)
{
    const struct predictor *predictor = context;
    const struct mcv_net *net = predictor->net;
    struct prediction run = {.picture = picture,
                             predictor->edges,
                             false,
                             scores,
                             (picture->width - 1) / net->shape.cell + 1,
                             (picture->height - 1) / net->shape.cell + 1};
    struct mcv_net_pass *pass = &run.pass;
    mcv_net_pass_init(pass, net, pass_width(net, picture->width), picture->height, threads, scratch);
    for (int side = 0; side < (net->shape.mirrors ? 2 : 1); side++) {
        run.mirrored = side;
        mcv_net_in_bands(pass, pass->input.width, pass->input.height, fill_input, &run);
        mcv_net_forward(pass);
        mcv_net_in_bands(pass, (int)run.width, (int)run.height, take_scores, &run);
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
