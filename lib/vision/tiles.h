/* Scoring an image of any size, a tile at a time. The bits do not depend on the tiles or the threads. */
#pragma once
#include "vision/picture.h"
#include "vision/rows_kernel.h"

/* What tiling must know, in pixels of the picture. */
struct mcv_reach {
    int margin;          /* a score depends on nothing further away than this */
    int alignment;       /* tiles start at multiples of this, which is a multiple of the stride */
    int stride;          /* one score stands for a square of this side */
    bool two_scales;     /* edges: scores are blended with those of the picture at half size */
    bool by_crests;      /* see two_scales.h */
    bool shares_threads; /* it puts several to work on one tile */
};

/* What turns pictures into planes of scores. learner.h describes the functions. */
struct mcv_scorer {
    struct mcv_view view;
    struct mcv_reach reach;
    int outputs;
    const bool *absent; /* for each output, whether it is always MCV_IMPOSSIBLE; or NULL */
    const void *predictor;
    size_t (*scratch_size)(const void *predictor, int width, int height, int threads);
    void (*predict)(const void *predictor, const struct mcv_picture *picture, float *scores, void *scratch,
                    int threads);
};

/* Memory that is kept from one image to the next, since fresh pages cost as much as a prediction. */
struct mcv_workspace {
    int threads;
    int tile; /* the side of a tile; 0 chooses it */
    struct mcv_arena {
        char *memory;
        size_t size;
    } * arenas;
};

/* One for each of `threads` workers, any of which may use all the threads while it works alone. */
struct mcv_workspace *mcv_workspaces_new(int threads, struct mcv_error *err) MCV_MUST_USE;
void mcv_workspaces_free(struct mcv_workspace *workspaces);

/* The score of a class that is never predicted. */
#define MCV_IMPOSSIBLE (-1e30F)

/* Called from several threads at once, and once for each pixel. */
typedef void mcv_score_sink(void *context, const struct mcv_score_row *row);

int mcv_predict_tiles(const struct mcv_scorer *scorer, const struct mcv_image *image, struct mcv_workspace *workspace,
                      mcv_score_sink *sink, void *context, struct mcv_error *err) MCV_MUST_USE;
