#include "sample/filter_series.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sample/smooth.h"

/* Rows from a file are written in batches, but not held back for long. */
enum { BATCH_BYTES = 1 << 16, BATCH_PARTICLE_STEPS = 1 << 22 };

/* The Monte Carlo error, in sds of a state, that is too much if it lasts for about so many rows. */
#define MOST_NOISE 0.2
enum { NOISE_ROWS = 20 };

struct collapse {
    uint64_t rows;
    struct mcv_place first;
    double effective_count; /* at the first */
};

struct series {
    struct mcv_job *job;
    const struct mcv_filtering *filtering;
    struct mcv_filter_report report; /* with the table's own spelling of the time */
    struct mcv_reader *reader;
    struct mcv_filter *filter;
    size_t time_column;
    double *row;
    struct mcv_text text; /* not yet written */
    size_t unwritten_work;
    struct collapse collapse;
    double noise;            /* a running mean of the filter's */
    struct mcv_place inbred; /* where that first was too much */

    struct mcv_smoother *smoother; /* or NULL */
    size_t *openings;              /* in `text`, where each row's smoothed cells go */
    size_t opening_count, opening_capacity;
};

static int find_time(struct series *s, struct mcv_error *err)
{
    size_t count;
    const char *const *names = mcv_reader_names(s->reader, &count);
    ptrdiff_t column = mcv_find_column(names, count, s->report.time);
    if (column < 0)
        return mcv_fail(err, MCV_BAD_USAGE, "--time: the table has no column named %s", s->report.time);
    s->time_column = column;
    s->report.time = names[column];
    return 0;
}

static int read_time(struct series *s, struct mcv_error *err)
{
    struct mcv_place place = mcv_reader_place(s->reader);
    uint64_t step = s->filter->particles.step;
    double before = s->row[MCV_ROW_T], time = (double)step + 1;
    if (s->report.time && mcv_reader_number(s->reader, s->time_column, &time, err))
        return -1;
    if (!isfinite(time))
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%" PRIu64 ": the row has no time in column %s", place.file, place.line,
                        s->report.time);
    if (step && time < before)
        return mcv_fail(err, MCV_BAD_INPUT, "%s:%" PRIu64 ": time runs backwards, to %s: sort the rows by %s",
                        place.file, place.line, mcv_reader_text(s->reader, s->time_column), s->report.time);
    s->row[MCV_ROW_T] = time;
    s->row[MCV_ROW_DT] = step || !s->report.time ? time - before : 0;
    return 0;
}

/* Fewer particles than this carry too little to give a mean and a spread. */
static bool collapsed(const struct series *s, double effective_count)
{
    return s->filter->program->has_density &&
           effective_count < fmax(1.5, fmin((double)s->filtering->settings.count / 4, 5));
}

/* A live stream may never end. */
static void warn_if_live(const struct series *s, struct mcv_place place)
{
    if (mcv_reader_may_wait(s->reader))
        mcv_note(s->job, MCV_NOTE_WARNING, "%s:%" PRIu64 ": the particles collapsed", place.file, place.line);
}

static void watch_collapse(struct series *s)
{
    double effective_count = s->filter->particles.weights.effective_count;
    if (!collapsed(s, effective_count) || s->collapse.rows++)
        return;
    s->collapse.first = mcv_reader_place(s->reader);
    s->collapse.effective_count = effective_count;
    warn_if_live(s, s->collapse.first);
}

/* Where states move little, the weights can be even while all particles stem from a few. */
static void watch_noise(struct series *s)
{
    s->noise += (fmin(s->filter->noise, 1) - s->noise) / NOISE_ROWS;
    if (s->noise < MOST_NOISE * MOST_NOISE || s->inbred.line)
        return;
    s->inbred = mcv_reader_place(s->reader);
    warn_if_live(s, s->inbred);
}

static int add_estimates(struct series *s, const char *time, struct mcv_error *err)
{
    if (mcv_report_filtered(&s->report, s->filter, time, &s->text, err))
        return -1;
    if (s->smoother) {
        if (MCV_RESERVE(s->openings, s->opening_capacity, s->opening_count + 1, err) ||
            mcv_smoother_note(s->smoother, s->row, err))
            return -1;
        s->openings[s->opening_count++] = s->text.length;
    }
    mcv_report_progress(&s->report, s->filter, &s->text);
    return 0;
}

static int add_row(struct series *s, struct mcv_error *err)
{
    const char *time = s->report.time ? mcv_reader_text(s->reader, s->time_column) : NULL;
    size_t start = s->text.length;
    if (add_estimates(s, time, err)) {
        s->text.length = start; /* the rows before it are still written, but no part of this one */
        return -1;
    }
    struct mcv_output *particles = s->filtering->particles;
    return particles ? mcv_report_particles(&s->report, s->filter, time, particles, err) : 0;
}

