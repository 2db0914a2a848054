#include "vision/model.h"

#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "image/feed.h"
#include "vision/bytes.h"
#include "vision/learner.h"

/* As in PNG, the odd bytes show up a transfer that treated the file as text. */
static const char magic[8] = "\x89MCV\r\n\x1a\n";

enum { FORMAT = 1, HEAD_SIZE = 20, MAX_BODY_SIZE = 1 << 30, LEARNER_NAME_SIZE = 32 };

void mcv_model_encode(const struct mcv_model *model, struct mcv_text *bytes)
{
    size_t start = bytes->length;
    mcv_text_append(bytes, magic, sizeof magic);
    mcv_put_u32(bytes, FORMAT);
    mcv_text_append(bytes, (uint32_t[2]){0}, 2 * sizeof(uint32_t));
    mcv_put_string(bytes, model->learner->name);
    const struct mcv_view *view = &model->view;
    const uint32_t numbers[] = {model->task, view->size, view->shrink, view->row, view->grey};
    mcv_text_append(bytes, numbers, sizeof numbers);
    mcv_put_floats(bytes, (float[]){view->black, view->white}, 2);
    if (model->task == MCV_EDGES)
        mcv_put_floats(bytes, model->calibration, MCV_CALIBRATION_KNOTS);
    else
        mcv_put_u32(bytes, model->classes.count);
    for (int k = 0; k < model->classes.count; k++) {
        mcv_put_string(bytes, model->classes.names[k]);
        mcv_put_u32(bytes, model->classes.colours[k]);
        mcv_put_u32(bytes, model->absent[k]);
    }
    mcv_text_append(bytes, model->weights, model->weights_size);
    if (bytes->failed)
        return;
    char *body = bytes->data + start + HEAD_SIZE;
    uint32_t size = bytes->length - start - HEAD_SIZE, seal[] = {size, crc32_z(0, (const Bytef *)body, size)};
    memcpy(body - sizeof seal, seal, sizeof seal);
}

struct seal {
    uint32_t size, checksum; /* of the body */
};

static int read_head(struct mcv_cursor *cursor, struct seal *seal, struct mcv_error *err)
{
    if (!cursor->left || memcmp(cursor->next, magic, MCV_MIN(cursor->left, sizeof magic)) != 0)
        return mcv_fail(err, MCV_BAD_INPUT, "not a model from pixtrain");
    mcv_get_bytes(cursor, (char[sizeof magic]){0}, sizeof magic);
    uint32_t format = mcv_get_u32(cursor, UINT32_MAX);
    if (format > FORMAT)
        return mcv_fail(err, MCV_BAD_INPUT, "the model is of format %u, newer than this release's %d: update mcvision",
                        format, FORMAT);
    mcv_get_bytes(cursor, seal, sizeof *seal);
    if (cursor->bad)
        return mcv_fail(err, MCV_BAD_INPUT, "the model is truncated");
    if (seal->size > MAX_BODY_SIZE)
        return mcv_fail(err, MCV_BAD_INPUT, "the model is larger than the limit of %d bytes", MAX_BODY_SIZE);
    return format ? 0 : mcv_fail(err, MCV_BAD_INPUT, "the model is damaged");
}

static int check_seal(struct mcv_cursor *cursor, struct mcv_error *err)
{
    struct seal seal;
    if (read_head(cursor, &seal, err))
        return -1;
    if (cursor->left < seal.size)
        return mcv_fail(err, MCV_BAD_INPUT, "the model is truncated");
    if (cursor->left > seal.size || crc32_z(0, cursor->next, seal.size) != seal.checksum)
        return mcv_fail(err, MCV_BAD_INPUT, "the model is damaged: its checksum is wrong");
    return 0;
}

static void read_view(struct mcv_cursor *cursor, struct mcv_view *view)
{
    view->size = (int)mcv_get_u32(cursor, MCV_MAX_VIEW_SIZE);
    view->shrink = (int)mcv_get_u32(cursor, MCV_MAX_SHRINK);
    view->row = mcv_get_u32(cursor, 1);
    view->grey = mcv_get_u32(cursor, 1);
    mcv_get_floats(cursor, &view->black, 1);
    mcv_get_floats(cursor, &view->white, 1);
    cursor->bad |= !view->shrink || !(view->white >= view->black + 1);
}

