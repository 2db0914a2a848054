/* The tables that a filter writes: a summary of each step, and all its particles. */
#pragma once
#include "base/file.h"
#include "base/option.h"
#include "sample/filter.h"

struct mcv_filter_report {
    const char *time; /* the name of the column of times, or NULL */
    struct mcv_percentages quantiles;
    bool smooth;
    int digits;
};

/* Fails if two columns would have one name. */
int mcv_report_header(const struct mcv_filter_report *report, const struct mcv_filter *filter, struct mcv_text *rows,
                      struct mcv_error *err) MCV_MUST_USE;

/* A row has three parts, in this order. The second is only for a smoothed one. `time` is the input's own cell. */
int mcv_report_filtered(const struct mcv_filter_report *report, const struct mcv_filter *filter, const char *time,
                        struct mcv_text *rows, struct mcv_error *err) MCV_MUST_USE;
void mcv_report_moments(const struct mcv_filter_report *report, const struct mcv_weighted_moments *moments,
                        size_t count, struct mcv_text *rows);
void mcv_report_progress(const struct mcv_filter_report *report, const struct mcv_filter *filter,
                         struct mcv_text *rows);

/* Writes a row for each particle that has weight. */
int mcv_report_particles(const struct mcv_filter_report *report, const struct mcv_filter *filter, const char *time,
                         struct mcv_output *output, struct mcv_error *err) MCV_MUST_USE;
int mcv_report_particle_header(const struct mcv_filter_report *report, const struct mcv_filter *filter,
                               struct mcv_output *output, struct mcv_error *err) MCV_MUST_USE;
