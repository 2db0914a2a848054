#include "vision/track_video.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "base/parallel.h"
#include "image/png_write.h"
#include "image/source.h"
#include "sample/pace.h"
#include "table/writer.h"
#include "vision/track_draw.h"

/* Reads a number and the character after it. Returns what follows, or NULL. */
static const char *scan(const char *text, char after, double *number)
{
    if (!text)
        return NULL;
    text += strspn(text, " ");
    const char *end = mcv_scan_double(text, text + strlen(text), number);
    return end > text && *end == after && fabs(*number) < 1e15 ? end + 1 : NULL;
}

int mcv_option_set_track(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    struct mcv_track_starts *starts = option->target;
    struct mcv_track_start start;
    double frame = 1;
    bool timed = strchr(value, '@');
    const char *rest = scan(scan(scan(value, ',', &start.left), ',', &start.top), ',', &start.width);
    rest = scan(rest, timed ? '@' : '\0', &start.height);
    if (!(timed ? scan(rest, '\0', &frame) : rest))
        return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not X,Y,W,H or X,Y,W,H@FRAME", value);
    if (start.width < 1 || start.height < 1)
        return mcv_fail(err, MCV_BAD_USAGE, "%s: the width and height must be at least 1 pixel", value);
    if (frame < 1 || frame != floor(frame))
        return mcv_fail(err, MCV_BAD_USAGE, "%s: the frame must be a whole number, counted from 1", value);
    if (starts->count == MCV_MAX_TRACKS)
        return mcv_fail(err, MCV_BAD_USAGE, "at most %d objects can be followed", MCV_MAX_TRACKS);
    if (MCV_RESERVE(starts->items, starts->capacity, starts->count + 1, err))
        return -1;
    start.frame = (uint64_t)frame;
    starts->items[starts->count++] = start;
    return 0;
}

struct video {
    struct mcv_job *job;
    const struct mcv_tracking *tracking;
    struct mcv_source *source;
    struct mcv_image *frame, *next;
    struct mcv_image **earlier; /* frames that are some object's witness */
    size_t earlier_count;
    struct mcv_image *drawing;
    uint64_t number;             /* of `frame` */
    struct mcv_error read_error; /* kept until the frame before it is finished */
    struct mcv_track *tracks;
    struct mcv_box *expected; /* of each object; empty unless it is in view */
    atomic_size_t unfinished; /* the objects still at work on this frame */
    struct mcv_text text;
};

static int read_frame(struct video *video, int width, int height, struct mcv_error *err)
{
    int found = mcv_source_next(video->source, &video->next, err);
    if (found <= 0) {
        video->next = NULL;
        return found;
    }
    struct mcv_image *next = video->next;
    if (width && (next->width != width || next->height != height))
        return mcv_fail(err, MCV_BAD_INPUT, "%s: this frame is %dx%d, but those before it are %dx%d",
                        mcv_source_name(video->source), next->width, next->height, width, height);
    return next->depth == 8 ? 0 : mcv_image_make_rgb8(next, err);
}

static int start_object(struct video *video, size_t object, struct mcv_error *err)
{
    const struct mcv_track_start *start = &video->tracking->starts.items[object];
    const struct mcv_image *frame = video->frame;
    double across = fmin(start->left + start->width, frame->width) - fmax(start->left, 0);
    double down = fmin(start->top + start->height, frame->height) - fmax(start->top, 0);
    if (across < start->width / 4 || down < start->height / 4)
        return mcv_fail(err, MCV_BAD_USAGE, "--track %g,%g,%g,%g lies mostly outside the frame, which is %dx%d",
                        start->left, start->top, start->width, start->height, frame->width, frame->height);
    struct mcv_box box = {start->left + start->width / 2, start->top + start->height / 2, start->width, start->height};
    return mcv_track_start(&video->tracks[object], frame, box, video->tracking->particles, video->job->seed, object,
                           err);
}

static void add_row(struct video *video, size_t object)
{
    const struct mcv_track_start *start = &video->tracking->starts.items[object];
    const struct mcv_track *track = &video->tracks[object];
    struct mcv_box box = track->box;
    bool first = start->frame == video->number; /* repeats the user's own numbers, unrounded */
    double cells[] = {first ? start->left : box.x - box.width / 2, first ? start->top : box.y - box.height / 2,
                      box.width, box.height, track->confidence};
    mcv_text_printf(&video->text, "%" PRIu64 "\t%zu\t", video->number, object + 1);
    for (size_t i = 0; i < MCV_COUNT(cells); i++)
        mcv_cell_number(&video->text, cells[i], video->tracking->digits);
    mcv_row_end(&video->text);
}

/* On a copy, as the frame may become a witness. */
static int draw_frame(struct video *video, struct mcv_error *err)
{
    const struct mcv_image *frame = video->frame;
    if (!video->drawing && !(video->drawing = mcv_image_new(frame->width, frame->height, 3, 8, err)))
        return -1;
    uint8_t *rgb = video->drawing->bytes;
    if (frame->channels == 3)
        memcpy(rgb, frame->bytes, 3 * mcv_image_pixels(frame));
    for (size_t i = 0; frame->channels == 1 && i < mcv_image_pixels(frame); i++)
        memset(rgb + 3 * i, frame->bytes[i], 3);
    for (size_t i = 0; i < video->tracking->starts.count; i++)
        if (video->tracks[i].state)
            mcv_track_draw(&video->tracks[i], (int)i + 1, video->drawing);
    return mcv_png_encode(video->drawing, &video->text, err)
               ? -1
               : mcv_output_drain(video->tracking->drawings, &video->text, err);
}

