#include <ctype.h>
#include <string.h>
#include <time.h>

#include "base/charconv.h"
#include "base/memory.h"
#include "table/value.h"

/* The month's name is English, since the tools never leave the C locale. */
static const char *const certain_dates[] = {"%Y-%m-%d", "%Y/%m/%d",  "%Y.%m.%d",    "%d.%m.%Y",      "%d %b %Y",
                                            "%d-%b-%Y", "%b %d, %Y", "%b %d %Y",    "%a, %d %b %Y",  "%Y-%m",
                                            "%b %Y",    "%d-%b-%y",  "%a %b %d %Y", "%a, %b %d, %Y", "%d. %b %Y"};
static const char *const day_first_dates[] = {"%d/%m/%Y", "%d-%m-%Y"};
static const char *const month_first_dates[] = {"%m/%d/%Y", "%m-%d-%Y"};

/* Reads all of HH:MM[:SS[.FRACTION]] [AM|PM] [ZONE]. */
static bool read_time(const char *text, double *seconds)
{
    struct tm clock = {0}, zone = {0};
    double second = 0;
    if (!isdigit((unsigned char)*text) || !strchr(text, ':') || !(text = strptime(text, "%H:%M", &clock)))
        return false;
    if (*text == ':' && isdigit((unsigned char)text[1]))
        text = mcv_scan_double(text + 1, text + 1 + strspn(text + 1, "0123456789."), &second);
    text += *text == ' ';
    if (!strncasecmp(text, "AM", 2) || !strncasecmp(text, "PM", 2)) {
        if (clock.tm_hour > 12)
            return false;
        clock.tm_hour = clock.tm_hour % 12 + (toupper((unsigned char)*text) == 'P' ? 12 : 0);
        text += 2 + (text[2] == ' ');
    }
    if (!strncmp(text, "UTC", 3) || !strncmp(text, "GMT", 3))
        text += 3;
    if (*text && (!(text = strptime(text, "%z", &zone)) || *text))
        return false;
    *seconds = clock.tm_hour * 3600.0 + clock.tm_min * 60.0 + second - zone.tm_gmtoff;
    return second < 61;
}

/* Since 1970 began. `month` counts from 0, and may be 12. timegm would take most of the time of reading a date. */
static long days_before(long year, int month)
{
    year -= month < 2;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * (month < 2 ? month + 10 : month - 2) + 2) / 5 -
           719468;
}

/* Whether the first field is of the format's kind, and is followed by its mark: strptime is slow to say so. */
static bool starts_like(const char *text, size_t lead, const char *format)
{
    bool digit = isdigit((unsigned char)*text);
    return text[lead] == format[2] && (format[1] == 'Y'                       ? digit && lead == 4
                                       : format[1] == 'a' || format[1] == 'b' ? !digit
                                                                              : digit && lead <= 2);
}

static bool read_date(const char *text, const char *const *formats, size_t count, double *seconds)
{
    size_t lead = 0;
    while (isalnum((unsigned char)text[lead]))
        lead++;
    for (size_t i = 0; i < count; i++) {
        struct tm date = {.tm_mday = 1};
        const char *rest = starts_like(text, lead, formats[i]) ? strptime(text, formats[i], &date) : NULL;
        double time = 0;
        if (!rest || date.tm_year < 1000 - 1900 || (*rest && !(strchr("T ", *rest) && read_time(rest + 1, &time))))
            continue;
        long day = days_before(date.tm_year + 1900, date.tm_mon) + date.tm_mday - 1;
        *seconds = (double)day * 86400 + time;
        return day < days_before(date.tm_year + 1900, date.tm_mon + 1);
    }
    return false;
}

enum mcv_value_kind mcv_date_read(const char *begin, const char *end, struct mcv_habits *habits, double *seconds)
{
    double certain, by_day, by_month;
    char text[MCV_LONGEST_SPELLING + 1];
    if (end - begin < 4 || end - begin > MCV_LONGEST_SPELLING)
        return MCV_VALUE_TEXT;
    mcv_value_simplify(text, begin, end);
    if (!strpbrk(text, "0123456789") || !strpbrk(text, "-/.: "))
        return MCV_VALUE_TEXT;
    if (read_date(text, certain_dates, MCV_COUNT(certain_dates), &certain) || read_time(text, &certain)) {
        *seconds = certain;
        return MCV_VALUE_NUMBER;
    }
    bool day = read_date(text, day_first_dates, MCV_COUNT(day_first_dates), &by_day);
    bool month = read_date(text, month_first_dates, MCV_COUNT(month_first_dates), &by_month);
    if (!day && !month)
        return MCV_VALUE_TEXT;
    if (day != month) {
        *(day ? &habits->day_first : &habits->month_first) = true;
    } else if (by_day != by_month) {
        if (habits->day_first == habits->month_first)
            return MCV_VALUE_DOUBTFUL_DATE;
        day = habits->day_first;
    }
    *seconds = day ? by_day : by_month;
    return MCV_VALUE_NUMBER;
}
