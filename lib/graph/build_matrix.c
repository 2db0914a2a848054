/* Matrices: a table's cells as they stand, or values at places x and y. */
#include <math.h>
#include <string.h>

#include "graph/build.h"

enum { MOST_LABELLED_SIDE = 16, MOST_CELLS = 1 << 26 };

struct matrix {
    struct mcv_panel *panel;
    size_t rows, columns;
    double *values, *corners;
    uint8_t *tones;
};

static int start_matrix(struct mcv_build *b, struct matrix *m)
{
    if (m->rows * m->columns > MOST_CELLS)
        return mcv_fail(b->err, MCV_BAD_INPUT, "%s: a matrix of %zu by %zu has more than the limit of %d cells",
                        b->sheet->source, m->rows, m->columns, MOST_CELLS);
    if (!(m->panel = mcv_chart_add_panel(b->chart, b->err)) ||
        !(m->values = mcv_build_alloc(b, m->rows * m->columns, sizeof *m->values)) ||
        !(m->corners = mcv_build_alloc(b, 4, sizeof *m->corners)) ||
        !(m->tones = mcv_build_alloc(b, m->rows * m->columns, 1)))
        return -1;
    memcpy(m->corners, (double[]){-0.5, -0.5, (double)m->columns - 0.5, (double)m->rows - 0.5}, 4 * sizeof(double));
    m->panel->plain = true;
    mcv_build_tile(b, 1);
    return 0;
}

static int add_cells(struct mcv_build *b, const struct matrix *m)
{
    struct mcv_layer cells = {
        MCV_MARK_CELLS, NULL, m->rows * m->columns, m->corners, m->values, .tones = m->tones, .columns = m->columns};
    return mcv_build_add(b, m->panel, &cells);
}

static int add_texts(struct mcv_build *b, const struct matrix *m, struct mcv_rows rows)
{
    size_t count = m->rows * m->columns;
    const char **texts = mcv_build_alloc(b, count, sizeof *texts);
    double *x = texts ? mcv_build_alloc(b, 2 * count, sizeof *x) : NULL;
    if (!x)
        return -1;
    for (size_t i = 0; i < count; i++) {
        size_t row = i / m->columns, column = i % m->columns;
        const struct mcv_field *field = b->plan.ys[column];
        x[i] = (double)column, x[count + i] = (double)row;
        texts[i] =
            mcv_field_spell(field, field->values[mcv_row_at(rows, row)], m->rows == 1 ? 6 : 3, &b->chart->pool, b->err);
        if (!texts[i])
            return -1;
    }
    struct mcv_layer labels = {MCV_MARK_LABELS,      NULL, count, x, x + count, .tones = m->tones, .texts = texts,
                               .columns = m->columns};
    return mcv_build_add(b, m->panel, &labels);
}

/* Shades the numbers, and leaves text and a lone row plain. */
static void shade_table(struct mcv_build *b, const struct matrix *m)
{
    struct mcv_axis ramp = {b->plan.row_shares ? "share of the row" : "", .tight_low = true, .tight_high = true};
    if (b->plan.row_shares)
        ramp.high = 1;
    else
        mcv_axis_include(&ramp, m->values, m->rows * m->columns);
    mcv_ramp_fill(ramp.low < 0 ? MCV_RAMP_VIVID : MCV_RAMP_BLUES, b->chart->palette);
    bool shaded = m->rows > 1 && ramp.high > ramp.low;
    if (!shaded)
        mcv_ramp_fill(MCV_RAMP_BLUES, b->chart->palette);
    ramp = mcv_axis_framed(&ramp);
    for (size_t row = 0; shaded && row < m->rows; row++) {
        const double *values = m->values + row * m->columns;
        double total = 0;
        for (size_t column = 0; column < m->columns; column++)
            total += values[column];
        for (size_t column = 0; column < m->columns; column++)
            m->tones[row * m->columns + column] =
                mcv_ramp_tone(b->plan.row_shares ? values[column] / total : mcv_axis_share(&ramp, values[column]));
    }
    if (shaded)
        b->chart->ramp = ramp;
}

