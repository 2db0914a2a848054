/* A chart as data: panels in a grid, each with two axes and layers of marks. Nothing here draws. */
#pragma once
#include "base/memory.h"
#include "base/text.h"
#include "image/image.h"

enum mcv_scale { MCV_SCALE_LINEAR, MCV_SCALE_LOG, MCV_SCALE_DATES, MCV_SCALE_TIMES, MCV_SCALE_CATEGORIES };

struct mcv_axis {
    const char *label;
    enum mcv_scale scale;
    double low, high;              /* what must be seen; low > high until something is */
    const char *const *categories; /* the names of the places 0, 1, 2... */
    size_t category_count;
    bool settled;               /* layers do not widen it */
    bool tight_low, tight_high; /* that end has no margin */
    bool whole;                 /* ticks are at whole numbers */
    bool reversed, hidden;
};

enum mcv_mark {
    MCV_MARK_POINTS,    /* at x, y */
    MCV_MARK_LINE,      /* through x, y; broken where either is missing */
    MCV_MARK_BAND,      /* from low to high along x */
    MCV_MARK_INTERVALS, /* from low to high at each x */
    MCV_MARK_BARS,      /* from low to y, centred on x and `size` units of its axis broad */
    MCV_MARK_BINS,      /* from low to y, between x[i] and x[i + 1] */
    MCV_MARK_LABELS,    /* texts: centred on x, y, or beyond y if `beside` */
    MCV_MARK_CELLS,     /* y's values in rows of `columns`, shown by `tones`; x holds the left, top, right and bottom */
    MCV_MARK_IMAGE,     /* 8-bit RGB, a unit for each pixel */
};

struct mcv_layer {
    enum mcv_mark mark;
    const char *name; /* may be NULL */
    size_t count;
    const double *x, *y, *low, *high;
    uint32_t colour;
    double opacity; /* 0 for the mark's usual one */
    double size;    /* in points, the width of a line or the radius of a point; 0 for the usual one */
    bool across;    /* x runs along the vertical axis, and the rest along the horizontal */
    bool dashed, beside;
    bool solid; /* points stay opaque however many there are */
    int shape;

    const double *weights, *radii; /* of each point; may be NULL */
    const uint8_t *tones;          /* each mark's place in the chart's palette; may be NULL */
    const char *const *texts;
    size_t columns;
    const struct mcv_image *image;
    struct mcv_layer *next;
};

struct mcv_panel {
    const char *title;
    struct mcv_axis x, y;
    bool equal;  /* a unit is as long on both axes */
    bool absent; /* a gap in the grid */
    bool plain;  /* without grid lines */
    struct mcv_layer *first, *last;
    struct mcv_panel *next;
};

/* An entry of the legend. */
struct mcv_key {
    struct mcv_layer look; /* its name, mark, colour and so on */
    struct mcv_key *next;
};

/* Starts zeroed. All that it points to is in its pool, or outlasts it. */
struct mcv_chart {
    const char *title;
    struct mcv_panel *first, *last;
    size_t panel_count, columns;
    double panel_width, panel_height; /* that suit it, in points, with a panel's labels */
    double last_column, last_row;     /* their share of the others' breadth; 0 for the same */
    bool shared_x, shared_y;          /* only the lowest or leftmost panels are labelled */
    bool dark;

    struct mcv_key *keys;
    uint32_t palette[256];
    bool shaped;            /* a point's tone sets its shape too */
    struct mcv_axis ramp;   /* the scale of the palette, shown as a bar if it has a label */
    struct mcv_text remark; /* printed below */
    struct mcv_pool pool;
};

void mcv_chart_release(struct mcv_chart *chart);
struct mcv_panel *mcv_chart_add_panel(struct mcv_chart *chart, struct mcv_error *err) MCV_MUST_USE;
/* Copies the layer, and widens the panel's axes to hold it. */
int mcv_chart_add_layer(struct mcv_chart *chart, struct mcv_panel *panel, const struct mcv_layer *layer,
                        struct mcv_error *err) MCV_MUST_USE;
/* Does nothing if the layer has no name, or the legend has it already. */
int mcv_chart_add_key(struct mcv_chart *chart, const struct mcv_layer *layer, struct mcv_error *err) MCV_MUST_USE;
/* Adds a sentence, unless it is there already. */
void mcv_chart_remark(struct mcv_chart *chart, const char *format, ...) MCV_PRINTF(2, 3);
/* Appends the numbers behind the marks, as a table. */
void mcv_chart_tabulate(const struct mcv_chart *chart, bool header, struct mcv_text *rows);

/* Widens the axes of a panel to hold what those of another do. */
void mcv_panel_widen(struct mcv_panel *panel, const struct mcv_panel *other);
/* Values that the axis cannot show are passed over. */
void mcv_axis_include(struct mcv_axis *axis, const double *values, size_t count);
/* The axis with the ends that are drawn: apart, finite and with their margins. */
struct mcv_axis mcv_axis_framed(const struct mcv_axis *axis);
/* Where the value lies, from 0 at `low` to 1 at `high`. */
double mcv_axis_share(const struct mcv_axis *axis, double value);
