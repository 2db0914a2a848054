/* Gathering a program's text, operands, tables and images. */
#include "lang/program.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "image/source.h"
#include "lang/statement.h"

enum { MAX_PROGRAM_BYTES = 10000000 };

struct loader {
    struct mcv_model *model;
    const struct mcv_program_arguments *arguments;
    struct mcv_parser parser;
    struct mcv_statement **tail;
    const char **tables;
    size_t table_count;
};

void mcv_program_arguments_release(struct mcv_program_arguments *arguments)
{
    free(arguments->pieces.items);
    free(arguments->images.items);
}

int mcv_model_take_failure(const struct mcv_model *model, struct mcv_error *err)
{
    struct mcv_graph *g = model->graph;
    if (!mcv_graph_failed(g))
        return 0;
    *err = g->err;
    g->err.status = MCV_OK;
    if (err->status == MCV_BAD_USAGE)
        mcv_source_locate(&model->source, g->failed_at, err);
    return -1;
}

static int fail_parse(const struct loader *loader, struct mcv_error *err)
{
    mcv_source_locate(&loader->model->source, loader->parser.at, err);
    return -1;
}

static int add_text(struct loader *loader, const char *name, const char *text, struct mcv_error *err)
{
    if (!(text = mcv_source_add(&loader->model->source, name, text, loader->parser.pool, err)))
        return -1;
    loader->tail = mcv_parse_program(&loader->parser, text, loader->tail);
    return loader->tail ? 0 : fail_parse(loader, err);
}

static int add_file(struct loader *loader, const char *path, struct mcv_error *err)
{
    struct mcv_text text = {0};
    const char *name = mcv_input_name(path);
    int result = mcv_input_slurp(loader->model->job, path, MAX_PROGRAM_BYTES, &text, err);
    if (!result)
        result = strlen(text.data) == text.length
                     ? add_text(loader, name, text.data, err)
                     : mcv_fail(err, MCV_BAD_INPUT, "%s: is UTF-16, or is not text; save it as UTF-8", name);
    free(text.data);
    return result;
}

static int add_binding(struct loader *loader, const char *text, struct mcv_error *err)
{
    if (!(text = mcv_source_add(&loader->model->source, "operand", text, loader->parser.pool, err)))
        return -1;
    struct mcv_statement *statement = mcv_parse_binding(&loader->parser, text);
    if (!statement)
        return fail_parse(loader, err);
    *loader->tail = statement;
    loader->tail = &statement->next;
    return 0;
}

static int read_text(struct loader *loader, const char *const *operands, size_t count, enum mcv_program_use use,
                     struct mcv_error *err)
{
    const struct mcv_argument_list *pieces = &loader->arguments->pieces;
    for (const struct mcv_argument *piece = pieces->items; piece && piece < pieces->items + pieces->count; piece++)
        if (piece->option->letter == 'f' ? add_file(loader, piece->value, err)
                                         : add_text(loader, "program", piece->value, err))
            return -1;
    if (!pieces->count && !count)
        return mcv_fail(err, MCV_BAD_USAGE, "no program: give one as the first operand, or with -e or -f; see --help");
    bool only_operands =
        count && use == MCV_FOR_EXTERNAL && mcv_looks_like_binding(operands[0]) && !strpbrk(operands[0], ";\n");
    size_t first = !pieces->count && !only_operands;
    if (first && strchr(operands[0], '.') && access(operands[0], F_OK) == 0)
        return mcv_fail(err, MCV_BAD_USAGE, "%s is a file, where a program should be; to read one from a file, use -f",
                        operands[0]);
    if (first && add_text(loader, "program", operands[0], err))
        return -1;
    if (!(loader->tables = mcv_pool_alloc(loader->parser.pool, count, sizeof *loader->tables, err)))
        return -1;
    for (size_t i = first; i < count; i++) {
        if (!mcv_looks_like_binding(operands[i]) || access(operands[i], F_OK) == 0)
            loader->tables[loader->table_count++] = operands[i];
        else if (add_binding(loader, operands[i], err))
            return -1;
    }
    return 0;
}

/* Makes each constant a statement, as an operand would be. */
static int add_constants(struct loader *loader, struct mcv_error *err)
{
    const struct mcv_program_arguments *arguments = loader->arguments;
    loader->model->has_row_constants = arguments->constant_count;
    for (const struct mcv_constant *c = arguments->constants; c && c < arguments->constants + arguments->constant_count;
         c++) {
        struct mcv_statement *s = mcv_pool_alloc(loader->parser.pool, 1, sizeof *s, err);
        struct mcv_syntax *syntax = s ? mcv_pool_alloc(loader->parser.pool, 2, sizeof *syntax, err) : NULL;
        if (!syntax)
            return -1;
        syntax[0] = (struct mcv_syntax){MCV_SYNTAX_NAME, .text = c->name};
        syntax[1] =
            (struct mcv_syntax){c->text ? MCV_SYNTAX_STRING : MCV_SYNTAX_NUMBER, .text = c->text, .number = c->number};
        *s = (struct mcv_statement){MCV_STATEMENT_DEFINE, NULL, syntax, syntax + 1, .from_operand = true,
                                    .from_row = true};
        *loader->tail = s;
        loader->tail = &s->next;
    }
    return 0;
}

