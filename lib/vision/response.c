#include "vision/response.h"

#include <stdlib.h>
#include <string.h>

#include "image/png_write.h"
#include "table/writer.h"
#include "vision/bank.h"

enum { MOST_VALUES = 1 << 26 }; /* held at once for pictures, unless one filter has more */

#define LEAST_RANGE 1e-3F /* so that rounding noise in a flat image stays black */

/* A plane for each filter, with no gaps. */
struct responses {
    struct mcv_filters filters;
    float *values;
    size_t width, pixels;
};

void mcv_dictionary_list(struct mcv_text *rows)
{
    mcv_text_string(rows, "filter\tchannel\tdescription\n");
    for (const struct mcv_filter_kind *kind = mcv_filter_kinds; kind->name; kind++) {
        mcv_text_printf(rows, "%s%s%s\t", kind->name, kind->channels ? ":SCALE" : "", kind->angled ? "[:ANGLE]" : "");
        mcv_cell_text(rows, mcv_channels_name(kind->channels));
        mcv_cell_text(rows, kind->summary);
        mcv_row_end(rows);
    }
}

void mcv_responder_header(const struct mcv_responder *responder, struct mcv_text *rows)
{
    mcv_text_string(rows, "file\tx\ty\t");
    for (size_t f = 0; f < responder->filters.count; f++)
        mcv_cell_text(rows, responder->filters.items[f].name);
    mcv_row_end(rows);
}

static size_t scratch_size(const void *filters, int width, int height, int threads)
{
    (void)threads;
    return mcv_bank_scratch_size(filters, width, height);
}

static void apply_filters(const void *context, const struct mcv_picture *picture, float *planes, void *scratch,
                          int threads)
{
    (void)threads;
    const struct mcv_filters *filters = context;
    struct mcv_bank bank;
    mcv_bank_start(&bank, filters, picture, scratch);
    for (size_t f = 0; f < filters->count; f++) {
        const float *response = mcv_bank_apply(&bank, &filters->items[f]);
        for (int y = 0; y < picture->height; y++, planes += picture->width)
            memcpy(planes, response + y * bank.grid.pitch, picture->width * sizeof *planes);
    }
}

static void keep(void *context, const struct mcv_score_row *row)
{
    const struct responses *responses = context;
    for (size_t f = 0; f < responses->filters.count; f++)
        memcpy(responses->values + f * responses->pixels + row->y * responses->width + row->x,
               row->values + f * row->pitch, row->count * sizeof *row->values);
}

static int add_png(const struct mcv_responder *responder, const struct mcv_filter *filter, const float *values,
                   struct mcv_batch_item *item, struct mcv_error *err)
{
    const struct mcv_rows_kernels *kernels = MCV_KERNELS(mcv_rows_kernels);
    struct mcv_image *map = mcv_image_new(item->image->width, item->image->height, 1, responder->deep ? 16 : 8, err);
    if (!map)
        return -1;
    size_t pixels = mcv_image_pixels(map);
    float range = responder->range > 0 ? (float)responder->range : kernels->largest(values, pixels, LEAST_RANGE);
    float zero = mcv_filter_is_signed(filter) ? 0.5F : 0;
    kernels->shade(&(struct mcv_score_row){.count = (int)pixels, .values = values}, zero, (1 - zero) / range, map);
    int result = mcv_png_encode(map, &item->png, err);
    mcv_image_free(map);
    return result ? -1 : mcv_batch_flush(item, err);
}

static int add_rows(const struct mcv_responder *responder, const struct responses *responses,
                    struct mcv_batch_item *item, struct mcv_error *err)
{
    struct mcv_text name = {0};
    mcv_cell_text(&name, item->name);
    int result = name.failed ? mcv_fail_memory(err) : 0;
    for (size_t y = 0, i = 0; i < responses->pixels && !result; y++) {
        for (size_t x = 0; x < responses->width; x++, i++) {
            mcv_text_append(&item->rows, name.data, name.length);
            mcv_cell_number(&item->rows, (double)x, 0);
            mcv_cell_number(&item->rows, (double)y, 0);
            for (size_t f = 0; f < responses->filters.count; f++)
                mcv_cell_number(&item->rows, responses->values[f * responses->pixels + i], responder->digits);
            mcv_row_end(&item->rows);
        }
        if (item->rows.length >= MCV_ROWS_BATCH)
            result = mcv_batch_flush(item, err);
    }
    free(name.data);
    return result;
}

static int respond(const struct mcv_responder *responder, struct responses *responses, struct mcv_batch_item *item,
                   struct mcv_error *err)
{
    const struct mcv_filters *filters = &responses->filters;
    const struct mcv_scorer scorer = {
        MCV_PLAIN_VIEW, {mcv_filters_margin(filters), 1, 1}, (int)filters->count, NULL, filters, scratch_size,
        apply_filters};
    if (mcv_predict_tiles(&scorer, item->image, &responder->workspaces[item->worker], keep, responses, err))
        return -1;
    for (size_t f = 0; f < filters->count && item->wants_png; f++)
        if (add_png(responder, &filters->items[f], responses->values + f * responses->pixels, item, err))
            return -1;
    return responder->table ? add_rows(responder, responses, item, err) : 0;
}

int mcv_respond_item(void *responder, struct mcv_batch_item *item, struct mcv_error *err)
{
    const struct mcv_responder *settings = responder;
    size_t pixels = mcv_image_pixels(item->image), count = settings->filters.count;
    size_t at_once = settings->table ? count : MCV_MIN(MCV_MAX(MOST_VALUES / pixels, 1), count);
    struct responses responses = {
        .values = mcv_alloc_raw(pixels, at_once * sizeof(float), err), item->image->width, pixels};
    int result = responses.values ? 0 : -1;
    for (size_t first = 0; first < count && !result; first += at_once) {
        responses.filters = (struct mcv_filters){settings->filters.items + first, MCV_MIN(count - first, at_once)};
        result = respond(settings, &responses, item, err);
    }
    free(responses.values);
    return result;
}
