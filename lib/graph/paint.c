/* Laying out the page, and painting each panel's frame. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/canvas.h"
#include "graph/colour.h"
#include "graph/ticks.h"

static const double EDGE = 10, GAP = 9, TICK = 3.5, LABEL_ROOM = 17, TITLE_ROOM = 17;

struct cell {
    const struct mcv_panel *panel;
    struct mcv_view view;
    struct mcv_ticks x_ticks, y_ticks;
    bool x_labelled, y_labelled;
    double tick_width, tick_height; /* that the ticks' labels take to the left and below */
};

/* A row or column of the grid, with the room that labels need before and after its panels. */
struct lane {
    double before, after, start, length;
};

struct grid {
    const struct mcv_chart *chart;
    const struct mcv_canvas *canvas;
    struct mcv_box area;
    struct cell *cells;
    struct lane *rows, *columns;
    size_t row_count, column_count;
};

static size_t row_count_of(const struct mcv_chart *chart)
{
    return (chart->panel_count + chart->columns - 1) / chart->columns;
}

/* The height over the width that equal scales need. */
static double aspect_of(const struct mcv_axis *x, const struct mcv_axis *y)
{
    bool logarithmic = x->scale == MCV_SCALE_LOG && y->scale == MCV_SCALE_LOG;
    return logarithmic ? (log(y->high) - log(y->low)) / (log(x->high) - log(x->low))
                       : (y->high / 2 - y->low / 2) / (x->high / 2 - x->low / 2);
}

void mcv_chart_natural_size(const struct mcv_chart *chart, double *width, double *height)
{
    double across = chart->panel_width, down = chart->panel_height;
    if (chart->first->equal) {
        struct mcv_axis x = mcv_axis_framed(&chart->first->x), y = mcv_axis_framed(&chart->first->y);
        double aspect = fmin(fmax(aspect_of(&x, &y), 0.25), 2.5), side = 0.87 * (across - 65);
        across = 65 + side / sqrt(aspect), down = 50 + side * sqrt(aspect);
    }
    *width = across * ((double)chart->columns - (chart->last_column > 0 ? 1 - chart->last_column : 0)) +
             (chart->ramp.label ? 65 : 0);
    *height = down * ((double)row_count_of(chart) - (chart->last_row > 0 ? 1 - chart->last_row : 0)) +
              (chart->last_row > 0 ? 30 : 0) + (chart->title ? 24 : 0) + (chart->keys ? 20 : 0) +
              (chart->remark.length ? 14 : 0);
}

static struct mcv_writing tick_writing(const struct grid *grid)
{
    return (struct mcv_writing){MCV_TICK_TEXT,
                                .room = fmin(190, 0.36 * grid->canvas->width / sqrt((double)grid->column_count))};
}

static double widest_label(const struct grid *grid, const struct mcv_ticks *ticks)
{
    double widest = 0;
    for (size_t i = 0; i < ticks->count; i++)
        widest = fmax(widest, mcv_canvas_measure(grid->canvas, mcv_tick_label(&ticks->items[i]), tick_writing(grid)));
    return widest;
}

/* How far the label of the last tick reaches past the panel. */
static double overhang(const struct grid *grid, const struct cell *cell)
{
    const struct mcv_ticks *ticks = &cell->x_ticks;
    if (!cell->x_labelled || !ticks->count || ticks->slanted)
        return 0;
    const struct mcv_tick *last = &ticks->items[ticks->count - 1];
    return mcv_canvas_measure(grid->canvas, mcv_tick_label(last), tick_writing(grid)) / 2 -
           (1 - mcv_axis_share(&cell->view.x, last->value)) * cell->view.box.width;
}

