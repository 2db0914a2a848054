#include "table/value.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/charconv.h"
#include "base/memory.h"
#include "table/typography.h"

bool mcv_value_is_missing(const char *begin, const char *end)
{
    static const char words[][5] = {"NA", "N/A", "#N/A", "nan", "NaN", "NAN", "-nan", "n/a", "<NA>"};
    size_t length = end - begin;
    if (!length)
        return true;
    for (size_t i = 0; length < sizeof *words && i < MCV_COUNT(words); i++)
        if (*words[i] == *begin && !words[i][length] && !memcmp(begin, words[i], length))
            return true;
    return false;
}

const char *mcv_value_objection(enum mcv_value_kind kind)
{
    switch (kind) {
    case MCV_VALUE_DOUBTFUL_MARK:
        return "could hold a decimal mark or a thousands separator: remove thousands separators, or if it is a decimal "
               "mark name the separator (a tab or ;) with --sep";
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

void mcv_value_simplify(char to[MCV_LONGEST_SPELLING + 1], const char *begin, const char *end)
{
    const char *start = to;
    while (begin < end) {
        const char *plain = NULL;
        size_t length = *begin & 0x80 ? mcv_plain_sign(begin, end, &plain) : 1;
        to = plain ? stpcpy(to, plain) : length == 1 ? (*to = *begin, to + 1) : mempcpy(to, begin, length);
        to -= to == start + 1 && *start == ' ';
        begin += length;
    }
    while (to > start && to[-1] == ' ')
        to--;
    *to = '\0';
}

/* Reads a number with this decimal mark, whose whole part may be in threes with one of `group_marks` between. */
static bool scan_spelling(const char *text, char decimal_mark, const char *group_marks, double *value)
{
    static const char digits[] = "0123456789";
    char plain[MCV_LONGEST_SPELLING + 1], *to = plain;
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
        else if (!habits->decimal_point && (strchr(text, '.') ? !habits->point_doubted : habits->comma_expected))
            point = strchr(text, '.');
        else
            return MCV_VALUE_DOUBTFUL_MARK;
    } else if (point != comma) {
        *(point ? &habits->decimal_point : &habits->decimal_comma) = true;
    }
    *value = point ? with_point : with_comma;
    return MCV_VALUE_NUMBER;
}

/* Removes `sign`, and a blank beside it, from the start or else the end of the text. */
static bool strip(char *text, const char *sign, bool leading)
{
    size_t size = strlen(sign), length = strlen(text);
    if (length <= size || memcmp(leading ? text : text + length - size, sign, size) != 0)
        return false;
    if (leading) {
        size += strspn(text + size, " ");
        memmove(text, text + size, length - size + 1);
    } else {
        text[length - size - (text[length - size - 1] == ' ')] = '\0';
    }
    return true;
}

/* A number as a spreadsheet shows it: 12.5%, -$3, 4,50 € or an accountant's (2.50). */
static enum mcv_value_kind read_formatted(char *text, struct mcv_habits *habits, double *value)
{
    static const char *const currencies[] = {"$", "€", "£", "¥", "₹", "\x80", "\xa3"};
    if (!*text || (isdigit((unsigned char)*text) && isdigit((unsigned char)text[strlen(text) - 1])))
        return MCV_VALUE_TEXT;
    bool bracketed = *text == '(' && strip(text, ")", false) && strip(text, "(", true);
    bool owed = bracketed || strip(text, "-", false), percent = strip(text, "%", false), money = false;
    for (size_t i = 0; i < MCV_COUNT(currencies) && !money && !percent; i++)
        money = strip(text + (*text == '-'), currencies[i], true) || strip(text, currencies[i], false);
    if (owed ? *text == '-' || !(money || percent || habits->among_numbers || strpbrk(text, ".,")) : !money && !percent)
        return MCV_VALUE_TEXT;
    /* As an exponent, the hundredth costs no rounding. */
    if (percent && strlen(text) + 3 <= MCV_LONGEST_SPELLING)
        memcpy(text + strlen(text), "e-2", 4);
    else if (percent)
        return MCV_VALUE_TEXT;
    enum mcv_value_kind kind = read_number(text, habits, value);
    *value = owed ? -*value : *value;
    return kind;
}

static bool read_fraction(const char *text, double *value)
{
    const char *slash = strchr(text, '/');
    double above, below;
    if (!slash || !scan_all(text, slash, &above) || !scan_all(slash + 1, strchr(slash, '\0'), &below) ||
        !isfinite(above / below))
        return false;
    *value = above / below;
    return true;
}

enum mcv_value_kind mcv_number_read(const char *begin, const char *end, struct mcv_habits *habits, double *value)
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
    if (end - begin > MCV_LONGEST_SPELLING || (unsigned)((*begin | 0x20) - 'a') < 26)
        return MCV_VALUE_TEXT;
    char text[MCV_LONGEST_SPELLING + 1] = "";
    mcv_value_simplify(text, begin, end);
    if (habits->fractions && read_fraction(text, value))
        return MCV_VALUE_NUMBER;
    enum mcv_value_kind kind = read_number(text, habits, value);
    return kind == MCV_VALUE_TEXT ? read_formatted(text, habits, value) : kind;
}
