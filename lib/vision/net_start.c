#include "vision/net_start.h"

#include <math.h>
#include <string.h>

void mcv_net_start_afresh(struct mcv_net *net, const struct mcv_survey *survey, struct mcv_rng *rng)
{
    for (int c = 0; c < net->shape.colours; c++) {
        net->mean[c] = survey->mean[c];
        net->gain[c] = 1 / survey->sd[c];
    }
    mcv_net_randomise(net, rng);
    /* Scores start at the classes' shares, or the first steps would bend every layer to learn those. */
    for (int k = 0; k < net->shape.classes; k++)
        mcv_net_shift_score(net, k,
                            (float)log(fmax((double)survey->of_class[k].pixels / (double)survey->labelled, 1e-4)));
}

static void inherit_class(struct mcv_net *net, int k, const struct mcv_net *parent, int parent_k)
{
    const struct mcv_layer *to = &net->layers[net->layer_count - 1], *from = &parent->layers[parent->layer_count - 1];
    const int cells = mcv_net_cells_per_pixel(&net->shape) * mcv_net_cells_per_pixel(&net->shape);
    for (int row = 0; row <= to->inputs; row++) /* the biases are the last row */
        memcpy(net->parameters + to->at + row * to->outputs + k * cells,
               parent->parameters + from->at + row * from->outputs + parent_k * cells, cells * sizeof(float));
}

void mcv_net_inherit(struct mcv_net *net, const struct mcv_model *model, const struct mcv_net *parent,
                     const struct mcv_model *from)
{
    memcpy(net->mean, parent->mean, sizeof net->mean);
    memcpy(net->gain, parent->gain, sizeof net->gain);
    /* The shapes differ at most in classes and in finer cells, so all but the parent's last layer come first here. */
    memcpy(net->parameters, parent->parameters, parent->layers[parent->layer_count - 1].at * sizeof(float));
    for (int k = 0; model->task == from->task && k < net->shape.classes; k++) {
        int parent_k = model->task == MCV_EDGES ? k : mcv_classes_find(&from->classes, model->classes.names[k]);
        if (parent_k >= 0)
            inherit_class(net, k, parent, parent_k);
    }
}
