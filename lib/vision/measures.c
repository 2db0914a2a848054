/* From counts of pixels to the usual measures, and their tables. */
#include <math.h>
#include <stdio.h>

#include "table/writer.h"
#include "vision/score.h"

enum { STEPS_BETWEEN_THRESHOLDS = 99, RECALL_STEPS = 100 };

struct point {
    double threshold, recall, precision;
};

/* For one class. */
struct totals {
    double right, truth, given;
};

const char *mcv_measure_name(enum mcv_task_kind task, int measure)
{
    static const char *const names[][MCV_MEASURES] = {
        [MCV_LABELS] = {"accuracy", "class_accuracy", "mean_iou"},
        [MCV_EDGES] = {"ods", "ois", "ap"},
    };
    return names[task][measure];
}

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static double harmonic_mean(double a, double b)
{
    return a + b > 0 ? 2 * a * b / (a + b) : 0;
}

double mcv_f_measure(const struct mcv_edge_counts *counts)
{
    return harmonic_mean(share(counts->found, counts->drawn), share(counts->right, counts->detections));
}

static struct point point_at(const struct mcv_scores *scores, int t)
{
    const struct mcv_edge_counts *counts = &scores->curve[t];
    return (struct point){(t + 1.0) / (scores->scoring.thresholds + 1), share(counts->found, counts->drawn),
                          share(counts->right, counts->detections)};
}

/* The curve is taken as straight between thresholds. */
static struct point best_point(const struct mcv_scores *scores)
{
    struct point best = point_at(scores, 0);
    for (int t = 1; t < scores->scoring.thresholds; t++)
        for (int step = 1; step <= STEPS_BETWEEN_THRESHOLDS; step++) {
            struct point a = point_at(scores, t - 1), b = point_at(scores, t);
            double part = (double)step / STEPS_BETWEEN_THRESHOLDS;
            struct point between = {a.threshold + part * (b.threshold - a.threshold),
                                    a.recall + part * (b.recall - a.recall),
                                    a.precision + part * (b.precision - a.precision)};
            if (harmonic_mean(between.recall, between.precision) > harmonic_mean(best.recall, best.precision))
                best = between;
        }
    return best;
}

/* Between the nearest points on either side, and 0 beyond the curve's ends. Of equal recalls the first counts. */
static double precision_at(const struct mcv_scores *scores, double recall)
{
    struct point below = {.recall = -1}, above = {.recall = 2};
    for (int t = 0; t < scores->scoring.thresholds && scores->curve[t].detections; t++) {
        struct point point = point_at(scores, t);
        if (point.recall <= recall && point.recall > below.recall)
            below = point;
        if (point.recall >= recall && point.recall < above.recall)
            above = point;
    }
    if (below.recall < 0 || above.recall > 1)
        return 0;
    double part = above.recall > below.recall ? (recall - below.recall) / (above.recall - below.recall) : 0;
    return below.precision + part * (above.precision - below.precision);
}

static struct totals totals_of(const struct mcv_scores *scores, int class)
{
    struct totals totals = {(double)scores->confusion[class][class]};
    for (int other = 0; other <= MCV_UNLABELLED; other++) {
        totals.truth += (double)scores->confusion[class][other];
        totals.given += other == MCV_UNLABELLED ? 0 : (double)scores->confusion[other][class];
    }
    return totals;
}

static bool is_class(const struct mcv_scores *scores, int class)
{
    if (scores->scoring.listed)
        return class < scores->scoring.classes->count;
    struct totals totals = totals_of(scores, class);
    return totals.truth + totals.given > 0;
}

/* NaN for a class that is in neither the truth nor the results. */
static double overlap(struct totals totals)
{
    return totals.right / (totals.truth + totals.given - totals.right);
}

