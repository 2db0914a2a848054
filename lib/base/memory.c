#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { POOL_CHUNK = 16384, HUGE_PAGE = 1 << 21 };

/* Zero if it overflows. */
static size_t padded_size(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - 2 * MCV_ALIGNMENT)
        return 0;
    return mcv_round_up(bytes, MCV_ALIGNMENT) + MCV_ALIGNMENT;
}

static void *checked(void *block, struct mcv_error *err)
{
    if (!block)
        mcv_fail_memory(err);
    return block;
}

void *mcv_alloc_raw(size_t count, size_t size, struct mcv_error *err)
{
    size_t bytes = padded_size(count, size);
    if (bytes >= 2 * HUGE_PAGE) { /* fewer page faults and misses, where the system grants it */
        void *block = aligned_alloc(HUGE_PAGE, mcv_round_up(bytes, HUGE_PAGE));
        if (block)
            madvise(block, bytes, MADV_HUGEPAGE);
        return checked(block, err);
    }
    return checked(bytes ? aligned_alloc(MCV_ALIGNMENT, bytes) : NULL, err);
}

void *mcv_alloc(size_t count, size_t size, struct mcv_error *err)
{
    void *block = mcv_alloc_raw(count, size, err);
    return block ? memset(block, 0, padded_size(count, size)) : NULL;
}

char *mcv_strdup(const char *text, struct mcv_error *err)
{
    return checked(strdup(text), err);
}

char *mcv_format(struct mcv_error *err, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, err);
}

int mcv_reserve(void *array_address, size_t *capacity, size_t needed, size_t size, struct mcv_error *err)
{
    if (needed <= *capacity)
        return 0;
    size_t larger = MCV_MAX(needed, *capacity * 2 + 8);
    void *array;
    memcpy(&array, array_address, sizeof array);
    void *moved = reallocarray(array, larger, size);
    if (!moved)
        return mcv_fail_memory(err);
    memcpy(array_address, &moved, sizeof moved);
    *capacity = larger;
    return 0; // cppcheck-suppress memleak ; stored through array_address
}

void *mcv_pool_adopt(struct mcv_pool *pool, void *block, struct mcv_error *err)
{
    if (!block || MCV_RESERVE(pool->blocks, pool->capacity, pool->count + 1, err)) {
        free(block);
        return NULL;
    }
    return pool->blocks[pool->count++] = block;
}

void *mcv_pool_alloc(struct mcv_pool *pool, size_t count, size_t size, struct mcv_error *err)
{
    size_t bytes = padded_size(count, size);
    if (!bytes || bytes > POOL_CHUNK / 4)
        return mcv_pool_adopt(pool, mcv_alloc(count, size, err), err);
    if (bytes > pool->spare_size) {
        char *chunk = mcv_pool_adopt(pool, mcv_alloc_raw(POOL_CHUNK, 1, err), err);
        if (!chunk)
            return NULL;
        pool->spare = chunk;
        pool->spare_size = POOL_CHUNK;
    }
    void *block = memset(pool->spare, 0, bytes);
    pool->spare += bytes;
    pool->spare_size -= bytes;
    return block;
}

void mcv_pool_release(struct mcv_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->blocks[i]);
    free(pool->blocks);
    *pool = (struct mcv_pool){0};
}
