/* Filtering a table: a row out for each row in, as soon as it is known. */
#pragma once
#include "sample/filter_report.h"

struct mcv_filtering {
    struct mcv_filter_settings settings;
    struct mcv_filter_report report;
    struct mcv_output *rows;
    struct mcv_output *particles; /* or NULL */
};

/* If the particles collapse on the way, it writes every row and then fails as MCV_UNTRUSTED. */
int mcv_filter_series(struct mcv_job *job, const struct mcv_program *program, const struct mcv_filtering *filtering,
                      struct mcv_error *err) MCV_MUST_USE;
