#include "vision/folds.h"

#include <stdlib.h>

#include "table/writer.h"
#include "vision/score.h"
#include "vision/train.h"

enum { TRAINING, HELD_OUT, SIDES };
enum { THRESHOLDS = 99, MOST_TRAINING_CASES = 200, DIGITS = 4 };

struct validation {
    struct mcv_job *job;
    const struct mcv_dataset *data;
    int *folds; /* of each example */
    struct mcv_example *examples;
    struct mcv_case *cases;
};

/* Neighbours by name tend to look alike, so each fold is a run of groups. They are taken from each source in turn, at
 * the rate of its size, so that every fold sees every source. */
static int deal(const struct validation *run, int folds, struct mcv_error *err)
{
    const struct mcv_dataset *data = run->data;
    size_t groups = 0;
    for (size_t i = 0; i < data->count; i++) {
        size_t first = 0;
        while (data->examples[first].group != data->examples[i].group)
            first++;
        run->folds[i] = first == i ? -1 : (int)first;
        groups += first == i;
    }
    if (groups < (size_t)folds)
        return mcv_fail(err, MCV_BAD_USAGE, "%d folds need as many images, or groups of them, and there are %zu", folds,
                        groups);
    for (size_t start = 0, end, dealt = 0; start < data->count; start = end) {
        size_t own = 0, rank = 0;
        for (end = start; end < data->count && data->examples[end].source == data->examples[start].source; end++)
            own += run->folds[end] < 0;
        for (size_t i = start; i < end; i++)
            if (run->folds[i] >= 0)
                run->folds[i] = run->folds[run->folds[i]];
            else
                run->folds[i] = (int)((dealt + rank++ * folds / MCV_MAX(own, (size_t)folds)) % folds);
        dealt += own;
    }
    return 0;
}

static int measure(const struct validation *run, const struct mcv_model *model, int fold, int side,
                   double values[MCV_MEASURES], struct mcv_error *err)
{
    const struct mcv_dataset *data = run->data;
    size_t count = 0;
    for (size_t i = 0; i < data->count; i++)
        if ((run->folds[i] == fold) == (side == HELD_OUT))
            run->cases[count++] =
                (struct mcv_case){data->examples[i].files, &data->origins[data->examples[i].source].legend};
    size_t kept = side == TRAINING ? MCV_MIN(count, MOST_TRAINING_CASES) : count;
    for (size_t i = 0; i < kept; i++)
        run->cases[i] = run->cases[i * count / kept];
    struct mcv_scoring scoring = {data->task, model, &data->classes, true, THRESHOLDS, true};
    struct mcv_scores *scores = mcv_score(run->job, &scoring, run->cases, kept, err);
    if (!scores)
        return -1;
    mcv_measures(scores, values);
    free(scores);
    return 0;
}

static int try_fold(const struct validation *run, const struct mcv_learner *learner,
                    const struct mcv_training *settings, int fold, double values[SIDES][MCV_MEASURES],
                    struct mcv_error *err)
{
    struct mcv_dataset rest = *run->data;
    rest.examples = run->examples;
    rest.count = 0;
    for (size_t i = 0; i < run->data->count; i++)
        if (run->folds[i] != fold)
            rest.examples[rest.count++] = run->data->examples[i];
    mcv_dataset_count(&rest);
    mcv_note(run->job, MCV_NOTE_DETAIL, "fold %d holds out %zu images", fold + 1, run->data->count - rest.count);
    struct mcv_model *model = mcv_train(run->job, learner, &rest, settings, err);
    bool failed = !model || measure(run, model, fold, TRAINING, values[TRAINING], err) ||
                  measure(run, model, fold, HELD_OUT, values[HELD_OUT], err);
    mcv_model_free(model);
    return failed ? mcv_fail(err, err->status, "fold %d: %s", fold + 1, err->message) : 0;
}

/* Fold 0 is the mean. */
static void add_rows(struct mcv_text *rows, enum mcv_task_kind task, int fold, double values[SIDES][MCV_MEASURES])
{
    for (int i = 0; i < MCV_MEASURES; i++) {
        if (fold)
            mcv_cell_number(rows, fold, 0);
        else
            mcv_cell_text(rows, "mean");
        mcv_cell_text(rows, mcv_measure_name(task, i));
        mcv_cell_number(rows, values[TRAINING][i], DIGITS);
        mcv_cell_number(rows, values[HELD_OUT][i], DIGITS);
        mcv_row_end(rows);
    }
}

int mcv_cross_validate(struct mcv_job *job, const struct mcv_learner *learner, const struct mcv_dataset *data,
                       const struct mcv_training *settings, int folds, struct mcv_text *rows, struct mcv_error *err)
{
    struct validation run = {job, data, mcv_alloc(data->count, sizeof *run.folds, err),
                             mcv_alloc(data->count, sizeof *run.examples, err),
                             mcv_alloc(data->count, sizeof *run.cases, err)};
    int result = run.folds && run.examples && run.cases ? deal(&run, folds, err) : -1;
    double values[SIDES][MCV_MEASURES] = {0}, means[SIDES][MCV_MEASURES] = {0};
    mcv_text_string(rows, "fold\tmeasure\ttraining\theld_out\n");
    for (int fold = 0; fold < folds && !result; fold++) {
        result = try_fold(&run, learner, settings, fold, values, err);
        add_rows(rows, data->task, fold + 1, values);
        for (int side = 0; side < SIDES; side++)
            for (int i = 0; i < MCV_MEASURES; i++)
                means[side][i] += values[side][i] / folds;
    }
    add_rows(rows, data->task, 0, means);
    free(run.folds);
    free(run.examples);
    free(run.cases);
    return result;
}
