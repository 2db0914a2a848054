/* Painting points: a few as markers, and many as a raster that is darker where they are denser. */
#include <math.h>
#include <stdlib.h>

#include "graph/canvas.h"
#include "graph/colour.h"

enum { MOST_MARKERS = 3000, SHADES = 1024, MOST_REACH = 16, MOST_CLOUD_SIDE = 4096 };

void mcv_marker_path(const struct mcv_canvas *canvas, int shape, double x, double y, double radius)
{
    static const struct {
        int corners;
        double turn, reach; /* of the first corner; for the area of a circle */
    } shapes[] = {{0}, {4, M_PI_4, 1.25}, {3, -M_PI_2, 1.45}, {4, 0, 1.3}, {3, M_PI_2, 1.45}};
    shape %= (int)MCV_COUNT(shapes);
    cairo_new_sub_path(canvas->cairo);
    if (!shape)
        cairo_arc(canvas->cairo, x, y, radius, 0, 2 * M_PI);
    for (int i = 0; i < shapes[shape].corners; i++) {
        double angle = shapes[shape].turn + 2 * M_PI * i / shapes[shape].corners;
        cairo_line_to(canvas->cairo, x + radius * shapes[shape].reach * cos(angle),
                      y + radius * shapes[shape].reach * sin(angle));
    }
    cairo_close_path(canvas->cairo);
}

/* Smaller as they get more crowded. */
static double radius_of(const struct mcv_layer *layer, const struct mcv_view *view)
{
    double spacing = sqrt(view->box.width * view->box.height / (double)MCV_MAX(layer->count, 1));
    return layer->size > 0 ? layer->size
           : layer->solid  ? fmin(fmax(0.2 * spacing, 0.4), 2.2)
                           : fmin(fmax(0.62 * sqrt(spacing), 0.7), 3);
}

/* The weight of a typical point, as the weights see it: that one is drawn as an unweighted point would be. */
static double typical_weight(const struct mcv_layer *layer)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; layer->weights && i < layer->count; i++)
        sum += layer->weights[i], squares += layer->weights[i] * layer->weights[i];
    return squares > 0 ? squares / sum : 1;
}

static void paint_markers(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas)
{
    struct mcv_box box = view->box;
    double radius = radius_of(layer, view), unit = typical_weight(layer), place[2];
    double opacity = layer->solid ? 1 : layer->count <= 100 && !layer->radii ? 0.85 : layer->count <= 1000 ? 0.6 : 0.45;
    for (size_t i = 0; i < layer->count; i++) {
        mcv_view_place(view, layer, layer->x[i], layer->y[i], place);
        /* A weight is the marker's area. */
        double size = layer->radii     ? layer->radii[i]
                      : layer->weights ? radius * sqrt(layer->weights[i] / unit)
                                       : radius;
        if (!(size > 0.02 && place[0] > box.left - 20 && place[0] < box.left + box.width + 20 &&
              place[1] > box.top - 20 && place[1] < box.top + box.height + 20))
            continue;
        mcv_canvas_colour(canvas, layer->tones ? view->chart->palette[layer->tones[i]] : layer->colour, opacity);
        mcv_marker_path(canvas, layer->tones && view->chart->shaped ? layer->tones[i] : layer->shape, place[0],
                        place[1], fmin(size, 20));
        cairo_fill(canvas->cairo);
    }
}

/* For each pixel of the panel, the weight of the points there; with tones, then that times their red, green and blue.
 */
struct cloud {
    int width, height, channels;
    float *sums;
};

static void count_points(const struct cloud *cloud, const struct mcv_layer *layer, const struct mcv_view *view,
                         double *sums)
{
    struct mcv_view pixels = *view;
    pixels.box = (struct mcv_box){0, 0, cloud->width, cloud->height};
    double per_unit = 1 / typical_weight(layer), place[2];
    for (size_t i = 0; i < layer->count; i++) {
        mcv_view_place(&pixels, layer, layer->x[i], layer->y[i], place);
        if (!(place[0] >= 0 && place[0] < cloud->width && place[1] >= 0 && place[1] < cloud->height))
            continue;
        double *sum = sums + ((size_t)place[1] * cloud->width + (size_t)place[0]) * cloud->channels;
        double weight = layer->weights ? layer->weights[i] * per_unit : 1;
        sum[0] += weight;
        for (int c = 1; c < cloud->channels; c++)
            sum[c] += weight * (view->chart->palette[layer->tones[i]] >> (24 - 8 * c) & 255);
    }
}

/* Spreads each pixel's sums over a disc. */
static void stamp_discs(const struct cloud *cloud, const double *counts, double radius)
{
    float disc[2 * MOST_REACH + 1][2 * MOST_REACH + 1];
    int reach = (int)fmin(ceil(radius - 0.5), MOST_REACH), channels = cloud->channels;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            disc[y + reach][x + reach] = (float)fmin(fmax(radius + 0.5 - hypot(x, y), 0), 1);
    for (int y = 0; y < cloud->height; y++)
        for (int x = 0; x < cloud->width; x++, counts += channels) {
            if (counts[0] < 1e-4)
                continue;
            for (int v = MCV_MAX(y - reach, 0); v <= MCV_MIN(y + reach, cloud->height - 1); v++)
                for (int u = MCV_MAX(x - reach, 0); u <= MCV_MIN(x + reach, cloud->width - 1); u++)
                    for (int c = 0; c < channels; c++)
                        cloud->sums[((size_t)v * cloud->width + u) * channels + c] +=
                            disc[v - y + reach][u - x + reach] * (float)counts[c];
        }
}