static int report_frame(struct video *video, struct mcv_error *err)
{
    const struct mcv_tracking *tracking = video->tracking;
    if (video->number == 1)
        mcv_text_string(&video->text, "frame\tid\tx\ty\tw\th\tconfidence\n");
    for (size_t i = 0; i < tracking->starts.count; i++)
        if (video->tracks[i].state)
            add_row(video, i);
    if (mcv_output_drain(tracking->rows, &video->text, err))
        return -1;
    return tracking->drawings ? draw_frame(video, err) : 0;
}

/* The last object to finish reports the frame, so that no row waits for the next frame to arrive. */
static int follow_object(struct video *video, size_t object, struct mcv_error *err)
{
    uint64_t first = video->tracking->starts.items[object].frame;
    if (first == video->number && start_object(video, object, err))
        return -1;
    struct mcv_rivals rivals = {video->expected, video->tracking->starts.count, &video->expected[object]};
    if (first < video->number && mcv_track_follow(&video->tracks[object], video->frame, rivals, err))
        return -1;
    return --video->unfinished ? 0 : report_frame(video, err);
}

struct round {
    struct video *video;
    int width, height;
    atomic_size_t objects_taken;
    atomic_bool reading;
};

/* One task reads the next frame, and the others each follow an object. Reading may wait for ever, so the first worker,
 * which may be the only one, leaves it until no object is left. */
static int run_task(void *context, size_t task, int worker, struct mcv_error *err)
{
    (void)task;
    struct round *round = context;
    size_t objects = round->video->tracking->starts.count;
    bool reads = (worker > 0 || round->objects_taken >= objects) && !atomic_exchange(&round->reading, true);
    size_t object = reads ? objects : round->objects_taken++;
    if (object < objects)
        return follow_object(round->video, object, err);
    read_frame(round->video, round->width, round->height, &round->video->read_error);
    return 0;
}

static bool is_witness(const struct video *video, const struct mcv_image *frame)
{
    for (size_t i = 0; i < video->tracking->starts.count; i++)
        if (video->tracks[i].witness == frame)
            return true;
    return false;
}

static void advance(struct video *video)
{
    size_t kept = 0;
    video->earlier[video->earlier_count++] = video->frame;
    for (size_t i = 0; i < video->earlier_count; i++) {
        if (video->earlier[i] && is_witness(video, video->earlier[i]))
            video->earlier[kept++] = video->earlier[i];
        else
            mcv_image_free(video->earlier[i]);
    }
    video->earlier_count = kept;
    video->frame = video->next;
    video->next = NULL;
    video->number++;
}

static int follow_frames(struct video *video, struct mcv_error *err)
{
    size_t objects = video->tracking->starts.count;
    struct mcv_pace pace = {video->job->threads};
    while (video->next && !video->read_error.status) {
        advance(video);
        video->unfinished = objects;
        for (size_t i = 0; i < objects; i++)
            video->expected[i] =
                video->tracks[i].confidence > 0.2 ? mcv_track_expect(&video->tracks[i]) : (struct mcv_box){0};
        struct round round = {video, video->frame->width, video->frame->height};
        if (mcv_parallel_for(mcv_pace_step(&pace), objects + 1, run_task, &round, err))
            return -1;
        mcv_progress(video->job, "frames", (double)video->number, 0);
    }
    if (video->read_error.status)
        return mcv_fail(err, video->read_error.status, "%s", video->read_error.message);
    for (size_t i = 0; i < objects; i++)
        if (!video->tracks[i].state)
            mcv_note(video->job, MCV_NOTE_SKIPPED,
                     "object %zu starts at frame %" PRIu64 ", but the video ends at frame %" PRIu64, i + 1,
                     video->tracking->starts.items[i].frame, video->number);
    return 0;
}

int mcv_track_video(struct mcv_job *job, const struct mcv_paths *frames, const struct mcv_tracking *tracking,
                    struct mcv_error *err)
{
    struct video video = {job, tracking};
    bool failed = (tracking->drawings && mcv_png_check_output(tracking->drawings, err)) ||
                  !(video.tracks = mcv_alloc(tracking->starts.count, sizeof *video.tracks, err)) ||
                  !(video.expected = mcv_alloc(tracking->starts.count, sizeof *video.expected, err)) ||
                  !(video.earlier = mcv_alloc(tracking->starts.count + 1, sizeof *video.earlier, err)) ||
                  !(video.source = mcv_source_open(job, frames, MCV_READ_PICTURE, err)) ||
                  read_frame(&video, 0, 0, err) || follow_frames(&video, err);
    for (size_t i = 0; video.tracks && i < tracking->starts.count; i++)
        mcv_track_release(&video.tracks[i]);
    for (size_t i = 0; i < video.earlier_count; i++)
        mcv_image_free(video.earlier[i]);
    free(video.earlier);
    mcv_image_free(video.drawing);
    free(video.tracks);
    free(video.expected);
    free(video.text.data);
    mcv_image_free(video.frame);
    mcv_image_free(video.next);
    mcv_source_free(video.source);
    return failed ? -1 : 0;
}
