/* Numbers in model files: little-endian, with floats in IEEE single precision. */
#pragma once
#include <stdint.h>
#include <string.h>

#include "base/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "model files are read and written in the machine's order");

static inline void mcv_put_u32(struct mcv_text *bytes, uint32_t value)
{
    mcv_text_append(bytes, &value, sizeof value);
}

static inline void mcv_put_floats(struct mcv_text *bytes, const float *values, size_t count)
{
    mcv_text_append(bytes, values, count * sizeof *values);
}

/* Its length, then its bytes. */
void mcv_put_string(struct mcv_text *bytes, const char *string);

/* A read past the end or out of range gives zeros and sets `bad`, to be checked before anything depends on it. */
struct mcv_cursor {
    const uint8_t *next;
    size_t left;
    bool bad;
};

void mcv_get_bytes(struct mcv_cursor *cursor, void *to, size_t size);
uint32_t mcv_get_u32(struct mcv_cursor *cursor, uint32_t most);
/* They must be finite. */
void mcv_get_floats(struct mcv_cursor *cursor, float *to, size_t count);
void mcv_get_string(struct mcv_cursor *cursor, char *to, size_t room);
