#include "vision/skeleton.h"

#include <stdbool.h>
#include <stdlib.h>

/* Bits 0 to 7 of `ring` go anticlockwise from the east. */
static bool is_removable(unsigned ring)
{
    unsigned next = (ring >> 1 | ring << 7) & 255, after = (ring >> 2 | ring << 6) & 255, sides = 0x55;
    int pieces = __builtin_popcount(~ring & (next | after) & sides);
    int arms = MCV_MIN(__builtin_popcount((ring | next) & sides), __builtin_popcount((next | after) & sides));
    bool sheltered = (ring & 1) && (ring & 0x86) != 0x80;
    return pieces == 1 && arms >= 2 && arms <= 3 && !sheltered;
}

int mcv_skeleton_start(struct mcv_skeleton *skeleton, int width, int height, int border, struct mcv_error *err)
{
    skeleton->border = border;
    skeleton->pitch = width + 2 * border;
    skeleton->size = skeleton->pitch * (height + 2 * border);
    for (unsigned ring = 0; ring < 256; ring++) /* the second pass is the first, turned half round */
        skeleton->removable[ring] = is_removable(ring) | is_removable((ring >> 4 | ring << 4) & 255) << 1;
    skeleton->cells = mcv_alloc(skeleton->size, 1, err);
    return skeleton->cells ? 0 : -1;
}

void mcv_skeleton_release(struct mcv_skeleton *skeleton)
{
    free(skeleton->cells);
    free(skeleton->places);
}

void mcv_skeleton_clear(struct mcv_skeleton *skeleton)
{
    for (size_t i = 0; i < skeleton->count; i++)
        skeleton->cells[skeleton->places[i]] = 0;
    skeleton->count = 0;
}

/* All pixels are judged before any goes: the doomed gather at the end of the list. Returns whether there were any. */
static bool pare_once(struct mcv_skeleton *skeleton, int pass)
{
    ptrdiff_t pitch = skeleton->pitch;
    uint32_t *places = skeleton->places;
    size_t kept = 0, count = skeleton->count;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = places[i];
        const uint8_t *at = skeleton->cells + place;
        unsigned ring = at[1] | at[1 - pitch] << 1 | at[-pitch] << 2 | at[-1 - pitch] << 3 | at[-1] << 4 |
                        at[pitch - 1] << 5 | at[pitch] << 6 | at[pitch + 1] << 7;
        places[i] = places[kept];
        places[kept] = place;
        kept += !(skeleton->removable[ring] >> pass & 1);
    }
    for (size_t i = kept; i < count; i++)
        skeleton->cells[places[i]] = 0;
    skeleton->count = kept;
    return kept < count;
}

void mcv_skeleton_pare(struct mcv_skeleton *skeleton)
{
    for (int pass = 0, idle = 0; idle < 2; pass ^= 1)
        idle = pare_once(skeleton, pass) ? 0 : idle + 1;
}
