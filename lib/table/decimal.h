/* Quick ways to read and write the numbers that fill most tables. Each gives exactly what base/charconv.h would, in a
 * third of the time, or declines. Both rest on the powers of five that fit in 64 bits. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "eight digits are handled as one word");

enum { MCV_DECIMAL_POWERS = 28, MCV_DECIMAL_ROOM = 64 };

extern const struct mcv_power_of_five {
    uint64_t power;
    uint64_t inverse; /* the leading 64 bits of 1 / power */
    int bits;         /* the length of the power */
} mcv_powers_of_five[MCV_DECIMAL_POWERS];

/* As mcv_print_double, but it may spoil MCV_DECIMAL_ROOM bytes. NULL for a number that is whole, tiny or huge. */
char *mcv_decimal_print(char *to, double value, int digits);

/* Of eight digits, the first in the lowest byte. */
static inline uint64_t mcv_decimal_join(uint64_t word)
{
    word = (word * 2561 >> 8) & 0x00ff00ff00ff00ff;
    word = (word * 6553601 >> 16) & 0x0000ffff0000ffff;
    return word * 42949672960001 >> 32;
}

/* Appends a run of digits to `number`, and returns its end. The last few are taken without a branch, since their count
 * varies at random. */
static inline const char *mcv_decimal_take(const char *text, uint64_t *number, bool *overflow)
{
    uint64_t word, stops;
    for (;; text += 8) {
        memcpy(&word, text, sizeof word);
        word ^= 0x3030303030303030;
        if ((stops = ((word + 0x7676767676767676) | word) & 0x8080808080808080))
            break;
        *overflow |= *number >= 100000000000;
        *number = *number * 100000000 + mcv_decimal_join(word);
    }
    unsigned count = __builtin_ctzll(stops) / 8;
    uint64_t power = mcv_powers_of_five[count].power << count;
    *overflow |= *number >= mcv_powers_of_five[19 - count].power << (19 - count);
    *number = *number * power + mcv_decimal_join(word << 8 << (56 - 8 * count));
    return text + count;
}

/* number / 10^decimals, by Eisel and Lemire's product. False if that is too near a tie to tell. */
static inline bool mcv_decimal_scale(uint64_t number, unsigned decimals, bool negative, double *value)
{
    const struct mcv_power_of_five *five = &mcv_powers_of_five[decimals];
    int shift = __builtin_clzll(number | 1);
    int64_t below = (int64_t)((unsigned __int128)(number << shift) * five->inverse >> 66);
    uint64_t bits = (uint64_t)negative << 63 | (uint64_t)(1026 - shift - five->bits - (int)decimals) << 52;
    memcpy(value, &bits, sizeof bits);
    *value *= (double)below;
    return (double)below == (double)(below + 2) || !number;
}

/* Reads [-]DIGITS[MARK DIGITS][e-DD] and returns its end, or NULL. It looks at up to 8 bytes past that. */
static inline __attribute__((always_inline)) const char *mcv_decimal_scan(const char *text, char mark, double *value)
{
    bool negative = *text == '-', overflow = false;
    const char *start = text += negative;
    uint64_t number = 0;
    size_t decimals = 0;
    if (text[1] == mark && (unsigned)(*text - '0') < 10)
        number = *text++ - '0';
    else
        text = mcv_decimal_take(text, &number, &overflow);
    bool any = text > start;
    if (*text == mark) {
        start = text + 1;
        text = mcv_decimal_take(start, &number, &overflow);
        decimals = text - start;
    }
    if ((!any && !decimals) || overflow)
        return NULL;
    if ((*text | 0x20) == 'e') {
        if ((text[1] != '-' && text[1] != '+') || (unsigned)(text[2] - '0') > 9 || (unsigned)(text[3] - '0') > 9)
            return NULL;
        decimals += (text[1] == '-' ? 1 : -1) * (text[2] * 10 + text[3] - '0' * 11);
        text += 4;
    }
    bool ended = (unsigned)(*text - '0') > 9;
    return ended && decimals < MCV_DECIMAL_POWERS && mcv_decimal_scale(number, decimals, negative, value) ? text : NULL;
}
