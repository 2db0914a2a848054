#include "vision/net_train.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "vision/net_batch.h"
#include "vision/net_checkpoint.h"
#include "vision/net_crop.h"
#include "vision/net_file.h"
#include "vision/net_optimiser.h"
#include "vision/net_start.h"

enum { RNG_WEIGHTS = 0x6e6574, RNG_CROPS, RNG_MEASURES, CHECKPOINT_EVERY = 500, REPORTS = 20 };

struct trainer {
    struct mcv_job *job;
    struct mcv_survey survey;
    struct mcv_net_plan plan;
    struct mcv_net_cropper cropper;
    struct mcv_net *net;
    struct mcv_net_optimiser optimiser;
    struct mcv_checkpoint state;
    struct mcv_net_batch batch;
    int stream, draw;               /* of the random numbers for the batch */
    float *scratch[MCV_NET_BATCH];  /* for each thread */
    double weights[MCV_NET_BATCH];  /* of each crop's targets */
    double weight;                  /* of them all */
    float favours[MCV_MAX_CLASSES]; /* what is added to each score at the end */
    struct mcv_pool pool;
};

static int cut_crop(void *context, size_t number, int worker, struct mcv_error *err)
{
    struct trainer *t = context;
    struct mcv_net_member *member = &t->batch.members[number];
    struct mcv_rng rng;
    (void)err;
    mcv_rng_init(&rng, t->state.seed, t->stream, t->draw, number);
    t->weights[number] = mcv_net_crop(&t->cropper, &rng, &member->pass, member->targets, t->scratch[worker]);
    return 0;
}

static int cut_batch(struct trainer *t, int stream, int draw, struct mcv_error *err)
{
    t->stream = stream;
    t->draw = draw;
    return mcv_parallel_for(t->batch.threads, MCV_NET_BATCH, cut_crop, t, err);
}

static int update_layer(void *context, size_t index, int worker, struct mcv_error *err)
{
    struct trainer *t = context;
    const struct mcv_net_step step = {t->state.step + 1, mcv_net_rate(&t->plan, (int)t->state.step), t->plan.decay};
    float *gradient = mcv_net_batch_gradient(&t->batch, (int)index, (float)(1 / fmax(t->weight, 1)));
    (void)err;
    mcv_net_update_layer(&t->optimiser, (int)index, &step, gradient, t->scratch[worker]);
    return 0;
}

static int take_step(struct trainer *t, double *loss, struct mcv_error *err)
{
    if (cut_batch(t, RNG_CROPS, (int)t->state.step, err) || mcv_net_batch_forward(&t->batch, err) ||
        mcv_net_batch_backward(&t->batch, loss, err))
        return -1;
    if (!isfinite(*loss))
        return mcv_fail(err, MCV_BAD_INPUT, "training diverged at step %u; try another --seed", t->state.step + 1);
    t->weight = 0;
    for (int crop = 0; crop < MCV_NET_BATCH; crop++)
        t->weight += t->weights[crop];
    if (mcv_parallel_for(t->batch.threads, t->net->layer_count, update_layer, t, err))
        return -1;
    t->state.step++;
    return 0;
}

/* Finds the usual mean and variance of each channel, for mcv_net_batch_fold or mcv_net_batch_unfold. */
static int measure(struct trainer *t, struct mcv_error *err)
{
    const int batches = MCV_MIN(t->plan.steps / 25 + 4, 200);
    mcv_net_refresh(t->net, t->scratch[0]);
    for (int i = 0; i < batches; i++)
        if (cut_batch(t, RNG_MEASURES, i, err) || mcv_net_batch_measure(&t->batch, i, err))
            return -1;
    return 0;
}

