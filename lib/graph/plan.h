/* Choosing the kind of chart, and the part that each column plays in it. */
#pragma once
#include "graph/graph.h"
#include "graph/sheet.h"

struct mcv_plan {
    enum mcv_chart_kind kind;
    /* Any may be NULL. */
    struct mcv_field *x, *colour, *size, *panel, *frames;
    struct mcv_field *error, *low, *high; /* of the first of `ys` */
    struct mcv_field *unwanted;           /* not to be taken for a variable */
    struct mcv_field **ys;                /* the variables; of a histogram too */
    size_t y_count;

    int log_axes;
    bool pixels;                      /* x and y are places in an image */
    bool stipple;                     /* the points are the picture */
    bool certain;                     /* no uncertainty is shown */
    bool apart;                       /* each variable has a panel */
    bool stacked;                     /* bars or bins stand on each other */
    bool own_scales;                  /* the panels of `panel` do not share axes */
    bool row_shares;                  /* a matrix is shaded by each cell's share of its row */
    const char *label, *across_label; /* for the values, and for a matrix's columns */
};

/* Starts zeroed. What the plan points to belongs to the sheet. */
int mcv_plan_make(struct mcv_plan *plan, struct mcv_sheet *sheet, const struct mcv_chart_request *request,
                  struct mcv_job *job, struct mcv_error *err) MCV_MUST_USE;

/* If the sheet is the output of one of our tools, fills in the plan that suits it. `ys` has room for every field, and
 * `x` is the user's choice or NULL: a table with no axis of its own keeps it. */
int mcv_plan_recognise(struct mcv_plan *plan, struct mcv_sheet *sheet, struct mcv_error *err) MCV_MUST_USE;

/* The field named as `field` is, with a suffix; or NULL. */
struct mcv_field *mcv_field_companion(const struct mcv_sheet *sheet, const struct mcv_field *field, const char *suffix);
