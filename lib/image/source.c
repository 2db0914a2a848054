#include "image/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "image/formats.h"
#include "image/sniff.h"

struct mcv_source {
    struct mcv_job *job;
    const struct mcv_paths *paths;
    enum mcv_read_mode mode;
    struct mcv_packet packet; /* for mcv_source_next */
    bool passing;             /* the images taken are not wanted, but only where they start */
    uint64_t start;           /* of the image to take first */

    size_t file;     /* the one that is open, or the next */
    size_t taken;    /* its images so far */
    bool regular;    /* not a pipe, so looking ahead cannot block */
    int attachments; /* JPEGs that may follow as part of the last one */
    struct mcv_tiff *tiff;
    struct mcv_feed feed;
};

struct mcv_source *mcv_source_open(struct mcv_job *job, const struct mcv_paths *paths, enum mcv_read_mode mode,
                                   struct mcv_error *err)
{
    struct mcv_source *source = mcv_alloc(1, sizeof *source, err);
    if (!source)
        return NULL;
    source->job = job;
    source->paths = paths;
    source->mode = mode;
    source->feed.fd = -1;
    return source;
}

static void close_file(struct mcv_source *source)
{
    mcv_tiff_close(source->tiff);
    if (source->feed.fd >= 0)
        close(source->feed.fd);
    source->tiff = NULL;
    source->feed.fd = -1;
    source->feed.next = source->feed.end = source->taken = source->start = 0;
    source->feed.error = source->attachments = 0;
    source->file++;
}

void mcv_source_free(struct mcv_source *source)
{
    if (!source)
        return;
    close_file(source);
    mcv_packet_release(&source->packet);
    free(source);
}

void mcv_packet_release(struct mcv_packet *packet)
{
    free(packet->name.data);
    free(packet->bytes.data);
    mcv_image_free(packet->image);
    *packet = (struct mcv_packet){0};
}

/* Passes over a JPEG's previews and depth maps, which in a file are all that it lists. */
static int drop_attachments(struct mcv_source *source, struct mcv_error *err)
{
    struct mcv_text dropped = {0};
    int result = 0;
    for (; result >= 0 && source->attachments > 0 && mcv_sniff(&source->feed) == MCV_JPEG; source->attachments--)
        result = mcv_jpeg_cut(&source->feed, &dropped, err);
    source->attachments = 0;
    free(dropped.data);
    return result < 0 ? -1 : 0;
}

/* Whether another image follows in the open file: 1, 0 or -1. Cameras append all sorts of things to an image. */
static int find_more(struct mcv_source *source, struct mcv_error *err)
{
    if (source->tiff)
        return mcv_tiff_turn_page(source->tiff, err);
    if (drop_attachments(source, err))
        return -1;
    enum mcv_format format = mcv_sniff(&source->feed);
    if (source->feed.error)
        return mcv_fail(err, MCV_BAD_INPUT, "%s", strerror(source->feed.error));
    if (format != MCV_UNKNOWN_FORMAT)
        return format != MCV_NO_MORE;
    if (!source->regular && source->taken > 1)
        return mcv_fail(err, MCV_BAD_INPUT, "not a PNG, JPEG or PNM image");
    mcv_note(source->job, source->regular ? MCV_NOTE_DETAIL : MCV_NOTE_WARNING,
             "%s: what follows image %zu is no image, and is left unread",
             mcv_input_name(source->paths->items[source->file].path), source->taken);
    return 0;
}

static int cut_tiff_page(struct mcv_source *source, struct mcv_packet *packet, struct mcv_error *err)
{
    if (!source->tiff && (!source->regular || source->taken))
        return mcv_fail(err, MCV_BAD_INPUT, "TIFF is read only from a file of its own, not from a stream");
    if (!source->tiff && !(source->tiff = mcv_tiff_open(source->feed.fd, source->start, err)))
        return -1;
    packet->start = mcv_tiff_page_start(source->tiff);
    return source->passing || (packet->image = mcv_tiff_read_page(source->tiff, source->mode, err)) ? 0 : -1;
}

static int cut_image(struct mcv_source *source, struct mcv_packet *packet, struct mcv_error *err)
{
    enum mcv_format format = source->tiff ? MCV_TIFF : mcv_sniff(&source->feed);
    if (format != MCV_TIFF && source->start && !source->taken) {
        mcv_feed_seek(&source->feed, source->start);
        format = mcv_sniff(&source->feed);
    }
    if (format != MCV_TIFF && source->passing)
        packet->start = mcv_feed_position(&source->feed);
    switch (format) {
    case MCV_PNG:
        return mcv_png_cut(&source->feed, &packet->bytes, err);
    case MCV_JPEG:
        source->attachments = mcv_jpeg_cut(&source->feed, &packet->bytes, err) - 1;
        return source->attachments < -1 ? -1 : 0;
    case MCV_PNM:
        packet->image = mcv_pnm_read(&source->feed, source->mode, err);
        return packet->image ? 0 : -1;
    case MCV_TIFF:
        return cut_tiff_page(source, packet, err);
    case MCV_NO_MORE:
        return mcv_fail(err, MCV_BAD_INPUT, "is empty");
    default:
        return mcv_fail_as_foreign(&source->feed, err);
    }
}