static int build_table(struct mcv_build *b, struct mcv_rows rows)
{
    const struct mcv_plan *plan = &b->plan;
    struct matrix m = {.rows = rows.count, .columns = plan->y_count};
    const char **names = mcv_build_alloc(b, m.rows + m.columns, sizeof *names);
    if (!names || start_matrix(b, &m))
        return -1;
    for (size_t row = 0; row < m.rows; row++)
        if (!(names[row] =
                  mcv_field_spell(plan->x, plan->x->values[mcv_row_at(rows, row)], 6, &b->chart->pool, b->err)))
            return -1;
    for (size_t column = 0; column < m.columns; column++) {
        const struct mcv_field *field = plan->ys[column];
        names[m.rows + column] = field->name + (*field->name == '$');
        for (size_t row = 0; row < m.rows; row++)
            m.values[row * m.columns + column] =
                field->type == MCV_FIELD_TEXT ? NAN : field->values[mcv_row_at(rows, row)];
    }
    m.panel->x = (struct mcv_axis){plan->across_label, MCV_SCALE_CATEGORIES, .categories = names + m.rows,
                                   .category_count = m.columns};
    m.panel->y = (struct mcv_axis){plan->x->derived || *plan->x->name == '$' ? NULL : plan->x->name,
                                   MCV_SCALE_CATEGORIES,
                                   .categories = names,
                                   .category_count = m.rows,
                                   .reversed = true,
                                   .hidden = plan->x->derived && m.rows == 1};
    shade_table(b, &m);
    bool labelled = m.rows <= 2 * (size_t)MOST_LABELLED_SIDE && m.columns <= MOST_LABELLED_SIDE;
    b->chart->panel_width = fmin(fmax(130 + 62 * (double)m.columns, 380), 760);
    b->chart->panel_height = fmin(70 + 40 * (double)m.rows, 660);
    return (m.rows && add_cells(b, &m)) || (labelled && add_texts(b, &m, rows)) ? -1 : 0;
}

/* Evenly spaced numbers make an ordinary axis, with the cells' outer edges at `ends` and two places on. */
static struct mcv_axis grid_axis(const struct mcv_field *field, double *ends, bool pixels)
{
    const struct mcv_groups *groups = field->groups;
    double step = (groups->values[groups->count - 1] - groups->values[0]) / ((double)groups->count - 1);
    bool even = field->type == MCV_FIELD_NUMBERS && isfinite(step);
    for (size_t i = 1; even && i < groups->count; i++)
        even = fabs(groups->values[i] - groups->values[i - 1] - step) < 0.01 * step;
    if (!even)
        return (struct mcv_axis){mcv_field_label(field), MCV_SCALE_CATEGORIES, .categories = groups->names,
                                 .category_count = groups->count};
    ends[0] = groups->values[0] - (pixels ? 0 : step / 2);
    ends[2] = ends[0] + step * (double)groups->count;
    return (struct mcv_axis){mcv_field_label(field), MCV_SCALE_LINEAR,   ends[0],           ends[2], .settled = true,
                             .tight_low = true,      .tight_high = true, .whole = step == 1};
}

static int build_grid(struct mcv_build *b, struct mcv_rows rows)
{
    const struct mcv_plan *plan = &b->plan;
    const struct mcv_groups *x = mcv_groups_of(b->sheet, plan->x, b->err);
    const struct mcv_groups *y = x ? mcv_groups_of(b->sheet, plan->ys[0], b->err) : NULL;
    if (!y)
        return -1;
    struct matrix m = {.rows = y->count, .columns = x->count};
    struct mcv_layer coloured = {MCV_MARK_BARS};
    if (start_matrix(b, &m) || mcv_build_tones(b, rows, &coloured))
        return -1;
    b->chart->palette[MCV_NO_TONE] = mcv_paper_colour(b->chart->dark);
    memset(m.tones, MCV_NO_TONE, m.rows * m.columns);
    for (size_t i = 0; i < m.rows * m.columns; i++)
        m.values[i] = NAN;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = mcv_row_at(rows, i), cell = y->codes[row] * m.columns + x->codes[row];
        if (!isnan(m.values[cell]))
            mcv_chart_remark(b->chart, "Where rows share a cell, the last is shown.");
        m.values[cell] = plan->colour->values[row];
        m.tones[cell] = coloured.tones[i];
    }
    m.panel->x = grid_axis(plan->x, m.corners, plan->pixels);
    m.panel->y = grid_axis(plan->ys[0], m.corners + 1, plan->pixels);
    m.panel->y.reversed = plan->pixels || plan->ys[0]->type == MCV_FIELD_TEXT;
    m.panel->equal = plan->pixels || b->request->equal;
    return add_cells(b, &m);
}

int mcv_build_matrix(struct mcv_build *b, struct mcv_rows rows)
{
    return b->plan.colour && b->plan.y_count == 1 ? build_grid(b, rows) : build_table(b, rows);
}
