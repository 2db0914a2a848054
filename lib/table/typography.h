/* The signs that word processors and spreadsheets put in place of plain ones. */
#pragma once
#include <stddef.h>

/* The length of the character at `text`, in UTF-8 or else Windows-1252. `plain` is set to the ASCII that it stands for,
 * which is never longer and may be empty, or to NULL. */
size_t mcv_plain_sign(const char *text, const char *end, const char **plain);
