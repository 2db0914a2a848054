/* An image as learners see it: at the model's working size, in its range of brightness, and always in colour. */
#pragma once
#include "image/image.h"

struct mcv_picture {
    int width, height;
    uint16_t *rgb;        /* three samples a pixel, from 0 to 65535, in rows without gaps; grey has three equal ones */
    int top, full_height; /* row y is row top + y of an image this high: a tile is part of a larger one */
};

/* How images become pictures. A model keeps this, so that prediction sees what training saw. */
struct mcv_view {
    int size;  /* images are scaled to about size x size pixels, keeping their shape; 0 leaves them as they are */
    bool row;  /* whether learners may use a pixel's height in the image, which tells much in scenes */
    bool grey; /* colour is dropped */
    float black, white; /* the 16-bit samples that become 0 and 65535; 8-bit images are never stretched */
};
