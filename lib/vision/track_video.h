/* Following objects through a video: frames in, a row for each frame and object out. */
#pragma once
#include "base/file.h"
#include "base/option.h"
#include "image/paths.h"

enum { MCV_MAX_TRACKS = 1000 };

/* The objects, in the order of their ids. Starts zeroed. Release `items` with free(). */
struct mcv_track_starts {
    struct mcv_track_start {
        double left, top, width, height;
        uint64_t frame; /* from 1 */
    } * items;
    size_t count, capacity;
};

/* Adds X,Y,W,H[@FRAME] to a struct mcv_track_starts. */
int mcv_option_set_track(const struct mcv_option *option, const char *value, struct mcv_error *err);

struct mcv_tracking {
    struct mcv_track_starts starts;
    size_t particles; /* for each object */
    int digits;
    struct mcv_output *rows;
    struct mcv_output *drawings; /* or NULL */
};

int mcv_track_video(struct mcv_job *job, const struct mcv_paths *frames, const struct mcv_tracking *tracking,
                    struct mcv_error *err) MCV_MUST_USE;