static int read_images(struct loader *loader, struct mcv_error *err)
{
    struct mcv_model *model = loader->model;
    const struct mcv_argument_list *list = &loader->arguments->images;
    if (!(model->images = mcv_pool_alloc(loader->parser.pool, list->count, sizeof *model->images, err)))
        return -1;
    for (size_t i = 0; i < list->count; i++) {
        const char *value = list->items[i].value, *equals = strchr(value, '=');
        if (!equals || !mcv_looks_like_binding(value))
            return mcv_fail(err, MCV_BAD_USAGE, "--image %s: expected NAME=FILE", value);
        struct mcv_named_image *named = &model->images[model->image_count];
        named->name = mcv_pool_adopt(loader->parser.pool, mcv_format(err, "%.*s", (int)(equals - value), value), err);
        if (!named->name || !(named->image = mcv_image_read(model->job, equals + 1, MCV_READ_MAP, err)))
            return -1;
        model->image_count++;
    }
    return 0;
}

static int read_tables(struct loader *loader, enum mcv_program_use use, struct mcv_error *err)
{
    struct mcv_model *model = loader->model;
    const struct mcv_table_format *format = &loader->arguments->format;
    bool has_unknown = false;
    for (const struct mcv_statement *s = model->statements; s; s = s->next)
        has_unknown |= s->kind == MCV_STATEMENT_VAR;
    if (!has_unknown && use != MCV_FOR_INTEGRAL)
        return mcv_fail(err, MCV_BAD_USAGE,
                        "the program has no unknown: declare one with var, or give a range such as x=0:1");
    if (!has_unknown && !loader->table_count && isatty(STDIN_FILENO))
        return mcv_fail(err, MCV_BAD_USAGE, "give a range such as x=0:1 for each unknown, or a table of samples");
    if (model->filtering || !has_unknown) {
        if (!(model->program.reader = mcv_reader_open(model->job, loader->tables, loader->table_count, format, err)))
            return -1;
        model->column_names = mcv_reader_names(model->program.reader, &model->column_count);
    } else if (loader->table_count) {
        if (!(model->table = mcv_table_read(model->job, loader->tables, loader->table_count, format, err)))
            return -1;
        const char **names = mcv_pool_alloc(loader->parser.pool, model->table->column_count, sizeof *names, err);
        if (!(model->column_names = names))
            return -1;
        for (; model->column_count < model->table->column_count; model->column_count++)
            names[model->column_count] = model->table->columns[model->column_count].name;
    }
    return 0;
}

static struct mcv_model *model_new(struct mcv_job *job, enum mcv_program_use use, struct mcv_error *err)
{
    struct mcv_model *model = mcv_alloc(1, sizeof *model, err);
    if (!model || !(model->graph = mcv_alloc(1, sizeof *model->graph, err))) {
        free(model);
        return NULL;
    }
    mcv_graph_init(model->graph);
    model->job = job;
    model->integrating = use == MCV_FOR_INTEGRAL;
    model->filtering = use == MCV_FOR_FILTERING;
    model->program.row_size = model->filtering ? MCV_ROW_DT + 1 : 0;
    return model;
}

struct mcv_program *mcv_program_load(struct mcv_job *job, const struct mcv_program_arguments *arguments,
                                     const char *const *operands, size_t operand_count, enum mcv_program_use use,
                                     struct mcv_error *err)
{
    struct mcv_model *model = model_new(job, use, err);
    if (!model)
        return NULL;
    struct loader loader = {model, arguments, {&model->graph->pool, err}, &model->statements};
    if (!read_text(&loader, operands, operand_count, use, err) && !add_constants(&loader, err) &&
        !read_images(&loader, err) && !read_tables(&loader, use, err)) {
        mcv_model_build(model);
        if (!mcv_model_take_failure(model, err))
            return &model->program;
    }
    mcv_program_free(&model->program);
    return NULL;
}

int mcv_program_times_out(const struct mcv_program *program, size_t k, double centre, struct mcv_program **product,
                          struct mcv_error *err)
{
    struct mcv_model model = *mcv_model_of(program);
    struct mcv_graph *g = model.graph;
    struct mcv_node *out = mcv_slice(g, model.outs, k, 1);
    g->at = model.factor_at = out->at;
    model.factor = mcv_binary(g, MCV_OP_TIMES, model.factor, mcv_binary(g, MCV_OP_SUB, out, mcv_number(g, centre)));
    model.outs = NULL;
    model.program.out_count = 0;
    *product = NULL;
    if (mcv_model_take_failure(&model, err))
        return -1;
    if (out->range.low == out->range.high)
        return 0;
    struct mcv_model *copy = mcv_alloc(1, sizeof *copy, err);
    if (!copy)
        return -1;
    *copy = model;
    *product = &copy->program;
    return 0;
}

void mcv_program_free(struct mcv_program *program)
{
    struct mcv_model *model = (struct mcv_model *)program;
    if (!model)
        return;
    for (size_t i = 0; i < model->image_count; i++)
        mcv_image_free(model->images[i].image);
    mcv_reader_free(program->reader);
    mcv_table_free(model->table);
    mcv_names_release(&model->names);
    mcv_names_release(&model->data_names);
    mcv_names_release(&model->stems);
    mcv_graph_release(model->graph);
    free(model->graph);
    free(model->data_values);
    free(model->cells);
    free(model->source.pieces);
    free(model);
}
