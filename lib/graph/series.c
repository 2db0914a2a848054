/* Which rows get which colour. */
#include <math.h>
#include <string.h>

#include "graph/build.h"

static bool is_acceptance(const struct mcv_field *field)
{
    return !strcmp(field->name, ".accepted") && field->type == MCV_FIELD_NUMBERS;
}

const char *mcv_build_group_name(struct mcv_build *b, const struct mcv_field *field, size_t group)
{
    const char *name = field->groups->names[group];
    if (is_acceptance(field))
        return field->groups->values[group] == 0 ? "rejected" : "accepted";
    if (field->type != MCV_FIELD_NUMBERS)
        return name;
    bool counted = field->name[0] == '.' || field->derived || !strcmp(field->name, "id");
    return mcv_build_text(b, "%s%s%s", mcv_field_label(field), counted ? " " : " = ", name);
}

/* The classes of the built-in models, in the palette's nearest colours to their own. */
static uint32_t colour_of_name(const char *name, size_t number, bool dark)
{
    static const char *const names[] = {"water", "building", "vegetation", "object", "sky", "mountain"};
    for (size_t i = 0; i < MCV_COUNT(names); i++)
        if (!strcmp(name, names[i]))
            return mcv_group_colour(i, dark);
    return strcmp(name, "road") != 0 ? mcv_group_colour(number + MCV_COUNT(names), dark) : MCV_GREY;
}

static uint32_t colour_of_variable(const struct mcv_build *b, size_t variable)
{
    bool scenery = b->plan.y_count <= MCV_GROUP_COLOURS && mcv_sheet_find(b->sheet, "sky");
    return scenery ? colour_of_name(b->plan.ys[variable]->name, variable % 6, b->chart->dark)
                   : mcv_group_colour(variable, b->chart->dark);
}

static uint32_t colour_of_group(const struct mcv_build *b, const struct mcv_groups *groups, size_t group)
{
    if (is_acceptance(b->plan.colour))
        return groups->values[group] == 0 ? 0xb8b8b8 : mcv_group_colour(0, b->chart->dark);
    return isnan(groups->values[group]) ? MCV_GREY : mcv_group_colour(group, b->chart->dark);
}

static bool wants_ramp(const struct mcv_build *b)
{
    return b->plan.colour->type != MCV_FIELD_TEXT && mcv_field_variety(b->sheet, b->plan.colour) > MCV_GROUP_COLOURS;
}

int mcv_build_ramp(struct mcv_build *b, struct mcv_field *field)
{
    const struct mcv_spread *spread = mcv_spread_of(b->sheet, field, false, b->err);
    if (!spread)
        return -1;
    struct mcv_axis ramp = {mcv_field_label(field),
                            field->type == MCV_FIELD_DATES ? MCV_SCALE_DATES : MCV_SCALE_LINEAR,
                            spread->low,
                            spread->high,
                            .tight_low = true,
                            .tight_high = true,
                            .whole = spread->whole};
    b->chart->ramp = mcv_axis_framed(&ramp);
    mcv_ramp_fill(MCV_RAMP_VIVID, b->chart->palette);
    return 0;
}

/* Sets the name and colour of a group, given the chart's ramp if it has one. */
static int dress(struct mcv_build *b, const struct mcv_groups *groups, size_t group, struct mcv_series *series)
{
    const struct mcv_chart *chart = b->chart;
    series->colour = chart->ramp.label
                         ? chart->palette[mcv_ramp_tone(mcv_axis_share(&chart->ramp, groups->values[group]))]
                         : colour_of_group(b, groups, group);
    bool lone_chain = groups->count == 1 && b->plan.colour == b->sheet->chains;
    if (chart->ramp.label || lone_chain)
        return 0;
    if (groups->count > MCV_GROUP_COLOURS + (size_t)isnan(groups->values[groups->count - 1]) &&
        group >= MCV_GROUP_COLOURS - 1) {
        series->colour = MCV_GREY;
        return (series->name = mcv_build_text(b, "%zu others", groups->count - MCV_GROUP_COLOURS + 1)) ? 0 : -1;
    }
    return (series->name = mcv_build_group_name(b, b->plan.colour, group)) ? 0 : -1;
}

struct mcv_series *mcv_build_series(struct mcv_build *b, struct mcv_rows rows, size_t variable, size_t *count)
{
    const struct mcv_plan *plan = &b->plan;
    const struct mcv_groups *groups = plan->colour ? mcv_groups_of(b->sheet, plan->colour, b->err) : NULL;
    *count = groups ? groups->count : 1;
    struct mcv_series *series = groups || !plan->colour ? mcv_build_alloc(b, *count, sizeof *series) : NULL;
    if (!series)
        return NULL;
    if (!groups) {
        bool several = plan->y_count > 1 && !plan->apart;
        *series = (struct mcv_series){rows, several ? mcv_field_label(plan->ys[variable]) : NULL,
                                      several ? colour_of_variable(b, variable) : mcv_group_colour(0, b->chart->dark)};
        return series;
    }
    const struct mcv_rows *parts = mcv_rows_split(rows, groups, &b->chart->pool, b->err);
    if (!parts || (wants_ramp(b) && mcv_build_ramp(b, plan->colour)))
        return NULL;
    for (size_t group = 0; group < groups->count; group++) {
        series[group].rows = parts[group];
        if (dress(b, groups, group, &series[group]))
            return NULL;
    }
    return series;
}

static int tone_groups(struct mcv_build *b, struct mcv_rows rows, const struct mcv_layer *points, uint8_t *tones)
{
    const struct mcv_groups *groups = mcv_groups_of(b->sheet, b->plan.colour, b->err);
    if (!groups)
        return -1;
    b->chart->shaped = !is_acceptance(b->plan.colour) && !b->plan.size && groups->count <= MCV_GROUP_COLOURS;
    for (size_t group = 0; group < MCV_MIN(groups->count, (size_t)MCV_GROUP_COLOURS + 1); group++) {
        struct mcv_series series = {0};
        if (dress(b, groups, group, &series))
            return -1;
        b->chart->palette[group] = series.colour;
        struct mcv_layer key = {points->mark, series.name, .colour = series.colour,
                                .shape = b->chart->shaped ? (int)group : 0};
        if (mcv_chart_add_key(b->chart, &key, b->err))
            return -1;
    }
    for (size_t i = 0; i < rows.count; i++)
        tones[i] = MCV_MIN(groups->codes[mcv_row_at(rows, i)], (uint32_t)MCV_GROUP_COLOURS);
    return 0;
}

int mcv_build_tones(struct mcv_build *b, struct mcv_rows rows, struct mcv_layer *points)
{
    uint8_t *tones = mcv_build_alloc(b, rows.count, 1);
    if (!(points->tones = tones))
        return -1;
    if (!wants_ramp(b))
        return tone_groups(b, rows, points, tones);
    if (mcv_build_ramp(b, b->plan.colour))
        return -1;
    for (size_t i = 0; i < rows.count; i++)
        tones[i] = mcv_ramp_tone(mcv_axis_share(&b->chart->ramp, b->plan.colour->values[mcv_row_at(rows, i)]));
    return 0;
}
