/* Turning a plan into a chart: what the files for each kind share. */
#pragma once
#include "graph/chart.h"
#include "graph/colour.h"
#include "graph/groups.h"
#include "graph/plan.h"
#include "graph/spread.h"

struct mcv_build {
    const struct mcv_chart_request *request;
    struct mcv_sheet *sheet;
    struct mcv_plan plan;
    const struct mcv_image *backdrop; /* or NULL */
    struct mcv_chart *chart;
    struct mcv_job *job;
    struct mcv_error *err;
};

/* Fills the chart, which starts zeroed, from these rows. */
int mcv_build_chart(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;

/* Each of these adds its panels, and sets the chart's grid. */
int mcv_build_hist(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_scatter(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_pairs(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_particles(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_line(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_trace(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_tracks(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_recall(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_bars(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE; /* and intervals */
int mcv_build_matrix(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;
int mcv_build_curve(struct mcv_build *b, struct mcv_rows rows) MCV_MUST_USE;

enum mcv_bin_style {
    MCV_BINS_ALONE,
    MCV_BINS_DIAGONAL, /* in a panel of pairs */
    MCV_BINS_BESIDE,   /* on their side, next to a trace */
};

int mcv_add_histogram(struct mcv_build *b, struct mcv_field *field, struct mcv_rows rows,
                      enum mcv_bin_style style) MCV_MUST_USE;

/* How a formula is to be compared with a histogram. */
struct mcv_curve_fit {
    double low, high; /* the histogram's ends */
    double share;     /* of the weight between them */
    double height;    /* of a density of 1 */
    bool whole, across;
};

/* Adds every --curve. `fit` is NULL unless the panel is a histogram. */
int mcv_add_curves(struct mcv_build *b, struct mcv_panel *panel, const char *variable,
                   const struct mcv_curve_fit *fit) MCV_MUST_USE;

/* Rows that have one colour. */
struct mcv_series {
    struct mcv_rows rows;
    const char *name; /* for the legend; may be NULL */
    uint32_t colour;
};

/* One for each group of the plan's colour, empty ones too; or else one for the variable with this number. */
struct mcv_series *mcv_build_series(struct mcv_build *b, struct mcv_rows rows, size_t variable,
                                    size_t *count) MCV_MUST_USE;
/* Gives the points of these rows their tones, and the chart its palette and legend. */
int mcv_build_tones(struct mcv_build *b, struct mcv_rows rows, struct mcv_layer *points) MCV_MUST_USE;
/* Makes the chart's palette a ramp over the field's values. */
int mcv_build_ramp(struct mcv_build *b, struct mcv_field *field) MCV_MUST_USE;

/* A panel whose axes suit these fields, either of which may be NULL. */
struct mcv_panel *mcv_build_panel(struct mcv_build *b, struct mcv_field *x, struct mcv_field *y) MCV_MUST_USE;
/* Settles the axis on the bulk of the field's values, and remarks on any that this leaves out. */
int mcv_build_focus(struct mcv_build *b, struct mcv_axis *axis, struct mcv_field *field) MCV_MUST_USE;
/* Adds the layer, and its entry in the legend. */
int mcv_build_add(struct mcv_build *b, struct mcv_panel *panel, const struct mcv_layer *layer) MCV_MUST_USE;
/* Sets the grid for panels that stand in a square, or one above another along the same x. */
void mcv_build_tile(struct mcv_build *b, size_t panels);
void mcv_build_stack(struct mcv_build *b, size_t panels);

/* These are in the chart's pool. */
void *mcv_build_alloc(struct mcv_build *b, size_t count, size_t size) MCV_MUST_USE;
const double *mcv_build_values(struct mcv_build *b, const struct mcv_field *field, struct mcv_rows rows) MCV_MUST_USE;
#define mcv_build_text(b, ...)                                                                                         \
    ((const char *)mcv_pool_adopt(&(b)->chart->pool, mcv_format((b)->err, __VA_ARGS__), (b)->err))

/* The name to show: without the dot of a bookkeeping column. */
const char *mcv_field_label(const struct mcv_field *field);
/* "chain 2" for a number, and the level alone for text. */
const char *mcv_build_group_name(struct mcv_build *b, const struct mcv_field *field, size_t group) MCV_MUST_USE;
