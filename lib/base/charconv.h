/* Numbers to and from text, exactly and whatever the locale. */
#pragma once
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Room for any number that is printed here. */
enum { MCV_NUMBER_SIZE = 32 };

/* These return the end of what they wrote, and add no NUL. `digits` is 1 to 17, or 0 for the shortest exact form. */
char *mcv_print_double(char *to, double value, int digits);
char *mcv_print_integer(char *to, int64_t value);

/* Reads a decimal number, inf or nan, with no leading blank or plus. Returns its end, which is `begin` if there is
 * none. One too large for a double is infinite, and one too small is zero. */
const char *mcv_scan_double(const char *begin, const char *end, double *value);

#ifdef __cplusplus
}
#endif
