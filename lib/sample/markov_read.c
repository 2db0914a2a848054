#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "sample/markov.h"
#include "table/totals.h"

/* Rows may be this far from 1, as 0.333 0.333 0.333 is. */
#define SUM_TOLERANCE 0.0015

/* The table as it stands. Whether its first row and column are names shows only at the end, from its shape. */
struct grid {
    struct mcv_reader *reader;
    const char *file, *const *header;
    size_t width, height, stride;
    double *cells;
    const char **top, **left; /* the first row and column as text */
    uint64_t *lines;
    size_t first_row, first_column;
    bool has_header, has_sums;
};

static int keep_text(struct grid *grid, size_t column, const char **kept, struct mcv_pool *pool, struct mcv_error *err)
{
    const char *text = mcv_reader_text(grid->reader, column);
    *kept = mcv_pool_adopt(pool, mcv_strdup(text ? text : "", err), err);
    return *kept ? 0 : -1;
}

static int read_row(struct grid *grid, struct mcv_pool *pool, struct mcv_error *err)
{
    size_t row = grid->height++;
    double *cells = grid->cells + row * grid->stride;
    grid->lines[row] = mcv_reader_place(grid->reader).line;
    mcv_reader_value(grid->reader, 0, cells);
    const double *numbers = mcv_reader_numbers(grid->reader);
    if (numbers)
        memcpy(cells, numbers, grid->width * sizeof *cells);
    for (size_t column = 1; column < grid->width && !numbers; column++)
        if (mcv_reader_number(grid->reader, column, cells + column, err))
            return -1;
    for (size_t column = 0; column < grid->width && !row; column++)
        if (keep_text(grid, column, &grid->top[column], pool, err))
            return -1;
    return keep_text(grid, 0, &grid->left[row], pool, err);
}

static int read_grid(struct grid *grid, struct mcv_markov *chain, struct mcv_error *err)
{
    grid->header = mcv_reader_names(grid->reader, &grid->width);
    grid->has_header = *grid->header[grid->width - 1] != '$';
    const char *last = grid->header[grid->width - 1];
    grid->has_sums = grid->width > 2 && mcv_total_word(last, strchr(last, '\0')) == MCV_WORD_SUM;
    if (grid->width > MCV_MAX_STATES + 1)
        return mcv_fail(err, MCV_BAD_INPUT, "%s: more than the limit of %d states", grid->file, MCV_MAX_STATES);
    size_t stride = chain->stride = grid->stride = mcv_markov_stride(grid->width + 1);
    if (!(chain->matrix = grid->cells = mcv_pool_alloc(&chain->pool, stride * stride, sizeof(double), err)) ||
        !(grid->top = mcv_pool_alloc(&chain->pool, 2 * stride, sizeof *grid->top, err)) ||
        !(grid->lines = mcv_pool_alloc(&chain->pool, stride, sizeof *grid->lines, err)))
        return -1;
    grid->left = grid->top + stride;
    int got;
    while ((got = mcv_reader_next(grid->reader, err)) > 0) {
        if (grid->height > grid->width)
            return mcv_fail(err, MCV_BAD_INPUT, "%s: the matrix is not square: it has %zu columns, and more rows",
                            grid->file, grid->width);
        if (read_row(grid, &chain->pool, err))
            return -1;
    }
    return got;
}

/* Numbers used as names are whole and distinct, which tells them from a row or column too many. */
static bool could_be_names(const double *cells, size_t count, size_t stride)
{
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k <= i; k++)
            if (k < i ? cells[k * stride] == cells[i * stride] : cells[i * stride] > floor(cells[i * stride]))
                return false;
    return true;
}

/* A spreadsheet's column of row sums. A state so named would be a sink that every row gives all to. */
static void drop_sums(struct grid *grid)
{
    for (size_t row = 0; row < grid->height; row++)
        grid->has_sums &= fabs(grid->cells[row * grid->stride + grid->width - 1] - 1) <= SUM_TOLERANCE;
    grid->width -= grid->has_sums;
    for (size_t row = 0; row < grid->height && grid->has_sums; row++)
        grid->cells[row * grid->stride + grid->width] = 0;
}

static int find_margins(struct grid *grid, struct mcv_error *err)
{
    drop_sums(grid);
    grid->first_row = !grid->has_header && grid->height > 1 && (grid->height > grid->width || isnan(*grid->cells)) &&
                      grid->height >= grid->width && could_be_names(grid->cells, grid->width, 1);
    if (grid->first_row && grid->height == grid->width &&
        !could_be_names(grid->cells + grid->stride, grid->height - 1, grid->stride))
        grid->first_row = 0; /* the corner is a gap in the matrix */
    size_t size = grid->height - grid->first_row;
    grid->first_column =
        grid->width == size + 1 && could_be_names(grid->cells + grid->first_row * grid->stride, size, grid->stride);
    if (size && grid->width - grid->first_column == size)
        return 0;
    return mcv_fail(err, MCV_BAD_INPUT, "%s: the matrix is not square: it has %zu rows and %zu columns", grid->file,
                    grid->height, grid->width);
}

