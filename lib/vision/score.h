/* Comparing results with truth, over many images. */
#pragma once
#include "vision/boundaries.h"
#include "vision/model.h"

struct mcv_case {
    const struct mcv_pair *files;
    const struct mcv_legend *legend; /* for labels */
};

struct mcv_scoring {
    enum mcv_task_kind task;
    const struct mcv_model *model; /* makes results from the cases' images; if NULL, they are the results */
    const struct mcv_classes *classes;
    bool listed; /* the classes are all that there are, so any other result is only wrong */
    int thresholds;
    bool suppress; /* keep only the crests of edge maps */
};

struct mcv_scores {
    struct mcv_scoring scoring;
    uint64_t confusion[MCV_UNLABELLED + 1][MCV_UNLABELLED + 1]; /* pixels, by truth and then result */
    struct mcv_edge_counts curve[MCV_MAX_THRESHOLDS];
    struct mcv_edge_counts each_best; /* summed over images, each at its best threshold */
};

/* The caller frees the result with free(). */
struct mcv_scores *mcv_score(struct mcv_job *job, const struct mcv_scoring *scoring, const struct mcv_case *cases,
                             size_t count, struct mcv_error *err) MCV_MUST_USE;

/* ods, ois and ap; or accuracy, class_accuracy and mean_iou. */
enum { MCV_MEASURES = 3 };
const char *mcv_measure_name(enum mcv_task_kind task, int measure);
void mcv_measures(const struct mcv_scores *scores, double values[MCV_MEASURES]);

/* These append tables. The detail is the precision-recall curve, or the confusion matrix. */
void mcv_scores_summary(const struct mcv_scores *scores, int digits, struct mcv_text *rows);
void mcv_scores_detail(const struct mcv_scores *scores, int digits, struct mcv_text *rows);

double mcv_f_measure(const struct mcv_edge_counts *counts);