static int take_steps(struct trainer *t, uint32_t checkpoint_every, struct mcv_error *err)
{
    const uint32_t steps = t->plan.steps, report_every = MCV_MAX(steps / REPORTS, 1);
    double recent_loss = 0, recent_weight = 0, loss;
    mcv_note(t->job, MCV_NOTE_DETAIL, "net: %zu weights; %u steps of %d crops of %dx%d", t->net->parameter_count, steps,
             MCV_NET_BATCH, t->plan.crop_width, t->plan.crop_height);
    mcv_net_refresh(t->net, t->scratch[0]);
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

static int equip(struct trainer *t, struct mcv_error *err)
{
    const struct mcv_net_plan *plan = &t->plan;
    t->net = mcv_net_new(&plan->shape, true, err);
    t->batch = (struct mcv_net_batch){t->net, MCV_MIN(t->job->threads, MCV_NET_BATCH)};
    if (!t->net || mcv_net_optimiser_init(&t->optimiser, t->net, &t->pool, err) ||
        mcv_net_batch_init(&t->batch, plan->crop_width, plan->crop_height, &t->pool, err))
        return -1;
    const size_t scratch = MCV_MAX(mcv_net_crop_scratch(plan), mcv_net_update_scratch(t->net));
    for (int i = 0; i < t->batch.threads; i++)
        if (!(t->scratch[i] = mcv_pool_alloc(&t->pool, scratch, sizeof(float), err)))
            return -1;
    const size_t count = t->net->parameter_count + t->net->gain_count;
    t->state = (struct mcv_checkpoint){.seed = t->job->seed,
                                       .arrays = {{t->net->parameters, count}, {t->optimiser.momentum, 2 * count}}};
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

static int read_favour(struct trainer *t, const struct mcv_argument *favour, struct mcv_error *err)
{
    const char *sign = strrchr(favour->value, '=');
    char name[MCV_CLASS_NAME_SIZE] = "";
    double factor;
    if (!sign)
        return mcv_fail(err, MCV_BAD_USAGE, "--favour: '%s' is not CLASS=FACTOR", favour->value);
    if (mcv_option_number(&(struct mcv_option){.least = 1e-3, .most = 1e3}, sign + 1, false, &factor, err))
        return mcv_fail(err, MCV_BAD_USAGE, "--favour: %s", err->message);
    const int length = (int)(sign - favour->value);
    if (length < MCV_CLASS_NAME_SIZE)
        memcpy(name, favour->value, length);
    const int class = mcv_classes_find(&t->cropper.data->classes, name);
    if (class < 0)
        return mcv_fail(err, MCV_BAD_USAGE, "--favour: the truth has no class '%.*s'", length, favour->value);
    t->favours[class] = (float)log(factor);
    return 0;
}

static int run(struct trainer *t, const struct mcv_model *model, const struct mcv_training *settings,
               const struct mcv_net *parent, struct mcv_error *err)
{
    for (size_t i = 0; i < settings->net.favours.count; i++)
        if (read_favour(t, &settings->net.favours.items[i], err))
            return -1;
    if (mcv_survey_take(&t->survey, t->cropper.data, err))
        return -1;
    mcv_net_plan(&t->plan, t->cropper.data, &t->survey, &settings->net, parent);
    if (equip(t, err) || mcv_net_cropper_prepare(&t->cropper, &t->pool, err))
        return -1;
    struct mcv_rng rng;
    mcv_rng_init(&rng, t->job->seed, RNG_WEIGHTS, 0, 0);
    mcv_net_start_afresh(t->net, &t->survey, &rng);
    if (parent) {
        mcv_net_inherit(t->net, model, parent, settings->from);
        t->batch.folded = true;
        if (measure(t, err))
            return -1;
        mcv_net_batch_unfold(&t->batch);
    }
    if (resume(t, settings, err) ||
        take_steps(t, settings->net.checkpoint_every ? settings->net.checkpoint_every : CHECKPOINT_EVERY, err) ||
        measure(t, err))
        return -1;
    mcv_net_batch_fold(&t->batch);
    for (int k = 0; k < t->plan.shape.classes; k++)
        mcv_net_shift_score(t->net, k, t->favours[k]);
    return 0;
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
    else if (settings->net.scales && settings->keep_calibration)
        mcv_error_set(err, MCV_BAD_USAGE, "--scales changes the scores, so it goes without --keep-calibration");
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