static int open_file(struct mcv_source *source, const char *path, struct mcv_error *err)
{
    struct stat status;
    if ((source->feed.fd = mcv_input_open(source->job, path, err)) < 0)
        return mcv_fail_errno(err, mcv_input_name(path));
    if (isatty(source->feed.fd))
        return mcv_fail(err, MCV_BAD_USAGE, "no image was named, and standard input is a terminal");
    source->regular = !fstat(source->feed.fd, &status) && S_ISREG(status.st_mode);
    return 0;
}

static void name_packet(struct mcv_packet *packet, const char *path, bool several)
{
    mcv_text_clear(&packet->name);
    mcv_text_string(&packet->name, mcv_input_name(path));
    if (several)
        mcv_text_printf(&packet->name, "[%zu]", packet->number);
}

/* In a file the search for more follows each image, so that an only image is known as such. In a pipe that could
 * block, so it comes before the next. */
static int take_from_file(struct mcv_source *source, struct mcv_packet *packet, struct mcv_error *err)
{
    const char *path = source->paths->items[source->file].path;
    packet->file = source->file;
    packet->number = source->taken + 1;
    name_packet(packet, path, source->taken);
    if (!source->taken && open_file(source, path, err))
        return -1;
    int more = source->taken && !source->regular ? find_more(source, err) : 1;
    if (!more)
        return 0;
    if (more > 0 && !cut_image(source, packet, err)) {
        source->taken++;
        more = source->regular ? find_more(source, err) : 1;
    } else {
        more = -1;
    }
    if (source->regular && source->taken == 1 && more > 0)
        name_packet(packet, path, true);
    if (source->taken == 1 && !more)
        packet->number = 0;
    if (packet->name.failed)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: out of memory", mcv_input_name(path));
    if (more < 0)
        return mcv_fail(err, err->status, "%s: %s", packet->name.data,
                        source->feed.error ? strerror(source->feed.error) : err->message);
    if (!more)
        close_file(source);
    return 1;
}

int mcv_source_take(struct mcv_source *source, struct mcv_packet *packet, struct mcv_error *err)
{
    int result = 0;
    while (!result && source->file < source->paths->count) {
        mcv_text_clear(&packet->bytes);
        mcv_image_free(packet->image);
        packet->image = NULL;
        if ((result = take_from_file(source, packet, err)) <= 0)
            close_file(source);
    }
    return result;
}

struct mcv_image *mcv_packet_decode(struct mcv_packet *packet, enum mcv_read_mode mode, struct mcv_error *err)
{
    struct mcv_image *image = packet->image;
    packet->image = NULL;
    if (!image)
        image = packet->bytes.data[1] == 'P' ? mcv_png_decode(&packet->bytes, mode, err)
                                             : mcv_jpeg_decode(&packet->bytes, err);
    if (image && !mcv_image_settle(image, mode, err))
        return image;
    mcv_image_free(image);
    mcv_fail(err, err->status, "%s: %s", packet->name.data, err->message);
    return NULL;
}

int mcv_source_next(struct mcv_source *source, struct mcv_image **image, struct mcv_error *err)
{
    int result = mcv_source_take(source, &source->packet, err);
    *image = result > 0 ? mcv_packet_decode(&source->packet, source->mode, err) : NULL;
    return result > 0 && !*image ? -1 : result;
}

const char *mcv_source_name(const struct mcv_source *source)
{
    return source->packet.name.data;
}

int mcv_stack_index(struct mcv_stack *stack, struct mcv_job *job, const char *path, struct mcv_error *err)
{
    stack->count = 0;
    if (!mcv_is_regular_file(path))
        return 0;
    struct mcv_paths one = {&(struct mcv_path){path, ""}, 1};
    struct mcv_source *source = mcv_source_open(job, &one, MCV_READ_VALUES, err);
    if (!source)
        return -1;
    source->passing = true;
    int result;
    while ((result = mcv_source_take(source, &source->packet, err)) > 0 && source->packet.number &&
           !(result = MCV_RESERVE(stack->starts, stack->capacity, stack->count + 1, err)))
        stack->starts[stack->count++] = source->packet.start;
    mcv_source_free(source);
    return result < 0 ? -1 : 0;
}

struct mcv_image *mcv_image_read_from(struct mcv_job *job, const char *path, const uint64_t *start,
                                      enum mcv_read_mode mode, struct mcv_error *err)
{
    struct mcv_paths one = {&(struct mcv_path){path, ""}, 1};
    struct mcv_source *source = mcv_source_open(job, &one, mode, err);
    if (!source)
        return NULL;
    struct mcv_image *image;
    source->start = start ? *start : 0;
    if (mcv_source_next(source, &image, err) > 0 && !start && source->regular && source->packet.number) {
        mcv_fail(err, MCV_BAD_INPUT, "%s: holds several images where one is needed", mcv_input_name(path));
        mcv_image_free(image);
        image = NULL;
    }
    mcv_source_free(source);
    return image;
}

struct mcv_image *mcv_image_read(struct mcv_job *job, const char *path, enum mcv_read_mode mode, struct mcv_error *err)
{
    return mcv_image_read_from(job, path, NULL, mode, err);
}
