#include "table/decimal.h"

#include <math.h>

#define BITS(n) (64 - __builtin_clzll(n))
#define FIVE(n)                                                                                                        \
    {                                                                                                                  \
        n, (uint64_t)((((unsigned __int128)1 << (63 + BITS(n))) - 1) / (n)), BITS(n)                                   \
    }
#define FOUR_FIVES(n) FIVE(n), FIVE(5 * (n)), FIVE(25 * (n)), FIVE(125 * (n))

const struct mcv_power_of_five mcv_powers_of_five[MCV_DECIMAL_POWERS] = {
    FOUR_FIVES(1ULL),
    FOUR_FIVES(625ULL),
    FOUR_FIVES(390625ULL),
    FOUR_FIVES(244140625ULL),
    FOUR_FIVES(152587890625ULL),
    FOUR_FIVES(95367431640625ULL),
    FOUR_FIVES(59604644775390625ULL),
};

/* A number times a power of ten, exactly: whole + rest / 2^shift. */
struct scaled {
    uint64_t whole, rest;
    int shift;
};

static struct scaled scale(uint64_t significand, int exponent, int decimals)
{
    unsigned __int128 product = (unsigned __int128)significand * mcv_powers_of_five[decimals].power;
    int shift = -exponent - decimals;
    uint64_t low = (uint64_t)product, high = (uint64_t)(product >> 64);
    return (struct scaled){high << (64 - shift) | low >> shift, low & ((1ULL << shift) - 1), shift};
}

static uint64_t nearest(struct scaled x)
{
    return x.whole + (x.rest + (x.whole & 1) > 1ULL << (x.shift - 1));
}

/* Neighbouring doubles are `gap` apart, which is from 1 to 10 wholes. So at most one multiple of ten reads back as this
 * double, and if none does the nearest whole is the shortest (Giulietti's Schubfach). */
static uint64_t shortest(struct scaled x, uint64_t gap)
{
    uint64_t last = x.whole % 10, below = (last << x.shift) + x.rest, above = (10ULL << x.shift) - below;
    uint64_t up = 2 * above < gap, to_ten = -(up | (2 * below < gap));
    return ((x.whole - last + 10 * up) & to_ten) | (nearest(x) & ~to_ten);
}

/* A digit in each byte, the first in the lowest. */
static inline uint64_t eight_digits(uint64_t number)
{
    uint64_t high = number / 10000, word = high | (number - 10000 * high) << 32;
    high = word * 10486 >> 20 & 0x0000007f0000007f;
    word = high | (word - 100 * high) << 16;
    high = word * 103 >> 10 & 0x000f000f000f000f;
    return high | (word - 10 * high) << 8;
}

/* Writes number / 10^decimals, which is not zero, without needless zeros. */
static char *print_fixed(char *to, uint64_t number, int decimals)
{
    uint64_t upper = number / 100000000;
    uint64_t words[7] = {upper / 100000000 << 56, eight_digits(upper % 100000000), eight_digits(number % 100000000)};
    int first = words[0] ? 7 : words[1] ? 8 + __builtin_ctzll(words[1]) / 8 : 16 + __builtin_ctzll(words[2]) / 8;
    int end = words[2] ? 24 - __builtin_clzll(words[2]) / 8 : words[1] ? 16 - __builtin_clzll(words[1]) / 8 : 8;
    int point = 24 - decimals;
    first = first < point ? first : point - 1;
    for (int i = 0; i < 3; i++)
        words[i] |= 0x3030303030303030;
    memcpy(to, (char *)words + first, 16);
    to += point - first;
    *to = '.';
    memcpy(to + 1, (char *)words + point, 24);
    return end > point ? to + 1 + end - point : to;
}

char *mcv_decimal_print(char *to, double value, int digits)
{
    double size = fabs(value);
    if (!(size >= 1e-3 && size < 1e15) || size == (double)(int64_t)size)
        return NULL;
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    int exponent = (int)(bits >> 52) - 1075, decimals = (-exponent * 78913 >> 18) + 1; /* 78913 / 2^18 is log10(2) */
    struct scaled x = scale(significand, exponent, decimals);
    *to = '-';
    to += value < 0;
    if (!digits)
        return print_fixed(to, shortest(x, mcv_powers_of_five[decimals].power), decimals);
    decimals += digits - 16 - (x.whole >= 10000000000000000);
    return decimals > 0 ? print_fixed(to, nearest(scale(significand, exponent, decimals)), decimals) : NULL;
}
