#include "vision/bytes.h"

#include <math.h>

void mcv_put_string(struct mcv_text *bytes, const char *string)
{
    mcv_put_u32(bytes, strlen(string));
    mcv_text_string(bytes, string);
}

void mcv_get_bytes(struct mcv_cursor *cursor, void *to, size_t size)
{
    cursor->bad |= size > cursor->left;
    if (cursor->bad) {
        memset(to, 0, size);
        return;
    }
    memcpy(to, cursor->next, size);
    cursor->next += size;
    cursor->left -= size;
}

uint32_t mcv_get_u32(struct mcv_cursor *cursor, uint32_t most)
{
    uint32_t value;
    mcv_get_bytes(cursor, &value, sizeof value);
    cursor->bad |= value > most;
    return cursor->bad ? 0 : value;
}

void mcv_get_floats(struct mcv_cursor *cursor, float *to, size_t count)
{
    mcv_get_bytes(cursor, to, count * sizeof *to);
    for (size_t i = 0; i < count; i++)
        cursor->bad |= !isfinite(to[i]);
}

void mcv_get_string(struct mcv_cursor *cursor, char *to, size_t room)
{
    uint32_t length = mcv_get_u32(cursor, room - 1);
    mcv_get_bytes(cursor, to, length);
    to[length] = '\0';
}