static void measure_cell(const struct grid *grid, struct cell *cell, struct lane *row, struct lane *column)
{
    const struct mcv_view *view = &cell->view;
    mcv_ticks_make(&cell->x_ticks, &view->x, view->box.width / MCV_TICK_TEXT, true);
    mcv_ticks_make(&cell->y_ticks, &view->y, view->box.height / MCV_TICK_TEXT, false);
    cell->tick_width = cell->y_labelled && !view->y.hidden ? TICK + 3 + widest_label(grid, &cell->y_ticks) : 0;
    double slant = cell->x_ticks.slanted ? widest_label(grid, &cell->x_ticks) * M_SQRT1_2 : 0;
    cell->tick_height = cell->x_labelled && !view->x.hidden ? TICK + 3 + MCV_TICK_TEXT + slant : 0;
    column->before = fmax(column->before, cell->tick_width + (cell->y_labelled && view->y.label ? LABEL_ROOM : 0));
    column->before = fmax(column->before, slant - view->box.width / (double)MCV_MAX(view->x.category_count, 1) / 2);
    column->after = fmax(column->after, overhang(grid, cell));
    row->before = fmax(row->before, cell->panel->title ? TITLE_ROOM : 0);
    row->after = fmax(row->after, cell->tick_height + (cell->x_labelled && view->x.label ? LABEL_ROOM : 0));
}

static void divide(const struct grid *grid, struct lane *lanes, size_t count, double start, double length, double last)
{
    last = last > 0 ? last : 1;
    length -= GAP * ((double)count - 1);
    for (size_t i = 0; i < count; i++)
        length -= lanes[i].before + lanes[i].after;
    for (size_t i = 0; i < count; i++) {
        double share = (i + 1 == count ? last : 1) / ((double)count - 1 + last);
        lanes[i].start = mcv_canvas_snap(grid->canvas, start + lanes[i].before);
        lanes[i].length = mcv_canvas_snap(grid->canvas, fmax(length * share, 4));
        start += lanes[i].before + lanes[i].length + lanes[i].after + GAP;
    }
}

static void place_cells(const struct grid *grid)
{
    divide(grid, grid->columns, grid->column_count, grid->area.left, grid->area.width, grid->chart->last_column);
    divide(grid, grid->rows, grid->row_count, grid->area.top, grid->area.height, grid->chart->last_row);
    for (size_t i = 0; i < grid->chart->panel_count; i++) {
        struct cell *cell = &grid->cells[i];
        const struct lane *row = &grid->rows[i / grid->column_count], *column = &grid->columns[i % grid->column_count];
        double width = column->length, height = row->length, aspect = aspect_of(&cell->view.x, &cell->view.y);
        if (cell->panel->equal) {
            width = mcv_canvas_snap(grid->canvas, fmax(fmin(width, height / aspect), 4));
            height = mcv_canvas_snap(grid->canvas, fmax(fmin(height, column->length * aspect), 4));
        }
        cell->view.box =
            (struct mcv_box){mcv_canvas_snap(grid->canvas, column->start + (column->length - width) / 2),
                             mcv_canvas_snap(grid->canvas, row->start + (row->length - height) / 2), width, height};
    }
}

/* Ticks depend on a panel's size, and that on their labels: two rounds settle both. */
static void lay_out(const struct grid *grid)
{
    const struct mcv_chart *chart = grid->chart;
    size_t i = 0;
    for (const struct mcv_panel *panel = chart->first; panel; panel = panel->next, i++) {
        struct cell *cell = &grid->cells[i];
        cell->panel = panel;
        cell->view = (struct mcv_view){chart, .x = mcv_axis_framed(&panel->x), .y = mcv_axis_framed(&panel->y)};
        cell->x_labelled = !chart->shared_x || i + grid->column_count >= chart->panel_count;
        cell->y_labelled = !chart->shared_y || i % grid->column_count == 0;
    }
    for (int round = 0; round < 2; round++) {
        place_cells(grid);
        memset(grid->rows, 0, (grid->row_count + grid->column_count) * sizeof *grid->rows);
        for (i = 0; i < chart->panel_count; i++)
            if (!grid->cells[i].panel->absent)
                measure_cell(grid, &grid->cells[i], &grid->rows[i / grid->column_count],
                             &grid->columns[i % grid->column_count]);
    }
    place_cells(grid);
}

