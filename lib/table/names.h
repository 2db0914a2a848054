/* Distinct strings, numbered from 0 in order of first appearance. */
#pragma once
#include <sys/types.h>

#include "base/memory.h"

/* Starts zeroed. */
struct mcv_names {
    const char **items;
    size_t count, capacity;
    size_t *slots; /* a hash table of numbers plus 1 */
    size_t slot_count;
};

/* The name's number, or -1 if it is not there. */
ssize_t mcv_names_find(const struct mcv_names *names, const char *name);
/* The name's number, or -1 on failure. A new name is copied into the pool. */
ssize_t mcv_names_add(struct mcv_names *names, const char *name, struct mcv_pool *pool,
                      struct mcv_error *err) MCV_MUST_USE;
void mcv_names_release(struct mcv_names *names);