void mcv_measures(const struct mcv_scores *scores, double values[MCV_MEASURES])
{
    if (scores->scoring.task == MCV_EDGES) {
        struct point best = best_point(scores);
        values[0] = harmonic_mean(best.recall, best.precision);
        values[1] = mcv_f_measure(&scores->each_best);
        values[2] = 0;
        for (int step = 0; step <= RECALL_STEPS; step++)
            values[2] += precision_at(scores, (double)step / RECALL_STEPS) / RECALL_STEPS;
        return;
    }
    double sums[MCV_MEASURES] = {0}, counts[MCV_MEASURES] = {0};
    for (int k = 0; k < MCV_MAX_CLASSES; k++) {
        struct totals totals = totals_of(scores, k);
        if (!is_class(scores, k) || isnan(overlap(totals)))
            continue;
        sums[0] += totals.right;
        counts[0] += totals.truth;
        sums[1] += totals.right / fmax(totals.truth, 1);
        counts[1] += totals.truth > 0;
        sums[2] += overlap(totals);
        counts[2]++;
    }
    for (int i = 0; i < MCV_MEASURES; i++)
        values[i] = sums[i] / counts[i];
}

static void add_row(struct mcv_text *rows, const char *measure, double value, int digits)
{
    mcv_cell_text(rows, measure);
    mcv_cell_number(rows, value, digits);
    mcv_row_end(rows);
}

static const char *class_name(const struct mcv_scores *scores, int class, char spare[MCV_CLASS_NAME_SIZE])
{
    snprintf(spare, MCV_CLASS_NAME_SIZE, "%d", class);
    return class < scores->scoring.classes->count ? scores->scoring.classes->names[class] : spare;
}

void mcv_scores_summary(const struct mcv_scores *scores, int digits, struct mcv_text *rows)
{
    double values[MCV_MEASURES];
    mcv_measures(scores, values);
    mcv_text_string(rows, "measure\tvalue\n");
    for (int i = 0; i < MCV_MEASURES; i++)
        add_row(rows, mcv_measure_name(scores->scoring.task, i), values[i], digits);
    if (scores->scoring.task == MCV_EDGES) {
        add_row(rows, "threshold", best_point(scores).threshold, digits);
        return;
    }
    for (int k = 0; k < MCV_MAX_CLASSES; k++) {
        char number[MCV_CLASS_NAME_SIZE], measure[MCV_CLASS_NAME_SIZE + sizeof "iou[]"];
        snprintf(measure, sizeof measure, "iou[%s]", class_name(scores, k, number));
        if (is_class(scores, k))
            add_row(rows, measure, overlap(totals_of(scores, k)), digits);
    }
}

static void add_curve(const struct mcv_scores *scores, int digits, struct mcv_text *rows)
{
    mcv_text_string(rows, "threshold\trecall\tprecision\tf\n");
    for (int t = 0; t < scores->scoring.thresholds; t++) {
        struct point point = point_at(scores, t);
        mcv_cell_number(rows, point.threshold, digits);
        mcv_cell_number(rows, point.recall, digits);
        mcv_cell_number(rows, scores->curve[t].detections ? point.precision : NAN, digits);
        mcv_cell_number(rows, mcv_f_measure(&scores->curve[t]), digits);
        mcv_row_end(rows);
    }
}

static void add_confusion(const struct mcv_scores *scores, struct mcv_text *rows)
{
    char number[MCV_CLASS_NAME_SIZE];
    int classes[MCV_MAX_CLASSES], count = 0;
    mcv_cell_text(rows, "truth");
    for (int k = 0; k < MCV_MAX_CLASSES; k++)
        if (is_class(scores, k))
            mcv_cell_text(rows, class_name(scores, classes[count++] = k, number));
    mcv_text_string(rows, ".other\n");
    for (int i = 0; i < count; i++) {
        double other = totals_of(scores, classes[i]).truth;
        mcv_cell_text(rows, class_name(scores, classes[i], number));
        for (int j = 0; j < count; j++) {
            double pixels = (double)scores->confusion[classes[i]][classes[j]];
            mcv_text_printf(rows, "%.0f\t", pixels);
            other -= pixels;
        }
        mcv_text_printf(rows, "%.0f\n", other);
    }
}

void mcv_scores_detail(const struct mcv_scores *scores, int digits, struct mcv_text *rows)
{
    if (scores->scoring.task == MCV_EDGES)
        add_curve(scores, digits, rows);
    else
        add_confusion(scores, rows);
}
