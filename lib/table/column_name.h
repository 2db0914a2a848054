/* What columns are called, and which one a user means. */
#pragma once
#include "base/text.h"

/* Replaces `name` with that of the column at `position`, whose header says `given`, after one that says `previous`.
 * z.1 becomes z[1], but a name like PM2.5 that does not continue a vector is left alone. No name becomes $1. */
void mcv_spell_column(struct mcv_text *name, const char *given, size_t position, const char *previous);

/* The column that `name` means: the exact match, else the only one that differs in case alone. Otherwise -1. */
ptrdiff_t mcv_find_column(const char *const *names, size_t count, const char *name);
