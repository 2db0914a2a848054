#include "lang/labels.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "lang/data.h"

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
    const struct mcv_column *column = mcv_data_column(model, value);
    double number = mcv_node_value(value.node, i);
    if (column->level_count)
        return column->levels[(size_t)number - 1];
    return column->spellings ? column->spellings[mcv_data_row(value, value.node->length > 1 ? i : 0)]
                             : number_label(number, spare);
}

bool mcv_has_labels(struct mcv_model *model, struct mcv_value value)
{
    mcv_data_refuse_missing(model, value);
    return !mcv_graph_failed(model->graph) &&
           (value.string || (mcv_data_column(model, value) && value.node && value.node->values));
}

static size_t length_of(struct mcv_value value)
{
    return value.node ? value.node->length : 1;
}

/* NaN if it is none. */
static double number_in(const char *text)
{
    struct mcv_habits habits = {.decimal_point = true};
    double value;
    if (mcv_number_read(text, strchr(text, '\0'), &habits, &value) == MCV_VALUE_TEXT)
        mcv_date_read(text, strchr(text, '\0'), &habits, &value);
    return value;
}

struct mcv_node *mcv_labels_equal(struct mcv_model *model, struct mcv_value a, struct mcv_value b)
{
    struct mcv_graph *g = model->graph;
    if (a.string && !b.string)
        return mcv_labels_equal(model, b, a);
    if (a.is_data && !a.node && b.string)
        return mcv_data_cell(model, a.column, b.string);
    if (a.cell_of && !a.string && b.string) /* a cell such as 007 has been read as a number */
        return mcv_number(g, mcv_node_is(a.node, number_in(b.string)));
    if (!mcv_has_labels(model, a) || !mcv_has_labels(model, b)) {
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

struct mcv_value mcv_labels_levels(struct mcv_model *model, const struct mcv_value *columns, size_t count)
{
    struct mcv_graph *g = model->graph;
    struct mcv_names *levels = mcv_graph_alloc(g, 1, sizeof *levels);
    if (!levels)
        return (struct mcv_value){&g->broken};
    for (size_t k = 0; k < count; k++) {
        if (columns[k].string || !mcv_has_labels(model, columns[k]))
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

struct mcv_node *mcv_labels_look_up(struct mcv_model *model, const struct mcv_names *labels, struct mcv_value index)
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
