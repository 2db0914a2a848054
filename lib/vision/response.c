#include "vision/response.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/png_write.h"
#include "table/table.h"
#include "table/writer.h"
#include "vision/bank.h"

enum { MAX_OWN_SIDE = 2 * MCV_MAX_RADIUS + 1 };

#define LEAST_RANGE 1e-3F /* so that rounding noise in a flat image stays black */

/* A plane for each filter, with no gaps. */
struct responses {
    float *values;
    size_t pixels;
};

static int copy_weights(struct mcv_own_filter *own, const struct mcv_table *table, const char *name,
                        struct mcv_error *err)
{
    size_t width = table->column_count, height = width ? table->columns->length : 0;
    if (width % 2 == 0 || height % 2 == 0 || MCV_MAX(width, height) > MAX_OWN_SIDE)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: is %zux%zu, but a kernel needs a centre: odd sides of at most %d",
                        name, width, height, MAX_OWN_SIDE);
    *own = (struct mcv_own_filter){(int)width, (int)height, mcv_alloc(width * height, sizeof(float), err)};
    for (size_t i = 0; own->values && i < width * height; i++) {
        const struct mcv_column *column = &table->columns[i % width];
        own->values[i] = (float)column->values[i / width];
        if (column->level_count || !isfinite(own->values[i])) {
            struct mcv_place place =
                mcv_table_place(table, i % width, column->level_count ? column->first_text : i / width);
            return mcv_fail(err, MCV_BAD_INPUT, "%s:%ju: weight %zu is not a number", place.file, (uintmax_t)place.line,
                            i % width + 1);
        }
    }
    return own->values ? 0 : -1;
}

int mcv_own_filter_read(struct mcv_own_filter *own, struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct mcv_table *table = mcv_table_read(job, &path, 1, &(struct mcv_table_format){.fractions = true}, err);
    int result = table ? copy_weights(own, table, mcv_input_name(path), err) : -1;
    mcv_table_free(table);
    return result;
}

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
    mcv_text_string(rows, responder->filters.count ? "file\tx\ty\t" : "file\tx\ty\tkernel\t");
    for (size_t f = 0; f < responder->filters.count; f++)
        mcv_cell_text(rows, responder->filters.items[f].name);
    mcv_row_end(rows);
}

static void keep(void *context, size_t filter, int first, const float *plane, struct mcv_grid grid)
{
    const struct responses *responses = context;
    for (int y = 0; y < grid.height; y++)
        memcpy(responses->values + filter * responses->pixels + (size_t)(first + y) * grid.width,
               plane + y * grid.pitch, grid.width * sizeof *plane);
}

static int apply_dictionary(const struct mcv_filters *filters, const struct mcv_image *image,
                            struct responses *responses, struct mcv_error *err)
{
    struct mcv_picture picture = {.rgb = mcv_alloc_raw(responses->pixels, 3 * sizeof *picture.rgb, err)};
    struct mcv_rectangle whole = {0, 0, image->width, image->height};
    bool failed = !picture.rgb || mcv_picture_take(&picture, &MCV_PLAIN_VIEW, image, whole, err) ||
                  mcv_bank_sweep(filters, &picture, keep, responses, err);
    free(picture.rgb);
    return failed ? -1 : 0;
}

static int apply_own(const struct mcv_own_filter *own, const struct mcv_image *image, float *to, struct mcv_error *err)
{
    const struct mcv_planes_kernels *kernels = MCV_KERNELS(mcv_planes_kernels);
    struct mcv_grid row = {image->width, 1, image->width};
    size_t pitch = image->width + own->width - 1;
    float *sum = mcv_alloc_raw(image->width, sizeof *sum, err),
          *luma = mcv_alloc(pitch * image->height, sizeof *luma, err);
    bool ready = sum && luma;
    for (size_t y = 0; ready && y < (size_t)image->height; y++)
        for (size_t x = 0; x < pitch; x++)
            luma[y * pitch + x] =
                (float)mcv_image_grey(image, y * image->width + mcv_mirror((int)x - own->width / 2, image->width));
    for (int y = 0; ready && y < image->height; y++) {
        memset(sum, 0, image->width * sizeof *sum);
        for (int i = 0; i < own->width * own->height; i++) {
            const float *from = luma + mcv_mirror(y + i / own->width - own->height / 2, image->height) * pitch;
            kernels->combine(row, MCV_SUM, sum, sum, from + i % own->width, own->values[i]);
        }
        memcpy(to + (size_t)y * image->width, sum, image->width * sizeof *sum);
    }
    free(sum);
    free(luma);
    return ready ? 0 : -1;
}

static bool is_signed(const struct mcv_responder *responder, size_t f)
{
    if (responder->filters.count) {
        const struct mcv_filter *filter = &responder->filters.items[f];
        return filter->kind->is_signed || (strcmp(filter->kind->name, "smooth") == 0 && filter->channels & MCV_CHROMA);
    }
    for (int i = 0; i < responder->own.width * responder->own.height; i++)
        if (responder->own.values[i] < 0)
            return true;
    return false;
}

static int add_png(const struct mcv_responder *responder, size_t filter, const float *values,
                   struct mcv_batch_item *item, struct mcv_error *err)
{
    struct mcv_image *map = mcv_image_new(item->image->width, item->image->height, 1, 16, err);
    if (!map)
        return -1;
    float range = LEAST_RANGE, zero = is_signed(responder, filter) ? 0.5F : 0;
    for (size_t i = 0; i < mcv_image_pixels(map); i++)
        range = MCV_MAX(range, fabsf(values[i]));
    float gain = (1 - zero) / (responder->range > 0 ? (float)responder->range : range);
    for (size_t i = 0; i < mcv_image_pixels(map); i++) {
        float level = (zero + gain * values[i]) * UINT16_MAX + 0.5F;
        map->words[i] = level > 0 ? (uint16_t)MCV_MIN(level, UINT16_MAX) : 0;
    }
    if (!responder->deep)
        mcv_image_narrow(map);
    int result = mcv_png_encode(map, &item->png, err);
    mcv_image_free(map);
    return result;
}

static void add_rows(const struct mcv_responder *responder, const struct responses *responses, size_t planes,
                     struct mcv_batch_item *item)
{
    for (size_t i = 0; i < responses->pixels; i++) {
        size_t y = i / item->image->width;
        mcv_cell_text(&item->rows, item->name);
        mcv_cell_number(&item->rows, (double)(i % item->image->width), 0);
        mcv_cell_number(&item->rows, (double)y, 0);
        for (size_t f = 0; f < planes; f++)
            mcv_cell_number(&item->rows, responses->values[f * responses->pixels + i], responder->digits);
        mcv_row_end(&item->rows);
    }
}

int mcv_respond_item(void *responder, struct mcv_batch_item *item, struct mcv_error *err)
{
    const struct mcv_responder *settings = responder;
    size_t planes = MCV_MAX(settings->filters.count, 1), pixels = mcv_image_pixels(item->image);
    struct responses responses = {mcv_alloc_raw(pixels, planes * sizeof(float), err), pixels};
    if (!responses.values)
        return -1;
    int result = settings->filters.count ? apply_dictionary(&settings->filters, item->image, &responses, err)
                                         : apply_own(&settings->own, item->image, responses.values, err);
    if (!result && settings->table)
        add_rows(settings, &responses, planes, item);
    for (size_t f = 0; f < planes && item->wants_png && !result; f++)
        result = add_png(settings, f, responses.values + f * pixels, item, err);
    free(responses.values);
    return result;
}
