#include "lang/data.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/charconv.h"
#include "image/image.h"
#include "lang/linear.h"

static struct mcv_node *read_cell(struct mcv_model *model, size_t column, const char *equals)
{
    struct mcv_graph *g = model->graph;
    size_t *size = &model->program.row_size, place = *size;
    if (!model->cell_places)
        model->cell_places = mcv_graph_alloc(g, model->column_count, sizeof *model->cell_places);
    if (mcv_graph_failed(g) || MCV_RESERVE(model->cells, model->cell_capacity, place + 1, &g->err))
        return &g->broken;
    if (!equals && model->cell_places[column])
        place = model->cell_places[column] - 1;
    else if (!equals)
        model->cell_places[column] = place + 1;
    model->cells[place] = (struct mcv_cell){column, equals};
    *size = MCV_MAX(*size, place + 1);
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_ROW, MCV_USES_ROW, 1, place,
                                               .range = {equals ? 0 : -INFINITY, equals ? 1 : INFINITY, true}});
}

int mcv_program_read_row(const struct mcv_program *program, double *row, size_t stride, struct mcv_error *err)
{
    const struct mcv_model *model = mcv_model_of(program);
    for (size_t i = model->filtering ? MCV_ROW_DT + 1 : 0; i < program->row_size; i++) {
        const struct mcv_cell *cell = &model->cells[i];
        if (cell->equals) {
            const char *text = mcv_reader_text(program->reader, cell->column);
            row[i * stride] = text ? (double)(strcmp(text, cell->equals) == 0) : NAN;
        } else if (mcv_reader_number(program->reader, cell->column, &row[i * stride], err)) {
            return -1;
        }
    }
    return 0;
}

static struct mcv_value column_value(struct mcv_model *model, size_t column)
{
    struct mcv_value value = {.is_data = true, .column = column};
    if (!model->table)
        return value;
    const struct mcv_column *source = &model->table->columns[column];
    if (!source->length)
        mcv_graph_fail(model->graph, MCV_BAD_INPUT, "the column %s has no rows", source->name);
    double *padded = mcv_graph_alloc(model->graph, source->length, sizeof *padded);
    if (padded)
        memcpy(padded, source->values, source->length * sizeof *padded);
    value.node = mcv_constants(model->graph, padded, source->length);
    return value;
}

/* In a row the columns NAME[1], NAME[2]... are a vector; in a table, a matrix. */
static struct mcv_value join_columns(struct mcv_model *model, const size_t *columns, size_t count)
{
    struct mcv_graph *g = model->graph;
    struct mcv_node **pieces = mcv_graph_alloc(g, count, sizeof *pieces);
    for (size_t k = 0; pieces && k < count; k++) {
        pieces[k] = mcv_data_numbers(model, column_value(model, columns[k]), false);
        if (pieces[k]->length != pieces[0]->length)
            mcv_graph_fail(g, MCV_BAD_INPUT, "the columns of this matrix differ in length");
    }
    return (struct mcv_value){pieces ? mcv_join(g, pieces, NULL, count, 0) : &g->broken,
                              .width = model->table ? count : 0, .is_data = !model->table, .column = columns[0]};
}

/* Sets columns[k] to 1 + the column called name[k + 1], and returns how many there are in a run from 1. */
static size_t find_elements(const struct mcv_model *model, const char *name, size_t *columns,
                            int (*compare)(const char *, const char *, size_t))
{
    size_t length = strlen(name), count = 0;
    for (size_t i = 0; i < model->column_count; i++) {
        const char *column = model->column_names[i];
        if (compare(column, name, length) != 0 || column[length] != '[')
            continue;
        char *end;
        size_t number = strtoul(column + length + 1, &end, 10);
        if (strcmp(end, "]") == 0 && number >= 1 && number <= model->column_count)
            columns[number - 1] = i + 1;
    }
    while (count < model->column_count && columns[count])
        count++;
    return count;
}

bool mcv_data_find(struct mcv_model *model, const char *name, struct mcv_value *value)
{
    ptrdiff_t column = model->table            ? mcv_table_find(model->table, name)
                       : model->program.reader ? mcv_reader_find(model->program.reader, name)
                                               : -1;
    size_t count = 0,
           *columns = column < 0 ? mcv_alloc(model->column_count, sizeof *columns, &model->graph->err) : NULL;
    if (columns && !(count = find_elements(model, name, columns, strncmp)) &&
        (column = mcv_find_column(model->column_names, model->column_count, name)) < 0)
        count = find_elements(model, name, columns, strncasecmp);
    for (size_t k = 0; k < count; k++)
        columns[k]--;
    if (count || column >= 0)
        *value = count ? join_columns(model, columns, count) : column_value(model, column);
    free(columns);
    return count || column >= 0;
}

