#include "vision/labeller.h"

#include <stdlib.h>
#include <string.h>

#include "base/suggest.h"
#include "image/png_write.h"
#include "table/writer.h"
#include "vision/edge_map.h"
#include "vision/potts.h"

enum { WARM_UP_DRAWS = 5, EDGE_COLOUR = MCV_COLOUR_KEY + 0xff00ff };

/* One image on its way. */
struct labelling {
    const struct mcv_labeller *labeller;
    struct mcv_batch_item *item;
    struct mcv_workspace *workspace;
    struct mcv_image *edges;
};

static int find_class(const struct mcv_classes *classes, const char *name, struct mcv_error *err)
{
    int class = mcv_classes_find(classes, name);
    if (class < 0)
        class = mcv_key_parse(name);
    if (class >= 0 && class < classes->count)
        return class;
    struct mcv_suggestion suggestion = {name};
    for (int k = 0; k < classes->count; k++)
        mcv_suggest(&suggestion, classes->names[k]);
    if (suggestion.best)
        return mcv_fail(err, MCV_BAD_USAGE, "the model has no class '%s'; did you mean '%s'?", name, suggestion.best);
    return mcv_fail(err, MCV_BAD_USAGE, "the model has no class '%s'; --list shows them", name);
}

int mcv_labeller_prepare(struct mcv_labeller *labeller, struct mcv_error *err)
{
    labeller->classes = labeller->model->classes;
    if (labeller->edge_model && mcv_classes_find(&labeller->classes, "edge") >= 0)
        return mcv_fail(err, MCV_BAD_USAGE, "--edges: the model already has a class named edge");
    if (labeller->edge_model && mcv_classes_add(&labeller->classes, "edge", EDGE_COLOUR, err) < 0)
        return -1;
    if (labeller->probability)
        labeller->probable_class = find_class(&labeller->classes, labeller->probability, err);
    return labeller->probable_class < 0 ? -1 : 0;
}

void mcv_labeller_list(const struct mcv_labeller *labeller, struct mcv_text *rows)
{
    mcv_text_string(rows, "index\tname\tcolour\n");
    for (int k = 0; k < labeller->classes.count; k++) {
        mcv_cell_number(rows, k, 0);
        mcv_cell_text(rows, labeller->classes.names[k]);
        mcv_text_printf(rows, "#%06x\n", labeller->classes.colours[k]);
    }
}

void mcv_labeller_header(const struct mcv_labeller *labeller, struct mcv_text *rows)
{
    mcv_cell_text(rows, "file");
    for (int k = 0; k < labeller->classes.count; k++)
        mcv_cell_text(rows, labeller->classes.names[k]);
    mcv_row_end(rows);
}

/* The map may be from another run, so its classes are matched by name. */
static int add_areas(const struct mcv_labeller *labeller, struct mcv_batch_item *item, const struct mcv_image *map,
                     struct mcv_error *err)
{
    size_t counts[UINT8_MAX + 1] = {0};
    for (size_t i = 0, end; i < mcv_image_pixels(map); i = end) {
        end = mcv_run_end(map, i);
        counts[map->bytes[i]] += end - i;
    }
    for (int k = 0; k < map->palette->count; k++)
        if (mcv_classes_find(&labeller->classes, map->palette->names[k]) < 0)
            return mcv_fail(err, MCV_BAD_INPUT,
                            "this label map has the class '%s', which the table lacks: give the --model and --edges "
                            "that made it",
                            map->palette->names[k]);
    mcv_cell_text(&item->rows, item->name);
    for (int k = 0; k < labeller->classes.count; k++) {
        int same = mcv_classes_find(map->palette, labeller->classes.names[k]);
        mcv_cell_number(&item->rows, same < 0 ? 0 : (double)counts[same] / (double)mcv_image_pixels(map),
                        labeller->digits);
    }
    mcv_row_end(&item->rows);
    return 0;
}

/* `image` is 8-bit RGB. Edges are drawn solid. */
static int add_overlay(const struct labelling *run, const struct mcv_image *map, struct mcv_error *err)
{
    const struct mcv_image *image = run->item->image;
    struct mcv_image *overlay = mcv_image_new(map->width, map->height, 3, 8, err);
    for (size_t i = 0; overlay && i < mcv_image_pixels(map); i++)
        for (int c = 0; c < 3; c++) {
            unsigned tint = map->palette->colours[map->bytes[i]] >> (16 - 8 * c) & 255;
            bool solid = run->edges && run->edges->bytes[i];
            overlay->bytes[3 * i + c] = solid ? tint : (image->bytes[3 * i + c] + tint + 1) / 2;
        }
    int result = overlay ? mcv_png_encode(overlay, &run->item->png, err) : -1;
    mcv_image_free(overlay);
    return result;
}

