/* Charts of awkward tables under any options. The bytes choose from lists, since the table reader has its own target.
 */
#include <string.h>

#include "base/memory.h"
#include "graph/graph.h"
#include "input.h"

static const char *const headers[] = {"a",
                                      "a b",
                                      "a b c d",
                                      "x y .pixel",
                                      "a b name estimate stderr evals",
                                      "a x x_sd x_q5 x_q95 x_smooth x_smooth_sd .step .ess .loglik",
                                      "a x .step .log_weight",
                                      "a b .log_weight",
                                      "a b .accepted",
                                      "a b .chain .iteration",
                                      "frame id x y w h confidence",
                                      "variable mean sd mcse q5 q95 rhat",
                                      "state probability",
                                      "state 1 2",
                                      "property value",
                                      "threshold recall precision f",
                                      "truth a b .other",
                                      "fold measure training held_out",
                                      "filter class response likelihood_ratio",
                                      "layer kind stride weights",
                                      "file x y a",
                                      "file sky road",
                                      "a b b_lo b_hi",
                                      ".step .ess .loglik"};
static const char *const cells[] = {"0",          "1",
                                    "2",          "0.5",
                                    "-1",         "NA",
                                    "inf",        "-inf",
                                    "1.7e308",    "-1.7e308",
                                    "5e-324",     "1e-300",
                                    "1e15",       "a",
                                    "b\xff",      "2024-01-01",
                                    "9999-12-31", "12:30",
                                    "1e-308",     "1e-320",
                                    "1e300",      "1.0000000000000002"};
static const char *const names[] = {"a", "b", "x", "y", ".row", ".step", ".log_weight", "a,b", "name", ".chain"};
static const char *const formulas[] = {"x", "1/x", "normal_pdf(x, 0, 1)", "log(a)"};

struct bytes {
    const uint8_t *next, *end;
};

static unsigned take(struct bytes *bytes)
{
    return bytes->next < bytes->end ? *bytes->next++ : 0;
}

static const char *take_name(struct bytes *bytes)
{
    unsigned choice = take(bytes) - 1;
    return choice < MCV_COUNT(names) ? names[choice] : NULL;
}

static struct mcv_axis_request take_range(struct bytes *bytes)
{
    static const double ends[] = {-1e308, -1, 0, 1e-300, 1, 1.000001, 1e9, 1e308};
    unsigned choice = take(bytes), low = choice & 7, high = choice >> 3 & 7;
    return (struct mcv_axis_request){NULL, choice & 64, (choice & 128) && high > low, ends[low], ends[high]};
}

static void make_table(struct bytes *bytes, struct mcv_text *table)
{
    const char *header = headers[take(bytes) % MCV_COUNT(headers)];
    size_t width = 1;
    for (const char *c = header; *c; c++)
        width += *c == ' ';
    mcv_text_printf(table, "%s\n", header);
    while (bytes->next < bytes->end)
        for (size_t i = 0; i < width; i++) {
            unsigned choice = take(bytes);
            if (choice < MCV_COUNT(cells))
                mcv_text_string(table, cells[choice]);
            else
                mcv_text_number(table, choice / 4.0, 0);
            mcv_text_char(table, i + 1 < width ? ' ' : '\n');
        }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct fuzz_file file;
    if (!*file.path && atexit(mcv_fonts_release))
        abort();
    struct bytes bytes = {data, data + MCV_MIN(size, 200)};
    struct mcv_argument y = {.value = take_name(&bytes)}, curve = {.value = formulas[take(&bytes) % 4]};
    struct mcv_chart_request request = {.ys = {&y, y.value != NULL}, .page = {.width = 160, .height = 120}};
    const char **parts[] = {&request.x,    &request.colour, &request.size,  &request.error,
                            &request.band, &request.panel,  &request.frames};
    for (size_t i = 0; i < MCV_COUNT(parts); i++)
        *parts[i] = take_name(&bytes);
    request.kind = (int)(take(&bytes) % (MCV_CHART_MATRIX + 1));
    request.x_axis = take_range(&bytes);
    request.y_axis = take_range(&bytes);
    unsigned flags = take(&bytes);
    request.log_axes = (int)flags & 3;
    request.curves = (struct mcv_argument_list){&curve, flags >> 2 & 1};
    request.bins = (int)flags & 8, request.counts = flags & 16, request.equal = flags & 32;
    request.page.format = flags & 64 ? MCV_PAGE_TSV : MCV_PAGE_PNG;
    struct mcv_text table = {0};
    make_table(&bytes, &table);

    struct mcv_job job = MCV_JOB_DEFAULTS;
    struct mcv_error err = {0};
    const char *path = fuzz_file_fill(&file, table.data, table.length);
    struct mcv_output *output = mcv_output_open(&job, "/dev/null", &err);
    /* No table may put cairo in an error state, or ask for all memory. */
    if (output && mcv_draw_tables(&job, &path, 1, &request, output, &err) &&
        (strstr(err.message, "cannot draw") || strstr(err.message, "memory") || !err.status))
        abort();
    mcv_output_abandon(output);
    mcv_job_release(&job);
    free(table.data);
    return 0;
}
