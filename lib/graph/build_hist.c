/* Histograms. */
#include <math.h>

#include "graph/build.h"

enum { FEWEST_BINS = 5, MOST_BINS = 120 };

/* Bins are equally wide in the units of the axis: decades, if it is logarithmic. */
struct bins {
    size_t count;
    double start, width;
    double low, high; /* the values that they take in */
    bool logarithmic;
    bool units; /* each stands for one value, so its height is a share and not a density */
    bool lone;  /* there is only one value */
    double *edges;
};

static double in_units(const struct bins *bins, double value)
{
    return bins->logarithmic ? log10(value) : value;
}

/* Freedman and Diaconis's rule, with the spread of the densest part, so that separate modes keep their shapes. */
static double bins_wanted(const struct mcv_spread *spread, double span, double effective, enum mcv_bin_style style)
{
    double root = cbrt(effective), count = 1.5 * root;
    if (spread->quarter > 0 && effective > 20)
        count = fmax(count, span / (4.6 * spread->quarter / root));
    return ceil(fmin(fmax(count, FEWEST_BINS), style == MCV_BINS_ALONE ? MOST_BINS : MOST_BINS / 3));
}

static void size_bins(const struct mcv_build *b, struct bins *bins, const struct mcv_spread *spread, double effective,
                      enum mcv_bin_style style)
{
    double low = in_units(bins, bins->low), span = in_units(bins, bins->high) - low, grain = spread->grain;
    double count = b->request->bins ? b->request->bins : bins_wanted(spread, span, effective, style);
    bins->start = low;
    if (grain > 0 && !b->request->bins && span / grain < 1e6) {
        /* Each bin takes the same number of the values that can occur. */
        double first = spread->least + ceil((low - spread->least) / grain - 1e-6) * grain;
        double values = fmax(floor((low + span - first) / grain + 1e-6) + 1, 1);
        bins->width = grain * (spread->whole && values <= 60 ? 1 : fmax(round(values / count), 1));
        bins->start = first - grain / 2;
        count = ceil(values * grain / bins->width - 1e-6);
        bins->units = spread->whole && bins->width == 1;
    } else if (span > 4e-16 * fabs(low) && span > 1e-300) {
        count = fmax(fmin(count, floor(span / (4e-16 * fabs(low)))), 1);
        bins->width = in_units(bins, bins->high) / count - low / count;
    } else {
        count = 1;
        bins->width = fabs(low) > 1e-290 ? fabs(low) / 50 : 1;
        bins->start = low - bins->width / 2;
        bins->lone = true;
    }
    bins->count = (size_t)count;
}

static int make_bins(struct mcv_build *b, struct bins *bins, const struct mcv_axis *axis, struct mcv_field *field,
                     const struct mcv_axis_request *range, double effective, enum mcv_bin_style style)
{
    *bins = (struct bins){.logarithmic = axis->scale == MCV_SCALE_LOG};
    const struct mcv_spread *spread = mcv_spread_of(b->sheet, field, bins->logarithmic, b->err);
    if (!spread)
        return -1;
    if (axis->scale == MCV_SCALE_CATEGORIES) {
        *bins = (struct bins){axis->category_count, -0.5, 1, 0, (double)axis->category_count, .units = true};
    } else {
        bins->low = range->has_low ? range->low : axis->low;
        bins->high = range->has_high ? range->high : axis->high;
        if (!b->request->bins && bins->low < spread->most && bins->high > spread->least)
            bins->low = fmax(bins->low, spread->least), bins->high = fmin(bins->high, spread->most);
        bins->high = fmax(bins->high, bins->low);
        size_bins(b, bins, spread, effective * spread->effective, style);
    }
    if (!(bins->edges = mcv_build_alloc(b, bins->count + 1, sizeof *bins->edges)))
        return -1;
    for (size_t i = 0; i <= bins->count; i++) {
        double edge = 2 * (bins->start / 2 + (double)i * (bins->width / 2));
        bins->edges[i] = bins->logarithmic ? pow(10, edge) : edge;
    }
    return 0;
}

