/* The steps of making a plan. */
#pragma once
#include "graph/plan.h"

struct mcv_planning {
    struct mcv_plan *plan;
    struct mcv_sheet *sheet;
    const struct mcv_chart_request *request;
    struct mcv_job *job;
    struct mcv_error *err;
    bool chosen_ys; /* by the user */
};

/* Starts from the plan for one of our tools' tables, if this is one and the request allows it. */
int mcv_plan_start(const struct mcv_planning *p) MCV_MUST_USE;
int mcv_plan_apply_request(struct mcv_planning *p) MCV_MUST_USE;
/* Chooses the kind and the columns that the user did not. */
int mcv_plan_guess(const struct mcv_planning *p) MCV_MUST_USE;

bool mcv_plan_has_variable(const struct mcv_plan *plan, const struct mcv_field *field);
struct mcv_field *mcv_plan_take_variable(struct mcv_plan *plan, size_t position);
/* Whether the variables are parts of a whole in every row. */
bool mcv_plan_has_shares(const struct mcv_planning *p);
/* Whether the first variable has columns for its uncertainty. */
bool mcv_plan_has_margin(const struct mcv_planning *p);
