/* A program from the inside: what the files of lib/lang share. */
#pragma once
#include "lang/distribution.h"
#include "lang/parser.h"
#include "lang/program.h"
#include "lang/source.h"
#include "table/names.h"
#include "table/table.h"

/* What a formula in a program comes to. */
struct mcv_value {
    struct mcv_node *node; /* NULL for a string, and for a cell that has not been read as a number */
    const char *string;
    const char *cell_of;            /* its column, if it is a constant that came from a row */
    size_t width;                   /* of a matrix, which `node` holds by columns; else 0 */
    const struct mcv_names *labels; /* of a vector's elements, or of the levels that a number counts */

    /* While it is a column, or some of its rows, and nothing has been computed from it: */
    bool is_data;
    size_t column;
    struct mcv_node *rows; /* their numbers; NULL for all */
};

/* An unknown. */
struct mcv_variable {
    struct mcv_unknown *unknown;
    const struct mcv_statement *statement;
    const struct mcv_names *labels;
    struct mcv_node *node;       /* a placeholder */
    struct mcv_node *low, *high; /* scalars, or of its length; an end is infinite in all elements or none */

    struct mcv_law prior, proposal, next; /* each has no distribution if absent */
    struct mcv_node *next_value;          /* of `next x =` */
    bool cut;                             /* its range is narrower than the prior's support */
    struct mcv_node *prior_mass;          /* of each element's range */
    struct mcv_node *log_prior;           /* a scalar, renormalised */
};

struct mcv_binding {
    const struct mcv_statement *statement;
    enum { MCV_UNBOUND, MCV_BINDING, MCV_BOUND } state;
    struct mcv_value value;
    struct mcv_variable *variable;
    bool used;
};

/* One place of a machine's row: a cell as a number, or whether it is the text `equals`. */
struct mcv_row_cell {
    size_t column;
    const char *equals;
};

struct mcv_named_image {
    const char *name;
    struct mcv_image *image;
    struct mcv_raster *rasters[4]; /* grey, then each channel; made on first use */
};

struct mcv_model {
    struct mcv_program program; /* first, so that one leads to the other */
    struct mcv_graph *graph;
    struct mcv_job *job;
    struct mcv_source source;
    struct mcv_statement *statements;
    bool filtering, integrating, has_row_constants;

    struct mcv_table *table; /* unless there is a reader */
    const char *const *column_names;
    size_t column_count;
    struct mcv_names stems;               /* see data.c */
    size_t *first_of_stem, *next_of_stem; /* 1 + a column, or 0 */
    struct mcv_row_cell *cells;
    size_t cell_capacity;
    size_t *cell_places; /* for each column, 1 + the place of its number among the cells, or 0 */
    struct mcv_named_image *images;
    size_t image_count;

    struct mcv_names names; /* those that statements define */
    struct mcv_binding *bindings;
    struct mcv_names data_names; /* columns that have been used */
    struct mcv_value *data_values;
    size_t data_capacity;
    struct mcv_node *prev; /* inside a scan */
    int depth;

    struct mcv_unknown *unknowns;
    struct mcv_variable *variables;
    struct mcv_variable **ordered; /* each after those that its range and prior read */
    size_t ordered_count;
    struct mcv_node *log_terms; /* observations and `logp +=` */
    struct mcv_node *factor;    /* bare formulas */
    const char *factor_at;      /* the first of those */
    struct mcv_report {
        const char *name;
        struct mcv_value value;
    } * reports;
    size_t report_count;
    struct mcv_node *outs; /* NULL if there are none */
    size_t widest;         /* the longest vector that varies */
};

static inline const struct mcv_model *mcv_model_of(const struct mcv_program *program)
{
    return (const struct mcv_model *)program;
}

/* Moves the graph's failure into `err`, with its place in the source. Returns -1 if there was one. */
int mcv_model_take_failure(const struct mcv_model *model, struct mcv_error *err) MCV_MUST_USE;
