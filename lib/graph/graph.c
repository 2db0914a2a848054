#include "graph/graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "graph/build.h"
#include "graph/page.h"
#include "image/png_write.h"
#include "image/source.h"

static int read_end(const char *begin, const char *end, bool *given, double *value, struct mcv_error *err)
{
    struct mcv_habits habits = {.decimal_point = true};
    *given = begin < end;
    if (!*given || (mcv_number_read(begin, end, &habits, value) == MCV_VALUE_NUMBER && isfinite(*value)) ||
        mcv_date_read(begin, end, &habits, value) == MCV_VALUE_NUMBER)
        return 0;
    return mcv_fail(err, MCV_BAD_USAGE, "'%.*s' is not a finite number or a date", (int)(end - begin), begin);
}

int mcv_option_set_range(const struct mcv_option *option, const char *value, struct mcv_error *err)
{
    struct mcv_axis_request *axis = option->target;
    size_t colons = 0;
    for (const char *c = value; *c; c++)
        colons += *c == ':';
    if (colons % 2 == 0)
        return mcv_fail(err, MCV_BAD_USAGE, "'%s' is not LO:HI", value);
    const char *middle = strchr(value, ':'); /* times have colons of their own */
    for (size_t i = 0; i < colons / 2; i++)
        middle = strchr(middle + 1, ':');
    if (read_end(value, middle, &axis->has_low, &axis->low, err) ||
        read_end(middle + 1, value + strlen(value), &axis->has_high, &axis->high, err))
        return -1;
    if (axis->has_low && axis->has_high && axis->low >= axis->high)
        return mcv_fail(err, MCV_BAD_USAGE, "the range %s is empty or reversed", value);
    return 0;
}

int mcv_page_format_of(const char *path, struct mcv_error *err)
{
    static const char *const endings[] = {
        [MCV_PAGE_PNG] = ".png", [MCV_PAGE_SVG] = ".svg", [MCV_PAGE_PDF] = ".pdf", [MCV_PAGE_TSV] = ".tsv"};
    static const char *const others[] = {".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".eps", ".ps", ".bmp", ".webp"};
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (int format = MCV_PAGE_PNG; ending && format <= MCV_PAGE_TSV; format++)
        if (!strcasecmp(ending, endings[format]))
            return format;
    for (size_t i = 0; ending && i < MCV_COUNT(others); i++)
        if (!strcasecmp(ending, others[i]))
            return mcv_fail(err, MCV_BAD_USAGE, "%s: the formats are .png, .svg and .pdf", path);
    return MCV_PAGE_PNG;
}

static int check_request(const struct mcv_chart_request *request, size_t count, const struct mcv_output *output,
                         struct mcv_error *err)
{
    if (request->curves.count > MCV_MAX_CURVES)
        return mcv_fail(err, MCV_BAD_USAGE, "more than the limit of %d curves", MCV_MAX_CURVES);
    if (request->kind == MCV_CHART_CURVE && count)
        return mcv_fail(err, MCV_BAD_USAGE, "--kind curve reads no table");
    if (request->frames && request->page.format == MCV_PAGE_SVG)
        return mcv_fail(err, MCV_BAD_USAGE, "SVG holds one picture: write --frames as PNG or PDF");
    if (request->page.format == MCV_PAGE_PDF && mcv_output_is_terminal(output))
        return mcv_fail(err, MCV_BAD_USAGE, "PDF is not written to a terminal: send it to a file or a pipe");
    return request->page.format <= MCV_PAGE_PNG ? mcv_png_check_output(output, err) : 0;
}

/* Builds the chart of some rows, with axes at least as wide as those of `widest`, which it widens in turn.
 * Then writes it, unless there is no book. */
static int draw_rows(struct mcv_build b, struct mcv_rows rows, const size_t *frame, struct mcv_chart *widest,
                     struct mcv_book *book)
{
    struct mcv_chart chart = {0};
    b.chart = &chart;
    int result = mcv_build_chart(&b, rows);
    if (!result && frame) {
        const char *name = mcv_build_group_name(&b, b.plan.frames, *frame);
        chart.title = name && chart.title ? mcv_build_text(&b, "%s: %s", chart.title, name) : name;
        result = chart.title ? 0 : -1;
    }
    struct mcv_panel *kept = widest ? widest->first : NULL;
    for (struct mcv_panel *panel = chart.first; !result && widest && panel; panel = panel->next) {
        if (!kept && !(kept = mcv_chart_add_panel(widest, b.err))) {
            result = -1;
            break;
        }
        mcv_panel_widen(kept, panel);
        mcv_panel_widen(panel, kept);
        kept = kept->next;
    }
    if (!result && book)
        result = mcv_book_add(book, &chart, b.err);
    mcv_chart_release(&chart);
    return result;
}

/* A first pass finds the axes that hold every frame. */
static int draw_frames(const struct mcv_build *b, struct mcv_rows rows, struct mcv_book *book)
{
    const struct mcv_groups *groups = mcv_groups_of(b->sheet, b->plan.frames, b->err);
    const struct mcv_rows *frames = groups ? mcv_rows_split(rows, groups, &b->sheet->pool, b->err) : NULL;
    struct mcv_chart widest = {0};
    int result = frames ? 0 : -1;
    for (int pass = 0; pass < 2; pass++)
        for (size_t frame = 0; !result && frame < groups->count; frame++) {
            result = draw_rows(*b, frames[frame], &frame, &widest, pass ? book : NULL);
            mcv_progress(b->job, "frames", (double)(frame * pass), (double)groups->count);
        }
    mcv_chart_release(&widest);
    return result;
}

static struct mcv_image *read_backdrop(struct mcv_job *job, const char *path, struct mcv_error *err)
{
    struct mcv_image *image = mcv_image_read(job, path, MCV_READ_PICTURE, err);
    if (image && !mcv_image_make_rgb8(image, err))
        return image;
    mcv_image_free(image);
    return NULL;
}

int mcv_draw_tables(struct mcv_job *job, const char *const *paths, size_t count,
                    const struct mcv_chart_request *request, struct mcv_output *output, struct mcv_error *err)
{
    struct mcv_sheet sheet = {0};
    struct mcv_build b = {request, &sheet, {request->kind, .log_axes = request->log_axes}, .job = job, .err = err};
    struct mcv_image *backdrop = NULL;
    struct mcv_book *book = NULL;
    int result = -1;
    if (check_request(request, count, output, err) || !(book = mcv_book_open(&request->page, output, err)) ||
        (request->over && !(b.backdrop = backdrop = read_backdrop(job, request->over, err))))
        goto done;
    if (request->kind != MCV_CHART_CURVE) {
        b.plan = (struct mcv_plan){0};
        if (mcv_sheet_read(&sheet, job, paths, count, &request->format, err) ||
            mcv_plan_make(&b.plan, &sheet, request, job, err))
            goto done;
    }
    struct mcv_rows rows = {.count = sheet.row_count};
    if (!(b.plan.frames ? draw_frames(&b, rows, book) : draw_rows(b, rows, NULL, NULL, book)))
        result = mcv_book_finish(book, err);
done:
    mcv_book_free(book);
    mcv_image_free(backdrop);
    mcv_sheet_release(&sheet);
    return result;
}
