#include "vision/track_look.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "vision/track_colour.h"
#include "vision/track_template.h"

/* The weight of the colours beside the template's, and the part of them that a frame renews. */
static const float colour_weight = 0.4F, colour_rate = 0.03F;

/* Grids in cells, which stretch with the box so that it always covers the same ones. */
struct mcv_look {
    struct mcv_grid object, lesson, search;
    struct mcv_template *template;
    struct mcv_colour_model colours;
    struct mcv_patch patch;
    float mean[MCV_CELL_CHANNELS]; /* of the cells around the object */
    float *scores, *sums;
    bool taught;
};

static int nearest_odd(double value, int least, int most)
{
    return 2 * (int)(MCV_MAX(least, MCV_MIN(value, most)) / 2) + 1;
}

static struct mcv_grid widened(struct mcv_grid grid, int margin)
{
    return (struct mcv_grid){grid.columns + 2 * margin, grid.rows + 2 * margin};
}

struct mcv_look *mcv_look_new(double width, double height, struct mcv_error *err)
{
    struct mcv_look *look = mcv_alloc(1, sizeof *look, err);
    if (!look)
        return NULL;
    /* From 8 to 11 cells to a side: small objects gain nothing from cells of under 3 pixels. */
    double side = fmax(8, fmin(11, sqrt(width * height) / 3)), stretch = sqrt(width / height);
    look->object = (struct mcv_grid){nearest_odd(side * stretch, 3, 31), nearest_odd(side / stretch, 3, 31)};
    look->lesson = widened(look->object, (int)(side * 1.4));
    look->search = widened(look->object, (int)(side * 1.6));
    size_t corners = (size_t)(look->search.columns + 1) * (look->search.rows + 1);
    if (!mcv_patch_init(&look->patch, look->search, err) &&
        (look->template = mcv_template_new(look->object, look->lesson, err)) &&
        (look->scores = mcv_alloc(corners, sizeof(float), err)) &&
        (look->sums = mcv_alloc(corners, sizeof(float), err)))
        return look;
    mcv_look_free(look);
    return NULL;
}

void mcv_look_free(struct mcv_look *look)
{
    if (!look)
        return;
    mcv_patch_release(&look->patch);
    mcv_template_free(look->template);
    free(look->scores);
    free(look->sums);
    free(look);
}

/* What `grid` covers when it is centred on the object's box. */
static struct mcv_box span(const struct mcv_look *look, struct mcv_box box, struct mcv_grid grid)
{
    return (struct mcv_box){box.x, box.y, box.width * grid.columns / look->object.columns,
                            box.height * grid.rows / look->object.rows};
}

static int cut(struct mcv_look *look, const struct mcv_image *frame, struct mcv_box box, struct mcv_grid grid,
               bool new_mean, struct mcv_error *err)
{
    if (mcv_patch_cut(&look->patch, frame, span(look, box, grid), grid, err))
        return -1;
    if (new_mean)
        mcv_patch_mean(&look->patch, look->mean);
    mcv_patch_centre(&look->patch, look->mean);
    return 0;
}

/* A box holds background too, which would hold the template back as the object moves. Cells count for less if they
 * have the colours of the surroundings (as in Lukezic and others' CSR-DCF, 2017), or lie at the border. */
static void find_focus(const struct mcv_look *look, float *focus)
{
    struct mcv_grid object = look->object;
    int margin = (look->lesson.rows - object.rows) / 2;
    for (int y = 0; y < object.rows; y++) {
        for (int x = 0; x < object.columns; x++) {
            double central = sin(M_PI * (y + 0.5) / object.rows) * sin(M_PI * (x + 0.5) / object.columns);
            double belonging = mcv_colour_belonging(&look->colours, &look->patch, margin + x, margin + y);
            *focus++ = (float)(pow(central, 0.15) * fmin(1, 0.3 + 1.2 * belonging));
        }
    }
}

