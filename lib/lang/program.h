/* Programs, from a tool's command line to a checked model. mcvision-programs(5) defines the language.
 * To evaluate one, see machine.h. */
#pragma once
#include "base/job.h"
#include "base/option.h"
#include "table/reader.h"

/* What the options of MCV_PROGRAM_OPTIONS gather. Starts zeroed. */
struct mcv_program_arguments {
    struct mcv_argument_list pieces; /* -e and -f */
    struct mcv_argument_list images; /* --image */
    struct mcv_table_format format;

    /* Further constants, which the caller may set. Each is its text, or if that is NULL its number. */
    const struct mcv_constant {
        const char *name, *text;
        double number;
    } * constants;
    size_t constant_count;
};

// clang-format off
#define MCV_PROGRAM_OPTIONS(arguments) \
    MCV_OPT_LIST("expression", 'e', &(arguments)->pieces, "TEXT", "add TEXT to the program"), \
    MCV_OPT_LIST("file", 'f', &(arguments)->pieces, "FILE", "add the text in FILE to the program"), \
    MCV_OPT_LIST("image", 0, &(arguments)->images, "NAME=FILE", "make an image the function NAME(x, y)"), \
    MCV_TABLE_OPTIONS(&(arguments)->format)
// clang-format on

void mcv_program_arguments_release(struct mcv_program_arguments *arguments);

enum mcv_program_use {
    MCV_FOR_SAMPLING,  /* needs unknowns; columns are vectors */
    MCV_FOR_EXTERNAL,  /* the same, but the operands alone may be the program */
    MCV_FOR_INTEGRAL,  /* with unknowns as for sampling; without, names are cells of the current row */
    MCV_FOR_FILTERING, /* needs unknowns; names are cells of the current row; `next`, `t` and `dt` exist */
};

enum mcv_constraint { MCV_UNCONSTRAINED, MCV_ORDERED, MCV_SIMPLEX };

/* One `var`. */
struct mcv_unknown {
    const char *name;
    size_t first, length;           /* its place among the values */
    size_t free_first, free_length; /* and among the free or box coordinates: a simplex has one fewer */
    enum mcv_constraint constraint;
    bool integer;
    bool has_prior, has_proposal;
    bool jumps; /* real, but the density may jump as it changes: through a comparison, floor or image */
    /* In a filter: no `next`; `next x ~`; `next x =`; or `next x =` with an _rng in it. */
    enum { MCV_STATIC, MCV_NEXT_DRAWN, MCV_NEXT_COMPUTED, MCV_NEXT_SIMULATED } dynamics;
};

struct mcv_program {
    const struct mcv_unknown *unknowns;
    size_t unknown_count;
    size_t value_count;       /* the elements of all unknowns */
    size_t free_count;        /* coordinates in the free and box spaces */
    size_t out_count;         /* the elements of all `out` definitions */
    const char *const *names; /* of the values and then the outs: "mu", "z[1]", "a[Leeds]" */
    const double *low, *high; /* for each value, bounds that always hold; inclusive for integers */
    /* For each box coordinate. An integer is the floor of its coordinate, so 1..6 runs from 1 to 7. A sampler
     * may narrow them before it starts. */
    double *box_low, *box_high;
    bool has_proposal;
    bool has_noise;   /* an out reads an _rng */
    bool outs_jump;   /* an out has a comparison, floor or image in it */
    bool is_model;    /* it has a prior, an observation or `logp +=` */
    bool has_density; /* it has a bare formula, `logp +=`, or `~` outside `var` */

    /* Where names are cells: the table, open at its header, and the number of doubles in a machine's `row`. */
    struct mcv_reader *reader;
    size_t row_size;
};

/* In a filter the caller sets these two places of the row. */
enum { MCV_ROW_T, MCV_ROW_DT };

/* Takes the text from -e and -f, or else from the first operand. The other operands are ranges, constants and tables.
 * `arguments` and `operands` must outlive the program. */
struct mcv_program *mcv_program_load(struct mcv_job *job, const struct mcv_program_arguments *arguments,
                                     const char *const *operands, size_t operand_count, enum mcv_program_use use,
                                     struct mcv_error *err) MCV_MUST_USE;
void mcv_program_free(struct mcv_program *program);

/* A program without outs, whose integrand is this one's times (out k - centre); or NULL if that out is a constant. It
 * shares all else with this one, and is released with free(). */
int mcv_program_times_out(const struct mcv_program *program, size_t k, double centre, struct mcv_program **product,
                          struct mcv_error *err) MCV_MUST_USE;

/* Puts the cells that the program uses, from the reader's current row, at row[0], row[stride]...
 * Missing cells are NaN: left of `~` they add nothing, and elsewhere mcv_machine_settle names them. */
int mcv_program_read_row(const struct mcv_program *program, double *row, size_t stride,
                         struct mcv_error *err) MCV_MUST_USE;