/* Strokes a line at each tick, from `from` to `to` on the other axis; one that has no label gets `minor` of that. */
static void rule(const struct mcv_canvas *canvas, const struct cell *cell, bool horizontal, double from, double to,
                 double minor)
{
    const struct mcv_ticks *ticks = horizontal ? &cell->x_ticks : &cell->y_ticks;
    double half = cairo_get_line_width(canvas->cairo) / 2;
    for (const struct mcv_tick *tick = ticks->items; tick < ticks->items + ticks->count; tick++) {
        double at = horizontal ? mcv_view_x(&cell->view, tick->value) : mcv_view_y(&cell->view, tick->value);
        double end = from + (to - from) * (*mcv_tick_label(tick) ? 1 : minor);
        at = mcv_canvas_snap(canvas, at - half) + half;
        cairo_move_to(canvas->cairo, horizontal ? at : from, horizontal ? from : at);
        cairo_line_to(canvas->cairo, horizontal ? at : end, horizontal ? end : at);
    }
    cairo_stroke(canvas->cairo);
}

static void paint_labels(const struct grid *grid, const struct cell *cell, const struct lane *column)
{
    const struct mcv_canvas *canvas = grid->canvas;
    const struct mcv_view *view = &cell->view;
    struct mcv_box box = view->box;
    struct mcv_writing writing = tick_writing(grid);
    mcv_canvas_colour(canvas, mcv_ink_colour(grid->chart->dark), 1);
    writing.along = 1, writing.down = 0.5;
    for (size_t i = 0; cell->y_labelled && i < cell->y_ticks.count; i++)
        mcv_canvas_write(canvas, mcv_tick_label(&cell->y_ticks.items[i]), box.left - TICK - 3,
                         mcv_view_y(view, cell->y_ticks.items[i].value), writing);
    if (cell->x_ticks.slanted)
        writing.angle = -M_PI_4;
    else
        writing.along = 0.5, writing.down = 0;
    for (size_t i = 0; cell->x_labelled && i < cell->x_ticks.count; i++)
        mcv_canvas_write(canvas, mcv_tick_label(&cell->x_ticks.items[i]),
                         mcv_view_x(view, cell->x_ticks.items[i].value), box.top + box.height + TICK + 4, writing);
    double middle = box.left + box.width / 2;
    if (cell->x_labelled && view->x.label)
        mcv_canvas_write(canvas, view->x.label, middle, box.top + box.height + cell->tick_height + 6,
                         (struct mcv_writing){MCV_LABEL_TEXT, 0.5, 0, column->length + GAP});
    if (cell->y_labelled && view->y.label)
        mcv_canvas_write(canvas, view->y.label, box.left - column->before, box.top + box.height / 2,
                         (struct mcv_writing){MCV_LABEL_TEXT, 0.5, 0, fmax(box.height + GAP, 50), -M_PI_2});
    if (cell->panel->title)
        mcv_canvas_write(canvas, cell->panel->title, middle, box.top - 6,
                         (struct mcv_writing){MCV_LABEL_TEXT, 0.5, 1, column->length + GAP});
}

