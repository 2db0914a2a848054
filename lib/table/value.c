#include "table/value.h"

#include <math.h>
#include <string.h>

#include "base/charconv.h"
#include "base/memory.h"

enum { LONGEST_SPELLING = 63 };

bool mcv_value_is_missing(const char *begin, const char *end)
{
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "nan", "NaN", "NAN", "-nan", "n/a"};
    size_t length = end - begin;
    for (size_t i = 0; length <= 4 && i < MCV_COUNT(words); i++)
        if (strlen(words[i]) == length && !memcmp(begin, words[i], length))
            return true;
    return false;
}

const char *mcv_value_objection(enum mcv_value_kind kind)
{
    switch (kind) {
    case MCV_VALUE_DOUBTFUL_MARK:
        return "could hold a decimal mark or a thousands separator: remove thousands separators, or for decimal "
               "commas name the separator (a tab or ;) with --sep";
    case MCV_VALUE_DOUBTFUL_SPLIT:
        return "could be one number or a ragged row: for one column with decimal commas, give --sep ';'";
    case MCV_VALUE_DOUBTFUL_DATE:
        return "could have its day or its month first: write dates as YYYY-MM-DD";
    default:
        return "is not a number";
    }
}

static bool scan_all(const char *begin, const char *end, double *value)
{
    return begin < end && mcv_scan_double(begin, end, value) == end && !isnan(*value);
}

/* Copies the cell, with typographic minus signs and spaces as their ASCII forms. */
static void simplify(char *to, const char *from, const char *end)
{
    static const struct {
        const char *bytes;
        char plain;
    } forms[] = {{"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}};
    const char *start = to;
    while (from < end) {
        char c = *from;
        size_t length = 1;
        for (size_t i = 0; c & 0x80 && i < MCV_COUNT(forms); i++) {
            size_t size = strlen(forms[i].bytes);
            if ((size_t)(end - from) >= size && !memcmp(from, forms[i].bytes, size))
                c = forms[i].plain, length = size;
        }
        if (c != ' ' || to > start)
            *to++ = c;
        from += length;
    }
    while (to > start && to[-1] == ' ')
        to--;
    *to = '\0';
}

/* Reads a number with this decimal mark, whose whole part may be in threes with one of `group_marks` between. */
static bool scan_spelling(const char *text, char decimal_mark, const char *group_marks, double *value)
{
    static const char digits[] = "0123456789";
    char plain[LONGEST_SPELLING + 1], *to = plain;
    if (*text == '-')
        *to++ = *text++;
    else if (*text == '+' && text[1] != '-')
        text++;
    size_t lead = strspn(text, digits);
    char group = text[lead];
    bool grouped = lead >= 1 && lead <= 3 && *text != '0' && group && strchr(group_marks, group);
    to = mempcpy(to, text, lead);
    for (text += lead; grouped && *text == group && strspn(text + 1, digits) == 3; text += 4)
        to = mempcpy(to, text + 1, 3);
    if (*text == decimal_mark)
        *to++ = '.', text++;
    return !strchr(text, '.') && scan_all(plain, stpcpy(to, text), value);
}

static enum mcv_value_kind read_number(const char *text, struct mcv_habits *habits, double *value)
{
    double with_point, with_comma;
    bool point = scan_spelling(text, '.', ", '", &with_point), comma = scan_spelling(text, ',', ". '", &with_comma);
    if (!point && !comma)
        return MCV_VALUE_TEXT;
    if (habits->unseparated && strpbrk(text, ", "))
        return MCV_VALUE_DOUBTFUL_SPLIT;
    if (point && comma && with_point != with_comma) {
        if (habits->decimal_point != habits->decimal_comma)
            point = habits->decimal_point;
        else if (!habits->decimal_point && (strchr(text, '.') || habits->comma_expected))
            point = strchr(text, '.');
        else
            return MCV_VALUE_DOUBTFUL_MARK;
    } else if (point != comma) {
        *(point ? &habits->decimal_point : &habits->decimal_comma) = true;
    }
    *value = point ? with_point : with_comma;
    return MCV_VALUE_NUMBER;
}

enum mcv_value_kind mcv_value_read(const char *begin, const char *end, struct mcv_habits *habits, double *value)
{
    if (scan_all(begin, end, value)) {
        bool like_thousands = end - begin >= 5 && end - begin <= 8 && end[-4] == '.';
        if (!like_thousands) {
            habits->decimal_point = habits->decimal_point || memchr(begin, '.', end - begin);
            return MCV_VALUE_NUMBER;
        }
        if (habits->decimal_point && !habits->decimal_comma)
            return MCV_VALUE_NUMBER;
    }
    *value = NAN;
    if (mcv_value_is_missing(begin, end))
        return MCV_VALUE_MISSING;
    if (end - begin > LONGEST_SPELLING)
        return MCV_VALUE_TEXT;
    char text[LONGEST_SPELLING + 1] = "";
    simplify(text, begin, end);
    enum mcv_value_kind kind = read_number(text, habits, value);
    return kind == MCV_VALUE_TEXT ? mcv_date_read(text, habits, value) : kind;
}
