/* Drawing tables: mcgraph(1) says what each setting does. Only this folder needs cairo. */
#pragma once
#include "base/file.h"
#include "table/reader.h"

#define MCV_CHART_KINDS "auto|hist|scatter|trace|line|pairs|bar|interval|matrix|curve"
enum mcv_chart_kind {
    MCV_CHART_AUTO,
    MCV_CHART_HIST,
    MCV_CHART_SCATTER,
    MCV_CHART_TRACE,
    MCV_CHART_LINE,
    MCV_CHART_PAIRS,
    MCV_CHART_BAR,
    MCV_CHART_INTERVAL,
    MCV_CHART_MATRIX,
    MCV_CHART_CURVE,
    /* These are for the output of one tool each, and cannot be asked for. */
    MCV_CHART_PARTICLES,
    MCV_CHART_TRACKS,
    MCV_CHART_RECALL,
};

#define MCV_PAGE_FORMATS "auto|png|svg|pdf|tsv"
enum mcv_page_format { MCV_PAGE_AUTO, MCV_PAGE_PNG, MCV_PAGE_SVG, MCV_PAGE_PDF, MCV_PAGE_TSV };

enum { MCV_LEAST_PAGE_SIDE = 64, MCV_MOST_PAGE_SIDE = 16384, MCV_MAX_BINS = 10000, MCV_MAX_CURVES = 12 };

/* In all of these, zero or NULL leaves the choice to the library. */
struct mcv_page {
    int format;        /* an enum mcv_page_format */
    int width, height; /* in pixels */
    double scale;      /* pixels to a point */
    const char *font;
};

struct mcv_axis_request {
    const char *label;
    bool has_low, has_high;
    double low, high;
};

#define MCV_LOG_AXES "none|x|y|xy"
enum { MCV_LOG_X = 1, MCV_LOG_Y = 2 };

struct mcv_chart_request {
    int kind; /* an enum mcv_chart_kind */
    const char *x, *colour, *size, *error, *band, *panel, *frames;
    struct mcv_argument_list ys, curves;
    const char *over, *title;
    struct mcv_axis_request x_axis, y_axis;
    int log_axes, bins;
    bool counts, unscaled, equal, dark;
    struct mcv_table_format format;
    struct mcv_page page;
};

/* Reads LO:HI, either of which may be left out, into a struct mcv_axis_request. */
int mcv_option_set_range(const struct mcv_option *option, const char *value, struct mcv_error *err);
/* The format that a file's name asks for; PNG if it asks for none. */
int mcv_page_format_of(const char *path, struct mcv_error *err) MCV_MUST_USE;

/* Reads the tables, and writes their chart. */
int mcv_draw_tables(struct mcv_job *job, const char *const *paths, size_t count,
                    const struct mcv_chart_request *request, struct mcv_output *output,
                    struct mcv_error *err) MCV_MUST_USE;
/* Frees what cairo and fontconfig keep, for the sake of leak checkers. Nothing else may be using either. */
void mcv_fonts_release(void);