static int deliver(const struct labelling *run, struct mcv_image *map, struct mcv_error *err)
{
    const struct mcv_labeller *labeller = run->labeller;
    *map->palette = labeller->classes;
    for (size_t i = 0; run->edges && i < mcv_image_pixels(map); i++)
        if (run->edges->bytes[i])
            map->bytes[i] = labeller->classes.count - 1;
    if (labeller->areas && add_areas(labeller, run->item, map, err))
        return -1;
    if (!run->item->wants_png)
        return 0;
    if (!labeller->overlay)
        return mcv_png_encode(map, &run->item->png, err);
    return mcv_image_make_rgb8(run->item->image, err) ? -1 : add_overlay(run, map, err);
}

static int deliver_draws(const struct labelling *run, struct mcv_potts *field, struct mcv_image *map,
                         struct mcv_error *err)
{
    const struct mcv_labeller *labeller = run->labeller;
    uint64_t spacing = labeller->potts > 0 ? labeller->sweeps : 1, done = 0;
    for (uint64_t draw = 0; draw < MCV_MAX(labeller->draws, 1); draw++) {
        uint64_t sweeps = labeller->draws ? spacing * (draw ? 1 : WARM_UP_DRAWS) : 0;
        if (mcv_potts_sweep(field, run->workspace->threads, labeller->seed, run->item->key, done, sweeps, err))
            return -1;
        done += sweeps;
        memcpy(map->bytes, field->labels, mcv_image_pixels(map));
        if (deliver(run, map, err) || mcv_batch_flush(run->item, err))
            return -1;
    }
    return 0;
}

static int label_with_prior(const struct labelling *run, struct mcv_error *err)
{
    const struct mcv_model *model = run->labeller->model;
    const struct mcv_image *image = run->item->image;
    struct mcv_image *map = mcv_label_map_new(image->width, image->height, &model->classes, err);
    struct mcv_potts field = {image->width, image->height, model->classes.count, run->labeller->potts};
    field.costs = mcv_alloc_raw(mcv_image_pixels(image), field.classes * sizeof *field.costs, err);
    field.labels = mcv_alloc_raw(mcv_image_pixels(image), 1, err);
    bool failed = !map || !field.costs || !field.labels ||
                  mcv_predict(model, image, run->workspace, mcv_potts_take_row, &field, err) ||
                  (field.strength > 0 && mcv_potts_smooth(&field, run->workspace->threads, err)) ||
                  deliver_draws(run, &field, map, err);
    free(field.costs);
    free(field.labels);
    mcv_image_free(map);
    return failed ? -1 : 0;
}

static int label_plainly(const struct labelling *run, struct mcv_error *err)
{
    struct mcv_image *map = mcv_predict_labels(run->labeller->model, run->item->image, run->workspace, err);
    int result = map ? deliver(run, map, err) : -1;
    mcv_image_free(map);
    return result;
}

static int map_probability(const struct labelling *run, struct mcv_error *err)
{
    const struct mcv_labeller *labeller = run->labeller;
    bool edge = labeller->probable_class == labeller->model->classes.count;
    struct mcv_image *map =
        mcv_predict_probability(edge ? labeller->edge_model : labeller->model, labeller->probable_class,
                                labeller->deep ? 16 : 8, run->item->image, run->workspace, err);
    int result = map ? mcv_png_encode(map, &run->item->png, err) : -1;
    mcv_image_free(map);
    return result;
}

static int measure_map(const struct mcv_labeller *labeller, struct mcv_batch_item *item, struct mcv_error *err)
{
    if (!item->image->palette)
        return mcv_fail(err, MCV_BAD_INPUT, "is no label map, so its areas are unknown: remove it to make it again");
    if (add_areas(labeller, item, item->image, err))
        return -1;
    return item->wants_png ? mcv_png_encode(item->image, &item->png, err) : 0;
}

int mcv_label_item(void *labeller, struct mcv_batch_item *item, struct mcv_error *err)
{
    const struct mcv_labeller *settings = labeller;
    struct labelling run = {settings, item, &settings->workspaces[item->worker]};
    if (item->resumed || item->image->palette)
        return measure_map(settings, item, err);
    if (settings->probability)
        return map_probability(&run, err);
    const struct mcv_edge_style lines = {true, settings->edge_threshold};
    if (settings->edge_model &&
        !(run.edges = mcv_edge_map(settings->edge_model, item->image, &lines, run.workspace, err)))
        return -1;
    int result = settings->potts > 0 || settings->draws ? label_with_prior(&run, err) : label_plainly(&run, err);
    mcv_image_free(run.edges);
    return result;
}
