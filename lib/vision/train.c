#include "vision/train.h"

#include <stdlib.h>
#include <string.h>

void mcv_inherit_names(struct mcv_job *job, struct mcv_dataset *data, const struct mcv_model *parent)
{
    if (data->sources == 1 && data->origins->legend.numbered && data->classes.count == parent->classes.count)
        data->classes = parent->classes;
    for (int k = 0; k < data->classes.count; k++)
        if (mcv_classes_find(&parent->classes, data->classes.names[k]) >= 0)
            return;
    if (data->task == MCV_LABELS)
        mcv_note(job, MCV_NOTE_WARNING,
                 "no class has a name that the old model knows, so all start blank; --classes names them");
}

static int check_classes(struct mcv_job *job, const struct mcv_dataset *data, struct mcv_model *model,
                         struct mcv_error *err)
{
    int present = 0;
    for (int k = 0; k < data->classes.count; k++) {
        model->absent[k] = !data->class_pixels[k];
        present += !model->absent[k];
        if (model->absent[k])
            mcv_note(job, data->origins->legend.numbered ? MCV_NOTE_DETAIL : MCV_NOTE_WARNING,
                     "class %s has no examples: it keeps its index, %d, and is never predicted", data->classes.names[k],
                     k);
    }
    if (present < 2)
        return mcv_fail(err, MCV_BAD_INPUT,
                        "the truth has examples of %s class, and two are needed: mark the background too, or check "
                        "which value is unlabelled (--ignore)",
                        present ? "only one" : "no");
    return 0;
}

static int check_edges(const struct mcv_dataset *data, struct mcv_error *err)
{
    for (size_t i = 0; i < data->count; i++) {
        const struct mcv_example *example = &data->examples[i];
        for (size_t pixel = 0; pixel < (size_t)example->picture.width * example->picture.height; pixel++)
            if (example->truth[pixel])
                return 0;
    }
    return mcv_fail(err, MCV_BAD_INPUT, "the truth marks no edge");
}

struct mcv_model *mcv_train(struct mcv_job *job, const struct mcv_learner *learner, const struct mcv_dataset *data,
                            const struct mcv_training *settings, struct mcv_error *err)
{
    struct mcv_model draft = {data->task, learner, data->view, data->classes}, *model = NULL;
    struct mcv_text weights = {0}, file = {0};
    if (data->task == MCV_EDGES ? check_edges(data, err) : check_classes(job, data, &draft, err))
        return NULL;
    if (settings->keep_calibration)
        memcpy(draft.calibration, settings->from->calibration, sizeof draft.calibration);
    if (!learner->train(job, &draft, data, settings, &weights, err)) {
        draft.weights = (const uint8_t *)weights.data;
        draft.weights_size = weights.length;
        mcv_model_encode(&draft, &file);
        file.failed |= weights.failed;
        model = mcv_model_adopt(&file, "the trained model", err);
    }
    free(weights.data);
    if (!model || data->task == MCV_LABELS || settings->keep_calibration || !mcv_calibrate(job, model, data, err))
        return model;
    mcv_model_free(model);
    return NULL;
}