static int paint_cell(const struct grid *grid, const struct cell *cell, struct mcv_error *err)
{
    const struct mcv_canvas *canvas = grid->canvas;
    cairo_t *cairo = canvas->cairo;
    struct mcv_box box = cell->view.box;
    uint32_t paper = mcv_paper_colour(grid->chart->dark), ink = mcv_ink_colour(grid->chart->dark);
    double hair = fmax(mcv_canvas_snap(canvas, 0.5), 1 / canvas->scale), bottom = box.top + box.height;
    cairo_set_line_width(cairo, hair);
    mcv_canvas_colour(canvas, mcv_colour_mix(paper, ink, 0.1), 1);
    if (!cell->panel->plain && cell->view.x.scale != MCV_SCALE_CATEGORIES)
        rule(canvas, cell, true, box.top, bottom, 0);
    if (!cell->panel->plain && cell->view.y.scale != MCV_SCALE_CATEGORIES)
        rule(canvas, cell, false, box.left, box.left + box.width, 0);
    cairo_save(cairo);
    cairo_rectangle(cairo, box.left, box.top, box.width, box.height);
    cairo_clip(cairo);
    int result = 0;
    for (const struct mcv_layer *layer = cell->panel->first; layer && !result; layer = layer->next)
        result = mcv_layer_paint(layer, &cell->view, canvas, err);
    cairo_restore(cairo);
    mcv_canvas_colour(canvas, mcv_colour_mix(paper, ink, 0.75), 1);
    cairo_rectangle(cairo, box.left - hair / 2, box.top - hair / 2, box.width + hair, box.height + hair);
    cairo_stroke(cairo);
    rule(canvas, cell, true, bottom, bottom + TICK, 0.55);
    rule(canvas, cell, false, box.left, box.left - TICK, 0.55);
    return result;
}

/* Paints what stands around the grid, and leaves it the rest of the page. */
static void paint_surround(struct grid *grid)
{
    const struct mcv_chart *chart = grid->chart;
    const struct mcv_canvas *canvas = grid->canvas;
    double top = EDGE, bottom = canvas->height - EDGE / 2, room = canvas->width - 2 * EDGE;
    mcv_canvas_colour(canvas, mcv_paper_colour(chart->dark), 1);
    cairo_paint(canvas->cairo);
    mcv_canvas_colour(canvas, mcv_ink_colour(chart->dark), 1);
    if (chart->title) {
        mcv_canvas_write(canvas, chart->title, canvas->width / 2, top,
                         (struct mcv_writing){MCV_TITLE_TEXT, 0.5, 0, room});
        top += MCV_TITLE_TEXT + 7;
    }
    if (chart->remark.length) {
        mcv_canvas_colour(canvas, mcv_ink_colour(chart->dark), 0.7);
        mcv_canvas_write(canvas, chart->remark.data, canvas->width - EDGE, bottom - 2,
                         (struct mcv_writing){MCV_REMARK_TEXT, 1, 1, room});
        bottom -= MCV_REMARK_TEXT + 4;
    }
    top += mcv_legend_paint(chart, canvas, top);
    grid->area = (struct mcv_box){EDGE, top, room - mcv_ramp_width(chart, canvas, bottom - top), bottom - top};
}

int mcv_chart_paint(const struct mcv_chart *chart, const struct mcv_canvas *canvas, struct mcv_error *err)
{
    struct grid grid = {chart, canvas, .row_count = row_count_of(chart), .column_count = chart->columns};
    grid.cells = mcv_alloc(chart->panel_count, sizeof *grid.cells, err);
    grid.rows = grid.cells ? mcv_alloc(grid.row_count + grid.column_count, sizeof *grid.rows, err) : NULL;
    int result = grid.rows ? 0 : -1;
    if (!result) {
        grid.columns = grid.rows + grid.row_count;
        paint_surround(&grid);
        lay_out(&grid);
        struct mcv_box first = grid.cells[0].view.box;
        mcv_ramp_paint(chart, canvas,
                       (struct mcv_box){grid.area.left + grid.area.width + GAP, first.top, 10,
                                        grid.row_count > 1 ? grid.area.height / 2 : first.height});
    }
    for (size_t i = 0; !result && i < chart->panel_count; i++)
        if (!grid.cells[i].panel->absent) {
            result = paint_cell(&grid, &grid.cells[i], err);
            paint_labels(&grid, &grid.cells[i], &grid.columns[i % grid.column_count]);
        }
    free(grid.cells);
    free(grid.rows);
    return result;
}