static void read_classes(struct mcv_cursor *cursor, struct mcv_model *model)
{
    model->classes.count = (int)mcv_get_u32(cursor, MCV_MAX_CLASSES);
    cursor->bad |= !model->classes.count;
    for (int k = 0; k < model->classes.count; k++) {
        char *name = model->classes.names[k];
        mcv_get_string(cursor, name, MCV_CLASS_NAME_SIZE);
        model->classes.colours[k] = mcv_get_u32(cursor, 0xffffff);
        model->absent[k] = mcv_get_u32(cursor, 1);
        cursor->bad |= !*name || strchr(name, '\n');
    }
}

static int read_body(struct mcv_cursor *cursor, struct mcv_model *model, struct mcv_error *err)
{
    char learner[LEARNER_NAME_SIZE];
    mcv_get_string(cursor, learner, sizeof learner);
    model->task = mcv_get_u32(cursor, MCV_EDGES);
    read_view(cursor, &model->view);
    if (model->task == MCV_EDGES)
        mcv_get_floats(cursor, model->calibration, MCV_CALIBRATION_KNOTS);
    else
        read_classes(cursor, model);
    if (cursor->bad)
        return mcv_fail(err, MCV_BAD_INPUT, "the model is damaged");
    if (!(model->learner = mcv_learner_find(learner)))
        return mcv_fail(err, MCV_BAD_INPUT, "the model's method, '%s', is newer than this release", learner);
    model->weights = cursor->next;
    model->weights_size = cursor->left;
    model->predictor = model->learner->load(model, &model->reach, err);
    return model->predictor ? 0 : -1;
}

struct mcv_model *mcv_model_decode(const void *bytes, size_t size, const char *name, struct mcv_error *err)
{
    struct mcv_cursor cursor = {bytes, size};
    struct mcv_model *model = mcv_alloc(1, sizeof *model, err);
    if (model && !check_seal(&cursor, err) && !read_body(&cursor, model, err))
        return model;
    mcv_model_free(model);
    mcv_fail(err, err->status, "%s: %s", name, err->message);
    return NULL;
}

struct mcv_model *mcv_model_adopt(struct mcv_text *bytes, const char *name, struct mcv_error *err)
{
    struct mcv_model *model = NULL;
    if (bytes->failed)
        mcv_fail_memory(err);
    else
        model = mcv_model_decode(bytes->data, bytes->length, name, err);
    if (model)
        model->storage = bytes->data;
    else
        free(bytes->data);
    *bytes = (struct mcv_text){0};
    return model;
}

/* The head says how much to read, so a large file of another kind costs nothing. One more byte shows if any follow. */
static void read_sealed(struct mcv_feed *feed, struct mcv_text *bytes)
{
    struct seal seal;
    if (mcv_feed_append(feed, bytes, HEAD_SIZE) &&
        !read_head(&(struct mcv_cursor){(const uint8_t *)bytes->data, bytes->length}, &seal, &(struct mcv_error){0}))
        mcv_feed_append(feed, bytes, seal.size + 1);
}

struct mcv_model *mcv_model_read(struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct mcv_text bytes = {0};
    struct mcv_feed feed = {mcv_input_open(job, path, err)};
    if (feed.fd < 0)
        return NULL;
    read_sealed(&feed, &bytes);
    close(feed.fd);
    if (!feed.error)
        return mcv_model_adopt(&bytes, mcv_input_name(path), err);
    free(bytes.data);
    mcv_fail(err, MCV_BAD_INPUT, "%s: %s", mcv_input_name(path), strerror(feed.error));
    return NULL;
}

void mcv_model_free(struct mcv_model *model)
{
    if (!model)
        return;
    if (model->predictor)
        model->learner->free(model->predictor);
    free(model->storage);
    free(model);
}
