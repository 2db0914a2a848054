/* Scores lie on a grid of cells, each `stride` pixels of the picture wide. A pixel of the image takes a bilinear blend
 * of four cells, and belongs to the tile that holds the first of them. */
#include "vision/tiles.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"

enum {
    LEAST_TILE = 512,
    FEWEST_MARGINS = 2,
    MOST_MARGINS = 6,
    TILE_MEMORY = 300 << 20 /* for all the threads of one image */
};

/* The width or the height. */
struct axis {
    int image, picture, cells;
    int tile, tiles; /* in pixels of the picture, without margins */
    double step;     /* cells for each pixel of the image */
};

/* One tile along one axis. */
struct span {
    int start, length; /* in the picture, with margins */
    int first_cell, cells;
    int first_pixel, pixels; /* in the image */
};

struct prediction {
    const struct mcv_scorer *scorer;
    const struct mcv_image *image;
    struct mcv_workspace *workspace;
    mcv_score_sink *sink;
    void *context;
    struct axis across, down;
    int margin;
    int threads, threads_each; /* tiles at once, and threads on each */
};

struct tile {
    struct span across, down;
    struct mcv_picture picture;
    float *scores;
    void *scratch;
    size_t pitch;
    float *lines[3]; /* two rows of cells, stretched to the image's width, and their blend */
    int line_cells[2];
    int *left_cells;
    float *right_shares;
};

struct mcv_workspace *mcv_workspaces_new(int threads, struct mcv_error *err)
{
    struct mcv_workspace *workspaces = mcv_alloc(threads, sizeof *workspaces, err);
    for (int i = 0; workspaces && i < threads; i++)
        workspaces[i].threads = threads;
    return workspaces;
}

void mcv_workspaces_free(struct mcv_workspace *workspaces)
{
    for (int w = 0; workspaces && w < workspaces->threads; w++) {
        for (int i = 0; workspaces[w].arenas && i < workspaces->threads; i++)
            free(workspaces[w].arenas[i].memory);
        free(workspaces[w].arenas);
    }
    free(workspaces);
}

static int divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

/* The first of the two cells that a pixel blends, and the share of the second. */
static int locate(const struct axis *axis, int pixel, float *share)
{
    double place = (pixel + 0.5) * axis->step - 0.5;
    place = MCV_MIN(MCV_MAX(place, 0), axis->cells - 1);
    *share = (float)(place - (int)place);
    return (int)place;
}

