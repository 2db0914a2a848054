/* An image as learners see it: at the model's working size, in its range of brightness, and always in colour. */
#pragma once
#include "image/image.h"

struct mcv_picture {
    int width, height;
    uint16_t *rgb;        /* three samples a pixel, from 0 to 65535, in rows without gaps; grey has three equal ones */
    int top, full_height; /* row y is row top + y of an image this high: a tile is part of a larger one */
};

enum { MCV_MAX_VIEW_SIZE = 8192, MCV_MAX_SHRINK = 64 };

/* How images become pictures. A model keeps this, so that prediction sees what training saw. */
struct mcv_view {
    int size;           /* images are scaled to about size x size pixels, keeping their shape; 0 for no such size */
    int shrink;         /* without a size, they are made this many times smaller */
    bool row;           /* whether learners may use a pixel's height in the image, which tells much in scenes */
    bool grey;          /* colour is dropped */
    float black, white; /* the 16-bit samples that become 0 and 65535; 8-bit images are never stretched */
};

#define MCV_PLAIN_VIEW ((struct mcv_view){.shrink = 1, .white = 65535})

struct mcv_rectangle {
    int left, top, width, height;
};

/* All of the picture that an image of this size gives. */
struct mcv_rectangle mcv_view_frame(const struct mcv_view *view, int width, int height);

/* Fills in `picture`, whose `rgb` has room, with that part of the frame. A pixel's bits do not depend on the part. */
int mcv_picture_take(struct mcv_picture *picture, const struct mcv_view *view, const struct mcv_image *image,
                     struct mcv_rectangle part, struct mcv_error *err) MCV_MUST_USE;
