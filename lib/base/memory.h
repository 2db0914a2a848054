/* Allocation that checks sizes and records failure. What these return is released with free(). */
#pragma once
#include <stddef.h>

#include "base/error.h"

#define MCV_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MCV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MCV_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The widest vector, in bytes. */
enum { MCV_ALIGNMENT = 64 };

static inline size_t mcv_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* Zeroed, aligned for any vector, and followed by one spare vector, so that a kernel may run past the last element. */
void *mcv_alloc(size_t count, size_t size, struct mcv_error *err) MCV_MUST_USE;
/* The same, not zeroed. */
void *mcv_alloc_raw(size_t count, size_t size, struct mcv_error *err) MCV_MUST_USE;
char *mcv_strdup(const char *text, struct mcv_error *err) MCV_MUST_USE;
char *mcv_format(struct mcv_error *err, const char *format, ...) MCV_PRINTF(2, 3) MCV_MUST_USE;

/* Makes room for `needed` elements in a growing array, which is left as it was on failure. */
#define MCV_RESERVE(array, capacity, needed, err) mcv_reserve(&(array), &(capacity), needed, sizeof *(array), err)
int mcv_reserve(void *array_address, size_t *capacity, size_t needed, size_t size, struct mcv_error *err) MCV_MUST_USE;

/* Many allocations with one lifetime. Starts zeroed. */
struct mcv_pool {
    void **blocks;
    size_t count, capacity;
    char *spare;
    size_t spare_size;
};

/* As mcv_alloc, but the pool owns the memory. */
void *mcv_pool_alloc(struct mcv_pool *pool, size_t count, size_t size, struct mcv_error *err) MCV_MUST_USE;
/* Takes over a block from one of the functions above and returns it. NULL in, or no memory, gives NULL. */
void *mcv_pool_adopt(struct mcv_pool *pool, void *block, struct mcv_error *err) MCV_MUST_USE;
void mcv_pool_release(struct mcv_pool *pool);
