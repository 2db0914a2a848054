#include "sample/filter_report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/charconv.h"
#include "base/parallel.h"
#include "sample/weights_quantile.h"
#include "table/names.h"
#include "table/writer.h"

struct header {
    struct mcv_text *rows;
    struct mcv_names names;
    struct mcv_pool pool;
};

/* Takes over `name`, which is NULL after a failure. */
static int add_column(struct header *header, char *name, struct mcv_error *err)
{
    size_t before = header->names.count;
    if (!mcv_pool_adopt(&header->pool, name, err) || mcv_names_add(&header->names, name, &header->pool, err) < 0)
        return -1;
    if (header->names.count == before)
        return mcv_fail(err, MCV_BAD_USAGE, "two columns of the output would be named %s", name);
    mcv_cell_text(header->rows, name);
    return 0;
}

static int add_columns(struct header *header, const struct mcv_filter_report *report, const struct mcv_filter *filter,
                       struct mcv_error *err)
{
    const char *const *names = filter->program->names;
    if (report->time && add_column(header, mcv_strdup(report->time, err), err))
        return -1;
    for (size_t c = 0; c < filter->particles.columns; c++) {
        if (add_column(header, mcv_strdup(names[c], err), err) ||
            add_column(header, mcv_format(err, "%s_sd", names[c]), err))
            return -1;
        for (size_t k = 0; k < report->quantiles.count; k++)
            if (add_column(header, mcv_format(err, "%s_q%.12g", names[c], report->quantiles.items[k]), err))
                return -1;
    }
    for (size_t c = 0; report->smooth && c < filter->particles.columns; c++)
        if (add_column(header, mcv_format(err, "%s_smooth", names[c]), err) ||
            add_column(header, mcv_format(err, "%s_smooth_sd", names[c]), err))
            return -1;
    mcv_text_string(header->rows, ".step\t.ess\t.loglik\n");
    return 0;
}

int mcv_report_header(const struct mcv_filter_report *report, const struct mcv_filter *filter, struct mcv_text *rows,
                      struct mcv_error *err)
{
    struct header header = {rows};
    int result = add_columns(&header, report, filter, err);
    mcv_names_release(&header.names);
    mcv_pool_release(&header.pool);
    return result;
}

void mcv_report_moments(const struct mcv_filter_report *report, const struct mcv_weighted_moments *moments,
                        size_t count, struct mcv_text *rows)
{
    for (size_t c = 0; c < count; c++) {
        mcv_cell_number(rows, moments[c].mean, report->digits);
        mcv_cell_number(rows, sqrt(moments[c].variance), report->digits);
    }
}

int mcv_report_filtered(const struct mcv_filter_report *report, const struct mcv_filter *filter, const char *time,
                        struct mcv_text *rows, struct mcv_error *err)
{
    const struct mcv_particles *particles = &filter->particles;
    size_t count = report->quantiles.count;
    double levels[MCV_MAX_PERCENTAGES], quantiles[MCV_MAX_PERCENTAGES];
    for (size_t k = 0; k < count; k++)
        levels[k] = report->quantiles.items[k] / 100;
    if (report->time)
        mcv_cell_text(rows, time);
    for (size_t c = 0; c < particles->columns; c++) {
        mcv_report_moments(report, &filter->moments[c], 1, rows);
        if (count && mcv_weights_quantiles(&filter->particles.weights, particles->values + c * particles->stride,
                                           filter->moments[c], levels, count, filter->active, quantiles, err))
            return -1;
        for (size_t k = 0; k < count; k++)
            mcv_cell_number(rows, quantiles[k], report->digits);
    }
    return 0;
}

static void add_step(const struct mcv_filter *filter, struct mcv_text *rows)
{
    char digits[MCV_NUMBER_SIZE];
    mcv_text_append(rows, digits, mcv_print_integer(digits, (int64_t)filter->particles.step) - digits);
    mcv_text_char(rows, '\t');
}

void mcv_report_progress(const struct mcv_filter_report *report, const struct mcv_filter *filter, struct mcv_text *rows)
{
    add_step(filter, rows);
    mcv_cell_number(rows, filter->particles.weights.effective_count, report->digits);
    mcv_cell_number(rows, filter->particles.log_likelihood, report->digits);
    mcv_row_end(rows);
}

struct listing {
    const struct mcv_filter_report *report;
    const struct mcv_filter *filter;
    const char *time;
    struct mcv_output *output;
    struct mcv_text *texts; /* for each worker */
};

int mcv_report_particle_header(const struct mcv_filter_report *report, const struct mcv_filter *filter,
                               struct mcv_output *output, struct mcv_error *err)
{
    struct mcv_text row = {0};
    if (report->time)
        mcv_cell_text(&row, report->time);
    for (size_t c = 0; c < filter->particles.columns; c++)
        mcv_cell_text(&row, filter->program->names[c]);
    mcv_text_string(&row, ".step\t.log_weight\n");
    int result = mcv_output_drain(output, &row, err);
    free(row.data);
    return result;
}

static int list_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)err;
    const struct listing *listing = context;
    const struct mcv_particles *particles = &listing->filter->particles;
    struct mcv_text rows = listing->texts[worker]; /* a copy, so that workers write to no shared cache line */

    size_t first = block * MCV_WEIGHTS_BLOCK;
    for (size_t i = first; i < first + mcv_block_size(particles->count, block); i++) {
        double share = mcv_weights_share(&particles->weights, i);
        if (share == 0)
            continue;
        if (listing->report->time)
            mcv_cell_text(&rows, listing->time);
        for (size_t c = 0; c < particles->columns; c++)
            mcv_cell_number(&rows, particles->values[c * particles->stride + i], listing->report->digits);
        add_step(listing->filter, &rows);
        mcv_cell_number(&rows, log(share), listing->report->digits);
        mcv_row_end(&rows);
    }
    listing->texts[worker] = rows;
    return 0;
}

static int write_block(void *context, size_t block, int worker, struct mcv_error *err)
{
    (void)block;
    const struct listing *listing = context;
    return mcv_output_drain(listing->output, &listing->texts[worker], err);
}

int mcv_report_particles(const struct mcv_filter_report *report, const struct mcv_filter *filter, const char *time,
                         struct mcv_output *output, struct mcv_error *err)
{
    static const struct mcv_pipeline stages = {NULL, list_block, write_block};
    struct listing listing = {report, filter, time, output, mcv_alloc(filter->threads, sizeof *listing.texts, err)};
    if (!listing.texts)
        return -1;
    int result = mcv_parallel_ordered(filter->active, filter->particles.weights.block_count, &stages, &listing, err);
    for (int i = 0; i < filter->threads; i++)
        free(listing.texts[i].data);
    free(listing.texts);
    return result;
}
