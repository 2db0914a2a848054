#include "vision/legend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_TEXT_SIZE = 16, WHITE = MCV_COLOUR_KEY + 0xffffff };

struct reading {
    struct mcv_census census;
    struct mcv_class_list list;
    const char *class_file;
    int32_t ignore;
    bool by_colour;
    bool mask;    /* only black and white, which are two classes */
    bool widened; /* 8-bit values in 16 bits, each times 257 */
    struct mcv_classes *classes;
};

int mcv_legend_class(const struct mcv_legend *legend, int32_t key)
{
    for (int i = 0; i < legend->count; i++)
        if (legend->meanings[i].key == key)
            return legend->meanings[i].class;
    return -1;
}

void mcv_legend_apply(const struct mcv_legend *legend, const struct mcv_image *truth, uint8_t *classes)
{
    for (size_t pixel = 0, end; pixel < mcv_image_pixels(truth); pixel = end) {
        struct mcv_tally keys;
        end = mcv_run_end(truth, pixel);
        int class = mcv_truth_keys(truth, pixel, &keys)
                        ? mcv_legend_class(legend, legend->by_colour ? keys.colour : keys.value)
                        : -1;
        memset(classes + pixel, class < 0 ? MCV_UNLABELLED : class, end - pixel);
    }
}

static const char *spell(int32_t key, char text[KEY_TEXT_SIZE])
{
    snprintf(text, KEY_TEXT_SIZE, key >= MCV_COLOUR_KEY ? "#%06x" : "%d", key % MCV_COLOUR_KEY);
    return text;
}

static bool is_white(int32_t value)
{
    return value == 255 || value == UINT16_MAX || value == MCV_WHITE_BIT;
}

static const struct mcv_class_line *find_line(const struct mcv_class_list *list, int32_t key)
{
    for (int i = 0; i < list->count; i++)
        if (list->lines[i].value == key)
            return &list->lines[i];
    for (int i = 0; i < list->count; i++)
        if (list->lines[i].colour == key)
            return &list->lines[i];
    return NULL;
}

/* RGB files that hold only greys are most often grey files saved carelessly, unless the list gives those colours. */
static bool goes_by_colour(const struct reading *reading)
{
    bool rgb = false, listed = reading->list.count;
    for (int i = 0; i < reading->census.count; i++) {
        const struct mcv_tally *tally = &reading->census.tallies[i];
        if (tally->value == MCV_NO_KEY)
            return true;
        rgb |= tally->rgb;
        listed = listed && (tally->colour == reading->ignore || find_line(&reading->list, tally->colour));
    }
    return (rgb && listed) || (reading->list.count && reading->list.lines->value >= MCV_COLOUR_KEY);
}

static bool is_mask(const struct mcv_census *census)
{
    bool white = false;
    for (int i = 0; i < census->count; i++) {
        if (census->tallies[i].value && !is_white(census->tallies[i].value))
            return false;
        white |= census->tallies[i].value != 0;
    }
    return white;
}

static bool is_widened(const struct mcv_census *census)
{
    for (int i = 0; i < census->count; i++)
        if (census->tallies[i].value % 257)
            return false;
    return true;
}

/* The value, as it would be with 8 bits. */
static int index_of(const struct reading *reading, const struct mcv_tally *tally)
{
    return reading->widened ? tally->value / 257 : tally->value;
}

static bool is_ignored(const struct reading *reading, const struct mcv_tally *tally)
{
    if (reading->ignore == MCV_NO_KEY)
        return false;
    if (reading->ignore >= MCV_COLOUR_KEY)
        return tally->colour == reading->ignore;
    if (tally->value == MCV_WHITE_BIT)
        return reading->ignore == 1 || (reading->mask && reading->ignore == 255);
    return tally->value == reading->ignore || index_of(reading, tally) == reading->ignore;
}

static bool is_unlabelled_by_default(const struct reading *reading, const struct mcv_tally *tally)
{
    return reading->ignore == MCV_NO_KEY && !reading->mask && (!reading->by_colour || reading->class_file) &&
           (tally->value == 255 || tally->value == UINT16_MAX);
}

static int class_from_list(const struct reading *reading, const struct mcv_tally *tally, struct mcv_error *err)
{
    const struct mcv_class_list *list = &reading->list;
    int32_t key = reading->by_colour ? tally->colour : tally->value;
    const struct mcv_class_line *line = find_line(list, key);
    if (!line && !reading->by_colour && reading->mask && key)
        line = find_line(list, 255) ? find_line(list, 255) : find_line(list, 1);
    if (!line && key == MCV_WHITE_BIT)
        line = find_line(list, key = 1);
    if (!line && reading->widened && !reading->by_colour)
        line = find_line(list, key / 257);
    if (line)
        return line->class;
    if (is_unlabelled_by_default(reading, tally))
        return MCV_UNLABELLED;
    char text[KEY_TEXT_SIZE];
    return mcv_fail(err, MCV_BAD_INPUT,
                    "%s: holds %s, which %s does not list: add it, with the name - if it is unlabelled", tally->file,
                    spell(key, text), reading->class_file);
}

static int fail_as_stray(const struct mcv_tally *tally, int32_t key, struct mcv_error *err)
{
    char text[KEY_TEXT_SIZE];
    return mcv_fail(err, MCV_BAD_INPUT,
                    "%s: holds %s, which could be a class or the fringe that smoothing leaves: save the truth without "
                    "antialiasing, or say what each value means with --classes",
                    tally->file, spell(key, text));
}