/* The cover that is shown at full strength: more than all but a few of the covered pixels have. */
static double full_cover(const struct cloud *cloud)
{
    enum { STEPS = 512, STEPS_IN_AN_OCTAVE = 12 };
    size_t tally[STEPS] = {0}, covered = 0, above = 0;
    for (size_t i = 0; i < (size_t)cloud->width * cloud->height; i++) {
        float cover = cloud->sums[i * cloud->channels];
        if (cover > 0.5F)
            tally[MCV_MIN((int)(log2f(2 * cover) * STEPS_IN_AN_OCTAVE), STEPS - 1)]++, covered++;
    }
    int step = STEPS - 1;
    while (step && (above += tally[step]) <= covered / 200)
        step--;
    return fmax(exp2((step + 1.0) / STEPS_IN_AN_OCTAVE) / 2, 4);
}

/* As cairo wants it: multiplied by the opacity. */
static uint32_t with_opacity(uint32_t colour, float opacity)
{
    uint32_t alpha = (uint32_t)(opacity * 255 + 0.5F), pixel = alpha << 24;
    for (int shift = 0; shift < 24; shift += 8)
        pixel |= ((colour >> shift & 255) * alpha + 127) / 255 << shift;
    return pixel;
}

static void shade_cloud(const struct cloud *cloud, const struct mcv_layer *layer, bool dark, struct mcv_pixels image)
{
    float full = (float)full_cover(cloud), lone = layer->tones ? 0.55F : 0.35F;
    /* A stipple is opaque, unless it is so dense that all would be black. */
    bool opaque = layer->solid && full <= 8;
    lone = layer->solid ? 1 / full : lone * fminf(fmaxf(2 - log10f(full), 0.6F), 1);
    uint32_t deepest = mcv_colour_mix(layer->colour, dark ? MCV_WHITE : 0, layer->solid ? 0 : 0.6), colours[SHADES];
    for (int i = 0; i < SHADES; i++)
        colours[i] = mcv_colour_mix(layer->colour, deepest, fmax(2.0 * i / (SHADES - 1) - 1, 0));
    const float *sums = cloud->sums;
    for (int y = 0; image.data && y < cloud->height; y++)
        for (int x = 0; x < cloud->width; x++, sums += cloud->channels) {
            float cover = sums[0];
            if (cover <= 0)
                continue;
            float depth = cover <= 1 ? 0 : cover >= full ? 1 : (cover - 1) / (full - 1);
            depth = layer->solid ? depth : powf(depth, 0.7F);
            float strength = layer->solid ? depth : MCV_MIN(1.6F * depth, 1);
            float opacity = opaque ? MCV_MIN(cover, 1) : cover <= 1 ? cover * lone : lone + (1 - lone) * strength;
            uint32_t colour = layer->tones ? 0 : colours[(int)(depth * (SHADES - 1))];
            for (int c = 1; c < cloud->channels; c++)
                colour = colour << 8 | MCV_MIN((uint32_t)(sums[c] / cover + 0.5F), 255);
            image.data[y * image.stride + x] = with_opacity(colour, opacity);
        }
}

static int paint_cloud(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas,
                       struct mcv_error *err)
{
    struct mcv_box box = view->box;
    double scale = fmin(canvas->scale * (canvas->vector ? 2 : 1), MOST_CLOUD_SIDE / fmax(box.width, box.height));
    struct cloud cloud = {(int)fmax(round(box.width * scale), 1), (int)fmax(round(box.height * scale), 1),
                          layer->tones ? 4 : 1};
    size_t size = (size_t)cloud.width * cloud.height * cloud.channels;
    double *counts = mcv_alloc(size, sizeof *counts, err); /* a float stops counting at 16 million */
    cloud.sums = counts ? mcv_alloc(size, sizeof *cloud.sums, err) : NULL;
    int result = -1;
    if (cloud.sums) {
        count_points(&cloud, layer, view, counts);
        stamp_discs(&cloud, counts, fmax(radius_of(layer, view) * scale, 0.6));
        struct mcv_pixels image = mcv_pixels_new(CAIRO_FORMAT_ARGB32, cloud.width, cloud.height);
        shade_cloud(&cloud, layer, view->chart->dark, image);
        result = mcv_canvas_stretch(canvas, image.surface, box, CAIRO_FILTER_BILINEAR, err);
    }
    free(counts);
    free(cloud.sums);
    return result;
}

int mcv_points_paint(const struct mcv_layer *layer, const struct mcv_view *view, const struct mcv_canvas *canvas,
                     struct mcv_error *err)
{
    if (layer->count > MOST_MARKERS && !layer->radii)
        return paint_cloud(layer, view, canvas, err);
    paint_markers(layer, view, canvas);
    return 0;
}