static const struct mcv_column *table_column(const struct mcv_model *model, struct mcv_value value)
{
    return value.is_data && model->table ? &model->table->columns[value.column] : NULL;
}

/* Of the table, for element i of a value that is data. */
static size_t row_of(struct mcv_value value, size_t i)
{
    return value.rows && value.rows->values ? (size_t)mcv_node_value(value.rows, i) - 1 : i;
}

struct mcv_node *mcv_data_fail(struct mcv_model *model, struct mcv_value value, size_t i, const char *problem)
{
    struct mcv_place place = mcv_table_place(model->table, value.column, row_of(value, i));
    return mcv_graph_fail(model->graph, MCV_BAD_INPUT, "%s:%llu: column %s: %s", place.file,
                          (unsigned long long)place.line, model->column_names[value.column], problem);
}

bool mcv_data_is_text(const struct mcv_model *model, struct mcv_value value)
{
    const struct mcv_column *column = table_column(model, value);
    return value.string || (column && column->level_count);
}

static void refuse_missing(struct mcv_model *model, struct mcv_value value)
{
    if (!table_column(model, value) || !value.node->values || !value.node->range.invalid)
        return;
    size_t i = 0;
    while (!isnan(value.node->values[i]))
        i++;
    mcv_data_fail(model, value, i, "the value is missing, which is allowed only left of ~");
}

struct mcv_node *mcv_data_numbers(struct mcv_model *model, struct mcv_value value, bool allow_missing)
{
    struct mcv_graph *g = model->graph;
    const struct mcv_column *column = table_column(model, value);
    if (value.cell_of)
        return mcv_graph_fail(g, MCV_BAD_INPUT, "'%.80s' in column %s is not a number", value.string, value.cell_of);
    if (value.string)
        return mcv_graph_fail(g, MCV_BAD_USAGE,
                              "text can only be compared with a column, or be an index; "
                              "the name of a column goes in backquotes");
    if (value.width)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "this is a matrix: multiply it by a vector with @, or pick a column");
    if (column && column->objection)
        return mcv_graph_fail(g, MCV_BAD_INPUT, "%s", column->objection);
    if (!value.node)
        return read_cell(model, value.column, NULL);
    if (!allow_missing)
        refuse_missing(model, value);
    return value.node;
}

static const char *number_label(double number, char spare[MCV_NUMBER_SIZE + 1])
{
    bool whole = fabs(number) < 1e15 && number == floor(number);
    *(whole ? mcv_print_integer(spare, (int64_t)number) : mcv_print_double(spare, number, 0)) = '\0';
    return spare;
}

/* The text of a value's element, which `spare` may hold. */
static const char *label_of(const struct mcv_model *model, struct mcv_value value, size_t i,
                            char spare[MCV_NUMBER_SIZE + 1])
{
    if (value.string)
        return value.string;
    const struct mcv_column *column = table_column(model, value);
    double number = mcv_node_value(value.node, i);
    if (column->level_count)
        return column->levels[(size_t)number - 1];
    return column->spellings ? column->spellings[row_of(value, value.node->length > 1 ? i : 0)]
                             : number_label(number, spare);
}

/* Whether label_of can be used. */
static bool has_labels(struct mcv_model *model, struct mcv_value value)
{
    refuse_missing(model, value);
    return !mcv_graph_failed(model->graph) &&
           (value.string || (table_column(model, value) && value.node && value.node->values));
}

static size_t length_of(struct mcv_value value)
{
    return value.node ? value.node->length : 1;
}

struct mcv_node *mcv_data_equal(struct mcv_model *model, struct mcv_value a, struct mcv_value b)
{
    struct mcv_graph *g = model->graph;
    if (a.string && !b.string)
        return mcv_data_equal(model, b, a);
    if (a.is_data && !a.node && b.string)
        return read_cell(model, a.column, b.string);
    if (!has_labels(model, a) || !has_labels(model, b)) {
        mcv_data_numbers(model, a, false);
        return mcv_data_numbers(model, b, false);
    }
    size_t length = a.node && b.node ? mcv_common_length(g, (struct mcv_node *[]){a.node, b.node}, 2) : length_of(a);
    double *equal = mcv_graph_alloc(g, length, sizeof *equal);
    char spare[2][MCV_NUMBER_SIZE + 1];
    for (size_t i = 0; equal && i < length; i++)
        equal[i] = strcmp(label_of(model, a, i, spare[0]), label_of(model, b, i, spare[1])) == 0;
    struct mcv_node *result = mcv_constants(g, equal, length);
    if (b.string && !a.string && mcv_node_is(result, 0))
        mcv_note(model->job, MCV_NOTE_WARNING, "no cell of the column %s is \"%s\"", model->column_names[a.column],
                 b.string);
    return result;
}

