// The only C++: its conversions are four to five times as fast as the C library's.
#include "base/charconv.h"

#include <algorithm>
#include <charconv>
#include <cmath>

char *mcv_print_double(char *to, double value, int digits)
{
    char *end = to + MCV_NUMBER_SIZE;
    return (digits ? std::to_chars(to, end, value, std::chars_format::general, digits) : std::to_chars(to, end, value))
        .ptr;
}

char *mcv_print_integer(char *to, int64_t value)
{
    return std::to_chars(to, to + MCV_NUMBER_SIZE, value).ptr;
}

const char *mcv_scan_double(const char *begin, const char *end, double *value)
{
    auto [stop, error] = std::from_chars(begin, end, *value);
    if (error == std::errc::result_out_of_range) {
        const char *exponent = std::find_if(begin, stop, [](char c) { return c == 'e' || c == 'E'; });
        bool tiny = exponent < stop ? exponent[1] == '-' : std::find(begin, stop, '.') - begin < 300;
        *value = std::copysign(tiny ? 0 : HUGE_VAL, *begin == '-' ? -1 : 1);
    }
    return stop;
}