static int first_pixel_from(const struct axis *axis, int cell)
{
    int low = 0, high = axis->image;
    while (low < high) {
        float share;
        int middle = (low + high) / 2;
        if (locate(axis, middle, &share) < cell)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct span make_span(const struct prediction *run, const struct axis *axis, int number)
{
    int stride = run->scorer->reach.stride, from = number * axis->tile, to = from + axis->tile;
    struct span span = {MCV_MAX(from - run->margin, 0)};
    span.length = MCV_MIN(to + run->margin, axis->picture) - span.start;
    span.first_cell = span.start / stride;
    span.cells = divide_up(span.length, stride);
    span.first_pixel = first_pixel_from(axis, from / stride);
    span.pixels = first_pixel_from(axis, to / stride) - span.first_pixel;
    return span;
}

static struct axis make_axis(const struct prediction *run, int image, int picture, int tile)
{
    const struct mcv_reach *reach = &run->scorer->reach;
    struct axis axis = {image, picture, divide_up(picture, reach->stride)};
    int tiles = picture <= tile + 2 * run->margin ? 1 : divide_up(picture, tile);
    axis.tile = (int)mcv_round_up(divide_up(picture, tiles), reach->alignment);
    axis.tiles = divide_up(picture, axis.tile);
    axis.step = (double)picture / image / reach->stride;
    return axis;
}

static void *carve(char *memory, size_t *used, size_t size)
{
    size_t at = *used;
    *used += mcv_round_up(size, MCV_ALIGNMENT) + MCV_ALIGNMENT;
    return memory ? memory + at : NULL;
}

/* Returns the bytes needed. With `memory`, points the tile's arrays into it. */
static size_t lay_out(const struct prediction *run, struct tile *tile, char *memory)
{
    const struct mcv_scorer *scorer = run->scorer;
    size_t used = 0, outputs = scorer->outputs, width = tile->across.length, height = tile->down.length;
    tile->pitch = mcv_round_up(tile->across.pixels, MCV_ALIGNMENT / sizeof(float));
    tile->picture.rgb = carve(memory, &used, 3 * width * height * sizeof(uint16_t));
    tile->scores = carve(memory, &used, outputs * tile->across.cells * tile->down.cells * sizeof(float));
    tile->scratch =
        carve(memory, &used, scorer->scratch_size(scorer->predictor, (int)width, (int)height, run->threads_each));
    for (size_t i = 0; i < MCV_COUNT(tile->lines); i++)
        tile->lines[i] = carve(memory, &used, outputs * tile->pitch * sizeof(float));
    tile->left_cells = carve(memory, &used, tile->pitch * sizeof(int));
    tile->right_shares = carve(memory, &used, tile->pitch * sizeof(float));
    return used;
}

static int find_room(const struct prediction *run, struct tile *tile, struct mcv_arena *arena, struct mcv_error *err)
{
    size_t size = lay_out(run, tile, NULL);
    if (!arena->memory || size > arena->size) {
        free(arena->memory);
        arena->size = size + size / 16; /* so that an image turned on its side fits too */
        if (!(arena->memory = mcv_alloc_raw(arena->size, 1, err)))
            return -1;
    }
    lay_out(run, tile, arena->memory);
    return 0;
}

/* A row of cells, stretched to the image's width. Neighbouring rows keep out of each other's place. */
static const float *stretched_line(const struct prediction *run, struct tile *tile, int cell)
{
    float *line = tile->lines[cell % 2];
    if (tile->line_cells[cell % 2] == cell)
        return line;
    tile->line_cells[cell % 2] = cell;
    size_t cells = tile->across.cells;
    for (int k = 0; k < run->scorer->outputs; k++) {
        const float *from = tile->scores + ((size_t)k * tile->down.cells + cell - tile->down.first_cell) * cells;
        float *to = line + k * tile->pitch;
        if (run->scorer->absent && run->scorer->absent[k])
            for (size_t i = 0; i < tile->pitch; i++)
                to[i] = MCV_IMPOSSIBLE;
        else
            MCV_KERNELS(mcv_rows_kernels)
                ->stretch(to, from, tile->left_cells, tile->right_shares, tile->pitch, run->across.step <= 1);
    }
    return line;
}

static void emit_rows(const struct prediction *run, struct tile *tile)
{
    const struct mcv_rows_kernels *kernels = MCV_KERNELS(mcv_rows_kernels);
    for (int i = 0; i < (int)tile->pitch; i++) {
        int pixel = tile->across.first_pixel + MCV_MIN(i, tile->across.pixels - 1);
        tile->left_cells[i] = locate(&run->across, pixel, &tile->right_shares[i]) - tile->across.first_cell;
    }
    struct mcv_score_row row = {tile->across.first_pixel, tile->down.first_pixel, tile->across.pixels,
                                run->scorer->outputs, .pitch = tile->pitch};
    for (; row.y < tile->down.first_pixel + tile->down.pixels; row.y++) {
        float share;
        int cell = locate(&run->down, row.y, &share);
        row.values = stretched_line(run, tile, cell);
        if (share > 0) {
            kernels->blend(tile->lines[2], row.values, stretched_line(run, tile, cell + 1), share,
                           row.outputs * row.pitch);
            row.values = tile->lines[2];
        }
        run->sink(run->context, &row);
    }
}

static struct tile make_tile(const struct prediction *run, int column, int row)
{
    return (struct tile){make_span(run, &run->across, column), make_span(run, &run->down, row), .line_cells = {-1, -1}};
}

static int predict_tile(void *context, size_t block, int worker, struct mcv_error *err)
{
    const struct prediction *run = context;
    const struct mcv_scorer *scorer = run->scorer;
    struct tile tile = make_tile(run, (int)(block % run->across.tiles), (int)(block / run->across.tiles));
    struct mcv_rectangle part = {tile.across.start, tile.down.start, tile.across.length, tile.down.length};
    if (!tile.across.pixels || !tile.down.pixels)
        return 0;
    if (find_room(run, &tile, &run->workspace->arenas[worker], err) ||
        mcv_picture_take(&tile.picture, &scorer->view, run->image, part, err))
        return -1;
    scorer->predict(scorer->predictor, &tile.picture, tile.scores, tile.scratch, run->threads_each);
    emit_rows(run, &tile);
    return 0;
}

/* Returns the cost of tiles of this side: the time that they take, times the root of the work for all threads. */
static double plan(struct prediction *run, int side)
{
    struct mcv_rectangle frame = mcv_view_frame(&run->scorer->view, run->image->width, run->image->height);
    run->across = make_axis(run, run->image->width, frame.width, side);
    run->down = make_axis(run, run->image->height, frame.height, side);
    struct tile largest = make_tile(run, run->across.tiles > 2, run->down.tiles > 2);
    size_t affordable = TILE_MEMORY / lay_out(run, &largest, NULL);
    size_t threads = omp_in_parallel() ? 1 : run->workspace->threads / run->threads_each;
    run->threads = (int)MCV_MAX(MCV_MIN(threads, affordable), 1);
    double tiles = (double)run->across.tiles * run->down.tiles;
    double pixels = (frame.width + 2.0 * run->margin * (run->across.tiles - 1)) *
                    (frame.height + 2.0 * run->margin * (run->down.tiles - 1));
    return affordable ? ceil(tiles / run->threads) * pixels / tiles * sqrt(pixels) : INFINITY;
}

/* Large tiles waste less on margins, and small ones let more threads share the memory. */
static int best_side(struct prediction *run)
{
    int best = LEAST_TILE;
    double least = INFINITY;
    for (int margins = FEWEST_MARGINS; margins <= MOST_MARGINS; margins++) {
        int side = MCV_MAX(margins * run->margin, LEAST_TILE);
        double cost = plan(run, side);
        if (run->across.tiles == 1 && run->down.tiles == 1 && cost < least)
            return side;
        if (cost < least) {
            least = cost;
            best = side;
        }
    }
    return best;
}

int mcv_predict_tiles(const struct mcv_scorer *scorer, const struct mcv_image *image, struct mcv_workspace *workspace,
                      mcv_score_sink *sink, void *context, struct mcv_error *err)
{
    if (!workspace->arenas && !(workspace->arenas = mcv_alloc(workspace->threads, sizeof *workspace->arenas, err)))
        return -1;
    struct prediction run = {scorer, image, workspace, sink, context};
    run.threads_each = scorer->reach.shares_threads && !omp_in_parallel() ? workspace->threads : 1;
    bool blends = scorer->reach.stride > 1 || scorer->view.size || scorer->view.shrink > 1;
    run.margin = (int)mcv_round_up(scorer->reach.margin + (blends ? scorer->reach.stride : 0), scorer->reach.alignment);
    plan(&run, workspace->tile ? workspace->tile : best_side(&run));
    return mcv_parallel_for(run.threads, (size_t)run.across.tiles * run.down.tiles, predict_tile, &run, err);
}
