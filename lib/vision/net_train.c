#include "vision/net_train.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "vision/net_checkpoint.h"
#include "vision/net_crop.h"
#include "vision/net_file.h"
#include "vision/net_optimiser.h"
#include "vision/net_start.h"

enum { RNG_WEIGHTS = 0x6e6574, RNG_CROPS, CHECKPOINT_EVERY = 500, REPORTS = 20 };

struct worker {
    struct mcv_net_pass pass;
    float *targets, *scratch;
};

/* What one crop of a step gave. These are added up in order, whichever threads made them. */
struct outcome {
    float *gradient;
    double loss, weight;
};

struct trainer {
    struct mcv_job *job;
    struct mcv_survey survey;
    struct mcv_net_plan plan;
    struct mcv_net_cropper cropper;
    struct mcv_net *net;
    struct mcv_net_optimiser optimiser;
    struct mcv_checkpoint state;
    int threads;
    struct worker workers[MCV_NET_MAX_BATCH];
    struct outcome outcomes[MCV_NET_MAX_BATCH];
    double weight; /* of the step's targets */
    struct mcv_pool pool;
};

static int learn_from_crop(void *context, size_t crop, int worker_number, struct mcv_error *err)
{
    struct trainer *t = context;
    struct worker *worker = &t->workers[worker_number];
    struct outcome *outcome = &t->outcomes[crop];
    struct mcv_rng rng;
    mcv_rng_init(&rng, t->state.seed, RNG_CROPS, t->state.step, crop);
    outcome->weight = mcv_net_crop(&t->cropper, &rng, &worker->pass, worker->targets, worker->scratch);
    mcv_net_forward(&worker->pass);
    mcv_net_observe(&t->optimiser, &worker->pass, (int)crop, &rng);
    outcome->loss = mcv_net_backward(&worker->pass, worker->targets, outcome->gradient);
    if (!isfinite(outcome->loss))
        return mcv_fail(err, MCV_BAD_INPUT, "training diverged at step %u; try another --seed", t->state.step + 1);
    return 0;
}

static int update_layer(void *context, size_t index, int worker, struct mcv_error *err)
{
    struct trainer *t = context;
    const struct mcv_layer *layer = &t->net->layers[index];
    const size_t end = layer->weight_count ? layer->at + layer->weight_count + layer->outputs : 0;
    const float scale = (float)(1 / fmax(t->weight, 1));
    float *mean = t->outcomes[0].gradient;
    (void)err;
    for (int crop = 1; crop < t->plan.batch; crop++) {
        const float *term = t->outcomes[crop].gradient, factor = crop == t->plan.batch - 1 ? scale : 1;
#pragma omp simd
        for (size_t i = layer->at; i < end; i++)
            mean[i] = (mean[i] + term[i]) * factor;
    }
    struct mcv_net_step step = {t->state.step + 1, mcv_net_rate(&t->plan, (int)t->state.step), t->plan.decay,
                                t->plan.fresh};
    mcv_net_update_layer(&t->optimiser, (int)index, &step, mean, t->workers[worker].scratch);
    return 0;
}

static int take_step(struct trainer *t, double *loss, struct mcv_error *err)
{
    if (mcv_parallel_for(t->threads, t->plan.batch, learn_from_crop, t, err))
        return -1;
    *loss = t->weight = 0;
    for (int crop = 0; crop < t->plan.batch; crop++) {
        *loss += t->outcomes[crop].loss;
        t->weight += t->outcomes[crop].weight;
    }
    if (mcv_parallel_for(t->threads, t->net->layer_count, update_layer, t, err))
        return -1;
    t->state.step++;
    return 0;
}

static int take_steps(struct trainer *t, uint32_t checkpoint_every, struct mcv_error *err)
{
    const uint32_t steps = t->plan.steps, report_every = MCV_MAX(steps / REPORTS, 1);
    double recent_loss = 0, recent_weight = 0, loss;
    mcv_note(t->job, MCV_NOTE_DETAIL, "net: %zu weights; %u steps of %d crops of %dx%d", t->net->parameter_count, steps,
             t->plan.batch, t->plan.crop_width, t->plan.crop_height);
    mcv_net_refresh(t->net, t->workers[0].scratch);
    while (t->state.step < steps) {
        if (take_step(t, &loss, err))
            return -1;
        recent_loss += loss;
        recent_weight += t->weight;
        if (t->state.step % report_every == 0) {
            mcv_note(t->job, MCV_NOTE_DETAIL, "step %u: loss %.4f", t->state.step,
                     recent_loss / fmax(recent_weight, 1));
            recent_loss = recent_weight = 0;
        }
        if (t->state.step % checkpoint_every == 0 && t->state.step < steps &&
            mcv_checkpoint_save(t->job, &t->state, err))
            return -1;
        mcv_progress(t->job, "steps", t->state.step, steps);
    }
    return 0;
}

static float *floats(struct trainer *t, size_t count, struct mcv_error *err)
{
    return mcv_pool_alloc(&t->pool, count, sizeof(float), err);
}

