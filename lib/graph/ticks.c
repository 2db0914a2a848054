#include "graph/ticks.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MINUS "\u2212"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MONTH = 2629746 };

static const double CHARACTER_WIDTH = 0.62; /* of the font's height */

struct ruler {
    struct mcv_ticks *ticks;
    const struct mcv_axis *axis;
    double length;
    bool horizontal;
};

static double text_width(const char *text)
{
    size_t characters = 0;
    for (; *text; text++)
        characters += (*text & 0xc0) != 0x80;
    return (double)characters * CHARACTER_WIDTH;
}

/* Returns where its label goes, or NULL if the value is off the axis. */
static char *add_tick(const struct ruler *ruler, double value)
{
    double share = mcv_axis_share(ruler->axis, value);
    if (ruler->ticks->count == MCV_MAX_TICKS || !(share > -1e-9 && share < 1 + 1e-9))
        return NULL;
    struct mcv_tick *tick = &ruler->ticks->items[ruler->ticks->count++];
    *tick = (struct mcv_tick){value};
    return tick->text;
}

static bool labels_fit(const struct ruler *ruler)
{
    const struct mcv_tick *previous = NULL;
    for (const struct mcv_tick *tick = ruler->ticks->items; tick < ruler->ticks->items + ruler->ticks->count; tick++) {
        if (!*tick->text)
            continue;
        if (previous) {
            double gap = mcv_axis_share(ruler->axis, tick->value) - mcv_axis_share(ruler->axis, previous->value);
            double needed = ruler->horizontal ? (text_width(tick->text) + text_width(previous->text)) / 2 + 1 : 1.5;
            if (gap * ruler->length < needed)
                return false;
        }
        previous = tick;
    }
    return true;
}

static double ticks_wanted(const struct ruler *ruler)
{
    return fmin(fmax(ruler->length / (ruler->horizontal ? 5 : 3.2), 3.5), 11);
}

static void append_power(char *text, int exponent)
{
    static const char *const raised[] = {"\u2070", "\u00b9", "\u00b2", "\u00b3", "\u2074",
                                         "\u2075", "\u2076", "\u2077", "\u2078", "\u2079"};
    char digits[16];
    snprintf(digits, sizeof digits, "%d", exponent);
    text = stpcpy(text + strlen(text), "10");
    for (const char *digit = digits; *digit; digit++)
        text = stpcpy(text, *digit == '-' ? "\u207b" : raised[*digit - '0']);
}

/* Shows the digits down to the power `last`: plainly, or if `scientific` as a multiple of a power of ten. */
static void spell_number(char *text, double value, int last, bool scientific)
{
    const char *sign = value < 0 ? MINUS : "";
    if (!scientific || value == 0) {
        snprintf(text, MCV_TICK_SIZE, "%s%.*f", sign, scientific ? 0 : MCV_MAX(-last, 0), fabs(value));
        return;
    }
    int first = (int)floor(log10(fabs(value)) + 1e-15);
    char digits[32];
    snprintf(digits, sizeof digits, "%.*e", MCV_MIN(MCV_MAX(first - last, 0), 16), fabs(value));
    char *end = strchr(digits, 'e');
    int exponent = (int)strtol(end + 1, NULL, 10);
    while (end > digits + 1 && (end[-1] == '0' || end[-1] == '.'))
        end--;
    *end = '\0';
    bool one = !strcmp(digits, "1");
    snprintf(text, MCV_TICK_SIZE, "%s%.18s%s", sign, one ? "" : digits, one ? "" : "\u00d7");
    append_power(text, exponent);
}

/* Step number 3 p + i is 1, 2 or 5 times 10^p. */
static double step_of(int number, int *power)
{
    static const int multiples[] = {1, 2, 5};
    *power = (int)floor(number / 3.0);
    return multiples[number - 3 * *power] * pow(10, *power);
}

static bool mark_multiples(const struct ruler *ruler, int number)
{
    int power;
    double step = step_of(number, &power), first = ceil(ruler->axis->low / step - 1e-9);
    double largest = fmax(fabs(ruler->axis->low), fabs(ruler->axis->high));
    bool scientific = largest >= 1e16 || largest < 1e-3 || (largest >= 1e6 && power >= 5);
    ruler->ticks->count = 0;
    char *text;
    for (int k = 0; (text = add_tick(ruler, (first + k) * step + 0.0)); k++)
        spell_number(text, (first + k) * step, power, scientific);
    return labels_fit(ruler);
}

static void mark_linear(const struct ruler *ruler)
{
    const struct mcv_axis *axis = ruler->axis;
    double finest = fmax(axis->whole ? 1 : 0, fmax(fabs(axis->low), fabs(axis->high)) * 2e-16);
    double least_step = fmax((axis->high / 2 - axis->low / 2) / ticks_wanted(ruler) * 2, finest);
    int number = 3 * (int)floor(log10(least_step)), power;
    while (step_of(number, &power) < least_step)
        number++;
    while (!mark_multiples(ruler, number))
        number++;
    if (ruler->ticks->count < 3 && step_of(number - 1, &power) >= finest && !mark_multiples(ruler, number - 1))
        mark_multiples(ruler, number);
}