int mcv_look_learn(struct mcv_look *look, const struct mcv_image *frame, struct mcv_box box, double rate,
                   struct mcv_rng *rng, struct mcv_error *err)
{
    if (cut(look, frame, box, look->lesson, true, err))
        return -1;
    mcv_colour_learn(&look->colours, &look->patch, look->object, look->taught ? (float)(colour_rate * rate) : 1);
    find_focus(look, look->sums);
    mcv_template_learn(look->template, &look->patch, look->sums, (float)rate, rng);
    look->taught = true;
    return 0;
}

/* The places where the template lies within `grid`. */
static struct mcv_grid places(const struct mcv_look *look, struct mcv_grid grid)
{
    return (struct mcv_grid){grid.columns - look->object.columns + 1, grid.rows - look->object.rows + 1};
}

struct mcv_box mcv_look_reach(const struct mcv_look *look, struct mcv_box box)
{
    return span(look, box, widened(places(look, look->search), -1));
}

/* Fits a bell, or failing that a parabola, to three scores. Returns its top's distance from the middle one. */
static double summit(double before, double middle, double after, double *rise)
{
    bool bell = before > 0 && middle > 0 && after > 0;
    double left = bell ? log(before / middle) : before - middle, right = bell ? log(after / middle) : after - middle;
    double slope = (right - left) / 2, bend = -(left + right);
    double offset = bend > fabs(slope) ? slope / bend : (slope > 0) - (slope < 0);
    double gain = offset * (slope - bend * offset / 2);
    *rise += bell ? middle * expm1(gain) : gain;
    return offset;
}

static struct mcv_sighting sighting_at(const struct mcv_look *look, struct mcv_grid map, int x, int y)
{
    const struct mcv_patch *patch = &look->patch;
    const float *at = look->scores + y * map.columns + x;
    double score = *at;
    double across = x - (map.columns - 1) / 2.0 + summit(at[-1], *at, at[1], &score);
    double down = y - (map.rows - 1) / 2.0 + summit(at[-map.columns], *at, at[map.columns], &score);
    return (struct mcv_sighting){patch->box.x + across * patch->box.width / patch->grid.columns,
                                 patch->box.y + down * patch->box.height / patch->grid.rows, score};
}

static bool is_peak(const float *at, int stride)
{
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            if (at[y * stride + x] > *at)
                return false;
    return true;
}

/* Windows overlap, so the same peak may be found twice. */
static void keep(struct mcv_sightings *list, struct mcv_sighting found, struct mcv_box cell)
{
    int place = 0;
    while (place < list->count &&
           hypot((list->items[place].x - found.x) / cell.width, (list->items[place].y - found.y) / cell.height) > 1.2)
        place++;
    if (place == MCV_MAX_SIGHTINGS)
        place--;
    if (place == list->count)
        list->count++;
    else if (list->items[place].score >= found.score)
        return;
    for (; place > 0 && list->items[place - 1].score < found.score; place--)
        list->items[place] = list->items[place - 1];
    list->items[place] = found;
}

int mcv_look_search(struct mcv_look *look, const struct mcv_image *frame, struct mcv_box box,
                    struct mcv_sightings *sightings, struct mcv_error *err)
{
    if (cut(look, frame, box, look->search, true, err))
        return -1;
    mcv_template_score(look->template, &look->patch, look->scores);
    mcv_colour_score(&look->colours, &look->patch, look->object, colour_weight, look->sums, look->scores);
    struct mcv_grid map = places(look, look->search);
    for (int y = 1; y < map.rows - 1; y++) {
        for (int x = 1; x < map.columns - 1; x++) {
            const float *at = look->scores + y * map.columns + x;
            if (*at > 0.01F && is_peak(at, map.columns))
                keep(sightings, sighting_at(look, map, x, y), span(look, box, (struct mcv_grid){1, 1}));
        }
    }
    return 0;
}

int mcv_look_probe(struct mcv_look *look, const struct mcv_image *frame, struct mcv_box box, double *score,
                   struct mcv_error *err)
{
    if (cut(look, frame, box, widened(look->object, 1), false, err))
        return -1;
    mcv_template_score(look->template, &look->patch, look->scores);
    *score = sighting_at(look, (struct mcv_grid){3, 3}, 1, 1).score;
    return 0;
}