static int compare_elements(const void *a, const void *b, void *values)
{
    size_t i = *(const size_t *)a, k = *(const size_t *)b;
    double x = ((const double *)values)[i], y = ((const double *)values)[k];
    return x != y ? (x > y) - (x < y) : (i > k) - (i < k);
}

static void add_levels(struct mcv_model *model, struct mcv_names *levels, struct mcv_value column)
{
    struct mcv_graph *g = model->graph;
    size_t length = column.node->length, *order = mcv_alloc_raw(length, sizeof *order, &g->err);
    if (!order)
        return;
    for (size_t i = 0; i < length; i++)
        order[i] = i;
    if (!mcv_data_is_text(model, column))
        qsort_r(order, length, sizeof *order, compare_elements, (void *)column.node->values);
    char spare[MCV_NUMBER_SIZE + 1];
    for (size_t i = 0; i < length; i++)
        if (mcv_names_add(levels, label_of(model, column, order[i], spare), &g->pool, &g->err) < 0)
            break;
    free(order);
}

/* Leeds, LEEDS and "Leeds." are three levels, but are more often one that was typed three ways. */
static void warn_of_twins(struct mcv_model *model, const struct mcv_names *levels)
{
    struct mcv_names keys = {0};
    struct mcv_pool pool = {0};
    for (size_t i = 0; i < levels->count; i++) {
        char key[64];
        size_t length = 0;
        for (const char *c = levels->items[i]; *c && length < sizeof key; c++)
            if (*c != ' ' && (*c != '.' || c[1]))
                key[length++] = (char)tolower((unsigned char)*c);
        if (length < 3 || length == sizeof key)
            length = snprintf(key, sizeof key, " %zu", i); /* too short or long to tell: a key of its own */
        key[length] = '\0';
        ssize_t twin = mcv_names_add(&keys, key, &pool, &model->graph->err);
        if (twin >= 0 && (size_t)twin != i)
            mcv_note(model->job, MCV_NOTE_WARNING, "\"%s\" and \"%s\" are taken for different levels",
                     levels->items[twin], levels->items[i]);
        if ((size_t)twin != i)
            break;
    }
    mcv_names_release(&keys);
    mcv_pool_release(&pool);
}

struct mcv_value mcv_data_levels(struct mcv_model *model, const struct mcv_value *columns, size_t count)
{
    struct mcv_graph *g = model->graph;
    struct mcv_names *levels = mcv_graph_alloc(g, 1, sizeof *levels);
    if (!levels)
        return (struct mcv_value){&g->broken};
    for (size_t k = 0; k < count; k++) {
        if (columns[k].string || !has_labels(model, columns[k]))
            mcv_graph_fail(g, MCV_BAD_USAGE, "levels needs whole columns of a table");
        else
            add_levels(model, levels, columns[k]);
    }
    warn_of_twins(model, levels);
    if (levels->items && !mcv_pool_adopt(&g->pool, levels->items, &g->err))
        levels->items = NULL;
    if (levels->slots && !mcv_pool_adopt(&g->pool, levels->slots, &g->err))
        levels->slots = NULL;
    return (struct mcv_value){mcv_number(g, (double)levels->count), .labels = levels};
}

/* By name, so that two columns may index one vector whatever the order of their cells. */
static struct mcv_node *look_up(struct mcv_model *model, const struct mcv_names *labels, struct mcv_value index)
{
    struct mcv_graph *g = model->graph;
    double *positions = mcv_graph_alloc(g, length_of(index), sizeof *positions);
    char spare[MCV_NUMBER_SIZE + 1];
    for (size_t i = 0; positions && i < length_of(index); i++) {
        const char *label = label_of(model, index, i, spare);
        ssize_t level = mcv_names_find(labels, label);
        if (level < 0 && !mcv_data_is_text(model, index)) /* 01 is also 1 */
            level = mcv_names_find(labels, number_label(mcv_node_value(index.node, i), spare));
        if ((positions[i] = (double)level + 1) > 0)
            continue;
        const char *problem = mcv_graph_format(g, "'%.60s' is not one of the levels that size this vector", label);
        return index.string ? mcv_graph_fail(g, MCV_BAD_USAGE, "%s", problem) : mcv_data_fail(model, index, i, problem);
    }
    return mcv_constants(g, positions, length_of(index));
}

