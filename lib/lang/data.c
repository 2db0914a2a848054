#include "lang/data.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lang/labels.h"
#include "lang/linear.h"

struct mcv_node *mcv_data_cell(struct mcv_model *model, size_t column, const char *equals)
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
    model->cells[place] = (struct mcv_row_cell){column, equals};
    *size = MCV_MAX(*size, place + 1);
    return mcv_node_make(g, &(struct mcv_node){MCV_OP_ROW, MCV_USES_ROW, 1, place,
                                               .range = {equals ? 0 : -INFINITY, equals ? 1 : INFINITY, true}});
}

int mcv_program_read_row(const struct mcv_program *program, double *row, size_t stride, struct mcv_error *err)
{
    const struct mcv_model *model = mcv_model_of(program);
    for (size_t i = model->filtering ? MCV_ROW_DT + 1 : 0; i < program->row_size; i++) {
        const struct mcv_row_cell *cell = &model->cells[i];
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

/* In small letters and without an index: what all the columns that a name could mean have in common. */
static const char *stem_of(struct mcv_graph *g, const char *name)
{
    size_t length = strcspn(name, "[");
    char *stem = mcv_graph_alloc(g, length + 1, 1);
    for (size_t i = 0; stem && i < length; i++)
        stem[i] = (char)tolower((unsigned char)name[i]);
    return stem ? stem : "";
}

/* Links the columns of each stem, so that a name is looked for only among those. */
static void link_stems(struct mcv_model *model)
{
    struct mcv_graph *g = model->graph;
    size_t count = model->column_count;
    model->first_of_stem = mcv_graph_alloc(g, count, sizeof(size_t));
    model->next_of_stem = mcv_graph_alloc(g, count, sizeof(size_t));
    for (size_t column = count; column-- > 0 && !mcv_graph_failed(g);) {
        ssize_t stem = mcv_names_add(&model->stems, stem_of(g, model->column_names[column]), &g->pool, &g->err);
        if (stem >= 0) {
            model->next_of_stem[column] = model->first_of_stem[stem];
            model->first_of_stem[stem] = column + 1;
        }
    }
}

/* The columns that share a stem. */
struct family {
    const char **names;
    size_t *columns, *elements, count;
};

static struct family family_of(struct mcv_model *model, const char *name)
{
    struct mcv_graph *g = model->graph;
    if (!model->first_of_stem)
        link_stems(model);
    ssize_t stem = mcv_names_find(&model->stems, stem_of(g, name));
    size_t first = stem < 0 || mcv_graph_failed(g) ? 0 : model->first_of_stem[stem], count = 0;
    for (size_t next = first; next; next = model->next_of_stem[next - 1])
        count++;
    struct family family = {mcv_graph_alloc(g, count, sizeof(char *)), mcv_graph_alloc(g, count, sizeof(size_t)),
                            mcv_graph_alloc(g, count, sizeof(size_t))};
    for (size_t next = first; next && !mcv_graph_failed(g); next = model->next_of_stem[next - 1]) {
        family.names[family.count] = model->column_names[next - 1];
        family.columns[family.count++] = next - 1;
    }
    return family;
}

/* Sets elements[k] to the column called name[k + 1], and returns how many there are in a run from 1. */
static size_t find_elements(const struct family *family, const char *name,
                            int (*compare)(const char *, const char *, size_t))
{
    size_t length = strlen(name), count = 0;
    for (size_t i = 0; i < family->count; i++)
        family->elements[i] = SIZE_MAX;
    for (size_t i = 0; i < family->count; i++) {
        const char *column = family->names[i];
        if (compare(column, name, length) != 0 || column[length] != '[')
            continue;
        char *end;
        size_t number = strtoul(column + length + 1, &end, 10);
        if (strcmp(end, "]") == 0 && number >= 1 && number <= family->count)
            family->elements[number - 1] = family->columns[i];
    }
    while (count < family->count && family->elements[count] != SIZE_MAX)
        count++;
    return count;
}

bool mcv_data_find(struct mcv_model *model, const char *name, struct mcv_value *value)
{
    ptrdiff_t column = model->table            ? mcv_table_find(model->table, name)
                       : model->program.reader ? mcv_reader_find(model->program.reader, name)
                                               : -1;
    if (column < 0) {
        struct family family = family_of(model, name);
        ptrdiff_t alike = mcv_find_column(family.names, family.count, name);
        size_t count = find_elements(&family, name, strncmp);
        if (count || (alike < 0 && (count = find_elements(&family, name, strncasecmp)))) {
            *value = join_columns(model, family.elements, count);
            return true;
        }
        if (alike < 0)
            return false;
        column = (ptrdiff_t)family.columns[alike];
    }
    *value = column_value(model, column);
    return true;
}

struct mcv_node *mcv_data_fail(struct mcv_model *model, struct mcv_value value, size_t i, const char *problem)
{
    struct mcv_place place = mcv_table_place(model->table, value.column, mcv_data_row(value, i));
    return mcv_graph_fail(model->graph, MCV_BAD_INPUT, "%s:%llu: column %s: %s", place.file,
                          (unsigned long long)place.line, model->column_names[value.column], problem);
}

bool mcv_data_is_text(const struct mcv_model *model, struct mcv_value value)
{
    const struct mcv_column *column = mcv_data_column(model, value);
    return value.string || (column && column->level_count);
}

void mcv_data_refuse_missing(struct mcv_model *model, struct mcv_value value)
{
    if (!mcv_data_column(model, value) || !value.node->values || !value.node->range.invalid)
        return;
    size_t i = 0;
    while (!isnan(value.node->values[i]))
        i++;
    mcv_data_fail(model, value, i, "the value is missing, which is allowed only left of ~");
}

struct mcv_node *mcv_data_numbers(struct mcv_model *model, struct mcv_value value, bool allow_missing)
{
    struct mcv_graph *g = model->graph;
    const struct mcv_column *column = mcv_data_column(model, value);
    if (value.string && value.cell_of)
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
        return mcv_data_cell(model, value.column, NULL);
    if (!allow_missing)
        mcv_data_refuse_missing(model, value);
    return value.node;
}

static void check_index(struct mcv_model *model, struct mcv_value index, const struct mcv_node *numbers, size_t length)
{
    for (size_t i = 0; numbers->values && i < numbers->length; i++) {
        double at = numbers->values[i];
        if (at >= 1 && at <= (double)length && at == floor(at))
            continue;
        const char *problem =
            mcv_graph_format(model->graph, "the index %.15g is not a whole number from 1 to %zu", at, length);
        if (mcv_data_column(model, index))
            mcv_data_fail(model, index, i, problem);
        else
            mcv_graph_fail(model->graph, MCV_BAD_USAGE, "%s", problem);
        return;
    }
}

struct mcv_value mcv_data_index(struct mcv_model *model, struct mcv_value vector, struct mcv_value index)
{
    struct mcv_graph *g = model->graph;
    bool named = vector.labels && mcv_has_labels(model, index);
    if (!named && mcv_data_is_text(model, index) && !vector.labels && !index.string)
        mcv_data_fail(model, (struct mcv_value){.column = index.column}, mcv_data_column(model, index)->first_text,
                      "text can index only a vector that is sized by levels()");
    struct mcv_node *positions =
        named ? mcv_labels_look_up(model, vector.labels, index) : mcv_data_numbers(model, index, false);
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