static int take_row(struct series *s, struct mcv_error *err)
{
    if (read_time(s, err) || mcv_program_read_row(s->filter->program, s->row, 1, err))
        return -1;
    if (mcv_filter_step(s->filter, s->row, err)) {
        struct mcv_place place = mcv_reader_place(s->reader);
        return mcv_fail(err, err->status, "%s:%" PRIu64 ": row %" PRIu64 ": %s", place.file, place.line,
                        s->filter->particles.step + 1, err->message);
    }
    watch_collapse(s);
    watch_noise(s);
    s->unwritten_work += s->filtering->settings.count;
    mcv_progress(s->job, "rows", (double)s->filter->particles.step, 0);
    return add_row(s, err);
}

static int take_rows(struct series *s, struct mcv_error *err)
{
    for (;;) {
        if (!s->smoother && (s->text.length >= BATCH_BYTES || s->unwritten_work >= BATCH_PARTICLE_STEPS ||
                             mcv_reader_may_wait(s->reader))) {
            s->unwritten_work = 0;
            if (mcv_output_drain(s->filtering->rows, &s->text, err))
                return -1;
        }
        int found = mcv_reader_next(s->reader, err);
        if (found <= 0)
            return found;
        if (take_row(s, err))
            return -1;
    }
}

static int write_smoothed(struct series *s, struct mcv_smoothed *smoothed, struct mcv_error *err)
{
    size_t columns = s->filter->particles.columns, done = 0;
    struct mcv_text rows = {0};
    int result = s->text.failed ? mcv_fail_memory(err) : mcv_smoother_finish(s->smoother, s->job, smoothed, err);
    for (size_t i = 0; !result && i <= s->opening_count; i++) {
        bool last = i == s->opening_count;
        size_t end = last ? s->text.length : s->openings[i];
        mcv_text_append(&rows, s->text.data + done, end - done);
        done = end;
        if (!last)
            mcv_report_moments(&s->report, smoothed->moments + i * columns, columns, &rows);
        if (last || rows.length >= BATCH_BYTES)
            result = mcv_output_drain(s->filtering->rows, &rows, err);
    }
    free(rows.data);
    free(smoothed->moments);
    return result;
}

static int judge(const struct series *s, const struct mcv_smoothed *smoothed, struct mcv_error *err)
{
    const struct collapse *collapse = &s->collapse;
    if (collapse->rows)
        return mcv_fail(err, MCV_UNTRUSTED,
                        "%s:%" PRIu64 ": the particles collapsed to an effective %.2g of %zu (%" PRIu64
                        " such row%s in all), so results from there on may be wrong: raise -n, or if the row is an "
                        "outlier allow for it with wider tails, such as student_t's",
                        collapse->first.file, collapse->first.line, collapse->effective_count,
                        s->filtering->settings.count, collapse->rows, collapse->rows == 1 ? "" : "s");
    if (s->inbred.line)
        return mcv_fail(err, MCV_UNTRUSTED,
                        "%s:%" PRIu64 ": the particles collapsed into a few families, so results from about there on "
                        "may be wrong: raise -n, narrow the priors, or drop the next of a state that hardly moves",
                        s->inbred.file, s->inbred.line);
    if (s->smoother && collapsed(s, smoothed->least_effective_count))
        return mcv_fail(err, MCV_UNTRUSTED, "smoothing collapsed to an effective %.2g particles at row %zu: raise -n",
                        smoothed->least_effective_count, smoothed->weakest_step + 1);
    return 0;
}

/* The rows before a bad one are still written. */
static int run(struct series *s, struct mcv_error *err)
{
    struct mcv_error stop = {0};
    struct mcv_smoothed smoothed = {0};
    int stopped = take_rows(s, &stop);
    int failed = s->smoother ? write_smoothed(s, &smoothed, err) : mcv_output_drain(s->filtering->rows, &s->text, err);
    if (stopped && !(failed && stop.status == MCV_UNTRUSTED))
        return mcv_fail(err, stop.status, "%s", stop.message);
    return failed ? -1 : judge(s, &smoothed, err);
}

int mcv_filter_series(struct mcv_job *job, const struct mcv_program *program, const struct mcv_filtering *filtering,
                      struct mcv_error *err)
{
    struct series s = {job, filtering, filtering->report, program->reader};
    bool failed =
        (s.report.time && find_time(&s, err)) || !(s.row = mcv_alloc(program->row_size, sizeof *s.row, err)) ||
        !(s.filter = mcv_filter_new(job, program, &filtering->settings, err)) ||
        (s.report.smooth && !(s.smoother = mcv_smoother_new(s.filter, err))) ||
        mcv_report_header(&s.report, s.filter, &s.text, err) ||
        (filtering->particles && mcv_report_particle_header(&s.report, s.filter, filtering->particles, err)) ||
        run(&s, err);
    mcv_smoother_free(s.smoother);
    mcv_filter_free(s.filter);
    free(s.row);
    free(s.text.data);
    free(s.openings);
    return failed ? -1 : 0;
}