/* Labels every `stride`-th power of ten, and those of its multiples that are bits of `labelled`. */
static void mark_decades(const struct ruler *ruler, int stride, unsigned labelled)
{
    int first = (int)floor(log10(ruler->axis->low)), last = (int)floor(log10(ruler->axis->high) + 1e-9);
    bool scientific = ruler->axis->low < 2e-4 || ruler->axis->high > 9e4, minor = stride == 1 && last - first < 9;
    ruler->ticks->count = 0;
    for (int power = (int)floor((double)first / stride) * stride; power <= last; power += stride)
        for (int multiple = 1; multiple <= (minor ? 9 : 1); multiple++) {
            char *text = add_tick(ruler, multiple * pow(10, power));
            if (text && labelled >> multiple & 1)
                spell_number(text, multiple * pow(10, power), power, scientific);
        }
}

static void mark_logarithmic(const struct ruler *ruler)
{
    double decades = log10(ruler->axis->high) - log10(ruler->axis->low);
    if (decades < 0.8) {
        mark_linear(ruler);
        return;
    }
    mark_decades(ruler, 1, 1 << 1 | 1 << 2 | 1 << 5);
    if (decades < 3 && labels_fit(ruler))
        return;
    for (int stride = 1 + (int)(decades / 12); stride < 700; stride++) {
        mark_decades(ruler, stride, 1 << 1);
        if (labels_fit(ruler))
            return;
    }
}

static void add_moment(const struct ruler *ruler, double seconds, const char *format, const char *first_format)
{
    struct tm date;
    char *text = gmtime_r(&(time_t){(time_t)seconds}, &date) ? add_tick(ruler, seconds) : NULL;
    if (!text)
        return;
    /* The first label, and each that starts a new year or day, says which. */
    bool starts = ruler->ticks->count == 1 || (strchr("RT", format[1]) ? fmod(seconds, DAY) == 0 : date.tm_yday == 0);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    strftime(text, MCV_TICK_SIZE, starts && ruler->axis->scale == MCV_SCALE_DATES ? first_format : format, &date);
#pragma GCC diagnostic pop
}

static void mark_months(const struct ruler *ruler, int months)
{
    struct tm start;
    gmtime_r(&(time_t){(time_t)ruler->axis->low}, &start);
    int month = ((start.tm_year + 1900) * 12 + start.tm_mon) / months * months;
    for (int i = 0; i < MCV_MAX_TICKS; i++, month += months) {
        struct tm date = {.tm_year = month / 12 - 1900, .tm_mon = month % 12, .tm_mday = 1};
        add_moment(ruler, (double)timegm(&date), months < 12 ? "%b" : "%Y", months < 12 ? "%b %Y" : "%Y");
    }
}

static void mark_seconds(const struct ruler *ruler, double step)
{
    const char *format = step >= DAY ? "%F" : step >= MINUTE ? "%R" : "%T";
    const char *first_format = step >= DAY ? "%F" : step >= MINUTE ? "%F %R" : "%F %T";
    for (int i = 0; i < MCV_MAX_TICKS; i++)
        add_moment(ruler, (ceil(ruler->axis->low / step) + i) * step, format, first_format);
}

static void mark_time(const struct ruler *ruler)
{
    static const int seconds[] = {
        1,           2,    5,        10,       15,       30,        MINUTE, 120,     300,     10 * MINUTE, 15 * MINUTE,
        30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY,    2 * DAY, 4 * DAY, 7 * DAY,     14 * DAY};
    static const int months[] = {1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12000, 24000, 60000};
    const struct mcv_axis *axis = ruler->axis;
    double least_step = (axis->high - axis->low) / ticks_wanted(ruler);
    bool ordinary = axis->high - axis->low > 2 && axis->low > -6e10 && axis->high < 1e12;
    for (size_t i = 0; ordinary && i < MCV_COUNT(seconds) + MCV_COUNT(months); i++) {
        int month_count = i < MCV_COUNT(seconds) ? 0 : months[i - MCV_COUNT(seconds)];
        if ((month_count ? (double)month_count * MONTH : seconds[i]) < least_step)
            continue;
        ruler->ticks->count = 0;
        if (month_count)
            mark_months(ruler, month_count);
        else
            mark_seconds(ruler, seconds[i]);
        if (labels_fit(ruler))
            return;
    }
    mark_linear(ruler);
}

static void mark_categories(const struct ruler *ruler)
{
    const struct mcv_axis *axis = ruler->axis;
    double widest = 0, room = ruler->length / (double)MCV_MAX(axis->category_count, 1);
    for (size_t i = 0; i < axis->category_count; i++)
        widest = fmax(widest, text_width(axis->categories[i]));
    ruler->ticks->slanted = ruler->horizontal && widest + 0.3 > room && widest > 4.5 * CHARACTER_WIDTH;
    double needed = !ruler->horizontal      ? 1.15
                    : ruler->ticks->slanted ? 1.5
                                            : widest + (widest + 0.3 > room ? 1.5 : 0.3);
    size_t stride = (size_t)ceil(fmax(needed / room, (double)axis->category_count / MCV_MAX_TICKS));
    for (size_t i = 0; i < axis->category_count; i += stride)
        ruler->ticks->items[ruler->ticks->count++] = (struct mcv_tick){(double)i, axis->categories[i]};
}

void mcv_ticks_make(struct mcv_ticks *ticks, const struct mcv_axis *axis, double length, bool horizontal)
{
    struct ruler ruler = {ticks, axis, fmax(length, 1), horizontal};
    ticks->count = 0;
    ticks->slanted = false;
    if (axis->hidden)
        return;
    if (axis->scale == MCV_SCALE_LINEAR)
        mark_linear(&ruler);
    else if (axis->scale == MCV_SCALE_LOG)
        mark_logarithmic(&ruler);
    else if (axis->scale == MCV_SCALE_CATEGORIES)
        mark_categories(&ruler);
    else
        mark_time(&ruler);
}