/* Adds the rows' weights to `sums`, and returns the weight of all that have a value, binned or not. */
static double fill_bins(const struct bins *bins, const double *values, const double *weights, struct mcv_rows rows,
                        double *sums)
{
    double total = 0, per_half = 2 / bins->width, last = (double)bins->count - 1;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = mcv_row_at(rows, i);
        double value = values[row], weight = weights ? weights[row] : 1;
        total += isnan(value) ? 0 : weight;
        if (value >= bins->low && value <= bins->high) {
            double place = (in_units(bins, value) / 2 - bins->start / 2) * per_half;
            sums[place > 0 ? (size_t)MCV_MIN(place, last) : 0] += weight;
        }
    }
    return total;
}

static const char *height_label(const struct mcv_build *b, const struct bins *bins, bool counts)
{
    if (counts)
        return b->sheet->weights ? "weight" : "count";
    return bins->units || bins->lone ? "share" : bins->logarithmic ? "density per decade" : "density";
}

struct histogram {
    struct bins bins;
    struct mcv_panel *panel;
    struct mcv_field *field;
    enum mcv_bin_style style;
    bool counts;
    double *base;       /* of the next series */
    double total, seen; /* the weight of the first series, and of its part that is binned */
};

static int add_series(struct mcv_build *b, struct histogram *h, const struct mcv_series *series, bool crowded)
{
    const struct bins *bins = &h->bins;
    double *heights = mcv_build_alloc(b, bins->count, sizeof *heights);
    if (!heights)
        return -1;
    double total = fill_bins(bins, h->field->values, b->sheet->weights, series->rows, heights);
    bool first = h->total == 0;
    h->total = first ? total : h->total;
    /* Stacked on the accepted draws, the rejected ones show the envelope at its true height. */
    double whole = b->plan.stacked ? h->total : total;
    for (size_t i = 0; i < bins->count; i++) {
        h->seen += first ? heights[i] : 0;
        heights[i] =
            h->base[i] + (h->counts || whole == 0 ? heights[i] : heights[i] / whole / (bins->lone ? 1 : bins->width));
    }
    struct mcv_layer layer = {MCV_MARK_BINS,
                              series->name,
                              bins->count,
                              bins->edges,
                              heights,
                              h->base,
                              .colour = series->colour,
                              .opacity = crowded && !b->plan.stacked ? 0.16 : 0,
                              .across = h->style == MCV_BINS_BESIDE,
                              .beside = (bins->units || bins->lone) && !crowded};
    if (b->plan.stacked)
        h->base = heights;
    return h->style == MCV_BINS_ALONE ? mcv_build_add(b, h->panel, &layer)
                                      : mcv_chart_add_layer(b->chart, h->panel, &layer, b->err);
}

static struct mcv_panel *start_panel(struct mcv_build *b, struct mcv_field *field, enum mcv_bin_style style)
{
    struct mcv_panel *trace = b->chart->last;
    bool beside = style == MCV_BINS_BESIDE;
    struct mcv_panel *panel = mcv_build_panel(b, beside ? NULL : field, NULL);
    if (!panel || (!beside && mcv_build_focus(b, &panel->x, field)))
        return NULL;
    if (beside)
        panel->y = trace->y;
    (beside ? &panel->y : &panel->x)->settled = false;
    struct mcv_axis *heights = beside ? &panel->x : &panel->y;
    heights->tight_low = true;
    panel->equal = false;
    if (style != MCV_BINS_ALONE)
        heights->hidden = true, heights->scale = MCV_SCALE_LINEAR;
    return panel;
}

static int add_variable(struct mcv_build *b, struct histogram *h, struct mcv_rows rows, size_t variable, bool overlaid)
{
    size_t count;
    const struct mcv_series *series = mcv_build_series(b, rows, variable, &count);
    if (!series)
        return -1;
    for (size_t i = 0; i < count; i++) {
        const struct mcv_series *next = &series[b->plan.stacked ? count - 1 - i : i];
        if (next->rows.count && add_series(b, h, next, overlaid || count > 1))
            return -1;
    }
    return 0;
}