static int equip_worker(struct trainer *t, struct worker *worker, struct mcv_error *err)
{
    float *memory = floats(t, mcv_net_pass_size(t->net, t->plan.crop_width, t->plan.crop_height), err);
    if (!memory)
        return -1;
    mcv_net_pass_init(&worker->pass, t->net, t->plan.crop_width, t->plan.crop_height, memory);
    worker->targets = floats(t, mcv_net_target_count(&t->plan, &worker->pass), err);
    worker->scratch = floats(t, MCV_MAX(mcv_net_crop_scratch(&t->plan), mcv_net_update_scratch(&t->optimiser)), err);
    return worker->targets && worker->scratch ? 0 : -1;
}

static int equip(struct trainer *t, struct mcv_error *err)
{
    t->net = mcv_net_new(&t->plan.shape, true, err);
    if (!t->net || mcv_net_optimiser_init(&t->optimiser, t->net, t->plan.batch, &t->pool, err))
        return -1;
    const size_t count = t->net->parameter_count;
    t->threads = MCV_MIN(t->job->threads, t->plan.batch);
    for (int i = 0; i < t->threads; i++)
        if (equip_worker(t, &t->workers[i], err))
            return -1;
    for (int crop = 0; crop < t->plan.batch; crop++) {
        t->outcomes[crop].gradient = floats(t, count, err);
        if (!t->outcomes[crop].gradient)
            return -1;
    }
    t->state = (struct mcv_checkpoint){
        .seed = t->job->seed, .arrays = {{t->net->parameters, count}, {t->optimiser.state, t->optimiser.state_count}}};
    return 0;
}

static int resume(struct trainer *t, const struct mcv_training *settings, struct mcv_error *err)
{
    const int chosen[] = {t->plan.steps, (int)t->net->parameter_count, t->plan.shape.cell, t->plan.shape.classes,
                          (int)t->cropper.data->task};
    t->state.path = settings->net.checkpoint;
    if (!t->state.path)
        return 0;
    mcv_checkpoint_mark(&t->state, chosen, sizeof chosen);
    mcv_checkpoint_mark_data(&t->state, t->cropper.data);
    if (settings->from)
        mcv_checkpoint_mark(&t->state, settings->from->weights, settings->from->weights_size);
    return mcv_checkpoint_resume(t->job, &t->state, settings->net.any_seed, err);
}

static int run(struct trainer *t, const struct mcv_model *model, const struct mcv_training *settings,
               const struct mcv_net *parent, struct mcv_error *err)
{
    if (mcv_survey_take(&t->survey, t->cropper.data, err))
        return -1;
    mcv_net_plan(&t->plan, t->cropper.data, &t->survey, &settings->net, parent);
    if (equip(t, err))
        return -1;
    struct mcv_rng rng;
    mcv_rng_init(&rng, t->job->seed, RNG_WEIGHTS, 0, 0);
    mcv_net_start_afresh(t->net, &t->survey, &rng);
    if (parent)
        mcv_net_inherit(t->net, model, parent, settings->from);
    if (resume(t, settings, err))
        return -1;
    return take_steps(t, settings->net.checkpoint_every ? settings->net.checkpoint_every : CHECKPOINT_EVERY, err);
}

static struct mcv_net *read_parent(const struct mcv_model *model, const struct mcv_training *settings,
                                   struct mcv_error *err)
{
    if (settings->from->learner != model->learner)
        mcv_error_set(err, MCV_BAD_USAGE, "a net can start only from another net, and --from names a %s model",
                      settings->from->learner->name);
    else if (settings->net.capacity)
        mcv_error_set(err, MCV_BAD_USAGE, "--capacity cannot change the net that --from names");
    else if (model->view.row != settings->from->view.row)
        mcv_error_set(err, MCV_BAD_USAGE, "--row cannot change the net that --from names");
    else
        return mcv_net_decode(settings->from, err);
    return NULL;
}

int mcv_net_train(struct mcv_job *job, const struct mcv_model *model, const struct mcv_dataset *data,
                  const struct mcv_training *settings, struct mcv_text *weights, struct mcv_error *err)
{
    if (settings->net.scales && model->task != MCV_EDGES)
        return mcv_fail(err, MCV_BAD_USAGE, "--scales is for --edges");
    struct mcv_net *parent = settings->from ? read_parent(model, settings, err) : NULL;
    if (settings->from && !parent)
        return -1;
    struct trainer t = {.job = job, .cropper = {data, &t.survey, &t.plan}};
    int result = run(&t, model, settings, parent, err);
    if (!result) {
        mcv_net_encode(t.net, weights);
        result = weights->failed ? mcv_fail_memory(err) : 0;
    }
    if (!result)
        mcv_checkpoint_remove(&t.state);
    mcv_pool_release(&t.pool);
    mcv_survey_release(&t.survey);
    mcv_net_free(t.net);
    mcv_net_free(parent);
    return result;
}
