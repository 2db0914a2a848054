/* Isotonic regression, by pooling adjacent violators, on binned scores; then straight lines in log odds between the
 * pools, so that the curve has no flat part that would blunt a ridge. */
#include <math.h>

#include "vision/predict.h"
#include "vision/train.h"

enum { MOST_IMAGES = 300, CENTRE = MCV_CALIBRATION_KNOTS / 2, LEAST_PIXELS = 200 };

struct pool {
    double pixels, scores, hits; /* sums */
};

struct counter {
    const struct mcv_example *example;
    struct pool bins[MCV_CALIBRATION_KNOTS];
};

static void count_row(void *context, const struct mcv_score_row *row)
{
    struct counter *counter = context;
    const uint8_t *nearby = counter->example->nearby + (size_t)row->y * counter->example->picture.width + row->x;
    for (int i = 0; i < row->count; i++) {
        float place = row->values[i] * MCV_KNOTS_PER_UNIT + CENTRE;
        place = place > 0 ? MCV_MIN(place, MCV_CALIBRATION_KNOTS - 1) : 0;
        struct pool *bin = &counter->bins[(int)place];
        bin->pixels++;
        bin->scores += place;
        bin->hits += nearby[i] / 255.0;
    }
}

static double log_odds(const struct pool *pool)
{
    return log((pool->hits + 0.1) / (pool->pixels - pool->hits + 0.1));
}

static double place_of(const struct pool *pool)
{
    return pool->scores / pool->pixels;
}

/* Returns how many pools are left, at the front. */
static int pool_violators(struct pool *pools)
{
    int count = 0;
    for (int i = 0; i < MCV_CALIBRATION_KNOTS; i++) {
        if (pools[i].pixels > 0)
            pools[count++] = pools[i];
        for (bool last = i == MCV_CALIBRATION_KNOTS - 1; count > 1; count--) {
            struct pool *low = &pools[count - 2], *high = &pools[count - 1];
            bool few = low->pixels < LEAST_PIXELS || (last && high->pixels < LEAST_PIXELS);
            if (!few && log_odds(low) < log_odds(high))
                break;
            *low = (struct pool){low->pixels + high->pixels, low->scores + high->scores, low->hits + high->hits};
        }
    }
    return count;
}

static void draw_curve(float *curve, const struct pool *pools, int count)
{
    for (int knot = 0, below = 0; knot < MCV_CALIBRATION_KNOTS; knot++) {
        while (below + 1 < count && place_of(&pools[below + 1]) <= knot)
            below++;
        const struct pool *pool = &pools[below];
        double past = knot - place_of(pool), slope = (past < 0 ? 1 : 0.5) / MCV_KNOTS_PER_UNIT;
        if (past > 0 && below + 1 < count)
            slope = (log_odds(pool + 1) - log_odds(pool)) / (place_of(pool + 1) - place_of(pool));
        curve[knot] = (float)(1 / (1 + exp(-log_odds(pool) - slope * past)));
    }
}

int mcv_calibrate(struct mcv_job *job, struct mcv_model *model, const struct mcv_dataset *data, struct mcv_error *err)
{
    struct mcv_model on_pictures = *model;
    on_pictures.view = MCV_PLAIN_VIEW;
    struct mcv_workspace *workspace = mcv_workspaces_new(1, err); /* the sums are in one order */
    struct counter counter = {0};
    size_t count = MCV_MIN(data->count, MOST_IMAGES);
    int result = workspace ? 0 : -1;
    for (size_t i = 0; i < count && !result; i++) {
        counter.example = &data->examples[i * data->count / count];
        const struct mcv_picture *picture = &counter.example->picture;
        const struct mcv_image image = {picture->width, picture->height, 3, 16, .words = picture->rgb};
        result = mcv_predict(&on_pictures, &image, workspace, count_row, &counter, err);
        mcv_progress(job, "images calibrated", (double)i + 1, (double)count);
    }
    mcv_workspaces_free(workspace);
    if (!result)
        draw_curve(model->calibration, counter.bins, pool_violators(counter.bins));
    return result;
}