static void check_index(struct mcv_model *model, struct mcv_value index, const struct mcv_node *numbers, size_t length)
{
    for (size_t i = 0; numbers->values && i < numbers->length; i++) {
        double at = numbers->values[i];
        if (at >= 1 && at <= (double)length && at == floor(at))
            continue;
        const char *problem =
            mcv_graph_format(model->graph, "the index %.15g is not a whole number from 1 to %zu", at, length);
        if (table_column(model, index))
            mcv_data_fail(model, index, i, problem);
        else
            mcv_graph_fail(model->graph, MCV_BAD_USAGE, "%s", problem);
        return;
    }
}

struct mcv_value mcv_data_index(struct mcv_model *model, struct mcv_value vector, struct mcv_value index)
{
    struct mcv_graph *g = model->graph;
    bool named = vector.labels && has_labels(model, index);
    if (!named && mcv_data_is_text(model, index) && !vector.labels && !index.string)
        mcv_data_fail(model, (struct mcv_value){.column = index.column}, table_column(model, index)->first_text,
                      "text can index only a vector that is sized by levels()");
    struct mcv_node *positions = named ? look_up(model, vector.labels, index) : mcv_data_numbers(model, index, false);
    if (vector.width) {
        size_t rows = vector.node->length / vector.width;
        check_index(model, index, positions, vector.width);
        if (!positions->values || positions->length > 1)
            return (struct mcv_value){
                mcv_graph_fail(g, MCV_BAD_USAGE, "a column of a matrix is picked by one constant")};
        return (struct mcv_value){mcv_graph_failed(g)
                                      ? &g->broken
                                      : mcv_slice(g, vector.node, ((size_t)*positions->values - 1) * rows, rows)};
    }
    bool stays_data = vector.is_data && vector.node && positions->values;
    struct mcv_node *from = stays_data ? vector.node : mcv_data_numbers(model, vector, false);
    check_index(model, index, positions, from->length);
    struct mcv_value result = {mcv_gather(g, from, positions), .is_data = stays_data, .column = vector.column};
    if (stays_data)
        result.rows = vector.rows ? mcv_gather(g, vector.rows, positions) : positions;
    return result;
}

struct mcv_node *mcv_data_multiply(struct mcv_model *model, struct mcv_value matrix, struct mcv_node *vector)
{
    struct mcv_graph *g = model->graph;
    struct mcv_node *entries = matrix.width ? matrix.node : mcv_data_numbers(model, matrix, false);
    size_t width = matrix.width ? matrix.width : entries->length;
    if (width != vector->length)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "left of @ are %zu columns, but right of it %zu elements", width,
                              vector->length);
    if (!matrix.width)
        return mcv_sum(g, mcv_binary(g, MCV_OP_MUL, entries, vector));
    return mcv_vector_op(g, MCV_OP_MATRIX, entries->length / width, entries, vector);
}

struct mcv_named_image *mcv_data_image(const struct mcv_model *model, const char *name)
{
    for (size_t i = 0; i < model->image_count; i++)
        if (strcmp(model->images[i].name, name) == 0)
            return &model->images[i];
    return NULL;
}

/* Channel 0 is grey. */
static const struct mcv_raster *raster_of(struct mcv_graph *g, struct mcv_named_image *named, int channel)
{
    if (named->rasters[channel])
        return named->rasters[channel];
    const struct mcv_image *image = named->image;
    struct mcv_raster *raster = mcv_graph_alloc(g, 1, sizeof *raster);
    float *values = mcv_graph_alloc(g, mcv_image_pixels(image), sizeof *values);
    if (!raster || !values)
        return NULL;
    *raster = (struct mcv_raster){image->width, image->height, values, MCV_SPAN(INFINITY, 0)};
    for (size_t i = 0; i < mcv_image_pixels(image); i++) {
        values[i] = (float)(channel ? mcv_image_channel(image, i, channel - 1) : mcv_image_grey(image, i));
        raster->range = mcv_interval_hull(raster->range, MCV_SPAN(values[i], values[i]));
    }
    return named->rasters[channel] = raster;
}

struct mcv_node *mcv_data_pixel(struct mcv_model *model, struct mcv_named_image *image, struct mcv_node **arguments,
                                size_t count)
{
    struct mcv_graph *g = model->graph;
    if (count != 2 && count != 3)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "an image takes (x, y) or (x, y, channel)");
    int channel = 0;
    for (int c = 1; count == 3 && c <= 3; c++)
        channel = mcv_node_is(arguments[2], c) ? c : channel;
    if (count == 3 && !channel)
        return mcv_graph_fail(g, MCV_BAD_USAGE, "a channel is the constant 1, 2 or 3, for red, green or blue");
    const struct mcv_raster *raster = raster_of(g, image, channel);
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_PIXEL, 0, mcv_common_length(g, arguments, 2), (uintptr_t)raster,
                                               raster, 2, arguments});
}
