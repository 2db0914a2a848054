/* A priority queue that gives its least key first. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct mcv_heap_entry {
    int64_t key;
    size_t item;
};

/* The owner provides the entries, with room for each push. The least is entries[0]. */
struct mcv_heap {
    struct mcv_heap_entry *entries;
    size_t count;
};

/* A key in the same order as the number, which is not NaN. Keys are integers because those compare faster. */
static inline int64_t mcv_heap_key(double number)
{
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits < 0 ? INT64_MIN - bits : bits;
}

static inline void mcv_heap_push(struct mcv_heap *heap, int64_t key, size_t item)
{
    struct mcv_heap_entry *entries = heap->entries;
    size_t at = heap->count++;
    for (; at > 0 && entries[(at - 1) / 2].key > key; at = (at - 1) / 2)
        entries[at] = entries[(at - 1) / 2];
    entries[at] = (struct mcv_heap_entry){key, item};
}

static inline struct mcv_heap_entry mcv_heap_pop(struct mcv_heap *heap)
{
    size_t count = --heap->count, at = 0;
    struct mcv_heap_entry *entries = heap->entries, least = entries[0], last = entries[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && entries[child + 1].key < entries[child].key;
        if (entries[child].key >= last.key)
            break;
        entries[at] = entries[child];
    }
    entries[at] = last;
    return least;
}
