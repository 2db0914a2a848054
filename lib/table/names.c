#include "table/names.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static size_t *find_slot(const struct mcv_names *names, const char *name)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (const char *c = name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
    for (size_t i = hash ^ hash >> 32;; i++) {
        size_t *slot = &names->slots[i & (names->slot_count - 1)];
        if (!*slot || strcmp(names->items[*slot - 1], name) == 0)
            return slot;
    }
}

ssize_t mcv_names_find(const struct mcv_names *names, const char *name)
{
    return names->count ? (ssize_t)*find_slot(names, name) - 1 : -1;
}

static int grow(struct mcv_names *names, struct mcv_error *err)
{
    size_t count = MCV_MAX(2 * names->slot_count, 16), *slots = mcv_alloc(count, sizeof *slots, err);
    if (!slots)
        return -1;
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    for (size_t i = 0; i < names->count; i++)
        *find_slot(names, names->items[i]) = i + 1;
    return MCV_RESERVE(names->items, names->capacity, count / 2, err);
}

ssize_t mcv_names_add(struct mcv_names *names, const char *name, struct mcv_pool *pool, struct mcv_error *err)
{
    if (2 * names->count >= names->slot_count && grow(names, err))
        return -1;
    size_t *slot = find_slot(names, name);
    if (!*slot) {
        if (!(names->items[names->count] = mcv_pool_adopt(pool, mcv_strdup(name, err), err)))
            return -1;
        *slot = ++names->count;
    }
    return (ssize_t)*slot - 1;
}

void mcv_names_release(struct mcv_names *names)
{
    free(names->items);
    free(names->slots);
    *names = (struct mcv_names){0};
}
