/* mcgraph: draw a table. */
#include <stdlib.h>

#include "base/cli.h"
#include "graph/graph.h"

int main(int argc, char **argv)
{
    struct mcv_chart_request r = {0};
    const struct mcv_option options[] = {
        MCV_OPT_CHOICE("kind", 'k', &r.kind, MCV_CHART_KINDS, "the kind of chart (auto)"),
        MCV_OPT_STRING("x", 'x', &r.x, "NAME", "the column along the axis; by itself, a histogram"),
        MCV_OPT_LIST("y", 'y', &r.ys, "NAME,...", "the columns to draw"),
        MCV_OPT_STRING("color", 'c', &r.colour, "NAME", "colour the rows by this column"),
        MCV_OPT_STRING("size", 0, &r.size, "NAME", "give points an area in proportion to this column"),
        MCV_OPT_STRING("error", 0, &r.error, "NAME", "show twice this column on each side of y"),
        MCV_OPT_STRING("band", 0, &r.band, "LOW,HIGH", "show the stretch between these columns"),
        MCV_OPT_STRING("panel", 0, &r.panel, "NAME", "draw a panel for each value of this column"),
        MCV_OPT_STRING("frames", 0, &r.frames, "NAME", "draw a picture for each value of this column"),
        MCV_OPT_LIST("curve", 0, &r.curves, "FORMULA", "draw a formula in x too"),
        MCV_OPT_FLAG("unscaled", 0, &r.unscaled, "do not scale a curve to the histogram's area"),
        MCV_OPT_STRING("over", 0, &r.over, "IMAGE", "draw on an image, with x and y in its pixels"),
        MCV_OPT_INT("bins", 0, &r.bins, 1, MCV_MAX_BINS, "N", "give a histogram N bins"),
        MCV_OPT_FLAG("counts", 0, &r.counts, "show a histogram's counts, and not its density"),
        MCV_OPT_CHOICE("log", 0, &r.log_axes, MCV_LOG_AXES, "make these axes logarithmic"),
        {"xrange", 0, mcv_option_set_range, &r.x_axis, "LO:HI", "the ends of the horizontal axis"},
        {"yrange", 0, mcv_option_set_range, &r.y_axis, "LO:HI", "the ends of the vertical axis"},
        MCV_OPT_FLAG("equal", 0, &r.equal, "give both axes the same scale"),
        MCV_OPT_STRING("title", 't', &r.title, "TEXT", "write TEXT above the chart"),
        MCV_OPT_STRING("xlabel", 0, &r.x_axis.label, "TEXT", "name the horizontal axis"),
        MCV_OPT_STRING("ylabel", 0, &r.y_axis.label, "TEXT", "name the vertical axis"),
        MCV_OPT_CHOICE("format", 0, &r.page.format, MCV_PAGE_FORMATS, "what to write (by the name of -o, else png)"),
        MCV_OPT_INT("width", 0, &r.page.width, MCV_LEAST_PAGE_SIDE, MCV_MOST_PAGE_SIDE, "PIXELS",
                    "the picture's width"),
        MCV_OPT_INT("height", 0, &r.page.height, MCV_LEAST_PAGE_SIDE, MCV_MOST_PAGE_SIDE, "PIXELS", "its height"),
        MCV_OPT_REAL("scale", 0, &r.page.scale, 0.5, 16, "S", "draw S pixels to a point (2)"),
        MCV_OPT_STRING("font", 0, &r.page.font, "FAMILY", "write in this font (DejaVu Sans)"),
        MCV_OPT_FLAG("dark", 0, &r.dark, "draw light on dark"),
        MCV_TABLE_OPTIONS(&r.format),
        {0},
    };
    const struct mcv_tool tool = {"mcgraph", "[FILE...]", "Draw a table, as PNG, SVG or PDF.", MCV_CLI_THREADS,
                                  options};
    struct mcv_cli cli;
    struct mcv_error err = {0};
    mcv_cli_parse(&cli, &tool, argc, argv);
    if (!r.page.format)
        r.page.format = mcv_page_format_of(cli.output_path, &err);
    if (r.page.format > 0 && mcv_cli_output(&cli, &err) &&
        mcv_draw_tables(&cli.job, cli.operands, cli.operand_count, &r, cli.output, &err))
        mcv_cli_discard_output(&cli);
    mcv_fonts_release();
    free(r.ys.items);
    free(r.curves.items);
    return mcv_cli_finish(&cli, &err);
}