static int start_histogram(struct mcv_build *b, struct histogram *h, struct mcv_rows rows)
{
    bool beside = h->style == MCV_BINS_BESIDE;
    struct mcv_axis *values = beside ? &h->panel->y : &h->panel->x;
    const struct mcv_groups *groups = b->plan.colour ? mcv_groups_of(b->sheet, b->plan.colour, b->err) : NULL;
    if (b->plan.colour && !groups)
        return -1;
    double share = (double)rows.count / (double)b->sheet->row_count / (groups ? sqrt((double)groups->count) : 1);
    h->counts = b->request->counts || values->scale == MCV_SCALE_DATES || values->scale == MCV_SCALE_TIMES;
    if (make_bins(b, &h->bins, values, h->field, beside ? &b->request->y_axis : &b->request->x_axis, share, h->style))
        return -1;
    h->counts |= h->bins.width > 1e290; /* a density would underflow */
    if (h->bins.count == 1 && values->scale == MCV_SCALE_LINEAR)
        mcv_axis_include(values, (double[]){h->bins.start - 2 * h->bins.width, h->bins.start + 3 * h->bins.width}, 2);
    if (h->style == MCV_BINS_ALONE) {
        h->panel->y.label = height_label(b, &h->bins, h->counts);
        h->panel->y.whole = h->counts && !b->sheet->weights;
    }
    return (h->base = mcv_build_alloc(b, h->bins.count, sizeof *h->base)) ? 0 : -1;
}

static int finish_histogram(struct mcv_build *b, const struct histogram *h)
{
    const struct bins *bins = &h->bins;
    if (h->style == MCV_BINS_DIAGONAL || h->total == 0 || h->field->type == MCV_FIELD_TEXT)
        return 0;
    struct mcv_curve_fit fit = {bins->edges[0],     bins->edges[bins->count],
                                h->seen / h->total, h->counts ? h->total * bins->width : 1,
                                bins->units,        h->style == MCV_BINS_BESIDE};
    return mcv_add_curves(b, h->panel, h->field->name, &fit);
}

int mcv_add_histogram(struct mcv_build *b, struct mcv_field *field, struct mcv_rows rows, enum mcv_bin_style style)
{
    struct histogram h = {.panel = start_panel(b, field, style), .field = field, .style = style};
    if (!h.panel || start_histogram(b, &h, rows) || add_variable(b, &h, rows, 0, false))
        return -1;

    return finish_histogram(b, &h);
}

/* Several variables in one panel, each in the bins that suit it. */
static int add_overlaid(struct mcv_build *b, struct mcv_rows rows)
{
    const struct mcv_plan *plan = &b->plan;
    struct histogram h = {.panel = start_panel(b, plan->ys[0], MCV_BINS_ALONE), .field = plan->ys[0]};
    if (!h.panel)
        return -1;
    size_t i = 0;
    do {
        struct mcv_axis all = h.panel->x;
        h.panel->x.low = INFINITY, h.panel->x.high = -INFINITY;
        h.field = plan->ys[i], h.total = h.seen = 0;
        if (mcv_build_focus(b, &h.panel->x, h.field) || start_histogram(b, &h, rows))
            return -1;
        h.panel->x = all;
        if (add_variable(b, &h, rows, i, true))
            return -1;
    } while (++i < plan->y_count);
    h.panel->x.label = "value";
    return finish_histogram(b, &h);
}

int mcv_build_hist(struct mcv_build *b, struct mcv_rows rows)
{
    bool overlaid = b->plan.y_count > 1 && !b->plan.apart;
    mcv_build_tile(b, overlaid ? 1 : b->plan.y_count);
    if (overlaid)
        return add_overlaid(b, rows);
    for (size_t i = 0; i < b->plan.y_count; i++)
        if (mcv_add_histogram(b, b->plan.ys[i], rows, MCV_BINS_ALONE))
            return -1;
    return 0;
}
