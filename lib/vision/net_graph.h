/* A U-Net (Ronneberger et al. 2015): its shape, its layers and their weights.
 *
 * A 4x4 convolution of stride 2 leads to level 0, and each further level halves the size again by pooling. On the way
 * back, a level's result is narrowed, enlarged and added to the level above. A 1x1 convolution gives the scores.
 * In training, layers that rectify are also normalised: see net_batch.h. */
#pragma once
#include <stdbool.h>

#include "base/error.h"
#include "base/random.h"
#include "vision/net_tensor.h"

enum {
    MCV_NET_MAX_LEVELS = 6,
    MCV_NET_MAX_DEPTH = 8,
    MCV_NET_MAX_WIDTH = 256,
    MCV_NET_MAX_CLASSES = 256,
    MCV_NET_MAX_COLOURS = 3,
    MCV_NET_MAX_LAYERS = MCV_NET_MAX_LEVELS * (2 * MCV_NET_MAX_DEPTH + 4),
    MCV_NET_STEM = 4, /* the side of the first convolution */
};

struct mcv_net_shape {
    int colours;   /* 1 or 3 */
    bool sees_row; /* a further input tells how far down the image a pixel is */
    int classes;
    int cell; /* scores are for squares of this side: 1, 2 or 4 pixels */
    int levels;
    struct mcv_net_level {
        int width;    /* channels */
        int down, up; /* residual 3x3 convolutions on the way down and up */
    } level[MCV_NET_MAX_LEVELS];
    bool two_scales; /* edges are also sought in the picture at half size */
    bool by_crests;  /* how those are blended: see two_scales.h */
    bool mirrors;    /* scores are the mean of the picture's and its mirror image's */
};

enum mcv_layer_kind {
    MCV_LAYER_STEM,    /* reads an input that has a border of one pixel */
    MCV_LAYER_SPATIAL, /* 3x3 */
    MCV_LAYER_POINT,   /* 1x1 */
    MCV_LAYER_POOL,
    MCV_LAYER_ENLARGE,
};

enum { MCV_NO_LAYER = -1 };

struct mcv_layer {
    enum mcv_layer_kind kind;
    int level, inputs, outputs;
    int source, addend; /* the layers whose results it reads and adds */
    bool rectify;
    size_t weight_count; /* [y][x][input][output], followed by a bias for each output; 0 if it has neither */
    size_t at;           /* of those, in the net's parameters */
    size_t filters_at;   /* in the net's filters and reversed filters */
    size_t gains_at;     /* in a trainable net's parameters, if the layer rectifies */
};

struct mcv_net {
    struct mcv_net_shape shape;
    float mean[MCV_NET_MAX_COLOURS], gain[MCV_NET_MAX_COLOURS]; /* an input is (sample - mean) * gain */
    int layer_count;
    struct mcv_layer layers[MCV_NET_MAX_LAYERS];
    size_t parameter_count, gain_count, filter_count;
    float *parameters; /* followed, in a trainable net, by the gains */
    float *filters;    /* the spatial layers' weights, transformed */
    float *reversed;   /* what carries gradients back through each layer; NULL unless trainable */
};

bool mcv_net_shape_is_valid(const struct mcv_net_shape *shape);
/* The channels of the input. */
int mcv_net_inputs(const struct mcv_net_shape *shape);
/* Each pixel of the last layer holds the scores of a square of cells of this side, as [class][y][x]. */
int mcv_net_cells_per_pixel(const struct mcv_net_shape *shape);

/* Rounds a width or height up to whole pixels of the deepest level. A net learns what the border looks like on crops of
 * such sizes, and sees false edges along any other. */
int mcv_net_fit(const struct mcv_net_shape *shape, int size);

/* Fills in the layers and counts of a net with a valid shape, and allocates nothing. */
void mcv_net_lay_out(struct mcv_net *net, const struct mcv_net_shape *shape);
/* Its parameters are zero. */
struct mcv_net *mcv_net_new(const struct mcv_net_shape *shape, bool trainable, struct mcv_error *err) MCV_MUST_USE;
void mcv_net_free(struct mcv_net *net);

void mcv_net_randomise(struct mcv_net *net, struct mcv_rng *rng);
void mcv_net_shift_score(struct mcv_net *net, int class, float shift);
/* Must follow any change of a layer's weights. A trainable net needs scratch space for as many floats. */
void mcv_net_refresh_layer(struct mcv_net *net, const struct mcv_layer *layer, float *scratch);
void mcv_net_refresh(struct mcv_net *net, float *scratch);

/* A window of an image gives the same bits as the whole, if it starts at multiples of the alignment and is read no
 * nearer than the reach to where it was cut. Both are in pixels. */
int mcv_net_alignment(const struct mcv_net *net);
int mcv_net_reach(const struct mcv_net *net);