static int name_states(const struct grid *grid, struct mcv_markov *chain, struct mcv_error *err)
{
    const char *const *names = grid->has_header     ? grid->header + grid->first_column
                               : grid->first_row    ? grid->top + grid->first_column
                               : grid->first_column ? grid->left
                                                    : NULL;
    for (size_t i = 0; i < chain->size; i++) {
        char number[MCV_NUMBER_SIZE];
        snprintf(number, sizeof number, "%zu", i + 1);
        const char *name = names ? names[i] : number;
        if (mcv_names_add(&chain->states, name, &chain->pool, err) < 0)
            return -1;
        if (chain->states.count == i)
            return mcv_fail(err, MCV_BAD_INPUT, "%s: two states are named '%s'", grid->file, name);
    }
    return 0;
}

/* Moves the numbers to the top left corner. */
static void drop_margins(const struct grid *grid, size_t size)
{
    for (size_t row = 0; row < grid->height && (grid->first_row || grid->first_column); row++) {
        double *to = grid->cells + row * grid->stride;
        size_t kept = row < size ? size : 0;
        if (kept)
            memmove(to, to + grid->first_row * grid->stride + grid->first_column, kept * sizeof *to);
        memset(to + kept, 0, (grid->stride - kept) * sizeof *to);
    }
}

static bool columns_sum_to_one(const struct mcv_markov *chain)
{
    for (size_t column = 0; column < chain->size; column++) {
        double sum = 0;
        for (size_t row = 0; row < chain->size; row++)
            sum += chain->matrix[row * chain->stride + column];
        if (!(fabs(sum - 1) <= SUM_TOLERANCE))
            return false;
    }
    return true;
}

static int normalise_row(const struct grid *grid, struct mcv_markov *chain, size_t row, struct mcv_error *err)
{
    double *cells = chain->matrix + row * chain->stride, sum = 0;
    const char *gap = NULL;
    unsigned long long line = grid->lines[row + grid->first_row];
    if (!grid->first_column && isnan(*cells) && *grid->left[row + grid->first_row])
        return mcv_fail(err, MCV_BAD_INPUT,
                        "%s:%llu: '%.80s' is not a number; if it names the row, the matrix is not square", grid->file,
                        line, grid->left[row + grid->first_row]);
    for (size_t i = 0; i < chain->size; i++) {
        if (cells[i] < 0)
            return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: the probability of moving to %s is negative", grid->file,
                            line, chain->states.items[i]);
        if (isnan(cells[i])) /* an empty cell is 0 if the rest of the row leaves no other choice */
            gap = chain->states.items[i], cells[i] = 0;
        sum += cells[i];
    }
    if (gap && fabs(sum - 1) > SUM_TOLERANCE)
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: the probability of moving to %s is missing or not a number",
                        grid->file, line, gap);
    if (fabs(sum - 1) > SUM_TOLERANCE)
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%llu: the row sums to %.10g, not 1%s", grid->file, line, sum,
                        columns_sum_to_one(chain) ? "; the columns do, so transpose the matrix" : "");
    for (size_t i = 0; i < chain->size && fabs(sum - 1) > 1e-15; i++)
        cells[i] /= sum;
    return 0;
}

/* Where both have names, rows are put in the order of the columns. Names that no column has are only labels. */
static int order_rows(const struct grid *grid, struct mcv_markov *chain, struct mcv_error *err)
{
    const char **labels = grid->left + grid->first_row;
    size_t matched = 0;
    for (size_t row = 0; row < chain->size && grid->first_column; row++)
        matched += mcv_names_find(&chain->states, labels[row]) >= 0;
    for (size_t row = 0; row < chain->size && matched;) {
        ssize_t home = mcv_names_find(&chain->states, labels[row]);
        if (home == (ssize_t)row) {
            row++;
            continue;
        }
        if (home < 0 || strcmp(labels[home], labels[row]) == 0)
            return mcv_fail(err, MCV_BAD_INPUT, "%s: the row named '%s' has no column of its own", grid->file,
                            labels[row]);
        double *a = chain->matrix + row * chain->stride, *b = chain->matrix + home * chain->stride;
        for (size_t i = 0; i < chain->size; i++) {
            double held = a[i];
            a[i] = b[i];
            b[i] = held;
        }
        labels[row] = labels[home];
        labels[home] = chain->states.items[home];
    }
    return 0;
}

static int read_chain(struct grid *grid, struct mcv_markov *chain, struct mcv_error *err)
{
    if (read_grid(grid, chain, err) || find_margins(grid, err))
        return -1;
    chain->size = grid->height - grid->first_row;
    if (name_states(grid, chain, err))
        return -1;
    drop_margins(grid, chain->size);
    for (size_t row = 0; row < chain->size; row++)
        if (normalise_row(grid, chain, row, err))
            return -1;
    return order_rows(grid, chain, err);
}

struct mcv_markov *mcv_markov_read(struct mcv_job *job, const char *path, const struct mcv_table_format *format,
                                   struct mcv_error *err)
{
    struct grid grid = {mcv_reader_open(job, &path, 1, format, err), mcv_input_name(path)};
    struct mcv_markov *chain = grid.reader ? mcv_alloc(1, sizeof *chain, err) : NULL;
    if (chain && read_chain(&grid, chain, err)) {
        mcv_markov_free(chain);
        chain = NULL;
    }
    mcv_reader_free(grid.reader);
    return chain;
}

void mcv_markov_free(struct mcv_markov *chain)
{
    if (!chain)
        return;
    mcv_names_release(&chain->states);
    mcv_pool_release(&chain->pool);
    free(chain);
}
