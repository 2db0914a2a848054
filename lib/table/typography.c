#include "table/typography.h"

#include <string.h>

#include "base/memory.h"

static const struct {
    const char *sign, *plain;
} signs[] = {
    // clang-format off
    /* Spaces: no-break, narrow, thin, figure, en, em and ideographic; of no width, and the byte-order mark. */
    {"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"\u2007", " "}, {"\u2002", " "}, {"\u2003", " "},
    {"\u3000", " "}, {"\u200b", ""}, {"\ufeff", ""},
    /* The minus, the en dash and two hyphens. */
    {"\u2212", "-"}, {"\u2013", "-"}, {"\u2010", "-"}, {"\u2011", "-"},
    {"“", "\""}, {"”", "\""}, {"„", "\""}, {"‘", "'"}, {"’", "'"},
    {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"∗", "*"}, {"÷", "/"}, {"²", "^2"}, {"³", "^3"},
    {"≤", "<="}, {"≥", ">="}, {"≠", "!="}, {"∼", "~"}, {"∞", "inf"},
    /* Of full width, from East Asian keyboards. */
    {"０", "0"}, {"１", "1"}, {"２", "2"}, {"３", "3"}, {"４", "4"}, {"５", "5"}, {"６", "6"}, {"７", "7"}, {"８", "8"},
    {"９", "9"}, {"．", "."}, {"－", "-"}, {"，", ","}, {"；", ";"}, {"（", "("}, {"）", ")"},
    /* Windows-1252. */
    {"\xa0", " "}, {"\x96", "-"}, {"\x93", "\""}, {"\x94", "\""}, {"\x91", "'"}, {"\x92", "'"},
    // clang-format on
};

size_t mcv_plain_sign(const char *text, const char *end, const char **plain)
{
    unsigned char lead = *text;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc2 ? 2 : 1;
    for (size_t i = 1; i < length; i++)
        if (text + i == end || (text[i] & 0xc0) != 0x80)
            length = 1;
    *plain = NULL;
    for (size_t i = 0; lead >= 0x80 && i < MCV_COUNT(signs); i++)
        if (*signs[i].sign == *text && !strncmp(signs[i].sign, text, length) && !signs[i].sign[length])
            *plain = signs[i].plain;
    return length;
}
