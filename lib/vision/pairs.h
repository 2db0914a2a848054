/* Matching images to their truth, by stem: ID.png, or else ID-1.png, ID-2.png and so on. */
#pragma once
#include "image/source.h"

struct mcv_pair {
    struct mcv_path image;
    const char **truths;
    size_t truth_count;
    uint64_t *starts; /* if the files hold stacks, this page's start in the image and then in each truth; else NULL */
};

/* Starts zeroed. */
struct mcv_pairs {
    struct mcv_pair *items; /* the images that have truth, in natural order */
    size_t count, capacity;
    size_t lone_images, lone_truths;
    const char *lone_image, *lone_truth; /* the first of each, or NULL */
    struct mcv_paths images, truths;
};

/* Each operand is a file or a folder. Two files are a pair whatever their names. Fails if there is no pair. */
int mcv_pairs_find(struct mcv_pairs *pairs, struct mcv_job *job, const char *images, const char *truth,
                   struct mcv_error *err) MCV_MUST_USE;
void mcv_pairs_release(struct mcv_pairs *pairs);

struct mcv_image *mcv_pair_image(struct mcv_job *job, const struct mcv_pair *pair, enum mcv_read_mode mode,
                                 struct mcv_error *err) MCV_MUST_USE;

/* The values in a file of truth, which must have the size of `image` unless that is NULL. */
struct mcv_image *mcv_truth_read(struct mcv_job *job, const struct mcv_pair *pair, size_t number,
                                 const struct mcv_image *image, struct mcv_error *err) MCV_MUST_USE;
/* Sets a byte for each pixel of a drawing of edges: 1 where it is opaque and not black, else 0. */
int mcv_drawing_marks(const struct mcv_image *drawing, const char *path, uint8_t *marks,
                      struct mcv_error *err) MCV_MUST_USE;