/* Indices are small and close together, and if there are many, black and white are not most of the picture. */
static int check_indices(const struct reading *reading, struct mcv_error *err)
{
    const struct mcv_tally *highest = NULL;
    double extremes = 0, all = 0;
    for (int i = 0; i < reading->census.count; i++) {
        const struct mcv_tally *tally = &reading->census.tallies[i];
        all += (double)tally->pixels;
        extremes += !tally->value || is_white(tally->value) ? (double)tally->pixels : 0;
        bool index = (tally->indexed && tally->value < MCV_MAX_CLASSES) || tally->value == MCV_WHITE_BIT;
        if (!index && !is_ignored(reading, tally) && !is_unlabelled_by_default(reading, tally) &&
            (!highest || tally->value > highest->value))
            highest = tally;
    }
    int top = highest ? index_of(reading, highest) : 0;
    if (top >= MCV_MAX_CLASSES || (top >= 48 && top >= 4 * reading->census.count) || (top >= 192 && extremes > all / 2))
        return fail_as_stray(highest, highest->value, err);
    return 0;
}

static bool lies_between(int32_t colour, int32_t from, int32_t to)
{
    double along = 0, length = 0, distance = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double span = (to >> shift & 255) - (from >> shift & 255),
               part = (colour >> shift & 255) - (from >> shift & 255);
        along += span * part;
        length += span * span;
        distance += part * part;
    }
    return along > 0 && along < length && distance - along * along / length < 3;
}

/* A fringe is a thin blend of two colours that are each far more common. */
static int check_colours(const struct reading *reading, struct mcv_error *err)
{
    const struct mcv_tally *tallies = reading->census.tallies, *end = tallies + reading->census.count;
    for (const struct mcv_tally *blend = tallies; blend < end; blend++)
        for (const struct mcv_tally *a = tallies; a < end && !blend->solid && !is_ignored(reading, blend); a++)
            for (const struct mcv_tally *b = tallies; b < a && a->pixels > 8 * blend->pixels; b++)
                if (b->pixels > 8 * blend->pixels && lies_between(blend->colour, a->colour, b->colour))
                    return fail_as_stray(blend, blend->colour, err);
    return 0;
}

/* Every index up to this one becomes a class, so that results have the values that the truth has. */
static int class_from_index(const struct reading *reading, int index, struct mcv_error *err)
{
    const struct mcv_census *census = &reading->census;
    int class = -1;
    for (int k = 0; k <= index; k++) {
        char number[KEY_TEXT_SIZE];
        int32_t colour = reading->mask && k ? WHITE : MCV_NO_KEY;
        for (int i = census->count - 1; i >= 0; i--)
            if (census->tallies[i].indexed && census->tallies[i].value == k)
                colour = census->tallies[i].colour;
        const char *name = k < census->named.count ? census->named.names[k] : spell(k, number);
        if ((class = mcv_classes_add(reading->classes, name, colour, err)) < 0)
            break;
    }
    return class;
}

static int class_of(const struct reading *reading, const struct mcv_tally *tally, struct mcv_error *err)
{
    char text[KEY_TEXT_SIZE];
    if (is_ignored(reading, tally))
        return MCV_UNLABELLED;
    if (reading->class_file)
        return class_from_list(reading, tally, err);
    if (is_unlabelled_by_default(reading, tally))
        return MCV_UNLABELLED;
    int class = reading->by_colour
                    ? mcv_classes_add(reading->classes, spell(tally->colour, text), tally->colour, err)
                    : class_from_index(reading, is_white(tally->value) ? 1 : index_of(reading, tally), err);
    return class < 0 ? mcv_fail(err, err->status, "%s: %s", tally->file, err->message) : class;
}

static int compare_colours(const void *a, const void *b)
{
    return ((const struct mcv_tally *)a)->colour - ((const struct mcv_tally *)b)->colour;
}

static int interpret(struct mcv_legend *legend, struct reading *reading, struct mcv_error *err)
{
    struct mcv_census *census = &reading->census;
    legend->by_colour = reading->by_colour = goes_by_colour(reading);
    legend->numbered = !reading->class_file && !reading->by_colour && !census->named.count;
    reading->mask = is_mask(census);
    reading->widened = is_widened(census);
    if (!reading->class_file && !reading->mask &&
        (reading->by_colour ? check_colours(reading, err) : check_indices(reading, err)))
        return -1;
    if (reading->by_colour)
        qsort(census->tallies, census->count, sizeof *census->tallies, compare_colours);
    for (int i = 0; i < census->count; i++) {
        const struct mcv_tally *tally = &census->tallies[i];
        struct mcv_meaning meaning = {reading->by_colour ? tally->colour : tally->value, class_of(reading, tally, err)};
        if (meaning.class < 0)
            return -1;
        if (mcv_legend_class(legend, meaning.key) < 0)
            legend->meanings[legend->count++] = meaning;
    }
    return 0;
}

int mcv_legend_make(struct mcv_legend *legend, struct mcv_job *job, const struct mcv_pairs *pairs,
                    const char *class_file, const char *ignore, struct mcv_classes *classes, struct mcv_error *err)
{
    if (ignore && mcv_key_parse(ignore) == MCV_NO_KEY)
        return mcv_fail(err, MCV_BAD_USAGE, "--ignore: '%s' is neither a value from 0 to 65535 nor #RRGGBB", ignore);
    struct reading *reading = mcv_alloc(1, sizeof *reading, err);
    if (!reading)
        return -1;
    reading->class_file = class_file;
    reading->ignore = ignore ? mcv_key_parse(ignore) : MCV_NO_KEY;
    reading->classes = classes;
    bool failed = (class_file && mcv_class_list_read(&reading->list, job, class_file, classes, err)) ||
                  mcv_census_take(&reading->census, job, pairs, err) || interpret(legend, reading, err);
    free(reading);
    return failed ? -1 : 0;
}
